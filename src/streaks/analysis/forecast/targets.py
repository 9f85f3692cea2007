"""Decide whether an entry list names the players of a new event, or of one in progress."""

import dataclasses
from collections.abc import Callable

from streaks.analysis.forecast.event_games import ForecastInput, build_forecast_input
from streaks.analysis.forecast.event_progress import has_remaining_games
from streaks.analysis.forecast.formats import EventFormat
from streaks.core.text import normalize_player_name
from streaks.data.field_source import FieldSource

_MIN_LISTED_FRACTION = 0.9


def find_listed_event(
    source: FieldSource, infer_event_format: Callable[[ForecastInput], EventFormat]
) -> str | None:
    """Return the last event's name if it is unfinished and the entry list has its players."""
    if not source.entrants or not len(source.table):
        return None
    last = build_forecast_input(dataclasses.replace(source, entrants=()), None, None)
    listed = {normalize_player_name(name) for name, _ in source.entrants}
    listed_count = sum(normalize_player_name(name) in listed for name in last.games.names)
    if listed_count < max(_MIN_LISTED_FRACTION * len(last.games.names), 2):
        return None
    return last.event.name if has_remaining_games(last.games, infer_event_format(last)) else None
