"""Read games from files of any supported format, or from a DataFrame."""

import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from streaks.core import limits
from streaks.core.arrays import BoolArray
from streaks.core.dates import count_date_order_votes, decide_date_order
from streaks.core.errors import InputError
from streaks.data.categorical import Categorical
from streaks.readers.archives import Source, StrPath, open_files, read_document, wrap_read_errors
from streaks.readers.batch import FileContext, GameBatch, ReadOptions, UnparsedBatch
from streaks.readers.decoding import decode_text
from streaks.readers.json.games import read_json_games
from streaks.readers.pgn.reader import read_pgn
from streaks.readers.tables.games import has_game_header, read_dataframe_games, read_table_games
from streaks.readers.tables.workbooks import WORKBOOK_SIGNATURES
from streaks.readers.trf import PLAYER_LINE, read_trf

GameSource = Any
"""A path, `-` for standard input, an iterable of those, or a DataFrame that narwhals supports."""

RowFilter = Callable[[Categorical[str]], BoolArray]
"""Takes a batch's names, of shape (rows, 2), and marks the rows to parse."""

_SAMPLE_SIZE = 1 << 16
_MAX_PENDING_BATCH_COUNT = 8
_MAX_STRAY_NULL_COUNT = 8
_BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xff\xfe"


class GameFile(NamedTuple):
    """`batches` must be consumed before the next file is opened."""

    name: str
    batches: Iterator[GameBatch]


def read_game_files(
    source: GameSource, options: ReadOptions, row_filter: RowFilter | None = None
) -> Iterator[GameFile]:
    """Yield each file's entries, all of them or those that `row_filter` marks."""
    if hasattr(source, "columns"):
        name, unparsed = "the DataFrame", read_dataframe_games(source, options)
        yield GameFile(name, _parse_batches(name, unparsed, options, row_filter))
        return
    for file in open_files(list_paths(source)):
        unparsed = _read_detected_format(file, options)
        yield GameFile(file.name, _parse_batches(file.name, unparsed, options, row_filter))


def list_paths(source: GameSource) -> list[StrPath]:
    is_single = isinstance(source, str | os.PathLike) or not isinstance(source, Iterable)
    paths = [source] if is_single else list(source)
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"`files` must be paths or a DataFrame; got {type(path).__name__}.")
    return paths


def _read_detected_format(source: Source, options: ReadOptions) -> Iterator[UnparsedBatch]:
    """Detect the format from the first bytes, since standard input has no file name."""
    stream, encoding = source.stream, options.encoding
    sample = stream.peek()[:_SAMPLE_SIZE]
    if sample.startswith(WORKBOOK_SIGNATURES):
        yield from read_table_games(stream, options)
        return
    if _is_wide_text(sample):
        # The readers find their delimiters in bytes, where UTF-16 hides them.
        data = decode_text(read_document(stream), encoding).encode(errors="replace")
        stream, sample, encoding = io.BufferedReader(io.BytesIO(data)), data[:_SAMPLE_SIZE], "utf-8"
        options = ReadOptions(encoding, options.time_class, options.columns)
        if _is_wide_text(sample):
            raise InputError("it is not text. If it is UTF-16, set `encoding` to utf-16-le.")

    start = sample.lstrip(_BYTE_ORDER_MARKS + b" \t\r\n")
    if not sample:
        raise InputError("it is empty. Download or export it again.")
    if start.startswith(b"<"):
        raise InputError("it is a web page, not games. Download the PGN or JSON itself.")
    if re.match(rb'(\[\s*)?\{\s*["}]|\[\s*(\]|null)', start):
        yield from read_json_games(stream, options)
    elif re.search(rb'(?i)"(games|players|ended_at|white)"\s*:', start[:2048]):
        raise InputError("it has text before its JSON. Remove all that is above the first { or [.")
    elif PLAYER_LINE.search(sample):
        yield from read_trf(stream, options)
    elif has_game_header(sample, options):
        yield from read_table_games(stream, options)
    else:
        yield from read_pgn(stream, encoding)


def _is_wide_text(sample: bytes) -> bool:
    return sample[:512].count(0) > _MAX_STRAY_NULL_COUNT


def _parse_batches(
    name: str, batches: Iterator[UnparsedBatch], options: ReadOptions, row_filter: RowFilter | None
) -> Iterator[GameBatch]:
    context, unreadable_count = FileContext(options), 0
    with wrap_read_errors(name):
        for unparsed in _decide_date_order(batches, context):
            is_selected = np.ones(len(unparsed.names), bool)
            rows = np.flatnonzero(row_filter(unparsed.names) if row_filter else is_selected)
            if not len(rows):
                continue
            batch = unparsed.parse(rows, context)
            unreadable = np.flatnonzero(batch.is_unreadable)
            if (
                unreadable_count := unreadable_count + len(unreadable)
            ) > limits.MAX_UNREADABLE_COUNT:
                raise InputError(
                    f"it is over the limit of {limits.MAX_UNREADABLE_COUNT:,} unreadable games. "
                    f"Line {batch.line[unreadable[0]]:,}: {batch.error.get_value(unreadable[0])}."
                )
            yield batch


def _decide_date_order(
    batches: Iterator[UnparsedBatch], context: FileContext
) -> Iterator[UnparsedBatch]:
    """Hold batches back until a date settles the order of day and month for the whole file."""
    votes: Counter[str] = Counter()
    pending: list[UnparsedBatch] = []
    for batch in batches:
        pending.append(batch)
        if context.date_order.other is None:
            votes += count_date_order_votes(batch.dates)
            context.date_order = decide_date_order(votes)
        is_undecided = votes["ambiguous"] and context.date_order.other is None
        if not is_undecided or len(pending) == _MAX_PENDING_BATCH_COUNT:
            yield from pending
            pending.clear()
    yield from pending
