"""Compiling with numba, and the array types that compiled code shares."""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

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


class _Kernel:
    """Stands for a numba function until it is needed, since importing numba takes long."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        update_wrapper(self, function)
        self._function, self._options = function, options

    @cached_property
    def dispatcher(self) -> Any:
        import numba

        # Numba's cache notices edits to a function's own file only, so after an update it would
        # run old copies of callees. The cache is named after __qualname__: put the imports in it.
        self._function.__qualname__ += "_" + _fingerprint(self._function.__module__)
        options = {"cache": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        return numba.njit(**options, **self._options)(self._function)

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)


def compiled(function: _Function) -> _Function:
    """Compile `function` on first use, and keep the machine code on disk."""
    return cast(_Function, _Kernel(function))


def inner(function: _Function) -> _Function:
    """The same, for a hot function that makes no arrays: inlined, with no reference counts."""
    return cast(_Function, _Kernel(function, _nrt=False, forceinline=True))


def uncompiled(kernel: _Function) -> _Function:
    """Return a kernel as plain Python, for a few calls that are not worth loading numba for."""
    return cast(_Function, cast(Any, kernel).__wrapped__)


def layout(**fields: Any) -> "np.dtype[Any]":
    """Return an aligned structured dtype; a field is a type or a `(type, shape)` pair."""
    return np.dtype(list(fields.items()), align=True)


def records(shape: int | tuple[int, ...], dtype: "np.dtype[Any]") -> Records:
    """Return zeroed records. Pages that are never written take no memory."""
    return np.zeros(shape, dtype)
