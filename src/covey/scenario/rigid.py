"""Shapes that are given by distances: whether they exist, and whether those distances fix them."""

from bisect import bisect_left

import numpy as np

from covey.errors import InputError
from covey.jit import Array

_EXACT = 0.005


def _rigidity_matrix(points: Array, edges: Array) -> Array:
    along = points[edges[:, 0]] - points[edges[:, 1]]
    along /= np.linalg.norm(along, axis=1, keepdims=True) + 1e-12
    matrix, rows = np.zeros((len(edges), *points.shape)), np.arange(len(edges))
    matrix[rows, edges[:, 0]], matrix[rows, edges[:, 1]] = along, -along
    return matrix.reshape(len(edges), -1)


def realise(
    names: tuple[str, ...], starts: Array, distances: dict[tuple[int, int], float]
) -> Array:
    """Return offsets with those distances, as like the `starts` (robots, 2) as can be found."""
    length = {frozenset(edge): value for edge, value in distances.items()}
    for (i, j), longest in distances.items():
        for k in range(len(names)):
            rest = sum(length.get(frozenset((end, k)), np.inf) for end in (i, j))
            if longest >= rest:
                raise InputError(
                    f"formation.distances: {names[i]} and {names[j]} cannot span a triangle with "
                    f"{names[k]}: {longest:g} m is not less than the other two sides, {rest:g} m"
                )
    edges, wanted = np.array([*distances]), np.array([*distances.values()])
    random, best = np.random.default_rng(0), (np.inf, 0)
    for attempt in range(40 if len(names) < 30 else 3):
        points = starts + random.normal(0, wanted.mean() * (0.01 + 0.1 * attempt), starts.shape)
        for _ in range(60):
            errors = wanted - np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)
            if abs(errors).max() < 1e-9:
                break
            matrix = _rigidity_matrix(points, edges)
            damped = matrix.T @ matrix + 0.01 * np.eye(points.size)
            points += np.linalg.solve(damped, matrix.T @ errors).reshape(-1, 2)
        if abs(errors).max() < _EXACT:
            return points - points[0]
        best = min(best, (abs(errors).max(), int(abs(errors).argmax())))
    first, second = (names[end] for end in edges[best[1]])
    raise InputError(
        f"formation.distances: no shape in the plane was found with them all; in the nearest, "
        f"{first} and {second} are off by {best[0]:.2f} m"
    )


def _freedoms_fixed(offsets: Array, edges: Array) -> int:
    return int(np.linalg.matrix_rank(_rigidity_matrix(offsets, edges), 1e-3))


def nearest_rigid(offsets: Array) -> list[tuple[int, int]]:
    """Return all pairs within the least distance that makes a rigid graph, if any does."""
    pairs = np.transpose(np.triu_indices(len(offsets), 1))
    apart = np.linalg.norm(offsets[pairs[:, 0]] - offsets[pairs[:, 1]], axis=1).round(3)
    limits, needed = np.unique(apart), 2 * len(offsets) - 3
    # A fleet that needs more links than this could not keep track of them.
    limits = limits[limits <= np.sort(apart)[: 12 * len(offsets)].max(initial=0)].tolist()
    first = bisect_left(
        limits, needed, key=lambda limit: _freedoms_fixed(offsets, pairs[apart <= limit])
    )
    return [(i, j) for i, j in pairs[apart <= max(limits[: first + 1], default=0)].tolist()]


def check_rigid(names: tuple[str, ...], offsets: Array, linked: Array, key: str) -> None:
    """Refuse a shape that could flex while every link keeps its length."""
    needed, rank = 2 * len(names) - 3, _freedoms_fixed(offsets, np.argwhere(np.triu(linked)))
    if rank < needed:
        loose = names[int(linked.sum(1).argmin())]
        raise InputError(
            f"{key}: not rigid: the links fix {rank} of the shape's {needed} freedoms; add links, "
            f"first at {loose}, and do not put a robot in line with all its neighbours"
        )
