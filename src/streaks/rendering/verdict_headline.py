"""The opening sentence of a verdict. It speaks of ratings and chance, never of anyone's honesty."""

from collections.abc import Callable

from streaks.analysis.player.allowances import ExcusedRun
from streaks.analysis.player.streak import StreakStatistics
from streaks.analysis.player.verdict import Assessment, Status, VerdictCategory
from streaks.core.options import UNUSUAL_LEVEL
from streaks.core.text import format_count
from streaks.models.sequential import Allowance
from streaks.rendering.basis_messages import format_scope
from streaks.rendering.formatting import MIN_PROBABILITY, format_quoted_probability
from streaks.rendering.run_messages import format_dated_score

RUN_NOUNS = {"over": "run", "under": "slump"}
_CONCLUSIONS = {
    VerdictCategory.CONSISTENT: "consistent with the ratings",
    VerdictCategory.UNUSUAL: "unusual but consistent with the ratings",
    VerdictCategory.UNUSUAL_IN_SELECTION: (
        "unusual only in this selection, and consistent with the ratings"
    ),
    VerdictCategory.BORDERLINE: "borderline",
    VerdictCategory.FLAGGED: "not explained by the ratings",
}
_ALLOWANCE_PHRASES = {
    Allowance.RATING_LAG: "a lagging rating",
    Allowance.MISRATED_OPPONENT: "a misrated opponent",
}


def format_headline(verdict: Assessment) -> str:
    """Return one sentence that can be quoted on its own. Each figure follows its own run."""
    player, excused = verdict.player, verdict.excused
    top_streak = verdict.streaks[0] if verdict.streaks else None
    subject = f"{player}'s results"
    if top_streak and verdict.is_range_requested:
        subject = f"{player}'s {format_dated_score(top_streak)}"
    if reason := _format_untestable_reason(verdict):
        clause = f"{subject} cannot be tested against the ratings: {reason}"
    elif is_claim_opposite(verdict):
        side, other = ("below", "under") if verdict.direction == "over" else ("above", "over")
        clause = (
            f"{subject} is {side} what the ratings predict, and only the other direction was "
            f"tested: to find out whether it is surprising, use --direction {other}"
        )
    elif excused and (
        top_streak is None or top_streak.span == excused.span or verdict.p_overall >= UNUSUAL_LEVEL
    ):
        return f"{player}'s {_format_excused_clause(verdict, excused)}."
    elif top_streak is None:
        games = format_count(verdict.games, "game")
        clause = f"{subject} are consistent with the ratings: these {games} hold no streak to test"
    else:
        if not verdict.is_range_requested:
            scope = (
                f" in {format_scope(verdict.basis)}" if verdict.basis.selection.is_window else ""
            )
            noun = RUN_NOUNS[verdict.direction]
            subject = f"{player}'s most surprising {noun}{scope}, {format_dated_score(top_streak)},"
        figure = format_p_value(top_streak.p_overall, top_streak.is_overall_bound)
        evidence = _format_evidence(verdict, top_streak, figure)
        clause = f"{subject} is {_CONCLUSIONS[verdict.category]}: {evidence}"
    if not excused:
        return f"{clause}."
    if verdict.category is VerdictCategory.TOO_FEW_GAMES:
        return (
            f"{clause} after allowing for {format_allowances(excused)}, though without that "
            f"allowance {format_dated_score(excused)} has a career-wide chance of "
            f"{format_p_value(excused.p_unadjusted, excused.is_unadjusted_bound)}."
        )
    return f"{clause}; {_format_excused_clause(verdict, excused)}."


def is_claim_opposite(verdict: Assessment) -> bool:
    """Whether the requested run's score lies on the side of its expectation that was not tested."""
    if not verdict.is_range_requested or verdict.category is not VerdictCategory.CONSISTENT:
        return False
    run = verdict.streaks[0]
    excess = 0.0 if run.expected_score is None else run.tested_score - run.expected_score
    return excess < 0 if run.direction == "over" else excess > 0


def format_allowances(run: ExcusedRun) -> str:
    return " and ".join(_ALLOWANCE_PHRASES[allowance] for allowance in run.allowances)


def format_p_value(
    p_value: float,
    is_bound: bool,
    format_number: Callable[[float], str] = format_quoted_probability,
) -> str:
    text = format_number(max(p_value, MIN_PROBABILITY))
    if not is_bound or text.startswith("less than"):
        return text
    return "up to 100%" if text.startswith("over") else f"less than {text}"


def _format_excused_clause(verdict: Assessment, run: ExcusedRun) -> str:
    category = VerdictCategory.CONSISTENT
    if run.p_overall < UNUSUAL_LEVEL:
        is_borderline = verdict.status is Status.BORDERLINE and verdict.streaks[0].span == run.span
        category = VerdictCategory.BORDERLINE if is_borderline else VerdictCategory.UNUSUAL
    figures = (
        f"{format_p_value(run.p_overall, run.is_overall_bound)} with that allowance, and "
        f"{format_p_value(run.p_unadjusted, run.is_unadjusted_bound)} without it"
    )
    return (
        f"{format_dated_score(run)} is {_CONCLUSIONS[category]} after allowing for "
        f"{format_allowances(run)}: {_format_evidence(verdict, run, figures)}"
    )


def _format_evidence(verdict: Assessment, run: StreakStatistics, figure: str) -> str:
    scope = f"in {_format_career(verdict)}"
    if run.is_joined:
        scope += ", however the games are selected"
    text = f"{scope}, the chance of a {RUN_NOUNS[run.direction]} this surprising is {figure}"
    if run.order_is_uncertain:
        text += ", and these games may not have been consecutive"
    return text


def _format_untestable_reason(verdict: Assessment) -> str | None:
    extreme = "winning" if verdict.direction == "over" else "losing"
    scope = _format_career(verdict)
    is_located = verdict.is_range_requested and not verdict.streaks[0].is_joined
    if verdict.basis.selection.is_window and not is_located:
        scope = format_scope(verdict.basis)
    return {
        VerdictCategory.NO_RATINGS: "none of these games has both ratings",
        VerdictCategory.TOO_FEW_GAMES: (
            f"in {scope}, not even {extreme} every game would be flagged"
        ),
        VerdictCategory.TOO_FEW_ITERATIONS: (
            f"with {format_count(verdict.iterations, 'iteration')}, the sample is too small"
        ),
        VerdictCategory.PARTIAL_HISTORY: (
            "this is a part of a career, and some games are known to exist but were not fetched"
        ),
    }.get(verdict.category)


def _format_career(verdict: Assessment) -> str:
    games = format_count(verdict.tested_games, "game")
    games += " with ratings" if verdict.tested_games < verdict.career_games else ""
    return f"the {'fetched part of the' if verdict.is_partial else 'whole'} career ({games})"
