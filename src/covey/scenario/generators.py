"""Seeded worlds. Each fills one walled arena, to be crossed from (0, 0) to (13.5, 0)."""

import math
from collections.abc import Callable

import numpy as np
import shapely

from covey.jit import Array
from covey.scenario.scenery import obstacle_body
from covey.scenario.schema import Family, Obstacle

WEST, EAST, SOUTH, NORTH = -4.0, 15.0, -4.6, 3.4
ROUTE_WIDTH = 0.55
_GAP = 0.7
_THIN = 0.15

Random = np.random.Generator


def generate(family: Family, seed: int) -> list[Obstacle]:
    """Return a world of `family`, in which a route at least `ROUTE_WIDTH` wide exists."""
    random = np.random.default_rng([seed, *family.encode()])
    while True:
        obstacles = _walls() + _FAMILIES[family](random)
        if _passable(obstacles):
            return obstacles


def _box(x: float, y: float, length: float, width: float, yaw: float = 0.0) -> Obstacle:
    return Obstacle(box=(x, y, length, width, yaw))


def _walls() -> list[Obstacle]:
    x, y = (WEST + EAST) / 2, (SOUTH + NORTH) / 2
    return [_box(x, side, EAST - WEST, 0.2) for side in (NORTH, SOUTH)] + [
        _box(end, y, 0.2, NORTH - SOUTH + 0.2) for end in (WEST, EAST)
    ]


def _shape(obstacle: Obstacle) -> shapely.Geometry:
    """Return the floor that an obstacle ever covers."""
    body = obstacle_body("", obstacle)
    corners = body.edges[:, :2]
    hull = shapely.multipoints(np.vstack([corners, corners + body.travel])).convex_hull
    return hull.buffer(obstacle.circle[2], quad_segs=6) if obstacle.circle else hull


def _passable(obstacles: list[Obstacle]) -> bool:
    """Return whether no chain of narrow gaps leads from the north wall to the south one."""
    fixed = [obstacle for obstacle in obstacles[:2] + obstacles[4:] if obstacle.to is None]
    boxes = [_shape(obstacle) for obstacle in fixed if obstacle.box]
    circles = np.reshape([obstacle.circle for obstacle in fixed if obstacle.circle], (-1, 3))
    cores = np.concatenate([boxes, shapely.points(circles[:, :2])])
    radii = np.concatenate([np.zeros(len(boxes)), circles[:, 2]])
    a, b = shapely.STRtree(cores).query(cores, "dwithin", ROUTE_WIDTH + radii + radii.max())
    narrow = shapely.distance(cores[a], cores[b]) - radii[a] - radii[b] < ROUTE_WIDTH
    a, b, joined = a[narrow], b[narrow], np.arange(len(cores)) == 0
    while (joined[a] & ~joined[b]).any():
        joined[b[joined[a]]] = True
    return not joined[1]


def _scatter(
    random: Random, count: int, placed: list[Obstacle], gap: float, tries: float = math.inf
) -> list[Obstacle]:
    """Add `count` circles and boxes, `_GAP` apart and `gap` from those already `placed`."""
    taken = [_shape(obstacle) for obstacle in placed]
    gaps = [gap] * len(placed)
    obstacles = list(placed)
    while len(obstacles) < len(placed) + count and (tries := tries - 1) >= 0:
        x, y = random.uniform(1.6, 10.2), random.uniform(-4.0, 2.8)
        if random.random() < 0.5:
            obstacle = Obstacle(circle=(x, y, random.uniform(0.125, 0.4)))
        else:
            length, width = random.uniform(0.25, 0.8, 2)
            obstacle = _box(x, y, length, width, random.uniform(0, math.pi / 2))
        shape = _shape(obstacle)
        if (shapely.distance(shape, taken) >= gaps).all():
            obstacles.append(obstacle)
            taken.append(shape)
            gaps.append(_GAP)
    return obstacles


def _clutter(random: Random) -> list[Obstacle]:
    return _scatter(random, 22, [], _GAP)


