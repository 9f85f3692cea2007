"""A model's inputs: the features of each game that are known before it is played."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray
from streaks.core.options import Site
from streaks.data.categorical import Categorical
from streaks.data.game_table import Pool
from streaks.data.history import History
from streaks.models.pre_game_ratings import PreGameRatings


class Stratum(NamedTuple):
    """The games that share a fit. Casual games and exhibitions never influence rated ones."""

    pool: Pool
    is_informal: bool


@dataclass(frozen=True)
class Features:
    """Columns of shape (games,). A rating difference is NaN where either rating is missing."""

    site: Site
    stratum: Categorical[Stratum]
    rating: FloatArray
    rating_difference: FloatArray
    recorded_rating_difference: FloatArray
    rating_deviation: FloatArray
    is_white: BoolArray
    is_tournament: BoolArray
    has_increment: BoolArray

    def __len__(self) -> int:
        return len(self.stratum)

    def __getitem__(self, rows: Any) -> "Features":
        columns = {name: column[rows] for name, column in vars(self).items() if name != "site"}
        return Features(self.site, **columns)

    @property
    def mean_rating(self) -> FloatArray:
        return self.rating - self.rating_difference / 2

    @property
    def has_ratings(self) -> BoolArray:
        return ~np.isnan(self.rating_difference)


def build_features(history: History, ratings: PreGameRatings) -> Features:
    table = history.table
    strata = [Stratum(pool, flag) for pool in table.pool.categories for flag in (False, True)]
    is_informal = history.is_casual | table.is_exhibition
    return Features(
        site=history.site,
        stratum=Categorical((2 * table.pool.codes + is_informal).astype(np.int32), strata),
        rating=ratings.player,
        rating_difference=ratings.player - ratings.opponent,
        recorded_rating_difference=history.rating - history.opponent_rating,
        rating_deviation=ratings.rating_deviation,
        is_white=history.is_white,
        is_tournament=table.is_tournament,
        has_increment=table.time_control.to_mask(lambda time_control: "+" in time_control),
    )
