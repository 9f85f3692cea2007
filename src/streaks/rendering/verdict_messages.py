"""The sentences that follow a verdict's headline, and the rows of each run that it lists."""

from streaks.analysis.player.allowances import ExcusedRun
from streaks.analysis.player.streak import StreakStatistics
from streaks.analysis.player.verdict import Assessment, Status, VerdictCategory
from streaks.core.options import SIGNIFICANCE_LEVEL, UNUSUAL_LEVEL
from streaks.core.text import format_count
from streaks.models.sequential import Allowance
from streaks.rendering.basis_messages import format_scope
from streaks.rendering.confounder_messages import format_causes
from streaks.rendering.formatting import format_probability, format_quoted_probability
from streaks.rendering.run_messages import format_tested_score, format_title
from streaks.rendering.verdict_headline import (
    RUN_NOUNS,
    format_allowances,
    format_p_value,
    is_claim_opposite,
)

_MIN_QUOTED_LAG = 25  # rating points


def format_explanation(verdict: Assessment) -> list[str]:
    """Return the sentences that explain the headline."""
    if verdict.category is VerdictCategory.NO_RATINGS:
        return ["A result is surprising only beside both players' ratings."]
    if verdict.category is VerdictCategory.PARTIAL_HISTORY:
        return [
            "A run is likelier to turn up somewhere in a whole career than in a part of it, so "
            "the chances below overstate surprise and nothing is flagged.",
            f"To get the rest, run streaks fetch {verdict.player} "
            f"--site {verdict.site} without --since.",
        ]
    lines = [
        "The career-wide chance allows for all three kinds of search; "
        f"a run is flagged under {SIGNIFICANCE_LEVEL:.0%}."
    ]
    if verdict.category is VerdictCategory.BORDERLINE:
        lines.append("This one is within sampling error of that threshold, so it is not flagged.")
    if verdict.category is VerdictCategory.TOO_FEW_ITERATIONS:
        lines.append("Leave out --iterations to sample until the verdict is settled.")
    if verdict.excused:
        lines += _format_allowance_limits(verdict.excused)
    if verdict.streaks:
        lines += _format_other_figures(verdict, verdict.streaks[0])
    if verdict.length_to_flag:
        results = "wins" if verdict.direction == "over" else "losses"
        lines.append(
            f"It would take about {verdict.length_to_flag:,} straight {results} against the usual "
            f"opponents to be flagged{'' if verdict.is_range_requested else ' in these games'}."
        )
    lines.append(
        "Results alone cannot say why: ratings lag behind real changes in strength and form."
        if verdict.flagged
        else "This tests results against ratings, and says nothing of how the games were played."
    )
    return lines


def label_runs(verdict: Assessment) -> list[tuple[str, StreakStatistics]]:
    """Return the runs to list, with their titles. An excused run that has no rank comes first."""
    runs = [
        (format_title(run) if verdict.is_range_requested else f"{number}. {format_title(run)}", run)
        for number, run in enumerate(verdict.streaks, 1)
    ]
    if (excused := verdict.excused) and all(run.span != excused.span for run in verdict.streaks):
        runs.insert(0, (f"{format_title(excused)} (set aside by the allowance)", excused))
    return runs


def format_method(verdict: Assessment) -> str:
    simulation = f"{format_count(verdict.iterations, 'simulated career')}, seed {verdict.seed}"
    if not verdict.form:
        return f"Runs are compared with {simulation}."
    session = "event" if verdict.site == "otb" else "day"
    return (
        f"Runs are compared with {simulation}, allowing for a lagging rating, a misrated opponent "
        f"and a swing in form of about {verdict.form:.0f} points from {session} to {session}."
    )


def format_probabilities(verdict: Assessment, streak: StreakStatistics) -> list[tuple[str, str]]:
    """Return (label, value) pairs. The last is the streak's career-wide probability."""
    if verdict.category is VerdictCategory.NO_RATINGS:
        return []
    career = "the fetched games" if verdict.is_partial else "the career"
    is_window = verdict.basis.selection.is_window
    scope = format_scope(verdict.basis) if is_window else career
    comparison = "better" if verdict.direction == "over" else "worse"
    subject = f"A {RUN_NOUNS[verdict.direction]} this surprising, somewhere in"
    label = f"This score or {comparison} from these very games"
    if streak.tested_games < streak.length:
        label = f"{format_tested_score(streak)} or {comparison} from those of them with ratings"
    rows = [
        (label, streak.p_these_games, False),
        (f"A streak this long, somewhere in {scope}", streak.p_as_long, False),
    ]
    if is_window:
        rows.append((f"{subject} {scope}", streak.p_as_unlikely, streak.is_bound))
    label = f"{subject} {career}{', however games are selected' if streak.is_joined else ''}"
    if (excused := verdict.excused) and excused.span == streak.span:
        unadjusted_label = f"{label}, taking every rating as correct"
        rows.append((unadjusted_label, excused.p_unadjusted, excused.is_unadjusted_bound))
        label += f", allowing for {format_allowances(excused)}"
    rows.append((label, streak.p_overall, streak.is_overall_bound))
    return [
        (label, format_p_value(probability, is_bound, format_probability))
        for label, probability, is_bound in rows
        if probability is not None
    ]


def format_remarks(streak: StreakStatistics) -> list[str]:
    remarks = []
    if streak.order_is_uncertain:
        remarks.append("It joins events whose order is unknown, so it is a score and not a streak.")
    if streak.is_unusual and streak.confounders:
        return remarks + [f"Possible cause: {cause}" for cause in format_causes(streak)]
    if streak.skipped:
        change = "lowered" if streak.direction == "over" else "raised"
        effect = f"{change} its score" if streak.kind == "stretch" else "ended it"
        games = format_count(streak.skipped, "left-out game")
        remarks.append(f"{games} inside it would have {effect}.")
    return remarks


def _format_allowance_limits(run: ExcusedRun) -> list[str]:
    lines = []
    sign, comparison = (1, "higher") if run.direction == "over" else (-1, "lower")
    if Allowance.RATING_LAG in run.allowances and sign * run.rating_lag >= _MIN_QUOTED_LAG:
        lines.append(f"The rating later stood {abs(run.rating_lag)} points {comparison}.")
    return [
        *lines,
        f"The allowance for {format_allowances(run)} would hide the same results from any other "
        "cause.",
    ]


def _format_other_figures(verdict: Assessment, streak: StreakStatistics) -> list[str]:
    """Return the selection warning, and a pointer to a more surprising run of the career."""
    lines, noun = [], RUN_NOUNS[verdict.direction]
    if streak.is_joined:
        lines.append(
            "The selection joins games that had others between them, so the career-wide chance "
            "also allows for the other selections that could have been made."
        )
    if verdict.excused or verdict.status is Status.UNTESTABLE or is_claim_opposite(verdict):
        return lines  # The headline does not end with the figure of `streak`.
    if verdict.basis.selection.is_window and not verdict.is_range_requested:
        lines.append(
            f"Searching only {format_scope(verdict.basis)}, the chance of such a {noun} is "
            f"{format_p_value(streak.p_as_unlikely, streak.is_bound)}, but games picked after the "
            "fact overstate surprise."
        )
    # The p-value of a joined run is a bound, which does not rank it against the career's runs.
    threshold = min(streak.p_overall, UNUSUAL_LEVEL if streak.is_joined else 1)
    if verdict.p_value_whole_history < threshold:
        lines.append(
            f"The career also holds a more surprising {noun}, whose own career-wide chance is "
            f"{format_quoted_probability(verdict.p_value_whole_history)}."
        )
    return lines