def _unexpected(random: Random) -> list[Obstacle]:
    """Three boxes spring up in the lanes of a 1.25 m square."""
    sudden = []
    for x in (3, 6, 9):
        y = -1.25 * int(random.integers(2)) + random.uniform(-0.15, 0.15)
        box = (x + random.uniform(-0.3, 0.3), y, 0.5, 0.5, 0.0)
        sudden.append(Obstacle(box=box, appears_within=0.7))
    return _scatter(random, 8, sudden, _GAP)


def _doors(random: Random) -> list[Obstacle]:
    walls = []
    for x in (3.5, 8.0):
        centre, half = random.uniform(-3.6, 2.4), random.uniform(0.7, 0.9) / 2
        for low, high in ((SOUTH, centre - half), (centre + half, NORTH)):
            walls.append(_box(x, (low + high) / 2, _THIN, high - low))
    return walls


def _traps(random: Random) -> list[Obstacle]:
    """Two cups open toward the fleet."""
    walls = []
    for x in (4.5, 9.0):
        y, width, depth = random.uniform((-1.2, 2.2, 1.2), (0.0, 4.0, 2.2))
        walls.append(_box(x, y, _THIN, width))
        for side in (-1, 1):
            walls.append(_box(x - depth / 2, y + side * (width - _THIN) / 2, depth, _THIN))
    return walls


def _movers(random: Random) -> list[Obstacle]:
    """Four discs shuttle across the route."""
    movers = []
    for x in (2.5, 5.0, 7.5, 10.0):
        start, end = random.permutation([random.uniform(-4.0, -2.4), random.uniform(1.2, 2.8)])
        speed = random.uniform(0.08, 0.2)
        movers.append(Obstacle(circle=(x, start, 0.25), to=(x, end), speed=speed))
    return _scatter(random, 5, movers, 0.45)


def _posts(random: Random) -> list[Obstacle]:
    """A thicket of thin posts, alone and in short rows, with gaps down to nothing."""
    cells = set()
    for _ in range(int(random.integers(50, 130))):
        cell = random.integers((14, -29), (62, 22))
        for _ in range(int(random.integers(1, 5))):
            cells.add((int(cell[0]), int(cell[1])))
            cell = cell + random.integers(-1, 2, 2)
    return [Obstacle(circle=(i * _THIN, j * _THIN, _THIN / 2)) for i, j in sorted(cells)]


def _rooms(random: Random) -> list[Obstacle]:
    """Rooms with a door in each dividing wall, and some furniture, east of a hall."""
    walls: list[Obstacle] = []
    doors: list[Array] = []

    def divide(low: Array, high: Array, axis: int, at: float) -> None:
        other, half = 1 - axis, random.uniform(0.8, 1.2) / 2
        centre = random.uniform(low[other] + half + 0.2, high[other] - half - 0.2)
        for start, end in ((low[other], centre - half), (centre + half, high[other])):
            (x, y), size = (
                np.roll([at, (start + end) / 2], axis),
                np.roll([_THIN, end - start], axis),
            )
            walls.append(_box(x, y, *size))
        doors.append(np.roll([at, centre], axis))

    def split(low: Array, high: Array) -> None:
        axis = int(np.argmax(high - low))
        if high[axis] - low[axis] < random.uniform(4.2, 6.0):
            return
        for at in random.uniform(low[axis] + 2, high[axis] - 2, 20):
            if all(
                abs(door[axis] - at) > 0.8
                for door in doors
                if (low - 0.1 < door).all() and (door < high + 0.1).all()
            ):
                divide(low, high, axis, at)
                split(low, np.where(np.arange(2) == axis, at, high))
                split(np.where(np.arange(2) == axis, at, low), high)
                return

    low, high = np.array([1.5, SOUTH]), np.array([EAST, NORTH])
    divide(low, high, 0, low[0])
    split(low, high)
    return _scatter(random, 3, walls, 0.65, tries=200)


_FAMILIES: dict[Family, Callable[[Random], list[Obstacle]]] = {
    "clutter": _clutter,
    "unexpected": _unexpected,
    "doors": _doors,
    "traps": _traps,
    "movers": _movers,
    "posts": _posts,
    "rooms": _rooms,
}
