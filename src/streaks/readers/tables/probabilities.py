"""Read a table of outcome probabilities, for any sport."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from streaks.core import values
from streaks.core.arrays import FloatArray
from streaks.core.errors import InputError
from streaks.core.progress import logger
from streaks.core.text import sanitize_text
from streaks.readers.archives import StrPath, open_files, wrap_read_errors
from streaks.readers.decoding import validate_encoding
from streaks.readers.tables.chunk import TableChunk, normalize_header
from streaks.readers.tables.files import read_tables

_AFFIX = r"(?:p|pr|prob|probability|chance|pct|percent|percentage|rate)?(?:of)?(?:a)?"
_STEMS = {
    "win": "wins?|winning|won|w|victory",
    "draw": "draws?|drawing|drawn|ties?|tied|d|x",
    "loss": "loss|losses|lose|losing|lost|l|defeat",
}
_HEADER_PATTERNS = {
    **{name: re.compile(f"{_AFFIX}(?:{stem}){_AFFIX}") for name, stem in _STEMS.items()},
    "result": re.compile("(?:actual|game)?(?:results?|outcomes?)|actual"),
}
_DRAW_LIKE_HEADER = re.compile(r"(?i)d[raw]{3}|\btie|_tie|remis|tablas|nulle")
_SUMMARY_LABEL = re.compile(r"(?i)(grand |overall )?(average|avg|mean|total|sum|median)s?\W*")
_PERCENT_HEADER = re.compile(r"(?i)%|pct|percent")
_FRACTION = re.compile(r"0?[.,]\d+|[\d.,]+ ?%")
_SUM_TOLERANCE = 1e-12
_ROUNDING_TOLERANCE = 0.016  # three probabilities, each rounded to a whole percent


@dataclass(frozen=True)
class Probabilities:
    """Each game's probability of a win and of a draw, and its result (1, 0.5 or 0) if played."""

    name: str
    win: FloatArray
    draw: FloatArray | float = 0.0
    result: FloatArray | None = None


def read_probabilities(path: StrPath, *, encoding: str | None = None) -> Probabilities:
    """Read one table with a `win` column, and optionally `draw`, `loss` and `result`."""
    if encoding is not None:
        validate_encoding(encoding)
    tables: list[FloatArray] = []
    for source in open_files([path]):
        with wrap_read_errors(source.name):
            table_iterator = read_tables(source.stream, _has_win_column, encoding)
            first_two = [_parse_table(chunks) for chunks in itertools.islice(table_iterator, 2)]
            if not first_two:
                raise InputError("no header row has a 'win' column. Add one in row 1.")
        if len(tables := tables + first_two) > 1:
            raise InputError(f"{path} holds several tables, which are not one sequence. Give one.")
    if not tables or not tables[0].size:
        raise InputError(f"{path} has no rows of probabilities. Add one row for each game.")
    win, draw, result = tables[0]
    name = sanitize_text(Path(path).name)
    return Probabilities(name, win, draw, None if np.isnan(result[0]) else result)


def _has_win_column(cells: Sequence[str]) -> bool:
    return any(_HEADER_PATTERNS["win"].fullmatch(normalize_header(cell)) for cell in cells)


def _find_columns(header: Sequence[str]) -> dict[str, int]:
    indices = {}
    for name, pattern in _HEADER_PATTERNS.items():
        matches = [i for i, cell in enumerate(header) if pattern.fullmatch(normalize_header(cell))]
        exact = [index for index in matches if header[index].strip().lower() == name]
        if len(matches := exact or matches) > 1:
            cells = " and ".join(repr(header[index]) for index in matches[:2])
            raise InputError(f"the columns {cells} could both be {name!r}. Remove or rename one.")
        if matches:
            indices[name] = matches[0]
    if not indices.keys() & {"draw", "loss"} and (
        cell := next(filter(_DRAW_LIKE_HEADER.search, header), "")
    ):
        raise InputError(f"the column {cell!r} may hold draws. Name it 'draw', or remove it.")
    return indices


