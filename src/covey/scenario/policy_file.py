"""The policy file: an `.npz` without pickle that says what its network expects."""

import io
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from covey.assets import default_policy
from covey.control.observation import GOAL_HORIZON, LAYOUT, RANGE_SCALE, SIZE
from covey.control.policy import Policy
from covey.errors import InputError
from covey.jit import Array
from covey.output import write_whole
from covey.scenario.archive import packed, read_arrays, take
from covey.scenario.schema import VERSION, Version
from covey.scenario.yaml_file import Positive, Section, validate_json

MAX_BYTES = 256_000_000


class _Header(Section):
    version: Version
    observation: tuple[str, ...]
    range_scale: Positive
    goal_horizon: Positive
    max_speed: Positive
    max_turn: Positive
    period: Annotated[Positive, Field(le=1)]
    layers: Annotated[int, Field(ge=1, le=64)]
    training: dict[str, Any]


def save_policy(policy: Policy, path: Path) -> None:
    """Write `policy` to `path`."""
    write_whole(path, encode_policy(policy))


def encode_policy(policy: Policy, quick: bool = False) -> bytes:
    """Return the bytes of a policy file; if `quick`, not compressed."""
    header = _Header(
        version=VERSION,
        observation=LAYOUT,
        range_scale=RANGE_SCALE,
        goal_horizon=GOAL_HORIZON,
        max_speed=policy.max_speed,
        max_turn=policy.max_turn,
        period=policy.period,
        layers=len(policy.weights),
        training=policy.training,
    )
    arrays: dict[str, Any] = {"shift": policy.shift, "scale": policy.scale}
    for layer, (weight, bias) in enumerate(zip(policy.weights, policy.biases, strict=True)):
        arrays |= {f"weight_{layer}": weight, f"bias_{layer}": bias}
    return packed({"header": header.model_dump_json()} | arrays, compress=not quick)


def load_policy(path: Path | None = None) -> Policy:
    """Read a policy, by default the shipped one. One made for another observation is refused."""
    path = path or default_policy()
    return _checked(read_arrays(path, str(path), MAX_BYTES), str(path))


def decode_policy(data: bytes, name: str) -> Policy:
    """Undo `encode_policy`."""
    return _checked(read_arrays(io.BytesIO(data), name, MAX_BYTES), name)


def _checked(arrays: dict[str, Array], path: str) -> Policy:
    header = validate_json(str(arrays.get("header", "")), _Header, f"{path}: header")
    if header.observation != LAYOUT:
        raise InputError(
            f"{path}: header: observation: its {len(header.observation)} inputs are not covey's "
            f"{SIZE} (range_0 to range_23, {', '.join(LAYOUT[-4:])})"
        )
    for key, ours in (("range_scale", RANGE_SCALE), ("goal_horizon", GOAL_HORIZON)):
        if getattr(header, key) != ours:
            raise InputError(f"{path}: header: {key}: {getattr(header, key)}, not covey's {ours}")
    get = partial(take, arrays, path)
    hidden = [np.size(arrays.get(f"bias_{layer}", ())) for layer in range(header.layers - 1)]
    widths = [SIZE, *hidden, 2]
    return Policy(
        biases=tuple(get(f"bias_{k}", widths[k + 1]) for k in range(header.layers)),
        weights=tuple(get(f"weight_{k}", *widths[k : k + 2]) for k in range(header.layers)),
        shift=get("shift", SIZE),
        scale=get("scale", SIZE),
        max_speed=header.max_speed,
        max_turn=header.max_turn,
        period=header.period,
        training=header.training,
    )
