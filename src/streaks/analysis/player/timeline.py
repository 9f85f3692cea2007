"""The pre-game rating through time, by pool."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.core.arrays import FloatArray
from streaks.data.game_table import Pool

# A calendar axis cannot reach the years 1 and 9999, and a date beyond these is a placeholder.
MIN_TIME, MAX_TIME = np.datetime64("1000", "s"), np.datetime64("3000", "s")

_MAX_POOL_COUNT = 3


class RatingSeries(NamedTuple):
    pool: Pool
    time: NDArray[np.datetime64]
    rating: FloatArray


def build_timeline(games: AnalysisInput) -> list[RatingSeries]:
    """Return the rating series of the pools with the most games."""
    table = games.history.table
    time, rating = table.end_time.astype("datetime64[s]"), games.prediction.ratings.player
    is_known = ~np.isnan(rating) & (time >= MIN_TIME) & (time <= MAX_TIME)
    rows = games.index[is_known[games.index]]
    rows = rows[np.argsort(time[rows], kind="stable")]
    pools, timeline = table.pool[rows], []
    for pool in list(pools.count_values())[:_MAX_POOL_COUNT]:
        pool_rows = rows[pools.to_mask(pool.__eq__)]
        timeline.append(RatingSeries(pool, time[pool_rows], rating[pool_rows]))
    return timeline
