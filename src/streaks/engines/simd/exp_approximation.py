"""An approximation of exp for float32 vectors. LLVM would call libm once for each lane."""

import math

import numpy as np

from streaks.core.arrays import FloatArray
from streaks.engines.compilation import mark_inlined
from streaks.engines.simd.vectors import Vector, multiply_add

# The Taylor series of exp(-x / 8). Its degree is even, so it is positive everywhere.
_C0, _C1, _C2, _C3, _C4 = (np.float32((-1 / 8) ** n / math.factorial(n)) for n in range(5))


@mark_inlined
def approximate_negative_exp(x: Vector) -> Vector:
    """Return exp(-x): exact at 0, and within a relative 1e-4 for |x| <= 2 and 4e-3 for |x| <= 4.

    The result is monotonic for x < 12.
    """
    root = multiply_add(
        multiply_add(multiply_add(multiply_add(x, _C4, _C3), x, _C2), x, _C1), x, _C0
    )
    root *= root
    root *= root
    return root * root


def compute_step_coefficients(scale: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the linear and quadratic Taylor coefficients of exp(-scale * x / 4) in x."""
    return -scale / 4, (scale / 4) ** 2 / 2


@mark_inlined
def approximate_exp_step(x: Vector, linear: np.float32, quadratic: np.float32) -> Vector:
    """Return exp(-y), where y = scale * x, within a relative |y|**3 / 75 for |y| <= 1."""
    root = multiply_add(multiply_add(x, quadratic, linear), x, _C0)
    root *= root
    return root * root
