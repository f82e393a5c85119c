"""The lidar. Each edge is tested only against the beams that its angular span covers."""

import math

from covey.control.plane import norm, rotate, segment_distance, wrap
from covey.jit import Array, Record, Records, compiled, layout
from covey.sim.bodies import placed
from covey.sim.noise import normal, uniform

LIDAR = layout(
    period=float,
    range_min=float,
    range_max=float,
    noise=float,
    dropout=float,
    gaps=float,  # the chance that a scan is followed by a gap of up to gap_length
    gap_length=float,
)


@compiled
def _cast_circle(x: float, y: float, radius: float, beams: Array, ranges: Array) -> None:
    count, distance = len(ranges), norm(x, y)
    if distance <= radius:
        return
    bearing, half = math.atan2(y, x) + math.tau, math.asin(radius / distance)
    per_radian = count / math.tau
    first, last = (bearing - half) * per_radian, (bearing + half) * per_radian
    for turn in range(math.ceil(first), int(last) + 1):
        k = turn - count if turn >= count else turn
        along = x * beams[k, 0] + y * beams[k, 1]
        inside = radius * radius - distance * distance + along * along
        ranges[k] = min(ranges[k], along - math.sqrt(max(inside, 0.0)))


@compiled
def _cast_segment(ax: float, ay: float, bx: float, by: float, beams: Array, ranges: Array) -> None:
    count, area = len(ranges), ax * by - ay * bx
    if abs(area) < 1e-12:
        return
    start = math.atan2(ay, ax)
    span = wrap(math.atan2(by, bx) - start)
    per_radian = count / math.tau
    # The allowance keeps a beam from slipping between two edges that share a corner.
    first = ((start + min(span, 0.0)) % math.tau) * per_radian - 1e-9
    for turn in range(math.ceil(first), int(first + abs(span) * per_radian + 2e-9) + 1):
        k = turn - count if turn >= count else turn
        distance = area / (beams[k, 0] * (by - ay) - beams[k, 1] * (bx - ax))
        if 0 < distance < ranges[k]:
            ranges[k] = distance


@compiled
def scan(
    robot: Record,
    lidar: Record,
    bases: Records,
    me: int,
    edges: Records,
    bodies: Records,
    near: Array,
    beams: Array,
    ranges: Array,
) -> None:
    """Fill `ranges` for robot `me`, with 0 for no return, as an LDS-01 does.

    `beams` is (count, 2): unit vectors in the robot's frame, anticlockwise from straight ahead.
    """
    base = bases[me]
    cos, sin = math.cos(base.yaw), math.sin(base.yaw)
    x, y = base.x + robot.lidar_offset * cos, base.y + robot.lidar_offset * sin
    for k in range(len(ranges)):
        ranges[k] = math.inf
    for n in range(base.near_count):
        edge = edges[near[n]]
        body = bodies[edge.body]
        ax, ay, bx, by = placed(edge, body, x, y)
        apart = segment_distance(0.0, 0.0, ax, ay, bx, by) - edge.radius
        if not body.present or apart > lidar.range_max:
            continue
        ax, ay = cos * ax + sin * ay, cos * ay - sin * ax
        if edge.radius > 0:
            _cast_circle(ax, ay, edge.radius, beams, ranges)
        else:
            _cast_segment(ax, ay, cos * bx + sin * by, cos * by - sin * bx, beams, ranges)
    for k in range(len(bases)):
        other = bases[k]
        if k != me and norm(other.x - x, other.y - y) < lidar.range_max + 1:
            dx, dy = rotate(robot.lidar_offset, 0.0, other.yaw)
            dx, dy = rotate(other.x + dx - x, other.y + dy - y, -base.yaw)
            _cast_circle(dx, dy, robot.turret_radius, beams, ranges)
    for k in range(len(ranges)):
        if ranges[k] > lidar.range_max or uniform(base) < lidar.dropout:
            ranges[k] = 0.0
        else:
            measured = ranges[k] + lidar.noise * normal(base)
            ranges[k] = measured if measured >= lidar.range_min else 0.0
