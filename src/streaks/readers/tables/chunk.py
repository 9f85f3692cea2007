"""Rows of a table under their header, as columns of text."""

import itertools
import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time
from typing import Any, NamedTuple, cast

import numpy as np

from streaks.core.arrays import IntArray
from streaks.core.dates import format_datetime
from streaks.core.errors import InputError
from streaks.data.categorical import Categorical

MAX_HEADER_LINE = 50
_MAX_CHUNK_ROW_COUNT = 32_768
_MAX_CHUNK_CELL_COUNT = 2_000_000

HeaderTest = Callable[[Sequence[str]], bool]
"""Returns whether a row's cells are the header of the expected kind of table."""


class TableChunk(NamedTuple):
    """`lines` is each row's line in its file. `get_cells` takes an index into `header`."""

    header: Sequence[str]
    lines: IntArray
    get_cells: Callable[[int], Sequence[Any] | Categorical[Any]]

    def get_column(self, index: int) -> Categorical[str]:
        cells = self.get_cells(index)
        try:
            column = cells if isinstance(cells, Categorical) else Categorical.from_values(cells)
        except TypeError:  # a cell is a list or a dict
            return Categorical.from_values([format_cell(cell) for cell in cast("list[Any]", cells)])
        if any(
            isinstance(cell, datetime) and ":" in format_cell(cell) for cell in column.categories
        ):
            column = column.map(_format_midnight)
        return column.map(format_cell)


def _format_midnight(value: object) -> object:
    """In a column of times, a cell with none is midnight, not a whole day."""
    text = format_cell(value)
    return f"{text}T00:00:00Z" if isinstance(value, date) and len(text) == 10 else text


def normalize_header(text: str) -> str:
    """
    >>> normalize_header(" White_Elo "), normalize_header("Draw %")
    ('whiteelo', 'draw')
    """
    return re.sub(r"[\W_]", "", text.lower())


def find_column(header: Sequence[str], names: Iterable[str]) -> int | None:
    """Return the index of the first of the normalized `names` that `header` has."""
    normalized = list(map(normalize_header, header))
    for name in names:
        if normalized.count(name) > 1:
            raise InputError(f"the header names the column {name!r} twice. Remove one.")
        if name in normalized:
            return normalized.index(name)
    return None


def format_cell(value: object) -> str:
    """Write a typed cell of a workbook, a DataFrame or JSON as a CSV would have it."""
    if isinstance(value, str):
        text = value.strip()
        return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(map(format_cell, value))
    if value is None or str(value) in ("nan", "NaT", "<NA>"):
        return ""
    if isinstance(value, float) and math.isfinite(value) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime):
        is_day = value.time() == time() and value.tzinfo is None
        return value.date().isoformat() if is_day else format_datetime(value)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def get_chunk_row_count(header: Sequence[str]) -> int:
    return min(_MAX_CHUNK_ROW_COUNT, _MAX_CHUNK_CELL_COUNT // len(header))


def split_into_chunks(
    header: Sequence[str], numbered_rows: Iterable[tuple[int, list[Any]]]
) -> Iterator[TableChunk]:
    """Each row must have at least as many cells as `header`."""
    iterator = iter(numbered_rows)
    while chunk := list(itertools.islice(iterator, get_chunk_row_count(header))):
        lines, rows = zip(*chunk, strict=True)

        def get_cells(index: int, rows: Sequence[list[Any]] = rows) -> list[Any]:
            return list(map(operator.itemgetter(index), rows))

        yield TableChunk(header, np.array(lines), get_cells)
