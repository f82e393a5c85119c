"""Many sites, each with a team of the same make-up, stepped together."""

import math
from collections.abc import Sequence

import numpy as np

from covey.inspection.geometry import (
    Vector,
    apart,
    at,
    cast,
    cross,
    dot,
    nearest,
    plus,
    store,
    unit,
)
from covey.inspection.site import LOWEST_FLIGHT, RADIUS, STEP, Site
from covey.jit import Array, Record, Records, compiled, layout, records

RAYS = 5  # each way, five degrees apart
HALF_VIEW = math.tan(math.radians(10))
# Surfaces are inspected from within 60 degrees of their normal.
FACING = 0.5
# Every robot also feels what is this near, all round.
PROXIMITY = 0.6
COLLISION_PENALTY, TIME_PENALTY = 1.0, 0.05
_MARGIN, _REPORTS = 0.05, 64

REPORT = layout(cell=int, place=(float, 3), normal=(float, 3), inspected=bool)
# A robot, with all that it senses.
ROBOT = layout(
    flies=bool,
    place=(float, 3),
    yaw=float,
    pitch=float,
    action=(float, 5),  # forward, left, up, pitch and yaw, each from -1 to 1
    collided=bool,
    found=int,  # cells that it was the first to inspect, in the last step
    gap=float,  # to the nearest surface
    nearest=(float, 3),
    depths=(float, (RAYS, RAYS)),  # along the camera's axis; inf for no hit
    states=(float, (RAYS, RAYS)),  # of the cells hit: 1 if not yet inspected, -1 if so
    count=int,
    reports=(REPORT, _REPORTS),  # cells in view, or hit by a ray
)


@compiled
def sight_range(robot: Record) -> float:
    """Return how far a robot's camera sees."""
    return 3.5 if robot.flies else 2.0


@compiled
def strides(robot: Record) -> tuple[float, float]:
    """Return how far a full action moves a robot along each axis, and turns it."""
    return (0.3 * STEP, 3.0 * STEP) if robot.flies else (0.2 * STEP, 1.0 * STEP)


@compiled
def camera(yaw: float, pitch: float) -> tuple[Vector, Vector, Vector]:
    """Return a camera's forward, left and up."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    forward, left = (
        (cos * math.cos(pitch), sin * math.cos(pitch), math.sin(pitch)),
        (-sin, cos, 0.0),
    )
    return forward, left, cross(forward, left)


@compiled
def in_view(axes: tuple[Vector, Vector, Vector], way: Vector) -> bool:
    """Return whether a direction is in a camera's square field."""
    return max(abs(dot(way, axes[1])), abs(dot(way, axes[2]))) <= HALF_VIEW * dot(way, axes[0])


class Worlds:
    """`robots` is (worlds, robots). `seen` holds the step at which each cell was inspected, or -1.

    With `masked`, moves are cut short before they would collide. Otherwise they collide, and slide.
    """

    def __init__(
        self, sites: Sequence[Site], masked: bool = True, penalty: float = COLLISION_PENALTY
    ) -> None:
        self.sites, self._masked, self._penalty, self.steps = sites, masked, penalty, 0
        self._nodes, self._triangles, self._cells = (
            _stacked([getattr(site, name) for site in sites])
            for name in ("nodes", "triangles", "cells")
        )
        self.sizes, self.counts = (
            np.array([s.size for s in sites]),
            np.array([len(s.cells) for s in sites]),
        )
        self.seen, self.collisions = np.full(self._cells.shape[:2], -1), np.zeros(len(sites), int)
        starts = np.array([site.starts for site in sites])
        self.robots = records(starts.shape[:2], ROBOT)
        self.robots["flies"] = [site.flies for site in sites]
        self.robots["place"], self.robots["yaw"] = starts[..., :3], starts[..., 3]
        self._advance(np.zeros((*self.robots.shape, 5)))

    @property
    def coverage(self) -> Array:
        """The share of each site's cells that has been inspected."""
        return (self.seen >= 0).sum(1) / self.counts

    def step(self, actions: Array) -> Array:
        """Apply `actions` (worlds, robots, 5), and return each team's reward."""
        self.steps += 1
        self._advance(np.asarray(actions, float))
        collisions = self.robots["collided"].sum(1)
        self.collisions += collisions
        return self.robots["found"].sum(1) - self._penalty * collisions - TIME_PENALTY

    def _advance(self, actions: Array) -> None:
        site = self._nodes, self._triangles, self._cells, self.counts, self.sizes
        _step(*site, self.robots, actions, self._masked, self.seen, self.steps)


def _stacked(tables: list[Array]) -> Array:
    stack = np.zeros((len(tables), max(map(len, tables)), *tables[0].shape[1:]), tables[0].dtype)
    for row, table in zip(stack, tables, strict=True):
        row[: len(table)] = table
    return stack


@compiled
def _intrusion(
    nodes: Records, triangles: Array, team: Records, me: int, place: Vector, margin: float
) -> tuple[float, Vector]:
    """Return how deep a robot at `place` would be in anything, and that thing's nearest point."""
    distance, point = nearest(nodes, triangles, place, RADIUS + margin)
    depth = RADIUS + margin - distance
    for k in range(len(team)):
        overlap = 2 * (RADIUS + margin) - apart(place, at(team[k].place))
        if k != me and overlap > depth:
            depth, point = overlap, at(team[k].place)
    return depth, point


