"""The default planner. It aims the camera at every step, whichever way the robot goes."""

import math

import numpy as np

from covey.control.plane import wrap
from covey.inspection.belief import Beliefs, is_open_to, lattice_index, lattice_point
from covey.inspection.geometry import Vector, apart, at, dot, plus, store, unit
from covey.inspection.world import FACING, camera, in_view, sight_range, strides
from covey.jit import Array, Record, Records, compiled, layout, records

CHOICES = 2
_REPLAN, _PATH, _NEARBY = 4, 6, 64
# A place is worth what it shows, over the lattice steps to it plus this many.
_SETUP = 3.0
# The shares that count of what a teammate is going to see, and of what shows from here already.
_THEIRS, _HERE, _LOYALTY = 0.2, 0.5, 1.2

# For each robot, the best views and the best ways to go, as actions followed by their worth.
ADVICE = layout(
    views=(float, (CHOICES, 3)),
    ways=(float, (CHOICES, 4)),
    goal=(float, 3),
    paths=(float, (CHOICES, _PATH, 3)),
    worths=(float, CHOICES),
    wandered=int,
)


class Sweep:
    """Call `advise` once a step. Its first choices are this planner's own actions."""

    def __init__(self, beliefs: Beliefs) -> None:
        self._beliefs, self._steps = beliefs, 0
        self.advice = records(beliefs.robots.shape, ADVICE)
        self.advice["goal"] = beliefs.robots["place"]

    def advise(self) -> Records:
        """Return each robot's `ADVICE`."""
        known = self._beliefs
        known.update()
        maps = known.owners, known.hears, known.targets, known.counts, known.blocked
        _advise(known.robots, known.sizes, *maps, self._steps, self.advice)
        self._steps += 1
        return self.advice

    def act(self) -> Array:
        """Return actions (worlds, robots, 5)."""
        return first_choices(self.advise())


def first_choices(advice: Records) -> Array:
    """Return the actions that `ADVICE` ranks first."""
    return np.concatenate([advice["ways"][..., 0, :3], advice["views"][..., 0, :2]], -1)


@compiled
def could_see(robot: Record, target: Record, eye: Vector, spare: float) -> bool:
    """Return whether a robot at `eye` could turn to a target, with a margin for planning."""
    if not is_open_to(target, eye, sight_range(robot) - 2 * spare, FACING + spare):
        return False
    return bool(robot.flies or abs(target.place[2] - eye[2]) < 0.17 * apart(at(target.place), eye))


@compiled
def move_toward(robot: Record, goal: Vector, out: Array) -> None:
    """Fill in the three actions that lead straight to a place, as fast as they can."""
    dx, dy, dz = plus(goal, at(robot.place), -1.0)
    cos, sin = math.cos(robot.yaw), math.sin(robot.yaw)
    move = (cos * dx + sin * dy, cos * dy - sin * dx, dz * robot.flies)
    longest = max(max(abs(move[0]), abs(move[1])), max(abs(move[2]), strides(robot)[0]))
    store(out, plus((0.0, 0.0, 0.0), move, 1 / longest))


@compiled
def _scattered(count: int) -> float:
    """Return the term of a sequence that fills [0, 1) evenly."""
    return count * 0.6180339887 % 1


