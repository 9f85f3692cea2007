"""Find properties of the data that can produce an extreme result with no misconduct."""

from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from streaks.analysis.field.events import EventSummary
from streaks.core.outcome import Outcome
from streaks.data.game_table import UNKNOWN
from streaks.models.field.features import FieldFeatures

SHORT_GAME_MOVE_COUNT = 10

_MIN_DEVIATION = 50  # rating points
_MIN_RATING_CHANGE = 100
_MIN_FIELD_DISTANCE = 400
_MIN_SHORT_GAME_COUNT, _MIN_SHORT_GAME_SHARE = 2, 0.1
_MIN_OPPONENT_GAME_COUNT, _MIN_OPPONENT_SHARE = 3, 0.3


class CauseKind(StrEnum):
    UNRATED = auto()
    UNSETTLED_RATING = auto()
    FAR_FROM_FIELD = auto()
    BELOW_PEAK = auto()
    RATING_FOLLOWED = auto()
    NO_OTHER_EVENT = auto()
    SHORT_GAMES = auto()
    UNCERTAIN_OPPONENTS = auto()
    REPEATED_OPPONENT = auto()
    INCOMPLETE_EVENTS = auto()


class Cause(NamedTuple):
    """`amount` is in rating points, games or events, where the kind has a quantity."""

    kind: CauseKind
    amount: int = 0


def find_causes(
    features: FieldFeatures, events: Sequence[EventSummary], span: slice, sign: int
) -> tuple[Cause, ...]:
    """`span` is one player's consecutive entries. `sign` is 1 for results above expectation."""
    causes = [*_find_rating_causes(features, span, sign), *_find_game_causes(features, span, sign)]
    if count := sum(events[event].is_incomplete for event in features.entries.event[span]):
        causes.append(Cause(CauseKind.INCOMPLETE_EVENTS, count))
    return tuple(causes)


def _find_rating_causes(features: FieldFeatures, span: slice, sign: int) -> Iterator[Cause]:
    player = features.entries.player
    start, stop = np.searchsorted(player, [player[span.start], player[span.start] + 1])
    change = sign * (features.rating[stop - 1] - features.rating[span.start])
    if features.is_unrated[span].any():
        yield Cause(CauseKind.UNRATED)
    elif change >= _MIN_RATING_CHANGE:
        yield Cause(CauseKind.RATING_FOLLOWED, round(change))
    if features.ratings.deviation[span].max() >= _MIN_DEVIATION:
        yield Cause(CauseKind.UNSETTLED_RATING)
    if sign > 0 and (below_peak := features.below_peak[span].max()) >= _MIN_RATING_CHANGE:
        yield Cause(CauseKind.BELOW_PEAK, round(below_peak))
    is_in_events = np.isin(features.entries.event, features.entries.event[span])
    distance = sign * (np.median(features.rating[is_in_events]) - features.rating[span].mean())
    if distance >= _MIN_FIELD_DISTANCE:
        yield Cause(CauseKind.FAR_FROM_FIELD, round(distance))
    if stop - start == 1:
        yield Cause(CauseKind.NO_OTHER_EVENT)


def _find_game_causes(features: FieldFeatures, span: slice, sign: int) -> Iterator[Cause]:
    entries = features.entries
    sides = entries.sides[entries.offsets[span.start] : entries.offsets[span.stop]]
    rows, colors = np.divmod(sides[entries.schedule.is_counted[sides // 2]], 2)
    table, opponents = entries.field.table[rows], entries.ids[rows, 1 - colors]
    is_decisive = table.get_outcome(colors) == (Outcome.WIN if sign > 0 else Outcome.LOSS)
    is_short = (table.ply_count != UNKNOWN) & (table.ply_count <= 2 * SHORT_GAME_MOVE_COUNT)
    short_count = int(np.count_nonzero(is_decisive & is_short))
    if short_count >= max(_MIN_SHORT_GAME_COUNT, _MIN_SHORT_GAME_SHARE * is_decisive.sum()):
        yield Cause(CauseKind.SHORT_GAMES, short_count)
    is_uncertain = features.is_unrated[opponents] | (
        features.ratings.deviation[opponents] >= _MIN_DEVIATION
    )
    for kind, game_count in (
        (CauseKind.UNCERTAIN_OPPONENTS, np.count_nonzero(is_uncertain)),
        (CauseKind.REPEATED_OPPONENT, np.bincount(entries.player[opponents]).max()),
    ):
        if game_count >= max(_MIN_OPPONENT_GAME_COUNT, _MIN_OPPONENT_SHARE * len(rows)):
            yield Cause(kind, int(game_count))
