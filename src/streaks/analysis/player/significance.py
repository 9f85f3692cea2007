"""Test runs against simulated careers, sampling until the decision is settled."""

from functools import cached_property

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.null_distribution import NullDistribution, PValue
from streaks.analysis.player.searches import SEARCHES, Candidate
from streaks.analysis.player.verdict_model import VerdictModel
from streaks.analysis.player.windows import compute_window_multiplicity, mark_joins
from streaks.core import limits
from streaks.core.options import SIGNIFICANCE_LEVEL, UNUSUAL_LEVEL, Direction
from streaks.core.progress import Progress, ignore_progress

MIN_AUTOMATIC_ITERATIONS = 4000

# Automatic sampling starts with about _INITIAL_STEP_COUNT simulated games. While the decision is
# open it multiplies the iterations by _GROWTH_FACTOR, within both maximums.
_INITIAL_STEP_COUNT, _MAX_STEP_COUNT = 10**8, 4 * 10**9
_MAX_INITIAL_ITERATIONS, _MAX_AUTOMATIC_ITERATIONS = 32_000, 512_000
_GROWTH_FACTOR = 4
_CANDIDATES_PER_SEARCH = 4


class SearchedGames:
    """A career or a window of it, with the simulated careers that its runs are compared with."""

    def __init__(self, model: VerdictModel, games: AnalysisInput, seed: int) -> None:
        self.games, self.searcher = games, model.build_searcher(games)
        self._direction, self._seed = model.direction, seed
        self._rated_count = int(games.has_ratings.sum())
        self.null = NullDistribution(np.empty((len(SEARCHES), 0)), self._rated_count)

    @cached_property
    def candidates(self) -> list[Candidate]:
        return self.searcher.find_candidates(_CANDIDATES_PER_SEARCH)

    def simulate_until(self, iterations: int, progress: Progress) -> None:
        from streaks.engines.monte_carlo.null_statistics import simulate_max_statistics

        feedback = self.games.pairing_feedback
        maxima = simulate_max_statistics(
            self.searcher.probabilities,
            self.searcher.log_odds_shift,
            feedback if self._direction == "over" else feedback.mirror(),
            range(self.null.iterations, iterations),
            self._seed,
            progress=progress,
            stretch_gap_before=self.searcher.stretch_gap_before,
        )
        self.null = NullDistribution(np.hstack([self.null.maxima, maxima]), self._rated_count)

    def compute_p_value(self, candidate: Candidate) -> PValue:
        p_value = self.null.compute_p_value(candidate.statistics)
        return p_value.limit_to(candidate.compute_score_bound(self._rated_count))

    def compute_min_p_value(self) -> PValue:
        return min(map(self.compute_p_value, self.candidates), default=PValue(1.0, 1.0, 1.0))


class RunTest:
    """Tests the run in `span`, or the most surprising runs of `games` if `span` is None."""

    def __init__(
        self, games: AnalysisInput, span: slice | None, direction: Direction, seed: int
    ) -> None:
        self.span, self.model = span, VerdictModel(games.remove_window(), direction)
        self.selection = self.whole_history = SearchedGames(self.model, games, seed)
        if self.model.whole_history is not games:
            self.whole_history = SearchedGames(self.model, self.model.whole_history, seed)
        self._join_before = mark_joins(games, self.model.whole_history)
        self._multiplicity = compute_window_multiplicity(games, self.model.whole_history)
        self._candidates = (
            [self.selection.searcher.evaluate_span(span)] if span else self.selection.candidates
        )

    def run(self, iterations: int | None, progress: Progress = ignore_progress) -> None:
        """Simulate `iterations` careers in all, or if it is None, as many as the decision needs."""
        if iterations is not None:
            maximum = limits.MAX_CHECK_ITERATIONS
            self._simulate_until(
                limits.validate_integer("iterations", iterations, 1, maximum), progress
            )
            return
        game_count = len(self.whole_history.games.index)
        iterations = min(round(_INITIAL_STEP_COUNT // game_count, -3), _MAX_INITIAL_ITERATIONS)
        iterations = max(iterations, MIN_AUTOMATIC_ITERATIONS)
        maximum = min(round(_MAX_STEP_COUNT // game_count, -3), _MAX_AUTOMATIC_ITERATIONS)
        self._simulate_until(iterations, progress)
        while not self.is_decided and iterations < maximum:
            iterations = min(_GROWTH_FACTOR * iterations, maximum)
            self._simulate_until(iterations, progress)

    @property
    def candidates(self) -> list[Candidate]:
        """The tested runs: those unusual in the career first, then by surprise in the selection."""
        return sorted(
            self._candidates,
            key=lambda candidate: (
                min(self.compute_overall_p_value(candidate).estimate, UNUSUAL_LEVEL),
                self.selection.compute_p_value(candidate).estimate,
                -candidate.statistics.max(),
            ),
        )

    @property
    def p_overall(self) -> PValue:
        p_values = map(self.compute_overall_p_value, self.candidates)
        return next(p_values, PValue(1.0, 1.0, 1.0))

    @property
    def is_decided(self) -> bool:
        """Whether the sampling error leaves `p_overall` on one side of the significance level."""
        p_value = self.p_overall
        return not p_value.low < SIGNIFICANCE_LEVEL <= p_value.high

    def is_joined(self, span: slice) -> bool:
        """Whether `span` of the selected games holds games that the career separates."""
        return bool(self._join_before[span][1:].any())

    def compute_overall_p_value(self, candidate: Candidate) -> PValue:
        """Return the career-wide p-value of a run of the selected games."""
        if not self.is_joined(candidate.span):
            return self.whole_history.compute_p_value(candidate)
        # No simulated career holds a joined run, so it is bounded over all windows and starts.
        bound = self._multiplicity * self.whole_history.null.compute_union_bound(
            candidate.statistics
        )
        bound = min(bound, 1.0)
        return PValue(bound, bound, bound, is_bound=True)

    def estimate_length_to_flag(self) -> int | None:
        """Return the median number of straight wins, or losses, that would be flagged."""
        null, games = self.whole_history.null, self.selection.games
        thresholds = null.find_thresholds(SIGNIFICANCE_LEVEL)
        if self.span and not self.is_joined(self.span):
            games = self.whole_history.games  # The window only locates the requested run.
        joined_thresholds = null.find_union_thresholds(SIGNIFICANCE_LEVEL / self._multiplicity)
        return self.model.estimate_required_length(games, thresholds, joined_thresholds)

    def _simulate_until(self, iterations: int, progress: Progress) -> None:
        self.whole_history.simulate_until(iterations, progress)
        if self.selection is not self.whole_history:
            self.selection.simulate_until(iterations, progress)
