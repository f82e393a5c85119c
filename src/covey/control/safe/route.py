"""A route through the memory, and the reachable sub-goal on it."""

import math

from covey.control.plane import norm
from covey.control.safe.claims import position_at
from covey.control.safe.hunches import guess_walls
from covey.control.safe.memory import (
    CELL,
    GUESSED,
    SEEN,
    SIZE,
    cell_of,
    centre_of,
    clearance,
    line_clearance,
)
from covey.control.safe.search import begin_search, expand, floor_cost, next_cell, step_back
from covey.control.signals import IMMOBILE
from covey.jit import Record, compiled, layout

MAX_POINTS = 128
MAX_SNAGS = 16
# Cells expanded in one tick, which bounds its time.
SLICE = 4000
_LOOK = 1.3
# What a metre of unseen floor costs the leader, over a metre of open floor: it may hide detours.
_UNSEEN = 3.0
# And a metre of a wall that is only guessed at.
_HUNCH = 300.0

ROUTE = layout(
    count=int,  # of points, about a cell apart; a long route's far end is left off
    xs=(float, MAX_POINTS),
    ys=(float, MAX_POINTS),
    beyond=float,  # the length left off
    at=int,  # the point nearest the robot
    straight=bool,
)
# Places where the robot got stuck although its memory showed room. Routes avoid them.
SNAGS = layout(count=int, xs=(float, MAX_SNAGS), ys=(float, MAX_SNAGS), times=(float, MAX_SNAGS))
PLANNER = layout(searching=bool, due=float, radius=float, lost=bool, lost_since=float)


@compiled
def half_width(robot: Record) -> float:
    """Return the least clearance at which a route may pass."""
    return float(max(robot.wheel_side, 0.12) + 0.04)


@compiled
def set_straight(route: Record, ax: float, ay: float, bx: float, by: float) -> None:
    """Make a route the line from a to b."""
    length = norm(bx - ax, by - ay)
    steps = math.ceil(length / CELL)
    route.count, route.at, route.straight = min(steps + 1, MAX_POINTS), 0, True
    for k in range(route.count):
        share = k / max(steps, 1)
        route.xs[k], route.ys[k] = ax + share * (bx - ax), ay + share * (by - ay)
    route.beyond = length * (1 - (route.count - 1) / max(steps, 1))


@compiled
def set_found(route: Record, search: Record, memory: Record, i: int, j: int) -> None:
    """Make a route the way that `search` reached cell (i, j), with its staircases smoothed."""
    count, a, b = 0, i, j
    while a >= 0:
        a, b = step_back(search, a, b)
        count += 1
    route.count, route.at, route.straight = min(count, MAX_POINTS), 0, False
    route.beyond = (count - route.count) * CELL * 1.1
    for k in range(count - 1, -1, -1):
        if k < MAX_POINTS:
            route.xs[k], route.ys[k] = centre_of(memory, i, j)
        i, j = step_back(search, i, j)
    route.xs[0], route.ys[0] = search.start_x, search.start_y
    for _ in range(2):
        for k in range(1, route.count - 1):
            route.xs[k] = (route.xs[k - 1] + 2 * route.xs[k] + route.xs[k + 1]) / 4
            route.ys[k] = (route.ys[k - 1] + 2 * route.ys[k] + route.ys[k + 1]) / 4


@compiled
def locate(route: Record, x: float, y: float) -> float:
    """Move `route.at` up to a robot, and return the length that it has left to go."""
    best, first = math.inf, route.at
    for k in range(first, min(first + 12, route.count)):
        distance = norm(route.xs[k] - x, route.ys[k] - y)
        if distance < best:
            best, route.at = distance, k
    length = route.beyond
    for k in range(max(min(route.at + 1, route.count - 1), 0), route.count):
        length += norm(route.xs[k] - x, route.ys[k] - y)
        x, y = route.xs[k], route.ys[k]
    return float(length)


@compiled
def point_along(route: Record, x: float, y: float, distance: float) -> tuple[float, float]:
    """Return where a robot at (x, y) is after `distance` along a route, or at its end."""
    for k in range(max(min(route.at + 1, route.count - 1), 0), route.count):
        step = norm(route.xs[k] - x, route.ys[k] - y)
        if step > distance:
            return x + (route.xs[k] - x) * distance / step, y + (route.ys[k] - y) * distance / step
        x, y, distance = route.xs[k], route.ys[k], distance - step
    return x, y


@compiled
def sub_goal(route: Record, memory: Record, x: float, y: float) -> tuple[float, float]:
    """Return the farthest point of a route that a straight line reaches about as safely."""
    goal = point_along(route, x, y, 0.35)
    tightest = min(clearance(memory, x, y), 0.36)
    for k in range(route.at + 1, route.count):
        px, py = route.xs[k], route.ys[k]
        tightest = min(tightest, clearance(memory, px, py))
        if k < route.at + 4:
            continue
        # A bend that the walls do not explain goes round a teammate.
        middle = (route.at + k) // 2
        bend = norm(route.xs[middle] - (x + px) / 2, route.ys[middle] - (y + py) / 2)
        if norm(px - x, py - y) > _LOOK or bend > 0.2:
            break
        if line_clearance(memory, x, y, px, py) < tightest - 0.03:
            break
        goal = px, py
    return goal


