"""Play the remaining matches of a knockout."""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, Int32Array, IntArray
from streaks.core.options import TiebreakRule
from streaks.core.outcome import Outcome
from streaks.engines.compilation import Kernel
from streaks.engines.tournaments.games import (
    GameModel,
    compute_margin_odds,
    sample_outcome,
    sample_playoff_winner,
)
from streaks.engines.tournaments.ranking import Standings

_WIN = int(Outcome.WIN)


class Knockout(NamedTuple):
    """`sides` (matches, 2) names a player, or `players + m` for the winner of an earlier match `m`.

    For each match, `stage` is its round, `game_counts` the games still to play, `lead` the first
    side's lead in half points, and `next_color` that side's color: 1, -1, or 0 to draw lots. For
    each player, `scores` has the half points so far, and `last_stage` the round of exit, or 0.
    """

    sides: IntArray
    stage: IntArray
    game_counts: IntArray
    lead: IntArray
    next_color: IntArray
    scores: Int32Array
    last_stage: IntArray

    def simulate_standings(
        self, model: GameModel, weights: FloatArray, rule: TiebreakRule, rng: np.random.Generator
    ) -> Standings:
        """Players who lose in the same round share those ranks equally."""
        keys = rng.random(weights.shape) + self.last_stage
        standings = Standings(np.tile(self.scores, (len(weights), 1)), keys)
        samples = rng.random((len(weights), 2 * len(self.sides) + int(self.game_counts.sum())))
        winners = np.arange(len(self.scores) + len(self.sides))
        _simulate_knockout(self, model, weights, samples, rule == "coin", winners, standings)
        return standings


@Kernel
def _simulate_knockout(
    knockout: Knockout,
    model: GameModel,
    weights: FloatArray,
    samples: FloatArray,
    is_tie_by_coin: bool,
    winners: IntArray,
    standings: Standings,
) -> None:
    """A match takes one uniform sample for its colors, one for a tie, and one for each game.

    `winners` (players + matches) maps a side to a player, and starts with the identity.
    """
    player_count = weights.shape[1]
    for iteration in range(len(weights)):
        scores, weight, cursor = standings.scores[iteration], weights[iteration], 0
        for match in range(len(knockout.sides)):
            first, second = winners[knockout.sides[match, 0]], winners[knockout.sides[match, 1]]
            color_sample, tie_sample = samples[iteration, cursor], samples[iteration, cursor + 1]
            cursor += 2
            color = knockout.next_color[match] or (1 if color_sample < 0.5 else -1)
            lead, margin_odds = knockout.lead[match], compute_margin_odds(model, first, second)
            for _ in range(knockout.game_counts[match]):
                white, black = (first, second) if color > 0 else (second, first)
                odds, sample = (
                    model.color_odds * weight[white] / weight[black],
                    samples[iteration, cursor],
                )
                outcome = sample_outcome(sample, odds, margin_odds, model.draw_probability)
                scores[white] += outcome
                scores[black] += _WIN - outcome
                lead += color * (2 * outcome - _WIN)
                color, cursor = -color, cursor + 1
            if lead:
                winner = first if lead > 0 else second
            elif is_tie_by_coin:
                winner = first if tie_sample < 0.5 else second
            else:
                winner = sample_playoff_winner(model, tie_sample, weight, first, second)
            winners[player_count + match] = winner
            standings.keys[iteration, first + second - winner] += knockout.stage[match]
            if match == len(knockout.sides) - 1:
                standings.keys[iteration, winner] += knockout.stage[match] + 1
