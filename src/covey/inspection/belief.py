"""A robot's map, built only from what was sensed: things worth looking at, and where not to go.

Beside each cell that it knows, it guesses another. Where a guess proves to be thin air, the surface
must have turned a corner, so it guesses a cell round that. Points near the ground stand for
structures that have not been found yet.
"""

import numpy as np

from covey.inspection.geometry import Vector, apart, at, cross, dot, plus, store, unit
from covey.inspection.site import CAMERA_HEIGHT
from covey.inspection.surfaces import CELL
from covey.inspection.world import (
    FACING,
    HALF_VIEW,
    PROXIMITY,
    Worlds,
    camera,
    in_view,
    sight_range,
)
from covey.jit import Array, Record, Records, compiled, layout, records

SCHEMES = ("all", "paper", "none")
KNOWN, GUESS, CORNER, SEARCH = range(4)
_WEIGHTS = (1.0, 0.45, 0.6, 0.3)
# Routes run between the points of a lattice, whose lowest layer is that of the wheeled robots.
PITCH = 0.5
_SEARCH_SPACING = 0.8

TARGET = layout(
    kind=int,
    cell=int,
    weight=float,  # zero once it is done with
    place=(float, 3),
    normal=(float, 3),
    outward=(float, 3),  # from the cell that a guess is beside
    hidden_from=(float, 3),
)


def hearing(flies: Array, scheme: str) -> Array:
    """Return whether robot i gets robot j's messages. In the paper, only wheeled robots listen."""
    listens = {"all": np.ones_like(flies), "paper": ~flies, "none": np.zeros_like(flies)}[scheme]
    return np.eye(len(flies), dtype=bool) | listens[:, None]


class Beliefs:
    """Robot i of each world reads the map `owners[i]`; robots that hear the same share one."""

    def __init__(self, worlds: Worlds, scheme: str = "all") -> None:
        self.hears, size = hearing(worlds.robots["flies"][0], scheme), worlds.sizes.max(0)
        self._feeds, owners = np.unique(self.hears, axis=0, return_inverse=True)
        self.owners, self.robots, self.sizes = owners.ravel(), worlds.robots, worlds.sizes
        shape = len(worlds.robots), len(self._feeds)
        xs, ys = (np.arange(_SEARCH_SPACING, side - 0.4, _SEARCH_SPACING) for side in size[:2])
        self.targets = records((*shape, len(xs) * len(ys) + 6 * worlds.counts.max()), TARGET)
        self.counts, search = (
            np.full(shape, len(xs) * len(ys)),
            self.targets[..., : len(xs) * len(ys)],
        )
        search["kind"], search["weight"], search["cell"] = SEARCH, _WEIGHTS[SEARCH], -1
        search["place"], search["hidden_from"] = [(x, y, 0.5) for x in xs for y in ys], -99
        self.blocked = np.zeros((*shape, *(size / PITCH + 1).astype(int)), bool)

    def update(self) -> None:
        """Take in what the robots sense now."""
        _update(self.robots, self._feeds, self.targets, self.counts, self.blocked)


@compiled
def lattice_point(i: int, j: int, k: int) -> Vector:
    """Return where a point of the lattice is."""
    return i * PITCH, j * PITCH, CAMERA_HEIGHT + k * PITCH


@compiled
def lattice_index(place: Vector) -> tuple[int, int, int]:
    """Return the nearest point of the lattice."""
    return (
        round(place[0] / PITCH),
        round(place[1] / PITCH),
        round((place[2] - CAMERA_HEIGHT) / PITCH),
    )


@compiled
def is_open_to(target: Record, eye: Vector, reach: float, facing: float) -> bool:
    """Return whether a target should show from a place, as far as is known."""
    way = plus(eye, at(target.place), -1.0)
    square, toward = dot(way, way), dot(way, at(target.normal))
    if square > reach * reach or (
        target.kind != SEARCH and toward * abs(toward) < facing * facing * square
    ):
        return False
    return square > 0.1 and apart(eye, at(target.hidden_from)) > 0.7


