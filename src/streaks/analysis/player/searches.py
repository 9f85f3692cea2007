"""The three searches for a surprising run. For the direction "under", outcomes arrive mirrored."""

from typing import Literal, NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, Int8Array, IntArray
from streaks.core.options import Direction
from streaks.core.outcome import Outcome
from streaks.engines.cusum import compute_log_likelihood_ratios, find_cusum_segments
from streaks.engines.exact.uncertain_scores import estimate_score_probability
from streaks.engines.kinds import MIN_EXTENDING_PROBABILITY, OutcomeProbabilities, find_streaks
from streaks.models.elo import ELO_SLOPE

Search = Literal["win", "one-draw", "stretch"]
SEARCHES: tuple[Search, ...] = ("win", "one-draw", "stretch")

_MIRRORED_KINDS = {"win": "loss", "one-draw": "one-draw-loss", "stretch": "stretch"}

STRETCH_RATING_EXCESS = 200  # the alternative hypothesis of the stretch search

_MIN_STATISTIC = 1e-4  # A run below this holds only games without ratings.
_MIN_BOUNDED_LENGTH, _MAX_SCORE_BOUND = 100, 1e-3


class Candidate(NamedTuple):
    """A run of games. `kind` is the narrowest search that can find it.

    `statistics` has one value for each search, and 0 for those that cannot find the run.
    `score_probability` is the probability of its score, or 1 for a streak or a short stretch.
    """

    span: slice
    kind: Search
    statistics: FloatArray
    score_probability: float

    @property
    def length(self) -> int:
        return int(self.span.stop - self.span.start)

    def compute_score_bound(self, game_count: int) -> float:
        """Return a union bound over all runs of `game_count` games, or 1 if it is not small.

        The stretch search has no power against a small excess over many games; this bound does.
        """
        bound = game_count * (game_count + 1) / 2 * self.score_probability
        return bound if bound < _MAX_SCORE_BOUND else 1.0


class Searcher:
    """No streak crosses a gap. A stretch crosses those that are not in `stretch_gap_before`."""

    def __init__(
        self, probabilities: OutcomeProbabilities, outcome: Int8Array, stretch_gap_before: BoolArray
    ) -> None:
        self.probabilities, self.stretch_gap_before = probabilities, stretch_gap_before
        self.log_odds_shift = np.full(len(outcome), STRETCH_RATING_EXCESS * ELO_SLOPE)
        ratios = compute_log_likelihood_ratios(probabilities, self.log_odds_shift)
        win = np.maximum(probabilities.win, MIN_EXTENDING_PROBABILITY)
        self._outcome = outcome
        self._surprisals, self._draw_odds = -np.log(win), probabilities.draw / win
        self._log_likelihood_ratios = ratios[np.arange(len(outcome)), outcome]

    def find_candidates(self, count_per_search: int) -> list[Candidate]:
        """Return the runs with the highest statistics under each search."""
        candidates = []
        for search in SEARCHES:
            if search == "stretch":
                ratios = self._log_likelihood_ratios
                starts, lengths = find_cusum_segments(ratios, self.stretch_gap_before)
            else:
                gap_before = self.probabilities.gap_before
                starts, lengths = find_streaks(self._outcome / 2, gap_before, search)
            statistics = self._compute_statistics(search, starts, starts + lengths)
            for index in np.argsort(-statistics, kind="stable")[:count_per_search]:
                span = slice(int(starts[index]), int(starts[index] + lengths[index]))
                if statistics[index] > _MIN_STATISTIC and Outcome.WIN in self._outcome[span]:
                    candidates.append(self.evaluate_span(span))
        return candidates

    def evaluate_span(self, span: slice) -> Candidate:
        outcome = self._outcome[span]
        deficit = int((Outcome.WIN - outcome).sum())
        has_gap = self.probabilities.gap_before[span][1:].any()
        first_search = SEARCHES.index("stretch") if has_gap else min(deficit, len(SEARCHES) - 1)
        surprisal = self._surprisals[span].sum()
        statistics = np.array(
            [
                surprisal,
                surprisal - np.log1p(self._draw_odds[span].sum()),
                self._log_likelihood_ratios[span].sum(),
            ]
        )
        statistics[:first_search] = 0
        score_probability = 1.0
        if SEARCHES[first_search] == "stretch" and len(outcome) >= _MIN_BOUNDED_LENGTH:
            run = self.probabilities[span]
            matrix = np.column_stack([run.loss, run.draw, run.win])
            score_probability = estimate_score_probability(matrix, outcome.sum() / 2)
        return Candidate(span, SEARCHES[first_search], statistics, score_probability)

    def find_first_crossing(self, thresholds: FloatArray) -> int | None:
        """Return the fewest games from the first that exceed a threshold, if all are wins."""
        ends = np.arange(1, len(self._outcome) + 1)
        has_crossed = np.zeros(len(ends), bool)
        for search, threshold in zip(SEARCHES, thresholds, strict=True):
            gaps = self.stretch_gap_before if search == "stretch" else self.probabilities.gap_before
            statistics = self._compute_statistics(search, np.zeros_like(ends), ends)
            has_crossed |= (statistics > threshold) & (np.cumsum(gaps) == gaps[0])
        return int(has_crossed.argmax()) + 1 if has_crossed.any() else None

    def _compute_statistics(self, search: Search, starts: IntArray, stops: IntArray) -> FloatArray:
        def sum_runs(values: FloatArray) -> FloatArray:
            prefix_sums = np.append(0, np.cumsum(values))
            return np.asarray(prefix_sums[stops] - prefix_sums[starts])

        if search == "stretch":
            return sum_runs(self._log_likelihood_ratios)
        draw_correction = np.log1p(sum_runs(self._draw_odds)) if search == "one-draw" else 0
        return sum_runs(self._surprisals) - draw_correction


def get_run_kind(search: Search, direction: Direction) -> str:
    """Return the kind of run that `search` finds in `direction`."""
    return search if direction == "over" else _MIRRORED_KINDS[search]
