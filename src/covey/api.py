"""Running missions from Python, with covey's policy and formation law or your own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from covey.control.custom import FormationLaw, Situation
from covey.errors import InputError
from covey.jit import Array
from covey.output import claim_folder
from covey.report.page import write_report
from covey.report.recording import WORDS, Recording
from covey.scenario.fleet import Scenario, load_scenario
from covey.scenario.policy_file import load_policy
from covey.sim.mission import Mission

__all__ = ["FormationLaw", "InputError", "Run", "Scenario", "Situation", "load", "run"]


class _OwnActor(NamedTuple):
    function: Callable[[Array], Array]
    period: float

    def __call__(self, observations: Array) -> Array:
        commands = np.asarray(self.function(observations), float)
        if commands.shape != (len(observations), 2):
            raise ValueError(
                f"a policy should return ({len(observations)}, 2), not {commands.shape}"
            )
        return commands


@dataclass(frozen=True)
class Run:
    """A finished mission. Arrays have a row for each time, and a column for each robot."""

    recording: Recording

    @property
    def result(self) -> dict[str, Any]:
        """What `result.json` holds, such as `outcome`, `time` and `contacts`."""
        return self.recording.result

    @property
    def names(self) -> tuple[str, ...]:
        """The robots."""
        return self.recording.scenario.names

    @property
    def times(self) -> Array:
        """Seconds, (times,)."""
        return self.recording.times

    @property
    def poses(self) -> Array:
        """True x, y and yaw, (times, robots, 3)."""
        return np.stack([self[name] for name in ("x", "y", "yaw")], -1)

    def __getitem__(self, column: str) -> Array:
        """Return a column of `trajectory.csv`, such as `error`, `clearance` or `mode`."""
        values = self.recording.samples[column]
        return np.array(WORDS[column])[values] if column in WORDS else np.array(values)

    def save(self, folder: str | Path, force: bool = False) -> Path:
        """Write the run's folder, and return its report's path."""
        self.recording.save(
            claim_folder(Path(folder), "", force, also=self.recording.scenario.outputs)
        )
        return write_report(Path(folder))


def load(scenario: str | Path, changes: Sequence[str] = ()) -> Scenario:
    """Read a scenario file or a shipped one, with changes such as `faults.radio_loss=0.3`."""
    return load_scenario(scenario, [changes] if isinstance(changes, str) else changes)


def run(
    scenario: Scenario | str | Path,
    *,
    seed: int = 0,
    stack: str = "safe",
    policy: Callable[[Array], Array] | str | Path | None = None,
    law: FormationLaw | None = None,
) -> Run:
    """Run one mission in the built-in simulator.

    `policy` is a policy file, or a function from observations (rows, 28) to speeds and turn rates
    (rows, 2), asked every `policy.period` seconds or else five times a second. `law` replaces the
    formation law. Under the safe stack, both still pass through the safety filter.
    """
    loaded = scenario if isinstance(scenario, Scenario) else load(scenario)
    if law and loaded.file.formation.law != "iec":
        raise InputError(f"{loaded.path}: formation.law: a law of your own needs iec's slots")
    if callable(policy):
        mission = Mission(loaded, _OwnActor(policy, getattr(policy, "period", 0.2)), stack, seed)
    else:
        mission = Mission(loaded, load_policy(Path(policy) if policy else None), stack, seed)
    mission.params = mission.params._replace(law=law)
    return Run(mission.run())