@compiled
def _block(blocked: Array, place: Vector, normal: Vector, width: float) -> None:
    i, j, k = lattice_index(place)
    for a in range(max(i - 1, 0), min(i + 2, blocked.shape[0])):
        for b in range(max(j - 1, 0), min(j + 2, blocked.shape[1])):
            for c in range(max(k - 1, 0), min(k + 2, blocked.shape[2])):
                offset = plus(lattice_point(a, b, c), place, -1.0)
                height = dot(offset, normal)
                blocked[a, b, c] |= (
                    -0.4 < height < 0.28 and dot(offset, offset) - height**2 < width**2
                )


@compiled
def _guess(
    targets: Records, count: int, kind: int, place: Vector, normal: Vector, outward: Vector
) -> int:
    for n in range(count * (kind != KNOWN)):
        if apart(at(targets[n].place), place) < 0.33 and dot(at(targets[n].normal), normal) > 0.5:
            return count
    if count == len(targets) or (kind != KNOWN and place[2] < 0.08):
        return count
    target = targets[count]
    target.kind, target.weight, target.cell, target.hidden_from[2] = kind, _WEIGHTS[kind], -1, -99.0
    store(target.place, place)
    store(target.normal, normal)
    store(target.outward, outward)
    return count + 1


@compiled
def _take_report(targets: Records, count: int, blocked: Array, report: Record) -> int:
    place, normal = at(report.place), at(report.normal)
    for n in range(count):
        if targets[n].cell == report.cell:
            targets[n].weight *= not report.inspected
            return count
    for n in range(count):
        offset = plus(at(targets[n].place), place, -1.0)
        same = dot(offset, offset) < 0.36**2 and dot(at(targets[n].normal), normal) > 0.5
        behind = dot(offset, offset) < 0.6**2 and targets[n].kind == SEARCH
        targets[n].weight *= targets[n].kind == KNOWN or not (same or behind)
    if _guess(targets, count, KNOWN, place, normal, normal) == count:
        return count
    targets[count].cell, targets[count].weight, count = report.cell, not report.inspected, count + 1
    _block(blocked, place, normal, 0.42)
    across = (1.0, 0.0, 0.0) if abs(normal[2]) > 0.95 else unit((-normal[1], normal[0], 0.0))
    for _ in range(4):
        count = _guess(targets, count, GUESS, plus(place, across, CELL), normal, across)
        across = cross(normal, across)
    return count


@compiled
def _test_targets(targets: Records, count: int, robot: Record) -> int:
    """Settle the targets that are in view, by the depth of the ray nearest each."""
    eye, axes, reach = at(robot.place), camera(robot.yaw, robot.pitch), sight_range(robot)
    for n in range(count):
        target = targets[n]
        way = plus(at(target.place), eye, -1.0)
        if not (target.weight and in_view(axes, way) and is_open_to(target, eye, reach, FACING)):
            continue
        depth = dot(way, axes[0])
        i, j = (
            round(2 + 2 * dot(way, axes[1]) / (HALF_VIEW * depth)),
            round(2 + 2 * dot(way, axes[2]) / (HALF_VIEW * depth)),
        )
        beyond = robot.depths[i, j] - depth
        if target.kind == KNOWN or beyond < -0.5:
            target.weight *= 0.6 * (target.weight > (0.03 if target.kind == KNOWN else 0.15))
            store(target.hidden_from, eye)
            continue
        target.weight = 0.0
        if target.kind == GUESS and beyond > 0.25:
            normal, outward = at(target.normal), at(target.outward)
            corner = plus(plus(at(target.place), outward, -CELL / 2), normal, -CELL / 2)
            count = _guess(targets, count, CORNER, corner, outward, normal)
    return count


@compiled
def _update(
    teams: Records, feeds: Array, all_targets: Records, counts: Array, blocked: Array
) -> None:
    for w in range(len(teams)):
        for owner in range(len(feeds)):
            targets, count = all_targets[w, owner], counts[w, owner]
            for i in range(teams.shape[1]):
                robot = teams[w, i]
                if feeds[owner, i]:
                    for n in range(robot.count):
                        count = _take_report(targets, count, blocked[w, owner], robot.reports[n])
                    count = _test_targets(targets, count, robot)
                    if robot.gap < PROXIMITY:
                        point = at(robot.nearest)
                        normal = unit(plus(at(robot.place), point, -1.0))
                        _block(blocked[w, owner], point, normal, 0.36)
                        count = _guess(targets, count, CORNER, point, normal, normal)
            counts[w, owner] = count