@compiled
def _flood(blocked: Array, size: Array, robot: Record) -> tuple[Array, Array, Array]:
    """Return the lattice points that a robot can reach, nearest first, their steps and parents."""
    i, j, k = lattice_index(at(robot.place))
    ni, nj, nk = lattice_index(at(size))
    ni, nj = min(ni + 1, blocked.shape[0]), min(nj + 1, blocked.shape[1])
    low, high = (1, min(nk + 1, blocked.shape[2])) if robot.flies else (0, 1)
    points, steps = np.empty((blocked.size, 3), np.int64), np.zeros(blocked.size, np.int32)
    parents, closed = np.zeros(blocked.size, np.int32), blocked.copy()
    points[0, 0], points[0, 1], points[0, 2] = (
        min(i, ni - 1),
        min(j, nj - 1),
        min(max(k, low), high - 1),
    )
    closed[points[0, 0], points[0, 1], points[0, 2]], count, n = True, 1, 0
    while n < count:
        i, j, k = points[n]
        # Level and straight steps first, so that routes do not zigzag.
        for c in (k, k + 1, k - 1):
            for a in (i, i + 1, i - 1):
                for b in (j, j + 1, j - 1):
                    if low <= c < high and 0 <= a < ni and 0 <= b < nj and not closed[a, b, c]:
                        closed[a, b, c], steps[count], parents[count] = True, steps[n] + 1, n
                        points[count, 0], points[count, 1], points[count, 2], count = (
                            a,
                            b,
                            c,
                            count + 1,
                        )
        n += 1
    return points[:count], steps, parents


@compiled
def _plan(
    team: Records,
    me: int,
    hears: Array,
    targets: Records,
    blocked: Array,
    size: Array,
    advices: Records,
) -> None:
    robot, advice = team[me], advices[me]
    live, weights, count = np.empty(len(targets), np.int32), np.empty(len(targets)), 0
    for n in range(len(targets)):
        weight = targets[n].weight
        if weight and (robot.flies or targets[n].place[2] < 0.62):
            for k in range(len(team)):
                if (
                    k != me
                    and hears[k]
                    and could_see(team[k], targets[n], at(advices[k].goal), 0.05)
                ):
                    weight *= _THEIRS
            here = could_see(robot, targets[n], at(robot.place), 0.0)
            live[count], weights[count], count = n, weight * (_HERE if here else 1.0), count + 1
    points, steps, parents = _flood(blocked, size, robot)
    worths, total = np.zeros(len(points)), weights[:count].sum()
    best = 0.0
    for n in range(len(points)):
        i, j, k = points[n]
        if _LOYALTY * total / (steps[n] + _SETUP) < best or (steps[n] > 20 and best > 0):
            break
        if robot.flies and (i + j + 2 * k) % 4 and steps[n] > 1:
            continue
        eye = lattice_point(i, j, k)
        for m in range(count):
            worths[n] += weights[m] * could_see(robot, targets[live[m]], eye, 0.07)
        worths[n] *= (_LOYALTY if apart(eye, at(advice.goal)) < 1.0 else 1.0) / (steps[n] + _SETUP)
        best = max(best, worths[n])
    if best == 0:
        # With nothing left on its map, a robot wanders, in case something was overlooked.
        if apart(at(robot.place), at(advice.goal)) > 0.4 and advice.wandered % 8:
            for n in range(len(points)):
                worths[n] = 1e-6 / (
                    1
                    + apart(
                        lattice_point(points[n, 0], points[n, 1], points[n, 2]), at(advice.goal)
                    )
                )
        else:
            worths[int(_scattered(advice.wandered + 7 * me) * len(points))] = 1e-6
        advice.wandered += 1
    for choice in range(CHOICES):
        n = int(worths.argmax())
        goal, advice.worths[choice] = (
            lattice_point(points[n, 0], points[n, 1], points[n, 2]),
            worths[n],
        )
        if choice == 0:
            store(advice.goal, goal)
        for m in range(len(points)):
            worths[m] *= apart(lattice_point(points[m, 0], points[m, 1], points[m, 2]), goal) > 2
        for step in range(_PATH - 1, -1, -1):
            while steps[n] > step + 1:
                n = parents[n]
            store(
                advice.paths[choice, step], lattice_point(points[n, 0], points[n, 1], points[n, 2])
            )


@compiled
def is_clear(blocked: Array, start: Vector, end: Vector) -> bool:
    """Return whether a line passes no lattice point that is known to be blocked."""
    way, count = plus(end, start, -1.0), int(apart(start, end) / 0.2) + 1
    for n in range(2, count + 1):
        i, j, k = lattice_index(plus(start, way, n / count))
        if blocked[
            min(i, blocked.shape[0] - 1), min(j, blocked.shape[1] - 1), min(k, blocked.shape[2] - 1)
        ]:
            return False
    return True


