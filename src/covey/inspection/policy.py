"""A learned team policy, one network for each kind of robot, run and stored without torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from covey.assets import share
from covey.inspection.observation import SIZE
from covey.jit import Array
from covey.output import write_whole
from covey.scenario.archive import packed, read_arrays, take
from covey.scenario.schema import VERSION, Version
from covey.scenario.yaml_file import Section, validate_json

WIDTH, ACTIONS = 64, 5
KINDS = ("wheeled", "flying")
_LAYERS = {
    "encoder.0": (WIDTH, SIZE),
    "encoder.2": (WIDTH, WIDTH),
    "encoder.4": (WIDTH, WIDTH),
    "head": (ACTIONS, WIDTH),
    "shortcut": (ACTIONS, SIZE),
}
_MAX_BYTES = 16_000_000


class Header(Section):
    """What a policy expects, and how it was made."""

    version: Version = VERSION
    messages: Literal["all", "paper", "none"] = "all"
    mapped: bool = True
    training: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class TeamPolicy:
    """`arrays` are named as torch names them, and also hold the critic, for adapting."""

    header: Header
    arrays: dict[str, Array]

    def __call__(self, observations: Array, flies: Array) -> Array:
        """Return mean actions (worlds, robots, 5)."""
        actions = np.empty((*observations.shape[:2], ACTIONS), np.float32)
        for kind, robots in enumerate((~flies, flies)):

            def layer(name: str, signal: Array, kind: int = kind) -> Array:
                return (
                    signal @ self.arrays[f"actors.{kind}.{name}.weight"].T
                    + self.arrays[f"actors.{kind}.{name}.bias"]
                )

            signal = seen = observations[:, robots].reshape(-1, observations.shape[2])
            for name in list(_LAYERS)[:3]:
                signal = layer(name, signal).clip(0)
            means = layer("head", signal) + layer("shortcut", seen)
            actions[:, robots] = means.reshape(len(observations), -1, ACTIONS)
        return actions

    def save(self, path: Path) -> None:
        """Write it as an `.npz` without pickle."""
        write_whole(path, packed({"header": self.header.model_dump_json()} | self.arrays, True))


def shipped_policy(name: str) -> Path:
    """Return the path of a trained policy that comes with covey."""
    return share() / "models" / "inspection" / f"{name}.npz"


def load_team_policy(path: Path) -> TeamPolicy:
    """Undo `TeamPolicy.save`."""
    arrays = read_arrays(path, str(path), _MAX_BYTES)
    header = validate_json(str(arrays.pop("header", "")), Header, f"{path}: header")
    shapes = {key: array.shape for key, array in arrays.items()}
    for kind in range(len(KINDS)):
        for name, shape in _LAYERS.items():
            shapes |= {
                f"actors.{kind}.{name}.weight": shape,
                f"actors.{kind}.{name}.bias": shape[:1],
            }
    return TeamPolicy(
        header, {key: take(arrays, str(path), key, *shape) for key, shape in shapes.items()}
    )
