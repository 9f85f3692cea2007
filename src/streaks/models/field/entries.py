"""Group a field's games by entry. An entry is one player in one event."""

from dataclasses import dataclass

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, Int32Array, IntArray
from streaks.data.categorical import mark_changes
from streaks.data.field import Field
from streaks.data.game_table import NO_RATING


@dataclass(frozen=True, eq=False)
class Schedule:
    """One value for each row of a field whose rows are sorted by event, then by order of play.

    Events are numbered in order of time. `round_index` starts at 0 and is below `round_count`.
    Rows that are not `is_counted`, such as forfeits, enter scores and ratings but not the fit.
    """

    event: IntArray
    round_index: IntArray
    round_count: IntArray
    is_counted: BoolArray


@dataclass(frozen=True, eq=False)
class Entries:
    """Entries are sorted by player, then by event. `ids` (games, 2) is the entry of each side.

    A side is the index `2 * row + color`. Entry `e` has `sides[offsets[e]:offsets[e + 1]]`, in
    order of play. An array "by side" is in the order of `sides`.
    """

    field: Field
    schedule: Schedule
    player: Int32Array
    event: IntArray
    ids: Int32Array
    sides: IntArray
    offsets: IntArray

    @staticmethod
    def from_field(field: Field, schedule: Schedule) -> "Entries":
        sides = 2 * field.game_rows + field.game_colors
        player, event = field.player_ids.ravel()[sides], schedule.event[field.game_rows]
        is_first = mark_changes(player, event)
        ids = np.empty(len(sides), np.int32)
        ids[sides] = np.cumsum(is_first) - 1
        offsets = np.append(np.flatnonzero(is_first), len(sides))
        return Entries(
            field, schedule, player[is_first], event[is_first], ids.reshape(-1, 2), sides, offsets
        )

    def __len__(self) -> int:
        return len(self.player)

    @property
    def points(self) -> FloatArray:
        """The points of each side, in shape (games, 2)."""
        outcome = self.field.table.outcome
        return np.column_stack([outcome / 2, 1 - outcome / 2])

    @property
    def recorded_ratings(self) -> FloatArray:
        """Shape (games, 2), with NaN for no rating."""
        ratings = self.field.table.ratings
        return np.where(ratings == NO_RATING, np.nan, ratings)

    def find_player_ranges(self, players: IntArray) -> IntArray:
        """Return the start and stop of each player's entries, in shape (players, 2)."""
        return np.searchsorted(self.player, np.column_stack([players, players + 1]))

    def compute_previous_scores(self) -> FloatArray:
        """Return each side's score in its event before the game, in shape (games, 2)."""
        points = self.points.ravel()[self.sides]
        totals = np.cumsum(points) - points
        scores = np.empty(len(points))
        scores[self.sides] = totals - np.repeat(totals[self.offsets[:-1]], np.diff(self.offsets))
        return scores.reshape(-1, 2)
