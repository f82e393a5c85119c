"""The training loop: act, store, update, and keep the policy that validates best."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch

from covey.control.policy import Policy
from covey.jit import Record
from covey.learn.config import TrainingConfig
from covey.learn.ddpg import Learner
from covey.learn.replay import Replay
from covey.learn.task import AvoidTask
from covey.scenario.policy_file import save_policy

_VALIDATION_STEPS = 300


@dataclass(frozen=True)
class Score:
    """Shares of validation episodes. A policy that only spins arrives in none."""

    arrived: float
    crashed: float

    @property
    def merit(self) -> float:
        """One number to rank policies by; a crash is worse than giving up."""
        return self.arrived - 3 * self.crashed


@dataclass(frozen=True)
class Progress:
    """Where training stands after one step. `score` is set when that step validated."""

    step: int
    seconds: float
    score: Score | None


def validate(policy: Policy, config: TrainingConfig, robot: Record) -> Score:
    """Score `policy` without noise, on worlds that no training run learns from."""
    task = AvoidTask(config, robot, np.random.default_rng([0, 1]))
    limits = np.array([policy.max_speed / 2, policy.max_turn])
    counts = np.zeros(3)
    for _ in range(_VALIDATION_STEPS):
        step = task.step(policy(task.observations) / limits - (1, 0))
        counts += step.arrived.sum(), step.crashed.sum(), step.ended.sum()
    return Score(float(counts[0] / counts[2]), float(counts[1] / counts[2]))


def train(config: TrainingConfig, robot: Record, seed: int, path: Path) -> Iterator[Progress]:
    """Train from nothing, yielding after each step. The best policy so far is always at `path`."""
    # At these sizes a second thread gains little, and loses much when the machine is busy.
    torch.set_num_threads(1)
    started = time.monotonic()
    random = np.random.default_rng([seed, 2])
    task = AvoidTask(config, robot, random)
    learner = Learner(config, seed)
    replay = Replay(config.replay, config.return_steps, config.discount)
    noise, best = np.zeros((task.rows, 2)), -np.inf
    for step in range(1, config.steps + 1):
        remaining = 1 - step / config.steps
        learner.set_pace(0.1 + 0.9 * remaining)
        noise = 0.6 * noise + 0.8 * random.standard_normal(noise.shape)
        observations = task.observations
        spread = config.exploration * (0.25 + 0.75 * remaining)
        actions = (learner.act(observations) + spread * noise).clip(-1, 1)
        replay.add(observations, actions, task.step(actions))
        if len(replay) >= min(10 * config.batch, config.replay):
            for _ in range(config.updates_per_step):
                learner.update(replay.sample(config.batch, random))
        score = None
        if step % config.validate_every == 0 or step == config.steps:
            origin = {"seed": seed, "step": step, "config": config.model_dump(mode="json")}
            policy = learner.export(float(robot["max_speed"]), origin)
            score = validate(policy, config, robot)
            if score.merit > best:
                best = score.merit
                save_policy(replace(policy, training=origin | {"validation": asdict(score)}), path)
        yield Progress(step, time.monotonic() - started, score)
