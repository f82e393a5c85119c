"""Notices a robot that gets nowhere, tries to free it, and says when its mission is blocked."""

import math

from covey.control.plane import norm, rotate
from covey.control.safe.memory import clearance, forget_doubtful
from covey.control.safe.route import MAX_SNAGS, point_along
from covey.control.safe.team import trust_trail
from covey.control.signals import Reason
from covey.jit import Record, compiled, layout

# Seconds without progress before the actor is relieved, and before the robot backs off.
_HESITANT, _STUCK = 2.5, 6.0
# Seconds for which a goal must be out of reach, or a robot held within a metre, to be blocked.
_PATIENCE, _HOPELESS = 12.0, 90.0

PROGRESS = layout(
    rate=float,  # toward the aim, smoothed
    stalled=float,
    direct_until=float,
    retreat_until=float,
    retreat=(float, 2),
    attempts=int,
    x=float,  # where the robot was `held` seconds ago
    y=float,
    held=float,
    doubted=int,  # legs for which the memory has been doubted
    retrace_due=float,
    settled=float,  # seconds spent as near a blocked slot as the robot can get
)


@compiled
def _choose_retreat(state: Record) -> None:
    """Aim a little forward or back, wherever there is most room; vary it at each attempt."""
    progress, best = state.safe.progress, -math.inf
    progress.attempts += 1
    for k in range(6):
        angle = state.yaw + math.pi * (k % 2) + 0.5 * (k // 2 - 1)
        x, y = state.x + 0.35 * math.cos(angle), state.y + 0.35 * math.sin(angle)
        room = min(clearance(state.safe.memory, x, y), 0.35) + 0.05 * (k % 2)
        room += 0.08 * (k == progress.attempts % 6)
        if room > best:
            best, progress.retreat[0], progress.retreat[1] = room, x, y
    progress.retreat_until = state.time + 2.0


@compiled
def watch_progress(state: Record, wanted: float) -> None:
    """Given the speed `wanted`, relieve a hesitant actor, and back off from an impasse."""
    safe, progress = state.safe, state.safe.progress
    dx, dy = state.aim[0] - state.x, state.aim[1] - state.y
    forward = rotate(dx, dy, -state.yaw)[0] / max(norm(dx, dy), 1e-9)
    progress.rate += min(state.dt / 0.7, 1.0) * (state.v * forward - progress.rate)
    if wanted > 0.03 and progress.rate < min(0.3 * wanted, 0.04):
        progress.stalled += state.dt
    else:
        progress.stalled = max(progress.stalled - 2 * state.dt, 0.0)
    if progress.stalled > _HESITANT:
        progress.direct_until = state.time + 3.0
    if progress.stalled > _STUCK:
        progress.stalled = _HESITANT - 1.0
        _choose_retreat(state)
        if safe.guard.turrets:
            safe.traffic.urgent_until = state.time + 8.0
        else:
            n = safe.snags.count % MAX_SNAGS
            safe.snags.xs[n], safe.snags.ys[n] = point_along(safe.route, state.x, state.y, 0.35)
            safe.snags.times[n] = state.time
            safe.snags.count += 1


@compiled
def why_blocked(state: Record, length: float, resting: bool) -> int:
    """Return the `Reason` for which the mission cannot go on, if there is one."""
    safe, progress = state.safe, state.safe.progress
    progress.held += state.dt
    if resting or norm(state.x - progress.x, state.y - progress.y) > 1.0:
        progress.x, progress.y, progress.held = state.x, state.y, 0.0
    off = norm(state.slot[0] - state.x, state.slot[1] - state.y)
    settled = state.anchor.finished and safe.team.moved and length < 0.2 and off > 0.29
    progress.settled = progress.settled + state.dt if settled else 0.0
    if safe.planner.lost and progress.doubted <= state.leg:
        progress.doubted, safe.planner.due = state.leg + 1, state.time
        forget_doubtful(safe.memory)
    if safe.planner.lost and state.time >= progress.retrace_due:
        progress.retrace_due, safe.planner.due = state.time + 3 * _PATIENCE, state.time
        trust_trail(safe.team, safe.memory)
    lost = safe.planner.lost and state.time - safe.planner.lost_since > _PATIENCE
    if lost and (state.leading or state.anchor.finished):
        return Reason.NO_ROUTE.value
    if progress.settled > _PATIENCE:
        return Reason.NO_ROOM.value
    if progress.held > _HOPELESS:
        progress.held *= progress.held < _HOPELESS + _PATIENCE
        return Reason.STUCK.value
    return Reason.NONE.value
