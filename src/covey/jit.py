"""Compiling with numba, and the array types that compiled code shares."""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np

Array: TypeAlias = np.ndarray
# One element of a structured array. Its fields are given by the dtype that a docstring names.
Record: TypeAlias = Any
Records: TypeAlias = Any

_Function = TypeVar("_Function", bound=Callable[..., Any])


@cache
def _fingerprint(module: str) -> str:
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    imported = re.findall(rb"^from (covey[\w.]*) import", source, re.MULTILINE)
    inherited = "".join(_fingerprint(name.decode()) for name in imported)
    return hashlib.sha256(source + inherited.encode()).hexdigest()[:8]


def _compile(function: _Function, **options: Any) -> _Function:
    # Numba's cache notices edits to a function's own file only, so after an update it would
    # run old copies of callees. The cache is named after __qualname__: put the imports in it.
    function.__qualname__ += "_" + _fingerprint(function.__module__)
    compiler = numba.njit(cache=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    return cast(_Function, compiler(function))


def compiled(function: _Function) -> _Function:
    """Compile `function` on first use, and keep the machine code on disk."""
    return _compile(function)


def layout(**fields: Any) -> "np.dtype[Any]":
    """Return an aligned structured dtype; a field is a type or a `(type, shape)` pair."""
    return np.dtype(list(fields.items()), align=True)


def records(shape: int | tuple[int, ...], dtype: "np.dtype[Any]") -> Records:
    """Return zeroed records. Pages that are never written take no memory."""
    return np.zeros(shape, dtype)
