"""Games as columns, one row a game, from White's side."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, BytesArray, Int8Array, Int16Array, Int32Array, IntArray
from streaks.core.outcome import Outcome
from streaks.core.text import normalize_event_name
from streaks.data.categorical import Categorical, combine_columns, group_rows
from streaks.data.game import STANDARD, UNPLAYED, Game
from streaks.data.timestamps import (
    NO_TIME,
    SECONDS_PER_DAY,
    TimePrecision,
    format_iso_timestamps,
    parse_iso_timestamps,
)

WHITE, BLACK = 0, 1
COLOR_NAMES = ("white", "black")
UNKNOWN = -1  # in `outcome`, `rated` and `ply_count`
NO_RATING = 0
FINGERPRINT_PREFIX = "#"  # starts the id of a game that is known only by its tags and moves


class SourcePriority(IntEnum):
    """When a game arrives twice, the copy with the higher priority is kept."""

    PGN = 0
    JSON = 1
    FETCHED = 2


class Pool(NamedTuple):
    """The games that share one rating."""

    variant: str = STANDARD
    time_class: str = "classical"


class Event(NamedTuple):
    """`id` is the site's tournament id, if any. `place` is the Site tag, over the board."""

    id: str = ""
    name: str = ""
    place: str = ""

    def normalize(self) -> "Event":
        """Return a key that is equal for all spellings of one event."""
        if self.id:
            return Event(self.id)
        return Event("", normalize_event_name(self.name), normalize_event_name(self.place))


