"""The distance-based law: equations (13) and (17), corrected."""

import math

from covey.control.drive import within_limits
from covey.control.plane import norm, rotate
from covey.jit import Record, compiled


@compiled
def pull(gain: float, dx: float, dy: float, wanted: float) -> tuple[float, float]:
    """Return one neighbour's term of (13). It is at (dx, dy), in any frame."""
    strength = gain * (1 - (wanted / max(norm(dx, dy), 0.2 * wanted)) ** 4)
    return strength * dx, strength * dy


@compiled
def unfold(
    gain: float, ax: float, ay: float, bx: float, by: float, area: float
) -> tuple[float, float]:
    """Return a push off the line through two neighbours, a and b, while the robot is on it.

    The law alone never leaves a line. `area` is twice the signed area that the three should span.
    """
    flatness = max(1 - abs(ax * by - ay * bx) / (0.15 * abs(area) + 1e-12), 0.0)
    push = math.copysign(gain * flatness * abs(area) ** 0.5, area) / (norm(bx - ax, by - ay) + 1e-9)
    return push * (ay - by), push * (bx - ax)


@compiled
def arm_of(robot: Record) -> float:
    """Return c: how far ahead of the axle the steered point is."""
    return float(robot.wheel_separation / 2)


@compiled
def to_wheels(robot: Record, yaw: float, ux: float, uy: float) -> tuple[float, float]:
    """Return the speed and turn rate that give the steered point a velocity, by (17)."""
    forward, left = rotate(ux, uy, -yaw)
    return within_limits(robot, forward, left / arm_of(robot))


@compiled
def to_steered_point(
    robot: Record, yaw: float, heading: float, dx: float, dy: float
) -> tuple[float, float]:
    """Return the vector between two robots' steered points, given that from an axle to a turret.

    A lidar cannot tell how the other is turned, so it is taken to have the commanded `heading`.
    """
    own_x, own_y = rotate(arm_of(robot), 0.0, yaw)
    other_x, other_y = rotate(arm_of(robot) - robot.lidar_offset, 0.0, heading)
    return dx + other_x - own_x, dy + other_y - own_y