def _parse_table(chunks: Iterator[TableChunk]) -> FloatArray:
    """Return the rows win, draw and result."""
    parts = [_parse_chunk(chunk) for chunk in chunks]
    table = np.concatenate(parts, axis=1) if parts else np.empty((6, 0))
    lines, other_fractions, win, draw, loss, result = table

    def reject_rows(mask: np.ndarray, describe: Callable[[int], str]) -> None:
        if mask.any():
            raise InputError(f"row {lines[mask.argmax()]:,.0f}{describe(int(mask.argmax()))}.")

    reject_rows(np.isnan(win), lambda _: ", column win: the cell is empty")
    reject_rows(
        np.isnan(result) != np.isnan(result[:1]),
        lambda _: ": some rows have a result and some do not. Give all or none",
    )
    reject_rows(
        abs(win + draw + loss - 1) > _ROUNDING_TOLERANCE,
        lambda row: f": win, draw and loss sum to {(win + draw + loss)[row]:g}, not 1",
    )
    reject_rows(
        win + draw > 1 + _SUM_TOLERANCE,
        lambda row: f": win {win[row]:g} and draw {draw[row]:g} sum to more than 1",
    )
    reject_rows(
        win + loss > 1 + _ROUNDING_TOLERANCE,
        lambda row: f": win {win[row]:g} and loss {loss[row]:g} sum to more than 1",
    )
    if (result == 0.5).any() and not (draw > 0).any() and np.isnan(loss).all():
        reject_rows(
            (result == 0.5) & bool(other_fractions.any()),
            lambda _: " is a draw, but no column is named 'draw'. Rename the one that holds draws",
        )
        draw_share = (result == 0.5).sum() / (result != 1).sum()
        logger.warning(
            "The results hold draws, but no 'draw' column gives their probability. "
            "Taking %.1f%% of the games that are not won as drawn, as in the results.",
            100 * draw_share,
        )
        draw = draw_share * (1 - win)
    implied_draw = np.nan_to_num(np.maximum(np.round(1 - win - loss, 12), 0))
    return np.stack([win, np.where(np.isnan(draw), implied_draw, draw), result])


def _parse_chunk(chunk: TableChunk) -> FloatArray:
    """Return the rows line, has another fraction, win, draw, loss and result. Empty is NaN."""
    indices = _find_columns(chunk.header)
    has_fraction = np.zeros(len(chunk.lines))
    for index in set(range(len(chunk.header))) - set(indices.values()):
        labels = chunk.get_column(index)
        has_fraction += labels.to_mask(_FRACTION.fullmatch)
        if (is_summary := labels.to_mask(_SUMMARY_LABEL.fullmatch)).any():
            row = int(is_summary.argmax())
            raise InputError(
                f"row {chunk.lines[row]:,} ({labels.get_value(row)!r}) is a summary, not a game. "
                "Remove it."
            )
    # Under "Win %" a spreadsheet may hold fractions, which it only shows as percentages.
    has_percentages = any(
        re.match(r"[1-9]\d|[2-9]|.*%", text)
        for name in indices.keys() - {"result"}
        for text in chunk.get_column(indices[name]).categories
    )
    columns = [chunk.lines.astype(float), has_fraction]
    for name in "win", "draw", "loss", "result":
        has_column = name in indices
        columns.append(
            _parse_column(chunk, indices[name], name, has_percentages)
            if has_column
            else np.full(len(chunk.lines), np.nan)
        )
    return np.stack(columns)


def _parse_column(chunk: TableChunk, index: int, name: str, has_percentages: bool) -> FloatArray:
    column = chunk.get_column(index)
    parse = values.parse_result if name == "result" else values.parse_probability
    is_percent = (
        has_percentages and name != "result" and _PERCENT_HEADER.search(chunk.header[index])
    )
    numbers = []
    for code, text in enumerate(column.categories):
        try:
            cell = f"{text.removesuffix('%')}%" if is_percent else text
            numbers.append(parse(cell) if text else np.nan)
        except ValueError as error:
            line = chunk.lines[np.argmax(column.codes == code)]
            raise InputError(f"row {line:,}, column {name}: {error}.") from error
    return np.array(numbers)[column.codes]
