"""The command that each mode asks for."""

import math

from covey.control.drive import within_limits
from covey.control.formation import (
    BOUNDARY_LAYER,
    LOOK_AHEAD,
    formation_error,
    formation_law,
    steer,
)
from covey.control.plane import norm
from covey.jit import Array, Record, Records, compiled

# Slower requests than this leave a parked robot alone.
_DEAD_BAND = 0.03


@compiled
def head_for(settings: Record, state: Record) -> tuple[float, float]:
    """Drive straight to the aim at the robot's pace, and stop there."""
    dx, dy = state.aim[0] - state.x, state.aim[1] - state.y
    distance = norm(dx, dy)
    if distance < 0.01:
        return 0.0, 0.0
    gain = min(state.pace / distance, 1.5)
    if (state.reverse or distance < 0.1) and dx * math.cos(state.yaw) + dy * math.sin(
        state.yaw
    ) < 0:
        v, w = steer(settings.robot, state.yaw + math.pi, gain * dx, gain * dy, False)
        return -v, w
    return steer(settings.robot, state.yaw, gain * dx, gain * dy, False)


@compiled
def hold_formation(
    settings: Record, state: Record, heard: Records, ages: Array
) -> tuple[float, float]:
    """Follow h + u, where h is the velocity of the slot and u comes from (28)."""
    error_x, error_y = state.x - state.slot[0], state.y - state.slot[1]
    dx, dy, count = formation_error(error_x, error_y, settings.linked[state.index], heard, ages)
    if count == 0:
        dx, dy, count = error_x, error_y, 1
    hx, hy = state.target_velocity[0], state.target_velocity[1]
    fx = settings.use_estimator * state.disturbance_estimate[0]
    fy = settings.use_estimator * state.disturbance_estimate[1]
    # The wheels must supply h - f. Under way, the error is that of the look-ahead point from its
    # place when heading along h - f, which damps the turn. At rest it is that of the axle.
    speed = norm(hx - fx, hy - fy)
    along_x, along_y = (hx - fx) / max(speed, 1e-9), (hy - fy) / max(speed, 1e-9)
    arm = count * LOOK_AHEAD * min(speed / 0.15, 1.0)
    dx += arm * (math.cos(state.yaw) - along_x)
    dy += arm * (math.sin(state.yaw) - along_y)
    ux, uy = formation_law(dx, dy, fx, fy, settings.k, settings.w_bar, BOUNDARY_LAYER)
    ux, uy = hx + ux, hy + uy
    near = norm(error_x, error_y) < 0.25
    if speed < _DEAD_BAND:
        if norm(ux, uy) < 2 * _DEAD_BAND:
            return 0.0, 0.0
        return steer(settings.robot, state.yaw, ux, uy, near)
    # A robot just ahead of its slot lets the slot catch up, rather than turn round to meet it.
    backward = min(ux * along_x + uy * along_y - 0.01, 0.0)
    if error_x * along_x + error_y * along_y < 1.0:
        ux, uy = ux - backward * along_x, uy - backward * along_y
    return steer(settings.robot, state.yaw, ux, uy, False)


@compiled
def follow_actor(settings: Record, state: Record) -> tuple[float, float]:
    """Take the actor's path at the robot's pace."""
    v, w = within_limits(settings.robot, state.action[0], state.action[1])
    share = min(state.pace / max(abs(v), 1e-9), 1.0)
    return share * v, share * w
