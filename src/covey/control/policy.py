"""The DDPG actor, run without torch."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from covey.jit import Array, compiled

# An episode of practice ends this near its goal, or after this many seconds.
GOAL_RADIUS, PATIENCE = 0.2, 30.0


class Actor(Protocol):
    """Anything that maps observations (rows, 28) to commands (rows, 2)."""

    @property
    def period(self) -> float:
        """Seconds for which a command is held."""

    def __call__(self, observations: Array) -> Array:
        """Return speed and turn rate for each row."""


@dataclass(frozen=True)
class Policy:
    """A ReLU network with two outputs: v = max_speed (1 + tanh a) / 2 and w = max_turn tanh b.

    `weights[k]` is (inputs, outputs), float32. The network sees (observation - shift) * scale.
    """

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    shift: Array
    scale: Array
    max_speed: float
    max_turn: float
    period: float
    training: dict[str, Any] = field(default_factory=dict)

    def __call__(self, observations: Array) -> Array:
        """Return commands (rows, 2) for observations (rows, 28)."""
        return to_command(self.actions(observations), self.max_speed, self.max_turn)

    def actions(self, observations: Array) -> Array:
        """Return the same as shares of their ranges, in [-1, 1]."""
        signal = ((observations - self.shift) * self.scale).astype(np.float32)
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            signal = dense(signal, weight, bias, layer > 0)
        return np.tanh(signal)


def to_command(actions: Array, max_speed: float, max_turn: float) -> Array:
    """Map actions in [-1, 1] (rows, 2) to speed and turn rate."""
    command = np.multiply(actions, max_turn, dtype=float)
    command[:, 0] = np.add(actions[:, 0], 1, dtype=float) * (max_speed / 2)
    return command


def wander(noise: Array, random: np.random.Generator) -> Array:
    """Return the next step of exploration noise, which has unit deviation and changes slowly."""
    return 0.6 * noise + 0.8 * random.standard_normal(noise.shape)


@compiled
def dense(inputs: Array, weight: Array, bias: Array, rectify: bool) -> Array:
    """Apply one layer; if `rectify`, to the ReLU of its inputs."""
    # Not BLAS: this skips the many inputs that ReLU silences, starts no threads, and gives a
    # row the same bits whatever else is in the batch.
    outputs = np.empty((inputs.shape[0], bias.size), np.float32)
    for row in range(inputs.shape[0]):
        for j in range(bias.size):
            outputs[row, j] = bias[j]
        for i in range(inputs.shape[1]):
            value = inputs[row, i]
            if value > 0 or not rectify:
                for j in range(bias.size):
                    outputs[row, j] += value * weight[i, j]
    return outputs