@compiled
def crowd_cost(state: Record, x: float, y: float) -> float:
    """Return the extra cost of a metre at a point, for teammates, movers and snags."""
    safe, cost = state.safe, 0.0
    for n in range(min(safe.snags.count, MAX_SNAGS)):
        if (safe.snags.xs[n] - x) ** 2 + (safe.snags.ys[n] - y) ** 2 < 0.25**2:
            cost += 30 * math.exp((safe.snags.times[n] - state.time) / 90)
    distance = norm(x - state.x, y - state.y)
    if distance > 3:
        return cost
    for n in range(safe.claims.count):
        claim = safe.claims.entries[n]
        px, py = position_at(claim, distance / max(state.pace, 0.15) if claim.moving else 0.0)
        inside = claim.radius + 0.08 - norm(px - x, py - y)
        if inside > 0:
            cost += (60 if claim.priority == IMMOBILE else 8) * inside
    return cost


@compiled
def _is_clear(state: Record, route: Record, needed: float) -> bool:
    for k in range(route.at + 1, route.count):
        if clearance(state.safe.memory, route.xs[k], route.ys[k]) < needed:
            return False
    return True


@compiled
def _can_go_straight(state: Record, x: float, y: float, needed: float) -> bool:
    memory, length = state.safe.memory, norm(x - state.x, y - state.y)
    room = min(needed + 0.17, max(clearance(memory, x, y) - 0.02, needed + 0.03))
    if line_clearance(memory, state.x, state.y, x, y) < room:
        return False
    cost = 0.0
    for k in range(2, min(int(length / CELL) + 1, MAX_POINTS)):
        share = k * CELL / length
        px, py = state.x + share * (x - state.x), state.y + share * (y - state.y)
        i, j = cell_of(memory, px, py)
        cost += crowd_cost(state, px, py) + (memory.floor[i % SIZE, j % SIZE] == GUESSED)
    return cost < 1


@compiled
def plan(settings: Record, state: Record, x: float, y: float, tolerance: float) -> None:
    """Keep `state.safe.route` leading to (x, y), or to within `tolerance` if that is blocked."""
    safe, needed = state.safe, half_width(settings.robot)
    planner, search, memory, route = safe.planner, safe.search, safe.memory, safe.route
    if route.count == 0:
        set_straight(route, state.x, state.y, state.x, state.y)
    if not planner.searching:
        shut = state.fresh_scan and not planner.lost and not _is_clear(state, route, needed - 0.04)
        if state.time < planner.due and not shut:
            return
        if _can_go_straight(state, x, y, needed):
            set_straight(route, state.x, state.y, x, y)
            planner.lost, planner.due = False, state.time + 0.19
            return
        planner.radius = CELL if clearance(memory, x, y) > needed + 0.05 else max(tolerance, CELL)
        if state.leading and not settings.explores:
            guess_walls(memory, state.x, state.y)
        begin_search(search, memory, (state.x, state.y), (x, y), 1.1, needed)
        planner.searching = True
    goal_i, goal_j = cell_of(memory, search.goal_x, search.goal_y)
    outside = min(goal_i, goal_j) < 0 or max(goal_i, goal_j) >= SIZE
    cos, sin = math.cos(state.yaw), math.sin(state.yaw)
    for _ in range(SLICE):
        i, j = next_cell(search)
        px, py = centre_of(memory, i, j)
        left = norm(search.goal_x - px, search.goal_y - py)
        if i < 0:
            planner.lost_since = planner.lost_since if planner.lost else state.time
            planner.lost = True
            set_straight(route, state.x, state.y, state.x, state.y)
        elif left < planner.radius or (outside and (min(i, j) == 0 or max(i, j) == SIZE - 1)):
            planner.lost = False
            set_found(route, search, memory, i, j)
            if route.beyond == 0 and left < CELL:
                route.xs[route.count - 1], route.ys[route.count - 1] = search.goal_x, search.goal_y
            route.beyond += left * outside
        else:
            # Turning round takes time, which also keeps the robot from dithering between routes.
            dx, dy = px - search.start_x, py - search.start_y
            behind = dx * dx + dy * dy < 0.3**2 and dx * cos + dy * sin < -0.05
            cost = floor_cost(memory, i, j, needed) + crowd_cost(state, px, py) + 1.5 * behind
            cost += _HUNCH * (memory.floor[i, j] == GUESSED and left > 1)
            cost += _UNSEEN * ((state.leading or state.roaming) and memory.floor[i, j] != SEEN)
            expand(search, memory, i, j, cost)
            continue
        planner.searching, planner.due = False, state.time + 0.39 + min(search.expanded / 5000, 3)
        return
