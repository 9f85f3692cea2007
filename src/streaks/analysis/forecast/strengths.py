"""What is known of an event's players at one point of it: ratings, results and withdrawals."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from streaks.analysis.field.events import SortedGames
from streaks.analysis.field.field_input import build_features
from streaks.analysis.forecast.event_games import NO_OPPONENT_NAME, NO_PLAYER, ForecastInput
from streaks.core.arrays import BoolArray, FloatArray, IntArray
from streaks.core.outcome import Outcome
from streaks.core.text import normalize_player_name
from streaks.data.categorical import Categorical, find_indices
from streaks.data.game import UNPLAYED
from streaks.data.game_table import NO_RATING, UNKNOWN
from streaks.models.field.features import FieldFeatures

_WITHDRAWAL_PRIOR_COUNT = 20.0
_MIN_SWISS_RETENTION = 0.25  # of the first round's games, in the last round


class KnownField(NamedTuple):
    """`entries` has the entry of each of `players`, who are sorted by decreasing rating."""

    features: FieldFeatures
    players: IntArray
    entries: IntArray


def build_known_field(
    source: ForecastInput, is_known: BoolArray, is_listed: BoolArray, round_count: int
) -> KnownField:
    """Use the target's finished rows that are `is_known`, and the players of those `is_listed`."""
    games = source.games
    is_played = is_known & games.is_finished
    players = np.setdiff1d(games.players[is_listed], [NO_PLAYER])
    registrations = _build_registrations(source, np.setdiff1d(players, games.players[is_played]))
    known_games = source.earlier.append_games(source.target.select_rows(is_played))
    event, events = source.target.event[0], list(source.target.events)
    round_count = max(round_count, int(games.round_number[is_played].max(initial=0)))
    events[event] = events[event]._replace(round_count=round_count)
    known_games = known_games.append_games(
        registrations._replace(round_number=0 * registrations.round_number)
    )
    features = build_features(source.source.site, known_games._replace(events=events), Counter())
    entries = features.entries
    in_event = np.flatnonzero(entries.event == event)
    entry_by_name = {
        normalize_player_name(entries.field.names[entries.player[entry]]): entry
        for entry in in_event
    }
    entry_indices = np.array(
        [entry_by_name[normalize_player_name(games.names[p])] for p in players], np.int64
    )
    order = np.argsort(
        -np.where(features.is_unrated, 0, features.rating)[entry_indices], kind="stable"
    )
    return KnownField(features, players[order], entry_indices[order])


def _build_registrations(source: ForecastInput, players: IntArray) -> SortedGames:
    """Turn the first row of each of `players` into an unplayed game that supplies only a rating.

    A row keeps its result only if it is the first of both players: undoing a post-game rating takes
    the result, and reveals nothing of it.
    """
    is_first = np.zeros(source.games.players.shape, bool)
    is_first.flat[find_indices(source.games.players.ravel(), players)] = True
    rows = np.flatnonzero(is_first.any(axis=1))
    games, is_first = source.target.select_rows(rows), is_first[rows]
    table = games.table
    is_undone = is_first.all(axis=1) & (table.outcome != UNKNOWN)
    no_opponent = len(table.players.categories)
    codes = np.where(is_first, table.players.codes, no_opponent).astype(np.int32)
    names = Categorical.from_values([*table.players.categories, NO_OPPONENT_NAME])
    table = table.replace(
        players=names[codes],
        ratings=np.where(is_first, table.ratings, NO_RATING).astype(np.int16),
        outcome=np.where(is_undone, table.outcome, Outcome.DRAW).astype(np.int8),
        rated=np.where(is_undone & np.not_equal(table.rated, 0), UNKNOWN, 0).astype(np.int8),
        termination=Categorical.from_constant(UNPLAYED, len(table)),
    )
    return games._replace(table=table)


def estimate_withdrawal(features: FieldFeatures, event: int, round_count: int) -> FloatArray:
    """Return the share of players who left the Swisses of this length before `event`.

    The shape is (rounds, scores, outcomes), as `Swiss.withdrawal`. Each cell is shrunk towards the
    share for its outcome and points dropped, and that towards 0.
    """
    entries, schedule = features.entries, features.entries.schedule
    first_counts, last_counts = (
        np.bincount(schedule.event, schedule.round_index == index) for index in (0, round_count - 1)
    )
    is_swiss = (last_counts >= _MIN_SWISS_RETENTION * first_counts)[schedule.event]
    is_used = is_swiss & (schedule.event < event) & (schedule.round_count == round_count)
    is_last = np.zeros(entries.ids.shape)
    is_last.flat[entries.sides[entries.offsets[1:] - 1]] = 1
    shape = round_count, 2 * round_count + 1, len(Outcome)
    points = (2 * entries.points[is_used]).astype(np.int64)
    scores = (2 * entries.compute_previous_scores()[is_used]).astype(np.int64) + points
    cells = np.ravel_multi_index(
        (schedule.round_index[is_used, None], scores, points), shape, "clip"
    )
    left, total = (
        np.bincount(cells.ravel(), weights, np.prod(shape)).reshape(shape).astype(float)
        for weights in (is_last[is_used].ravel(), None)
    )
    left[-1] = total[-1] = 0  # Everyone leaves after the last round.
    round_index, score, outcome = np.indices(shape)
    group = np.maximum(2 * (round_index + 1) - score, 0) * len(Outcome) + outcome
    group_left, group_total = (np.bincount(group.ravel(), count.ravel()) for count in (left, total))
    prior = (group_left / (group_total + _WITHDRAWAL_PRIOR_COUNT))[group]
    return np.asarray((left + _WITHDRAWAL_PRIOR_COUNT * prior) / (total + _WITHDRAWAL_PRIOR_COUNT))
