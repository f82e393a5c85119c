"""The paper's convolutional network, run without torch."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from covey.control.leaderless.picture import PIXELS, draw
from covey.control.policy import dense
from covey.jit import Array, Records, compiled

# Each filter's side, stride and padding, and its channels in and out.
FILTERS = ((8, 4, 1, 1, 32), (4, 2, 0, 32, 16), (3, 1, 0, 16, 16))
HEAD = (146, 32, 2)
SHAPES = (*((k, k, a, b) for k, _, _, a, b in FILTERS), HEAD[:2], HEAD[1:])


@dataclass(frozen=True)
class Imitator:
    """From a `VIEW` to left and right wheel speeds, as shares of the commanded speed.

    Unless `plain`, its answer is averaged with that for the mirror image, so it favours no side.
    """

    weights: tuple[Array, ...]  # with the `SHAPES`, float32
    biases: tuple[Array, ...]
    plain: bool
    spacings: tuple[float, float]  # the least and greatest that it was trained for
    training: dict[str, Any] = field(default_factory=dict)

    def __call__(self, views: Records) -> Array:
        """Return (rows, 2)."""
        sides = (1.0,) if self.plain else (1.0, -1.0)
        features = np.empty((len(sides), len(views), HEAD[0]), np.float32)
        for side, out in zip(sides, features, strict=True):
            _features(views, self.plain, side, self.weights[:3], self.biases[:3], out)
        hidden = dense(features.reshape(-1, HEAD[0]), self.weights[3], self.biases[3], False)
        wheels = dense(hidden, self.weights[4], self.biases[4], True).reshape(len(sides), -1, 2)
        return wheels[0] if self.plain else (wheels[0] + wheels[1, :, ::-1]) / 2


@compiled
def _convolve(image: Array, weight: Array, bias: Array, stride: int, padding: int) -> Array:
    """Each positive input is spread to its outputs, since most are not."""
    side, (size, _, inputs, outputs) = len(image), weight.shape
    count = (side + 2 * padding - size) // stride + 1
    result = np.empty((count, count, outputs), np.float32)
    for k in range(count * count):
        for channel in range(outputs):
            result[k // count, k % count, channel] = bias[channel]
    for i in range(side):
        for j in range(side):
            for source in range(inputs):
                value = image[i, j, source]
                if value <= 0:
                    continue
                u, v = i + padding, j + padding
                for a in range(max((u - size) // stride + 1, 0), min(u // stride + 1, count)):
                    for b in range(max((v - size) // stride + 1, 0), min(v // stride + 1, count)):
                        row, out = weight[u - a * stride, v - b * stride, source], result[a, b]
                        for channel in range(outputs):
                            out[channel] += value * row[channel]
    return result


@compiled
def _features(
    views: Records,
    plain: bool,
    side: float,
    weights: tuple[Array, ...],
    biases: tuple[Array, ...],
    features: Array,
) -> None:
    for row in range(len(views)):
        signal = np.zeros((PIXELS, PIXELS, 1), np.float32)
        draw(views[row], plain, side, signal.reshape(PIXELS, PIXELS))
        for layer in range(len(FILTERS)):
            signal = _convolve(
                signal, weights[layer], biases[layer], FILTERS[layer][1], FILTERS[layer][2]
            )
        flat = signal.ravel()
        for k in range(len(flat)):
            features[row, k] = max(flat[k], 0.0)
        features[row, -2], features[row, -1] = side * views[row].extras[0], views[row].extras[1]
