"""The lidar. Opposite beams share a line, and each edge is tried against sixteen lines at once."""

import math
import statistics

import numpy as np

from covey.jit import Array, Record, Records, inner, layout
from covey.sim.edges import ALONG_X, ALONG_Y, CIRCLES, MIDDLE_X, MIDDLE_Y, SEGMENTS, Look
from covey.sim.lanes import WIDTH, Lanes, fill, greater, lesser, load, root, store, where
from covey.sim.noise import random_bits

LIDAR = layout(
    period=float,
    range_min=float,
    range_max=float,
    noise=float,
    dropout=float,
    gaps=float,  # the chance that a scan is followed by a gap of up to gap_length
    gap_length=float,
)

# Noise is read from a random place in shuffled quantiles. The normal ones end at four deviations.
_DRAWS = 2**14
_ORDER = np.resize(np.random.RandomState(0).permutation(_DRAWS), _DRAWS + WIDTH)
_UNIFORM = ((_ORDER + 0.5) / _DRAWS).astype(np.float32)
_NORMAL = np.array(list(map(statistics.NormalDist().inv_cdf, _UNIFORM.tolist())), np.float32)


def beam_lines(beams: int) -> Array:
    """Return rows of the lines' cosines and sines, and two of room for their readings."""
    count = beams if beams % 2 else beams // 2
    angles = np.arange(count + -count % WIDTH) * math.tau / beams
    return np.array([np.cos(angles), np.sin(angles), 0 * angles, 0 * angles], np.float32)


@inner
def _add_teammates(robot: Record, lidar: Record, bases: Records, me: int, look: Look) -> None:
    seen, count, radius = look.seen, look.counts[CIRCLES], robot.turret_radius
    for k in range(len(bases)):
        dx, dy = bases[k].lidar_x - bases[me].lidar_x, bases[k].lidar_y - bases[me].lidar_y
        column = np.uint64(seen.shape[1] - 1 - k)
        seen[MIDDLE_X, column], seen[MIDDLE_Y, column], seen[ALONG_X, column] = dx, dy, radius**2
        look.listed[CIRCLES, np.uint64(count)] = column
        square = dx * dx + dy * dy
        count += (square > radius**2) & (square < (lidar.range_max + radius) ** 2)
    look.counts[CIRCLES] = count


@inner
def _cast(ux: Lanes, uy: Lanes, look: Look) -> tuple[Lanes, Lanes]:
    """Return the distances along the unit vectors (ux, uy), and the opposite way."""
    seen = look.seen
    most = least = fill(0.0)
    for n in range(look.counts[SEGMENTS]):
        k = look.listed[SEGMENTS, n]
        inverse = ux * seen[ALONG_Y, k] - uy * seen[ALONG_X, k]
        hit = abs(ux * seen[MIDDLE_Y, k] - uy * seen[MIDDLE_X, k]) <= abs(inverse)
        inverse = where(hit, inverse, 0.0)
        most, least = greater(most, inverse), lesser(least, inverse)
    ahead, behind = 1.0 / most, 1.0 / abs(least)
    for n in range(look.counts[CIRCLES]):
        k = look.listed[CIRCLES, n]
        x, y = seen[MIDDLE_X, k], seen[MIDDLE_Y, k]
        along, across = ux * x + uy * y, ux * y - uy * x
        distance = abs(along) - root(seen[ALONG_X, k] - across * across)
        ahead = lesser(ahead, where(along > 0, distance, math.inf))
        behind = lesser(behind, where(along > 0, math.inf, distance))
    return ahead, behind


@inner
def _errors(lidar: Record, bits: np.int64) -> Lanes:
    """Return what noise adds to sixteen readings; one that drops out gets far too short."""
    kept = lidar.dropout <= load(_UNIFORM, bits >> 16 & (_DRAWS - 1))
    return where(kept, lidar.noise * load(_NORMAL, bits & (_DRAWS - 1)), -math.inf)


@inner
def _reading(lidar: Record, true: Lanes, errors: Lanes) -> Lanes:
    return where((true <= lidar.range_max) & (lidar.range_min <= true + errors), true + errors, 0.0)


@inner
def scan(
    robot: Record, lidar: Record, bases: Records, me: int, look: Look, lines: Array, ranges: Array
) -> None:
    """Fill `ranges` for robot `me`, anticlockwise from straight ahead. No return reads 0."""
    base = bases[me]
    _add_teammates(robot, lidar, bases, me, look)
    for k in range(0, lines.shape[1], WIDTH):
        bits, cos, sin = np.int64(random_bits(base)), load(lines[0], k), load(lines[1], k)
        errors = _errors(lidar, bits), _errors(lidar, bits >> 32)
        ahead, behind = _cast(
            cos * base.cos - sin * base.sin, cos * base.sin + sin * base.cos, look
        )
        store(lines[2], k, _reading(lidar, ahead, errors[0]))
        store(lines[3], k, _reading(lidar, behind, errors[1]))
    count = np.uint64(len(ranges) if len(ranges) % 2 else len(ranges) // 2)
    for k in range(count):
        ranges[k] = lines[2, k]
    for k in range(np.uint64(len(ranges)) - count):
        ranges[count + k] = lines[3, k]
