"""A bounded memory of what has been seen: a window of cells that follows the robot.

An occupied cell keeps the point at which it was hit, so gaps are known more finely than a cell.
"""

import math

from covey.control.plane import norm
from covey.control.scan import BIN, BINS, sees_past
from covey.jit import Record, compiled, layout

CELL = 0.1
SIZE = 512
# Clearance is known up to this distance, in steps of `UNIT`.
REACH = 0.6
UNIT = REACH / 250
_SPREAD = 6
_BORDER = 80
_SIGHT = 3.5
_HIT, _CERTAIN = 3, 12
UNSEEN, GUESSED, SEEN = range(3)

SPOT = layout(evidence="u1", x="u1", y="u1", scan="u1")
MEMORY = layout(
    placed=bool,
    x=float,  # the window's corner
    y=float,
    scans=int,
    spots=(SPOT, (SIZE, SIZE)),
    floor=("u1", (SIZE, SIZE)),  # UNSEEN, GUESSED to be a wall, or SEEN
    nearness=("u1", (SIZE, SIZE)),  # (REACH - clearance) / UNIT, so that zero is open floor
)


@compiled
def cell_of(memory: Record, x: float, y: float) -> tuple[int, int]:
    """Return the cell that holds a point, which may be outside the window."""
    return math.floor((x - memory.x) / CELL), math.floor((y - memory.y) / CELL)


@compiled
def centre_of(memory: Record, i: int, j: int) -> tuple[float, float]:
    """Return the middle of a cell."""
    return memory.x + (i + 0.5) * CELL, memory.y + (j + 0.5) * CELL


@compiled
def clearance(memory: Record, x: float, y: float) -> float:
    """Return the distance from a point to the nearest thing remembered, up to `REACH`."""
    u, v = (x - memory.x) / CELL - 0.5, (y - memory.y) / CELL - 0.5
    if not (0 <= u < SIZE - 1 and 0 <= v < SIZE - 1):
        return REACH
    i, j, near = int(u), int(v), memory.nearness
    u, v = u - i, v - j
    low = (1 - v) * near[i, j] + v * near[i, j + 1]
    high = (1 - v) * near[i + 1, j] + v * near[i + 1, j + 1]
    return float(REACH - UNIT * ((1 - u) * low + u * high))


@compiled
def line_clearance(memory: Record, ax: float, ay: float, bx: float, by: float) -> float:
    """Return the least clearance on the way from a to b."""
    length, least, along = norm(bx - ax, by - ay), clearance(memory, bx, by), 0.07
    while along < min(length, SIZE * CELL):
        here = clearance(memory, ax + (bx - ax) * along / length, ay + (by - ay) * along / length)
        least = min(least, here)
        along += max(0.07, here - least)
    return least


@compiled
def _point(i: int, j: int, spot: Record) -> tuple[float, float]:
    return i + (spot.x + 0.5) / 256, j + (spot.y + 0.5) / 256


@compiled
def _stamp(memory: Record, i: int, j: int, around_i: int, around_j: int) -> None:
    """Raise the nearness to cell (i, j)'s point, in the cells about (around_i, around_j)."""
    u, v = _point(i, j, memory.spots[i, j])
    for a in range(max(i, around_i) - _SPREAD, min(i, around_i) + _SPREAD + 1):
        for b in range(max(j, around_j) - _SPREAD, min(j, around_j) + _SPREAD + 1):
            near = int((REACH - CELL * norm(a + 0.5 - u, b + 0.5 - v)) / UNIT)
            memory.nearness[a, b] = max(near, memory.nearness[a, b])


@compiled
def _refresh(memory: Record, i: int, j: int) -> None:
    """Work out the nearness about a cell again, after its point has moved or gone."""
    for a in range(i - _SPREAD, i + _SPREAD + 1):
        for b in range(j - _SPREAD, j + _SPREAD + 1):
            memory.nearness[a, b] = 0
    for a in range(i - 2 * _SPREAD, i + 2 * _SPREAD + 1):
        for b in range(j - 2 * _SPREAD, j + 2 * _SPREAD + 1):
            if memory.spots[a, b].evidence:
                _stamp(memory, a, b, i, j)


@compiled
def set_spot(memory: Record, i: int, j: int, occupied: bool) -> None:
    """Put a point in the middle of a cell, or take it away."""
    spot = memory.spots[i, j]
    spot.evidence, spot.x, spot.y = _CERTAIN * occupied, 128, 128
    if occupied:
        _stamp(memory, i, j, i, j)
    else:
        _refresh(memory, i, j)


@compiled
def is_lasting(spot: Record) -> bool:
    """Return whether a cell has been hit in several scans."""
    return bool(spot.evidence > 2 * _HIT)


