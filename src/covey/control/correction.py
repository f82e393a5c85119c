"""Keeps a robot's odometry in the leader's frame, from lidar sightings of teammates' turrets.

A Kalman filter holds the doubt about the robot's x, y and yaw. Its landmarks are the teammates in
earlier slots, at the poses that they report, so corrections flow one way, out from the leader.
"""

import math

from covey.control.plane import clamp, norm, rotate
from covey.jit import Array, Record, compiled, layout

# Variances gained a metre: along the way, across it, and in yaw.
_ALONG, _ACROSS, _YAW = 0.03**2, 0.006**2, 0.012**2
_YAW_PER_RADIAN = 0.02**2
# The frame is moved no faster than this, because the filter and the memory hold points in it.
_SHIFT, _TURN = 0.025, 0.02

CORRECTION = layout(
    frame=(float, 3),  # odometry's origin in the leader's frame
    pending=(float, 3),  # what the robot's pose has yet to be moved by
    doubt=(float, (3, 3)),
)


@compiled
def corrected(correction: Record, pose: Array) -> tuple[float, float, float]:
    """Return a pose from odometry in the leader's frame."""
    x, y = rotate(pose[0], pose[1], correction.frame[2])
    return x + correction.frame[0], y + correction.frame[1], pose[2] + correction.frame[2]


@compiled
def predict(state: Record) -> None:
    """Let the doubt grow with the last period's motion, and apply some of what is pending."""
    correction, distance = state.correction, state.v * state.dt
    doubt, pending, frame = correction.doubt, correction.pending, correction.frame
    cos, sin = math.cos(state.yaw), math.sin(state.yaw)
    for k in range(3):
        doubt[0, k] -= distance * sin * doubt[2, k]
        doubt[1, k] += distance * cos * doubt[2, k]
    for k in range(3):
        doubt[k, 0] -= distance * sin * doubt[k, 2]
        doubt[k, 1] += distance * cos * doubt[k, 2]
    along, across = _ALONG * abs(distance), _ACROSS * abs(distance)
    doubt[0, 0] += along * cos * cos + across * sin * sin
    doubt[1, 1] += along * sin * sin + across * cos * cos
    doubt[0, 1] = doubt[1, 0] = doubt[0, 1] + (along - across) * cos * sin
    doubt[2, 2] += _YAW * abs(distance) + _YAW_PER_RADIAN * abs(state.w) * state.dt
    share = min(_SHIFT * state.dt / max(norm(pending[0], pending[1]), 1e-12), 1.0)
    turn = clamp(pending[2], -_TURN * state.dt, _TURN * state.dt)
    x, y = rotate(frame[0] - state.x, frame[1] - state.y, turn)
    frame[0], frame[1] = state.x + x + share * pending[0], state.y + y + share * pending[1]
    frame[2], pending[2] = frame[2] + turn, pending[2] - turn
    pending[0], pending[1] = pending[0] * (1 - share), pending[1] * (1 - share)


@compiled
def gate(correction: Record, distance: float) -> float:
    """Return how far from its report a turret at `distance` may appear."""
    doubt = correction.doubt
    return min(0.2 + 3 * math.sqrt(doubt[0, 0] + doubt[1, 1] + doubt[2, 2] * distance**2), 0.55)


@compiled
def sighted(correction: Record, dx: float, dy: float, off_x: float, off_y: float) -> None:
    """Learn from a turret seen at (dx, dy) from the robot, whose report is `off` from there."""
    doubt, pending = correction.doubt, correction.pending
    noise = (0.03 + 0.015 * norm(dx, dy)) ** 2
    for axis in range(2):
        arm, off = (dx, off_y) if axis else (-dy, off_x)
        shared = (
            doubt[0, axis] + doubt[0, 2] * arm,
            doubt[1, axis] + doubt[1, 2] * arm,
            doubt[2, axis] + doubt[2, 2] * arm,
        )
        spread = shared[axis] + shared[2] * arm + noise
        # A post that is mistaken for the turret must not pull hard.
        limit = 1.5 * math.sqrt(spread)
        surprise = clamp(off - pending[axis] - pending[2] * arm, -limit, limit)
        for a in range(3):
            pending[a] += shared[a] * surprise / spread
            for b in range(3):
                doubt[a, b] -= shared[a] * shared[b] / spread
