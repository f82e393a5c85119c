"""The right of way. A robot waits for higher claims, and leaves the floor that they need.

A robot that is making way takes on the priority of the one that it yields to, so that a queue
behind it backs up too. One that is boxed in or stuck takes the right of way for a while.
"""

import math

from covey.control.plane import norm
from covey.control.safe.claims import MOVER_PRIORITY, room_at, room_during, room_to_stand
from covey.control.safe.memory import centre_of, clearance
from covey.control.safe.route import half_width, point_along, set_found
from covey.control.safe.search import begin_search, expand, floor_cost, next_cell
from covey.control.signals import HORIZON
from covey.jit import Record, compiled, layout

_STEP = 0.5
_MAX_CELLS = 1500
_IDLE, _URGENT = -1000.0, 1000.0

TRAFFIC = layout(
    due=float,
    priority=float,
    urgent_until=float,
    idle_until=float,
    yielding=bool,
    dashing=bool,
    allowed=float,  # how far along its route the robot may go
    for_mover=bool,
)


@compiled
def own_priority(state: Record) -> float:
    """Return a robot's priority: its place in the fleet, unless it is stuck or has no errand."""
    traffic = state.safe.traffic
    if state.time < traffic.urgent_until:
        return float(_URGENT - state.place)
    return float(_IDLE * (state.time < traffic.idle_until) - state.place)


@compiled
def _in_convoy(state: Record, claim: Record, dx: float, dy: float) -> bool:
    """Return whether a teammate goes the robot's way, clearly before or behind it."""
    ux, uy = claim.xs[3] - claim.xs[0], claim.ys[3] - claim.ys[0]
    length = norm(ux, uy)
    if claim.mover or length < 0.1 or ux * dx + uy * dy <= 0.4 * length * norm(dx, dy):
        return False
    lead = ((state.x - claim.xs[0]) * ux + (state.y - claim.ys[0]) * uy) / length
    return bool(lead > 0.2 and state.safe.progress.stalled < 2.0) or (lead < -0.5 and claim.moving)


@compiled
def _first_conflict(state: Record, speed: float, priority: float) -> tuple[float, int]:
    """Return when driving the route at `speed` first meets a higher claim, and which claim."""
    route, claims = state.safe.route, state.safe.claims
    x, y = point_along(route, state.x, state.y, 0.4)
    dx, dy = (x - state.x) * (speed > 0.03), (y - state.y) * (speed > 0.03)
    turn = abs(math.atan2(dy, dx) - state.yaw)
    delay = min(turn % math.tau, -turn % math.tau) / 2.0
    first, which = math.inf, -1
    for n in range(claims.count):
        claim = claims.entries[n]
        if claim.priority <= priority or _in_convoy(state, claim, dx, dy):
            continue
        # Already inside, it is enough not to go deeper.
        floor = min(room_at(claim, state.x, state.y, 0.0) - 0.02, 0.0)
        time = _STEP
        while time < min(first, HORIZON):
            x, y = point_along(route, state.x, state.y, speed * max(time - delay, 0.0))
            if room_at(claim, x, y, time) < (floor if time < 2.5 else 0.0):
                first, which = time, n
            time += _STEP
    return first, which


@compiled
def _find_refuge(settings: Record, state: Record, priority: float) -> bool:
    """Make `escape` the route to the handiest place outside all higher claims, if there is one."""
    safe, needed = state.safe, half_width(settings.robot)
    search, memory, claims = safe.errand, safe.memory, safe.claims
    onward = point_along(safe.route, state.x, state.y, 1.5)
    if safe.traffic.yielding:
        onward = safe.escape.xs[safe.escape.count - 1], safe.escape.ys[safe.escape.count - 1]
    begin_search(search, memory, (state.x, state.y), onward, 0.5, needed)
    cos, sin = math.cos(state.yaw), math.sin(state.yaw)
    while search.expanded < _MAX_CELLS:
        i, j = next_cell(search)
        if i < 0:
            break
        x, y = centre_of(memory, i, j)
        dx, dy = x - state.x, y - state.y
        distance, cost = norm(dx, dy), floor_cost(memory, i, j, needed)
        if distance < 0.3:
            cost += 2 * abs(dy * cos - dx * sin) / max(distance, 0.05)
        free, shut = clearance(memory, x, y) > needed + 0.04, False
        for n in range(claims.count):
            claim = claims.entries[n]
            now = room_during(claim, x, y, 0.0, 0.0)
            deeper = now < min(room_during(claim, state.x, state.y, 0.0, 0.0) - 0.07, -0.08)
            if claim.priority > priority:
                shut |= deeper
                cost += 25 * max(-room_at(claim, x, y, 0.5 + distance / 0.2), 0.0)
            else:
                cost += 60 * max(-now, 0.0)
                free &= now > 0
        if shut:
            continue
        if free and room_to_stand(claims, x, y, priority) > 0.08:
            set_found(safe.escape, search, memory, i, j)
            return True
        expand(search, memory, i, j, cost)
    return False


@compiled
def give_way(settings: Record, state: Record, idle: bool) -> None:
    """Decide whether to drive on, how far to go before waiting, or where to get out of the way."""
    safe = state.safe
    traffic, claims = safe.traffic, safe.claims
    if idle or (traffic.yielding and state.time < traffic.idle_until):
        traffic.idle_until = state.time + 2.0
    priority = traffic.priority = own_priority(state)
    time, which = _first_conflict(state, state.pace, priority)
    was_yielding = traffic.yielding
    traffic.allowed, traffic.dashing = math.inf, False
    if which < 0:
        traffic.yielding = False
        return
    claim = claims.entries[which]
    traffic.for_mover = claim.mover
    if state.time < traffic.idle_until:
        traffic.idle_until = state.time + 2.0
    exposed = room_to_stand(claims, state.x, state.y, priority) < 0.04 * was_yielding
    top_speed = settings.robot.max_speed
    if claim.mover and exposed and _first_conflict(state, top_speed, priority)[1] < 0:
        traffic.yielding, traffic.dashing = False, True
        traffic.priority = MOVER_PRIORITY / 2 - state.place
        return
    if not exposed:
        traffic.yielding, traffic.allowed = False, 0.0
        while traffic.allowed < state.pace * time:
            x, y = point_along(safe.route, state.x, state.y, traffic.allowed + 0.1)
            if room_to_stand(claims, x, y, priority) < 0.05:
                break
            traffic.allowed += 0.05
        return
    # Behind a teammate that is leaving, it is enough to wait.
    later = room_during(claim, state.x, state.y, 1.0, HORIZON)
    if (
        claim.moving
        and not claim.mover
        and later > room_during(claim, state.x, state.y, 0.0, 0.0) - 0.02
    ):
        traffic.yielding, traffic.allowed = False, 0.0
        return
    traffic.yielding = _find_refuge(settings, state, priority)
    if traffic.yielding:
        traffic.priority = min(claim.priority, MOVER_PRIORITY / 2) - 0.3 - state.place / 1000
    else:
        traffic.allowed = 0.0
        traffic.urgent_until = state.time + 6.0
