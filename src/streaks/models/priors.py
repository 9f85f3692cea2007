"""Priors of the player model, from real populations. docs/method.md gives their sources."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray
from streaks.core.options import Direction, PriorName, Site
from streaks.data.game import STANDARD
from streaks.data.site_rules import SITE_RULES
from streaks.models.features import Features

MAX_MARGIN_RATING_DIFFERENCE = 800  # Beyond this, an exponential margin would exceed the strength.
RATING_SCALE = 400  # the unit of the margin's rating terms


class Normal(NamedTuple):
    mean: float
    sd: float


class CoefficientPrior(NamedTuple):
    """The first nine fields are the rows of `player_model.build_design`, in order.

    The others add a fixed term to the log margin: for the players' mean rating above the lower
    end of `level_range`, for the absolute rating difference, and for the time class.
    """

    rating_difference: Normal = Normal(1.0, 0.3)
    intercept: Normal = Normal(0.0, 0.3)
    color: Normal = Normal(0.0, 0.2)
    tournament: Normal = Normal(0.0, 0.3)
    increment: Normal = Normal(0.0, 0.3)
    rating_deviation: Normal = Normal(0.0, 2.0)
    margin_intercept: Normal = Normal(math.log(0.25), 1.0)
    margin_rating_difference: Normal = Normal(0.0, 0.3)
    margin_increment: Normal = Normal(0.0, 0.5)
    margin_level_slope: float = 0.0
    level_range: tuple[float, float] = (0, 0)
    margin_mismatch_slope: float = 0.0
    margin_by_time_class: Mapping[str, float] = MappingProxyType({})

    @property
    def mean(self) -> FloatArray:
        return np.array([term.mean for term in self if isinstance(term, Normal)])

    @property
    def sd(self) -> FloatArray:
        return np.array([term.sd for term in self if isinstance(term, Normal)])

    def compute_margin_offset(self, features: Features) -> FloatArray:
        level = np.clip(features.mean_rating, *self.level_range) - self.level_range[0]
        mismatch = np.minimum(abs(features.rating_difference), MAX_MARGIN_RATING_DIFFERENCE)
        by_time_class = features.stratum.to_array(
            lambda stratum: self.margin_by_time_class.get(stratum.pool.time_class, 0.0), float
        )
        by_rating = self.margin_level_slope * level + self.margin_mismatch_slope * mismatch
        return np.asarray(by_time_class + by_rating / RATING_SCALE)


class VariationPrior(NamedTuple):
    """How a player's strength, in rating points, and log draw margin vary around the curve.

    Strength drifts with standard deviation `drift_sd`, to which `drift_sd_per_lag` times the
    rating lag and `drift_sd_per_deficit` times the rating's distance below master level add in
    quadrature. A drift's autocorrelation falls to 1/e in `drift_game_count` games.
    `form_weights` gives the prior probability of each standard deviation between sessions. A
    rating that follows form adds `drift_sd_per_form` times that deviation to the drift.
    `initial_tolerance` is the rating error that is assumed, in the player's favor, in a pool's
    first game. It falls to 1/e in `tolerance_game_count` games.
    """

    form_weights: Mapping[float, float]
    drift_sd: float
    drift_game_count: float
    lag_coefficient: Normal = Normal(0.0, 0.0)
    drift_sd_per_lag: float = 0.0
    drift_sd_per_deficit: float = 0.0
    drift_sd_per_form: float = 0.0
    initial_tolerance: float = 0.0
    tolerance_game_count: float = 200
    margin_drift_sd: float = 0.17
    margin_drift_game_count: float = 450
    margin_session_sd: float = 0.15


GENERIC_PRIOR = CoefficientPrior()
ONLINE_PRIOR = CoefficientPrior(
    rating_difference=Normal(0.75, 0.15),
    intercept=Normal(0.0, 0.25),
    color=Normal(0.1, 0.06),
    tournament=Normal(0.0, 0.2),
    increment=Normal(0.0, 0.2),
    margin_intercept=Normal(-2.2, 0.45),
    margin_rating_difference=Normal(0.0, 0.2),
    margin_increment=Normal(0.1, 0.3),
    margin_level_slope=0.45,
    level_range=(2000, 3200),
    margin_by_time_class={
        **dict.fromkeys(("ultrabullet", "bullet"), -0.5),
        **dict.fromkeys(("rapid", "classical", "daily"), 0.4),
    },
)
OVER_THE_BOARD_PRIOR = CoefficientPrior(
    rating_difference=Normal(1.1, 0.2),
    intercept=Normal(0.0, 0.2),
    color=Normal(0.29, 0.08),
    tournament=Normal(0.0, 0.05),  # nearly every game is a tournament game
    increment=Normal(0.0, 0.2),
    margin_intercept=Normal(-0.97, 0.35),
    margin_rating_difference=Normal(0.0, 0.15),
    margin_increment=Normal(0.0, 0.3),
    margin_level_slope=0.39,
    level_range=(1200, 2900),
    margin_mismatch_slope=-0.32,
    margin_by_time_class={"blitz": -0.93, "rapid": -0.42},
)

ONLINE_VARIATION = VariationPrior(
    form_weights={15: 0.45, 45: 0.3, 80: 0.15, 125: 0.1},
    drift_sd=20,
    drift_game_count=50,
    drift_sd_per_form=0.4,
    initial_tolerance=55,
)
OVER_THE_BOARD_VARIATION = VariationPrior(
    form_weights={30: 0.8, 60: 0.15, 110: 0.05},
    drift_sd=25,
    drift_game_count=900,
    lag_coefficient=Normal(0.85, 0.3),
    drift_sd_per_lag=0.2,
    drift_sd_per_deficit=0.45,
)
# Form is negatively skewed, so the direction "under" has larger standard deviations.
OVER_THE_BOARD_SLUMP_VARIATION = OVER_THE_BOARD_VARIATION._replace(
    form_weights={55: 0.8, 85: 0.15, 125: 0.05}
)


def select_coefficient_prior(features: Features, name: PriorName) -> CoefficientPrior:
    """Return the prior of one stratum. The populations hold only rated standard games."""
    strata = features.stratum[:1].tolist()
    is_atypical = any(stratum.is_informal or stratum.pool.variant != STANDARD for stratum in strata)
    if name == "generic" or is_atypical:
        return GENERIC_PRIOR
    return ONLINE_PRIOR if SITE_RULES[features.site].is_online else OVER_THE_BOARD_PRIOR


def select_variation_prior(site: Site, direction: Direction) -> VariationPrior:
    if SITE_RULES[site].is_online:
        return ONLINE_VARIATION
    return OVER_THE_BOARD_VARIATION if direction == "over" else OVER_THE_BOARD_SLUMP_VARIATION
