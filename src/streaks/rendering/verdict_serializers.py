"""The JSON document and the CSV rows of `check`."""

from streaks.analysis.player.allowances import ExcusedRun
from streaks.analysis.player.comparison import tabulate_groups
from streaks.analysis.player.streak import StreakStatistics
from streaks.analysis.player.verdict import Assessment
from streaks.core.columns import convert_to_rows
from streaks.rendering.command_output import JsonObject
from streaks.rendering.confounder_messages import format_causes
from streaks.rendering.serializers import serialize_basis, serialize_run
from streaks.rendering.verdict_headline import format_headline


def serialize_verdict(verdict: Assessment) -> JsonObject:
    return {
        **serialize_basis(verdict),
        **_serialize_p_values(verdict),
        "p_overall": verdict.p_overall,
        "flagged": verdict.flagged,
        "status": verdict.status.value,
        "direction": verdict.direction,
        "verdict": format_headline(verdict),
        "wins_to_flag": verdict.wins_to_flag,
        "losses_to_flag": verdict.losses_to_flag,
        "career_games": verdict.career_games,
        "tested_games": verdict.tested_games,
        "form": verdict.form,
        "iterations": verdict.iterations,
        "seed": verdict.seed,
        "streaks": [_serialize_streak(streak) for streak in verdict.streaks],
        "tournament_groups": convert_to_rows(tabulate_groups(verdict.tournament_groups)),
        "excused": verdict.excused and _serialize_excused_run(verdict.excused),
    }


def serialize_verdict_rows(verdict: Assessment) -> list[JsonObject]:
    """Return a flat row for each streak, or one row of p-values if there is no streak."""
    rows = [
        _serialize_streak(streak)
        | {"opponents": len(streak.opponents), "causes": " ".join(format_causes(streak))}
        for streak in verdict.streaks
    ]
    summary = _serialize_p_values(verdict) | {"status": verdict.status.value}
    return [row | summary for row in rows or [{}]]


def _serialize_p_values(verdict: Assessment) -> JsonObject:
    return {"p_value": verdict.p_value, "p_value_whole_history": verdict.p_value_whole_history}


def _serialize_streak(streak: StreakStatistics) -> JsonObject:
    return {
        "kind": streak.kind,
        "length": streak.length,
        "score": streak.score,
        "start": streak.start,
        "end": streak.end,
        "skipped": streak.skipped,
        "p_these_games": streak.p_these_games,
        "p_as_long": streak.p_as_long,
        "p_as_unlikely": streak.p_as_unlikely,
        "is_bound": streak.is_bound,
        "first_game": streak.first_game,
        "last_game": streak.last_game,
        "first_url": streak.first_url,
        "last_url": streak.last_url,
        "opponents": streak.opponents,
        "mean_opponent_rating": streak.mean_opponent_rating,
        "performance": streak.performance,
        "order_is_uncertain": streak.order_is_uncertain,
        "causes": format_causes(streak),
        "p_overall": streak.p_overall,
        "is_overall_bound": streak.is_overall_bound,
        "expected_score": streak.expected_score,
        "tested_games": streak.tested_games,
        "tested_score": streak.tested_score,
        "is_joined": streak.is_joined,
    }


def _serialize_excused_run(run: ExcusedRun) -> JsonObject:
    return {
        **serialize_run(run),
        "p_overall": run.p_overall,
        "is_overall_bound": run.is_overall_bound,
        "p_unadjusted": run.p_unadjusted,
        "is_unadjusted_bound": run.is_unadjusted_bound,
        "allowances": [allowance.value for allowance in run.allowances],
        "rating_lag": run.rating_lag,
    }
