"""`scan`: rank a field's performances and players by how far they depart from one model."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streaks.analysis.field.confounders import Cause, find_causes
from streaks.analysis.field.field_input import FieldInput, is_placeholder_name
from streaks.analysis.field.performance_tests import build_entry_games, compute_performance_p_values
from streaks.analysis.field.player_tests import compute_player_p_values
from streaks.analysis.field.results import (
    MIN_PLAYER_GAME_COUNT,
    ModelSummary,
    Performance,
    PlayerSeason,
    Scan,
    TailCount,
    TestCounts,
)
from streaks.analysis.field.validation import compute_expected_points, fit_and_validate
from streaks.analysis.multiple_testing import adjust_benjamini_hochberg, adjust_holm
from streaks.analysis.records import Records
from streaks.core.arrays import FloatArray, IntArray
from streaks.core.options import SIGNIFICANCE_LEVEL, Direction
from streaks.models.elo import ELO_SLOPE, compute_performances
from streaks.models.field.model import FieldModel

Columns = dict[str, NDArray[Any]]

_THRESHOLDS = np.array(
    [float(f"{m}e{power}") for power in range(-9, 0) for m in (1, 1.5, 2, 3, 5, 7)]
)
_MIN_EXPLAINED_COUNT = 20  # the highest rows get their causes even if they are not flagged


def scan_field(games: FieldInput, direction: Direction = "over") -> Scan:
    features, sign = games.features, 1 if direction == "over" else -1
    entries = features.entries
    model, validation = fit_and_validate(features)
    entry_games = build_entry_games(model, sign)
    columns = _build_entry_columns(games, model)
    columns["p_value"], expected_counts = compute_performance_p_values(
        model, entry_games, sign, _THRESHOLDS
    )
    tested_entries = np.flatnonzero(columns["games"])
    performances = _rank_rows(
        {name: column[tested_entries] for name, column in columns.items()},
        np.column_stack([tested_entries, tested_entries + 1]),
        lambda span: find_causes(features, games.events, span, sign),
    )

    totals = _sum_by_player(model, columns)
    tested_players = np.flatnonzero(totals["games"] >= MIN_PLAYER_GAME_COUNT)
    tests = compute_player_p_values(model, entry_games, sign, tested_players)
    players = _rank_rows(
        {name: column[tested_players] for name, column in totals.items()}
        | {
            "excess_rating": tests.excess_rating.round(1),
            "test": tests.test,
            "p_value": tests.p_value,
        },
        entries.find_player_ranges(tested_players),
        lambda span: find_causes(features, games.events, span, sign),
    )

    observed_counts = np.searchsorted(performances["p_value"], _THRESHOLDS)
    curve = _THRESHOLDS, observed_counts, expected_counts, _THRESHOLDS * len(tested_entries)
    flag_counts = (int(ranked["flagged"].sum()) for ranked in (players, performances))
    return Scan(
        site=entries.field.site,
        direction=direction,
        games=len(model.rows),
        left_out=games.left_out,
        events=games.events,
        player_count=int(np.count_nonzero(totals["games"])),
        model=summarize_model(model),
        validation=validation,
        test_counts=TestCounts(len(tested_players), len(tested_entries), *flag_counts),
        tail_curve=list(map(TailCount, *(column.tolist() for column in curve))),
        players=Records(PlayerSeason, players),
        performances=Records(Performance, performances),
    )


def summarize_model(model: FieldModel) -> ModelSummary:
    hierarchy, entries = model.hierarchy, model.features.entries
    is_named = ~np.array(list(map(is_placeholder_name, entries.field.names)))[entries.player]
    is_unrated = model.features.is_unrated
    is_typical = is_named if is_unrated.all() else ~is_unrated
    offset_sd, form_sd = (
        float(np.sqrt(np.median(variance[is_typical]))) / ELO_SLOPE
        for variance in (hierarchy.offset_variance[hierarchy.player], hierarchy.form_variance)
    )
    return ModelSummary(
        model.constants.name,
        model.constants.source,
        model.are_variances_fitted,
        offset_sd,
        form_sd,
        float(model.coefficients.color[0]) / ELO_SLOPE,
        model.features.ratings.is_post_game,
        int(np.count_nonzero(is_unrated & is_named)),
        model.convergence.converged,
        model.convergence.iteration_count,
    )


def _build_entry_columns(games: FieldInput, model: FieldModel) -> Columns:
    """Expected scores come from the ratings alone, so those of a game's two players sum to 1."""
    features = games.features
    entries = features.entries
    entry_ids, points = entries.ids[model.rows], entries.points

    def sum_by_entry(values: FloatArray, ids: NDArray[Any] = entry_ids) -> FloatArray:
        return np.asarray(np.bincount(ids.ravel(), values.ravel(), len(entries)), float)

    expected = compute_expected_points(model.predict_from_ratings(model.rows))
    rating = np.where(features.is_unrated, np.nan, features.rating.round())
    opponent_rating, score = rating[entry_ids[:, ::-1]], sum_by_entry(points[model.rows])
    return {
        "player": np.array(entries.field.names, object)[entries.player],
        "event": np.array([event.name for event in games.events], object)[entries.event],
        "rating": rating,
        "games": np.bincount(entry_ids.ravel(), minlength=len(entries)),
        "points": sum_by_entry(points, entries.ids),
        "score": score,
        "expected_score": sum_by_entry(np.column_stack([expected, 1 - expected])),
        # One unrated opponent makes it NaN: a figure for the other games would mislead.
        "performance": compute_performances(entry_ids.ravel(), opponent_rating.ravel(), score),
    }


def _sum_by_player(model: FieldModel, columns: Columns) -> Columns:
    sum_by_player = model.hierarchy.sum_by_player
    return {
        "player": np.array(model.features.entries.field.names, object),
        "games": sum_by_player(columns["games"]).astype(np.int64),
        "events": sum_by_player(np.sign(columns["games"])).astype(np.int64),
        "score": sum_by_player(columns["score"]),
        "expected_score": sum_by_player(columns["expected_score"]),
    }


def _rank_rows(
    columns: Columns, entry_ranges: IntArray, explain_span: Callable[[slice], tuple[Cause, ...]]
) -> Columns:
    """Sort by p-value, and add the adjusted p-values, the flags and the causes."""
    order = np.argsort(columns["p_value"], kind="stable")
    ranked = {name: column[order] for name, column in columns.items()}
    p_adjusted = adjust_holm(ranked["p_value"])
    flagged = p_adjusted < SIGNIFICANCE_LEVEL
    causes = np.empty(len(order), object)
    causes.fill(())
    for index, row in enumerate(order[: max(flagged.sum(), _MIN_EXPLAINED_COUNT)]):
        causes[index] = explain_span(slice(*entry_ranges[row]))
    q_value = adjust_benjamini_hochberg(ranked["p_value"])
    return ranked | {
        "p_adjusted": p_adjusted,
        "q_value": q_value,
        "flagged": flagged,
        "causes": causes,
    }
