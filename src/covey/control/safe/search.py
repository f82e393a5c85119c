"""A* over the memory, in which unseen floor counts as free. It can be run a slice at a time."""

import math
from typing import Any

import numpy as np

from covey.control.plane import norm
from covey.control.safe.memory import CELL, REACH, SIZE, UNIT, cell_of, centre_of
from covey.jit import Record, compiled, layout

_HEAP = 1 << 16
# Neighbours, so that direction k + 4 undoes direction k.
_DI = (1, 1, 0, -1, -1, -1, 0, 1)
_DJ = (0, 1, 1, 1, 0, -1, -1, -1)
_START = 8

NODE = layout(cost=np.float32, round="u2", came="u1", closed="u1")
ENTRY = layout(rank=np.float32, cell=np.int32)


def search_layout(side: int) -> "np.dtype[Any]":
    """Return the record of a search over a grid with `side` cells each way."""
    return layout(
        round=int,
        queued=int,
        expanded=int,
        start_x=float,
        start_y=float,
        goal_x=float,
        goal_y=float,
        greed=float,  # the weight of the distance to the goal
        half_width=float,  # the least clearance of a passable cell
        nodes=(NODE, (side, side)),
        heap=(ENTRY, _HEAP),
    )


SEARCH = search_layout(SIZE)


@compiled
def _push(search: Record, rank: float, cell: int) -> None:
    heap, k = search.heap, min(search.queued, _HEAP - 1)
    search.queued = k + 1
    while k > 0 and heap[(k - 1) // 2].rank > rank:
        heap[k] = heap[(k - 1) // 2]
        k = (k - 1) // 2
    heap[k].rank, heap[k].cell = rank, cell


@compiled
def _pop(search: Record) -> int:
    heap, k = search.heap, 0
    search.queued -= 1
    cell, rank = heap[0].cell, heap[search.queued].rank
    while 2 * k + 1 < search.queued:
        child = 2 * k + 1
        if child + 1 < search.queued and heap[child + 1].rank < heap[child].rank:
            child += 1
        if heap[child].rank >= rank:
            break
        heap[k] = heap[child]
        k = child
    heap[k] = heap[search.queued]
    return int(cell)


@compiled
def begin_search(
    search: Record,
    memory: Record,
    start: tuple[float, float],
    goal: tuple[float, float],
    greed: float,
    half_width: float,
) -> None:
    """Start a search. It has nothing to expand if `start` is outside the memory's window."""
    search.round += 1
    if search.round == 1 << 16:
        search.round = 1
        for i in range(len(search.nodes)):
            for j in range(len(search.nodes)):
                search.nodes[i, j].round = 0
    (search.start_x, search.start_y), (search.goal_x, search.goal_y) = start, goal
    search.greed, search.half_width, search.queued, search.expanded = greed, half_width, 0, 0
    i, j = cell_of(memory, search.start_x, search.start_y)
    if min(i, j) >= 0 and max(i, j) < len(search.nodes):
        node = search.nodes[i, j]
        node.cost, node.round, node.came, node.closed = 0.0, search.round, _START, False
        _push(search, 0.0, i * len(search.nodes) + j)


@compiled
def next_cell(search: Record) -> tuple[int, int]:
    """Close and return the most promising cell, or (-1, -1) when none is left."""
    while search.queued:
        i, j = divmod(_pop(search), len(search.nodes))
        if not search.nodes[i, j].closed:
            search.nodes[i, j].closed = True
            search.expanded += 1
            return i, j
    return -1, -1


@compiled
def floor_cost(memory: Record, i: int, j: int, half_width: float) -> float:
    """Return the cost of a metre in a cell: more near obstacles, and far more in a squeeze."""
    spare = REACH - UNIT * memory.nearness[i, j] - half_width
    return float(1 + 1.2 * (max(0.33 - spare, 0.0) / 0.28) ** 2 + 400 * max(0.05 - spare, 0.0))


@compiled
def expand(search: Record, memory: Record, i: int, j: int, cost: float) -> None:
    """Queue the neighbours of a cell, leaving it at `cost` a metre."""
    here = search.nodes[i, j]
    # From too near an obstacle, any step that is no nearer is allowed.
    limit = max((REACH - search.half_width) / UNIT, memory.nearness[i, j])
    for k in range(8):
        a, b = i + _DI[k], j + _DJ[k]
        if min(a, b) < 0 or max(a, b) >= len(search.nodes) or memory.nearness[a, b] > limit:
            continue
        node, total = search.nodes[a, b], here.cost + cost * CELL * (math.sqrt(2) if k % 2 else 1)
        if node.round != search.round or (total < node.cost and not node.closed):
            node.cost, node.round, node.came, node.closed = total, search.round, k, False
            x, y = centre_of(memory, a, b)
            ahead = search.greed * norm(search.goal_x - x, search.goal_y - y)
            _push(search, total + ahead, a * len(search.nodes) + b)


@compiled
def step_back(search: Record, i: int, j: int) -> tuple[int, int]:
    """Return the cell from which (i, j) was reached, or (-1, -1) for the start."""
    came = search.nodes[i, j].came
    return (-1, -1) if came == _START else (i - _DI[came], j - _DJ[came])
