"""What the learned law sees of a scan: a 50 x 50 image, with x ahead along its first axis."""

import math

import numpy as np

from covey.control.leaderless.distance import to_steered_point
from covey.control.plane import norm, rotate, wrap
from covey.control.safe.sight import as_turret
from covey.control.scan import BINS
from covey.jit import Array, Record, compiled, layout

PIXELS = 50
MAX_POINTS = 96
# The paper's image spans 5 m each way.
_PLAIN_PIXEL = 0.2
# Pieces of a wall that is seen edge-on look like turrets, but come in chains closer than this,
# or than this share of their distance. A piece has few returns, or no more than the next one.
_CHAINED, _CHAINED_SHARE, _FEW = 0.3, 0.14, 3

# Points in the odometry frame's directions, from where the axle was when they were seen.
GLIMPSE = layout(count=int, points=(float, (MAX_POINTS, 2)))
# The network's inputs, before the points are drawn. Those are in pixels from the image's middle.
VIEW = layout(count=int, points=(np.float32, (MAX_POINTS, 2)), extras=(np.float32, 2))


@compiled
def _is_chained(sight: Record, n: int) -> bool:
    scan, cluster = sight.scans[sight.newest], sight.clusters[n]
    for side in (-1, 1):
        other = sight.clusters[(n + side) % sight.count]
        a = sight.order[cluster.first if side < 0 else cluster.last - 1]
        b = sight.order[other.last - 1 if side < 0 else other.first]
        apart = norm(scan.xs[a] - scan.xs[b], scan.ys[a] - scan.ys[b])
        near = apart < max(_CHAINED, _CHAINED_SHARE * cluster.mean)
        piece = cluster.last - cluster.first <= max(other.last - other.first, _FEW)
        if sight.count > 1 and near and piece:
            return True
    return False


@compiled
def glimpse_at(
    robot: Record, sight: Record, range_max: float, plain: bool, glimpse: Record
) -> None:
    """Keep the newest scan's robot-sized things, by their centres; or if `plain`, its returns."""
    scan, glimpse.count = sight.scans[sight.newest], 0
    axle_x, axle_y = rotate(-robot.lidar_offset, 0.0, scan.yaw)
    for n in range(BINS if plain else sight.count):
        x, y, kept = scan.xs[n], scan.ys[n], scan.ranges[n] > 0
        if not plain:
            x, y, distance = as_turret(robot, scan, sight.clusters[n])
            # A wall that only just comes within range is as short as a robot.
            kept = distance < range_max - 0.1 and not _is_chained(sight, n)
        if kept and glimpse.count < MAX_POINTS:
            point = glimpse.points[glimpse.count]
            point[0], point[1] = x - scan.x - axle_x, y - scan.y - axle_y
            glimpse.count += 1


@compiled
def keep_two(glimpse: Record, spacing: float) -> None:
    """Keep the likeliest teammates of a triangle: the two that are nearest to `spacing` away."""
    points = glimpse.points
    while glimpse.count > 2:
        worst, most = 0, -1.0
        for n in range(glimpse.count):
            off = abs(norm(points[n, 0], points[n, 1]) - spacing)
            if off > most:
                worst, most = n, off
        glimpse.count -= 1
        points[worst, 0], points[worst, 1] = points[glimpse.count, 0], points[glimpse.count, 1]


@compiled
def view_of(
    robot: Record,
    glimpse: Record,
    yaw: float,
    heading: float,
    spacing: float,
    plain: bool,
    view: Record,
) -> None:
    """Fill a `VIEW`. Unless `plain`, it is finest at the spacing, and reaches to any distance."""
    view.count, view.extras[0], view.extras[1] = glimpse.count, wrap(heading - yaw), spacing
    for n in range(glimpse.count):
        dx, dy, scale = glimpse.points[n, 0], glimpse.points[n, 1], 1 / _PLAIN_PIXEL
        if not plain:
            dx, dy = to_steered_point(robot, yaw, heading, dx, dy)
            scale = (PIXELS / 2 - 3) * norm(dx, dy) / (dx * dx + dy * dy + spacing * spacing)
        view.points[n, 0], view.points[n, 1] = rotate(scale * dx, scale * dy, -yaw)


@compiled
def _spline(offset: float) -> float:
    return (max(2 - abs(offset), 0.0) ** 3 - 4 * max(1 - abs(offset), 0.0) ** 3) / 4


@compiled
def draw(view: Record, plain: bool, side: float, image: Array) -> None:
    """Draw a view on a blank image: as set pixels if `plain`, else as anti-aliased dots.

    With a `side` of -1, left and right are swapped.
    """
    for n in range(view.count):
        u, v = view.points[n, 0] + PIXELS / 2, side * view.points[n, 1] + PIXELS / 2
        if plain and min(u, v) >= 0 and max(u, v) < PIXELS:
            image[int(u), int(v)] = 1.0
        elif not plain:
            for i in range(math.ceil(u - 2.5), math.ceil(u + 1.5)):
                for j in range(math.ceil(v - 2.5), math.ceil(v + 1.5)):
                    image[i, j] += _spline(i + 0.5 - u) * _spline(j + 0.5 - v)
