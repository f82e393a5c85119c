"""The keys of a training configuration."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from covey.assets import find, shipped
from covey.errors import InputError, suggest
from covey.learn.imitation_config import ImitationConfig
from covey.scenario.schema import GRAPHS, VERSION, Family, Version
from covey.scenario.yaml_file import (
    Fraction,
    NonNegative,
    Positive,
    Section,
    Whole,
    changed,
    read_model,
)

MAX_LEARNERS = 64
_MAX_TRANSITIONS = 2 * 10**7

Count = Annotated[Whole, Field(ge=1, le=10**8)]
Widths = Annotated[tuple[Annotated[Whole, Field(ge=1, le=4096)], ...], Field(max_length=16)]


def _graph(value: object) -> object:
    names = [*GRAPHS, "none"]
    if isinstance(value, str):
        if value not in names:
            raise ValueError(f"unknown graph {value!r:.60}; {suggest(value, names)}")
    elif not isinstance(value, list | tuple) or not all(
        isinstance(edge, list | tuple) and [type(end) for end in edge] == [int, int]
        for edge in value
    ):
        raise ValueError(f"should be {', '.join(names)}, or a list of pairs of learners' numbers")
    return value


class Reward(Section):
    """What a step of the `avoid` task earns."""

    progress: NonNegative = 6.0  # per metre toward the goal
    arrival: NonNegative = 1.0
    contact: NonNegative = 8.0
    crowding: NonNegative = 1.2  # at no clearance, falling to nothing at `comfort`
    comfort: Positive = 0.2
    swerving: NonNegative = 0.12  # per squared change of turn rate
    idling: NonNegative = 0.1  # at rest, falling to nothing at half speed
    intervention: NonNegative = 0.5  # for a step that the safety filter overrules throughout


class Consensus(Section):
    """Who mixes weights with whom, and how often."""

    graph: Annotated[str | tuple[tuple[int, int], ...], BeforeValidator(_graph)] = "complete"
    weight: Positive | None = None  # of every edge; by default Metropolis weights
    every: Count = 10  # steps


class TrainingConfig(Section):
    """A whole training run. Sizes are those of each learner."""

    version: Version = VERSION
    model: str = "waffle_pi"
    task: Literal["avoid", "paper"] = "avoid"
    families: tuple[Family, ...] = ("clutter", "clutter", "unexpected", "posts", "posts", "doors")
    scenarios: Annotated[tuple[str, ...], Field(max_length=1000)] = ()
    learners: Annotated[Whole, Field(ge=1, le=MAX_LEARNERS)] = 4
    consensus: Consensus = Field(default_factory=Consensus)
    worlds: Annotated[Whole, Field(ge=1, le=4096)] = 9
    robots: Annotated[Whole, Field(ge=1, le=16)] = 4  # in each world
    steps: Count = 4000  # of each robot
    updates_per_step: Annotated[Positive, Field(le=1000)] = 3.0
    warm_up: Count = 600  # transitions before the first update
    validate_every: Count = 500
    actor: Annotated[Widths, Field(min_length=1)] = (500, 500, 500)
    critic: Annotated[Widths, Field(min_length=1)] = (128, 128, 128)
    critic_state: Widths = ()  # layers that see only the observation,
    critic_action: Widths = ()  # or only the action, ahead of `critic`
    max_turn: Positive = 1.2
    actor_rate: Positive = 1e-3
    critic_rate: Positive = 3e-3
    final_rate: Fraction = 0.02  # the share of both that is left at the last step
    actor_delay: Annotated[Whole, Field(ge=1, le=100)] = 3
    saturation_penalty: NonNegative = 0.05
    discount: Annotated[Fraction, Field(lt=1)] = 0.97
    return_steps: Annotated[Whole, Field(ge=1, le=32)] = 5
    target_rate: Annotated[Fraction, Field(gt=0)] = 0.12
    batch: Annotated[Whole, Field(ge=1, le=65536)] = 64
    replay: Count = 100_000
    mirror: bool = True
    exploration: NonNegative = 0.4
    reward: Reward = Field(default_factory=Reward)

    @property
    def rows(self) -> int:
        """Robots that feed each learner."""
        return self.worlds * self.robots

    @model_validator(mode="after")
    def _fits(self) -> "TrainingConfig":
        if not (self.families or self.scenarios):
            raise ValueError("families: give at least one, or scenarios")
        if self.replay < (least := self.warm_up + (self.return_steps + 1) * self.rows):
            raise ValueError(f"replay: should hold at least {least} transitions")
        if self.replay * self.learners > _MAX_TRANSITIONS:
            raise ValueError(f"replay: all learners together may hold {_MAX_TRANSITIONS:,}")
        if self.task == "paper" and self.robots > 1:
            raise ValueError("robots: the paper's task has one robot in each world")
        return self

    @model_validator(mode="before")
    @classmethod
    def _own_worlds_replace_families(cls, value: object) -> object:
        if isinstance(value, dict) and value.get("scenarios") and not value.get("families"):
            return value | {"families": ()}
        return value


class _Kind(Section):
    model_config = ConfigDict(extra="ignore")

    task: Literal["avoid", "paper", "formation"] = "avoid"


def is_imitation(name: str | Path | None) -> bool:
    """Return whether a configuration trains the formation law, rather than the actor."""
    return read_model(find("training", name or "default"), _Kind).task == "formation"


def load_imitation(name: str | Path, changes: tuple[str, ...] = ()) -> ImitationConfig:
    """Read such a configuration."""
    path = find("training", name)
    config = changed(read_model(path, ImitationConfig), changes)
    return config.model_copy(update={"model": _located("robots", config.model, path)})


def load_config(name: str | Path | None, changes: tuple[str, ...] = ()) -> TrainingConfig:
    """Read a file or a shipped configuration. Its paths are made absolute."""
    path = find("training", name or "default")
    config = read_model(path, TrainingConfig)
    config = _with_paths(config, path)
    keys = {change.partition("=")[0] for change in changes}
    if "scenarios" in keys and "families" not in keys | config.model_fields_set:
        changes = (*changes, "families=[]")
    return _with_paths(changed(config, changes), Path("--set")) if changes else config


def _with_paths(config: TrainingConfig, beside: Path) -> TrainingConfig:
    scenarios = tuple(_located("scenarios", name, beside) for name in config.scenarios)
    return config.model_copy(
        update={"scenarios": scenarios, "model": _located("robots", config.model, beside)}
    )


def _located(kind: str, name: str, beside: Path) -> str:
    """Return a shipped name as it is, and a path as one that works from any folder."""
    if os.path.isfile(beside.parent / name):  # noqa: PTH113 (a name too long is just not there)
        return str((beside.parent / name).resolve())
    if name not in (known := shipped(kind)):
        key = "model" if kind == "robots" else kind
        raise InputError(f"{beside}: {key}: no file is named {name!r}; {suggest(name, [*known])}")
    return name
