"""Select the games of a history that count, and count the others by reason."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, IntArray
from streaks.core.errors import InputError
from streaks.core.options import Selection
from streaks.core.text import format_name_counts, normalize_event_name, normalize_player_name
from streaks.core.values import normalize_time_control
from streaks.data.game import STANDARD
from streaks.data.game_table import GameTable
from streaks.data.gaps import Gap, GapKind, merge_gaps
from streaks.data.history import History, mark_gaps
from streaks.data.ordering import find_order_gaps
from streaks.data.timestamps import SECONDS_PER_DAY, compute_period_ends, get_day_start

_PARTIAL_DATE_REASON = "a game with a partial date may lie inside the selected dates"


@dataclass(frozen=True)
class SelectedGames:
    """`index` points into the history. The positions of `gaps` count selected games."""

    index: IntArray
    left_out: dict[str, int]
    gaps: tuple[Gap, ...]

    @property
    def gap_before(self) -> BoolArray:
        return mark_gaps(self.gaps, len(self.index))


def select_games(
    history: History, selection: Selection, opponent_rating: FloatArray | None = None
) -> SelectedGames:
    """A left-out game counts under the first reason that applies.

    `opponent_rating` replaces the recorded ratings, which on chess.com depend on the result.
    """
    is_selected = np.ones(len(history), dtype=bool)
    left_out: dict[str, int] = {}
    for reason, is_excluded in _mark_exclusions(history, selection, opponent_rating):
        if reason == "date":
            index_before_dates = np.flatnonzero(is_selected)
        if game_count := int((is_selected & is_excluded).sum()):
            left_out[reason] = game_count
        is_selected &= ~is_excluded
    index = np.flatnonzero(is_selected)
    if not len(index):
        raise InputError(_describe_empty_selection(history, selection, left_out))
    return SelectedGames(
        index, left_out, _select_gaps(history, selection, index_before_dates, index)
    )


def _mark_exclusions(
    history: History, selection: Selection, opponent_rating: FloatArray | None
) -> Iterator[tuple[str, BoolArray]]:
    table = history.table
    time_class = table.pool.map(lambda pool: pool.time_class)
    if not selection.all_games:
        yield "unplayed", table.is_unplayed
        yield "variant", table.pool.to_mask(lambda pool: pool.variant != STANDARD)
        yield "unrated", table.rated == 0
        if not selection.includes_daily:
            yield "daily", time_class.to_mask("daily".__eq__)
        yield "exhibition", table.is_exhibition
    if selection.no_tournaments:
        yield "tournament", table.is_tournament
    if selection.time_classes:
        yield "time_class", ~time_class.to_mask(selection.time_classes.__contains__)
    if selection.time_control is not None:
        time_control = normalize_time_control(selection.time_control)
        yield "time_control", table.time_control.to_mask(time_control.__ne__)
    if selection.event is not None:
        yield "event", ~_match_event(table, selection.event)
    if selection.opponent is not None:
        name = normalize_player_name(selection.opponent)
        yield "opponent", history.opponent.map(normalize_player_name).to_mask(name.__ne__)
    if selection.min_opponent_rating is not None:
        ratings = history.opponent_rating if opponent_rating is None else opponent_rating
        yield "opponent_rating", ~(ratings >= selection.min_opponent_rating)
    # A partial date counts only if all of its period is inside.
    is_outside = np.zeros(len(table), bool)
    if selection.since:
        is_outside |= table.end_time < get_day_start(selection.since)
    if selection.until:
        period_end = compute_period_ends(table.end_time, table.time_precision)
        is_outside |= period_end > get_day_start(selection.until) + SECONDS_PER_DAY
    yield "date", is_outside


def _match_event(table: GameTable, text: str) -> BoolArray:
    """Mark the games whose event has `text` in its name or id. A hyphen matches a space."""
    needle = normalize_event_name(text) or text
    return table.event.to_mask(
        lambda event: (
            needle in normalize_event_name(event.name) or needle in normalize_event_name(event.id)
        )
    )


def _select_gaps(
    history: History, selection: Selection, index_before_dates: IntArray, index: IntArray
) -> tuple[Gap, ...]:
    gaps = [gap for gap in history.gaps if gap.kind is not GapKind.ORDER]
    if len(gaps) < len(history.gaps):
        # An event that is left out, such as an exhibition, cannot come between two others.
        order_gaps = find_order_gaps(history.table[index_before_dates])
        gaps += [Gap(index_before_dates[row], reason, kind) for row, reason, kind in order_gaps]
    if len(index) < len(index_before_dates):
        between = index_before_dates[
            (index[0] < index_before_dates) & (index_before_dates < index[-1])
        ]
        gaps += [Gap(row, _PARTIAL_DATE_REASON) for row in np.setdiff1d(between, index).tolist()]

    def is_relevant(gap: Gap) -> bool:
        if gap.kind is GapKind.ORDER:
            return bool(index[0] < gap.after_game <= index[-1])
        is_before_dates = selection.since and gap.after_game < index[0]
        is_after_dates = selection.until and gap.after_game > index[-1] + 1
        return gap.kind is not GapKind.MISSING or not (is_before_dates or is_after_dates)

    gaps = list(filter(is_relevant, gaps))
    positions = np.searchsorted(index, [gap.after_game for gap in gaps]).tolist()
    return merge_gaps(
        Gap(position, gap.reason, gap.kind) for position, gap in zip(positions, gaps, strict=True)
    )


def _describe_empty_selection(
    history: History, selection: Selection, left_out: dict[str, int]
) -> str:
    reasons = ", ".join(
        f"{game_count:,} for {reason.replace('_', ' ')}" for reason, game_count in left_out.items()
    )
    remedy = "Widen the selection, or set `all_games`."
    last_reason = list(left_out)[-1] if left_out else None  # It removed the last game.
    if last_reason == "event":
        names = history.table.event.map(lambda event: event.name).count_values()
        remedy = _suggest_names("event", selection.event or "", names)
    elif last_reason == "opponent":
        remedy = _suggest_names(
            "opponent", selection.opponent or "", history.opponent.count_values()
        )
    elif last_reason == "time_control":
        examples = list(filter(None, history.table.time_control.count_values()))[:3] or ["180+2"]
        remedy = f"`time_control` is in seconds, such as {', '.join(examples)}."
    return f"The selection leaves none of {history.player}'s games. Left out: {reasons}. {remedy}"


def _suggest_names(parameter: str, text: str, game_counts: dict[str, int]) -> str:
    """Name the values closest to `text`, or the most frequent ones if none is close."""
    names = {normalize_player_name(name): name for name in game_counts if name}
    needle = normalize_player_name(text)
    similar = [key for key in names if needle in key] or difflib.get_close_matches(needle, names)
    suggestions = {names[key]: game_counts[names[key]] for key in (similar or list(names))[:3]}
    if not suggestions:
        return f"These games name no {parameter}."
    label = "Similar" if similar else "The most frequent"
    return f"{label} values of `{parameter}`: {format_name_counts(suggestions)}."
