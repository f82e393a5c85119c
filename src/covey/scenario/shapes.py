"""Named formation shapes. Offsets are from the leader, with x forward and y to the left."""

import math

import numpy as np

from covey.jit import Array

DEFAULT_SPACING = 1.25


def shape_offsets(shape: str, count: int, spacing: float) -> Array:
    """Return (count, 2) offsets in which neighbours are `spacing` apart."""
    k = np.arange(count)
    if shape == "square":
        rank, file = np.divmod(k, math.ceil(math.sqrt(count)))
        x, y = -rank, -file
    elif shape == "line":
        x, y = 0 * k, -k
    elif shape == "column":
        x, y = -k, 0 * k
    elif shape == "wedge":
        x = -((k + 1) // 2) * math.sqrt(0.5)
        y = np.where(k % 2, x, -x)
    else:
        radius = 0.5 / math.sin(math.pi / max(count, 2))
        angle = -k * math.tau / count
        x, y = radius * (np.cos(angle) - 1), radius * np.sin(angle)
    offsets: Array = spacing * np.column_stack([x, y]).astype(float)
    return offsets
