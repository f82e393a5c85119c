"""Where a robot should be: the leader's next waypoint, or a follower's slot."""

from covey.control.plane import clamp, norm, rotate, wrap
from covey.control.shapes import slot_offset
from covey.control.signals import NEVER
from covey.jit import Array, Record, Records, compiled

# A follower stops once news of the leader is this old.
ANCHOR_TIMEOUT = 3.0
# It assumes that the leader kept its velocity for at most this long.
_COAST = 1.0
_TELEOP_TIMEOUT = 0.5
# The outermost slot circles the leader at this speed while the shape turns.
_WHEELING_SPEED = 0.06


@compiled
def lead(settings: Record, state: Record, own: Record) -> None:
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
    anchor.stamp, anchor.age, anchor.x, anchor.y = state.time, 0.0, state.x, state.y
    anchor.vx, anchor.vy = rotate(state.v, 0.0, state.yaw)
    anchor.vx += state.disturbance_estimate[0]
    anchor.vy += state.disturbance_estimate[1]
    anchor.finished = last and distance < settings.tolerance
    state.slot[0], state.slot[1] = state.x, state.y
    state.target[0], state.target[1] = waypoint[0], waypoint[1]
    state.pace = settings.cruise
    if state.manual:
        anchor.finished = False


@compiled
def take_teleop(state: Record, own: Record) -> None:
    """Take a command from outside. After the first, the robot stays off its mission."""
    held = own.teleop_age < _TELEOP_TIMEOUT
    state.manual |= held
    for axis in range(2):
        state.teleop[axis] = own.teleop[axis] if held else 0.0


@compiled
def follow(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Take the freshest news of the leader, and make the slot the follower's target."""
    state.anchor.age = min(state.anchor.age + state.dt, NEVER)
    for j in range(len(heard)):
        news = heard[j].anchor
        # The leader's own word always counts, since a restart sets its clock back.
        fresher = news.age + ages[j] < state.anchor.age
        if fresher and (j == 0 or news.stamp > state.anchor.stamp):
            state.anchor = news
            state.anchor.age += ages[j]
    anchor = state.anchor
    coast = min(anchor.age, _COAST)
    dx, dy = slot_offset(settings, anchor, state.index, anchor.heading + anchor.turning * coast)
    state.slot[0] = state.target[0] = anchor.x + anchor.vx * coast + dx
    state.slot[1] = state.target[1] = anchor.y + anchor.vy * coast + dy
    moving = anchor.age < _COAST
    state.target_velocity[0] = moving * (anchor.vx - anchor.turning * dy)
    state.target_velocity[1] = moving * (anchor.vy + anchor.turning * dx)
    state.pace = settings.robot.max_speed
