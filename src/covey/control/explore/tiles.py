"""The chart's cells, and the tiles in which they travel.

A cell counts how often it has changed: 0 is unknown, odd is free and even is a wall. The greater
count wins, so charts agree whatever the order, loss or repetition of messages.
"""

from covey.control.signals import TILE_SIDE
from covey.jit import Array, Record, compiled

SIDE = 1024
TILES = SIDE // TILE_SIDE
LAST_COUNT = 14


@compiled
def is_wall(count: int) -> bool:
    """Return whether a cell is known to be occupied."""
    return count > 0 and count % 2 == 0


@compiled
def corner_of(number: float) -> tuple[int, int]:
    """Return a tile's first cell, or (-1, -1) for no tile. Those on the chart's rim stay empty."""
    row, column = divmod(int(number), TILES)
    inside = min(row, column) > 0 and max(row, column) < TILES - 1
    return (row * TILE_SIDE, column * TILE_SIDE) if inside else (-1, -1)


@compiled
def pack_tile(cells: Array, number: int, tile: Record) -> None:
    """Fill a `TILE`, eight cells to a value."""
    i, j = corner_of(number)
    tile.number = number
    for word in range(len(tile.cells) * (i >= 0)):
        value = 0
        for k in range(8):
            a, b = divmod(8 * word + k, TILE_SIDE)
            value |= int(cells[i + a, j + b]) << 4 * k
        tile.cells[word] = value


@compiled
def count_in(tile: Record, a: int, b: int) -> int:
    """Return cell (a, b) of a `TILE`."""
    word, k = divmod(a * TILE_SIDE + b, 8)
    return int(tile.cells[word]) >> 4 * k & 15