@compiled
def _move(
    nodes: Records, triangles: Array, size: Array, team: Records, me: int, masked: bool
) -> None:
    robot, margin = team[me], _MARGIN * masked
    action, here, (stride, turn) = robot.action, at(robot.place), strides(robot)
    cos, sin = math.cos(robot.yaw), math.sin(robot.yaw)
    move = (cos * action[0] - sin * action[1], sin * action[0] + cos * action[1], action[2])
    robot.yaw = (robot.yaw + turn * action[4] + math.pi) % math.tau - math.pi
    robot.pitch = min(max(robot.pitch + turn * action[3], -math.pi / 2), math.pi / 2)
    robot.collided = False
    for _ in range(3):
        x, y, z = plus(here, move, stride)
        z = min(max(z, LOWEST_FLIGHT), size[2]) if robot.flies else here[2]
        there = (min(max(x, 0.0), size[0]), min(max(y, 0.0), size[1]), z)
        depth, point = _intrusion(nodes, triangles, team, me, there, margin)
        if depth <= 0:
            store(robot.place, there)
            return
        robot.collided, away = not masked, plus(here, point, -1.0)
        away = unit((away[0], away[1], away[2] * robot.flies))
        move = plus(plus((0.0, 0.0, 0.0), move, 0.9), away, -0.9 * min(dot(move, away), 0.0))
        # Sliding is no faster than the robot is, along any of its axes.
        excess = max(
            max(abs(cos * move[0] + sin * move[1]), abs(cos * move[1] - sin * move[0])),
            abs(move[2]),
        )
        move = plus((0.0, 0.0, 0.0), move, 1 / max(excess, 1.0))


@compiled
def _report(robot: Record, cells: Array, seen: Array, cell: int) -> None:
    for n in range(robot.count):
        if robot.reports[n].cell == cell:
            return
    if robot.count < _REPORTS:
        report, robot.count = robot.reports[robot.count], robot.count + 1
        report.cell, report.inspected = cell, seen[cell] >= 0
        store(report.place, at(cells[cell]))
        store(report.normal, at(cells[cell, 3:]))


@compiled
def can_inspect(nodes: Records, triangles: Array, cell: Array, eye: Vector, reach: float) -> bool:
    """Return whether a cell is in range, faces the eye and is not hidden."""
    way, distance = plus(at(cell), eye, -1.0), apart(at(cell), eye)
    if distance > reach or -dot(way, at(cell[3:])) < FACING * distance:
        return False
    return cast(nodes, triangles, eye, unit(way), distance) > distance - 0.01


@compiled
def _sense(
    nodes: Records,
    triangles: Array,
    cells: Array,
    robot: Record,
    seen: Array,
    step: int,
    ahead: Array,
) -> None:
    eye, axes, reach = at(robot.place), camera(robot.yaw, robot.pitch), sight_range(robot)
    robot.gap, point = nearest(nodes, triangles, eye, PROXIMITY)
    store(robot.nearest, point)
    robot.count = robot.found = listed = 0
    for k in range(len(cells)):
        way = plus(at(cells[k]), eye, -1.0)
        depth = dot(way, axes[0])
        if -0.4 < depth < reach + 0.4 and dot(way, way) - depth * depth < (0.26 * depth + 0.5) ** 2:
            ahead[listed], listed = k, listed + 1
            if in_view(axes, way) and can_inspect(nodes, triangles, cells[k], eye, reach):
                if seen[k] < 0:
                    seen[k], robot.found = step, robot.found + 1
                _report(robot, cells, seen, k)
    for i in range(RAYS):
        for j in range(RAYS):
            way = unit(
                plus(
                    plus(axes[0], axes[1], HALF_VIEW * (i / 2 - 1)),
                    axes[2],
                    HALF_VIEW * (j / 2 - 1),
                )
            )
            distance = cast(nodes, triangles, eye, way, reach) if listed else reach
            robot.depths[i, j], robot.states[i, j] = math.inf, 0.0
            if distance < reach:
                hit, best, least = plus(eye, way, distance), -1, 0.5**2
                for k in ahead[:listed]:
                    offset = plus(at(cells[k]), hit, -1.0)
                    if dot(offset, offset) < least and dot(way, at(cells[k, 3:])) < 0:
                        best, least = k, dot(offset, offset)
                robot.depths[i, j] = distance * dot(way, axes[0])
                if best >= 0:
                    robot.states[i, j] = 1.0 if seen[best] < 0 else -1.0
                    _report(robot, cells, seen, best)


@compiled
def _step(
    nodes: Records,
    triangles: Array,
    cells: Array,
    counts: Array,
    sizes: Array,
    teams: Records,
    actions: Array,
    masked: bool,
    seen: Array,
    step: int,
) -> None:
    ahead = np.empty(cells.shape[1], np.int64)
    for w in range(len(teams)):
        team = teams[w]
        for i in range(len(team)):
            for k in range(5):
                wanted = actions[w, i, k]
                usable = (team[i].flies or k < 2 or k == 4) and not math.isnan(wanted)
                team[i].action[k] = min(max(wanted, -1.0), 1.0) if usable else 0.0
            _move(nodes[w], triangles[w], sizes[w], team, i, masked)
        for i in range(len(team)):
            _sense(nodes[w], triangles[w], cells[w, : counts[w]], team[i], seen[w], step, ahead)
