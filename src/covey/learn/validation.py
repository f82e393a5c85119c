"""Scoring a policy without noise, on episodes that no run learns from."""

import copy
from typing import NamedTuple

import numpy as np

from covey.control.policy import Policy
from covey.jit import Record
from covey.learn.arena import ArenaTask
from covey.learn.config import TrainingConfig
from covey.learn.task import AvoidTask

TASKS = {"avoid": AvoidTask, "paper": ArenaTask}
_WORLDS, _STEPS = {"avoid": 18, "paper": 24}, {"avoid": 190, "paper": 400}


class Score(NamedTuple):
    """Shares of validation episodes. A policy that only spins arrives in none."""

    arrived: float
    crashed: float

    @property
    def merit(self) -> float:
        """One number to rank policies by; a crash is worse than giving up, unless all give up."""
        return self.arrived * (1 - self.crashed) ** 3


class Validation:
    """The same starts, goals and noise for every policy."""

    def __init__(self, config: TrainingConfig, robot: Record, actor: Policy) -> None:
        self._steps = _STEPS[config.task]
        self._task = TASKS[config.task](config, robot, actor, _WORLDS[config.task], (0, 1))

    def score(self, policy: Policy) -> Score:
        """Return how `policy` does."""
        task, counts = copy.deepcopy(self._task), np.zeros(3)
        for _ in range(self._steps):
            step = task.step(policy.actions(task.observations))
            counts += step.arrived.sum(), step.crashed.sum(), step.ended.sum()
        return Score(*(counts[:2] / max(counts[2], 1)).tolist())
