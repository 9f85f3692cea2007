"""The exact upper tail of a score, with a normal shift of the player's strength integrated out."""

import math
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, Int8Array, IntArray
from streaks.core.errors import ComputationLimitError
from streaks.core.limits import MAX_EXACT_STEPS
from streaks.engines.compilation import Kernel, mark_inlined
from streaks.engines.threads import map_in_threads, split_range

_NODE_COUNT = 16  # quadrature nodes a block, which fill whole vector registers
_LOWEST_NODE, _HIGHEST_NODE = -4.5, 8.5  # in standard deviations; the upper tail needs more range
_GAMES_PER_BLOCK_VARIANCE = 16.0
_ENTRIES_PER_TASK = 4096
_STEPS_PER_SQUARED_GAME = 4 * _NODE_COUNT


class EntryGames(NamedTuple):
    """Entry `e` has the games `offsets[e]:offsets[e + 1]`, with `outcome` from its own side.

    `odds_against` (games, 2) holds the odds against a win and against a win or draw. A shift of `s`
    in log odds multiplies both by exp(-s).
    """

    offsets: IntArray
    odds_against: FloatArray
    outcome: Int8Array


def compute_score_tails(
    games: EntryGames, shift_mean: FloatArray, shift_sd: FloatArray, thresholds: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return each entry's probability of at least its score, and the expected counts of those.

    The counts are of entries under each of the increasing `thresholds`. Scores are discrete, so a
    count is less than its threshold times the number of entries.
    """
    game_counts = np.diff(games.offsets)
    # More games make the tail steeper in the shift, which then needs closer nodes.
    block_counts = np.ceil(shift_sd * np.sqrt(game_counts / _GAMES_PER_BLOCK_VARIANCE))
    block_counts = np.maximum(block_counts, 1).astype(np.int64)
    if _STEPS_PER_SQUARED_GAME * (block_counts @ game_counts.astype(float) ** 2) > MAX_EXACT_STEPS:
        raise ComputationLimitError(
            f"One player has {game_counts.max():,} games in one event, which is too many for exact "
            "p-values. Give the games an Event that tells their tournaments apart."
        )
    tails = np.ones(len(game_counts))

    def compute_chunk(entries: range) -> FloatArray:
        span = slice(entries.start, entries.stop)
        score_count = 2 * int(game_counts[span].max()) + 1
        histogram = np.zeros(len(thresholds) + 1)
        _compute_tails(
            games._replace(offsets=games.offsets[entries.start : entries.stop + 1]),
            (shift_mean[span], shift_sd[span]),
            block_counts[span],
            thresholds,
            (np.empty((score_count + 2, _NODE_COUNT)), np.empty((5, _NODE_COUNT))),
            np.empty(score_count),
            tails[span],
            histogram,
        )
        return histogram

    histogram = sum(map_in_threads(compute_chunk, split_range(0, len(tails), _ENTRIES_PER_TASK)))
    return np.minimum(tails, 1), np.cumsum(histogram)[:-1]


@mark_inlined
def _convolve_games(odds_against: FloatArray, table: FloatArray, nodes: FloatArray) -> None:
    """Set `table[2 + score, node]` to the node's weight times the probability of `score`."""
    weight, multiplier, loss, draw, win = nodes[0], nodes[1], nodes[2], nodes[3], nodes[4]
    table[: 2 * len(odds_against) + 3] = 0
    for node in range(_NODE_COUNT):
        table[2, node] = weight[node]
    for game in range(len(odds_against)):
        for node in range(_NODE_COUNT):
            against_loss = odds_against[game, 1] * multiplier[node]
            win[node] = 1 / (1 + odds_against[game, 0] * multiplier[node])
            unbeaten = 1 / (1 + against_loss)
            draw[node], loss[node] = unbeaten - win[node], against_loss * unbeaten
        for row in range(2 * game + 4, 1, -1):
            for node in range(_NODE_COUNT):
                table[row, node] = (
                    table[row, node] * loss[node]
                    + table[row - 1, node] * draw[node]
                    + table[row - 2, node] * win[node]
                )


@Kernel
def _compute_tails(
    games: EntryGames,
    shift: tuple[FloatArray, FloatArray],
    block_counts: IntArray,
    thresholds: FloatArray,
    scratch: tuple[FloatArray, FloatArray],
    distribution: FloatArray,
    tails: FloatArray,
    histogram: FloatArray,
) -> None:
    """Write `tails` (entries), and add each score's probability to the bin of its own tail.

    `scratch` is a table (scores + 2, nodes) and an array (5, nodes). Scores are in half points. The
    integral over the shift is by the trapezoid rule.
    """
    table, nodes = scratch
    for entry in range(len(tails)):
        start, stop = games.offsets[entry], games.offsets[entry + 1]
        max_score = 2 * (stop - start)
        distribution[: max_score + 1] = 0
        spacing = (_HIGHEST_NODE - _LOWEST_NODE) / (block_counts[entry] * _NODE_COUNT)
        total_weight = 0.0
        for block in range(block_counts[entry]):
            for node in range(_NODE_COUNT):
                z_score = _LOWEST_NODE + spacing * (block * _NODE_COUNT + node)
                nodes[0, node] = math.exp(-z_score * z_score / 2)
                nodes[1, node] = math.exp(-shift[0][entry] - shift[1][entry] * z_score)
                total_weight += nodes[0, node]
            _convolve_games(games.odds_against[start:stop], table, nodes)
            for score in range(max_score + 1):
                for node in range(_NODE_COUNT):
                    distribution[score] += table[2 + score, node]
        actual_score = 0
        for game in range(start, stop):
            actual_score += games.outcome[game]
        tail, bin_index = 0.0, 0
        for score in range(max_score, -1, -1):
            probability = distribution[score] / total_weight
            tail += probability
            while bin_index < len(thresholds) and tail >= thresholds[bin_index]:
                bin_index += 1
            histogram[bin_index] += probability
            if score == actual_score:
                tails[entry] = tail
