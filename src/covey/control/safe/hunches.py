"""A straight wall whose end has not been seen probably goes on, the farther the longer it is.

Without this guess every wall seems to end just out of sight, and a robot follows it for ever
rather than go a little out of its way to an end that it has seen. A guess only adds cost, and stays
until that floor is seen, so that routes do not dither.
"""

from covey.control.plane import norm
from covey.control.safe.memory import GUESSED, SEEN, SIZE, cell_of
from covey.jit import Record, compiled

# In cells: the shortest wall worth extending, the longest extension, and how far to look for walls.
_EVIDENCE, _LONGEST, _RADIUS = 10, 120, 160
_EDGE = 8


@compiled
def _inside(u: float, v: float) -> bool:
    return min(u, v) >= _EDGE and max(u, v) < SIZE - _EDGE


@compiled
def _centroid(memory: Record, i: int, j: int, reach: int) -> tuple[float, float, int]:
    """Return the mean of the occupied cells about (i, j), from there, and their number."""
    u, v, count = 0.0, 0.0, 0
    for a in range(-reach, reach + 1):
        for b in range(-reach, reach + 1):
            if memory.spots[i + a, j + b].evidence:
                u, v, count = u + a, v + b, count + 1
    return u / max(count, 1), v / max(count, 1), count


@compiled
def _wall_behind(memory: Record, i: int, j: int) -> tuple[float, float]:
    """Return the vector along a wall to its end at (i, j), in cells; zero if that is no end."""
    for reach in (2, 6):
        u, v, _ = _centroid(memory, i, j, reach)
        if norm(u, v) < 0.35 * reach:
            return 0.0, 0.0
    while norm(u, v) < _LONGEST:
        stretch = 1 + 3 / norm(u, v)
        a, b = round(u * stretch), round(v * stretch)
        if not _inside(i + a, j + b):
            break
        du, dv, count = _centroid(memory, i + a, j + b, 1)
        if count == 0 or norm(a + du, b + dv) < norm(u, v) + 1:
            break
        u, v = a + du, b + dv
    return -u, -v


@compiled
def _extend(memory: Record, i: int, j: int, u: float, v: float) -> None:
    """Draw a wall on from (i, j) until seen floor, two cells thick so no diagonal slips through."""
    length, floor = norm(u, v), memory.floor
    for step in range(min(int(2 * length), _LONGEST)):
        a, b = round(i + step * u / length), round(j + step * v / length)
        if not _inside(a, b):
            return
        across_a, across_b = round(-2 * v / length), round(2 * u / length)
        left, right = floor[a + across_a, b + across_b], floor[a - across_a, b - across_b]
        if left == SEEN and right == SEEN:
            return
        for k in range(4):
            floor[a + k % 2, b + k // 2] = max(floor[a + k % 2, b + k // 2], GUESSED)


@compiled
def guess_walls(memory: Record, x: float, y: float) -> None:
    """Mark as `GUESSED` the unseen floor that walls about (x, y) run into."""
    middle_i, middle_j = cell_of(memory, x, y)
    for i in range(max(middle_i - _RADIUS, _EDGE), min(middle_i + _RADIUS, SIZE - _EDGE)):
        for j in range(max(middle_j - _RADIUS, _EDGE), min(middle_j + _RADIUS, SIZE - _EDGE)):
            if memory.spots[i, j].evidence:
                u, v = _wall_behind(memory, i, j)
                if norm(u, v) >= _EVIDENCE:
                    _extend(memory, i, j, u, v)
