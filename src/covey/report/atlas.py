"""The map that an exploring fleet has made, put together from the tiles in its messages."""

import base64
import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from covey.control.explore.tiles import SIDE, corner_of, count_in
from covey.control.safe.memory import CELL
from covey.control.signals import TILE_SIDE
from covey.jit import Array, Records, compiled
from covey.output import write_whole


class Atlas:
    """`cells` is as in a robot's chart, whose `corner` it shares. `seen` says since when."""

    def __init__(self, corner: Array) -> None:
        self.corner, self.cells = corner, np.zeros((SIDE, SIDE), np.uint8)
        self.seen = np.zeros((SIDE, SIDE), np.float32)

    def add(self, tiles: Records, time: float) -> None:
        """Take in an array of `TILE`."""
        _add(self.cells, self.seen, tiles, time)

    def _extent(self) -> tuple[tuple[slice, slice], list[float]]:
        """Return the part that holds all that is known, and that part's origin."""
        used = [np.flatnonzero(self.cells.any(axis)).tolist() or [SIDE // 2] for axis in (1, 0)]
        rows, columns = (slice(ends[0] - 1, ends[-1] + 2) for ends in used)
        origin = self.corner + CELL * np.array([rows.start, columns.start])
        return (rows, columns), [*origin.round(3).tolist(), 0.0]

    def occupancy(self) -> tuple[Array, list[float]]:
        """Return rows of -1, 0 and 100, as in an `OccupancyGrid`, and their origin."""
        part, origin = self._extent()
        cells = self.cells[part].T
        return np.where(cells == 0, -1, np.where(cells % 2, 0, 100)).astype(np.int8), origin

    def save(self, folder: Path) -> None:
        """Write `map.pgm` and `map.yaml`, as map_server's saver does."""
        grid, origin = self.occupancy()
        shades = np.select([grid < 0, grid == 0], [205, 254], 0).astype(np.uint8)
        write_whole(folder / "map.pgm", _encoded(shades[::-1], "PPM"))
        keys = {"image": "map.pgm", "mode": "trinary", "resolution": CELL, "origin": origin}
        keys |= {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
        write_whole(
            folder / "map.yaml", "".join(f"{k}: {json.dumps(v)}\n" for k, v in keys.items())
        )

    def drawn(self, duration: float) -> dict[str, Any]:
        """Return it for a page: a PNG whose red is when a cell was seen, and green what it is."""
        (grid, origin), seen = self.occupancy(), self.seen[self._extent()[0]].T
        when = np.ceil(255 * seen / max(duration, 1e-9)).clip(0, 255)
        pixels = np.dstack([when, np.sign(grid) + 1, 0 * when]).astype(np.uint8)
        return {"png": encoded_png(pixels), "resolution": CELL, "origin": origin}

    def growth(self, times: Array, floor: Array | None) -> Array:
        """Return the square metres known at each time: of the cells in `floor`, or of free ones."""
        counted = self.cells % 2 == 1 if floor is None else floor & (self.cells > 0)
        return np.searchsorted(np.sort(self.seen[counted]), times + 1e-3) * CELL**2


def _encoded(pixels: Array, kind: str) -> bytes:
    from PIL import Image

    image = io.BytesIO()
    Image.fromarray(pixels).save(image, kind)
    return image.getvalue()


def encoded_png(pixels: Array) -> str:
    """Return an image as text for a page."""
    return base64.b64encode(_encoded(pixels, "PNG")).decode()


@compiled
def _add(cells: Array, seen: Array, tiles: Records, time: float) -> None:
    for tile in tiles:
        i, j = corner_of(tile.number)
        for k in range(TILE_SIDE * TILE_SIDE * (i >= 0)):
            a, b = divmod(k, TILE_SIDE)
            count = count_in(tile, a, b)
            if count > cells[i + a, j + b]:
                if not cells[i + a, j + b]:
                    seen[i + a, j + b] = time
                cells[i + a, j + b] = count
