"""The p-value of all of a player's games together, under a fitted field model."""

import math
from typing import NamedTuple

import numpy as np

from streaks.analysis.field.performance_tests import MIN_P_VALUE
from streaks.core.arrays import BoolArray, FloatArray, IntArray, ObjectArray
from streaks.core.outcome import Outcome
from streaks.data.categorical import mark_changes
from streaks.engines.field import season_likelihoods
from streaks.engines.field.score_tails import EntryGames
from streaks.engines.field.season_likelihoods import Hypothesis, compute_season_likelihoods
from streaks.engines.threads import map_in_threads, split_range
from streaks.models.field.model import FieldModel

# Without the slumps, a player who abandons whole events would seem to excel in all the others.
NULL_HYPOTHESES = [Hypothesis(0, 0, 0), Hypothesis(-400, 0.1, 0.1), Hypothesis(-500, 0.4, 0.4)]
ALTERNATIVES = [
    Hypothesis(300, 0.5, 0.5),
    Hypothesis(400, 0.25, 0.25),
    Hypothesis(800, 0.1, 0.1),
    Hypothesis(800, 0.1, 0.6),
]

_TEST_NAMES = np.array(["lasting", "events", "run"], object)
_TEST_WEIGHTS = (0.5, 0.25, 0.25)  # each test's share of the significance level
_MIN_RUN_SURPRISAL = 6.0  # a likelier run cannot give a small p-value
_PLAYERS_PER_TASK = 256


class PlayerTests(NamedTuple):
    """`excess_rating` is the most likely offset, in Elo points. `test` gave `p_value`."""

    p_value: FloatArray
    excess_rating: FloatArray
    test: ObjectArray


def compute_player_p_values(
    model: FieldModel, games: EntryGames, sign: int, players: IntArray
) -> PlayerTests:
    """Combine three tests: for a lasting excess, for one in some events, and for a run of wins.

    The second p-value is 1 / Bayes factor against the likeliest null hypothesis. The third is the
    run's probability given the other games, times the number of games at which a run could start.
    Markov's and Ville's inequalities make these valid under any pairing or stopping rule.
    """
    hierarchy = model.hierarchy
    entry_ranges = model.features.entries.find_player_ranges(players)
    form_sd, offset_sd = np.sqrt(hierarchy.form_variance), np.sqrt(hierarchy.offset_variance)
    game_ranges = games.offsets[entry_ranges]
    other_games, has_run = _remove_best_runs(games, game_ranges)
    # A run can start at the first game, or after any game that was not won.
    start_counts = (
        1 + np.diff(np.cumsum(np.append(0, games.outcome != Outcome.WIN))[game_ranges])[:, 0]
    )
    results = np.empty((3, len(players)))

    def compute_likelihoods(
        entry_games: EntryGames, rows: IntArray, hypotheses: list[Hypothesis]
    ) -> tuple[FloatArray, FloatArray]:
        return compute_season_likelihoods(
            entry_games, form_sd, entry_ranges[rows], offset_sd[players[rows]], hypotheses
        )

    def compute_chunk(chunk: range) -> None:
        rows = np.array(chunk)
        likelihoods, curves = compute_likelihoods(games, rows, NULL_HYPOTHESES + ALTERNATIVES)
        null, alternative = np.split(likelihoods, [len(NULL_HYPOTHESES)], axis=1)
        log_p_values = np.zeros((3, len(rows)))
        log_p_values[0], excess = _test_offsets(curves)
        log_p_values[1] = null.max(axis=1) - np.logaddexp.reduce(alternative, axis=1)
        log_p_values[1] += np.log(len(ALTERNATIVES))
        runs = np.flatnonzero(has_run[rows])
        others, _ = compute_likelihoods(other_games, rows[runs], NULL_HYPOTHESES)
        log_run_probability = null[runs].max(axis=1) - others.max(axis=1)
        log_p_values[2, runs] = log_run_probability + np.log(start_counts[rows[runs]])
        log_p_values -= np.log(_TEST_WEIGHTS)[:, None]
        p_value = np.exp(log_p_values.min(axis=0)).clip(MIN_P_VALUE, 1)
        results[:, chunk] = p_value, sign * excess, log_p_values.argmin(axis=0)

    list(map_in_threads(compute_chunk, split_range(0, len(players), _PLAYERS_PER_TASK)))
    return PlayerTests(results[0], results[1], _TEST_NAMES[results[2].astype(int)])


def _remove_best_runs(games: EntryGames, game_ranges: IntArray) -> tuple[EntryGames, BoolArray]:
    """Make each player's least probable run of wins certain. Mark those who have a rare one."""
    is_win = games.outcome == Outcome.WIN
    is_start = mark_changes(is_win)
    is_start[game_ranges[game_ranges < len(is_win)]] = True
    starts = np.flatnonzero(is_start)
    stops = np.append(starts[1:], len(is_win))
    surprisals = np.add.reduceat(is_win * np.log1p(games.odds_against[:, 0]), starts)
    odds_against, has_run = games.odds_against.copy(), np.zeros(len(game_ranges), bool)
    for player, (first, last) in enumerate(np.searchsorted(starts, game_ranges).tolist()):
        run = first + surprisals[first:last].argmax()
        if surprisals[run] > _MIN_RUN_SURPRISAL:
            odds_against[starts[run] : stops[run], 0], has_run[player] = 0, True
    return games._replace(odds_against=odds_against), has_run


def _test_offsets(log_curves: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each curve's log p-value, by its signed likelihood ratio, and its peak in points."""
    rows = np.arange(len(log_curves))
    peak = np.argmax(log_curves[:, 1:-1], axis=1) + 1
    left, middle, right = (log_curves[rows, peak + step] for step in (-1, 0, 1))
    # The vertex of the parabola through the three highest points.
    step = np.clip((right - left) / 2 / np.maximum(2 * middle - left - right, MIN_P_VALUE), -1, 1)
    log_ratio = middle + step * (right - left) / 4 - log_curves[:, season_likelihoods.GRID_ZERO]
    excess = (peak + step - season_likelihoods.GRID_ZERO) * season_likelihoods.GRID_STEP_POINTS
    root = np.sign(excess) * np.sqrt(np.maximum(log_ratio, 0))
    p_values = np.array(list(map(math.erfc, root.tolist()))) / 2
    return np.log(np.maximum(p_values, MIN_P_VALUE)), excess
