"""Sort games by when they ended, and find where their sources leave the order unknown.

A *block* is the games of one event that share a timestamp. Blocks sort by time and the games of a
block by round. A block is *floating* if its period contains a game of another event. Two events are
assumed not to interleave, so the order is unknown only between events.
"""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, Int8Array, IntArray
from streaks.data.categorical import (
    find_next_marked,
    find_previous_marked,
    group_rows,
    mark_changes,
)
from streaks.data.game_table import GameTable
from streaks.data.gaps import Gap, GapKind
from streaks.data.rounds import NO_ROUND, compute_round_ranks
from streaks.data.site_rules import CHESSCOM_LIVE_PREFIX
from streaks.data.timestamps import (
    NO_TIME,
    SECONDS_PER_DAY,
    TimePrecision,
    compute_period_ends,
    compute_years,
)

UNKNOWN_ORDER_REASON = "the dates do not settle the order of the events"


class _Periods(NamedTuple):
    """For each game: it ended in [start, stop), and has `rank` among the games of its `event`."""

    start: IntArray
    stop: IntArray
    precision: Int8Array
    event: IntArray
    rank: IntArray


def is_reverse_chronological(table: GameTable, mask: BoolArray) -> bool:
    """Return whether `table` lists the masked games newest first."""
    start = table.end_time[mask]
    stop = compute_period_ends(start, table.time_precision[mask])
    return bool((stop[1:] <= start[:-1]).sum() > (stop[:-1] <= start[1:]).sum())


def sort_games(table: GameTable) -> IntArray:
    """Return the indices that sort `table`. Where nothing else decides, `sequence` does."""
    source_order = np.argsort(table.sequence, kind="stable")
    is_declared = table.declared_time[source_order] != NO_TIME
    if _is_fully_timed(table) and not is_declared.any():
        rank = compute_round_ranks(table.round)[source_order]
        return source_order[np.lexsort((rank, table.end_time[source_order]))]

    table = table[source_order]
    periods = _compute_periods(table)
    own_block = np.where(is_declared, np.arange(len(table)), -1)
    block, first_rows = group_rows(periods.event, periods.start, periods.precision, own_block)
    block_time = np.where(is_declared, table.declared_time, periods.start)[first_rows]

    # A partial date stays behind the game before it in the file, if that falls within its period.
    latest_time: dict[tuple[int, int], int] = {}
    is_partial = (periods.precision < TimePrecision.DAY) & ~is_declared
    for row in np.sort(first_rows[is_partial[first_rows]]).tolist():
        start, stop = period = periods.start[row], periods.stop[row]
        previous_time = block_time[block[row - 1]] if row else start
        time = max(latest_time.get(period, start), previous_time if previous_time < stop else start)
        block_time[block[row]] = latest_time[period] = time

    order = np.lexsort((first_rows[block], block_time[block]))
    # Games with no round number keep their positions in the block.
    positions = np.flatnonzero(periods.rank[order] != NO_ROUND)
    block_index = np.cumsum(mark_changes(block[order]))[positions]
    order[positions] = order[positions][np.lexsort((periods.rank[order[positions]], block_index))]
    return source_order[order]


