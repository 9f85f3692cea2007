"""Atomic file output."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from streaks.core.errors import InputError


def build_file_stem(name: str) -> str:
    """
    >>> build_file_stem("../Kasparov, Gary"), build_file_stem("???")
    ('kasparov-gary', 'player')
    """
    return "-".join(re.findall(r"\w+", name.lower()))[:50] or "player"


@contextlib.contextmanager
def _wrap_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}. Use another path.") from error


def create_directory(directory: Path) -> None:
    with _wrap_write_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)


def write_file(path: Path, content: bytes) -> Path:
    """Write `content` to `path` and return `path`. A failure leaves an existing file unchanged."""
    create_directory(path.parent)
    target = path.resolve()
    with _wrap_write_errors(path):
        if target.exists() and not target.is_file():
            path.write_bytes(content)  # A device or a pipe must not be replaced.
            return path
        temporary_path = target.with_name(f".streaks-{os.getpid()}.part")
        try:
            temporary_path.write_bytes(content)
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)
    return path
