"""The lidar. Each edge is tested only against the beams that its angular span covers."""

import math

import numpy as np

from covey.control.plane import norm
from covey.jit import Array, Record, Records, inner, layout
from covey.sim.edges import AX, AY, BX, BY, FIRST, LAST, RADIUS, turns
from covey.sim.noise import uniform_and_normal

LIDAR = layout(
    period=float,
    range_min=float,
    range_max=float,
    noise=float,
    dropout=float,
    gaps=float,  # the chance that a scan is followed by a gap of up to gap_length
    gap_length=float,
)


@inner
def _cast_circle(
    x: float, y: float, radius: float, beams: Array, first: int, last: int, ranges: Array
) -> None:
    count, outside = len(ranges), x * x + y * y - radius * radius
    k = first % count
    for _ in range((last - first + 1) * (outside > 0)):
        along = x * beams[k, 0] + y * beams[k, 1]
        inside = along * along - outside
        distance = along - math.sqrt(max(inside, 0.0))
        ranges[k] = min(ranges[k], distance if min(inside, along) >= 0 else math.inf)
        k = k + 1 if k + 1 < count else 0


@inner
def _cast_segment(
    ax: float, ay: float, bx: float, by: float, beams: Array, first: int, last: int, ranges: Array
) -> None:
    count, area = len(ranges), ax * by - ay * bx
    k = first % count
    for _ in range(last - first + 1):
        a, b = beams[k, 0] * ay - beams[k, 1] * ax, beams[k, 0] * by - beams[k, 1] * bx
        distance = area / (b - a)
        # The allowance keeps a beam from slipping between two edges that share a corner.
        hit = (min(a, b) < 1e-9) & (max(a, b) > -1e-9) & (distance > 1e-9)
        ranges[k] = min(ranges[k], distance if hit else math.inf)
        k = k + 1 if k + 1 < count else 0


@inner
def scan(
    robot: Record,
    lidar: Record,
    bases: Records,
    me: int,
    edges: Array,
    seen: Array,
    listed: Array,
    beams: Array,
    ranges: Array,
) -> None:
    """Fill `ranges` for robot `me`, with 0 for no return, as an LDS-01 does.

    `seen` is its first look, and `listed` the edges to try. `beams` is (count, 2): unit vectors in
    the robot's frame, anticlockwise from straight ahead.
    """
    base = bases[me]
    cos, sin, x, y = base.cos, base.sin, base.lidar_x, base.lidar_y
    for k in range(len(ranges)):
        ranges[k] = math.inf
    for n in range(len(listed)):
        k = listed[n]
        ax, ay, first, last = (
            edges[AX, k] - x,
            edges[AY, k] - y,
            int(seen[FIRST, k]),
            int(seen[LAST, k]),
        )
        ax, ay = cos * ax + sin * ay, cos * ay - sin * ax
        if edges[RADIUS, k] > 0:
            _cast_circle(ax, ay, edges[RADIUS, k], beams, first, last, ranges)
        else:
            bx, by = edges[BX, k] - x, edges[BY, k] - y
            _cast_segment(
                ax, ay, cos * bx + sin * by, cos * by - sin * bx, beams, first, last, ranges
            )
    for k in range(len(bases)):
        dx, dy, radius = bases[k].lidar_x - x, bases[k].lidar_y - y, robot.turret_radius
        if radius**2 < dx * dx + dy * dy < (lidar.range_max + radius) ** 2:
            dx, dy = cos * dx + sin * dy, cos * dy - sin * dx
            middle, half = (
                1 + turns(np.float32(dx), np.float32(dy)),
                radius / (4 * norm(dx, dy)) + 5e-5,
            )
            first, last = (
                math.ceil((middle - half) * len(ranges)),
                int((middle + half) * len(ranges)),
            )
            _cast_circle(dx, dy, radius, beams, first, last, ranges)
    for k in range(len(ranges)):
        chance, noise = uniform_and_normal(base)
        measured = ranges[k] + lidar.noise * noise
        returned = (
            (ranges[k] <= lidar.range_max)
            & (chance >= lidar.dropout)
            & (measured >= lidar.range_min)
        )
        ranges[k] = measured if returned else 0.0
