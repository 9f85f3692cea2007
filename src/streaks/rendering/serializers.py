"""The JSON documents and CSV rows. Each key is written out, so a rename cannot change one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from streaks.core.columns import convert_to_rows
from streaks.rendering.command_output import JsonObject

if TYPE_CHECKING:
    from streaks.analysis.forecast.match_odds import Match, SimulatedMatches
    from streaks.analysis.forecast.streak_odds import Odds
    from streaks.analysis.player.basis import PlayerResult
    from streaks.analysis.player.calibration import Calibration
    from streaks.analysis.player.comparison import Comparison
    from streaks.analysis.player.lengths import Lengths
    from streaks.analysis.player.run import Run
    from streaks.analysis.player.runs import Runs
    from streaks.ingest.fetch import Fetched
    from streaks.ingest.file_import import Imported
    from streaks.storage.histories import HistorySummary


def serialize_history_summary(summary: HistorySummary) -> JsonObject:
    return {
        "site": summary.site,
        "player": summary.player,
        "games": summary.games,
        "first": summary.first,
        "last": summary.last,
    }


def serialize_fetched(fetched: Fetched) -> JsonObject:
    return {
        "site": fetched.site,
        "player": fetched.player,
        "games": fetched.games,
        "new": fetched.new,
    }


def serialize_import_counts(imported: Imported) -> JsonObject:
    return {
        "read": imported.read,
        "stored": imported.stored,
        "duplicates": imported.duplicates,
        "other_players": imported.other_players,
        "unfinished": imported.unfinished,
        "unreadable": len(imported.unreadable),
    }


def serialize_imported(imported: Imported) -> JsonObject:
    return serialize_import_counts(imported) | {
        "in_file_order": imported.in_file_order,
        "corrected": imported.corrected,
        "unplayed": imported.unplayed,
        "time_class_assumed": imported.time_class_assumed,
        "unmatched": imported.unmatched,
        "near_misses": imported.near_misses,
        "unused_spellings": imported.unused_spellings,
        "histories": [serialize_history_summary(summary) for summary in imported.histories],
        "unreadable_games": [
            {"file": game.file, "line": game.line, "reason": game.reason}
            for game in imported.unreadable
        ],
    }


def serialize_basis(result: PlayerResult) -> JsonObject:
    return {
        "player": result.player,
        "site": result.site,
        "games": result.games,
        "first": result.first,
        "last": result.last,
        "left_out": result.left_out,
        "rated_unknown": result.rated_unknown,
        "without_ratings": result.without_ratings,
        "time_class_assumed": result.time_class_assumed,
        "gaps": [
            {"after_game": gap.after_game, "reason": gap.reason, "kind": gap.kind.value}
            for gap in result.gaps
        ],
        "is_partial": result.is_partial,
        "model": result.model,
        "has_converged": result.has_converged,
    }


def serialize_run(run: Run) -> JsonObject:
    return {
        "kind": run.kind,
        "length": run.length,
        "score": run.score,
        "start": run.start,
        "end": run.end,
        "first_game": run.first_game,
        "last_game": run.last_game,
        "first_url": run.first_url,
        "last_url": run.last_url,
        "mean_opponent_rating": run.mean_opponent_rating,
        "performance": run.performance,
        "p_these_games": run.p_these_games,
        "expected_score": run.expected_score,
        "tested_games": run.tested_games,
        "tested_score": run.tested_score,
        "event": run.event,
        "direction": run.direction,
        "opponents": run.opponents,
    }


def serialize_runs(result: Runs) -> JsonObject:
    return serialize_basis(result) | {
        "kind": result.kind,
        "score": result.score,
        "sort": result.sort,
        "run_count": result.run_count,
        "runs": [serialize_run(run) for run in result.runs],
    }


def serialize_comparison(result: Comparison) -> JsonObject:
    return {
        "by": result.by,
        "group_count": result.group_count,
        "players": [serialize_basis(player) | {"form": player.form} for player in result.players],
        "groups": convert_to_rows(result.to_dict()),
    }


def serialize_lengths(result: Lengths) -> JsonObject:
    document = serialize_basis(result) | {"kind": result.kind}
    if run := result.run:
        document |= {
            "iterations": run.iterations,
            "seed": run.seed,
            "live_ratings": run.live_ratings,
        }
    document |= {"fixed_pairings": result.fixed_pairings, "paired_by_score": result.paired_by_score}
    if result.count:
        document["count"] = result.count
    document["longest_streak"] = result.longest_streak and serialize_run(result.longest_streak)
    document["lengths"] = [
        {key: value for key, value in row.items() if key != "p_count" or value is not None}
        for row in result.lengths
    ]
    return document


def serialize_calibration(result: Calibration) -> JsonObject:
    bands = convert_to_rows(result.to_dict())
    streak_counts = [
        {
            "length": count.length,
            "actual": count.actual,
            "fitted": count.fitted,
            "classic": count.classic,
            "standard_deviation": count.standard_deviation,
        }
        for count in result.streak_counts
    ]
    document = {"log_loss": result.log_loss, "bands": bands, "streak_counts": streak_counts}
    return serialize_basis(result) | document


def serialize_odds(result: Odds) -> JsonObject:
    document: JsonObject = {
        "games": result.games,
        "win": result.win,
        "draw": result.draw,
        "kind": result.kind,
        "length": result.length,
        "p_at_least": result.p_at_least,
        "p_exactly": result.p_exactly,
        "expected": result.expected,
    }
    if result.count is not None:
        document |= {"count": result.count, "p_count": result.p_count}
    return document


def serialize_match(result: Match) -> JsonObject:
    document = _serialize_match_outcomes(result)
    document["games_needed"] = [
        {"target": needed.target, "games": needed.games, "beyond_limit": needed.beyond_limit}
        for needed in result.games_needed
    ]
    if result.simulated:
        document["simulated"] = _serialize_simulated_matches(result.simulated)
    return document


def serialize_match_row(result: Match) -> JsonObject:
    row = _serialize_match_outcomes(result)
    row |= {f"games_for_{needed.target:g}": needed.games for needed in result.games_needed}
    if result.simulated:
        simulated = _serialize_simulated_matches(result.simulated)
        row |= {f"simulated_{key}": value for key, value in simulated.items()}
    return row


def _serialize_match_outcomes(result: Match) -> JsonObject:
    document: JsonObject = {
        "games": result.games,
        "tiebreak": result.tiebreak,
        "win": result.win,
        "tie": result.tie,
        "loss": result.loss,
    }
    if result.score is not None:
        document |= {"score": result.score, "opponent_score": result.opponent_score}
    if estimate := result.estimate:
        document |= {
            "time_class": estimate.time_class,
            "draw": result.draw,
            "color_advantage": estimate.color_advantage,
        }
    return document


def _serialize_simulated_matches(simulated: SimulatedMatches) -> JsonObject:
    return {
        "iterations": simulated.iterations,
        "seed": simulated.seed,
        "win": simulated.win,
        "tie": simulated.tie,
        "loss": simulated.loss,
    }
