"""Play the remaining rounds of a Swiss. Players are numbered by decreasing rating."""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import Float32Array, FloatArray, Int8Array, Int32Array
from streaks.core.options import TiebreakRule
from streaks.core.outcome import Outcome
from streaks.engines.compilation import Kernel, mark_inlined
from streaks.engines.tournaments.crosstable import BYE, UNDECIDED, Crosstable
from streaks.engines.tournaments.games import (
    GameModel,
    compute_margin_odds,
    sample_outcome,
)
from streaks.engines.tournaments.ranking import Standings, rank_players
from streaks.engines.tournaments.swiss_pairing import SwissState, allocate_swiss_state, pair_round

_WIN = int(Outcome.WIN)


class Swiss(NamedTuple):
    """`crosstable` has the pairings of the first `paired_round_count` rounds.

    A later round may have some pairings too, and points given without one are scored against
    whichever opponent is paired. Only players who are `is_active` are paired. `withdrawal` (rounds,
    2 * rounds + 1, 3) is the probability of leaving after a round, by score and by its Outcome.
    """

    crosstable: Crosstable
    paired_round_count: int
    is_active: Int32Array
    withdrawal: FloatArray

    @property
    def scores(self) -> Int32Array:
        return self.crosstable.scores

    def simulate_games(
        self, model: GameModel, weights: FloatArray, rng: np.random.Generator
    ) -> Crosstable:
        """Play once for each row of `weights` (iterations, players)."""
        round_count, player_count = self.crosstable.points.shape
        played = Crosstable.create_empty(len(weights), round_count, player_count)
        samples = rng.random((*played.points.shape, 2), np.float32)
        state = allocate_swiss_state(player_count, round_count)
        _simulate_swiss(self, model, weights, samples, state, played)
        return played

    def simulate_standings(
        self, model: GameModel, weights: FloatArray, rule: TiebreakRule, rng: np.random.Generator
    ) -> Standings:
        played = self.simulate_games(model, weights, rng)
        scores = played.points.sum(axis=1, dtype=np.int32)
        criteria = np.zeros((3, *scores.shape), np.int32)
        _compute_criteria(played, scores, criteria)
        return rank_players(scores, criteria, rule, model, weights, rng)


@Kernel
def _compute_criteria(played: Crosstable, scores: Int32Array, criteria: Int32Array) -> None:
    """Write Buchholz without the lowest opponent, Buchholz and Sonneborn-Berger to `criteria`.

    Its shape is (3, iterations, players). A round with no opponent counts as 0.
    """
    iteration_count, round_count, player_count = played.points.shape
    for iteration in range(iteration_count):
        for player in range(player_count):
            buchholz, lowest, sonneborn_berger = 0, 2 * round_count, 0
            for round_index in range(round_count):
                opponent = played.opponents[iteration, round_index, player]
                opponent_score = scores[iteration, opponent] * (opponent >= 0)
                buchholz += opponent_score
                lowest = min(lowest, opponent_score)
                sonneborn_berger += played.points[iteration, round_index, player] * opponent_score
            criteria[0, iteration, player] = buchholz - lowest
            criteria[1, iteration, player] = buchholz
            criteria[2, iteration, player] = sonneborn_berger


@mark_inlined
def _simulate_round(
    model: GameModel,
    state: SwissState,
    round_index: int,
    weights: FloatArray,
    samples: Float32Array,
    colors: Int8Array,
    points: Int8Array,
) -> None:
    """Fill the round's undecided `colors` and `points`, which have one value for each player."""
    round_count = state.opponents.shape[1]
    for player in range(len(weights)):
        opponent = np.int64(state.opponents[player, round_index])
        if opponent < 0 and points[player] == UNDECIDED:
            points[player] = _WIN if opponent == BYE else 0
        if opponent < player:
            continue
        if not colors[player]:
            # With equal balances, the higher-rated players alternate down the boards.
            preference = 2 * (state.color_balance[opponent] - state.color_balance[player])
            colors[player] = 1 if preference + 1 > 2 * ((player + round_index) % 2) else -1
            colors[opponent] = -colors[player]
        white = player if colors[player] > 0 else opponent
        black = player + opponent - white
        if points[white] == UNDECIDED and points[black] == UNDECIDED:
            high_score = max(state.score[white], state.score[black]) / 2
            margin_odds = compute_margin_odds(
                model, white, black, high_score, round_index, round_count
            )
            odds = model.color_odds * weights[white] / weights[black]
            points[white] = sample_outcome(
                samples[white, 0], odds, margin_odds, model.draw_probability
            )
        if points[white] == UNDECIDED:
            points[white] = _WIN - points[black]
        elif points[black] == UNDECIDED:
            points[black] = _WIN - points[white]


@Kernel
def _simulate_swiss(
    swiss: Swiss,
    model: GameModel,
    weights: FloatArray,
    samples: Float32Array,
    state: SwissState,
    played: Crosstable,
) -> None:
    """Write every value of `played`.

    `samples` (iterations, rounds, players, 2) is uniform: for White's outcome, and for withdrawal.
    """
    crosstable, opponents = swiss.crosstable, state.opponents
    for iteration in range(len(weights)):
        for player in range(len(opponents)):
            state.score[player] = state.color_balance[player] = 0
            state.is_active[player] = swiss.is_active[player]
        for round_index in range(opponents.shape[1]):
            colors = played.colors[iteration, round_index]
            points = played.points[iteration, round_index]
            for player in range(len(opponents)):
                opponents[player, round_index] = crosstable.opponents[round_index, player]
                colors[player] = crosstable.colors[round_index, player]
                points[player] = crosstable.points[round_index, player]
            if round_index >= swiss.paired_round_count:
                for player in range(len(opponents)):
                    state.is_active[player] |= opponents[player, round_index] >= 0
                pair_round(state, round_index)
            round_samples = samples[iteration, round_index]
            _simulate_round(
                model, state, round_index, weights[iteration], round_samples, colors, points
            )
            is_past = round_index < swiss.paired_round_count - 1
            for player in range(len(opponents)):
                played.opponents[iteration, round_index, player] = opponents[player, round_index]
                state.score[player] += points[player]
                if colors[player]:
                    difference = (state.color_balance[player] + 1) // 4 + colors[player]
                    state.color_balance[player] = 4 * difference + colors[player]
                withdrawal = swiss.withdrawal[round_index, state.score[player], points[player]]
                state.is_active[player] &= is_past | (round_samples[player, 1] >= withdrawal)
