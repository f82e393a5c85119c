"""The formation law, equations (28) to (30), and its translation to wheels."""

import math

from covey.control.drive import within_limits
from covey.control.plane import norm, rotate
from covey.jit import Record, Records, compiled

# Equation (29) is smoothed within this error; unsmoothed, it pins the turn rate at its limit.
BOUNDARY_LAYER = 0.2
# A unicycle is steered by the point this far ahead of its axle.
LOOK_AHEAD = 0.15
# A teammate that has not been heard for this long is left out of the law.
LINK_TIMEOUT = 1.0


@compiled
def formation_error(
    x: float, y: float, linked: Records, heard: Records, ages: Records
) -> tuple[float, float, int]:
    """Return delta of (30) and the number of neighbours in it.

    (x, y) is the robot's own tracking error, `linked` its row of the adjacency matrix, and `heard`
    the last `MESSAGE` of each teammate. Exchanging errors is the same sum as exchanging positions,
    but an error hardly changes while a message is on its way.
    """
    dx, dy, count = 0.0, 0.0, 0
    for j in range(len(heard)):
        if linked[j] and ages[j] < LINK_TIMEOUT and heard[j].holding:
            dx += x - heard[j].error_x
            dy += y - heard[j].error_y
            count += 1
    return dx, dy, count


@compiled
def formation_law(
    dx: float, dy: float, fx: float, fy: float, k: float, w_bar: float, layer: float
) -> tuple[float, float]:
    """Return u of (28) for the error delta (dx, dy) and the disturbance estimate (fx, fy)."""
    gain = k + w_bar / max(norm(dx, dy), max(layer, 1e-12))
    return -gain * dx - fx, -gain * dy - fy


@compiled
def steer(robot: Record, yaw: float, ux: float, uy: float, reverse: bool) -> tuple[float, float]:
    """Return the speed and turn rate that give the look-ahead point the velocity (ux, uy).

    Unless it may `reverse`, a robot asked to go backward turns on the spot.
    """
    forward, left = rotate(ux, uy, -yaw)
    if forward < 0 and not reverse:
        forward, left = 0.0, math.copysign(norm(ux, uy), left)
    return within_limits(robot, forward, left / LOOK_AHEAD)
