"""The graphs of who follows whom, and who hears whom. Robot 0 leads at first."""

from itertools import combinations, pairwise

import numpy as np

from covey.jit import Array


def named_edges(name: str, count: int) -> list[tuple[int, int]]:
    """Return the edges of a star, ring, chain or complete graph, with the leader at hub or end."""
    chain = list(pairwise(range(count)))
    if name == "star":
        return [(0, k) for k in range(1, count)]
    if name == "ring":
        return [*chain, (count - 1, 0)] if count > 2 else chain
    return chain if name == "chain" else list(combinations(range(count), 2))


def adjacency(edges: list[tuple[int, int]], count: int) -> Array:
    """Return the symmetric boolean matrix of `edges`."""
    linked = np.zeros((count, count), bool)
    for i, j in edges:
        linked[i, j] = linked[j, i] = True
    return linked


def unreached(linked: Array) -> list[int]:
    """Return the robots with no path to the leader. Assumption 1 holds if there are none."""
    reached = np.arange(len(linked)) == 0
    for _ in linked:
        reached |= linked[reached].any(0)
    return [int(k) for k in np.flatnonzero(~reached)]


def follower_laplacian(linked: Array) -> Array:
    """Return L1: the Laplacian without the leader's row and column."""
    laplacian: Array = np.diag(linked.sum(1)) - linked.astype(float)
    return laplacian[1:, 1:]


def nearest_links(places: Array, most: int) -> Array:
    """Return links between near `places` that join them all, with `most` or fewer at each."""
    count = len(places)
    linked, groups = np.zeros((count, count), bool), np.arange(count)
    first, second = np.triu_indices(count, 1)
    order = np.linalg.norm(places[first] - places[second], axis=1).round(6).argsort(kind="stable")
    pairs, degrees = (
        list(zip(first[order].tolist(), second[order].tolist(), strict=True)),
        [0] * count,
    )
    # A shortest spanning tree first, which in the plane has at most six links at a place.
    for joining in (True, False):
        for i, j in pairs:
            if (
                groups[i] != groups[j]
                if joining
                else max(degrees[i], degrees[j]) < most and not linked[i, j]
            ):
                linked[i, j] = linked[j, i] = True
                degrees[i], degrees[j] = degrees[i] + 1, degrees[j] + 1
                groups[groups == groups[j]] = groups[i]
    return linked
