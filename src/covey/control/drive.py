"""How a differential-drive base answers a command. The simulator and the controller share it."""

import math

from covey.control.plane import clamp, rotate
from covey.jit import Record, compiled, layout

# A robot profile; `covey.scenario.schema.Profile` describes the fields.
ROBOT = layout(
    back=float,
    front=float,
    side=float,
    wheel_side=float,
    wheel_radius=float,
    wheel_separation=float,
    wheel_speed=float,
    acceleration=float,
    max_speed=float,
    max_turn=float,
    command_step=float,
    lidar_offset=float,
    lidar_height=float,
    turret_radius=float,
)


@compiled
def respond(
    robot: Record, v: float, w: float, command_v: float, command_w: float, dt: float
) -> tuple[float, float]:
    """Return the speed and turn rate `dt` after a command, from `v` and `w`.

    The base truncates the command, then limits the speed and acceleration of each wheel alone.
    """
    half, step = robot.wheel_separation / 2, robot.command_step
    command_v = math.trunc(command_v / step) * step
    command_w = math.trunc(command_w / step) * step
    limit, change = robot.wheel_speed, robot.acceleration * dt
    left, right = v - w * half, v + w * half
    left += clamp(clamp(command_v - command_w * half, -limit, limit) - left, -change, change)
    right += clamp(clamp(command_v + command_w * half, -limit, limit) - right, -change, change)
    return (left + right) / 2, (right - left) * (1 / robot.wheel_separation)


@compiled
def arc(v: float, w: float, dt: float) -> tuple[float, float, float, float]:
    """Return how far ahead and to the left `dt` takes a robot, and its turn's cosine and sine.

    The series hold for the turn of one control period, and cost far less than `math.sin`.
    """
    half = w * dt / 2
    square = half * half
    sinc = 1 - square * (1 / 6 - square * (1 / 120 - square * (1 / 5040)))
    cos, sin = 1 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720))), half * sinc
    return v * dt * sinc * cos, v * dt * sinc * sin, 1 - 2 * sin * sin, 2 * sin * cos


@compiled
def advance(
    x: float, y: float, yaw: float, v: float, w: float, dt: float
) -> tuple[float, float, float]:
    """Return the pose after `dt` along an arc."""
    ahead, left, _, _ = arc(v, w, dt)
    dx, dy = rotate(ahead, left, yaw)
    return x + dx, y + dy, yaw + w * dt


@compiled
def within_limits(robot: Record, v: float, w: float) -> tuple[float, float]:
    """Scale `v` and `w` together until no wheel clips, which would bend the path."""
    wheel = abs(v) + abs(w) * robot.wheel_separation / 2
    excess = max(abs(v) / robot.max_speed, abs(w) / robot.max_turn)
    excess = max(max(excess, wheel / robot.wheel_speed), 1.0)
    return v / excess, w / excess
