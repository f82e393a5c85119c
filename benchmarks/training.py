"""Seconds of training until one robot crosses 90% of unseen clutter, beside Stable-Baselines3.

All learn the same task with the same 3 x 500 actor. The clock starts after imports, includes making
the worlds, and stops while a policy is being scored.
"""

import math
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch

from covey.control.policy import Policy
from covey.learn.config import TrainingConfig
from covey.learn.crossing import Crossing
from covey.learn.networks import use_threads
from covey.learn.peers import Peers
from covey.learn.task import AvoidTask, blank_policy
from covey.scenario.profiles import load_profile

sys.path.append(str(Path(__file__).parent.parent / "examples"))

SEEDS, WORLDS, PATIENCE = range(5), range(400_000, 400_060), 45.0
Run = Iterator[Callable[[], Policy]]


def covey(seed: int) -> Run:
    """Train as `covey train` does, yielding a way to get the policy after every few steps."""
    config, robot = TrainingConfig(), load_profile("waffle_pi")
    actor = blank_policy(config, robot)
    task = AvoidTask(config, robot, actor, config.worlds * config.learners, (seed, 2, 0))
    peers = Peers(config, actor, range(config.learners), config.rows, seed, torch.device("cpu"))
    while True:
        actions = peers.act(observations := task.observations)
        peers.learn(observations, actions, task.step(actions))
        yield peers.learners.export


def baseline(name: str, seed: int) -> Run:
    """Train as the example does."""
    from stable_baselines import export, make_model

    model = make_model(name, seed)
    while True:
        model.learn(10 * model.n_envs, reset_num_timesteps=not model.num_timesteps)
        yield partial(export, model)


def seconds_to_success(run: Run, crossing: Crossing) -> float:
    """Score the policy whenever the time has grown by a fifth."""
    spent, due = 0.0, 2.0
    while spent < PATIENCE:
        began = time.perf_counter()
        export = next(run)
        spent += time.perf_counter() - began
        if spent >= due:
            due = 1.2 * spent
            if crossing.success(export(), give_up_below=0.9) >= 0.9:
                return spent
    return math.inf


def beside_stable_baselines(_folder: Path) -> Iterator[str]:
    """Time each learner on every core that this process may use."""
    use_threads(len(os.sched_getaffinity(0)))
    crossing = Crossing(WORLDS)
    for name in ("covey", "td3", "ddpg"):
        start = covey if name == "covey" else partial(baseline, name)
        next(start(0))
        times = [seconds_to_success(start(seed), crossing) for seed in SEEDS]
        yield f"{name}: median {statistics.median(times):.1f} s of " + ", ".join(
            f"{t:.1f}" for t in times
        )
