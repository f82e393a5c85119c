"""Where a robot should be: the leader's next waypoint, or a follower's slot."""

import math

from covey.control.crew import has
from covey.control.plane import clamp, norm, rotate, wrap
from covey.control.shapes import slot_offset
from covey.control.signals import NEVER
from covey.jit import Array, Record, Records, compiled

# A follower stops once there has been no news of the leader for this long.
ANCHOR_TIMEOUT = 3.0
# It assumes that the leader kept its velocity for at most this long.
_COAST = 1.0
_TELEOP_TIMEOUT = 0.5
# The outermost slot circles the leader at this speed while the shape turns.
_WHEELING_SPEED = 0.06
_BESIDE_THE_LOST = 0.7


@compiled
def _aim_past_the_lost(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Move the target within its tolerance, away from a lost robot that stands by it."""
    for j in range(settings.robots):
        if has(state.anchor.absent, j) and ages[j] < math.inf:
            dx, dy = state.target[0] - heard[j].x, state.target[1] - heard[j].y
            apart = norm(dx, dy) + 1e-9
            shift = clamp(_BESIDE_THE_LOST - apart, 0.0, 0.8 * settings.tolerance)
            state.target[0] += shift * dx / apart
            state.target[1] += shift * dy / apart


@compiled
def follow_velocity(settings: Record, state: Record) -> None:
    """Set the commanded speed and heading for this moment, and a target that lies that way."""
    frames, k = settings.velocities, 0
    state.driven += state.dt * (state.may_move and state.dt < 1)
    while k < settings.keyframes - 2 and frames[k + 1, 0] <= state.driven:
        k += 1
    share = (state.driven - frames[k, 0]) / (frames[k + 1, 0] - frames[k, 0])
    state.anchor.finished, state.anchor.driven = share >= 1, state.driven
    state.speed = (frames[k, 1] + share * (frames[k + 1, 1] - frames[k, 1])) * (share < 1)
    state.heading = frames[k, 2] + min(share, 1.0) * (frames[k + 1, 2] - frames[k, 2])
    dx, dy = rotate(min(10 * state.speed, 2.5), 0.0, state.heading)
    state.target[0], state.target[1], state.pace = state.x + dx, state.y + dy, state.speed


@compiled
def lead(settings: Record, state: Record, own: Record, heard: Records, ages: Array) -> None:
    """Set the leader's target and pace, and the anchor that it sends to the fleet."""
    anchor = state.anchor
    anchor.shape, anchor.spacing = own.shape, own.spacing
    waypoint = settings.waypoints[state.leg]
    distance = norm(waypoint[0] - state.x, waypoint[1] - state.y)
    last = state.leg == settings.legs - 1
    if not last and distance < 0.9 * settings.tolerance:
        state.leg += 1
        waypoint = settings.waypoints[state.leg]
    if anchor.stamp == -NEVER:
        anchor.heading = settings.headings[state.leg]
    radius = 0.1
    for j in range(settings.robots):
        radius = max(radius, norm(*slot_offset(settings, anchor, j, 0.0)))
    limit = _WHEELING_SPEED / radius
    anchor.turning = clamp(wrap(settings.headings[state.leg] - anchor.heading), -limit, limit)
    anchor.heading += anchor.turning * state.dt
    anchor.stamp, anchor.x, anchor.y = state.time + state.crew.clock, state.x, state.y
    anchor.age = state.crew.silence = 0.0
    anchor.vx, anchor.vy = rotate(state.v, 0.0, state.yaw)
    anchor.vx += state.disturbance_estimate[0]
    anchor.vy += state.disturbance_estimate[1]
    anchor.finished = last and distance < settings.tolerance and not state.manual
    anchor.goal_x, anchor.goal_y, anchor.manual = waypoint[0], waypoint[1], state.manual
    state.slot[0], state.slot[1] = state.x, state.y
    state.target[0], state.target[1] = waypoint[0], waypoint[1]
    state.target_velocity[0] = state.target_velocity[1] = 0.0
    _aim_past_the_lost(settings, state, heard, ages)
    state.pace = settings.cruise
    if settings.keyframes:
        follow_velocity(settings, state)


@compiled
def take_teleop(state: Record, own: Record) -> None:
    """Take a command from outside. After the first, the robot stays off its mission."""
    held = own.teleop_age < _TELEOP_TIMEOUT
    state.manual |= held
    for axis in range(2):
        state.teleop[axis] = own.teleop[axis] if held else 0.0


@compiled
def follow(settings: Record, state: Record) -> None:
    """Make the slot the follower's target."""
    anchor, silence = state.anchor, state.crew.silence
    # News that was passed along is old when it comes, but no less good.
    coast = anchor.age - max(silence - _COAST, 0.0) if anchor.age < NEVER else 0.0
    dx, dy = slot_offset(settings, anchor, state.place, anchor.heading + anchor.turning * coast)
    state.slot[0] = state.target[0] = anchor.x + anchor.vx * coast + dx
    state.slot[1] = state.target[1] = anchor.y + anchor.vy * coast + dy
    moving = silence < _COAST
    state.target_velocity[0] = moving * (anchor.vx - anchor.turning * dy)
    state.target_velocity[1] = moving * (anchor.vy + anchor.turning * dx)
    state.pace = settings.robot.max_speed
