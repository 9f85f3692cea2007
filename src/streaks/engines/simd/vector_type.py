"""The numba type of a vector, its operators, and the means to define functions on it."""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import cgutils, codegen, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, overload, register_model

Function = TypeVar("Function", bound=Callable[..., Any])

# The lane count must be a function of the features in numba's cache key. They are the empty string,
# and not the host's, under NUMBA_CPU_NAME=generic.
_FEATURES = numba.config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = codegen.get_host_cpu_features()
# Two registers per vector hide the latency of the generator's dependency chain.
LANE_COUNT = 16 if "+avx512f" in _FEATURES else 8

_INT32 = ir.IntType(32)


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype} x {LANE_COUNT})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANE_COUNT))


def _has_vector_type(argument_types: tuple[Any, ...]) -> bool:
    return any(
        isinstance(type_, VectorType) or getattr(type_, "ndim", 0) == 2 for type_ in argument_types
    )


def _define_vector_function(
    function: Any,
    get_return_type: Callable[..., Any],
    emit: Callable[..., Any],
    *patterns: tuple[Any, ...],
) -> None:
    """Register the typing and lowering of `function`. Scalar arguments are broadcast."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, argument_types: tuple[Any, ...], _: Any) -> Any:
            argument_types = tuple(map(types.unliteral, argument_types))
            return (
                get_return_type(*argument_types)(*argument_types)
                if _has_vector_type(argument_types)
                else None
            )

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not isinstance(signature.args[0], types.Array):
            return emit(builder, *(_broadcast_scalar(builder, value) for value in values))
        rows, row, *rest = values
        data = context.make_array(signature.args[0])(context, builder, rows).data
        first = builder.bitcast(
            data, context.get_value_type(get_element_type(*signature.args)).as_pointer()
        )
        return emit(
            builder,
            builder.gep(first, [row]),
            *(_broadcast_scalar(builder, value) for value in rest),
        )

    infer_global(function, types.Function(Template))
    for pattern in patterns:
        lower_builtin(function, *pattern)(lower)


def register_vector_form(
    get_return_type: Callable[..., Any], emit: Callable[..., Any], *pattern: Any
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        _define_vector_function(function, get_return_type, emit, pattern)
        overload(function, strict=False)(
            lambda *argument_types: None if _has_vector_type(argument_types) else function
        )
        return function

    return register


def _broadcast_scalar(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    undefined = ir.VectorType(value.type, LANE_COUNT)(ir.Undefined)
    first = builder.insert_element(undefined, value, _INT32(0))
    return builder.shuffle_vector(first, undefined, ir.VectorType(_INT32, LANE_COUNT)(None))


def is_float(vector: Any) -> bool:
    return not isinstance(vector.type.element, ir.IntType)


def get_element_type(rows: Any, *_: Any) -> VectorType:
    return VectorType(rows.dtype)


def get_last_vector_type(*argument_types: Any) -> Any:
    return [type_ for type_ in argument_types if isinstance(type_, VectorType)][-1]


def call_intrinsic(builder: Any, name: str, return_type: Any, *vectors: Any) -> Any:
    function_type = ir.FunctionType(return_type, [vector.type for vector in vectors])
    name = f"llvm.{name}.v{LANE_COUNT}{vectors[0].type.element.intrinsic_name}"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, function_type, name), vectors
    )


def _define_operator(name: str, integer_instruction: str, float_instruction: str = "") -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        if is_float(left):
            # numba adds its fast-math flags only to an instruction that has none. "nsz" alone
            # keeps LLVM from fusing float32 operations, so that every device rounds alike.
            flags = ["contract" if left.type.element == ir.DoubleType() else "nsz"]
            return getattr(builder, float_instruction)(left, right, flags=flags)
        return getattr(builder, integer_instruction)(left, right)

    for function in getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__"):
        _define_vector_function(
            function,
            get_last_vector_type,
            emit,
            (VectorType, types.Any),
            (types.Number, VectorType),
        )


_define_operator("add", "add", "fadd")
_define_operator("sub", "sub", "fsub")
_define_operator("mul", "mul", "fmul")
_define_operator("truediv", "udiv", "fdiv")
_define_operator("and", "and_")
_define_operator("or", "or_")
_define_operator("xor", "xor")
_define_operator("lshift", "shl")
_define_operator("rshift", "lshr")
_define_vector_function(
    operator.invert,
    get_last_vector_type,
    lambda builder, words: builder.not_(words),
    (VectorType,),
)


def shuffle_lanes(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    """Select `lanes` of the concatenation of two vectors."""
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, len(lanes))(lanes))
