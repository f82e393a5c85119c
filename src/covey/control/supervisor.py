"""The paper's supervisor (Algorithm 2): the actor drives whenever the laser sees something near."""

from covey.control.plane import clamp, norm
from covey.control.signals import Mode
from covey.jit import Record, compiled

_HYSTERESIS = 0.1
# The actor aims this many seconds beyond the moving slot, to pass an obstacle that lies on it.
_LEAD_TIME = 8.0
# Within this distance of a target at rest the actor has nothing left to do.
ARRIVED = 0.15


@compiled
def laser_is_near(settings: Record, state: Record) -> bool:
    """Return whether the shortest range is under the threshold, with hysteresis."""
    threshold = settings.avoid_within + _HYSTERESIS * (state.mode == Mode.AVOID)
    return bool(state.scan.nearest < threshold)


@compiled
def keep_pace(settings: Record, state: Record) -> None:
    """Slow a follower that is ahead of its target, so that the actor does not run away."""
    vx, vy = state.target_velocity[0], state.target_velocity[1]
    dx, dy = state.target[0] - state.x, state.target[1] - state.y
    speed = norm(vx, vy)
    behind = (dx * vx + dy * vy) / speed if speed > 0.02 else norm(dx, dy)
    state.pace = clamp(speed + 0.04 + 0.5 * behind, 0.08, settings.robot.max_speed)


@compiled
def supervise(settings: Record, state: Record) -> None:
    """Choose between the formation law and the actor, and give the actor its goal."""
    for axis in range(2):
        state.aim[axis] = state.target[axis] + _LEAD_TIME * state.target_velocity[axis]
    there = norm(state.aim[0] - state.x, state.aim[1] - state.y) < ARRIVED
    if laser_is_near(settings, state) and not there:
        state.mode = Mode.AVOID
        if not state.leading:
            keep_pace(settings, state)
    else:
        state.mode = Mode.FORMATION
