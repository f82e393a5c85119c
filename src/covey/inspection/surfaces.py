"""Structures as triangles, and their surfaces as cells of about half a metre."""

import math
from typing import Any, NamedTuple

import numpy as np

from covey.jit import Array
from covey.scenario.scenery import box_edges, place

CELL = 0.5
_SAMPLES_PER_CELL = 60


class Surface(NamedTuple):
    """`triangles` is (n, 3, 3). A row of `cells` is a centre, an outward normal and a side."""

    triangles: Array
    cells: Array


def _centres(length: float) -> Array:
    count = max(round(length / CELL), 1)
    return (np.arange(count) + 0.5) * length / count


def _prism(corners: Array, base: float, height: float, top: Array) -> Surface:
    """Return upright walls on anticlockwise `corners`, with a roof whose cells are at `top`."""
    low, high = (
        np.column_stack([corners, np.full(len(corners), z)]) for z in (base, base + height)
    )
    after, triangles, cells = np.roll(np.arange(len(corners)), -1), [], []
    for a, b in enumerate(after):
        triangles += [(low[a], low[b], high[b]), (low[a], high[b], high[a])]
        length = math.dist(corners[a], corners[b])
        along, rows = (corners[b] - corners[a]) / length, _centres(height)
        columns = _centres(length)
        side = min(length / len(columns), height / len(rows))
        cells += [
            (*(corners[a] + u * along), base + z, along[1], -along[0], 0, side)
            for u in columns
            for z in rows
        ]
    for ring, up in [(high, 1), *[(low[::-1], -1)] * (base > 0.01)]:
        triangles += [(ring[0], ring[k], ring[k + 1]) for k in range(1, len(ring) - 1)]
        cells += [(x, y, ring[0, 2], 0, 0, up, side) for x, y, side in top]
    return Surface(np.array(triangles), np.array(cells))


def _grid(length: float, width: float) -> Array:
    xs, ys = _centres(length) - length / 2, _centres(width) - width / 2
    return np.array([(x, y, min(length / len(xs), width / len(ys))) for x in xs for y in ys])


def box(
    x: float, y: float, base: float, length: float, width: float, height: float, yaw: float
) -> Surface:
    """Return a box that stands at the height `base`."""
    top = _grid(length, width)
    top[:, :2] = place(top[:, :2], x, y, yaw)
    return _prism(box_edges(x, y, length, width, yaw)[:, :2], base, height, top)


def cylinder(x: float, y: float, base: float, radius: float, height: float) -> Surface:
    """Return an upright cylinder, with a flat side for each column of cells."""
    sides = max(round(math.tau * radius / CELL), 6)
    angles, top = np.arange(sides) * math.tau / sides, _grid(2 * radius, 2 * radius)
    top = top[np.hypot(top[:, 0], top[:, 1]) < radius * math.cos(math.pi / sides) - 0.01 * radius]
    corners = radius * np.column_stack([np.cos(angles), np.sin(angles)]) + (x, y)
    return _prism(corners, base, height, top + np.array([x, y, 0]))


def from_mesh(mesh: Any) -> Surface:
    """Return a `trimesh.Trimesh`, with a cell for each half-metre cube and way of facing."""
    import trimesh

    count = int(mesh.area / CELL**2 * _SAMPLES_PER_CELL) + 500
    points, faces = trimesh.sample.sample_surface(mesh, count, seed=0)
    normals = mesh.face_normals[faces]
    kept = (points[:, 2] > 0.01) | (normals[:, 2] > 0)
    points, normals = points[kept], normals[kept]
    axis = abs(normals).argmax(1)
    facing = 2 * axis + (normals[np.arange(len(axis)), axis] > 0)
    cubes = (points - 1e-4 * normals - mesh.bounds[0]) // CELL
    _, group, sizes = np.unique(
        np.column_stack([cubes, facing]), axis=0, return_inverse=True, return_counts=True
    )
    group = group.ravel()
    means = np.column_stack([np.bincount(group, column) for column in points.T]) / sizes[:, None]
    order = np.lexsort((np.linalg.norm(points - means[group], axis=1), group))
    chosen, sides = (
        order[np.cumsum(sizes) - sizes],
        np.sqrt(sizes * mesh.area / count).clip(max=CELL),
    )
    cells = np.column_stack([points[chosen], normals[chosen], sides])
    # Slivers at the cubes' edges belong to their neighbours.
    return Surface(np.array(mesh.triangles), cells[sides > 0.25 * sides.max(initial=0)])
