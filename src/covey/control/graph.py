"""The graph of who follows whom. Robot 0 leads."""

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
