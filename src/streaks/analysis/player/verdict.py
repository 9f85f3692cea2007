"""Test the most surprising runs of a history, or one requested run, against the whole career."""

from dataclasses import dataclass
from enum import StrEnum, auto

from streaks.analysis.player.allowances import ExcusedRun, find_excused_run
from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.basis import PlayerResult
from streaks.analysis.player.comparison import Group, compare_tournament_play
from streaks.analysis.player.searches import Candidate
from streaks.analysis.player.significance import MIN_AUTOMATIC_ITERATIONS, RunTest
from streaks.analysis.player.streak import StreakStatistics, describe_candidate
from streaks.core.options import SIGNIFICANCE_LEVEL, UNUSUAL_LEVEL, Direction, validate_choice
from streaks.core.progress import Progress

_MAX_STREAK_COUNT = 5
_MAX_MUTUAL_OVERLAP, _MAX_OWN_OVERLAP = 0.5, 0.8


class Status(StrEnum):
    CONSISTENT = auto()
    BORDERLINE = auto()
    FLAGGED = auto()
    UNTESTABLE = auto()


class VerdictCategory(StrEnum):
    """The reason for a `Status`."""

    NO_RATINGS = auto()
    TOO_FEW_GAMES = auto()
    TOO_FEW_ITERATIONS = auto()
    PARTIAL_HISTORY = auto()
    FLAGGED = auto()
    BORDERLINE = auto()
    UNUSUAL = auto()
    UNUSUAL_IN_SELECTION = auto()
    NO_STREAKS = auto()
    CONSISTENT = auto()


_STATUSES = {
    VerdictCategory.NO_RATINGS: Status.UNTESTABLE,
    VerdictCategory.TOO_FEW_GAMES: Status.UNTESTABLE,
    VerdictCategory.TOO_FEW_ITERATIONS: Status.UNTESTABLE,
    VerdictCategory.PARTIAL_HISTORY: Status.UNTESTABLE,
    VerdictCategory.FLAGGED: Status.FLAGGED,
    VerdictCategory.BORDERLINE: Status.BORDERLINE,
}
# Beside a consistent verdict, these are the ones that an allowance can have caused.
_EXCUSABLE_CATEGORIES = (VerdictCategory.BORDERLINE, VerdictCategory.TOO_FEW_GAMES)


@dataclass(frozen=True, repr=False)
class Assessment(PlayerResult):
    """`streaks` hold the one requested run if `is_range_requested`.

    `p_overall` is the first streak's career-wide p-value, and decides the status. `p_value` counts
    only the selected games, and `p_value_whole_history` is that of the career's own top run. The
    career has `career_games` games, of which `tested_games` have ratings. `length_to_flag` is the
    typical number of straight wins, or losses, that would be flagged. `form` is the standard
    deviation of strength between sessions, in rating points. `tournament_groups` compares the
    career's tournament games with its others.
    """

    category: VerdictCategory
    direction: Direction
    p_value: float
    p_value_whole_history: float
    p_overall: float
    streaks: list[StreakStatistics]
    excused: ExcusedRun | None
    tournament_groups: list[Group]
    is_range_requested: bool
    career_games: int
    tested_games: int
    length_to_flag: int | None
    form: float
    iterations: int
    seed: int

    @property
    def status(self) -> Status:
        return _STATUSES.get(self.category, Status.CONSISTENT)

    @property
    def flagged(self) -> bool:
        return self.status is Status.FLAGGED

    @property
    def wins_to_flag(self) -> int | None:
        return self.length_to_flag if self.direction == "over" else None

    @property
    def losses_to_flag(self) -> int | None:
        return self.length_to_flag if self.direction == "under" else None

    def _summarize(self) -> list[str]:
        return [f"p_overall={self.p_overall:.2g}", f"status={self.status}"]


def assess_streaks(
    games: AnalysisInput,
    span: slice | None,
    direction: Direction,
    iterations: int | None,
    seed: int,
    progress: Progress,
) -> Assessment:
    """Test the run in `span`, or search for the most surprising runs if it is None."""
    validate_choice("direction", direction, Direction)
    test = RunTest(games, span, direction, seed)
    test.run(iterations, progress)
    candidates = _remove_overlapping(test.candidates)[:_MAX_STREAK_COUNT]
    streaks = [describe_candidate(test, candidate) for candidate in candidates]
    p_value = streaks[0].p_as_unlikely if streaks else 1.0
    length_to_flag = test.estimate_length_to_flag()
    category = _categorize_result(test, p_value, has_power=length_to_flag is not None)
    may_excuse = category in _EXCUSABLE_CATEGORIES or category not in _STATUSES
    return Assessment(
        basis=games.basis,
        category=category,
        direction=direction,
        p_value=p_value,
        p_value_whole_history=test.whole_history.compute_min_p_value().estimate,
        p_overall=test.p_overall.estimate,
        streaks=streaks,
        excused=find_excused_run(test) if may_excuse else None,
        tournament_groups=compare_tournament_play(test.model.whole_history),
        is_range_requested=span is not None,
        career_games=len(test.model.whole_history.index),
        tested_games=int(test.model.whole_history.has_ratings.sum()),
        length_to_flag=length_to_flag,
        form=test.model.get_form_sd(games),
        iterations=test.whole_history.null.iterations,
        seed=seed,
    )


def _categorize_result(test: RunTest, p_value: float, has_power: bool) -> VerdictCategory:
    games, p_overall = test.selection.games, test.p_overall
    if not games.has_ratings[test.span or slice(None)].any():
        return VerdictCategory.NO_RATINGS
    if not test.is_decided and test.whole_history.null.iterations < MIN_AUTOMATIC_ITERATIONS:
        return VerdictCategory.TOO_FEW_ITERATIONS
    if p_overall.low < SIGNIFICANCE_LEVEL:
        if games.basis.is_partial:
            return VerdictCategory.PARTIAL_HISTORY
        return VerdictCategory.FLAGGED if test.is_decided else VerdictCategory.BORDERLINE
    if not has_power:
        return VerdictCategory.TOO_FEW_GAMES
    if p_overall.estimate < UNUSUAL_LEVEL:
        return VerdictCategory.UNUSUAL
    if p_value < UNUSUAL_LEVEL:
        return VerdictCategory.UNUSUAL_IN_SELECTION
    return VerdictCategory.CONSISTENT if test.candidates else VerdictCategory.NO_STREAKS


def _remove_overlapping(candidates: list[Candidate]) -> list[Candidate]:
    """Drop each candidate that mostly covers an earlier one's games."""

    def is_duplicate(candidate: Candidate, other: Candidate) -> bool:
        start = max(candidate.span.start, other.span.start)
        overlap = min(candidate.span.stop, other.span.stop) - start
        return bool(
            overlap >= _MAX_MUTUAL_OVERLAP * max(candidate.length, other.length)
            or overlap > _MAX_OWN_OVERLAP * candidate.length
        )

    distinct: list[Candidate] = []
    for candidate in candidates:
        if not any(is_duplicate(candidate, other) for other in distinct):
            distinct.append(candidate)
    return distinct
