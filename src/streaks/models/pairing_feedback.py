"""Estimate how a player's pairings and withdrawals in tournaments depended on the results.

In a Swiss event a higher score brings stronger opponents, so a simulation that keeps the actual
opponents overstates streaks. docs/method.md has the derivation and the measurements.
"""

from dataclasses import dataclass, replace

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, IntArray
from streaks.core.outcome import Outcome
from streaks.data.categorical import group_rows, mark_changes
from streaks.data.game_table import NO_RATING, UNKNOWN
from streaks.data.history import History
from streaks.data.rounds import compute_round_numbers
from streaks.data.sessions import NO_EVENT, compute_event_ids
from streaks.data.timestamps import TimePrecision
from streaks.engines.feedback import NO_GROUP, Feedback

# After n games of Titled Tuesday, each point scored changes the next game's log odds by about
# _FIRST_SLOPE * n ** _SLOPE_EXPONENT. A player's own events give a factor that multiplies it.
_FIRST_SLOPE, _SLOPE_EXPONENT = -1.37, -0.3
_MAX_FACTOR = 1.5
_MIN_FACTOR_Z_SCORE = 2.0
_MIN_EVENT_COUNT = 3

_MAX_SWISS_GAME_COUNT = 15  # a longer event is an arena or a large round robin
_MIN_MATCH_REMATCH_RATE = 0.3
_MAX_ROUND_ROBIN_SPREAD = 80  # rating points; four in five masters' round robins are narrower
_MAX_ONLINE_PAUSE_SECONDS = 3600

_MIN_SWISS_FACTOR = 0.4
_SCHEDULED_LENGTH_QUANTILE = 0.9
_MAX_WITHDRAWAL_Z_SCORE = -1.0
_MIN_PROBABILITY = 1e-9


@dataclass(frozen=True)
class _EventGames:
    """Tournament games in order, with each event's games adjacent. Shapes are (game_count,)."""

    index: IntArray
    event_ids: IntArray
    position: IntArray
    round_number: IntArray
    is_last: BoolArray
    has_ratings: BoolArray
    log_odds: FloatArray
    score: FloatArray
    residual: FloatArray
    variance: FloatArray

    def __getitem__(self, rows: IntArray) -> "_EventGames":
        return _EventGames(**{name: column[rows] for name, column in vars(self).items()})

    def sum_earlier(self, values: FloatArray) -> FloatArray:
        """Return the sum of `values` over each game's predecessors in its event."""
        totals = np.cumsum(values) - values
        return np.asarray(totals - totals[np.arange(len(values)) - self.position])


def fit_pairing_feedback(history: History, probabilities: FloatArray) -> Feedback:
    """Return feedback for every game of `history`. `probabilities` has shape (game_count, 3)."""
    event_ids, score_slope = np.full(len(history), NO_GROUP), np.zeros(len(history))
    is_withdrawal = np.zeros(len(history), bool)
    all_games = _collect_event_games(history, probabilities)
    for rows in _split_by_format(history, all_games):
        games = all_games[rows]
        curve = _FIRST_SLOPE * np.maximum(games.position, 1.0) ** _SLOPE_EXPONENT
        if not (factor := _estimate_factor(games, curve)):
            continue
        event_ids[games.index] = games.event_ids
        score_slope[games.index] = factor * curve * games.has_ratings
        if factor >= _MIN_SWISS_FACTOR:
            is_withdrawal[games.index] = _find_withdrawals(games)
    return replace(
        Feedback.create_empty(history.outcome),
        event_ids=event_ids,
        score_slope=score_slope,
        is_withdrawal=is_withdrawal,
    )


