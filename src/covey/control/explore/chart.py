"""What the whole fleet has seen, as one robot knows it. Unlike its memory, this stays put."""

import math

from covey.control.explore.tiles import (
    LAST_COUNT,
    SIDE,
    TILES,
    corner_of,
    count_in,
    is_wall,
    pack_tile,
)
from covey.control.safe.memory import CELL, SPOT, cell_of, is_lasting, set_spot
from covey.control.scan import BIN, BINS
from covey.control.signals import TILE, TILE_SIDE
from covey.jit import Array, Record, Records, compiled, layout

SIGHT = 3.5
# A wall is only struck off by a beam that passes it this near the robot, in cells.
_CLEARS_WITHIN = 25
# A hit is charted this much farther off, so that range noise does not thicken walls.
_INTO_THE_WALL = 0.035

CHART = layout(
    x=float,  # its corner
    y=float,
    cells=("u1", (SIDE, SIDE)),
    spots=(SPOT, (SIDE, SIDE)),  # these two are as in the memory, so that routes can be sought
    nearness=("u1", (SIDE, SIDE)),
    known=("u1", TILES * TILES),
    waiting=("u1", TILES * TILES),  # whether a tile is in the queue
    queue=("i2", TILES * TILES),  # of tiles with news
    first=int,
    last=int,
    repeated=int,  # the tile that was last sent again, for whoever missed it
    ticks=int,
    outgoing=TILE,
    found=int,  # cells that this robot saw first
)


@compiled
def is_charted(i: int, j: int) -> bool:
    """Return whether a cell is inside the chart's rim."""
    return min(i, j) >= TILE_SIDE and max(i, j) < SIDE - TILE_SIDE


@compiled
def _set(chart: Record, i: int, j: int, count: int, news: bool) -> None:
    if is_wall(count) != is_wall(chart.cells[i, j]):
        set_spot(chart, i, j, is_wall(count))
    tile = i // TILE_SIDE * TILES + j // TILE_SIDE
    chart.cells[i, j], chart.known[tile] = count, True
    if news and not chart.waiting[tile]:
        chart.waiting[tile], chart.queue[chart.last % len(chart.queue)] = True, tile
        chart.last += 1


@compiled
def _is_open(memory: Record, i: int, j: int) -> bool:
    evidence = 0
    for k in range(9):
        evidence += memory.spots[i + k // 3 - 1, j + k % 3 - 1].evidence
    return evidence == 0


@compiled
def survey(chart: Record, memory: Record, scan: Record, range_max: float) -> None:
    """Chart a scan, once the memory has taken it in and left out whatever moves."""
    di, dj = cell_of(chart, memory.x + CELL / 2, memory.y + CELL / 2)
    u, v = (scan.x - memory.x) / CELL, (scan.y - memory.y) / CELL
    for k in range(BINS):
        reach = scan.ranges[k]
        if 0 < reach <= SIGHT:
            x, y, deeper = scan.xs[k], scan.ys[k], _INTO_THE_WALL / reach
            a, b = cell_of(memory, x, y)
            i, j = cell_of(chart, x + deeper * (x - scan.x), y + deeper * (y - scan.y))
            if (
                is_charted(i, j)
                and is_lasting(memory.spots[a, b])
                and not is_wall(chart.cells[i, j])
            ):
                _set(chart, i, j, min(chart.cells[i, j] // 2 * 2 + 2, LAST_COUNT), True)
        if (k + memory.scans) % 2:
            continue
        # No return may be a dropout, so such a beam is only as long as its neighbours.
        spread, reach = 0 if reach > 0 else 4, min(range_max, SIGHT)
        for beam in range(k - spread, k + spread + 1):
            if scan.ranges[beam % BINS] > 0:
                reach = min(reach, scan.ranges[beam % BINS] - 0.03)
        cos, sin = math.cos(scan.yaw + k * BIN), math.sin(scan.yaw + k * BIN)
        for step in range(int(reach / CELL) + 1):
            i, j = int(u + step * cos), int(v + step * sin)
            if not is_charted(i + di, j + dj) or (spread and memory.spots[i, j].evidence):
                break
            count = chart.cells[i + di, j + dj]
            if count == 0:
                chart.found += 1
                _set(chart, i + di, j + dj, 1, True)
            elif (
                is_wall(count)
                and count < LAST_COUNT
                and step < _CLEARS_WITHIN
                and _is_open(memory, i, j)
            ):
                _set(chart, i + di, j + dj, count + 1, True)


@compiled
def merge(chart: Record, heard: Records, ages: Array, since: float, pass_on: bool) -> None:
    """Take in the tiles that have come in the last `since` seconds."""
    for n in range(len(heard)):
        if ages[n] <= since:
            i, j = corner_of(heard[n].tile.number)
            for k in range(TILE_SIDE * TILE_SIDE * (i >= 0)):
                a, b = divmod(k, TILE_SIDE)
                count = count_in(heard[n].tile, a, b)
                if count > chart.cells[i + a, j + b]:
                    _set(chart, i + a, j + b, count, pass_on)


@compiled
def choose_tile(chart: Record, ticks_per_message: int) -> None:
    """Set `outgoing`: mostly the oldest news, and in between every known tile in turn."""
    turn, phase = divmod(chart.ticks, ticks_per_message)
    chart.ticks += 1
    if phase:
        return
    if chart.first < chart.last and turn % 4:
        number = chart.queue[chart.first % len(chart.queue)]
        chart.waiting[number], chart.first = False, chart.first + 1
        pack_tile(chart.cells, number, chart.outgoing)
        return
    for _ in range(len(chart.known)):
        chart.repeated = (chart.repeated + 1) % len(chart.known)
        if chart.known[chart.repeated]:
            pack_tile(chart.cells, chart.repeated, chart.outgoing)
            return
