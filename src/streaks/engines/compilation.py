"""Declare numba kernels. numba is imported by the first call of a kernel, not by this module."""

import functools
import hashlib
import inspect
import os
import pickle
import shutil
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
import platformdirs

from streaks.core.options import Device
from streaks.core.progress import logger

P = ParamSpec("P")
R = TypeVar("R")

_CONSTANT_TYPES = (int, float, bytes, tuple, np.generic, np.ndarray)

_compilation_lock = threading.Lock()
_unregistered_helpers: dict[Device, list[Callable[..., Any]]] = {"cpu": [], "cuda": []}


def mark_inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a helper that CPU and GPU kernels inline. It remains a plain Python function."""
    for helpers in _unregistered_helpers.values():
        helpers.append(function)
    return function


def register_helpers(target: Device) -> None:
    """Register with numba each `mark_inlined` function that was declared since the last call."""
    from streaks.engines.simd.dispatcher import register_helper

    while _unregistered_helpers[target]:
        register_helper(_unregistered_helpers[target].pop(), target)


class Kernel(Generic[P, R]):
    """A function that is compiled, or loaded from the cache, once for each argument signature.

    It takes positional arguments and releases the GIL. It cannot allocate: the caller passes every
    array. `function` is the uncompiled Python function.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self.__doc__ = function.__doc__
        self._overloads: dict[tuple[Any, ...], Callable[P, R]] = {}

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        key = tuple(map(_describe_type, args))
        if key not in self._overloads:
            with _compilation_lock:
                if key not in self._overloads:
                    self._overloads[key] = self._load(args)
        return self._overloads[key](*args, **kwargs)

    def _load(self, args: tuple[Any, ...]) -> Any:
        try:
            return self._compile(args, _create_cache_directory(self.function))
        except (EOFError, pickle.UnpicklingError):
            shutil.rmtree(_create_cache_directory(self.function), ignore_errors=True)
        except OSError:
            pass  # A read-only or full disk costs only the compilation time.
        return self._compile(args, None)

    def _compile(self, args: tuple[Any, ...], cache_directory: Path | None) -> Any:
        import numba

        from streaks.engines.simd.dispatcher import create_dispatcher, load_cached_overload

        signature = tuple(map(numba.typeof, args))
        dispatcher = create_dispatcher(self.function, cache_directory)
        if cache_directory is None or not load_cached_overload(dispatcher, signature):
            _log_compilation()
            register_helpers("cpu")
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher


def _describe_type(value: object) -> object:
    """Return a key that determines `numba.typeof(value)`, and is much faster to compute."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
        return value.dtype, value.ndim, layout, flags.writeable
    if isinstance(value, tuple):
        return type(value), *map(_describe_type, value)
    return type(value)


def compute_cache_key(function: Callable[..., Any]) -> str:
    """Hash the source of `function`'s package, and the helpers and constants that it references.

    numba invalidates its cache only when the kernel's own file changes.
    """
    packages = Path(inspect.getfile(function)).parent, Path(__file__).parent / "simd"
    paths = {path for package in packages for path in package.glob("*.py")}
    root_package = function.__module__.partition(".")[0]
    digest, functions = hashlib.sha256(), [function]
    for caller in functions:
        for value in map(caller.__globals__.get, caller.__code__.co_names):
            if isinstance(value, _CONSTANT_TYPES):
                digest.update(pickle.dumps(value))
            elif (module := inspect.getmodule(value)) and module.__name__.startswith(root_package):
                paths.add(Path(inspect.getfile(module)))
                if inspect.isfunction(value) and value not in functions:
                    functions.append(value)
    for path in sorted(paths):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _create_cache_directory(function: Callable[..., Any]) -> Path:
    """Return the cache directory of `function`. Raise OSError if it is not writable."""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("streaks", False)
    directory = Path(root, compute_cache_key(function))
    directory.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=directory).close()
    return directory


@functools.cache
def _log_compilation() -> None:
    logger.info("Compiling for this processor. It takes a few seconds, on the first run only.")
