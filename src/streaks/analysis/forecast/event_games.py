"""Pick the event to forecast, and describe its games by player number."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from streaks.analysis.field.events import EventSummary, SortedGames, find_events, format_event_list
from streaks.analysis.field.field_input import is_placeholder_name, sort_field
from streaks.core.arrays import BoolArray, Int8Array, IntArray
from streaks.core.errors import InputError
from streaks.core.options import TimeClass
from streaks.core.text import normalize_player_name
from streaks.data.field import Field
from streaks.data.field_source import ENTRY_LIST_NAME, FieldSource
from streaks.data.game import Game
from streaks.data.game_table import UNKNOWN, GameTable
from streaks.data.rounds import NO_ROUND
from streaks.data.timestamps import NO_TIME

NO_PLAYER = -1
NO_OPPONENT_NAME = "?"

_ENTRY_LIST_EVENT = EventSummary(ENTRY_LIST_NAME, "", 0, (), False)


@dataclass(frozen=True, eq=False)
class EventGames:
    """One event's rows, in order of play. `players` (rows, 2) indexes `names`, or is NO_PLAYER.

    A row with one player is a bye, or with an UNKNOWN `outcome` only that player's registration.
    """

    names: Sequence[str]
    players: IntArray
    outcome: Int8Array
    round_number: IntArray

    @property
    def is_pairing(self) -> BoolArray:
        return np.asarray((self.players != NO_PLAYER).all(axis=1))

    @property
    def is_finished(self) -> BoolArray:
        return np.not_equal(self.outcome, UNKNOWN)

    @property
    def last_round(self) -> int:
        """The last round that has a pairing, or 0."""
        return int(self.round_number[self.is_pairing].max(initial=0))

    def select_rows(self, rows: BoolArray) -> "EventGames":
        return EventGames(
            self.names, self.players[rows], self.outcome[rows], self.round_number[rows]
        )

    def renumber_players(self, order: IntArray) -> "EventGames":
        """Keep the players in `order`, which must include all who have a row."""
        numbers = np.full(len(self.names) + 1, NO_PLAYER)
        numbers[order] = np.arange(len(order))
        names = [self.names[player] for player in order.tolist()]
        return dataclasses.replace(self, names=names, players=numbers[self.players])

    def group_matches(self) -> dict[tuple[int, int], list[int]]:
        """Return the rows of each pair of players, lower number first, as they first met."""
        matches: dict[tuple[int, int], list[int]] = {}
        for row, (first, second) in enumerate(np.sort(self.players).tolist()):
            if first not in (NO_PLAYER, second):
                matches.setdefault((first, second), []).append(row)
        return matches


@dataclass(frozen=True, eq=False)
class ForecastInput:
    """`target` has the rows of the event to forecast, as `games` does. `earlier` preceded it."""

    source: FieldSource
    earlier: SortedGames
    target: SortedGames
    games: EventGames

    @property
    def event(self) -> EventSummary:
        return self.target.events[int(self.target.event[0])]


def build_forecast_input(
    source: FieldSource, event: str | None, time_class: TimeClass | None
) -> ForecastInput:
    """Take the event that `event` names, or else the entry list, or else the last event."""
    no_rows = np.zeros(0, np.int64)
    games = SortedGames(source.table, no_rows, no_rows, [])
    if len(source.table) or not source.entrants:
        games = sort_field(source, Counter())
    if source.entrants:
        games = games._replace(events=[*games.events, _ENTRY_LIST_EVENT])
    matches = [len(games.events) - 1] if event is None else find_events(games.events, event)
    if len(matches) > 1:
        candidates = format_event_list([games.events[index] for index in matches])
        raise InputError(f"`event` {event!r} is part of several names. {candidates}")
    target = games.select_rows(games.event == matches[0])
    time = games.table.end_time
    start_time = target.table.end_time[target.table.end_time != NO_TIME].min(initial=-NO_TIME)
    is_earlier = (games.event < matches[0]) & ~np.isin(games.event, games.event[time > start_time])
    earlier = games.select_rows(is_earlier & (games.table.outcome != UNKNOWN))
    if source.entrants:
        time_classes = (pool.time_class for pool in games.table.pool.count_values())
        target = _add_entrants(
            target, matches[0], source, time_class or next(time_classes, "classical")
        )

    field = Field.from_table(source.site, target.table)
    named = np.flatnonzero([not is_placeholder_name(name) for name in field.names])
    event_games = EventGames(
        field.names, field.player_ids.astype(np.int64), target.table.outcome, target.round_number
    )
    return ForecastInput(source, earlier, target, event_games.renumber_players(named))


def _add_entrants(
    target: SortedGames, event: int, source: FieldSource, time_class: str
) -> SortedGames:
    names = Counter(normalize_player_name(name) for name, _ in source.entrants)
    for name, _ in source.entrants:
        if names[normalize_player_name(name)] > 1 or is_placeholder_name(name):
            raise InputError(f"Each row of the entry list needs its own name; {name!r} is not one.")
    registration = Game("#", "", None, opponent=NO_OPPONENT_NAME, time_class=time_class)
    table = GameTable.from_games(
        [registration._replace(player=name, rating=rating) for name, rating in source.entrants]
    )
    columns = np.full(len(table), event), np.full(len(table), NO_ROUND)
    return target.append_games(SortedGames(table, *columns, target.events))
