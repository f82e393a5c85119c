"""The floor that a robot can reach, as a grid. For tasks and referees, never for controllers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from covey.control.plane import segment_distance
from covey.control.safe.memory import CELL
from covey.errors import InputError
from covey.jit import Array, compiled
from covey.scenario.scenery import Body

_MAX_CELLS = 25_000_000


class Floor(NamedTuple):
    """`free[i, j]` is about the point `corner + (i + 0.5, j + 0.5) * CELL`."""

    free: Array
    corner: Array

    def points(self) -> Array:
        """Return the centres (n, 2) of the free cells."""
        return self.corner + (np.argwhere(self.free) + 0.5) * CELL

    def widened(self, radius: float) -> "Floor":
        """Return all that is within `radius` of it."""
        reach = int(radius / CELL)
        padded, free = np.pad(self.free, reach), np.zeros_like(self.free)
        for i, j in np.ndindex(2 * reach + 1, 2 * reach + 1):
            if np.hypot(i - reach, j - reach) * CELL <= radius:
                free |= padded[i : i + len(free), j : j + free.shape[1]]
        return Floor(free, self.corner)

    def with_room(self, bodies: Sequence[Body], room: float) -> "Floor":
        """Return the part that is at least `room` from all obstacles that stay put."""
        free = self.free.copy()
        _block(free, (_edges(bodies) - (*self.corner, *self.corner, 0)) / CELL, room / CELL)
        return Floor(free, self.corner)


def _edges(bodies: Sequence[Body]) -> Array:
    return np.concatenate([np.zeros((0, 5)), *(body.edges for body in bodies if not body.speed)])


def reachable_floor(bodies: Sequence[Body], start: Array, room: float, bounds: Any = None) -> Floor:
    """Return where a disc of radius `room` can get from `start`, among obstacles that stay put.

    `bounds` is (west, south, east, north); by default a metre beyond everything.
    """
    edges = _edges(bodies)
    if bounds is None:
        points = np.vstack([start, edges[:, :2] - edges[:, 4:], edges[:, 2:4] + edges[:, 4:]])
        bounds = (*(points.min(0) - 1), *(points.max(0) + 1))
    corner = np.floor(np.array(bounds[:2]) / CELL + 1e-6) * CELL
    shape = np.ceil((bounds[2:] - corner) / CELL - 1e-6).astype(int)
    if shape.prod() > _MAX_CELLS:
        raise InputError(f"the floor is larger than the limit of {_MAX_CELLS * CELL**2:,.0f} m²")
    open_cells = Floor(np.ones(shape, bool), corner).with_room(bodies, room).free
    i, j = ((start - corner) // CELL).astype(int)
    return Floor(_flood(open_cells, i, j), corner)


@compiled
def _block(cells: Array, edges: Array, room: float) -> None:
    for ax, ay, bx, by, radius in edges:
        reach = radius + room
        rows = max(int(min(ax, bx) - reach), 0), min(int(max(ax, bx) + reach) + 1, len(cells))
        low, high = max(int(min(ay, by) - reach), 0), int(max(ay, by) + reach) + 1
        for i in range(rows[0], rows[1]):
            for j in range(low, min(high, cells.shape[1])):
                if cells[i, j] and segment_distance(i + 0.5, j + 0.5, ax, ay, bx, by) < reach:
                    cells[i, j] = False


@compiled
def _flood(cells: Array, start_i: int, start_j: int) -> Array:
    reached = np.zeros_like(cells)
    waiting = [(start_i + k // 3 - 1, start_j + k % 3 - 1) for k in range(9)]
    while waiting:
        i, j = waiting.pop()
        if 0 <= i < len(cells) and 0 <= j < cells.shape[1] and cells[i, j] and not reached[i, j]:
            reached[i, j] = True
            waiting.extend([(i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)])
    return reached
