"""The statistics that a verdict reports for one run of games."""

import contextlib
from dataclasses import dataclass

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.confounders import Confounder, find_confounders
from streaks.analysis.player.run import Run, describe_run
from streaks.analysis.player.searches import Candidate, get_run_kind
from streaks.analysis.player.significance import RunTest
from streaks.core.errors import ComputationLimitError
from streaks.core.options import UNUSUAL_LEVEL
from streaks.core.outcome import Outcome
from streaks.engines.exact.lengths import compute_length_probability


@dataclass(frozen=True)
class StreakStatistics(Run):
    """A run with the probabilities of finding one like it.

    `p_overall` is that of a run this surprising anywhere in the career, under any of the searches,
    and `p_as_unlikely` is the same among the selected games. Each is an upper bound if
    `is_overall_bound` or `is_bound` is set. `p_as_long` is that of a streak this long among the
    selected games. `skipped` counts the left-out games inside the run that would have ended it.
    `order_is_uncertain` means that it joins events whose order is unknown. `is_joined` means that
    the career has other games between its games, so `p_overall` allows for the choice of window.
    """

    skipped: int
    p_as_long: float | None
    p_as_unlikely: float
    is_bound: bool
    p_overall: float
    is_overall_bound: bool
    order_is_uncertain: bool
    is_joined: bool
    confounders: list[Confounder]

    @property
    def is_unusual(self) -> bool:
        return self.p_as_unlikely < UNUSUAL_LEVEL


def describe_candidate(test: RunTest, candidate: Candidate) -> StreakStatistics:
    games, direction = test.selection.games, test.model.direction
    run = describe_run(games, candidate.span, get_run_kind(candidate.kind, direction), direction)
    skipped_count, p_as_long = _count_skipped_games(games, run), None
    if candidate.kind != "stretch" and run.tested_games:
        probabilities = games.probabilities if direction == "over" else games.probabilities.mirror()
        with contextlib.suppress(ComputationLimitError):
            steps = probabilities.compute_steps(candidate.kind)
            p_as_long = compute_length_probability(steps, run.length)
    p_value = test.selection.compute_p_value(candidate)
    p_overall = test.compute_overall_p_value(candidate)
    return StreakStatistics(
        **vars(run),
        skipped=skipped_count,
        p_as_long=p_as_long,
        p_as_unlikely=p_value.estimate,
        is_bound=p_value.is_bound,
        p_overall=p_overall.estimate,
        is_overall_bound=p_overall.is_bound,
        order_is_uncertain=bool(games.probabilities.gap_before[run.span][1:].any()),
        is_joined=test.is_joined(run.span),
        confounders=list(find_confounders(games, run, skipped_count)),
    )


def _count_skipped_games(games: AnalysisInput, run: Run) -> int:
    rows = games.index[run.span]
    left_out = games.history.outcome[np.setdiff1d(np.arange(rows[0], rows[-1]), rows)]
    opposite = Outcome.LOSS if run.direction == "over" else Outcome.WIN
    return int(np.isin(left_out, (opposite, Outcome.DRAW)).sum())
