"""Count the games of large files without parsing them, so that too many are refused quickly."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from streaks.core import limits
from streaks.readers.archives import ARCHIVE_SUFFIXES, StrPath, open_files, wrap_read_errors
from streaks.readers.batch import ReadOptions
from streaks.readers.tables.chunk import MAX_HEADER_LINE
from streaks.readers.tables.games import has_game_header

MIN_COUNTED_BYTES = 32 * limits.MIB  # smaller files are parsed about as soon

_BLOCK_SIZE = 4 * limits.MIB
_TYPICAL_EXPANSION_RATIO = 8
_SAMPLE_SIZE = 1 << 16


def count_games(paths: Iterable[StrPath], options: ReadOptions, player: str = "") -> Iterator[int]:
    """Yield a growing lower bound on the games, or on `player`'s, in PGN and CSV files.

    Pipes are left unread.
    """
    markers = [f'[{side} "{player}"'.encode(errors="replace") for side in ("White", "Black")]
    readable = [Path(path) for path in paths if str(path) != "-" and _is_rereadable(path)]
    files = list(filter(_is_rereadable, chain(readable, *(path.rglob("*") for path in readable))))
    if (total_size := sum(file.stat().st_size for file in files)) < MIN_COUNTED_BYTES:
        return
    if any(file.suffix.lower() in ARCHIVE_SUFFIXES for file in files):
        total_size *= _TYPICAL_EXPANSION_RATIO
    game_count = 0
    for name, stream in open_files(readable):
        with wrap_read_errors(name):
            sample = stream.peek()[:_SAMPLE_SIZE]
            is_table = b"\0" not in sample and has_game_header(sample, options)
            game_count -= is_table * MAX_HEADER_LINE
            while block := stream.read(_BLOCK_SIZE):
                # A quoted cell can span lines.
                has_plain_rows = is_table and b'"' not in block
                needles = markers if player else [b"\n" if has_plain_rows else b'[White "']
                block_count = sum(map(block.count, needles))
                yield (game_count := game_count + block_count)
                estimate = block_count * total_size / len(block)
                if len(block) == _BLOCK_SIZE and 2 * estimate < limits.MAX_GAME_COUNT:
                    return  # At this density the files are far below the limit.


def _is_rereadable(path: StrPath) -> bool:
    """Unlike pathlib's, these tests are false for a path that cannot be examined."""
    return os.path.isfile(path) or os.path.isdir(path)  # noqa: PTH112, PTH113
