"""Write a command's result as text, JSON or CSV. Only the requested format is built."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple, Self, TextIO

from streaks.core.columns import Columns, convert_to_columns, convert_to_rows
from streaks.core.text import escape_csv_cell

OutputFormat = Literal["table", "json", "csv"]
JsonObject = dict[str, Any]

_BATCH_ROW_COUNT = 2000  # JSON is indented if the rows fit in one batch.
_MAX_TEXT_WIDTH = 100


@dataclass(frozen=True)
class ColumnTable:
    """A table that is read in batches, so that its rows are never all in memory.

    `read_columns(rows)` returns, by column name, a list of Python values for that slice of rows.
    Iteration yields each row as a tuple, and can be repeated.
    """

    row_count: int
    read_columns: Callable[[slice], Columns]

    @classmethod
    def from_columns(cls, columns: Columns) -> Self:
        row_count = len(next(iter(columns.values()), ()))
        return cls(row_count, lambda span: {name: cells[span] for name, cells in columns.items()})

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Any]]) -> Self:
        return cls.from_columns(convert_to_columns(rows))

    def iterate_batches(self) -> Iterator[Columns]:
        """An empty table yields one empty batch, which names the columns."""
        for start in range(0, max(self.row_count, 1), _BATCH_ROW_COUNT):
            yield self.read_columns(slice(start, min(start + _BATCH_ROW_COUNT, self.row_count)))

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        for columns in self.iterate_batches():
            yield from zip(*columns.values(), strict=True)


class Table(NamedTuple):
    """A text table. `rows` is iterated twice: for the column widths, then for the lines."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]] | ColumnTable
    left_aligned_columns: Sequence[int] = ()
    bold_rows: Sequence[int] = ()


class StyledText(NamedTuple):
    text: str
    style: str = ""
    indent: int = 0
    is_wrapped: bool = True  # false for a command, which must stay on one line to be copied


Block = str | StyledText | Table


@dataclass(frozen=True)
class CommandOutput:
    """One builder for each format. A `ColumnTable` from `build_json` is an array of objects.

    `notes` are the footer of the text format, unless `has_footer` is false.
    """

    build_blocks: Callable[[], Sequence[Block]]
    build_json: Callable[[], JsonObject | ColumnTable]
    build_csv: Callable[[], ColumnTable]
    notes: Sequence[str] = ()
    has_footer: bool = True

    def write(self, output_format: OutputFormat, stream: TextIO) -> Sequence[str]:
        """Write to `stream`, and return the notes if the format cannot hold their content."""
        if output_format == "csv":
            _write_csv(self.build_csv(), stream)
            return self.notes
        if output_format == "json":
            document = self.build_json()
            stream.writelines(chain(_encode_json(document), "\n"))
            return self.notes if isinstance(document, ColumnTable) else ()
        blocks = list(self.build_blocks())
        if self.notes and self.has_footer:
            blocks += ["", *(StyledText(note, "dim") for note in self.notes)]
        _write_blocks(blocks, stream)
        return ()


def _encode_json(value: object) -> Iterator[str]:
    """A `ColumnTable` may be the document, or a value of its outermost object."""
    if isinstance(value, dict) and any(isinstance(item, ColumnTable) for item in value.values()):
        for index, (key, item) in enumerate(value.items()):
            yield f"{',' if index else '{'}\n  {json.dumps(key)}: "
            yield from (text.replace("\n", "\n  ") for text in _encode_json(item))
        yield "\n}"
    elif not isinstance(value, ColumnTable):
        yield json.dumps(value, indent=2)
    elif value.row_count <= _BATCH_ROW_COUNT:
        yield json.dumps(convert_to_rows(next(value.iterate_batches())), indent=2)
    else:
        for index, columns in enumerate(value.iterate_batches()):
            yield (", " if index else "[") + json.dumps(convert_to_rows(columns))[1:-1]
        yield "]"


def _format_csv_cell(value: object) -> object:
    if isinstance(value, str):
        return escape_csv_cell(value)
    return str(value).lower() if isinstance(value, bool) else value


def _format_csv_column(cells: Sequence[Any]) -> Iterable[object]:
    """Format each distinct value once. The csv module formats numbers and None itself."""
    if set(map(type, cells)).isdisjoint((str, bool)):
        return cells
    return map({value: _format_csv_cell(value) for value in set(cells)}.__getitem__, cells)


def _write_csv(table: ColumnTable, stream: TextIO) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    for index, columns in enumerate(table.iterate_batches()):
        if index == 0 and columns:
            writer.writerow(columns)
        writer.writerows(zip(*map(_format_csv_column, columns.values()), strict=True))


def _write_blocks(blocks: Sequence[Block], stream: TextIO) -> None:
    if not stream.isatty():
        stream.writelines(line.text + "\n" for line in _format_blocks(blocks, width=None))
        return
    import shutil

    from rich.console import Console

    console = Console(file=stream)
    for line in _format_blocks(blocks, min(shutil.get_terminal_size().columns, _MAX_TEXT_WIDTH)):
        if line.style:
            console.out(line.text, style=line.style, highlight=False)
        else:
            stream.write(line.text + "\n")


def _format_blocks(blocks: Sequence[Block], width: int | None) -> Iterator[StyledText]:
    """Yield lines, with sentences wrapped at `width` if it is not None. URLs are never split."""
    import textwrap

    for block in blocks:
        if isinstance(block, Table):
            yield from _format_table(block)
            continue
        text, style, indent, is_wrapped = StyledText(block) if isinstance(block, str) else block
        lines = [text]
        if width and text and is_wrapped:
            lines = textwrap.wrap(
                text, max(width - indent, 20), break_long_words=False, break_on_hyphens=False
            )
        yield from (StyledText(" " * indent + line, style) for line in lines)


def _measure_cell(cell: str) -> int:
    """Return the width of `cell` in terminal columns."""
    if cell.isascii():
        return len(cell)
    from rich.cells import cell_len

    return cell_len(cell)


def _format_table(table: Table) -> Iterator[StyledText]:
    """Pad the columns directly: rich's tables are slow on many rows and crop numbers to fit."""
    widths = list(map(_measure_cell, table.header))
    for row in table.rows:
        widths = list(map(max, widths, map(_measure_cell, row)))

    def format_row(row: Iterable[str]) -> str:
        cells = []
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - _measure_cell(cell))
            cells.append(cell + padding if index in table.left_aligned_columns else padding + cell)
        return "  ".join(cells).rstrip()

    yield StyledText(format_row(table.header), "dim")
    for index, row in enumerate(table.rows):
        yield StyledText(format_row(row), "bold" if index in table.bold_rows else "")
