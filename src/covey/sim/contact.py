"""The distance from a robot's true footprint, its body and its wheels, to everything else."""

import math

from covey.control.plane import box_offset, norm, rotate, segment_distance
from covey.jit import Array, Record, Records, compiled, inner
from covey.sim.edges import AX, AY, BODY, BX, BY, GAP, RADIUS

# Clearance is measured up to this distance, unless less will do.
FAR = 3.0


@compiled
def _part(robot: Record, part: int) -> tuple[float, float, float]:
    if part == 0:
        return robot.back, robot.front, robot.side
    return -robot.wheel_radius, robot.wheel_radius, robot.wheel_side


@compiled
def _corner(back: float, front: float, side: float, k: int) -> tuple[float, float]:
    return (front if k % 4 < 2 else back), (side if 0 < k % 4 < 3 else -side)


@compiled
def _footprint_distance(robot: Record, ax: float, ay: float, bx: float, by: float) -> float:
    """Return the distance to a segment given in the robot's frame; zero if they meet."""
    best = math.inf
    for part in range(2):
        back, front, side = _part(robot, part)
        ux, uy = box_offset(ax, ay, back, front, side)
        vx, vy = box_offset(bx, by, back, front, side)
        best = min(best, min(norm(ux, uy), norm(vx, vy)))
        left = 0
        for k in range(4):
            x, y = _corner(back, front, side, k)
            best = min(best, segment_distance(x, y, ax, ay, bx, by))
            left += (bx - ax) * (y - ay) > (by - ay) * (x - ax)
        overlaps = min(ax, bx) <= front and max(ax, bx) >= back
        if 0 < left < 4 and overlaps and min(ay, by) <= side and max(ay, by) >= -side:
            return 0.0
    return best


@compiled
def _between(robot: Record, base: Record, other: Record) -> float:
    x, y = rotate(other.x - base.x, other.y - base.y, -base.yaw)
    best = math.inf
    for part in range(2):
        back, front, side = _part(robot, part)
        for k in range(4):
            ax, ay = _corner(back, front, side, k)
            bx, by = _corner(back, front, side, k + 1)
            ax, ay = rotate(ax, ay, other.yaw - base.yaw)
            bx, by = rotate(bx, by, other.yaw - base.yaw)
            best = min(best, _footprint_distance(robot, x + ax, y + ay, x + bx, y + by))
    return best


@compiled
def sweep_of(robot: Record) -> float:
    """Return the radius about the axle that holds the footprint."""
    return norm(max(-robot.back, robot.front), robot.wheel_side)


@inner
def measure_clearance(
    robot: Record, bases: Records, me: int, edges: Array, seen: Array, listed: Array, far: float
) -> None:
    """Set `clearance`, up to `far`, and `nearest` of robot `me`. A clearance of zero is a contact.

    `seen` is its first look, and `listed` the edges to try.
    """
    base, sweep, best = bases[me], sweep_of(robot), far
    cos, sin, slack = base.cos, base.sin, sweep + abs(robot.lidar_offset)
    # The lidar is inside the footprint, so nothing is farther from that than from the lidar.
    bound = far
    for n in range(len(listed)):
        bound = min(bound, seen[GAP, listed[n]] + 0.01)
    for n in range(len(listed)):
        k = listed[n]
        if seen[GAP, k] - slack < min(best, bound):
            ax, ay, bx, by = (
                edges[AX, k] - base.x,
                edges[AY, k] - base.y,
                edges[BX, k] - base.x,
                edges[BY, k] - base.y,
            )
            ax, ay = cos * ax + sin * ay, cos * ay - sin * ax
            bx, by = cos * bx + sin * by, cos * by - sin * bx
            apart = _footprint_distance(robot, ax, ay, bx, by) - edges[RADIUS, k]
            if apart < best:
                best, base.nearest = apart, edges[BODY, k]
    for k in range(len(bases)):
        if k != me and norm(bases[k].x - base.x, bases[k].y - base.y) - 2 * sweep < best:
            apart = _between(robot, base, bases[k])
            if apart < best:
                best, base.nearest = apart, -1 - k
    base.clearance = max(best, 0.0)
