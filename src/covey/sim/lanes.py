"""Sixteen single-precision numbers that compiled code works on at once.

Numba vectorises only simple loops, and not the lidar's. `Lanes` are LLVM's own vectors, which it
fits to any processor. They take `+ - * / < <= >` and `abs`, with each other or with a plain number.
A comparison gives an integer with a bit for each lane. Indices are never checked.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_item_pointer, get_or_insert_function
from numba.extending import lower_builtin, models, register_model, type_callable

from covey.jit import Array

WIDTH = 16
Lanes: TypeAlias = Any
# Numba calls such a function with a context and the arguments' types, for a signature and code.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic

_VECTOR, _MASK = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.IntType(1), WIDTH)
_BITS = ir.IntType(WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    """The type that numba knows them by."""


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned(shape: tuple[int, ...], kind: Any) -> Array:
    """Return zeros that start on a cache line, so that no lanes straddle two."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(kind).reshape(shape)


def _spread(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, WIDTH)(None)
    zeros = ir.VectorType(ir.IntType(32), WIDTH)(None)
    return builder.shuffle_vector(builder.insert_element(empty, value, _BITS(0)), empty, zeros)


def _operands(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    return [
        value
        if kind == _LANES
        else _spread(builder, context.cast(builder, value, kind, types.float32))
        for kind, value in zip(kinds, values, strict=True)
    ]


def _define(function: Any, count: int, result: Any, emit: Callable[..., Any]) -> None:
    """Make `function`, of `count` lanes or numbers, compile to `emit(builder, *vectors)`."""

    def typed(*kinds: Any) -> Any:
        return result if _LANES in kinds else None

    typers = {1: lambda a: typed(a), 2: lambda a, b: typed(a, b)}
    type_callable(function)(lambda _context: typers[count])

    def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_operands(context, builder, signature.args, values))

    mixed = [(_LANES, types.Number), (types.Number, _LANES)] * (count - 1)
    for kinds in [(_LANES,) * count, *mixed]:
        lower_builtin(function, *kinds)(lowered)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.zext(
        builder.bitcast(builder.fcmp_ordered(sign, a, b), _BITS), ir.IntType(64)
    )


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, b, a), b, a)


def _builtin(name: str) -> Callable[..., Any]:
    kind, full_name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.{name}.v{WIDTH}f32"
    return lambda builder, a: builder.call(
        get_or_insert_function(builder.module, kind, full_name), [a]
    )


def lesser(a: Lanes, b: Lanes) -> Lanes:
    """Return the lesser in each lane; `a` where `b` is not a number."""


def greater(a: Lanes, b: Lanes) -> Lanes:
    """Return the greater in each lane; `a` where `b` is not a number."""


def root(a: Lanes) -> Lanes:
    """Return the square roots."""


_define(operator.add, 2, _LANES, _arithmetic("fadd"))
_define(operator.sub, 2, _LANES, _arithmetic("fsub"))
_define(operator.mul, 2, _LANES, _arithmetic("fmul"))
_define(operator.truediv, 2, _LANES, _arithmetic("fdiv"))
_define(operator.lt, 2, types.int64, _comparison("<"))
_define(operator.le, 2, types.int64, _comparison("<="))
_define(operator.gt, 2, types.int64, _comparison(">"))
_define(lesser, 2, _LANES, _choice("<"))
_define(greater, 2, _LANES, _choice(">"))
_define(abs, 1, _LANES, _builtin("fabs"))
_define(root, 1, _LANES, _builtin("sqrt"))


@intrinsic
def fill(_typing: Any, number: Any) -> Any:
    """Return `number` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _operands(context, builder, signature.args, values)[0]

    return _LANES(number), emit


@intrinsic
def where(_typing: Any, bits: Any, a: Any, b: Any) -> Any:
    """Return `a` in the lanes whose bits are set, and `b` in the others."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.bitcast(builder.trunc(values[0], _BITS), _MASK)
        return builder.select(mask, *_operands(context, builder, signature.args[1:], values[1:]))

    return _LANES(types.int64, a, b), emit


def _at(context: Any, builder: Any, kind: Any, row: Any, index: Any) -> Any:
    array = context.make_array(kind)(context, builder, row)
    return get_item_pointer(context, builder, kind, array, [index])


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first = _at(context, builder, signature.args[0], values[0], values[1])
    vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), WIDTH)
    return builder.bitcast(first, vector.as_pointer())


@intrinsic
def load(_typing: Any, row: Any, first: Any) -> Any:
    """Return the lanes of a single-precision `row` from index `first`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _LANES(row, types.intp), emit


@intrinsic
def offsets(_typing: Any, row: Any, first: Any, origin: Any) -> Any:
    """The same for a double-precision row, less `origin`: so far-off places lose no digits."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        exact = builder.load(_address(context, builder, signature, values), align=8)
        return builder.fptrunc(builder.fsub(exact, _spread(builder, values[2])), _VECTOR)

    return _LANES(row, types.intp, types.float64), emit


@intrinsic
def gather(_typing: Any, row: Any, indices: Any, first: Any) -> Any:
    """Return the elements of a single-precision `row` that `indices` names from `first` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, (rows, named, _) = _VECTOR(None), signature.args
        for lane in map(values[2].type, range(WIDTH)):
            index = builder.load(
                _at(context, builder, named, values[1], builder.add(values[2], lane))
            )
            index = context.cast(builder, index, named.dtype, types.intp)
            element = builder.load(_at(context, builder, rows, values[0], index))
            lanes = builder.insert_element(lanes, element, lane)
        return lanes

    return _LANES(row, indices, types.intp), emit


@intrinsic
def store(_typing: Any, row: Any, first: Any, lanes: Any) -> Any:
    """Undo `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(row, types.intp, lanes), emit


@intrinsic
def lowest(_typing: Any, bits: Any) -> Any:
    """Return the index of the lowest bit that is set."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit
