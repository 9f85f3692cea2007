"""The table of selected games, with their pre-game ratings and outcome probabilities."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.basis import PlayerResult
from streaks.core.arrays import FloatArray
from streaks.core.options import Site
from streaks.data.categorical import Categorical
from streaks.data.game_table import COLOR_NAMES, NO_RATING, UNKNOWN
from streaks.data.timestamps import NO_TIME, format_iso_timestamps

_NO_GAP = ("", "")


class Row(NamedTuple):
    """One game. `rating` and `opponent_rating` are pre-game. `player` onwards is for `import`."""

    number: int
    ended_at: str
    color: str
    rating: int | None
    opponent: str
    opponent_rating: int | None
    result: float
    p_win: float
    p_draw: float
    player: str
    site: Site
    id: str
    recorded_rating: int | None
    recorded_opponent_rating: int | None
    rated: bool | None
    pool: str
    time_control: str
    tournament: bool
    exhibition: bool
    event: str
    place: str
    round: str
    gap_before: bool
    gap_reason: str
    gap_kind: str
    gap_after_reason: str
    gap_after_kind: str
    event_id: str
    termination: str
    ply_count: int | None
    time_class_assumed: bool
    order_declared: bool


@dataclass(frozen=True, eq=False, repr=False)
class Exported(PlayerResult):
    """The selected games, oldest first. Python values are built only for the rows that are read."""

    _games: AnalysisInput

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Exported) and (self.basis, self.rows) == (other.basis, other.rows)

    @cached_property
    def rows(self) -> list[Row]:
        columns = self.to_dict()
        return list(map(Row._make, zip(*(columns[name] for name in Row._fields), strict=True)))

    def to_dict(self, span: slice = slice(None)) -> dict[str, list[Any]]:
        """Return the columns of the table, or of the rows in `span`."""
        games, history = self._games, self._games.history
        rows, indices = games.index[span], range(self.basis.games)[span]
        table, color, ratings = history.table[rows], history.color[rows], games.prediction.ratings
        events, last_index = _to_list(table.event), self.basis.games - 1
        gaps = [self._gap_texts.get(index, _NO_GAP) for index in indices]
        # Only the last game has a gap after it that is not before another game.
        trailing_gap = self._gap_texts.get(self.basis.games, _NO_GAP)
        later_gaps = [trailing_gap if index == last_index else _NO_GAP for index in indices]
        return {
            "number": [index + 1 for index in indices],
            "ended_at": format_iso_timestamps(table.end_time, table.time_precision),
            "color": np.array(COLOR_NAMES, object)[color].tolist(),
            "rating": _convert_ratings(ratings.player[rows]),
            "opponent": _to_list(table.get_player(1 - color)),
            "opponent_rating": _convert_ratings(ratings.opponent[rows]),
            "result": games.result[span].tolist(),
            "p_win": games.probabilities.win[span].tolist(),
            "p_draw": games.probabilities.draw[span].tolist(),
            "player": [history.player] * len(rows),
            "site": [history.site] * len(rows),
            "id": list(map(bytes.decode, table.id.tolist())),
            "recorded_rating": _convert_ratings(table.get_rating(color).astype(float)),
            "recorded_opponent_rating": _convert_ratings(table.get_rating(1 - color).astype(float)),
            "rated": np.array([False, True, None])[table.rated].tolist(),
            "pool": _to_list(table.pool.map(" ".join)),
            "time_control": _to_list(table.time_control),
            "tournament": table.is_tournament.tolist(),
            "exhibition": table.is_exhibition.tolist(),
            "event": [event.name for event in events],
            "place": [event.place for event in events],
            "round": _to_list(table.round),
            "gap_before": games.probabilities.gap_before[span].tolist(),
            "gap_reason": [reason for reason, _ in gaps],
            "gap_kind": [kind for _, kind in gaps],
            "gap_after_reason": [reason for reason, _ in later_gaps],
            "gap_after_kind": [kind for _, kind in later_gaps],
            "event_id": [event.id for event in events],
            "termination": _to_list(table.termination),
            "ply_count": [
                None if count == UNKNOWN else count for count in table.ply_count.tolist()
            ],
            "time_class_assumed": table.is_time_class_assumed.tolist(),
            "order_declared": (table.declared_time != NO_TIME).tolist(),
        }

    @cached_property
    def _gap_texts(self) -> dict[int, tuple[str, str]]:
        return {gap.after_game: (gap.reason, gap.kind.value) for gap in self.basis.gaps}


def _to_list(column: Categorical[Any]) -> list[Any]:
    """Unlike `Categorical.tolist`, this takes no time for categories that a batch does not use."""
    return list(map(column.categories.__getitem__, column.codes.tolist()))


def _convert_ratings(ratings: FloatArray) -> list[int | None]:
    integers = np.nan_to_num(ratings, nan=NO_RATING).round().astype(np.int64)
    return [None if rating == NO_RATING else rating for rating in integers.tolist()]
