"""The fixed formula of Stephen Waits's analysis of Hikaru Nakamura's streaks."""

from dataclasses import dataclass

import numpy as np

from streaks.core.arrays import FloatArray, Int8Array
from streaks.core.limits import validate_range
from streaks.core.options import DEFAULT_DRAW_DECAY, DEFAULT_MAX_DRAW
from streaks.models.elo import ELO_SLOPE, compute_expected_score
from streaks.models.features import Features
from streaks.models.protocol import Predictor
from streaks.models.stratified import fit_strata

_MAX_DRAW_DECAY = 1000


@dataclass(frozen=True)
class Classic:
    """A fixed formula on recorded ratings: draw = max_draw / (1 + draw_decay * |difference|)."""

    name = "classic"

    max_draw: float = DEFAULT_MAX_DRAW
    draw_decay: float = DEFAULT_DRAW_DECAY

    def __post_init__(self) -> None:
        validate_range("max_draw", self.max_draw, 0, 1)
        validate_range("draw_decay", self.draw_decay, 0, _MAX_DRAW_DECAY)

    @property
    def parameters(self) -> dict[str, float]:
        if self == Classic():
            return {}
        return {"max_draw": float(self.max_draw), "draw_decay": float(self.draw_decay)}

    def fit(self, features: Features, outcome: Int8Array) -> Predictor:
        """Only the probabilities of games without ratings depend on `outcome`."""
        return fit_strata(self, lambda *_: _ClassicCurve(self), features, outcome)


@dataclass(frozen=True)
class _ClassicCurve:
    slope = ELO_SLOPE
    has_converged = True

    model: Classic

    def predict_probabilities(self, features: Features) -> FloatArray:
        difference = features.recorded_rating_difference
        draw = self.model.max_draw / (1 + self.model.draw_decay * abs(difference))
        loss, win = (compute_expected_score(sign * difference) * (1 - draw) for sign in (-1, 1))
        return np.column_stack([loss, draw, win])
