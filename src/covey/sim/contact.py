"""The distance from a robot's true footprint, its body and its wheels, to everything else."""

import math

from covey.control.plane import box_offset, clamp, norm
from covey.jit import Array, Record, Records, compiled, inner
from covey.sim.edges import AX, AY, BODY, BX, BY, CLOSE, GAP, RADIUS, Look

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
    dx, dy, best = bx - ax, by - ay, math.inf
    inverse = 1 / (dx * dx + dy * dy + 1e-18)
    for part in range(2):
        back, front, side = _part(robot, part)
        ux, uy = box_offset(ax, ay, back, front, side)
        best = min(best, ux * ux + uy * uy)
        if dx == 0 and dy == 0:
            continue
        ux, uy = box_offset(bx, by, back, front, side)
        best, left = min(best, ux * ux + uy * uy), 0
        for k in range(4):
            x, y = _corner(back, front, side, k)
            share = clamp(((x - ax) * dx + (y - ay) * dy) * inverse, 0.0, 1.0)
            best = min(best, (x - ax - share * dx) ** 2 + (y - ay - share * dy) ** 2)
            left += dx * (y - ay) > dy * (x - ax)
        overlaps = (min(ax, bx) <= front) & (max(ax, bx) >= back)
        if (left > 0) & (left < 4) & overlaps & (min(ay, by) <= side) & (max(ay, by) >= -side):
            return 0.0
    return math.sqrt(best)


@compiled
def _seen_from(base: Record, x: float, y: float) -> tuple[float, float]:
    x, y = x - base.x, y - base.y
    return base.cos * x + base.sin * y, base.cos * y - base.sin * x


@compiled
def _between(robot: Record, base: Record, other: Record) -> float:
    x, y = _seen_from(base, other.x, other.y)
    cos = base.cos * other.cos + base.sin * other.sin
    sin, best = base.cos * other.sin - base.sin * other.cos, math.inf
    for part in range(2):
        back, front, side = _part(robot, part)
        for k in range(4):
            ax, ay = _corner(back, front, side, k)
            bx, by = _corner(back, front, side, k + 1)
            ax, ay = x + cos * ax - sin * ay, y + sin * ax + cos * ay
            bx, by = x + cos * bx - sin * by, y + sin * bx + cos * by
            best = min(best, _footprint_distance(robot, ax, ay, bx, by))
    return best


@compiled
def bulk_of(robot: Record) -> float:
    """Return a radius about the lidar that holds the footprint, with room for a look's rounding."""
    bulk = 0.0
    for part in range(2):
        back, front, side = _part(robot, part)
        bulk = max(bulk, norm(max(robot.lidar_offset - back, front - robot.lidar_offset), side))
    return bulk + 1e-3


@inner
def measure_clearance(
    robot: Record, bulk: float, bases: Records, me: int, edges: Array, look: Look, far: float
) -> None:
    """Set `clearance`, up to `far`, and `nearest` of robot `me`. Zero clearance is a contact."""
    base, best = bases[me], far
    # The lidar is inside the footprint, so nothing is farther from that than from the lidar.
    bound = far
    for n in range(look.counts[CLOSE]):
        bound = min(bound, look.seen[GAP, look.listed[CLOSE, n]] + 0.01)
    for n in range(look.counts[CLOSE]):
        k = look.listed[CLOSE, n]
        if look.seen[GAP, k] - bulk < min(best, bound):
            ax, ay = _seen_from(base, edges[AX, k], edges[AY, k])
            bx, by = _seen_from(base, edges[BX, k], edges[BY, k])
            apart = _footprint_distance(robot, ax, ay, bx, by) - edges[RADIUS, k]
            if apart < best:
                best, base.nearest = apart, edges[BODY, k]
    for k in range(len(bases)):
        centres = norm(bases[k].lidar_x - base.lidar_x, bases[k].lidar_y - base.lidar_y)
        if (k != me) & (centres - 2 * bulk < best):
            apart = _between(robot, base, bases[k])
            if apart < best:
                best, base.nearest = apart, -1 - k
    base.clearance = max(best, 0.0)