@compiled
def _follow(robot: Record, blocked: Array, path: Array, out: Array) -> None:
    """Head for the farthest point of a path that is in plain reach."""
    step = _PATH - 1
    while step > 0 and not is_clear(blocked, at(robot.place), at(path[step])):
        step -= 1
    move_toward(robot, at(path[step]), out)


@compiled
def _aim(robot: Record, targets: Records, eye: Vector, advice: Record) -> None:
    """Find the turns of the camera that take in most, from where the robot will be."""
    ways, weights, count, turn = np.empty((_NEARBY, 3)), np.empty(_NEARBY), 0, strides(robot)[1]
    for n in range(len(targets)):
        if count < _NEARBY and targets[n].weight and could_see(robot, targets[n], eye, 0.01):
            store(ways[count], unit(plus(at(targets[n].place), eye, -1.0)))
            weights[count], count = targets[n].weight, count + 1
    for choice in range(CHOICES):
        way = plus(at(advice.goal), eye, -1.0)
        best, yaw, pitch = 0.0, math.atan2(way[1], way[0]), -0.4 * robot.flies
        if advice.worths[0] < 1e-5:
            yaw, pitch = robot.yaw + 0.35, (2 * _scattered(advice.wandered) - 1.2) * robot.flies
        for n in range(count):
            middle = (0.0, 0.0, 0.0)
            for m in range(count):
                middle = plus(
                    middle, at(ways[m]), weights[m] * (dot(at(ways[m]), at(ways[n])) > 0.965)
                )
            for centre in (at(ways[n]), unit(middle)):
                to_yaw, to_pitch = (
                    math.atan2(centre[1], centre[0]),
                    math.asin(centre[2]) * robot.flies,
                )
                axes, worth = camera(to_yaw, to_pitch), 0.0
                for m in range(count):
                    worth += weights[m] * in_view(axes, at(ways[m]))
                turns = max(abs(wrap(to_yaw - robot.yaw)), abs(to_pitch - robot.pitch)) / turn
                worth /= max(math.ceil(turns), 1) + 0.1 * turns
                if worth > best:
                    best, yaw, pitch = worth, to_yaw, to_pitch
        for m in range(count):
            weights[m] *= not in_view(camera(yaw, pitch), at(ways[m]))
        pitch, yaw = (pitch - robot.pitch) / turn, wrap(yaw - robot.yaw) / turn
        store(advice.views[choice], (min(max(pitch, -1.0), 1.0), min(max(yaw, -1.0), 1.0), best))


@compiled
def _advise(
    teams: Records,
    sizes: Array,
    owners: Array,
    hears: Array,
    all_targets: Records,
    counts: Array,
    all_blocked: Array,
    step: int,
    advices: Records,
) -> None:
    for w in range(len(teams)):
        for i in range(teams.shape[1]):
            robot, advice, blocked = teams[w, i], advices[w, i], all_blocked[w, owners[i]]
            targets = all_targets[w, owners[i], : counts[w, owners[i]]]
            if step == 0 or (step + i) % _REPLAN == 0:
                _plan(teams[w], i, hears[i], targets, blocked, sizes[w], advices[w])
            for choice in range(CHOICES):
                _follow(robot, blocked, advice.paths[choice], advice.ways[choice])
                advice.ways[choice, 3] = advice.worths[choice]
            (forward, left, _), move, stride = (
                camera(robot.yaw, 0.0),
                advice.ways[0],
                strides(robot)[0],
            )
            eye = plus(plus(at(robot.place), forward, stride * move[0]), left, stride * move[1])
            _aim(robot, targets, plus(eye, (0.0, 0.0, 1.0), stride * move[2]), advice)