@compiled
def place_window(memory: Record, x: float, y: float) -> None:
    """Centre an empty memory on a point."""
    memory.placed, memory.x, memory.y = True, x - SIZE * CELL / 2, y - SIZE * CELL / 2


@compiled
def follow_robot(memory: Record, x: float, y: float) -> bool:
    """Centre the window on a robot that has come near its edge. Return whether it moved."""
    if not memory.placed:
        place_window(memory, x, y)
    i, j = cell_of(memory, x, y)
    if min(i, j) >= _BORDER and max(i, j) < SIZE - _BORDER:
        return False
    di, dj = i - SIZE // 2, j - SIZE // 2
    memory.x += di * CELL
    memory.y += dj * CELL
    for row in range(SIZE):
        a = row if di > 0 else SIZE - 1 - row
        for column in range(SIZE):
            b = column if dj > 0 else SIZE - 1 - column
            if 0 <= a + di < SIZE and 0 <= b + dj < SIZE:
                memory.spots[a, b] = memory.spots[a + di, b + dj]
                memory.nearness[a, b] = memory.nearness[a + di, b + dj]
                memory.floor[a, b] = memory.floor[a + di, b + dj]
            else:
                memory.spots[a, b].evidence = memory.nearness[a, b] = memory.floor[a, b] = 0
    return True


@compiled
def remember(memory: Record, sight: Record, range_max: float) -> None:
    """Add the newest scan's lasting points, and forget those that it sees through."""
    scan = sight.scans[sight.newest]
    memory.scans = (memory.scans + 1) % 256
    for k in range(BINS):
        if not 0 < scan.ranges[k] <= _SIGHT + 0.5 or sight.transient[k]:
            continue
        u, v = (scan.xs[k] - memory.x) / CELL, (scan.ys[k] - memory.y) / CELL
        i, j = int(u), int(v)
        spot = memory.spots[i, j]
        before = spot.evidence
        share = 0.25 if before else 1.0
        spot.x += share * (int((u - i) * 256) - float(spot.x)) + 0.5
        spot.y += share * (int((v - j) * 256) - float(spot.y)) + 0.5
        if spot.scan != memory.scans or not before:
            spot.scan, spot.evidence = memory.scans, min(before + _HIT, _CERTAIN)
            if before == 0:
                _stamp(memory, i, j, i, j)
            elif before == _CERTAIN - _HIT:
                _refresh(memory, i, j)
    middle_i, middle_j = cell_of(memory, scan.x, scan.y)
    cells = int((_SIGHT + 0.5) / CELL)
    for i in range(middle_i - cells, middle_i + cells + 1):
        for j in range(middle_j - cells, middle_j + cells + 1):
            spot = memory.spots[i, j]
            if spot.evidence and spot.scan != memory.scans:
                u, v = _point(i, j, spot)
                doubt = sees_past(scan, memory.x + u * CELL, memory.y + v * CELL, 0.08, range_max)
                spot.evidence = max(int(spot.evidence) - doubt * doubt, 0)
                if spot.evidence == 0:
                    _refresh(memory, i, j)


@compiled
def mark_seen(memory: Record, scan: Record, range_max: float) -> None:
    """Mark the floor that a scan crossed. A beam with no return reaches as far as those by it."""
    u, v = (scan.x - memory.x) / CELL, (scan.y - memory.y) / CELL
    for k in range(memory.scans % 3, BINS, 3):
        reach = min(range_max, _SIGHT)
        for beam in range(k - 2, k + 3):
            if scan.ranges[beam % BINS] > 0:
                reach = min(reach, scan.ranges[beam % BINS])
        cos, sin = math.cos(scan.yaw + k * BIN), math.sin(scan.yaw + k * BIN)
        for step in range(int(reach / CELL) + 1):
            memory.floor[int(u + step * cos), int(v + step * sin)] = SEEN


@compiled
def forget_around(memory: Record, x: float, y: float, cells: int) -> None:
    """Forget what is within so many `cells` of a point."""
    middle_i, middle_j = cell_of(memory, x, y)
    edge = 2 * _SPREAD + cells
    if edge <= min(middle_i, middle_j) and max(middle_i, middle_j) < SIZE - edge:
        for i in range(middle_i - cells, middle_i + cells + 1):
            for j in range(middle_j - cells, middle_j + cells + 1):
                if memory.spots[i, j].evidence:
                    memory.spots[i, j].evidence = 0
                    _refresh(memory, i, j)


@compiled
def forget_doubtful(memory: Record) -> None:
    """Forget all that was only glimpsed, since it may have moved on unseen."""
    for i in range(2 * _SPREAD, SIZE - 2 * _SPREAD):
        for j in range(2 * _SPREAD, SIZE - 2 * _SPREAD):
            if 0 < memory.spots[i, j].evidence < 2 * _HIT + 1:
                memory.spots[i, j].evidence = 0
                _refresh(memory, i, j)
