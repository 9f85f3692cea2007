"""The probabilities that a verdict tests results against, for a history and any window of it."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.searches import Searcher
from streaks.analysis.player.windows import mark_joins
from streaks.core.arrays import BoolArray, FloatArray, Int8Array, IntArray
from streaks.core.options import Direction
from streaks.core.outcome import Outcome
from streaks.data.gaps import GapKind
from streaks.data.history import mark_gaps
from streaks.engines.kinds import OutcomeProbabilities
from streaks.models.opponent_series import UNKNOWN_OPPONENT
from streaks.models.player_model import Fitted
from streaks.models.sequential import (
    Allowance,
    SequentialPrediction,
    build_game_context,
    predict_sequentially,
)

_ANONYMOUS_NAMES = frozenset({"", "?", "nn", "anonymous"})

# To estimate the run that would be flagged, runs are planted at several starts. The model sees a
# limited number of games before each, and longer runs are tried only if all shorter ones fail.
_PLANTED_START_COUNT = 7
_PRECEDING_GAME_COUNT = 1000
_PLANTED_LENGTHS = (200, 5000)


class VerdictModel:
    """Under `fitted` the probabilities are sequential. Any other model's are used as they are.

    A game without ratings has its actual outcome with certainty, so it adds to no statistic.
    """

    def __init__(self, whole_history: AnalysisInput, direction: Direction) -> None:
        self.whole_history, self.direction = whole_history, direction
        self._features = whole_history.prediction.features[whole_history.index]
        opponents = whole_history.history.opponent[whole_history.index]
        is_anonymous = opponents.to_mask(lambda name: name.casefold() in _ANONYMOUS_NAMES)
        opponent_ids = np.where(is_anonymous, UNKNOWN_OPPONENT, opponents.codes)
        self._context = build_game_context(
            self._features, whole_history.session_ids, opponent_ids, direction
        )

    @property
    def has_allowances(self) -> bool:
        return isinstance(self.whole_history.basis.model, Fitted)

    def build_searcher(
        self, games: AnalysisInput, allowances: Collection[Allowance] | None = None
    ) -> Searcher:
        """Search `games`, which are the career or a window of it. None means every allowance."""
        prediction = self._prediction
        if allowances is not None:
            prediction = self._predict(slice(None), self.whole_history.outcome, allowances)
        matrix = prediction.probabilities[self._locate(games)]
        return self._create_searcher(
            matrix, games.outcome, games.probabilities.gap_before, _mark_stretch_gaps(games)
        )

    def get_form_sd(self, games: AnalysisInput) -> float:
        """Return the standard deviation of strength between sessions, averaged over `games`."""
        form_sds = self._prediction.form_sd[self._locate(games)][games.has_ratings]
        return float(form_sds.mean()) if len(form_sds) else 0.0

    def get_rating_lag(self, games: AnalysisInput, span: slice) -> float:
        """Return the mean of later ratings minus the rating, over the rated games of `span`."""
        rows = self._locate(games)[span][games.has_ratings[span]]
        return float(self._context.rating_lag[rows].mean())

    def estimate_required_length(
        self, games: AnalysisInput, thresholds: FloatArray, joined_thresholds: FloatArray
    ) -> int | None:
        """Return the median number of straight wins, or losses, that exceeds `thresholds`.

        A run that joins games which the career separates must exceed `joined_thresholds`.
        """
        has_ratings, rows = games.has_ratings, self._locate(games)
        join_before = mark_joins(games, self.whole_history)
        if not len(rated_indices := np.flatnonzero(has_ratings)):
            return None
        ranks = np.arange(_PLANTED_START_COUNT) * len(rated_indices) // _PLANTED_START_COUNT
        gap_before, stretch_gap_before = games.probabilities.gap_before, _mark_stretch_gaps(games)
        for max_length in _PLANTED_LENGTHS:
            lengths = []
            for start in np.unique(rated_indices[ranks]).tolist():
                span = slice(start, start + max_length)
                searcher = self._create_searcher(
                    *self._plant_run(rows[span]), gap_before[span], stretch_gap_before[span]
                )
                length = searcher.find_first_crossing(thresholds)
                if length and join_before[span][1:length].any():
                    length = searcher.find_first_crossing(joined_thresholds)
                if length:
                    lengths.append(has_ratings[span][:length].sum())
            if lengths:
                return round(float(np.median(lengths)))
        return None

    @cached_property
    def _prediction(self) -> SequentialPrediction:
        return self._predict(slice(None), self.whole_history.outcome, tuple(Allowance))

    def _predict(
        self, rows: IntArray | slice, outcome: Int8Array, allowances: Collection[Allowance]
    ) -> SequentialPrediction:
        features, model = self._features[rows], self.whole_history.basis.model
        if isinstance(model, Fitted):
            context = self._context.select_rows(rows)
            return predict_sequentially(
                features, context, outcome, model.prior, self.direction, allowances
            )
        matrix = self.whole_history.prediction.probabilities[self.whole_history.index[rows]]
        matrix = np.where(features.has_ratings[:, None], matrix, np.eye(len(Outcome))[outcome])
        return SequentialPrediction(matrix, np.zeros(len(outcome)))

    def _plant_run(self, rows: IntArray) -> tuple[FloatArray, Int8Array]:
        """Return the probabilities and outcomes of `rows` if all went in the tested direction."""
        preceding = np.arange(max(rows[0] - _PRECEDING_GAME_COUNT, 0), rows[0])
        extreme = Outcome.WIN if self.direction == "over" else Outcome.LOSS
        planted = np.full(len(rows), extreme, np.int8)
        outcome = np.concatenate([self.whole_history.outcome[preceding], planted])
        prediction = self._predict(np.concatenate([preceding, rows]), outcome, tuple(Allowance))
        return prediction.probabilities[len(preceding) :], planted

    def _create_searcher(
        self,
        matrix: FloatArray,
        outcome: Int8Array,
        gap_before: BoolArray,
        stretch_gap_before: BoolArray,
    ) -> Searcher:
        if self.direction == "under":
            matrix, outcome = matrix[:, ::-1], (Outcome.WIN - outcome).astype(np.int8)
        probabilities = OutcomeProbabilities.from_matrix(matrix, gap_before)
        return Searcher(probabilities, outcome, stretch_gap_before)

    def _locate(self, games: AnalysisInput) -> IntArray:
        return np.searchsorted(self.whole_history.index, games.index)


def _mark_stretch_gaps(games: AnalysisInput) -> BoolArray:
    """A stretch's score does not depend on the order of its events, so it crosses order gaps."""
    gaps = (gap for gap in games.basis.gaps if gap.kind is not GapKind.ORDER)
    return mark_gaps(gaps, len(games.index))
