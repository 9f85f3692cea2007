"""One player's games in order, seen from that player's side, with the gaps among them."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import overload

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, Int8Array
from streaks.core.options import Site
from streaks.data.categorical import Categorical
from streaks.data.game import Game
from streaks.data.game_table import COLOR_NAMES, NO_RATING, WHITE, GameTable
from streaks.data.gaps import Gap, GapKind, StoredGap, locate_gaps, merge_gaps
from streaks.data.ordering import find_order_gaps, sort_games
from streaks.data.site_rules import SITE_RULES, SiteRules, build_game_url

_RECORD_BATCH_SIZE = 4096


@dataclass(frozen=True, eq=False)
class History:
    """One player's games on one site, oldest first.

    `table` holds them from White's side, and `color` is the player's color in each: WHITE or BLACK.
    The properties are columns from the player's side.
    """

    site: Site
    player: str
    table: GameTable = field(repr=False)
    color: Int8Array = field(repr=False)
    gaps: tuple[Gap, ...] = field(default=(), repr=False)

    @staticmethod
    def from_table(
        site: Site,
        player: str,
        table: GameTable,
        color: Int8Array,
        stored_gaps: Sequence[StoredGap] = (),
    ) -> "History":
        """Sort `table`, and locate the gaps in it."""
        order = sort_games(table)
        table = table[order]
        gaps = merge_gaps([*locate_gaps(table, stored_gaps), *find_order_gaps(table)])
        return History(site, player, table, color[order], gaps)

    @staticmethod
    def from_games(site: Site, player: str, games: Iterable[Game]) -> "History":
        """Build a history from records that are from the side of `player`."""
        records = [game._replace(player=player) for game in games]
        color = np.array([COLOR_NAMES.index(game.color) for game in records], np.int8)
        return History.from_table(site, player, GameTable.from_games(records), color)

    def __len__(self) -> int:
        return len(self.table)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, History) and all(
            np.array_equal(self.color, other.color)
            if name == "color"
            else getattr(self, name) == getattr(other, name)
            for name in (field.name for field in dataclasses.fields(self))
        )

    @property
    def games(self) -> Sequence[Game]:
        """The games as records, which are built only when they are read."""
        return _GameSequence(self.table, self.color)

    @property
    def site_rules(self) -> SiteRules:
        return SITE_RULES[self.site]

    @cached_property
    def outcome(self) -> Int8Array:
        """Values of `Outcome`."""
        return self.table.get_outcome(self.color)

    @property
    def result(self) -> FloatArray:
        """1, 0.5 or 0."""
        return self.outcome / 2.0

    @property
    def rating(self) -> FloatArray:
        """The player's rating as recorded, or NaN."""
        return self._get_rating(self.color)

    @property
    def opponent_rating(self) -> FloatArray:
        return self._get_rating(1 - self.color)

    @property
    def opponent(self) -> Categorical[str]:
        return self.table.get_player(1 - self.color)

    @property
    def is_white(self) -> BoolArray:
        return np.equal(self.color, WHITE)

    @property
    def is_casual(self) -> BoolArray:
        """Games that are known not to be rated."""
        return np.equal(self.table.rated, 0)

    @property
    def gap_before(self) -> BoolArray:
        return mark_gaps(self.gaps, len(self))

    @property
    def is_partial(self) -> bool:
        """Whether a fetch skipped, or did not reach, a period that is known to hold games."""
        return any(gap.kind is GapKind.SKIPPED for gap in self.gaps)

    def get_url(self, index: int) -> str | None:
        return build_game_url(self.site, self.table.id[index].decode())

    def _get_rating(self, color: Int8Array) -> FloatArray:
        rating = self.table.get_rating(color)
        return np.where(rating == NO_RATING, np.nan, rating.astype(float))


def mark_gaps(gaps: Iterable[Gap], game_count: int) -> BoolArray:
    """Mark each game that follows a gap."""
    mask = np.zeros(game_count + 1, bool)
    mask[[gap.after_game for gap in gaps]] = True
    return mask[:game_count]


class _GameSequence(Sequence[Game]):
    def __init__(self, table: GameTable, color: Int8Array) -> None:
        self._table, self._color = table, color

    def __len__(self) -> int:
        return len(self._table)

    @overload
    def __getitem__(self, index: int) -> Game: ...
    @overload
    def __getitem__(self, index: slice) -> list[Game]: ...
    def __getitem__(self, index: int | slice) -> Game | list[Game]:
        rows = index if isinstance(index, slice) else [index]
        games = self._table[rows].to_games(self._color[rows])
        return games if isinstance(index, slice) else games[0]

    def __iter__(self) -> Iterator[Game]:
        for start in range(0, len(self), _RECORD_BATCH_SIZE):
            yield from self[start : start + _RECORD_BATCH_SIZE]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)