def _collect_event_games(history: History, probabilities: FloatArray) -> _EventGames:
    table, event_ids = history.table, compute_event_ids(history)
    is_played = (history.outcome != UNKNOWN) & ~table.is_unplayed
    index = np.flatnonzero((event_ids != NO_EVENT) & is_played)
    is_first = mark_changes(event_ids[index], table.pool.codes[index])
    round_number = compute_round_numbers(table.round[index])
    if history.site_rules.is_online:
        # Without an id, two events of one day have only a pause or a new clock between them.
        has_time = table.time_precision[index[1:]] == TimePrecision.SECOND
        is_first[1:] |= has_time & (np.diff(table.end_time[index]) > _MAX_ONLINE_PAUSE_SECONDS)
        is_first |= mark_changes(table.time_control.codes[index])
    run_ids = np.cumsum(is_first) - 1
    position = np.arange(len(index)) - np.flatnonzero(is_first)[run_ids]
    loss, draw, win = np.maximum(probabilities[index], _MIN_PROBABILITY).T
    score, expected_score = history.outcome[index] / float(Outcome.WIN), win + draw / 2
    return _EventGames(
        index=index,
        event_ids=run_ids,
        position=position,
        round_number=np.maximum(round_number, position + 1),
        is_last=np.roll(is_first, -1),
        has_ratings=(table.ratings[index] != NO_RATING).all(axis=1),
        log_odds=np.log(win * (win + draw) / (loss * (loss + draw))) / 2,
        score=score,
        residual=score - expected_score,
        variance=win + draw / 4 - expected_score**2,
    )


def _split_by_format(history: History, games: _EventGames) -> list[IntArray]:
    """Return the rows of each group of events that are probably paired alike.

    No source records the pairing system, so this separates long events, those with rematches,
    online clocks, and over the board the events of one rating level, which most round robins are.
    """
    event_ids = games.event_ids
    sizes = np.bincount(event_ids)
    _, first_meetings = group_rows(event_ids, history.opponent.codes[games.index])
    is_match = 1 - np.bincount(event_ids[first_meetings]) / sizes > _MIN_MATCH_REMATCH_RATE
    if history.site_rules.is_online:
        key = history.table.time_control.codes[games.index]
    else:
        is_narrow = _compute_rating_spreads(history, games) < _MAX_ROUND_ROBIN_SPREAD
        key = (is_narrow & ~is_match)[event_ids].astype(np.int32)
    formats, _ = group_rows(key, (sizes > _MAX_SWISS_GAME_COUNT)[event_ids], is_match[event_ids])
    order = np.argsort(formats, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(formats[order])) + 1)


def _compute_rating_spreads(history: History, games: _EventGames) -> FloatArray:
    """Return the standard deviation of the opponents' ratings in each event."""
    ratings = np.where(games.has_ratings, history.opponent_rating[games.index], 0)
    counts = np.maximum(np.bincount(games.event_ids, games.has_ratings), 1)
    mean, mean_square = (np.bincount(games.event_ids, ratings**n) / counts for n in (1, 2))
    return np.asarray(np.sqrt(np.maximum(mean_square - mean**2, 0)))


def _estimate_factor(games: _EventGames, curve: FloatArray) -> float:
    """Regress the log odds on the score so far, within round. Return 0 if that is not significant.

    A weak field gives both a high score and high log odds, which would hide the effect. So the
    residual score so far, which is independent of the field, is the instrumental variable.
    """
    is_used = (games.position > 0) & games.has_ratings
    position, event_ids = games.position[is_used], games.event_ids[is_used]
    if np.count_nonzero(np.bincount(event_ids)) < _MIN_EVENT_COUNT:
        return 0.0

    def center(values: FloatArray) -> FloatArray:
        means = np.bincount(position, values[is_used]) / np.maximum(np.bincount(position), 1)
        return np.asarray(values[is_used] - means[position])

    response, regressor = center(games.log_odds), center(curve * games.sum_earlier(games.score))
    instrument = center(curve * games.sum_earlier(games.residual * games.has_ratings))
    if (covariance := instrument @ regressor) <= 0:
        return 0.0
    factor = float(instrument @ response / covariance)
    # The error clustered by event is unreliable for a few events, so the larger error is used.
    moments = instrument * (response - factor * regressor)
    error = max(np.linalg.norm(moments), np.linalg.norm(np.bincount(event_ids, moments)))
    return min(factor, _MAX_FACTOR) if factor * covariance > _MIN_FACTOR_Z_SCORE * error else 0.0


def _find_withdrawals(games: _EventGames) -> BoolArray:
    """Mark the last game of each short event, if those games scored clearly below expectation."""
    last_rounds = games.round_number[games.is_last]
    scheduled_length = np.quantile(last_rounds, _SCHEDULED_LENGTH_QUANTILE, method="higher")
    is_early = games.is_last & (games.round_number < scheduled_length)
    threshold = _MAX_WITHDRAWAL_Z_SCORE * np.sqrt(games.variance[is_early].sum())
    return np.asarray(is_early & (games.residual[is_early].sum() < threshold))
