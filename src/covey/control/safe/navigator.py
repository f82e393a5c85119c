"""The safe stack's supervisor: from a scan to a route, and from the route to who drives."""

import math

from covey.control.crew import has
from covey.control.params import IEC
from covey.control.plane import clamp, norm, rotate
from covey.control.safe.claims import CLAIMS, gather_claims
from covey.control.safe.filter import GUARD
from covey.control.safe.memory import (
    CELL,
    MEMORY,
    clearance,
    follow_robot,
    mark_seen,
    place_window,
    remember,
)
from covey.control.safe.movers import MOVERS, track_movers
from covey.control.safe.progress import PROGRESS, watch_progress, why_blocked
from covey.control.safe.route import (
    PLANNER,
    ROUTE,
    SNAGS,
    locate,
    plan,
    point_along,
    set_straight,
    sub_goal,
)
from covey.control.safe.search import SEARCH
from covey.control.safe.sight import SIGHT
from covey.control.safe.team import (
    FORESIGHT,
    TEAM,
    choose_place,
    follow_trail,
    gather_lag,
    leader_pace,
)
from covey.control.safe.teammates import TEAMMATES, correct_pose, sight_teammates
from covey.control.safe.traffic import TRAFFIC, give_way
from covey.control.signals import HORIZON, IMMOBILE, Mode, Reason
from covey.control.supervisor import laser_is_near
from covey.jit import Array, Record, Records, compiled, layout

# Slower than this is standing.
_CRAWL = 0.01
# The actor was not trained to park: the last of a route is driven straight.
_LAST_STEP = 0.4

SAFE = layout(
    navigating=bool,
    sight=SIGHT,
    teammates=TEAMMATES,
    movers=MOVERS,
    claims=CLAIMS,
    team=TEAM,
    traffic=TRAFFIC,
    progress=PROGRESS,
    planner=PLANNER,
    route=ROUTE,
    escape=ROUTE,
    snags=SNAGS,
    guard=GUARD,
    memory=MEMORY,
    search=SEARCH,  # for the route, over several ticks
    errand=SEARCH,  # for short searches within a tick
)


