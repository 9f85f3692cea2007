"""Open files, directories, archives and standard input as streams of uncompressed bytes."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from streaks.core import limits
from streaks.core.errors import InputError
from streaks.core.progress import logger

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

StrPath = str | os.PathLike[str]

ARCHIVE_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")

_DECOMPRESSOR_BY_SIGNATURE: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"\x50\x2a\x4d\x18": zstd.open,  # a skippable frame, with which the Lichess database begins
}
_GAME_FILE_SUFFIXES = {
    *(".pgn", ".json", ".ndjson", ".jsonl", ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".trf"),
    *ARCHIVE_SUFFIXES,
}
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ARCHIVE_ERRORS = (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
_MAX_ARCHIVE_DEPTH = 4
_BUFFER_SIZE = 1 << 16


class Source(NamedTuple):
    name: str
    stream: Any  # a buffered binary file, which has `peek`


@contextlib.contextmanager
def wrap_read_errors(name: str) -> Iterator[None]:
    """Raise any failure to read the file `name` as an InputError that names it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except (*_ARCHIVE_ERRORS, OSError) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"{name} cannot be read: {reason}. Check the path.") from error
        raise InputError(f"{name} is cut off or damaged. Download or copy it again.") from error


def read_document(stream: IO[bytes]) -> bytes:
    """Read a file that must be in memory whole."""
    data = stream.read(limits.MAX_DOCUMENT_BYTES + 1)
    if len(data) > limits.MAX_DOCUMENT_BYTES:
        raise InputError(
            f"it is over the limit of {limits.MAX_DOCUMENT_BYTES // limits.MIB} MiB. Split it."
        )
    return data


def open_files(paths: Iterable[StrPath]) -> Iterator[Source]:
    """Yield each file, and each game file in a directory or archive. `-` is standard input."""
    for path in map(Path, paths):
        if str(path) == "-":
            if sys.stdin is None:
                raise InputError("Standard input is closed. Name a file instead of -.")
            yield from _open_decompressed("standard input", sys.stdin.buffer, _ByteCounter())
            continue
        for file in _list_game_files(path, set()) if os.path.isdir(path) else [path]:  # noqa: PTH112
            with wrap_read_errors(str(file)):
                stream = file.open("rb")
            with stream:
                yield from _open_decompressed(str(file), stream, _ByteCounter())


def _list_game_files(directory: Path, visited: set[Path]) -> Iterator[Path]:
    """Follow symbolic links, entering each directory once."""
    with wrap_read_errors(str(directory)):
        if directory.resolve() in visited:
            return
        visited.add(directory.resolve())
        children = [(child, child.is_dir()) for child in sorted(directory.iterdir())]
    for child, is_directory in children:
        if _is_hidden(PurePath(child.name)):
            continue
        if is_directory:
            yield from _list_game_files(child, visited)
        elif _has_game_file_suffix(child):
            yield child


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)


def _has_game_file_suffix(path: PurePath) -> bool:
    if not (is_game_file := path.suffix.lower() in _GAME_FILE_SUFFIXES):
        logger.warning("Skipped %s: its name is not that of a game file.", path)
    return is_game_file


class _ByteCounter:
    """The bytes read from one file, and the bytes that its archives expanded to."""

    compressed = expanded = 0


class _CountingReader(io.RawIOBase):
    """Counts the bytes read, and refuses an archive that expands beyond the limit."""

    def __init__(self, stream: Any, counter: _ByteCounter, is_expanded: bool) -> None:
        self._stream, self._counter, self._is_expanded = stream, counter, is_expanded

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto(buffer)
        counter = self._counter
        if not self._is_expanded:
            counter.compressed += size
            return size
        counter.expanded += size
        ratio = limits.MAX_EXPANSION_RATIO
        if counter.expanded > max(limits.MAX_UNCHECKED_EXPANSION_BYTES, ratio * counter.compressed):
            raise InputError(
                f"it expands to over {limits.MAX_UNCHECKED_EXPANSION_BYTES // limits.MIB} MiB and "
                f"over the limit of {ratio} times its size. If it holds games, unpack it first."
            )
        return size


def _open_decompressed(
    name: str, raw: Any, counter: _ByteCounter, depth: int = 0
) -> Iterator[Source]:
    with wrap_read_errors(name):
        if depth > _MAX_ARCHIVE_DEPTH:
            raise InputError(
                f"archives are nested over {_MAX_ARCHIVE_DEPTH} deep. Unpack it first."
            )
        # One large first read refuses an excessive archive before any of it is parsed.
        buffer_size = limits.MAX_UNCHECKED_EXPANSION_BYTES + 1 if depth else _BUFFER_SIZE
        stream = io.BufferedReader(_CountingReader(raw, counter, depth > 0), buffer_size)
        signature = stream.peek()[:8]
    for prefix, open_archive in _DECOMPRESSOR_BY_SIGNATURE.items():
        if signature.startswith(prefix):
            with open_archive(stream) as inner:
                yield from _open_decompressed(name, inner, counter, depth + 1)
            return
    if not signature.startswith(ZIP_SIGNATURES):
        yield Source(name, stream)
        return
    # A zip file's index is at its end, and a pipe cannot seek.
    with tempfile.TemporaryFile() as copy:
        with wrap_read_errors(name):
            shutil.copyfileobj(stream, copy)
        yield from _open_zip_members(name, copy, counter, depth)


def _open_zip_members(name: str, file: Any, counter: _ByteCounter, depth: int) -> Iterator[Source]:
    with wrap_read_errors(name):
        try:
            archive = zipfile.ZipFile(file)
        except (NotImplementedError, ValueError) as error:
            raise zipfile.BadZipFile from error
    if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
        file.seek(0)
        yield Source(name, file)
        return
    members = [member for member in archive.infolist() if not member.is_dir()]
    for member in sorted(members, key=lambda member: member.filename):
        path = PurePath(member.filename)
        if len(members) == 1 or (not _is_hidden(path) and _has_game_file_suffix(path)):
            with wrap_read_errors(name):
                try:
                    inner = archive.open(member)
                except (RuntimeError, ValueError) as error:
                    raise InputError(
                        "it is encrypted or uses an unsupported compression. Unpack it first."
                    ) from error
            with inner:
                yield from _open_decompressed(f"{name}/{path}", inner, counter, depth + 1)
