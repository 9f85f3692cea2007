"""Find properties of the data that can produce a streak without any change in play."""

from collections.abc import Iterator
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.run import Run
from streaks.core.arrays import IntArray
from streaks.data.game_table import UNKNOWN
from streaks.models.rating_lag import LATER_GAME_RANGE

NEW_ACCOUNT_GAME_COUNT = 100
_MIN_UNSETTLED_FRACTION = 0.2
_MIN_SUSTAINED_CHANGE = 100  # rating points
_MIN_RATING_JUMP = 200
_MIN_REPEATED_GAME_COUNT, _MIN_REPEATED_FRACTION = 4, 0.25


class ConfounderKind(StrEnum):
    UNSETTLED_RATING = auto()
    NEW_ACCOUNT = auto()
    SUSTAINED_RATING_GAIN = auto()
    SUSTAINED_RATING_LOSS = auto()
    REPEATED_OPPONENT = auto()
    EXCLUDED_GAMES = auto()
    MISSING_RATINGS = auto()
    RATING_JUMP = auto()
    INCOMPLETE_SOURCE = auto()
    KNOWN_GAPS = auto()
    UNKNOWN_RATED_STATUS = auto()


class Confounder(NamedTuple):
    """The fields after `kind` are set where the kind has such a quantity."""

    kind: ConfounderKind
    game_count: int = 0
    rating_change: float = 0.0
    opponent: str = ""


def find_confounders(games: AnalysisInput, run: Run, skipped_count: int) -> Iterator[Confounder]:
    history, ratings, rows = games.history, games.prediction.ratings, games.index[run.span]
    is_online = history.site_rules.is_online
    is_same_pool = history.table.pool.codes == history.table.pool.codes[rows[0]]
    pool_rows: IntArray = np.flatnonzero(is_same_pool & ~np.isnan(ratings.player))

    if is_unsettled := (ratings.rating_deviation[rows] > 0).mean() > _MIN_UNSETTLED_FRACTION:
        yield Confounder(ConfounderKind.UNSETTLED_RATING)
    elif is_online and is_same_pool[: rows[0]].sum() < NEW_ACCOUNT_GAME_COUNT:
        yield Confounder(ConfounderKind.NEW_ACCOUNT)
    if len(later_rows := pool_rows[pool_rows >= rows[-1]][slice(*LATER_GAME_RANGE)]):
        rating_gain = float(np.median(ratings.player[later_rows]) - ratings.player[rows[0]])
        if run.direction == "over" and rating_gain >= _MIN_SUSTAINED_CHANGE:
            yield Confounder(ConfounderKind.SUSTAINED_RATING_GAIN, rating_change=rating_gain)
        elif run.direction == "under" and -rating_gain >= _MIN_SUSTAINED_CHANGE:
            yield Confounder(ConfounderKind.SUSTAINED_RATING_LOSS, rating_change=-rating_gain)
    opponent, game_count = next(iter(run.opponents.items()))
    if game_count >= max(_MIN_REPEATED_GAME_COUNT, _MIN_REPEATED_FRACTION * run.length):
        yield Confounder(ConfounderKind.REPEATED_OPPONENT, game_count, opponent=opponent)
    if skipped_count:
        yield Confounder(ConfounderKind.EXCLUDED_GAMES, skipped_count)
    if game_count := int((~games.prediction.features.has_ratings[rows]).sum()):
        yield Confounder(ConfounderKind.MISSING_RATINGS, game_count)
    recent_ratings = ratings.player[pool_rows[pool_rows <= rows[-1]][-run.length - 1 :]]
    if not is_unsettled and (abs(np.diff(recent_ratings)) >= _MIN_RATING_JUMP).any():
        yield Confounder(ConfounderKind.RATING_JUMP)
    if not is_online:
        yield Confounder(ConfounderKind.INCOMPLETE_SOURCE)
    elif games.basis.gaps:
        yield Confounder(ConfounderKind.KNOWN_GAPS)
    if is_online and (history.table.rated[rows] == UNKNOWN).any():
        yield Confounder(ConfounderKind.UNKNOWN_RATED_STATUS)
