"""Reading a user's YAML file into a typed model, with errors that name the key."""

import json
import math
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import CollectionNode, MappingNode, Node

from covey.errors import InputError, suggest

MAX_BYTES, MAX_VALUES = 2_000_000, 1_000_000


def _no_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"should be a valid number, not {str(value).lower()}")
    return value


_NUMERIC = BeforeValidator(_no_truth_value)
Whole = Annotated[int, _NUMERIC]
Number = Annotated[float, Field(ge=-1e7, le=1e7), _NUMERIC]
Positive = Annotated[float, Field(gt=0, le=1e7), _NUMERIC]
NonNegative = Annotated[float, Field(ge=0, le=1e7), _NUMERIC]
Fraction = Annotated[float, Field(ge=0, le=1), _NUMERIC]


class Section(BaseModel):
    """A mapping in a user's file. Unknown keys are refused; a key left empty is left out."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        for key in value:
            if key not in cls.model_fields and cls.model_config["extra"] == "forbid":
                raise ValueError(f"unknown key {key!r}; {suggest(str(key), [*cls.model_fields])}")
        return {key: item for key, item in value.items() if item is not None}


_Model = TypeVar("_Model", bound=BaseModel)


def read_model(path: Path, model: type[_Model]) -> _Model:
    """Read the YAML 1.2 file at `path` as a `model`."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB")
        text = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    return validate(_parse(text, str(path)), model, str(path))


def changed(original: _Model, changes: Sequence[str]) -> _Model:
    """Return a copy of `original` with changes such as `faults.radio_loss=0.3`."""
    content = original.model_dump()
    for change in changes:
        key, equals, value = change.partition("=")
        *sections, last = key.split(".")
        section = content
        for name in sections:
            section = section.setdefault(name, {}) if isinstance(section, dict) else None
        if not equals or not isinstance(section, dict):
            raise InputError(f"--set {change}: expected KEY=VALUE, as in faults.radio_loss=0.3")
        section[last] = _parse(value, f"--set {key}")
    return validate(content, type(original), "--set")


def _expanded(node: Node | None, counted: dict[int, float]) -> float:
    """Return how many values a node stands for; inf if it holds itself."""
    if not isinstance(node, CollectionNode):
        return 1
    if id(node) not in counted:
        counted[id(node)] = math.inf
        parts = chain(*node.value) if isinstance(node, MappingNode) else node.value
        counted[id(node)] = 1 + sum(_expanded(part, counted) for part in parts)
    return counted[id(node)]


def _parse(text: bytes | str, source: str) -> Any:
    try:
        reader = YAML(typ="safe", pure=True)
        root = reader.compose(text)
        if _expanded(root, {}) > MAX_VALUES:
            raise InputError(
                f"{source}: with its aliases written out, has over {MAX_VALUES:,} values"
            )
        return reader.constructor.construct_document(root) if root else None
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        cause = str(error.problem)[:200]
        if "\N{NO-BREAK SPACE}" in (error.problem_mark.buffer or ""):
            cause += " (the file holds a no-break space: retype it as a plain one)"
        raise InputError(f"{source}: line {line}: {cause}") from error
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{source}: not YAML in UTF-8 or UTF-16: {cause}") from error


def validate(content: Any, model: type[_Model], source: str) -> _Model:
    """Check `content`, which came from `source`, against `model`."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{source}: {_describe(error.errors()[0])}") from error


def validate_json(text: str, model: type[_Model], source: str) -> _Model:
    """Check the JSON `text`, which came from `source`, against `model`."""
    try:
        return validate(json.loads(text), model, source)
    except ValueError as error:
        raise InputError(f"{source}: missing or not JSON") from error


def _describe(error: ErrorDetails) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
    cause = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    found = error["input"]
    if error["type"] == "missing":
        cause = "missing"
    elif error["type"] == "model_type":
        cause = "should be a mapping of keys to values"
    elif error["type"] == "tuple_type":
        cause = "should be a list"
    elif error["type"] != "value_error" and isinstance(found, str | int | float):
        cause += f", not {found!r:.60}"
        if error["type"] == "float_parsing" and "," in str(found):
            cause += " (write decimals with a point)"
    return f"{key.lstrip('.')}: {cause}" if key else cause
