"""Find a run that is unusual at the recorded ratings, and that the model's allowances explain."""

from dataclasses import dataclass

from streaks.analysis.player.significance import RunTest
from streaks.analysis.player.streak import StreakStatistics, describe_candidate
from streaks.core.options import SIGNIFICANCE_LEVEL, UNUSUAL_LEVEL
from streaks.models.sequential import Allowance

_MIN_CONTRIBUTION_RATIO = 0.3  # of the largest allowance's effect on the statistic


@dataclass(frozen=True)
class ExcusedRun(StreakStatistics):
    """`p_overall` is the run's career-wide p-value, and `p_unadjusted` that without allowances.

    `allowances` made the difference. `rating_lag` is the later rating minus the rating in the run.
    """

    p_unadjusted: float
    is_unadjusted_bound: bool
    allowances: list[Allowance]
    rating_lag: int


def find_excused_run(test: RunTest) -> ExcusedRun | None:
    """Return the tested or top run, if allowances raise its p-value over a significance level."""
    model, games = test.model, test.selection.games
    if not model.has_allowances:
        return None
    searcher = model.build_searcher(games, allowances=())
    candidates = [searcher.evaluate_span(test.span)] if test.span else searcher.find_candidates(1)
    if not candidates:
        return None
    unadjusted = min(candidates, key=test.compute_overall_p_value)
    span, p_unadjusted = unadjusted.span, test.compute_overall_p_value(unadjusted)
    adjusted = test.selection.searcher.evaluate_span(span)
    p_adjusted = test.compute_overall_p_value(adjusted).estimate
    levels = SIGNIFICANCE_LEVEL, UNUSUAL_LEVEL
    if not any(p_unadjusted.estimate < level <= p_adjusted for level in levels):
        return None
    contributions = {
        allowance: unadjusted.statistics.max()
        - model.build_searcher(games, [allowance]).evaluate_span(span).statistics.max()
        for allowance in Allowance
    }
    largest = max(contributions.values())
    threshold = min(_MIN_CONTRIBUTION_RATIO * largest, largest)
    return ExcusedRun(
        **vars(describe_candidate(test, adjusted)),
        p_unadjusted=p_unadjusted.estimate,
        is_unadjusted_bound=p_unadjusted.is_bound,
        allowances=[name for name, value in contributions.items() if value >= threshold],
        rating_lag=round(model.get_rating_lag(games, span)),
    )
