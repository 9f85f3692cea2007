"""Order the players of a played Swiss or round robin by score, then by a tie-break rule."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streaks.core.arrays import FloatArray, Int32Array, IntArray
from streaks.core.options import TiebreakRule
from streaks.engines.compilation import Kernel
from streaks.engines.tournaments.games import GameModel, sample_playoff_winner


class Standings(NamedTuple):
    """Shape (iterations, players). `scores` are in half points. A higher key ranks higher."""

    scores: Int32Array
    keys: FloatArray


def rank_players(
    scores: Int32Array,
    criteria: Iterable[NDArray[Any]],
    rule: TiebreakRule,
    model: GameModel,
    weights: FloatArray,
    rng: np.random.Generator,
) -> Standings:
    """A key is a mixed-radix number: the score, each of `criteria`, and a uniform fraction.

    Each criterion holds non-negative integers in the shape of `scores`.
    """
    keys = scores.astype(float)
    for values in criteria if rule != "coin" else ():
        keys = keys * (values.max() + 1.0) + values
    standings = Standings(scores, keys + rng.random(scores.shape))
    if rule == "playoff":
        samples, queue = rng.random((*scores.shape, 2)), np.zeros(2 * scores.shape[1], np.int64)
        _simulate_playoff(model, weights, samples, queue, keys.max() + 1, standings)
    return standings


@Kernel
def _simulate_playoff(
    model: GameModel,
    weights: FloatArray,
    samples: FloatArray,
    queue: IntArray,
    bonus: float,
    standings: Standings,
) -> None:
    """Add `bonus` to the key of the winner of a randomly drawn knockout among the top scorers.

    `samples` (iterations, players, 2) is uniform. `queue` (2 * players) is scratch space.
    """
    for iteration in range(len(weights)):
        scores, top_score, size = standings.scores[iteration], 0, 0
        for player in range(len(scores)):
            top_score = max(top_score, scores[player])
        for player in range(len(scores)):
            if scores[player] == top_score:
                index = int(samples[iteration, size, 0] * (size + 1))
                queue[size] = queue[index]
                queue[index] = player
                size += 1
        for match in range(size - 1):
            first, second, sample = (
                queue[2 * match],
                queue[2 * match + 1],
                samples[iteration, match, 1],
            )
            queue[size + match] = sample_playoff_winner(
                model, sample, weights[iteration], first, second
            )
        standings.keys[iteration, queue[2 * size - 2]] += bonus
