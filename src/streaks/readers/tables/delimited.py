"""CSV and TSV as spreadsheets save them: any separator or header case, titles and empty rows."""

import csv
import io
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from streaks.core import limits
from streaks.core.errors import InputError
from streaks.data.categorical import Categorical
from streaks.readers.tables.chunk import (
    MAX_HEADER_LINE,
    HeaderTest,
    TableChunk,
    get_chunk_row_count,
    split_into_chunks,
)

# With one column there is nothing to separate, and a semicolon keeps decimal commas whole.
_SEPARATORS = ";\t,|"
_BLANKS = " \t\xa0\ufeff"
_MAX_HEADER_LENGTH = 50_000


class Header(NamedTuple):
    cells: list[str]
    separator: str
    line: int


def find_header(text: str, is_header: HeaderTest) -> Header | None:
    lines = io.StringIO(text[: limits.MIB].lstrip("\ufeff"), newline=None)
    for number, line in enumerate(itertools.islice(lines, MAX_HEADER_LINE), 1):
        line = line[:_MAX_HEADER_LENGTH]
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if is_header(cells):
                return Header(cells, separator, number)
    return None


def read_delimited(text: str, header: Header) -> Iterator[TableChunk]:
    if max(text.count("\n"), text.count("\r")) > limits.MAX_GAME_COUNT + header.line:
        raise InputError(
            f"it is over the limit of {limits.MAX_GAME_COUNT:,} rows. Split it, such as by season, "
            "and give fewer of its games."
        )
    # StringIO would hold four bytes for each character.
    stream = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    return _read_chunks(itertools.islice(stream, header.line, None), header)


def _read_chunks(lines: Iterator[str], header: Header) -> Iterator[TableChunk]:
    """Split plain lines in bulk, which is far faster, and leave the rest to the csv module."""
    last_line = header.line
    while block := list(itertools.islice(lines, get_chunk_row_count(header.cells))):
        if not (columns := _split_plain_lines(block, header)):
            rows = _read_rows(itertools.chain(block, lines), header._replace(line=last_line))
            yield from split_into_chunks(header.cells, rows)
            return
        yield TableChunk(header.cells, last_line + 1 + np.arange(len(block)), columns.__getitem__)
        last_line += len(block)


def _split_plain_lines(lines: list[str], header: Header) -> list[Categorical[str]] | None:
    """Return the columns, unless a line is quoted, is ragged, or may be empty or a header."""
    width, separators = len(header.cells), itertools.repeat(header.separator)
    is_regular = set(map(str.count, lines, separators)) == {width - 1}
    if not is_regular or '"' in "".join(lines) or max(map(len, lines)) > csv.field_size_limit():
        return None
    # Encoding each cell as it is split keeps only the distinct ones in memory.
    code_by_cell: dict[str, int] = defaultdict(itertools.count().__next__)
    cells = itertools.chain.from_iterable(map(str.split, lines, separators))
    codes = np.fromiter(map(code_by_cell.__getitem__, cells), np.int32).reshape(-1, width)
    texts = list(code_by_cell)
    columns = [Categorical(column, texts).drop_unused_categories() for column in codes.T]
    first_cells = {cell.strip().strip(_BLANKS).lower() for cell in columns[0].categories}
    return None if first_cells & {"", header.cells[0].strip().lower()} else columns


def _read_rows(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """`lines` are those after `header.line`."""
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=False)
    width, header_text = len(header.cells), "".join(header.cells).strip().lower()
    previous_line = header.line
    try:
        for row in reader:
            line, row_text = header.line + reader.line_num, "".join(row).strip(_BLANKS)
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise InputError(
                        f"row {line:,} has more cells than the header. If it has decimal commas, "
                        "separate the cells with semicolons."
                    )
                row += [""] * (width - len(row))
            if line > previous_line + 1 and any(_holds_rows(cell, header) for cell in row):
                raise InputError(
                    f"a quotation mark before row {line:,} encloses later rows. Close it."
                )
            previous_line = line
            if row_text and row_text.lower() != header_text:
                yield line, row
    except csv.Error as error:
        line = header.line + reader.line_num
        raise InputError(f"row {line:,} is not valid CSV: {error}.") from error


def _holds_rows(cell: str, header: Header) -> bool:
    """Return whether a later line of a multi-line cell has as many separators as a row."""
    if cell.startswith("["):  # a whole PGN game
        return False
    separator_count = max(len(header.cells) - 1, 1)
    return any(line.count(header.separator) >= separator_count for line in cell.split("\n")[1:])
