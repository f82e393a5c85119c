"""A world's edges as one table, and a robot's look at those that are near it.

The table is cut into blocks of neighbours, each with a bounding box. The look takes a block at a
time, in single precision about the lidar, and sorts out what the lidar and the footprint must try.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from covey.jit import Array, Record, inner
from covey.scenario.scenery import Body
from covey.sim.lanes import WIDTH, aligned, greater, lesser, lowest, offsets, root, store, where

# The table's rows: where each edge is now, whose it is, and where it began.
AX, AY, BX, BY, RADIUS, BODY, HOME = range(7)
ROWS = HOME + BODY
# The radius of an edge that is not there.
ABSENT = np.nan
# The rows of the blocks' boxes.
WEST, SOUTH, EAST, NORTH = range(4)
# The rows of a look. A circle's centre is MIDDLE, and its squared radius is ALONG_X. A segment's
# MIDDLE and ALONG are scaled: see `_look_at_block`.
MIDDLE_X, MIDDLE_Y, ALONG_X, ALONG_Y, GAP = range(5)
# What a look lists: segments and circles within the lidar's range, and edges that may be touched.
SEGMENTS, CIRCLES, CLOSE = range(3)

# A segment whose line passes this near the lidar is seen edge-on, and hides nothing.
_EDGE_ON = 1e-4
# Segments are this much longer at each end, so that no beam slips through a corner.
_ALLOWANCE = 1e-5
# Blocks follow strips of this width.
_STRIP = 2.5


class Look(NamedTuple):
    """Room for one robot's look, with a column of `seen` for each edge, and then each teammate."""

    seen: Array
    listed: Array  # (3, columns): the columns in each list
    counts: Array  # (3,): their lengths


def blank_look(columns: int) -> Look:
    """Return room for a look."""
    seen = aligned((GAP + 1, columns + -columns % WIDTH), np.float32)
    return Look(seen, np.empty((3, columns), np.uint32), np.zeros(3, np.int64))


def tabulate(changing: Sequence[Body], fixed: Sequence[Body]) -> tuple[Array, Array]:
    """Return the table of these bodies, and its boxes. Changing bodies come first, in order."""
    bodies = [*changing, *fixed]
    owners = np.repeat(np.arange(len(bodies)), [len(body.edges) for body in bodies])
    edges = np.concatenate([np.zeros((0, 5)), *(body.edges for body in bodies)])
    strips, ys = (edges[:, AX] + edges[:, BX]) // (2 * _STRIP), edges[:, AY] + edges[:, BY]
    order = np.lexsort((ys * (strips % 2 - 0.5), strips))
    first = sum(len(body.edges) for body in changing)
    order = np.concatenate([np.arange(first), order[order >= first]])
    edges, owners, spare = edges[order].T, owners[order], -len(order) % WIDTH
    table = np.pad(np.vstack([edges, owners, edges]), ((0, 0), (0, spare)))
    table[RADIUS, len(order) :] = ABSENT
    travel = np.array([body.travel for body in bodies]).reshape(-1, 2)[owners].T
    low = np.minimum(edges[:BX], edges[BX:RADIUS]) - edges[RADIUS] + travel.clip(max=0)
    high = np.maximum(edges[:BX], edges[BX:RADIUS]) + edges[RADIUS] + travel.clip(min=0)
    starts = np.arange(0, len(order), WIDTH)
    boxes = np.vstack([np.minimum.reduceat(low, starts, 1), np.maximum.reduceat(high, starts, 1)])
    return table, np.pad(boxes, ((0, 0), (0, -len(starts) % WIDTH)), constant_values=np.inf)


@inner
def _append(listed: Array, count: int, first: int, bits: int) -> int:
    while bits:
        listed[np.uint64(count)] = first + lowest(bits)
        count, bits = count + 1, bits & (bits - 1)
    return count


@inner
def _look_at_block(
    base: Record, edges: Array, k: int, reach: float, touch: float, seen: Array
) -> tuple[int, int, int]:
    x, y, radius = base.lidar_x, base.lidar_y, offsets(edges[RADIUS], k, 0.0)
    ax, ay = offsets(edges[AX], k, x), offsets(edges[AY], k, y)
    dx, dy = offsets(edges[BX], k, x) - ax, offsets(edges[BY], k, y) - ay
    square, area = dx * dx + dy * dy, ax * dy - ay * dx
    share = lesser(greater((ax * dx + ay * dy) / (-1e-12 - square), 0.0), 1.0)
    px, py = ax + share * dx, ay + share * dy
    apart, circles, rounding = px * px + py * py, radius > 0, 1e-6 * (abs(ax) + abs(ay))
    # A beam u meets a segment's line at the inverse distance u x ALONG, and meets the segment if
    # u x MIDDLE is no greater in size.
    scale, length = 1.0 / area, abs(dx) + abs(dy)
    narrow = length / (area * (length * 0.500001 + _ALLOWANCE))
    store(seen[MIDDLE_X], k, where(circles, ax, (ax + 0.5 * dx) * narrow))
    store(seen[MIDDLE_Y], k, where(circles, ay, (ay + 0.5 * dy) * narrow))
    store(seen[ALONG_X], k, where(circles, radius * radius, dx * scale))
    store(seen[ALONG_Y], k, dy * scale)
    store(seen[GAP], k, root(apart) - radius - rounding)
    seeing, touching = radius + reach, radius + rounding + touch
    near = (radius * radius < apart) & (apart < seeing * seeing)
    sideways = _EDGE_ON**2 * square < area * area
    return near & sideways, near & circles, apart < touching * touching


@inner
def look(
    base: Record, edges: Array, boxes: Array, blocks: int, reach: float, touch: float, out: Look
) -> None:
    """List the edges within `reach` of a robot's lidar, and those within `touch`."""
    x, y, limit = base.lidar_x, base.lidar_y, max(reach, touch) ** 2
    segments = circles = close = 0
    for first in range(0, blocks, WIDTH):
        dx = greater(offsets(boxes[WEST], first, x), 0.0 - offsets(boxes[EAST], first, x))
        dy = greater(offsets(boxes[SOUTH], first, y), 0.0 - offsets(boxes[NORTH], first, y))
        dx, dy = greater(dx, 0.0), greater(dy, 0.0)
        wanted = dx * dx + dy * dy < limit
        while wanted:
            # Four blocks fill one word, and each word costs a wrongly predicted branch.
            group = lowest(wanted) & ~3
            start, a, b, c = (first + group) * WIDTH, 0, 0, 0
            four, wanted = (wanted >> group) & 15, wanted & ~(15 << group)
            while four:
                shift, four = lowest(four) * WIDTH, four & (four - 1)
                found = _look_at_block(base, edges, start + shift, reach, touch, out.seen)
                a, b, c = a | found[0] << shift, b | found[1] << shift, c | found[2] << shift
            segments = _append(out.listed[SEGMENTS], segments, start, a)
            circles = _append(out.listed[CIRCLES], circles, start, b)
            close = _append(out.listed[CLOSE], close, start, c)
    out.counts[SEGMENTS], out.counts[CIRCLES], out.counts[CLOSE] = segments, circles, close
