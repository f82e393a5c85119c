"""Geometry in the plane."""

import math

import numpy as np

from covey.jit import compiled


@compiled
def norm(x: float, y: float) -> float:
    """Return the length of a vector; several times quicker than `math.hypot`."""
    return math.sqrt(x * x + y * y)


@compiled
def clamp(value: float, low: float, high: float) -> float:
    """Return the nearest number to `value` in [low, high]."""
    return min(max(value, low), high)


@compiled
def wrap(angle: float) -> float:
    """Return the same direction in [-pi, pi)."""
    return angle - math.tau * np.floor(angle / math.tau + 0.5)


@compiled
def rotate(x: float, y: float, angle: float) -> tuple[float, float]:
    """Turn a vector anticlockwise."""
    cos, sin = math.cos(angle), math.sin(angle)
    return cos * x - sin * y, sin * x + cos * y


@compiled
def segment_distance(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    """Return the distance from a point to the segment a-b, which may have no length."""
    dx, dy = bx - ax, by - ay
    along = clamp(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy + 1e-18), 0.0, 1.0)
    return norm(x - ax - along * dx, y - ay - along * dy)


@compiled
def box_offset(x: float, y: float, back: float, front: float, side: float) -> tuple[float, float]:
    """Return the vector to a point from the nearest point of [back, front] x [-side, side]."""
    return x - clamp(x, back, front), y - clamp(y, -side, side)
