"""The keys of a training configuration."""

from typing import Annotated

from pydantic import Field

from covey.scenario.schema import VERSION, Family, Version
from covey.scenario.yaml_file import Fraction, NonNegative, Positive, Section

Count = Annotated[int, Field(ge=1, le=10**8)]
Widths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=4096)], ...], Field(min_length=1, max_length=16)
]


class Reward(Section):
    """What a step earns."""

    progress: NonNegative = 4.0  # per metre toward the goal
    arrival: NonNegative = 1.0
    contact: NonNegative = 6.0
    crowding: NonNegative = 0.5  # at no clearance, falling to nothing at `comfort`
    comfort: Positive = 0.16
    swerving: NonNegative = 0.12  # per squared change of turn rate


class TrainingConfig(Section):
    """A whole training run."""

    version: Version = VERSION
    model: str = "waffle_pi"
    families: Annotated[tuple[Family, ...], Field(min_length=1)] = (
        "clutter",
        "clutter",
        "unexpected",
        "posts",
        "posts",
        "doors",
    )
    worlds: Annotated[int, Field(ge=1, le=4096)] = 32
    robots: Annotated[int, Field(ge=1, le=16)] = 6  # in each world
    steps: Count = 20_000  # of each robot
    updates_per_step: Annotated[int, Field(ge=1, le=1000)] = 4
    validate_every: Count = 1000
    actor: Widths = (500, 500, 500)
    critic: Widths = (256, 256, 256)
    max_turn: Positive = 1.2
    actor_rate: Positive = 2e-4
    critic_rate: Positive = 6e-4
    discount: Annotated[Fraction, Field(lt=1)] = 0.97
    return_steps: Annotated[int, Field(ge=1, le=32)] = 4
    target_rate: Annotated[Fraction, Field(gt=0)] = 0.01
    batch: Annotated[int, Field(ge=1, le=65536)] = 256
    replay: Annotated[int, Field(ge=1, le=2 * 10**7)] = 1_000_000
    exploration: NonNegative = 0.4  # deviation of the action noise at first; a quarter at the end
    reward: Reward = Field(default_factory=Reward)
