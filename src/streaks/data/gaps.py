"""Positions in a history that no streak may cross, and the stored records behind them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from streaks.data.categorical import find_indices
from streaks.data.game_table import GameTable, SourcePriority
from streaks.data.rounds import parse_round
from streaks.data.timestamps import TimePrecision

_MAX_LISTED_REASONS = 3


class GapKind(StrEnum):
    """Where several gaps coincide, the kind that comes first here describes them."""

    SKIPPED = "skipped"  # a period whose games exist and were not downloaded
    SHORTFALL = "shortfall"  # the site counts more games than it sent; their position is unknown
    MISSING = "missing"  # games that could not be read, matched to the player or downloaded
    ORDER = "order"  # the order of the neighbouring events is unknown


class Gap(NamedTuple):
    """`after_game` is the number of games before the gap, which is the index of the next game."""

    after_game: int
    reason: str
    kind: GapKind = GapKind.MISSING


@dataclass(frozen=True)
class FileGap:
    """A file lacks `game_count` games between the games `previous_id` and `next_id`.

    An id is empty at an end of the file. `time` locates the gap if neither game is stored.
    `file_path` is empty if it is not known. `game_keys` has a line from `build_game_keys` for each
    of the games, or is empty if their tags did not identify them all.
    """

    key: str
    reason: str
    kind: GapKind
    time: int
    previous_id: str
    next_id: str
    game_count: int
    file_path: str
    game_keys: str


@dataclass(frozen=True)
class FetchGap:
    """A fetch lacks games at `time`, or from `start_time` to `time`. Only a fetch removes it."""

    key: str
    reason: str
    kind: GapKind
    time: int
    start_time: int | None = None


StoredGap = FileGap | FetchGap


def build_game_keys(table: GameTable) -> list[str]:
    """Identify each game without its players: by its time, or else its date, event and round.

    The key is empty if those do not identify it.
    """
    labels = map(table.round.get_value, range(len(table)))
    events = map(table.event.get_value, range(len(table)))
    columns = table.end_time.tolist(), table.time_precision.tolist(), labels
    return [
        str(time)
        if precision == TimePrecision.SECOND
        else f"{time} {parse_round(label)} {event.normalize().name}"
        * bool(precision and parse_round(label))
        for time, precision, label, event in zip(*columns, events, strict=True)
    ]


def locate_gaps(table: GameTable, stored_gaps: Sequence[StoredGap]) -> Iterator[Gap]:
    """Yield the position in the ordered `table` of each stored gap that is still open."""
    if not stored_gaps:
        return
    latest_time = np.maximum.accumulate(table.end_time)
    file_gaps = [gap for gap in stored_gaps if isinstance(gap, FileGap)]
    ids = [game_id for gap in file_gaps for game_id in (gap.previous_id, gap.next_id)]
    indices = find_indices(table.id, np.array([game_id.encode() for game_id in ids], np.bytes_))
    index_by_id = dict(zip(ids, indices.tolist(), strict=True))

    for gap in sorted(stored_gaps, key=lambda gap: (gap.time, gap.key)):
        index = int(np.searchsorted(latest_time, gap.time, side="right"))
        if isinstance(gap, FetchGap):
            if gap.start_time is not None:
                yield Gap(int(np.searchsorted(latest_time, gap.start_time)), gap.reason, gap.kind)
            yield Gap(len(table) if gap.kind is GapKind.SHORTFALL else index, gap.reason, gap.kind)
            continue
        previous, following = index_by_id[gap.previous_id], index_by_id[gap.next_id]
        index = previous + 1 if previous >= 0 else following if following >= 0 else index
        # A fetch knows of every game between two of its own.
        if (table.priority[max(index - 1, 0) : index + 1] == SourcePriority.FETCHED).all():
            continue
        if gap.game_keys:
            arrived = table[index : following if following >= 0 else index + gap.game_count]
            arrived = table[max(index - gap.game_count, 0) : index] if previous < 0 else arrived
            if not set(gap.game_keys.split("\n")) <= set(build_game_keys(arrived)):
                sides = {index, following if 0 <= previous < following else index}
                yield from (Gap(side, gap.reason, gap.kind) for side in sides)
        elif previous < 0 or following < 0 or following - previous <= 1:
            yield Gap(index, gap.reason, gap.kind)
        elif following - previous <= gap.game_count:
            # Some of the games have arrived, and the others may lie on either side of them.
            yield from (Gap(side, gap.reason, gap.kind) for side in (index, following))


def merge_gaps(gaps: Iterable[Gap]) -> tuple[Gap, ...]:
    """Return one gap for each position, in order."""
    gaps_by_index: dict[int, list[Gap]] = defaultdict(list)
    for gap in gaps:
        gaps_by_index[gap.after_game].append(gap)
    merged = []
    for index, coincident in sorted(gaps_by_index.items()):
        if len(coincident) == 1:
            merged += coincident
            continue
        kind = min((gap.kind for gap in coincident), key=list(GapKind).index)
        informative = [gap for gap in coincident if gap.kind is not GapKind.ORDER] or coincident
        reasons = list(dict.fromkeys(gap.reason for gap in informative))
        if len(reasons) > _MAX_LISTED_REASONS:
            reasons = [reasons[0], f"{len(reasons) - 2} more", reasons[-1]]
        merged.append(Gap(index, "; ".join(reasons), kind))
    return tuple(merged)
