"""Named formation shapes. Offsets are from the leader, with x forward and y to the left."""

import math

import numpy as np

from covey.control.plane import rotate
from covey.jit import Array, Record, compiled, uncompiled

DEFAULT_SPACING = 1.25
# A shape travels in messages as its place in this list. The first is the scenario's own.
SHAPES = ("scenario", "square", "line", "column", "wedge", "circle")
_SQUARE, _LINE, _COLUMN, _WEDGE, _CIRCLE = range(1, 6)


@compiled
def _unit_offset(shape: int, count: int, k: int) -> tuple[float, float]:
    if shape == _SQUARE:
        rank, file = divmod(k, math.ceil(math.sqrt(count)))
        return float(-rank), float(-file)
    if shape == _LINE:
        return 0.0, float(-k)
    if shape == _COLUMN:
        return float(-k), 0.0
    if shape == _WEDGE:
        x = -((k + 1) // 2) * math.sqrt(0.5)
        return x, x if k % 2 else -x
    radius, angle = 0.5 / math.sin(math.pi / max(count, 2)), -k * math.tau / count
    return radius * (math.cos(angle) - 1), radius * math.sin(angle)


def shape_offsets(shape: str, count: int, spacing: float) -> Array:
    """Return (count, 2) offsets in which neighbours are `spacing` apart."""
    return (
        np.array([uncompiled(_unit_offset)(SHAPES.index(shape), count, k) for k in range(count)])
        * spacing
    )


@compiled
def slot_offset(settings: Record, anchor: Record, k: int, heading: float) -> tuple[float, float]:
    """Return slot k's offset in the shape that the leader has ordered, turned by `heading`."""
    shape, spacing, count = int(anchor.shape), anchor.spacing, settings.robots
    # Other shapes close up by leaving out their last slots.
    if k < anchor.members < count and (shape == _CIRCLE or (shape == 0 and settings.circle)):
        shape, spacing, count = _CIRCLE, spacing if shape else settings.circle, int(anchor.members)
    if shape == 0:
        return rotate(settings.offsets[k, 0], settings.offsets[k, 1], heading)
    x, y = _unit_offset(shape, count, k)
    return rotate(spacing * x, spacing * y, heading)
