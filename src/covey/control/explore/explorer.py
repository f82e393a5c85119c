"""A robot's part in exploring: it seeks a frontier, or else rejoins the leader or goes home.

Routes over the chart only set a target a little way ahead. The safe stack drives there.
"""

import math

from covey.control.explore.chart import CHART, choose_tile, merge, survey
from covey.control.explore.frontiers import BEST_BONUS, bonus, in_bounds, unknown_in_view
from covey.control.explore.tiles import SIDE
from covey.control.formation import LINK_TIMEOUT
from covey.control.plane import norm
from covey.control.safe.memory import cell_of, centre_of
from covey.control.safe.route import (
    ROUTE,
    SLICE,
    crowd_cost,
    half_width,
    locate,
    point_along,
    set_found,
)
from covey.control.safe.search import begin_search, expand, floor_cost, next_cell, search_layout
from covey.control.signals import Reason
from covey.jit import Array, Record, Records, compiled, layout

_AHEAD = 2.2
# Seconds of driving without getting nearer or seeing more, after which a frontier is given up.
_PATIENCE = 25.0
# Seconds for which nobody may have found a frontier, or have news to send, before it is over.
_CALM = 2.0
_SHUNNED = 128

EXPLORER = layout(
    chart=CHART,
    search=search_layout(SIDE),
    route=ROUTE,
    searching=bool,
    for_frontier=bool,  # what the search is for
    due=float,
    best=float,
    best_cell=(int, 2),
    seeking=bool,  # whether `route` leads to a frontier
    exhausted=bool,  # whether the last search for one found none
    busy=bool,  # whether this robot, or one that it speaks for, has more to do
    calm=float,
    errand=(float, 2),
    nearest=float,  # the least length left to it so far
    found=int,
    stalled=float,
    shunned=int,
    forgiven=int,  # cells that it had found when it last emptied that list
    shunned_places=(float, (_SHUNNED, 2)),
)


@compiled
def _is_shunned(explorer: Record, x: float, y: float) -> bool:
    for n in range(min(explorer.shunned, _SHUNNED)):
        if norm(explorer.shunned_places[n, 0] - x, explorer.shunned_places[n, 1] - y) < 1.0:
            return True
    return False


@compiled
def _search(settings: Record, state: Record, heard: Records, ages: Array) -> bool:
    """Run a slice of the search, over floor that is known to be free. Return whether it is done."""
    explorer = state.explorer
    search, chart = explorer.search, explorer.chart
    cos, sin = math.cos(state.yaw), math.sin(state.yaw)
    for _ in range(SLICE):
        i, j = next_cell(search)
        if i < 0:
            return True
        (x, y), spent = centre_of(chart, i, j), search.nodes[i, j].cost
        if explorer.for_frontier and spent - BEST_BONUS > explorer.best:
            return True
        dx, dy = x - search.start_x, y - search.start_y
        free, inside = chart.cells[i, j] % 2 == 1, in_bounds(settings, chart, i, j)
        if not (free and (inside or norm(dx, dy) < 2.5)) and spent > 0:
            continue
        score = math.inf
        if not explorer.for_frontier:
            score = norm(x - search.goal_x, y - search.goal_y)
        elif inside:
            area = unknown_in_view(settings, chart, i, j)
            if area > 0 and not _is_shunned(explorer, x, y):
                score = spent - bonus(state, heard, ages, x, y, area)
        if score < explorer.best:
            explorer.best, explorer.best_cell[0], explorer.best_cell[1] = score, i, j
        if not explorer.for_frontier and score < 0.15:
            return True
        behind = dx * dx + dy * dy < 0.3**2 and dx * cos + dy * sin < -0.05
        cost = (
            min(floor_cost(chart, i, j, search.half_width), 6.0) + 1.5 * behind + 5 * (not inside)
        )
        expand(search, chart, i, j, cost + 0.5 * crowd_cost(state, x, y))
    return False


