"""Play the remaining games of a round robin."""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import Float32Array, FloatArray, Int8Array, Int32Array, IntArray
from streaks.core.options import TiebreakRule
from streaks.core.outcome import Outcome
from streaks.engines.compilation import Kernel
from streaks.engines.tournaments.crosstable import Crosstable
from streaks.engines.tournaments.games import (
    GameModel,
    compute_margin_odds,
    sample_outcome,
)
from streaks.engines.tournaments.ranking import Standings, rank_players

_WIN = int(Outcome.WIN)


class RoundRobin(NamedTuple):
    """`crosstable` has every pairing, with a player's games in any order down that column.

    `remaining` (games, 5) has for each undecided game White, Black, their rows of `crosstable`, and
    whether White has the advantage of the color.
    """

    crosstable: Crosstable
    remaining: IntArray

    @property
    def scores(self) -> Int32Array:
        return self.crosstable.scores

    def simulate_standings(
        self, model: GameModel, weights: FloatArray, rule: TiebreakRule, rng: np.random.Generator
    ) -> Standings:
        points = np.repeat(self.crosstable.points[..., None], len(weights), axis=-1)
        margin_odds = compute_margin_odds(model, self.remaining[:, 0], self.remaining[:, 1])
        samples = rng.random((len(self.remaining), len(weights)), np.float32)
        color_odds = np.where(self.remaining[:, 4], model.color_odds, 1.0)
        odds = color_odds, margin_odds
        _simulate_round_robin(
            self.remaining, odds, model.draw_probability, weights.T.copy(), samples, points
        )
        scores = points.sum(axis=0, dtype=np.int16).astype(np.int32)
        sonneborn_berger = sum(
            map(np.multiply, points, (scores[row] for row in self.crosstable.opponents))
        )
        win_counts = (points >> 1).sum(axis=0, dtype=np.int16)
        criteria = np.transpose(sonneborn_berger), win_counts.T
        return rank_players(scores.T.copy(), criteria, rule, model, weights, rng)


@Kernel
def _simulate_round_robin(
    remaining: IntArray,
    odds: tuple[FloatArray, FloatArray],
    draw_probability: float,
    weights: FloatArray,
    samples: Float32Array,
    points: Int8Array,
) -> None:
    """Fill `points` (rounds, players, iterations). Iterations are last, so that they vectorize.

    `weights` is (players, iterations), and `samples` (games, iterations) is uniform.
    """
    color_odds, margin_odds = odds
    for game in range(len(remaining)):
        white, black = remaining[game, 0], remaining[game, 1]
        white_points, black_points = (
            points[remaining[game, 2], white],
            points[remaining[game, 3], black],
        )
        white_weights, black_weights, game_samples = weights[white], weights[black], samples[game]
        color, margin = color_odds[game], margin_odds[game]
        for iteration in range(len(game_samples)):
            ratio = color * white_weights[iteration] / black_weights[iteration]
            outcome = sample_outcome(game_samples[iteration], ratio, margin, draw_probability)
            white_points[iteration], black_points[iteration] = outcome, _WIN - outcome
