"""How the shape bends: a blocked slot moves, a narrow way makes a file, and the leader waits."""

import math

from covey.control.formation import LINK_TIMEOUT
from covey.control.plane import clamp, norm
from covey.control.safe.memory import (
    SEEN,
    SIZE,
    cell_of,
    centre_of,
    clearance,
    forget_around,
    line_clearance,
)
from covey.control.safe.route import half_width
from covey.control.safe.search import begin_search, expand, next_cell
from covey.control.safe.teammates import body_radius
from covey.jit import Array, Record, Records, compiled, layout

# Followers plan for where their slots will be in this many seconds.
FORESIGHT = 5
_CRUMBS = 256
_CRUMB = 0.15
# A slot that would have to move farther than this is given up for a place in the file.
_MAX_SHIFT = 0.8
# So is one that can only be reached by going this much out of the way.
_MAX_DETOUR = 1.2
_NARROW = 2.5
_MAX_CELLS = 4000

TEAM = layout(
    crumbs=int,  # of the leader's trail
    xs=(float, _CRUMBS),
    ys=(float, _CRUMBS),
    due=float,
    under_way=float,  # seconds for which it has led
    shift=(float, 2),  # of this robot's place from its slot
    moved=bool,
    filing=bool,
    doubt=float,  # seconds for which the other of slot and file has looked better
    length=float,  # of its route
    lag=float,  # how far it is behind its place, along its route
    worst_lag=float,  # of this robot and those that it speaks for
)


@compiled
def follow_trail(team: Record, x: float, y: float) -> None:
    """Add the leader's position to its trail."""
    last = (team.crumbs - 1) % _CRUMBS
    if team.crumbs == 0 or norm(x - team.xs[last], y - team.ys[last]) > _CRUMB:
        team.xs[team.crumbs % _CRUMBS], team.ys[team.crumbs % _CRUMBS] = x, y
        team.crumbs += 1


@compiled
def trust_trail(team: Record, memory: Record) -> None:
    """Forget what seems to lie on the leader's trail: it was probably a teammate passing."""
    for k in range(min(team.crumbs, _CRUMBS)):
        forget_around(memory, team.xs[k], team.ys[k], 2)


@compiled
def _place_in_file(state: Record, heard: Records, ages: Array) -> tuple[float, float]:
    """Return the place on the leader's trail behind all who go before this robot.

    A robot that its place has yet to pass waits where it is.
    """
    team, anchor = state.safe.team, state.anchor
    crumbs, mine, off = min(team.crumbs, _CRUMBS), 0, math.inf
    for back in range(crumbs):
        k = (team.crumbs - 1 - back) % _CRUMBS
        # Where the trail passes twice, the later pass counts.
        distance = norm(team.xs[k] - state.x, team.ys[k] - state.y) + 0.15 * _CRUMB * back
        if distance < off:
            mine, off = back, distance
    # One that is still beside the trail lets those who keep their slots go first.
    courtesy = 0.7 * (off > 0.6 + 0.15 * _CRUMB * mine)
    distance, last = norm(state.x - anchor.x, state.y - anchor.y), 0
    for j in range(len(heard)):
        other = heard[j]
        if not ages[j] < LINK_TIMEOUT:
            continue
        if norm(other.x - anchor.x, other.y - anchor.y) - courtesy * (not other.filing) < distance:
            for back in range(last, min(crumbs, mine + 10)):
                k = (team.crumbs - 1 - back) % _CRUMBS
                if norm(other.x - team.xs[k], other.y - team.ys[k]) < 0.45:
                    last = back
    place = max(last + 3, 5)
    if place >= crumbs or (place > mine and distance < 3):
        return state.x, state.y
    k = (team.crumbs - 1 - place) % _CRUMBS
    return team.xs[k], team.ys[k]


