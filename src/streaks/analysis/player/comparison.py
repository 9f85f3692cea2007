"""Compare actual with expected scores in groups of games."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from streaks.analysis.multiple_testing import adjust_holm
from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.basis import PlayerResult
from streaks.analysis.player.grouping import label_games, remove_grouping_terms
from streaks.core.arrays import FloatArray, IntArray, sum_by_group
from streaks.core.errors import MissingRatingsError
from streaks.core.options import Grouping
from streaks.core.text import format_count
from streaks.data.categorical import Categorical, group_rows, mark_changes
from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.score_excess import evaluate_scores, solve_increasing
from streaks.models.elo import ELO_SLOPE, MAX_PERFORMANCE_DIFFERENCE
from streaks.models.form import compute_score_moments, estimate_session_sd

_MIN_VARIANCE = 1e-12

# A window that keeps a share s of a group is one of about 1 / s**2 distinct choices of both ends.
_WINDOW_SHARE_EXPONENT = 2


class Group(NamedTuple):
    """One player's games in one group. `excess_rating`, `low` and `high` are rating points."""

    player: str
    group: str
    games: int
    score: float
    expected_score: float
    excess_rating: float
    low: float
    high: float
    p_value: float
    p_adjusted: float


@dataclass(frozen=True, repr=False)
class ComparedPlayer(PlayerResult):
    """`form` is the standard deviation of strength between sessions, in rating points."""

    form: float


@dataclass(frozen=True, repr=False)
class Comparison:
    """`p_adjusted` corrects for the `group_count` groups in the whole histories of `players`."""

    by: Grouping
    players: list[ComparedPlayer]
    groups: list[Group]
    group_count: int

    def __repr__(self) -> str:
        names = ", ".join(player.player for player in self.players)
        return f"<Comparison of {names} by {self.by}: {format_count(len(self.groups), 'group')}>"

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the columns of the table, with one row for each group."""
        return tabulate_groups(self.groups)


def tabulate_groups(groups: Sequence[Group]) -> dict[str, list[Any]]:
    return {
        "player": [group.player for group in groups],
        "group": [group.group for group in groups],
        "games": [group.games for group in groups],
        "score": [group.score for group in groups],
        "expected_score": [group.expected_score for group in groups],
        "excess_rating": [group.excess_rating for group in groups],
        "low": [group.low for group in groups],
        "high": [group.high for group in groups],
        "p_value": [group.p_value for group in groups],
        "p_adjusted": [group.p_adjusted for group in groups],
    }


def compare_tournament_play(games: AnalysisInput) -> list[Group]:
    """Return the groups by tournament, or none unless both kinds of game have ratings."""
    is_tournament = games.history.table.is_tournament[games.index][games.has_ratings]
    if is_tournament.all() or not is_tournament.any():
        return []
    return compare_groups([games], "tournament").groups


def compare_groups(inputs: Sequence[AnalysisInput], by: Grouping) -> Comparison:
    name_counts = Counter(games.basis.player.casefold() for games in inputs)
    players, groups, p_values, group_count = [], [], [], 0
    for games in inputs:
        basis = games.basis
        if not games.has_ratings.any():
            raise MissingRatingsError(
                f"No selected game of {basis.player} has both ratings, so no score is expected."
            )
        whole_history = games.remove_window()
        form, labels = _estimate_form(whole_history), label_games(games.history, by)
        is_unique = name_counts[basis.player.casefold()] == 1
        name = basis.player if is_unique else f"{basis.site}:{basis.player}"
        players.append(ComparedPlayer(basis, form))
        whole_history_counts = labels[whole_history.index[whole_history.has_ratings]].count_values()
        group_count += len(whole_history_counts)
        for group in _evaluate_groups(games, by, labels, name, form):
            share = group.games / whole_history_counts[group.group]
            p_values.append(group.p_value / share**_WINDOW_SHARE_EXPONENT)
            groups.append(group)
    # A group that the window leaves out could have been chosen, so it counts with a p-value of 1.
    adjusted = adjust_holm(np.append(p_values, np.ones(group_count - len(groups)))).tolist()
    groups = [Group(*group[:-1], p_value) for group, p_value in zip(groups, adjusted, strict=False)]
    return Comparison(by, players, groups, group_count)


def _estimate_form(games: AnalysisInput) -> float:
    has_ratings = games.has_ratings
    return estimate_session_sd(
        games.prediction.probabilities[games.index[has_ratings]],
        games.result[has_ratings],
        mark_changes(games.session_ids[has_ratings]),
    )


def _evaluate_groups(
    games: AnalysisInput, by: Grouping, labels: Categorical[str], player: str, form: float
) -> list[Group]:
    """Games without ratings are left out, since a group's opposition is then unknown."""
    has_ratings = games.has_ratings
    labels = labels[games.index[has_ratings]].drop_unused_categories()
    group_ids = labels.codes.astype(np.int64)
    matrix = _predict_without_grouping(games, by)[has_ratings]
    game_counts, scores = np.bincount(group_ids), sum_by_group(group_ids, games.result[has_ratings])
    expected, variance, score_slope = compute_score_moments(matrix)

    # Two games of one session and group covary by the product of their slopes times the form's
    # variance.
    cell_ids, first_rows = group_rows(group_ids, games.session_ids[has_ratings])
    cross_products = sum_by_group(cell_ids, score_slope) ** 2 - sum_by_group(
        cell_ids, score_slope**2
    )
    covariance = (ELO_SLOPE * form) ** 2 * sum_by_group(group_ids[first_rows], cross_products)
    design_effects = 1 + covariance / np.maximum(sum_by_group(group_ids, variance), _MIN_VARIANCE)

    probabilities = OutcomeProbabilities.from_matrix(matrix, np.zeros(len(matrix), bool))
    test = evaluate_scores(probabilities, group_ids, scores, design_effects)
    columns = [
        game_counts,
        scores,
        sum_by_group(group_ids, expected),
        *(
            _convert_to_rating(expected, group_ids, total)
            for total in (scores, test.low, test.high)
        ),
        test.p_value,
        test.p_value,
    ]
    rows = zip(labels.categories, *(column.tolist() for column in columns), strict=True)
    groups = [Group(player, *row) for row in rows]
    if by in ("event", "opponent", "time-class"):
        groups.sort(key=lambda group: (-group.games, group.group))
    return groups


def _predict_without_grouping(games: AnalysisInput, by: Grouping) -> FloatArray:
    prediction = games.prediction
    features = remove_grouping_terms(prediction.features, by)
    if features is prediction.features:
        return prediction.probabilities[games.index]
    predictor = prediction.predictor.model.fit(features, games.history.outcome)
    return predictor.predict_probabilities(features[games.index])


def _convert_to_rating(expected: FloatArray, group_ids: IntArray, scores: FloatArray) -> FloatArray:
    """Return the shift along Elo's curve that moves each group's expected score to `scores`."""

    def compute_total(rating_shift: FloatArray) -> FloatArray:
        shifted = expected * np.exp(ELO_SLOPE * rating_shift)[group_ids]
        return sum_by_group(group_ids, shifted / (shifted + 1 - expected))

    return solve_increasing(compute_total, scores, MAX_PERFORMANCE_DIFFERENCE).round(2)
