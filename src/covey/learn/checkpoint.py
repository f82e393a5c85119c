"""A training run's whole state in one file."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from covey.control.policy import Policy
from covey.errors import InputError
from covey.jit import Array
from covey.learn.config import TrainingConfig
from covey.output import write_whole
from covey.scenario.archive import packed, read_arrays
from covey.scenario.policy_file import decode_policy, encode_policy
from covey.scenario.schema import VERSION, Seed, Version
from covey.scenario.yaml_file import Section, validate_json

NAME = "checkpoint.npz"
_MAX_BYTES = 16 * 10**9

Source = Literal["sim", "gazebo", "robot"]


class Plan(Section):
    """What makes one run differ from another. `learner` is set when a process hosts only one."""

    version: Version = VERSION
    config: TrainingConfig
    seed: Seed = 0
    source: Source = "sim"
    learner: int | None = None
    threads: Annotated[int, Field(ge=1, le=1024)] = 1


def save_checkpoint(
    folder: Path, plan: Plan, start: Policy | None, state: dict[str, Array]
) -> None:
    """Replace the folder's checkpoint in one step. `start` is the policy being fine-tuned."""
    given = np.frombuffer(encode_policy(start, quick=True) if start else b"", np.uint8)
    arrays = state | {"header": plan.model_dump_json(), "start": given}
    write_whole(folder / NAME, packed(arrays, compress=False), durable=True)


def load_checkpoint(folder: Path) -> tuple[Plan, Policy | None, dict[str, Array]]:
    """Undo `save_checkpoint`."""
    path = folder / NAME
    state = read_arrays(path, str(path), _MAX_BYTES)
    plan = validate_json(str(state.get("header", "")), Plan, f"{path}: header")
    given = state.get("start", np.zeros(0)).tobytes()
    return plan, decode_policy(given, f"{path}: start") if given else None, state


def continued(stored: Plan, wanted: Plan, folder: Path) -> Plan:
    """Return the stored plan, with the wanted length. Any other difference is refused."""
    old, new = (
        plan.config.model_dump(exclude={"steps"})
        | plan.model_dump(include={"seed", "source", "learner"})
        for plan in (stored, wanted)
    )
    for key in old:
        if old[key] != new[key]:
            raise InputError(
                f"{folder / NAME}: {key}: this run has {old[key]}, not {new[key]}; "
                "only steps may change on resuming"
            )
    return stored.model_copy(update={"config": wanted.config})
