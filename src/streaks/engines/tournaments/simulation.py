"""Play a tournament many times, in batches whose random numbers do not depend on the threads."""

from typing import NamedTuple, Protocol

import numpy as np

from streaks.core.arrays import FloatArray, Int32Array, IntArray
from streaks.core.options import TiebreakRule
from streaks.core.progress import Progress, ignore_progress
from streaks.engines.compilation import Kernel
from streaks.engines.threads import map_in_threads, split_range
from streaks.engines.tournaments.games import GameModel
from streaks.engines.tournaments.ranking import Standings

_CELLS_PER_BATCH = 400_000


class Tournament(Protocol):
    @property
    def scores(self) -> Int32Array:
        """Each player's half points so far."""

    def simulate_standings(
        self, model: GameModel, weights: FloatArray, rule: TiebreakRule, rng: np.random.Generator
    ) -> Standings:
        """Play once for each row of `weights` (iterations, players)."""


class Strengths(NamedTuple):
    """The normal distribution of each player's strength in log odds, drawn once an iteration."""

    mean: FloatArray
    sd: FloatArray


class TournamentCounts(NamedTuple):
    """Sums over the iterations. `ranks` is (players, ranks). Scores are in half points.

    `winning_scores` counts the winners, and `final_scores` all players, with each score.
    """

    ranks: IntArray
    score_sums: IntArray
    winning_scores: IntArray
    final_scores: IntArray


def simulate_tournament(
    tournament: Tournament,
    model: GameModel,
    strengths: Strengths,
    rule: TiebreakRule,
    max_game_count: int,
    iterations: int,
    seed: int,
    threads: int | None = None,
    progress: Progress = ignore_progress,
) -> TournamentCounts:
    """`max_game_count` is the most games, byes included, that one player can have."""
    player_count, max_score = len(strengths.mean), 2 * max_game_count
    mean = strengths.mean - strengths.mean.mean()

    def simulate_batch(batch: range) -> tuple[Int32Array, IntArray]:
        rng = np.random.default_rng([seed, batch.start])
        weights = np.exp(mean + strengths.sd * rng.standard_normal((len(batch), player_count)))
        scores, keys = tournament.simulate_standings(model, weights, rule, rng)
        return scores, np.argsort(-keys, axis=1)

    shapes = (player_count, player_count), player_count, max_score + 1, max_score + 1
    counts = TournamentCounts._make(np.zeros(shape, np.int64) for shape in shapes)
    batch_size = max(_CELLS_PER_BATCH // (player_count * max_game_count), 1)
    batches = split_range(0, iterations, batch_size)
    for scores, order in map_in_threads(simulate_batch, batches, threads):
        _add_counts(scores, order, counts)
        progress(int(counts.winning_scores.sum()), iterations)
    return counts


@Kernel
def _add_counts(scores: Int32Array, order: IntArray, counts: TournamentCounts) -> None:
    """`scores` is (iterations, players), and `order` (iterations, ranks) holds players."""
    for iteration in range(len(scores)):
        counts.winning_scores[scores[iteration, order[iteration, 0]]] += 1
        for rank in range(order.shape[1]):
            player = order[iteration, rank]
            counts.ranks[player, rank] += 1
            counts.score_sums[player] += scores[iteration, player]
            counts.final_scores[scores[iteration, player]] += 1
