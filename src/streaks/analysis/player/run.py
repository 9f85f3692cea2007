"""Describe one run of consecutive selected games."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.core.options import Direction, Kind
from streaks.data.categorical import Categorical
from streaks.engines.exact.scores import compute_score_probability
from streaks.engines.kinds import OutcomeProbabilities
from streaks.models.elo import compute_performance


@dataclass(frozen=True)
class Run:
    """Consecutive selected games. `first_game` and `last_game` are row numbers of `export`.

    `kind` is a streak's kind, or "stretch". `tested_games` of its games have both ratings, and
    `tested_score`, `expected_score` and `p_these_games` count only those. `p_these_games` is the
    probability of that score or a higher one, or of a lower one if `direction` is "under". `event`
    is the name of its first game's event.
    """

    kind: str
    length: int
    score: float
    start: str
    end: str
    first_game: int
    last_game: int
    first_url: str | None
    last_url: str | None
    mean_opponent_rating: int | None
    performance: int | None
    p_these_games: float | None
    expected_score: float | None
    tested_games: int
    tested_score: float
    direction: Direction
    event: str
    opponents: dict[str, int] = dataclasses.field(repr=False)

    @property
    def span(self) -> slice:
        """The indices of its games among the selected games."""
        return slice(self.first_game - 1, self.last_game)


def get_streak_direction(kind: Kind) -> Direction:
    return "under" if kind == "loss" else "over"


def describe_run(
    games: AnalysisInput, span: slice, kind: str, direction: Direction = "over"
) -> Run:
    history, rows, result = games.history, games.index[span], games.result[span]
    ratings = games.prediction.ratings.opponent[rows]
    is_rated = ~np.isnan(ratings)
    mean_opponent_rating = performance = None
    if is_rated.any():
        mean_opponent_rating = round(float(ratings[is_rated].mean()))
        performance = compute_performance(ratings[is_rated], result[is_rated].sum())
    has_ratings = games.has_ratings[span]
    opponents = history.table.players[rows, 1 - history.color[rows]]
    return Run(
        kind=kind,
        length=len(rows),
        score=float(result.sum()),
        start=history.table.format_end_time(rows[0]),
        end=history.table.format_end_time(rows[-1]),
        first_game=int(span.start) + 1,
        last_game=int(span.stop),
        first_url=history.get_url(rows[0]),
        last_url=history.get_url(rows[-1]),
        mean_opponent_rating=mean_opponent_rating,
        performance=performance,
        p_these_games=compute_run_probability(games, span, direction),
        expected_score=compute_expected_score(games, span),
        tested_games=int(has_ratings.sum()),
        tested_score=float(result[has_ratings].sum()),
        direction=direction,
        event=history.table.event.get_value(rows[0]).name,
        # Encoding again breaks ties by first appearance in the run.
        opponents=Categorical.from_values(opponents.tolist()).count_values(),
    )


def compute_expected_score(games: AnalysisInput, span: slice) -> float | None:
    """Return the expected score of the games with ratings in `span`, or None if it has none."""
    if not (has_ratings := games.has_ratings[span]).any():
        return None
    probabilities = games.probabilities[span]
    return float((probabilities.win + probabilities.draw / 2)[has_ratings].sum())


def compute_run_probability(
    games: AnalysisInput, span: slice, direction: Direction
) -> float | None:
    """Return the probability of the actual score in `span`, or of one further in `direction`.

    Only games with ratings count, and without any it is None. Under `fitted` it comes from a fit to
    the other games, with that fit's uncertainty integrated.
    """
    if not len(rows := games.index[span][games.has_ratings[span]]):
        return None
    if holdout_model := games.prediction.holdout_model:
        return holdout_model.compute_score_probability(rows, direction)
    probabilities = OutcomeProbabilities.from_matrix(
        games.prediction.probabilities[rows], np.zeros(len(rows), bool)
    )
    score = float(games.history.result[rows].sum())
    if direction == "over":
        return compute_score_probability(probabilities, score)
    return compute_score_probability(probabilities.mirror(), len(rows) - score)
