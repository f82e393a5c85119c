"""A world's edges as one table, and a quick first look at those that are near a robot.

The first look is rough, in single precision and without branches, so that it runs on many edges at
once. It only decides which edges, and which beams, get the exact tests.
"""

import math

import numpy as np

from covey.control.plane import norm, segment_distance
from covey.jit import Array, Record, inner

# The table's rows: where each edge is now, whose it is, and where it began.
AX, AY, BX, BY, RADIUS, BODY, HOME = range(7)
ROWS = HOME + BODY
# The radius of an edge that is not there.
ABSENT = -1e6
# Edges are listed in whole blocks of this many, and the table is padded to them.
BLOCK = 16
# The first look's rows: a distance that is never too great, and the first and last beam to try.
GAP, FIRST, LAST = range(3)

# How far a robot may move before the edges around it are listed again.
_RELIST = 0.5
_F = np.float32


@inner
def list_near(base: Record, world: Record, edges: Array, reach: float, near: Array) -> None:
    """Keep in `near` runs (first, end) that hold all edges that can be within `reach`."""
    if base.near_count >= 0 and norm(base.x - base.near_x, base.y - base.near_y) < _RELIST:
        return
    base.near_x, base.near_y, count = base.x, base.y, 0
    for first in range(0, world.edges, BLOCK):
        wanted, k = first < world.changing_edges, first
        while not wanted and k < first + BLOCK:
            apart = segment_distance(
                base.x, base.y, edges[AX, k], edges[AY, k], edges[BX, k], edges[BY, k]
            )
            wanted, k = apart - edges[RADIUS, k] < reach + _RELIST, k + 1
        if wanted and not (count and near[count - 1, 1] == first):
            near[count, 0], count = first, count + 1
        if wanted:
            near[count - 1, 1] = first + BLOCK
    base.near_count = count


@inner
def turns(x: np.float32, y: np.float32) -> np.float32:
    """Return atan2(y, x) in whole turns, to within 2e-5 of one."""
    ratio = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + _F(1e-20))
    square = ratio * ratio
    angle = ratio * (
        _F(0.1590298)
        + square * (_F(-0.0511165) + square * (_F(0.0232785) - square * _F(0.0062049)))
    )
    angle = _F(0.25) - angle if abs(y) > abs(x) else angle
    angle = _F(0.5) - angle if x < 0 else angle
    return -angle if y < 0 else angle


@inner
def look(
    edges: Array, first: int, end: int, x: float, y: float, yaw: float, beams: int, seen: Array
) -> None:
    """Fill a run of `seen` for a lidar at (x, y, yaw). Beams count on past a whole turn."""
    start, count = _F(2 - yaw / math.tau % 1), _F(beams)
    for k in range(np.uint64(first), np.uint64(end)):
        ax, ay, radius = _F(edges[AX, k] - x), _F(edges[AY, k] - y), _F(edges[RADIUS, k])
        bx, by = _F(edges[BX, k] - x), _F(edges[BY, k] - y)
        dx, dy = bx - ax, by - ay
        along = min(max(-(ax * dx + ay * dy) / (dx * dx + dy * dy + _F(1e-12)), _F(0)), _F(1))
        px, py = ax + along * dx, ay + along * dy
        square = px * px + py * py
        seen[GAP, k] = np.sqrt(square) - radius - _F(1e-3) - _F(1e-6) * (abs(ax) + abs(ay))
        bearing = turns(ax, ay)
        span = turns(bx, by) - bearing
        span -= np.floor(span + _F(0.5))
        tangent = radius / np.sqrt(max(square - radius * radius, _F(1e-12)))
        margin = min(tangent * _F(1 / math.tau), _F(0.25)) + _F(5e-5)
        # From almost on an edge, it is not clear which way round the span goes.
        margin = _F(0.26) if abs(span) > _F(0.499) else margin
        seen[FIRST, k] = np.ceil((start + bearing + min(span, _F(0)) - margin) * count)
        seen[LAST, k] = np.floor((start + bearing + max(span, _F(0)) + margin) * count)


@inner
def shortlist(seen: Array, near: Array, runs: int, reach: float, beams: bool, listed: Array) -> int:
    """List the edges within `reach`, and if `beams` only those that one may hit. Count them."""
    count, limit = np.uint64(0), _F(reach)
    for run in range(runs):
        for k in range(np.uint64(near[run, 0]), np.uint64(near[run, 1])):
            listed[count] = k
            count += np.uint64(
                (seen[GAP, k] < limit) & ((seen[LAST, k] >= seen[FIRST, k]) | (not beams))
            )
    return np.int64(count)  # type: ignore[return-value]
