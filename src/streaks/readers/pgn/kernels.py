"""Run the PGN kernels interpreted on small input, where that is faster than loading numba."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from streaks.engines.compilation import Kernel

P = ParamSpec("P")
R = TypeVar("R")

MAX_INTERPRETED_BYTES = 1_500_000
PADDING = b"\n" * 8  # follows a kernel's input, so that a lookahead needs no bounds check

_scanned_byte_count = 0


def select_implementation(kernel: Kernel[P, R], byte_count: int) -> Callable[P, R]:
    """Return the plain function until this process has scanned MAX_INTERPRETED_BYTES in all."""
    global _scanned_byte_count
    _scanned_byte_count += byte_count
    return kernel.function if _scanned_byte_count <= MAX_INTERPRETED_BYTES else kernel
