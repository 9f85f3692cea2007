"""Create numba dispatchers that do not use the numba runtime, and load them from the cache."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import overload

from streaks.core.options import Device
from streaks.engines.simd.pipeline import HelperCompiler, KernelCompiler


def register_helper(function: Callable[..., Any], target: Device) -> None:
    """Make `function` callable from the kernels of `target`, which inline it."""
    options = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    if target == "cpu":
        options["pipeline_class"] = HelperCompiler
    overload(function, jit_options=options, strict=False, target=target)(lambda *_: function)


def create_dispatcher(function: Callable[..., Any], cache_directory: Path | None) -> Any:
    """Return a dispatcher with no overloads. It caches in `cache_directory` unless that is None."""
    # numba has no per-function setting: it reads CACHE_DIR when a function is decorated.
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_directory or "")
    try:
        return numba.njit(
            function,
            cache=cache_directory is not None,
            nogil=True,
            error_model="numpy",
            fastmath={"reassoc", "contract"},
            _nrt=False,
            pipeline_class=KernelCompiler,
        )
    finally:
        numba.config.CACHE_DIR = previous


def load_cached_overload(dispatcher: Any, signature: tuple[Any, ...]) -> bool:
    """Add the cached overload for `signature` to `dispatcher`. Return False on a cache miss.

    The public `Dispatcher.compile` first imports the whole compiler and scipy.linalg, even on a
    cache hit. Kernels that allocate nothing need neither, which saves about 0.3 s a process.
    """
    overload = dispatcher._cache._load_overload(signature, dispatcher.targetctx)
    if overload is not None:
        dispatcher.add_overload(overload)
    return overload is not None
