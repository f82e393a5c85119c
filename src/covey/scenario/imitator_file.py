"""The learned formation law's file: an `.npz` without pickle."""

from pathlib import Path
from typing import Any, Literal

from covey.control.leaderless.imitator import SHAPES, Imitator
from covey.output import write_whole
from covey.scenario.archive import packed, read_arrays, take
from covey.scenario.schema import VERSION, Version
from covey.scenario.yaml_file import Positive, Section, validate_json

_MAX_BYTES = 16_000_000


class _Header(Section):
    version: Version
    image: Literal["plain", "dots"]
    spacings: tuple[Positive, Positive]
    training: dict[str, Any]


def save_imitator(imitator: Imitator, path: Path) -> None:
    """Write `imitator` to `path`."""
    image: Any = "plain" if imitator.plain else "dots"
    header = _Header(
        version=VERSION, image=image, spacings=imitator.spacings, training=imitator.training
    )
    arrays: dict[str, Any] = {"header": header.model_dump_json()}
    for layer, (weight, bias) in enumerate(zip(imitator.weights, imitator.biases, strict=True)):
        arrays |= {f"weight_{layer}": weight, f"bias_{layer}": bias}
    write_whole(path, packed(arrays, compress=True))


def load_imitator(path: Path) -> Imitator:
    """Undo `save_imitator`."""
    arrays, name = read_arrays(path, str(path), _MAX_BYTES), str(path)
    weights = tuple(take(arrays, name, f"weight_{k}", *shape) for k, shape in enumerate(SHAPES))
    biases = tuple(take(arrays, name, f"bias_{k}", shape[-1]) for k, shape in enumerate(SHAPES))
    header = validate_json(str(arrays.get("header", "")), _Header, f"{path}: header")
    return Imitator(weights, biases, header.image == "plain", header.spacings, header.training)
