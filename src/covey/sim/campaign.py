"""Runs many missions, on several cores."""

import multiprocessing
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from covey.control.policy import Actor
from covey.errors import InputError
from covey.lifetime import die_with_parent
from covey.scenario.fleet import Scenario, load_scenario
from covey.sim.mission import Mission


@dataclass(frozen=True)
class Trial:
    """One mission to run. `name` is its folder, and `group` its row in the summary."""

    name: str
    group: str
    scenario: Scenario
    seed: int


def plan(names: list[str], seed: int, runs: int, changes: list[str]) -> list[Trial]:
    """Read every scenario, or folder of them, before any is run."""
    trials: dict[str, Trial] = {}
    for name in names:
        files = sorted(map(str, Path(name).glob("*.y*ml"))) if Path(name).is_dir() else []
        for file in files or [name]:
            scenario = load_scenario(file, changes)
            path = scenario.path
            group = path.resolve().parent.name if files or Path(name).is_file() else path.stem
            for run in range(seed, seed + runs):
                label = path.stem if runs == 1 else f"{path.stem}-{run}"
                if label in trials:
                    other = trials[label].scenario.path
                    raise InputError(f"{path}: its results would overwrite those of {other}")
                trials[label] = Trial(label, group, scenario, run)
    return list(trials.values())


Outcome = dict[str, Any] | InputError


@dataclass(frozen=True)
class Campaign:
    """How missions are run, and where their results go."""

    actor: Actor
    stack: str
    folder: Path
    trajectories: bool

    @contextmanager
    def run(self, trials: list[Trial], jobs: int) -> Iterator[Iterator[tuple[Trial, Outcome]]]:
        """Give the trials' results in order. One bad world does not stop the others."""
        # Compile, or load compiled code, once here rather than in every worker.
        with suppress(InputError):
            self._mission(trials[0]).step()
        context = multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(min(jobs, len(trials)), context, _adopt, (self, trials))
        try:
            yield zip(trials, pool.map(_work, range(len(trials))), strict=True)
        finally:
            pool.shutdown(cancel_futures=True)

    def _mission(self, trial: Trial) -> Mission:
        return Mission(trial.scenario, self.actor, self.stack, trial.seed)

    def run_one(self, trial: Trial) -> Outcome:
        """Run and save one mission."""
        try:
            recording = self._mission(trial).run()
        except InputError as error:
            return error
        recording.save(self.folder / trial.name, self.trajectories)
        return recording.result


# Inherited by each worker, so that neither the policy nor the scenarios are sent with every task.
_adopted: list[tuple[Campaign, list[Trial]]] = []


def _adopt(campaign: Campaign, trials: list[Trial]) -> None:
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _adopted.append((campaign, trials))


def _work(index: int) -> Outcome:
    campaign, trials = _adopted[0]
    return campaign.run_one(trials[index])
