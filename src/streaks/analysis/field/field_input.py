"""Select the games of a field that count, and build the model's input from them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from streaks.analysis.field.events import EventSummary, SortedGames, sort_by_event
from streaks.core.arrays import BoolArray, IntArray
from streaks.core.errors import InputError
from streaks.core.options import Site
from streaks.core.text import normalize_player_name
from streaks.data.field import Field
from streaks.data.field_source import FieldSource
from streaks.data.game_table import UNKNOWN, GameTable
from streaks.data.rounds import MAX_ROUND_COUNT
from streaks.data.site_rules import SITE_RULES
from streaks.models.field.entries import Entries, Schedule
from streaks.models.field.features import FieldFeatures, build_field_features

MIN_PLY_COUNT = 2  # in a shorter game, one player never moved

_RECORDED_MOVES_SHARE = 0.9
_PLACEHOLDER_NAMES = frozenset({"", "?", "-", "bye", "nn", "n.n.", "anonymous"})


@dataclass(frozen=True, eq=False)
class FieldInput:
    """`events` is indexed by the schedule's event. `left_out` has every row not counted."""

    features: FieldFeatures
    events: list[EventSummary]
    left_out: dict[str, int]


def is_placeholder_name(name: str) -> bool:
    return normalize_player_name(name) in _PLACEHOLDER_NAMES


def build_field_input(source: FieldSource) -> FieldInput:
    left_out = Counter(source.left_out)
    games = sort_field(source, left_out)
    is_finished = _apply_exclusions(_mark_unfinished(games.table), left_out)
    if not is_finished.any():
        raise _build_empty_field_error(left_out)
    games = games.select_rows(is_finished)
    features = build_features(source.site, games, left_out)
    if not features.entries.schedule.is_counted.any():
        raise _build_empty_field_error(left_out)
    return FieldInput(features, games.events, dict(+left_out))


def sort_field(source: FieldSource, left_out: Counter[str]) -> SortedGames:
    """Sort the games that belong to the field, and add the others to `left_out`."""
    is_kept = _apply_exclusions(_mark_foreign(source.table), left_out)
    if not is_kept.any():
        raise _build_empty_field_error(left_out)
    table = source.table if is_kept.all() else source.table[is_kept]
    return sort_by_event(table, SITE_RULES[source.site].is_online, source.declarations)


def build_features(site: Site, games: SortedGames, left_out: Counter[str]) -> FieldFeatures:
    """`games` must be finished. Add those that the model may not count to `left_out`."""
    field = Field.from_table(site, games.table)
    is_counted = _apply_exclusions(_mark_uncounted(field, games.event), left_out)
    round_counts = np.array([event.round_count or MAX_ROUND_COUNT for event in games.events])
    round_index = np.maximum(games.round_number - 1, 0)
    schedule = Schedule(games.event, round_index, round_counts[games.event], is_counted)
    return build_field_features(Entries.from_field(field, schedule))


def _mark_foreign(table: GameTable) -> Iterator[tuple[str, BoolArray]]:
    yield "exhibition", table.is_exhibition
    # Each variant has its own ratings, so a field has only its most frequent one.
    variants = table.pool.map(lambda pool: pool.variant)
    main_variant = next(iter(variants.count_values()), None)
    yield "variant", variants.to_mask(lambda variant: variant != main_variant)


def _mark_unfinished(table: GameTable) -> Iterator[tuple[str, BoolArray]]:
    yield "unplayed", table.is_unplayed & (table.outcome == UNKNOWN)
    yield "unfinished", table.outcome == UNKNOWN


def _mark_uncounted(field: Field, event: IntArray) -> Iterator[tuple[str, BoolArray]]:
    """These games count in standings, and may move ratings, but say nothing of strength."""
    table = field.table
    yield "unplayed", table.is_unplayed
    is_unnamed = np.array(list(map(is_placeholder_name, field.names)))
    white, black = field.player_ids.T
    yield "unknown_player", is_unnamed[white] | is_unnamed[black] | (white == black)
    # Online, where an event's games come with their moves, a game without any had none.
    has_moves = table.ply_count != UNKNOWN
    is_recorded = np.bincount(event, has_moves) >= _RECORDED_MOVES_SHARE * np.bincount(event)
    is_known = has_moves | (SITE_RULES[field.site].is_online & is_recorded[event])
    yield "too_short", is_known & (table.ply_count < MIN_PLY_COUNT)


def _apply_exclusions(
    exclusions: Iterator[tuple[str, BoolArray]], left_out: Counter[str]
) -> BoolArray:
    """Add each excluded row to `left_out` under its first reason, and mark the remaining rows."""
    is_kept = np.array(True)
    for reason, is_excluded in exclusions:
        left_out[reason] += int(np.count_nonzero(is_kept & is_excluded))
        is_kept = is_kept & ~is_excluded
    return is_kept


def _build_empty_field_error(left_out: Counter[str]) -> InputError:
    reasons = ", ".join(f"{n:,} {reason.replace('_', ' ')}" for reason, n in (+left_out).items())
    return InputError(f"`files` hold no game that can be used. Left out: {reasons or 'none'}.")
