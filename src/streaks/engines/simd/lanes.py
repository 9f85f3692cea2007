"""Operations across the lanes of a vector, in CPU kernels only."""

from typing import Any

from numba.core import types
from numba.extending import intrinsic

from streaks.engines.simd.vector_type import LANE_COUNT, shuffle_lanes


def _emit_shift(builder: Any, vector: Any, shift: int) -> Any:
    lanes = list(range(LANE_COUNT - shift, 2 * LANE_COUNT - shift))
    return shuffle_lanes(builder, vector.type(None), vector, lanes)


@intrinsic  # type: ignore[untyped-decorator]
def shift_lanes(_: Any, vector: Any) -> Any:
    """Move each value to the next lane. Lane 0 becomes zero."""
    return vector(vector), lambda _, builder, __, arguments: _emit_shift(builder, arguments[0], 1)


@intrinsic  # type: ignore[untyped-decorator]
def accumulate_lanes(_: Any, vector: Any) -> Any:
    """Return the cumulative sums of a float vector, in log2(LANE_COUNT) additions."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (sums,) = arguments
        for shift in (1 << bit for bit in range(LANE_COUNT.bit_length() - 1)):
            sums = builder.fadd(sums, _emit_shift(builder, sums, shift), flags=["nsz"])
        return sums

    return vector(vector), emit


@intrinsic  # type: ignore[untyped-decorator]
def get_lane(_: Any, vector: Any, lane: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return vector.dtype(vector, types.intp), emit
