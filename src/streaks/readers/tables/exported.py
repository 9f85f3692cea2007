"""Read back the table that `streaks export` writes."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import TypeVar, cast, get_args

import numpy as np

from streaks.core import values
from streaks.core.arrays import BoolArray, IntArray
from streaks.core.errors import InputError
from streaks.core.options import Site, TimeClass
from streaks.core.text import sanitize_text, unescape_csv_cell
from streaks.data.categorical import Categorical, combine_columns
from streaks.data.game_table import (
    COLOR_NAMES,
    NO_RATING,
    UNKNOWN,
    Event,
    GameTable,
    Pool,
    SourcePriority,
)
from streaks.data.gaps import GapKind
from streaks.data.timestamps import NO_TIME
from streaks.readers.batch import DeclaredGap, FileContext, GameBatch, UnparsedBatch
from streaks.readers.tables.chunk import TableChunk, find_column, normalize_header
from streaks.readers.tags.columns import blank_rows
from streaks.readers.tags.end_times import parse_date_column
from streaks.readers.tags.sites import parse_flag

T = TypeVar("T")

_REQUIRED_COLUMNS = (
    *("player", "site", "id", "ended_at", "color", "result", "recorded_rating", "opponent"),
    *("recorded_opponent_rating", "rated", "pool", "time_control", "tournament"),
)
_OPTIONAL_COLUMNS = (
    *("number", "exhibition", "event", "place", "round", "event_id", "termination", "ply_count"),
    *("time_class_assumed", "order_declared", "gap_before", "gap_reason", "gap_kind"),
    *("gap_after_reason", "gap_after_kind"),
)


def is_export_header(header: Sequence[str]) -> bool:
    names = set(map(normalize_header, header))
    return "endedat" in names and not names.isdisjoint(["opponent", "recordedrating"])


def build_unparsed_batch(chunks: Sequence[TableChunk], is_escaped: bool) -> UnparsedBatch:
    """Take a whole table, since rows that were sorted go back to the order of `number`.

    `is_escaped` means that the cells went through `escape_csv_cell`.
    """
    lines = np.concatenate([chunk.lines for chunk in chunks])
    columns = {}
    for name in _REQUIRED_COLUMNS + _OPTIONAL_COLUMNS:
        if (index := find_column(chunks[0].header, [normalize_header(name)])) is not None:
            cells = Categorical.concatenate([chunk.get_column(index) for chunk in chunks])
            columns[name] = (cells.map(unescape_csv_cell) if is_escaped else cells).map(
                sanitize_text
            )
        elif name in _REQUIRED_COLUMNS:
            raise InputError(f"it has no {name!r} column. Keep the columns that export writes.")
        else:
            columns[name] = Categorical.from_constant("", len(lines))
    numbers = columns["number"].to_array(_parse_count, np.int64)
    is_numbered = numbers.min() >= 0 and len(np.unique(numbers)) == len(lines)
    order = np.argsort(numbers) if is_numbered else np.arange(len(lines))

    def parse(rows: IntArray, context: FileContext) -> GameBatch:
        selected = {name: c[order[rows]].drop_unused_categories() for name, c in columns.items()}
        return _ExportedRows(selected).parse(lines[order[rows]], context)

    no_opponent = Categorical.from_constant("", len(lines))
    names = Categorical.stack_columns(columns["player"][order], no_opponent)
    return UnparsedBatch(names, columns["ended_at"].categories, parse)


class _ExportedRows:
    def __init__(self, columns: dict[str, Categorical[str]]) -> None:
        self._columns = columns
        self._errors = Categorical.from_constant("", len(columns["id"]))

    def parse(self, lines: IntArray, context: FileContext) -> GameBatch:
        columns = self._columns
        self._reject_rows(~columns["player"].to_mask(bool), "the row names no player")
        self._reject_rows(~columns["id"].to_mask(bool), "the row has no id")
        times, is_invalid = parse_date_column(columns["ended_at"], context.date_order, lines)
        self._reject_rows(is_invalid, "its date cannot be read")
        color = self._convert("color", lambda text: COLOR_NAMES.index(text.lower()), 0)
        site = self._convert("site", lambda text: _parse_choice(text, Site), "otb")
        rated = self._convert("rated", _parse_flag, UNKNOWN).to_array(int, np.int8)
        rating_names = "recorded_rating", "recorded_opponent_rating"
        ratings = [columns[name].map(values.parse_rating) for name in rating_names]
        table = GameTable(
            id=columns["id"].to_array(str.encode, np.bytes_),
            players=Categorical.stack_columns(columns["player"], columns["opponent"]),
            ratings=np.column_stack(
                [c.to_array(lambda r: r or NO_RATING, np.int16) for c in ratings]
            ),
            outcome=self._convert("result", values.parse_result, 0.0).to_array(
                _convert_to_outcome, np.int8
            ),
            end_time=times.time,
            time_precision=times.precision,
            rated=rated,
            pool=self._convert("pool", _parse_pool, Pool()),
            is_time_class_assumed=self._parse_mask("time_class_assumed"),
            time_control=columns["time_control"].map(values.normalize_time_control),
            event=combine_columns(Event, columns["event_id"], columns["event"], columns["place"]),
            round=columns["round"],
            is_tournament=self._parse_mask("tournament"),
            is_exhibition=self._parse_mask("exhibition"),
            termination=columns["termination"].map(str.lower),
            ply_count=columns["ply_count"].to_array(_parse_count, np.int32),
            move_hash=np.zeros(len(lines), np.int64),
            priority=np.where(rated == UNKNOWN, SourcePriority.PGN, SourcePriority.JSON).astype(
                "i1"
            ),
            sequence=np.arange(len(lines)),
            declared_time=np.where(self._parse_mask("order_declared"), 0, NO_TIME),
        )
        gaps = combine_columns(
            _parse_gaps,
            self._convert("gap_before", _parse_flag, 0),
            *(columns[n] for n in ("gap_reason", "gap_kind", "gap_after_reason", "gap_after_kind")),
        )
        is_unreadable = self._errors.to_mask(bool)
        table = table.replace(outcome=np.where(is_unreadable, UNKNOWN, table.outcome).astype("i1"))
        colors = color.to_array(int, np.int8)
        own_name, no_name = columns["player"], blank_rows(columns["player"], colors >= 0)
        white, black = (own_name.replace_rows(colors != side, no_name) for side in (0, 1))
        names = Categorical.stack_columns(white, black)
        sites = cast("Categorical[Site]", site)
        batch = GameBatch.from_table(table.flip_sides(colors), sites, lines, self._errors)
        return dataclasses.replace(batch, names=names, declared_gaps=gaps)

    def _reject_rows(self, mask: BoolArray, reason: str) -> None:
        """Keep each row's first error."""
        reasons = Categorical.from_constant(reason, len(mask))
        self._errors = self._errors.replace_rows(mask & ~self._errors.to_mask(bool), reasons)

    def _convert(self, name: str, parse: Callable[[str], T], fallback: T) -> Categorical[T]:
        """Parse a column, rejecting the rows where `parse` raises ValueError."""
        column, invalid = self._columns[name], []

        def parse_or_record(text: str) -> T:
            try:
                return parse(text)
            except ValueError:
                invalid.append(text)
                return fallback

        parsed = column.map(parse_or_record)
        if invalid:
            reason = f"its {name} is invalid, as {invalid[0][:40]!r} is"
            self._reject_rows(column.to_mask(set(invalid).__contains__), reason)
        return parsed

    def _parse_mask(self, name: str) -> BoolArray:
        return self._convert(name, _parse_flag, 0).to_mask(lambda flag: flag == 1)


def _convert_to_outcome(score: float) -> float:
    return 2 * score


def _parse_count(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else UNKNOWN


def _parse_flag(text: str) -> int:
    if text and parse_flag(text) == UNKNOWN:
        raise ValueError(text)
    return parse_flag(text)


def _parse_choice(text: str, choices: object) -> str:
    if text.lower() not in get_args(choices):
        raise ValueError(text)
    return text.lower()


def _parse_pool(text: str) -> Pool:
    variant, _, time_class = text.lower().partition(" ")
    return Pool(variant, _parse_choice(time_class, TimeClass))


def _parse_gaps(
    has_gap: int, reason: str, kind: str, after_reason: str, after_kind: str
) -> tuple[DeclaredGap, ...]:
    """Gaps of unknown order are left out: they follow from the dates."""
    kinds = {member.value: member for member in GapKind}
    gaps = [
        DeclaredGap(reason or "games are missing", kinds.get(kind.lower(), GapKind.MISSING), False)
    ]
    gaps = gaps if has_gap == 1 else []
    if after_reason:
        gaps.append(DeclaredGap(after_reason, kinds.get(after_kind.lower(), GapKind.MISSING), True))
    return tuple(gap for gap in gaps if gap.kind is not GapKind.ORDER)