@compiled
def _nearest_free(
    settings: Record, state: Record, leader: tuple[float, float], slot: tuple[float, float]
) -> tuple[float, float]:
    """Return the free place nearest a slot that is no long way round from the leader."""
    safe, needed = state.safe, half_width(settings.robot)
    search, memory, (x, y) = safe.errand, safe.memory, slot
    budget = 1.3 * norm(x - leader[0], y - leader[1]) + 1.0
    i, j = cell_of(memory, x, y)
    # At the goal, a slot that has been seen to be free is worth any way round.
    certain = state.anchor.finished and memory.floor[i % SIZE, j % SIZE] == SEEN
    budget += 1.5 * state.anchor.finished
    room = needed + (0.02 if state.anchor.finished else 0.1)
    blocked = clearance(memory, x, y) < room
    if not blocked and (certain or line_clearance(memory, *leader, x, y) >= needed):
        return slot
    best, place = math.inf, (state.x, state.y)
    begin_search(search, memory, leader, slot, 1.5, needed)
    while search.expanded < _MAX_CELLS:
        i, j = next_cell(search)
        if i < 0:
            break
        px, py = centre_of(memory, i, j)
        off = norm(px - x, py - y)
        if off < 0.1 and not blocked:
            return slot
        apart = norm(px - leader[0], py - leader[1]) > 2 * body_radius(settings.robot) + 0.3
        score = off + 0.3 * norm(px - x - safe.team.shift[0], py - y - safe.team.shift[1])
        if score < best and apart and clearance(memory, px, py) >= room:
            best, place = score, (px, py)
        if search.nodes[i, j].cost < budget and (off < 1.5 or best > 1.0):
            expand(search, memory, i, j, 1.0)
    return place


@compiled
def choose_place(
    settings: Record, state: Record, heard: Records, ages: Array
) -> tuple[float, float, float]:
    """Return where a follower should head, and how far short of there it should be now."""
    team, anchor = state.safe.team, state.anchor
    x, y = state.slot[0] + anchor.ahead_x, state.slot[1] + anchor.ahead_y
    if state.time >= team.due:
        team.due = state.time + 0.39
        leader = (anchor.x + anchor.ahead_x, anchor.y + anchor.ahead_y)
        px, py = _nearest_free(settings, state, leader, (x, y))
        team.shift[0], team.shift[1] = px - x, py - y
        shift = norm(px - x, py - y)
        team.moved = shift > 0
        route = state.safe.route
        end = max(route.count - 1, 0)
        detour = team.length - norm(route.xs[end] - state.x, route.ys[end] - state.y)
        # In a wide shape the trail is a long way off, so more is put up with before going there.
        apart = norm(state.slot[0] - anchor.x, state.slot[1] - anchor.y)
        scale = max(apart / _NARROW, 1.0)
        if anchor.finished:
            team.filing = team.filing and team.length > 1.0
        else:
            if team.filing:
                room = line_clearance(state.safe.memory, state.x, state.y, px, py)
                change = shift < scale * _MAX_SHIFT - 0.3
                patience = 0.5 if room > half_width(settings.robot) else 5.0
            else:
                change = shift > scale * _MAX_SHIFT or detour - route.beyond > scale * _MAX_DETOUR
                patience = 2.0
            team.doubt = (team.doubt + 0.4) * change
            if team.doubt > patience:
                team.filing, team.doubt = not team.filing, 0.0
    if team.filing:
        px, py = _place_in_file(state, heard, ages)
        return px, py, 0.0
    return x + team.shift[0], y + team.shift[1], norm(anchor.ahead_x, anchor.ahead_y)


@compiled
def gather_lag(state: Record, heard: Records, ages: Array) -> None:
    """Find the worst lag of this robot and those after it, which carries it to the leader."""
    team = state.safe.team
    team.worst_lag = team.lag
    for j in range(len(heard)):
        if ages[j] < 3 * LINK_TIMEOUT and heard[j].place > state.place:
            team.worst_lag = max(team.worst_lag, heard[j].lag)


@compiled
def leader_pace(state: Record) -> float:
    """Return the leader's speed. It creeps rather than stop in a gap that others need."""
    lag = state.safe.team.worst_lag
    narrow = clearance(state.safe.memory, state.x, state.y) < 0.55
    share = min(clamp(1.05 - 0.7 * lag, 0.55, 1.0), max((4.0 - lag) * 0.35, 0.0))
    return float(state.pace * (share if share > 0.3 else 0.3 * (narrow and lag < 6)))
