"""Tell a field's events apart, put their games in order, and find their missing rounds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, IntArray
from streaks.core.errors import InputError
from streaks.core.text import format_count, normalize_player_name
from streaks.data.categorical import group_rows, mark_changes
from streaks.data.field_source import EventDeclaration
from streaks.data.game_table import Event, GameTable
from streaks.data.rounds import (
    MAX_ROUND_COUNT,
    NO_ROUND,
    compute_round_numbers,
    compute_round_ranks,
)
from streaks.data.timestamps import NO_TIME, SECONDS_PER_DAY, format_iso_timestamps

# A name that returns after a pause is another event. Online, or at another place, a short one does.
_SHORT_PAUSE_SECONDS = 2 * SECONDS_PER_DAY
_LONG_PAUSE_SECONDS = 150 * SECONDS_PER_DAY
_LISTED_EVENT_COUNT = 5


class EventSummary(NamedTuple):
    """`name` is unique in its field. `round_count` is 0 for an event with no numbered rounds.

    `missing_rounds` are those that the files lack, wholly or, by their own account, in part.
    """

    name: str
    date: str
    round_count: int
    missing_rounds: tuple[int, ...]
    is_incomplete: bool
    declaration: EventDeclaration = EventDeclaration()


class SortedGames(NamedTuple):
    """Rows by event, then by order of play. `event` indexes `events`, which are in time order."""

    table: GameTable
    event: IntArray
    round_number: IntArray
    events: list[EventSummary]

    def select_rows(self, rows: BoolArray | IntArray) -> "SortedGames":
        return SortedGames(self.table[rows], self.event[rows], self.round_number[rows], self.events)

    def append_games(self, other: "SortedGames") -> "SortedGames":
        return SortedGames(
            GameTable.concatenate([self.table, other.table]),
            np.append(self.event, other.event),
            np.append(self.round_number, other.round_number),
            other.events,
        )


def sort_by_event(
    table: GameTable, is_online: bool, declarations: Mapping[Event, EventDeclaration]
) -> SortedGames:
    round_number = compute_round_numbers(table.round)
    round_number[round_number > MAX_ROUND_COUNT] = NO_ROUND
    event = _number_events(table, is_online, round_number)
    order = np.lexsort((table.sequence, table.end_time, compute_round_ranks(table.round), event))
    table, event, round_number = table[order], event[order], round_number[order]
    starts = np.flatnonzero(mark_changes(event))
    keys = table.event[starts].tolist()
    timestamps = format_iso_timestamps(table.end_time[starts], table.time_precision[starts])
    dates = [timestamp.partition("T")[0] for timestamp in timestamps]
    rounds: list[set[int]] = [set() for _ in keys]
    for row in np.flatnonzero(mark_changes(event, round_number) & (round_number > 0)).tolist():
        rounds[event[row]].add(int(round_number[row]))
    summaries = [
        _summarize_event(name, date, present, declarations.get(key, EventDeclaration()))
        for key, name, date, present in zip(
            keys, _name_events(keys, dates), dates, rounds, strict=True
        )
    ]
    return SortedGames(table, event, round_number, summaries)


def find_events(events: Sequence[EventSummary], text: str) -> list[int]:
    """Return the event named `text`, or else all whose names contain it, in any letter case."""
    key, names = normalize_player_name(text), [normalize_player_name(e.name) for e in events]
    matches = [index for index, name in enumerate(names) if key in name]
    if not matches:
        raise InputError(f"No event's name contains `event` {text!r}. {format_event_list(events)}")
    return [index for index in matches if names[index] == key] or matches


def format_event_list(events: Sequence[EventSummary]) -> str:
    names = ", ".join(f'"{event.name}"' for event in events[-_LISTED_EVENT_COUNT:])
    qualifier = "the last are " if len(events) > _LISTED_EVENT_COUNT else ""
    return f"Choose from {format_count(len(events), 'event')}: {qualifier}{names}."


def _number_events(table: GameTable, is_online: bool, round_number: IntArray) -> IntArray:
    """An event is known by its site's id, or else by its name and a period.

    Online games with neither id nor round, such as those outside tournaments, form one event a day.
    """
    identity = table.identify_events()
    key = identity.map(lambda event: event._replace(place="") if event.name else event).codes
    has_id = table.event.to_mask(lambda event: event.id)
    is_live = is_online & table.pool.to_mask(lambda pool: pool.time_class != "daily")
    is_by_day = is_live & ~has_id & (round_number == NO_ROUND)
    day = np.where(is_by_day, table.end_time // SECONDS_PER_DAY, 0)
    order = np.lexsort((table.end_time, day, key))
    time = table.end_time[order]
    max_pause = np.where(is_live, _SHORT_PAUSE_SECONDS, _LONG_PAUSE_SECONDS)[order]
    max_pause[mark_changes(identity.codes[order])] = _SHORT_PAUSE_SECONDS
    is_first = mark_changes(key[order], day[order])
    is_first[1:] |= (np.diff(time) > max_pause[1:]) & (time[:-1] != NO_TIME) & ~has_id[order][1:]
    starts = np.flatnonzero(is_first)
    last_time = np.maximum.reduceat(time, starts)
    rank, _ = group_rows(last_time, np.minimum.reduceat(table.sequence[order], starts), starts)
    event = np.empty(len(table), np.int64)
    event[order] = rank[np.cumsum(is_first) - 1]
    return event


def _name_events(keys: Sequence[Event], dates: Sequence[str]) -> list[str]:
    """Add the date, then the id or the place, then a number, to each name that is not unique."""
    names = [key.name or key.id or key.place or "Unnamed event" for key in keys]
    numbers = [f"#{index + 1}" for index in range(len(keys))]
    for suffixes in dates, [key.id or key.place for key in keys], numbers:
        counts = Counter(names)
        names = [
            f"{name} {suffix}" if counts[name] > 1 and suffix else name
            for name, suffix in zip(names, suffixes, strict=True)
        ]
    return names


def _summarize_event(
    name: str, date: str, present: set[int], declaration: EventDeclaration
) -> EventSummary:
    last_round = max(present, default=0)
    missing = sorted({*range(1, last_round)} - present | {*declaration.missing_rounds})
    round_count = max(last_round, *missing, declaration.round_count)
    is_incomplete = declaration.is_incomplete or bool(missing)
    return EventSummary(name, date, round_count, tuple(missing), is_incomplete, declaration)
