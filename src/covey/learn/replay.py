"""A learner's private store of experience, kept as n-step transitions."""

from collections import deque
from typing import NamedTuple

import numpy as np

from covey.control.observation import SIZE
from covey.jit import Array
from covey.learn.task import Step, mirrored


class Batch(NamedTuple):
    """Transitions whose target is `reward + weight * Q(reached)`."""

    observation: Array
    action: Array
    reward: Array
    weight: Array
    reached: Array


class Replay:
    """A ring of transitions, fed one step of all rows at a time."""

    def __init__(self, capacity: int, return_steps: int, discount: float) -> None:
        widths = ((SIZE,), (2,), (), (), (SIZE,))
        self._store = Batch(*(np.zeros((capacity, *width), np.float32) for width in widths))
        self._recent: deque[tuple[Array, Array, Step]] = deque(maxlen=return_steps)
        self._capacity, self._discount, self._added = capacity, discount, 0

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, observations: Array, actions: Array, step: Step) -> None:
        """Record one step. A time limit cuts a return short but is not a terminal state."""
        self._recent.append((observations, actions, step))
        if len(self._recent) != self._recent.maxlen:
            return
        rows = len(observations)
        reward, weight, running = np.zeros(rows), np.ones(rows), np.ones(rows, bool)
        reached = np.empty_like(observations)
        for _, _, later in self._recent:
            reward += running * weight * later.reward
            weight[running] *= self._discount * ~(later.arrived | later.crashed)[running]
            reached[running] = later.reached[running]
            running &= ~later.ended
        places = (self._added + np.arange(rows)) % self._capacity
        values = (*self._recent[0][:2], reward, weight, reached)
        for column, value in zip(self._store, values, strict=True):
            column[places] = value
        self._added += rows

    def sample(self, size: int, random: np.random.Generator) -> Batch:
        """Draw transitions. Half are mirrored, since the robot is symmetric."""
        places = random.integers(len(self), size=size)
        batch = Batch(*(column[places] for column in self._store))
        half = slice(size // 2)
        batch.observation[half] = mirrored(batch.observation[half])
        batch.reached[half] = mirrored(batch.reached[half])
        batch.action[half, 1] *= -1
        return batch
