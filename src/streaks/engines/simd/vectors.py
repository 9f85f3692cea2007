"""A numba vector type with one lane for each of several iterations.

Code that uses only operators and these functions runs unchanged on vectors (the CPU) and on scalars
(a GPU thread, or plain Python). Each function's body is its scalar definition, and its decorator
names the function that emits the vector instruction. Explicit vectors keep an iteration's state in
registers, which LLVM's auto-vectorizer does not.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from streaks.engines.simd.vector_type import LANE_COUNT as LANE_COUNT
from streaks.engines.simd.vector_type import (
    VectorType,
    call_intrinsic,
    get_element_type,
    get_last_vector_type,
    is_float,
    register_vector_form,
    shuffle_lanes,
)

Vector: TypeAlias = Any
"""One number for each lane. Both operands of an operator have one dtype."""

VectorArray: TypeAlias = Any
"""An array of `Vector`: contiguous (rows, LANE_COUNT) on the CPU, and (rows,) for scalars."""


ZERO, ONE = np.uint64(0), np.uint64(1)

_CACHE_LINE_BYTES = 64


def allocate_vectors(row_count: int, dtype: type = np.uint64) -> VectorArray:
    """Return rows of zeros, aligned to a cache line."""
    buffer: VectorArray = np.zeros(row_count * LANE_COUNT + _CACHE_LINE_BYTES, dtype)
    start = -buffer.ctypes.data % _CACHE_LINE_BYTES // buffer.itemsize
    return buffer[start : start + row_count * LANE_COUNT].reshape(row_count, LANE_COUNT)


def create_lane_indices() -> VectorArray:
    """Return one row that holds each lane's index."""
    return np.arange(LANE_COUNT, dtype=np.uint64).reshape(1, LANE_COUNT)


def _emit_load(builder: Any, address: Any) -> Any:
    return builder.load(address, align=8)


@register_vector_form(get_element_type, _emit_load, types.Array, types.Integer)
def load_vector(rows: VectorArray, row: int) -> Vector:
    return rows[row]


def _emit_store(builder: Any, address: Any, value: Any) -> Any:
    builder.store(value, address, align=8)


@register_vector_form(lambda *_: types.none, _emit_store, types.Array, types.Integer, types.Any)
def store_vector(rows: VectorArray, row: int, value: Vector) -> None:
    rows[row] = value


def _emit_popcount(builder: Any, words: Any) -> Any:
    return call_intrinsic(builder, "ctpop", words.type, words)


@register_vector_form(get_last_vector_type, _emit_popcount, VectorType)
def popcount(words: Vector) -> Vector:
    count = ZERO
    while words:
        words &= words - ONE
        count += ONE
    return count


def _emit_any_set(builder: Any, words: Any) -> Any:
    merged = call_intrinsic(builder, "vector.reduce.or", words.type.element, words)
    return builder.icmp_unsigned("!=", merged, merged.type(0))


@register_vector_form(lambda _: types.boolean, _emit_any_set, VectorType)
def is_any_set(words: Vector) -> bool:
    """Return whether any lane is nonzero."""
    return bool(words)


def _emit_select_less(builder: Any, left: Any, right: Any, if_true: Any, if_false: Any) -> Any:
    compare = builder.fcmp_ordered if is_float(left) else builder.icmp_unsigned
    return builder.select(compare("<", left, right), if_true, if_false)


def _get_selected_type(left: Any, right: Any, if_true: Any, if_false: Any) -> Any:
    return if_true if isinstance(if_true, VectorType) else VectorType(if_true)


@register_vector_form(_get_selected_type, _emit_select_less, *[types.Any] * 4)
def select_less(left: Vector, right: Vector, if_true: Vector, if_false: Vector) -> Vector:
    return if_true if left < right else if_false


def _emit_split(builder: Any, words: Any) -> Any:
    halves = builder.bitcast(words, ir.VectorType(ir.IntType(32), 2 * LANE_COUNT))
    lanes = list(range(2 * LANE_COUNT))
    parts = [shuffle_lanes(builder, halves, halves, lanes[start::2]) for start in (0, 1)]
    return cgutils.pack_array(builder, parts)


@register_vector_form(lambda _: types.UniTuple(VectorType(types.int32), 2), _emit_split, VectorType)
def split_halves(words: Vector) -> tuple[Vector, Vector]:
    """Return the low and the high 32 bits, as signed integers."""
    return np.int32(words), np.int32(words >> np.uint64(32))


def _emit_float_conversion(builder: Any, integers: Any) -> Any:
    return builder.sitofp(integers, ir.VectorType(ir.FloatType(), LANE_COUNT))


@register_vector_form(lambda _: VectorType(types.float32), _emit_float_conversion, VectorType)
def convert_to_float32(integers: Vector) -> Vector:
    """Convert int32. Scalar arithmetic widens it, so the scalar definition truncates first."""
    return np.float32(np.int32(integers))


def _emit_extension(builder: Any, integers: Any) -> Any:
    return builder.zext(integers, ir.VectorType(ir.IntType(64), LANE_COUNT))


@register_vector_form(lambda _: VectorType(types.uint64), _emit_extension, VectorType)
def convert_to_uint64(integers: Vector) -> Vector:
    return np.uint64(integers)


def _emit_multiply_add(builder: Any, *vectors: Any) -> Any:
    return call_intrinsic(builder, "fma", vectors[0].type, *vectors)


@register_vector_form(get_last_vector_type, _emit_multiply_add, *[types.Any] * 3)
def multiply_add(left: Vector, right: Vector, addend: Vector) -> Vector:
    """Return the float32 `left * right + addend`, with the product not rounded."""
    return np.float32(np.float64(left) * np.float64(right) + np.float64(addend))
