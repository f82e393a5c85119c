"""Where to look next: the edge of the known floor that is near, wide, and nobody else's."""

import math

from covey.control.explore.chart import is_charted
from covey.control.explore.tiles import is_wall
from covey.control.formation import LINK_TIMEOUT
from covey.control.plane import norm
from covey.control.safe.memory import CELL
from covey.jit import Array, Record, Records, compiled

# Less unknown floor than this, in square metres, is not worth a visit.
_WORTHWHILE = 0.15
_RAYS, _DEPTH = 24, 30
# All in metres of driving: what the widest view is worth, and staying with a choice.
_VIEW, _LOYALTY = 4.0, 1.5
# And what it costs that a teammate is bound for the same place, or is nearer to it.
_TAKEN, _THEIRS = 12.0, 1.0
BEST_BONUS = _VIEW + _LOYALTY


@compiled
def in_bounds(settings: Record, chart: Record, i: int, j: int) -> bool:
    """Return whether a cell is to be explored."""
    x, y, bounds = chart.x + (i + 0.5) * CELL, chart.y + (j + 0.5) * CELL, settings.bounds
    return bounds[0] < x < bounds[2] and bounds[1] < y < bounds[3] and is_charted(i, j)


@compiled
def unknown_in_view(settings: Record, chart: Record, i: int, j: int) -> float:
    """Return the square metres that a free cell may reveal; none unless it borders on them."""
    borders = False
    for a, b in ((i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)):
        borders |= chart.cells[a, b] == 0 and in_bounds(settings, chart, a, b)
    if not borders:
        return 0.0
    total = 0
    for ray in range(_RAYS):
        cos, sin = math.cos(ray * math.tau / _RAYS), math.sin(ray * math.tau / _RAYS)
        entered = False
        for step in range(1, _DEPTH):
            a, b = int(i + 0.5 + step * cos), int(j + 0.5 + step * sin)
            count = chart.cells[a, b]
            if is_wall(count) or (count and (entered or step > 3)):
                break
            if not in_bounds(settings, chart, a, b):
                break
            total, entered = total + step * (count == 0), entered or count == 0
    area = total * CELL * CELL * math.tau / _RAYS
    return area if area >= _WORTHWHILE else 0.0


@compiled
def bonus(state: Record, heard: Records, ages: Array, x: float, y: float, area: float) -> float:
    """Return how many metres farther a frontier may be than another, and still be better."""
    errand = state.explorer.errand
    worth = _VIEW * min(math.sqrt(area / 12), 1.0)
    worth += _LOYALTY * (state.explorer.seeking and norm(x - errand[0], y - errand[1]) < 1.5)
    mine, lead = norm(x - state.x, y - state.y), 0.0
    for j in range(len(heard)):
        other = heard[j]
        if ages[j] < 3 * LINK_TIMEOUT and other.seeking:
            theirs = norm(x - other.x, y - other.y)
            # Of two that want the same place, the farther gives it up.
            share = 1.0 if theirs < mine else 0.3
            worth -= (
                share * _TAKEN * max(1 - norm(x - other.errand[0], y - other.errand[1]) / 6, 0.0)
            )
            lead = max(lead, mine - theirs)
    return worth - _THEIRS * min(lead, 8.0)