@compiled
def perceive(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Take in a new scan, which the sight already holds."""
    safe = state.safe
    sight_teammates(settings, state, heard, ages)
    if state.drifts and settings.law == IEC:
        correct_pose(settings, state, heard, ages)
    track_movers(safe.movers, safe.sight, settings.range_max)
    if settings.explores and not safe.memory.placed:
        place_window(safe.memory, CELL * round(state.x / CELL), CELL * round(state.y / CELL))
    if follow_robot(safe.memory, state.scan.x, state.scan.y):
        safe.planner.searching = False
    if settings.use_memory:
        remember(safe.memory, safe.sight, settings.range_max)
        mark_seen(safe.memory, state.scan, settings.range_max)


@compiled
def _plan_leader(settings: Record, state: Record) -> float:
    """Set the leader's route and pace, and tell the fleet its course. Return the length left."""
    route, anchor = state.safe.route, state.anchor
    cruise, state.pace = state.pace, leader_pace(state)
    plan(settings, state, state.target[0], state.target[1], 0.8 * settings.tolerance)
    length = locate(route, state.x, state.y)
    # Followers must not make for places that those ahead of them have yet to leave.
    state.safe.team.under_way += state.dt
    foresight = min(3 * state.safe.team.under_way, FORESIGHT)
    x, y = point_along(route, state.x, state.y, foresight * cruise)
    anchor.ahead_x, anchor.ahead_y = x - state.x, y - state.y
    if state.pace < 0.9 * cruise:
        state.reason = Reason.STRAGGLER
    return length


@compiled
def _plan_follower(settings: Record, state: Record, heard: Records, ages: Array) -> float:
    """Set a follower's route, pace and lag. Return the length left."""
    team = state.safe.team
    follow_trail(team, state.anchor.x, state.anchor.y)
    if state.roaming:
        team.moved = team.filing = False
        plan(settings, state, state.target[0], state.target[1], 0.5)
        return locate(state.safe.route, state.x, state.y)
    x, y, lead = choose_place(settings, state, heard, ages)
    plan(settings, state, x, y, 0.5)
    length = team.length = locate(state.safe.route, state.x, state.y)
    # A file is expected to trail, and a long detour will soon make one.
    direct = min(length, norm(x - state.x, y - state.y) + 0.5)
    team.lag = max(length - 1.0 if team.filing else direct - lead, 0.0)
    team.lag *= not (settings.explores and settings.splits)
    speed = norm(state.target_velocity[0], state.target_velocity[1])
    urgent = state.time < state.safe.traffic.urgent_until
    least = 0.12 * (length - lead > 0.1 or urgent)
    state.pace = clamp(speed + 0.6 * (length - lead), least, settings.robot.max_speed)
    if team.moved or team.filing:
        state.reason = Reason.IN_FILE if team.filing else Reason.SLOT_MOVED
    return length


@compiled
def _choose_driver(settings: Record, state: Record, length: float) -> int:
    """Return the `Mode` in which to follow the route."""
    safe = state.safe
    displaced = safe.team.moved or safe.team.filing
    if safe.traffic.allowed < 0.06 or (displaced and length < 0.12):
        return Mode.WAIT.value
    parked = state.pace < 0.05 and norm(state.slot[0] - state.x, state.slot[1] - state.y) < 0.25
    clear = parked or length < _LAST_STEP or not laser_is_near(settings, state)
    held_back = displaced or (not state.leading and safe.traffic.allowed < 0.5)
    if (
        safe.route.straight
        and clear
        and not held_back
        and (not state.leading or state.pace > _CRAWL)
    ):
        return Mode.FORMATION.value
    if state.pace < _CRAWL:
        return Mode.WAIT.value
    relieved = state.time < safe.progress.direct_until or not settings.use_actor
    return Mode.DIRECT.value if relieved or length < _LAST_STEP else Mode.AVOID.value


@compiled
def _take_aim(settings: Record, state: Record, route: Record) -> None:
    """Aim along a route. With no room to turn round, the robot backs along it."""
    memory, robot = state.safe.memory, settings.robot
    x, y = point_along(route, state.x, state.y, 0.3)
    cramped = clearance(memory, state.x, state.y) < norm(robot.back, robot.wheel_side) + 0.04
    behind = rotate(x - state.x, y - state.y, -state.yaw)[0] < -0.1
    state.reverse = state.mode == Mode.YIELD or (cramped and behind)
    if state.reverse and state.mode == Mode.AVOID:
        state.mode = Mode.DIRECT
    if state.mode == Mode.AVOID or route.straight:
        x, y = sub_goal(route, memory, state.x, state.y)
    state.aim[0], state.aim[1] = x, y


@compiled
def _follow_operator(state: Record) -> None:
    """Announce the course that teleoperation implies, so that followers make way and keep up."""
    safe, anchor = state.safe, state.anchor
    anchor.ahead_x, anchor.ahead_y = rotate(FORESIGHT * state.v, 0.0, state.yaw)
    set_straight(safe.route, state.x, state.y, state.x + anchor.ahead_x, state.y + anchor.ahead_y)
    safe.traffic.yielding, safe.traffic.allowed = False, math.inf
    safe.traffic.priority = 0.0 if state.teleop[0] else IMMOBILE
    state.mode, state.pace = Mode.TELEOP, abs(state.v)


@compiled
def navigate(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Set the mode, the aim and the pace."""
    safe, traffic, progress = state.safe, state.safe.traffic, state.safe.progress
    if state.manual:
        _follow_operator(state)
        return
    gather_claims(settings, state, heard, ages)
    gather_lag(state, heard, ages)
    if state.leading:
        safe.team.moved, safe.team.filing, safe.team.lag = False, False, 0.0
        length = _plan_leader(settings, state)
    else:
        length = _plan_follower(settings, state, heard, ages)
    idle = length < 0.15 or state.pace < _CRAWL
    if state.time >= traffic.due:
        traffic.due = state.time + 0.19
        give_way(settings, state, idle)
    blocked = why_blocked(state, length, idle)
    route = safe.escape if traffic.yielding else safe.route
    if traffic.yielding or traffic.dashing:
        state.mode, state.pace = Mode.YIELD, settings.robot.max_speed
        length = locate(route, state.x, state.y)
    else:
        state.mode = _choose_driver(settings, state, length)
        state.pace = min(state.pace, traffic.allowed + 0.02) * (state.mode != Mode.WAIT)
    if state.mode == Mode.YIELD or traffic.allowed < 0.5:
        state.reason = Reason.MOVER if traffic.for_mover else Reason.RIGHT_OF_WAY
    _take_aim(settings, state, route)
    by_law = state.by_law and state.mode == Mode.FORMATION
    watch_progress(state, state.pace * (length > 0.15 and not by_law))
    # While exploring, another frontier or a gap elsewhere will do.
    if blocked != Reason.NONE.value and (state.anchor.finished or not settings.explores):
        state.mode, state.reason = Mode.BLOCKED, blocked
    elif state.time < progress.retreat_until and state.mode != Mode.WAIT:
        state.mode, state.reason, state.reverse = Mode.DIRECT, Reason.STUCK, True
        state.aim[0], state.aim[1], state.pace = progress.retreat[0], progress.retreat[1], 0.12


@compiled
def announce(state: Record, message: Record) -> None:
    """Add to a message what teammates need for the right of way."""
    safe = state.safe
    standing = state.mode == Mode.WAIT or state.mode == Mode.BLOCKED
    route = safe.escape if safe.traffic.yielding else safe.route
    limit = 0.0 if standing else math.inf if state.mode == Mode.YIELD else safe.traffic.allowed
    for k in range(HORIZON):
        x, y = point_along(route, state.x, state.y, min((k + 1) * max(state.pace, 0.12), limit))
        message.course[k, 0], message.course[k, 1] = x - state.x, y - state.y
    message.priority, message.lag = safe.traffic.priority, safe.team.worst_lag
    message.filing = safe.team.filing
    if not safe.navigating:
        message.priority, message.lag = (
            IMMOBILE,
            message.holding * norm(message.error_x, message.error_y),
        )
        message.anchor.ahead_x *= not state.leading
        message.anchor.ahead_y *= not state.leading
    message.lag *= not has(state.anchor.absent, state.index)
    in_slot = state.mode == Mode.FORMATION and not state.roaming
    message.holding = message.holding and (state.leading or in_slot)