def find_order_gaps(table: GameTable) -> list[Gap]:
    """Return a gap wherever, in the ordered `table`, a floating block might belong."""
    if _is_fully_timed(table):
        return []
    periods = _compute_periods(table)
    is_floating = _mark_floating(periods) & (table.declared_time == NO_TIME)
    if not is_floating.any():
        return []
    floating = np.flatnonzero(is_floating)
    floating = floating[np.argsort(periods.start[floating])]
    latest_stop = np.append(NO_TIME, np.maximum.accumulate(periods.stop[floating]))
    span_start = np.minimum(periods.start[:-1], periods.start[1:])
    span_stop = np.maximum(periods.stop[:-1], periods.stop[1:])
    is_overlapped = latest_stop[np.searchsorted(periods.start[floating], span_stop)] > span_start

    is_timed = periods.precision == TimePrecision.SECOND
    timed_day = np.where(is_timed, periods.start // SECONDS_PER_DAY, NO_TIME)
    is_boundary = mark_changes(periods.event, timed_day)[1:]
    indices = np.flatnonzero(is_boundary & is_overlapped) + 1
    return [Gap(index, UNKNOWN_ORDER_REASON, GapKind.ORDER) for index in indices.tolist()]


def count_ambiguous_positions(table: GameTable) -> int:
    """Count the games whose position only the source's order gives."""
    if _is_fully_timed(table):
        return 0
    periods = _compute_periods(table)
    block, _ = group_rows(periods.event, periods.start, periods.precision)
    same_round, _ = group_rows(block, periods.rank)
    has_unnumbered = np.bincount(block, periods.rank == NO_ROUND) > 0
    is_tied = (np.bincount(same_round) > 1)[same_round]
    is_tied |= (has_unnumbered & (np.bincount(block) > 1))[block]
    is_untimed = periods.precision != TimePrecision.SECOND
    return int((is_tied & is_untimed | _mark_floating(periods)).sum())


def _is_fully_timed(table: GameTable) -> bool:
    return bool((table.time_precision == TimePrecision.SECOND).all())


def _compute_periods(table: GameTable) -> _Periods:
    start, precision = table.end_time.copy(), table.time_precision.copy()
    stop = compute_period_ends(start, precision)
    event = table.identify_events().codes.astype(np.int64)
    rank = compute_round_ranks(table.round)

    # chess.com numbers all live games in one series, which orders them as rounds would.
    prefix = CHESSCOM_LIVE_PREFIX.encode()
    rows = np.flatnonzero(
        (precision != TimePrecision.SECOND) & np.strings.startswith(table.id, prefix)
    )
    if len(rows):
        event[rows] = -1
        rank[rows] = group_rows(np.strings.str_len(table.id[rows]), table.id[rows])[0]

    # An undated game lies between its neighbours in the file.
    is_dated = precision != TimePrecision.UNKNOWN
    previous, following = find_previous_marked(is_dated), find_next_marked(is_dated)
    previous = np.where(previous < 0, following, previous)
    following = np.where(following == len(table), previous, following)
    year = np.zeros(len(table), np.int64)
    if is_dated.any():
        is_nearer_next = (event[following] == event) & (event[previous] != event)
        year = compute_years(start[np.where(is_nearer_next, following, previous)])
        start = np.minimum(start[previous], start[following])
        stop = np.maximum(stop[previous], stop[following])

    # An event's name and place recur from year to year.
    event, _ = group_rows(event, year)
    return _anchor_partial_dates(_Periods(start, stop, precision, event, rank))


def _anchor_partial_dates(periods: _Periods) -> _Periods:
    """Give a game with a partial date the day of the nearest dated round of its event."""
    order = np.lexsort((periods.rank, periods.event))
    start, stop, precision, event, _ = (column[order] for column in periods)
    has_day = precision == TimePrecision.DAY
    source = np.arange(len(order))
    for neighbour in find_next_marked(has_day), find_previous_marked(has_day):
        anchor = np.clip(neighbour, 0, len(order) - 1)
        is_valid = (precision < TimePrecision.DAY) & has_day[anchor] & (event[anchor] == event)
        is_valid &= (start <= start[anchor]) & (start[anchor] < stop)
        source[is_valid] = anchor[is_valid]
    rows = np.empty_like(order)
    rows[order] = order[source]
    return periods._replace(
        start=periods.start[rows], stop=periods.stop[rows], precision=periods.precision[rows]
    )


def _mark_floating(periods: _Periods) -> BoolArray:
    """Mark each untimed game whose period contains a timed game or a game of another event."""
    is_timed = periods.precision == TimePrecision.SECOND
    # With this key, the periods inside a period form one range: a year precedes its first day.
    scale = len(TimePrecision)
    key = periods.start * scale + periods.precision
    sorted_keys = np.sort(key)
    low, high = np.searchsorted(sorted_keys, [key, periods.stop * scale])
    offset = periods.event * (len(key) + 1)
    own_low, own_high = np.searchsorted(
        np.sort((offset + low)[~is_timed]), [offset + low, offset + high]
    )
    return np.asarray(~is_timed & (high - low > own_high - own_low))
