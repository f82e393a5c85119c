"""Rays and distances against triangles, through a tree of bounding boxes."""

import math
from typing import TypeAlias

import numpy as np

from covey.jit import Array, Record, Records, compiled, layout, records

Vector: TypeAlias = tuple[float, float, float]
_LEAF = 4
# Nodes are in the order of a walk. A leaf has triangles; to pass a node by, go on at `beyond`.
NODE = layout(low=(float, 3), high=(float, 3), first=int, last=int, beyond=int)


@compiled
def at(values: Array) -> Vector:
    """Return the first three values."""
    return values[0], values[1], values[2]


@compiled
def plus(a: Vector, b: Vector, times: float) -> Vector:
    """Return a + times b."""
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@compiled
def dot(a: Vector, b: Vector) -> float:
    """Return the scalar product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    """Return the vector product."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def apart(a: Vector, b: Vector) -> float:
    """Return the distance between two points."""
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2)


@compiled
def unit(a: Vector) -> Vector:
    """Return a at length one."""
    return plus((0.0, 0.0, 0.0), a, 1 / (math.sqrt(dot(a, a)) + 1e-12))


@compiled
def store(values: Array, a: Vector) -> None:
    """Undo `at`."""
    values[0], values[1], values[2] = a


def build_tree(triangles: Array) -> tuple[Records, Array]:
    """Return the `NODE`s, and the triangles (n, 3, 3) in their order."""
    lows, highs, order = triangles.min(1), triangles.max(1), np.arange(len(triangles))
    nodes, middles = records(max(len(triangles), 1), NODE), lows + highs
    count = 0

    def grow(first: int, last: int) -> None:
        nonlocal count
        node, members, count = nodes[count], order[first:last], count + 1
        node["low"], node["high"] = lows[members].min(0) - 1e-9, highs[members].max(0) + 1e-9
        if last - first <= max(_LEAF, len(triangles) // 8000):
            node["first"], node["last"] = first, last
        else:
            along = middles[members, np.ptp(middles[members], axis=0).argmax()]
            order[first:last] = members[along.argsort(kind="stable")]
            grow(first, (first + last) // 2)
            grow((first + last) // 2, last)
        node["beyond"] = count

    grow(0, len(triangles))
    return nodes[:count], triangles[order]


@compiled
def _enters(node: Record, origin: Vector, inverse: Vector, reach: float) -> bool:
    near = 0.0
    for axis in range(3):
        a, b = (
            (node.low[axis] - origin[axis]) * inverse[axis],
            (node.high[axis] - origin[axis]) * inverse[axis],
        )
        near, reach = max(near, min(a, b)), min(reach, max(a, b))
    return near <= reach


@compiled
def cast(nodes: Records, triangles: Array, origin: Vector, way: Vector, reach: float) -> float:
    """Return how far a ray along the unit vector `way` gets; at most `reach`."""
    inverse, k = (1 / (way[0] + 1e-30), 1 / (way[1] + 1e-30), 1 / (way[2] + 1e-30)), 0
    while k < nodes[0].beyond:
        node = nodes[k]
        if not _enters(node, origin, inverse, reach):
            k = node.beyond
            continue
        k += 1
        for n in range(node.first, node.last):
            corner = at(triangles[n, 0])
            u, v = plus(at(triangles[n, 1]), corner, -1.0), plus(at(triangles[n, 2]), corner, -1.0)
            offset, p = plus(origin, corner, -1.0), cross(way, v)
            q, scale = cross(offset, u), 1 / (dot(u, p) + 1e-30)
            a, b, distance = dot(offset, p) * scale, dot(way, q) * scale, dot(v, q) * scale
            if min(a, b) >= -1e-9 and a + b <= 1 + 1e-9 and 0 < distance < reach:
                reach = distance
    return reach


@compiled
def _nearest_on(triangle: Array, point: Vector) -> Vector:
    a = at(triangle[0])
    normal = unit(cross(plus(at(triangle[1]), a, -1.0), plus(at(triangle[2]), a, -1.0)))
    best, least = plus(point, normal, -dot(plus(point, a, -1.0), normal)), math.inf
    for k in range(3):
        start = at(triangle[k])
        edge, offset = plus(at(triangle[(k + 1) % 3]), start, -1.0), plus(point, start, -1.0)
        if dot(cross(edge, offset), normal) <= 0:
            foot = plus(
                start, edge, min(max(dot(offset, edge) / (dot(edge, edge) + 1e-30), 0.0), 1.0)
            )
            if apart(foot, point) < least:
                best, least = foot, apart(foot, point)
    return best


@compiled
def nearest(nodes: Records, triangles: Array, point: Vector, reach: float) -> tuple[float, Vector]:
    """Return the distance to the nearest surface, at most `reach`, and the point of it."""
    best, k = point, 0
    while k < nodes[0].beyond:
        node, gap = nodes[k], 0.0
        for axis in range(3):
            gap += max(max(node.low[axis] - point[axis], point[axis] - node.high[axis]), 0.0) ** 2
        if gap >= reach * reach:
            k = node.beyond
            continue
        k += 1
        for n in range(node.first, node.last):
            foot = _nearest_on(triangles[n], point)
            if apart(foot, point) < reach:
                best, reach = foot, apart(foot, point)
    return reach, best