@compiled
def _plan(
    settings: Record,
    state: Record,
    heard: Records,
    ages: Array,
    scouts: bool,
    goal: tuple[float, float],
) -> None:
    """Keep `route` leading to the best frontier if the robot `scouts`, or else to `goal`."""
    explorer = state.explorer
    search, chart = explorer.search, explorer.chart
    if not explorer.searching:
        if state.time < explorer.due:
            return
        explorer.for_frontier = scouts and not (explorer.exhausted and explorer.for_frontier)
        room, greed = half_width(settings.robot) + 0.015, 0.0 if explorer.for_frontier else 1.2
        begin_search(search, chart, (state.x, state.y), goal, greed, room)
        explorer.searching, explorer.best = True, math.inf
    if not _search(settings, state, heard, ages):
        return
    explorer.searching, found = False, explorer.best < math.inf
    explorer.due = state.time + (0.9 + min(search.expanded / 15_000, 3.0)) * found
    if explorer.for_frontier:
        i, j = cell_of(chart, explorer.errand[0], explorer.errand[1])
        if not explorer.seeking or unknown_in_view(settings, chart, i, j) == 0:
            explorer.nearest, explorer.stalled = math.inf, 0.0
        # What was given up, perhaps only for a jam, is tried again after any new finds.
        again = not found and explorer.shunned > 0 and chart.found > explorer.forgiven + 100
        if again:
            explorer.shunned, explorer.forgiven = 0, chart.found
        explorer.seeking, explorer.exhausted = found, not (found or again)
    if found:
        i, j = explorer.best_cell[0], explorer.best_cell[1]
        set_found(explorer.route, search, chart, i, j)
        explorer.errand[0], explorer.errand[1] = centre_of(chart, i, j)


@compiled
def _watch_errand(settings: Record, state: Record, length: float) -> None:
    explorer = state.explorer
    explorer.stalled += state.dt * (0.25 if state.safe.team.worst_lag > 2 else 1.0)
    if length < explorer.nearest - 0.5 or explorer.chart.found > explorer.found + 30:
        explorer.nearest, explorer.found, explorer.stalled = length, explorer.chart.found, 0.0
    if explorer.stalled > _PATIENCE:
        place = explorer.shunned_places[explorer.shunned % _SHUNNED]
        place[0], place[1] = explorer.errand[0], explorer.errand[1]
        explorer.shunned, explorer.nearest, explorer.due = (
            explorer.shunned + 1,
            math.inf,
            state.time,
        )


@compiled
def explore(settings: Record, state: Record, heard: Records, ages: Array) -> None:
    """Keep the chart, and set the target of a robot that is not simply holding its slot."""
    explorer, anchor = state.explorer, state.anchor
    chart, scouts = explorer.chart, state.leading or settings.splits
    chart.x, chart.y = settings.chart[0], settings.chart[1]
    if state.fresh_scan:
        survey(chart, state.safe.memory, state.scan, settings.range_max)
    merge(chart, heard, ages, 1.5 * state.dt, settings.relays)
    choose_tile(chart, settings.ticks_per_message)
    explorer.seeking &= scouts
    explorer.busy = (scouts and not explorer.exhausted) or chart.first < chart.last - 2
    for j in range(len(heard)):
        explorer.busy |= (
            ages[j] < 3 * LINK_TIMEOUT and heard[j].place > state.place and heard[j].busy > 0
        )
    explorer.calm = (explorer.calm + state.dt) * (not explorer.busy)
    was_roaming, state.roaming = state.roaming, False
    if state.leading:
        anchor.finished = False
        state.target[0], state.target[1] = state.x, state.y
    if state.reason != Reason.NONE or state.manual or state.safe.sight.stored < 4:
        return
    home = settings.waypoints[0]
    goal = (home[0], home[1]) if state.leading else (anchor.x, anchor.y)
    _plan(settings, state, heard, ages, scouts, goal)
    length = locate(explorer.route, state.x, state.y)
    x, y = point_along(explorer.route, state.x, state.y, _AHEAD)
    if explorer.seeking:
        _watch_errand(settings, state, length)
    elif not state.leading:
        slack = norm(state.slot[0] - anchor.x, state.slot[1] - anchor.y) + (
            1.5 if was_roaming else 4.0
        )
        if length < slack:
            return
    elif settings.returns and explorer.exhausted:
        away = norm(home[0] - state.x, home[1] - state.y)
        anchor.finished = explorer.calm > _CALM and away < settings.tolerance
        x, y = (home[0], home[1]) if max(length, away) < _AHEAD else (x, y)
    else:
        anchor.finished, x, y = explorer.calm > _CALM, state.x, state.y
    state.roaming = not state.leading
    state.target[0], state.target[1] = x, y
    state.safe.team.lag = length * (state.roaming and not settings.splits)


@compiled
def report(explorer: Record, message: Record) -> None:
    """Add exploration's part to a message."""
    message.tile, message.seeking, message.busy = (
        explorer.chart.outgoing,
        explorer.seeking,
        explorer.busy,
    )
    message.errand[0], message.errand[1] = explorer.errand[0], explorer.errand[1]
