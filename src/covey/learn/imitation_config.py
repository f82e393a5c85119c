"""The keys of a configuration that trains the learned formation law."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from covey.jit import Record
from covey.scenario.schema import VERSION, Lidar, Version
from covey.scenario.yaml_file import Fraction, Positive, Section, Whole
from covey.sim.triangles import DT, Triangles, draw_trials

_MAX_SAMPLES = 5_000_000


class ImitationConfig(Section):
    """By default, the improved policy for a Waffle Pi."""

    version: Version = VERSION
    task: Literal["formation"] = "formation"
    model: str = "waffle_pi"
    lidar: Lidar = Field(default_factory=Lidar)
    image: Literal["plain", "dots"] = "dots"
    speed: Positive = 0.2
    spacings: Annotated[tuple[Positive, ...], Field(min_length=1)] = (0.7, 1.0, 1.25, 1.5, 2.0)
    radius: Positive = 1.6  # of the disc in which runs start
    gain: Positive = 0.15  # the expert's K; with dots, at a spacing of 1 m
    runs: Annotated[Whole, Field(ge=1, le=2000)] = 150  # in each round
    seconds: Annotated[Positive, Field(ge=1, le=600)] = 20.0
    keep_every: Annotated[Whole, Field(ge=1, le=20)] = 6  # steps
    rounds: Annotated[Whole, Field(ge=1, le=100)] = 4  # after the first, the policy drives
    updates: Annotated[Whole, Field(ge=1, le=10**8)] = 2500  # in each round
    batch: Annotated[Whole, Field(ge=1, le=65536)] = 128
    rate: Positive = 3e-3
    final_rate: Fraction = 0.01

    @model_validator(mode="after")
    def _fits(self) -> "ImitationConfig":
        if 3 * self.rounds * self.runs * self.seconds / DT / self.keep_every > _MAX_SAMPLES:
            raise ValueError(f"runs: all rounds together may keep {_MAX_SAMPLES:,} samples")
        return self

    def triangles(self, robot: Record, count: int, *seed: int) -> Triangles:
        """Return `count` runs, drawn from `seed`."""
        random = np.random.default_rng(seed)
        trials = draw_trials(random, count, self.radius, np.array(self.spacings))
        noise = int(random.integers(2**62))
        return Triangles(robot, self.lidar, trials, self.speed, self.image == "plain", noise)
