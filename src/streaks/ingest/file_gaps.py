"""Where a player's files lack games: unreadable ones, unmatched ones, and declared gaps."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray
from streaks.data.categorical import Categorical, group_rows
from streaks.data.game_table import GameTable
from streaks.data.gaps import FileGap, GapKind, StoredGap, build_game_keys
from streaks.data.ordering import sort_games
from streaks.data.timestamps import TimePrecision
from streaks.readers.batch import DeclaredGap

_UNKNOWN_GAME_COUNT = 2**31  # no number of arriving games proves that such a gap is filled


class _Missing(NamedTuple):
    reason: str
    kind: GapKind
    game_count: int
    file_path: str
    game_key: str = ""


def build_file_gaps(
    table: GameTable,
    is_present: BoolArray,
    reason_by_row: Mapping[int, str],
    declared_gaps: Mapping[int, Sequence[DeclaredGap]],
    file_paths: Categorical[str],
) -> list[FileGap]:
    """`table` is in file order. Its present rows have their stored ids, and the others a reason."""
    present = np.flatnonzero(is_present)
    group, first_rows = group_rows(table.id[present])
    unique = present[first_rows]
    order = sort_games(table[unique])
    position = np.zeros(len(table), np.int64)
    position[present] = np.argsort(order)[group]

    rows = list(reason_by_row)
    key_by_row = dict(zip(rows, build_game_keys(table[np.array(rows, np.int64)]), strict=True))
    missing: dict[int, list[_Missing]] = defaultdict(list)
    for row, previous in _find_predecessors(table, is_present, rows).items():
        index = position[previous] + 1 if previous >= 0 else 0
        missing[index].append(
            _Missing(
                reason_by_row[row], GapKind.MISSING, 1, file_paths.get_value(row), key_by_row[row]
            )
        )
    for row, gaps in declared_gaps.items():
        for gap in gaps:
            entry = _Missing(gap.reason, gap.kind, _UNKNOWN_GAME_COUNT, file_paths.get_value(row))
            missing[position[row] + gap.is_after].append(entry)

    ordered = unique[order]
    file_gaps = []
    for index, entries in missing.items():
        previous_id, next_id = (
            table.id[ordered[i]].decode() if 0 <= i < len(ordered) else ""
            for i in (index - 1, index)
        )
        reason, kind, _, file_path, _ = entries[0]
        game_keys = [entry.game_key for entry in entries]
        file_gaps.append(
            FileGap(
                key=f"between {previous_id} and {next_id}",
                reason=f"{reason}, and {len(entries) - 1:,} more" if entries[1:] else reason,
                kind=kind,
                time=int(table.end_time[ordered[max(index - 1, 0)]]),
                previous_id=previous_id,
                next_id=next_id,
                game_count=sum(entry.game_count for entry in entries),
                file_path=file_path,
                game_keys="\n".join(game_keys) if all(game_keys) else "",
            )
        )
    return file_gaps


def _find_predecessors(table: GameTable, is_present: BoolArray, rows: list[int]) -> dict[int, int]:
    """Return for each of `rows` the present row before it in time order, or -1."""
    if not rows:
        return {}
    is_sorted = is_present.copy()
    is_sorted[rows] = True
    # An entry with no date, or no time among timed games, stays behind its predecessor in the file.
    is_timed = table.time_precision == TimePrecision.SECOND
    is_undated = table.time_precision == TimePrecision.UNKNOWN
    is_undated = ~is_present & (~is_timed if is_timed[is_present].mean() > 0.5 else is_undated)
    sorted_rows = np.flatnonzero(is_sorted & ~is_undated)
    sorted_rows = sorted_rows[sort_games(table[sorted_rows])]
    latest = np.maximum.accumulate(
        np.where(is_present[sorted_rows], np.arange(len(sorted_rows)), -1)
    )
    previous = np.full(len(table), -1)
    previous[sorted_rows] = np.where(latest >= 0, sorted_rows[latest], -1)
    for row in sorted(rows):
        if is_undated[row]:
            before = row - 1
            while before >= 0 and not is_sorted[before]:
                before -= 1
            previous[row] = previous[before] if before >= 0 else -1
    return {row: int(previous[row]) for row in rows}


def find_resolved_gaps(
    stored_gaps: Iterable[StoredGap], table: GameTable, file_paths: Categorical[str]
) -> list[str]:
    """Return the keys of the stored gaps that the incoming files' own gaps replace.

    That takes the gap's own file again, or a file with games in the gap. Any other file that spans
    it may be a selection. `table` has the stored ids.
    """
    gaps = [gap for gap in stored_gaps if isinstance(gap, FileGap)]
    if not gaps:
        return []
    anchors = [game_id.encode() for gap in gaps for game_id in (gap.previous_id, gap.next_id)]
    order = sort_games(table)
    resolved = []
    for file_path in file_paths.count_values():
        ids = table.id[order[file_paths.to_mask(file_path.__eq__)[order]]]
        index_by_id = {ids[i].decode(): i for i in np.flatnonzero(np.isin(ids, anchors)).tolist()}
        for gap in gaps:
            start = index_by_id.get(gap.previous_id) if gap.previous_id else -1
            stop = index_by_id.get(gap.next_id) if gap.next_id else len(ids)
            if start is None or stop is None:
                continue
            # A gap that knows its games, or their number between two others, closes as they arrive.
            is_between = gap.previous_id and gap.next_id and gap.game_count < _UNKNOWN_GAME_COUNT
            is_filled = stop - start > 1 and not (gap.game_keys or is_between)
            is_same_file = gap.file_path == file_path or (not gap.file_path and is_between)
            resolved += [gap.key] * bool(is_same_file or is_filled)
    return resolved
