"""List the actual streaks of a history, or its stretches with a given score."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.basis import PlayerResult
from streaks.analysis.player.run import (
    Run,
    compute_expected_score,
    describe_run,
    get_streak_direction,
)
from streaks.analysis.player.score_search import Score, compute_log_tail_bounds, find_score_matches
from streaks.core.arrays import IntArray
from streaks.core.options import Direction, Kind, RunOrder
from streaks.engines.kinds import find_streaks

# A bound preselects the least probable runs. These extra candidates absorb its error.
_CANDIDATE_RATIO, _EXTRA_CANDIDATE_COUNT = 2, 20


@dataclass(frozen=True, repr=False)
class Runs(PlayerResult):
    """`runs` holds the first of the `run_count` runs that were found, in the order `sort`.

    `score` is the score that was searched for, in which case `kind` is None.
    """

    kind: Kind | None
    score: str | None
    min_length: int
    sort: RunOrder
    run_count: int
    runs: list[Run]

    def _summarize(self) -> list[str]:
        return [f"{len(self.runs):,} of {self.run_count:,} runs"]

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the columns of the table, with one row for each run."""
        runs = self.runs
        return {
            "kind": [run.kind for run in runs],
            "length": [run.length for run in runs],
            "score": [run.score for run in runs],
            "start": [run.start for run in runs],
            "end": [run.end for run in runs],
            "first_game": [run.first_game for run in runs],
            "last_game": [run.last_game for run in runs],
            "first_url": [run.first_url for run in runs],
            "last_url": [run.last_url for run in runs],
            "mean_opponent_rating": [run.mean_opponent_rating for run in runs],
            "performance": [run.performance for run in runs],
            "p_these_games": [run.p_these_games for run in runs],
            "expected_score": [run.expected_score for run in runs],
            "event": [run.event for run in runs],
            "direction": [run.direction for run in runs],
            "tested_games": [run.tested_games for run in runs],
            "tested_score": [run.tested_score for run in runs],
        }


def list_streaks(
    games: AnalysisInput, kind: Kind, min_length: int, sort: RunOrder, top: int
) -> Runs:
    starts, lengths = find_streaks(games.result, games.probabilities.gap_before, kind)
    starts, lengths = starts[lengths >= min_length], lengths[lengths >= min_length]
    direction = get_streak_direction(kind)
    spans = _preselect_spans(games, starts, lengths, (1 if direction == "over" else -1,), sort, top)
    runs = _sort_runs([describe_run(games, span, kind, direction) for span in spans], sort)
    return Runs(games.basis, kind, None, min_length, sort, len(starts), runs[:top])


def list_score_matches(games: AnalysisInput, score: Score, sort: RunOrder, top: int) -> Runs:
    starts = np.array([match.span.start for match in find_score_matches(games, score)], np.int64)
    lengths = np.full(len(starts), score.game_count)
    spans = _preselect_spans(games, starts, lengths, (1, -1), sort, top)
    runs = _sort_runs([_describe_score_match(games, span) for span in spans], sort)
    return Runs(games.basis, None, str(score), score.game_count, sort, len(starts), runs[:top])


def _describe_score_match(games: AnalysisInput, span: slice) -> Run:
    """Name the narrowest kind that fits, and test it on the side of its expected score."""
    result = games.result[span]
    score = float(result.sum())
    kinds = {0.0: "loss", len(result) - 0.5: "one-draw", len(result): "win"}
    expected_score = compute_expected_score(games, span)
    if expected_score is None:
        is_over = 2 * score >= len(result)
    else:
        is_over = result[games.has_ratings[span]].sum() >= expected_score
    direction: Direction = "over" if is_over else "under"
    return describe_run(games, span, kinds.get(score, "stretch"), direction)


def _preselect_spans(
    games: AnalysisInput,
    starts: IntArray,
    lengths: IntArray,
    signs: tuple[int, ...],
    sort: RunOrder,
    top: int,
) -> list[slice]:
    if sort == "length":
        indices = np.argsort(-lengths, kind="stable")[:top]
    else:
        order = np.argsort(compute_log_tail_bounds(games, starts, lengths, signs), kind="stable")
        indices = order[: _CANDIDATE_RATIO * top + _EXTRA_CANDIDATE_COUNT]
    return [slice(starts[index], starts[index] + lengths[index]) for index in indices]


def _sort_runs(runs: list[Run], sort: RunOrder) -> list[Run]:
    """Runs arrive sorted by length, with ties in chronological order."""
    if sort == "length":
        return runs
    return sorted(
        runs, key=lambda run: math.inf if run.p_these_games is None else run.p_these_games
    )