@dataclass(frozen=True, eq=False)
class GameTable:
    """`players` and `ratings` have shape (games, 2), indexed by WHITE and BLACK.

    `end_time` is the start time where the source has no end time, and otherwise the start of the
    period that `time_precision` names. Ratings are as the source recorded them. `move_hash` is a
    checksum of the main line, or 0. `sequence` increases in source order. `declared_time` is the
    sort key of a game whose file order the user declared right, and NO_TIME for any other.
    """

    id: BytesArray
    players: Categorical[str]
    ratings: Int16Array
    outcome: Int8Array
    end_time: IntArray
    time_precision: Int8Array
    rated: Int8Array
    pool: Categorical[Pool]
    is_time_class_assumed: BoolArray
    time_control: Categorical[str]
    event: Categorical[Event]
    round: Categorical[str]
    is_tournament: BoolArray
    is_exhibition: BoolArray
    termination: Categorical[str]
    ply_count: Int32Array
    move_hash: IntArray
    priority: Int8Array
    sequence: IntArray
    declared_time: IntArray

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, rows: Any) -> "GameTable":
        """Select rows by a slice, a mask or an array of indices."""
        return GameTable(**{name: column[rows] for name, column in vars(self).items()})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GameTable) and all(
            left == right if isinstance(left, Categorical) else np.array_equal(left, right)
            for left, right in zip(vars(self).values(), vars(other).values(), strict=True)
        )

    @staticmethod
    def concatenate(tables: Sequence["GameTable"]) -> "GameTable":
        if len(tables) < 2:
            return tables[0] if tables else GameTable.from_games([])
        columns: dict[str, Any] = {}
        for name, column in vars(tables[0]).items():
            parts = [vars(table)[name] for table in tables]
            is_categorical = isinstance(column, Categorical)
            columns[name] = (Categorical if is_categorical else np).concatenate(parts)
        return GameTable(**columns)

    def replace(self, **columns: Any) -> "GameTable":
        return dataclasses.replace(self, **columns)

    def drop_unused_categories(self) -> "GameTable":
        columns = {n: c for n, c in vars(self).items() if isinstance(c, Categorical)}
        return self.replace(**{name: c.drop_unused_categories() for name, c in columns.items()})

    @property
    def has_address(self) -> BoolArray:
        return ~np.strings.startswith(self.id, FINGERPRINT_PREFIX.encode())

    @property
    def is_unplayed(self) -> BoolArray:
        """Byes and forfeits that moved no rating."""
        return self.termination.to_mask(UNPLAYED.__eq__) & np.not_equal(self.rated, 1)

    def identify_events(self) -> Categorical[Event]:
        """Return equal values for the games of one event, however its tags are spelled."""
        event = self.event.map(Event.normalize)
        name = event.map(lambda event: event.name)
        if len(name.categories) == len(event.categories):
            return event
        # One name on one day is one event, even if its Site tag varies.
        rows = np.flatnonzero((self.time_precision >= TimePrecision.DAY) & name.to_mask(bool))
        group, first_rows = group_rows(name.codes[rows], self.end_time[rows] // SECONDS_PER_DAY)
        varying = name[
            rows[event.codes[rows] != event.codes[rows][first_rows][group]]
        ].count_values()
        return event.map(lambda event: event._replace(place="") if event.name in varying else event)

    def get_outcome(self, color: Int8Array) -> Int8Array:
        """Return each game's outcome for the player of `color`."""
        is_flipped = (color == BLACK) & (self.outcome != UNKNOWN)
        return np.where(is_flipped, Outcome.WIN - self.outcome, self.outcome).astype(np.int8)

    def get_rating(self, color: Int8Array) -> Int16Array:
        return self.ratings[np.arange(len(self)), color]

    def get_player(self, color: Int8Array) -> Categorical[str]:
        return self.players[np.arange(len(self)), color]

    def format_end_time(self, index: int) -> str:
        """Return as much of one game's timestamp as is known, in ISO 8601."""
        return format_iso_timestamps(self.end_time[[index]], self.time_precision[[index]])[0]

    @staticmethod
    def from_games(games: Sequence[Game], priority: int = SourcePriority.JSON) -> "GameTable":
        """Build a table from records, in their order."""
        # A Game whose fields are columns.
        columns: Any = Game._make(zip(*games, strict=True) if games else [()] * len(Game._fields))
        encode = Categorical.from_values
        end_time, time_precision = parse_iso_timestamps(columns.ended_at)
        table = GameTable(
            id=np.array([game_id.encode() for game_id in columns.id], np.bytes_),
            players=Categorical.stack_columns(encode(columns.player), encode(columns.opponent)),
            ratings=_to_integers([columns.rating, columns.opponent_rating], NO_RATING, np.int16).T,
            outcome=_to_integers(2 * np.array(columns.result, float), UNKNOWN, np.int8),
            end_time=end_time,
            time_precision=time_precision,
            rated=_to_integers(columns.rated, UNKNOWN, np.int8),
            pool=combine_columns(Pool, encode(columns.variant), encode(columns.time_class)),
            is_time_class_assumed=np.array(columns.time_class_assumed, bool),
            time_control=encode(columns.time_control),
            event=combine_columns(
                Event, encode(columns.event_id), encode(columns.event), encode(columns.place)
            ),
            round=encode(columns.round),
            is_tournament=np.array(columns.tournament, bool),
            is_exhibition=np.array(columns.exhibition, bool),
            termination=encode(columns.termination),
            ply_count=_to_integers(columns.ply_count, UNKNOWN, np.int32),
            move_hash=np.zeros(len(games), np.int64),
            priority=np.full(len(games), priority, np.int8),
            sequence=np.arange(len(games)),
            declared_time=np.full(len(games), NO_TIME),
        )
        return table.flip_sides(encode(columns.color).to_array(COLOR_NAMES.index, np.int8))

    def flip_sides(self, color: Int8Array) -> "GameTable":
        """Swap the two sides of the rows where `color` is BLACK."""
        sides = np.arange(len(self))[:, None], np.column_stack([color, 1 - color])
        return self.replace(
            players=self.players[sides],
            ratings=self.ratings[sides],
            outcome=self.get_outcome(color),
        )

    def to_games(self, color: Int8Array) -> list[Game]:
        """Build one record for each row, from the side of `color`."""
        table = self.flip_sides(color)
        ratings = np.where(table.ratings == NO_RATING, None, table.ratings)  # type: ignore[call-overload]
        pools, events = table.pool.tolist(), table.event.tolist()
        columns = {
            "id": map(bytes.decode, table.id.tolist()),
            "ended_at": format_iso_timestamps(table.end_time, table.time_precision),
            "result": np.array([0.0, 0.5, 1.0, None])[table.outcome].tolist(),
            "color": np.array(COLOR_NAMES, object)[color].tolist(),
            "rating": ratings[:, 0].tolist(),
            "opponent": table.players[:, 1].tolist(),
            "opponent_rating": ratings[:, 1].tolist(),
            "rated": np.array([False, True, None])[table.rated].tolist(),
            "variant": (pool.variant for pool in pools),
            "time_class": (pool.time_class for pool in pools),
            "time_control": table.time_control.tolist(),
            "tournament": table.is_tournament.tolist(),
            "exhibition": table.is_exhibition.tolist(),
            "event": (event.name for event in events),
            "place": (event.place for event in events),
            "round": table.round.tolist(),
            "event_id": (event.id for event in events),
            "termination": table.termination.tolist(),
            "ply_count": (
                None if count == UNKNOWN else count for count in table.ply_count.tolist()
            ),
            "time_class_assumed": table.is_time_class_assumed.tolist(),
            "player": table.players[:, 0].tolist(),
        }
        return list(map(Game._make, zip(*(columns[name] for name in Game._fields), strict=True)))


def _to_integers(values: Any, missing_value: int, dtype: type) -> Any:
    """Convert numbers to `dtype`, with `missing_value` for None and NaN."""
    return np.nan_to_num(np.array(values, float), nan=missing_value).astype(dtype)
