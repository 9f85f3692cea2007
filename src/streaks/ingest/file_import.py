"""Store one player's games from files. Nothing is stored unless every file can be read."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import Int8Array, IntArray
from streaks.core.options import ImportOrder
from streaks.core.progress import logger
from streaks.core.text import sanitize_text
from streaks.data.categorical import Categorical, find_previous_marked, group_rows
from streaks.data.game_table import UNKNOWN, GameTable
from streaks.data.ordering import count_ambiguous_positions, is_reverse_chronological
from streaks.data.timestamps import NO_TIME, TimePrecision
from streaks.ingest.file_gaps import build_file_gaps, find_resolved_gaps
from streaks.ingest.merge import merge_games
from streaks.ingest.player_games import FileGames, find_unmatched_games, may_be_player_file
from streaks.ingest.player_names import PlayerNameMatcher
from streaks.readers.batch import GameBatch
from streaks.storage.database import Store
from streaks.storage.histories import HistoryKey, HistorySummary

_MIN_SUGGESTED_SIMILARITY = 0.6


class UnreadableGame(NamedTuple):
    file: str
    line: int
    reason: str


@dataclass
class Imported:
    """The counts of an import. `read` is the sum of the next four and of `len(unreadable)`.

    `corrected` counts the duplicates that changed a stored result.
    `unmatched` counts those games of `other_players` that left a gap, by the likeliest name of the
    player in them. `near_misses` counts the games of each name that resembles the player's.
    """

    read: int = 0
    stored: int = 0
    duplicates: int = 0
    other_players: int = 0
    unfinished: int = 0
    unreadable: list[UnreadableGame] = field(default_factory=list)
    corrected: int = 0
    unplayed: int = 0
    in_file_order: int = 0
    time_class_assumed: int = 0
    unmatched: dict[str, int] = field(default_factory=dict)
    near_misses: dict[str, int] = field(default_factory=dict)
    spellings: list[str] = field(default_factory=list)
    unused_spellings: list[str] = field(default_factory=list)
    histories: list[HistorySummary] = field(default_factory=list)

    @property
    def unreadable_games(self) -> list[UnreadableGame]:
        """The name of the JSON key that lists them; the key `unreadable` is their count."""
        return self.unreadable


class _Entries(NamedTuple):
    """The player's games and the entries that leave a gap, which have a reason, oldest first."""

    batch: GameBatch
    color: Int8Array
    source: IntArray
    file_paths: Categorical[str]
    reason_by_row: dict[int, str]


def store_player_games(
    store: Store,
    files: list[FileGames],
    matcher: PlayerNameMatcher,
    read_count: int,
    order: ImportOrder,
) -> Imported:
    """Merge the games into one history for each site. `files` is emptied, to free its memory."""
    counts = Imported(read_count, near_misses=matcher.list_similar_names())
    counts.unused_spellings = matcher.list_unused_spellings()
    counts.spellings = matcher.spellings
    parts = [
        _classify_entries(games, index, matcher, order, counts) for index, games in enumerate(files)
    ]
    files.clear()
    entries = _concatenate_entries(parts)
    del parts

    is_present = entries.color != UNKNOWN
    if is_present.any():
        # An entry with no usable site belongs to that of the game before it, or of the first.
        site, sites = entries.batch.site, entries.batch.site[is_present].count_values()
        has_site = entries.batch.names.to_mask(bool).any(axis=1) & site.to_mask(sites.__contains__)
        neighbour = np.maximum(find_previous_marked(is_present), is_present.argmax())
        site = site.replace_rows(~has_site & ~is_present, site[neighbour])
        # The largest goes last, which makes it the default history.
        for name in reversed(sites):
            keys = (HistoryKey(name, spelling) for spelling in matcher.list_display_names())
            key = next(
                k
                for k in keys
                if k.player not in counts.unused_spellings or store.histories.contains(k)
            )
            key = store.histories.find(str(key)) if store.histories.contains(key) else key
            _store_site_games(
                store, key, entries, np.flatnonzero(site.to_mask(name.__eq__)), counts
            )
            store.games.refresh_cache(key)
            counts.histories.append(store.histories.summarize(key))
    counts.other_players = read_count - counts.stored - counts.duplicates - counts.unfinished
    counts.other_players -= len(counts.unreadable)
    return counts


def _classify_entries(
    games: FileGames, source: int, matcher: PlayerNameMatcher, order: ImportOrder, counts: Imported
) -> _Entries:
    batch, file_name = games.batch, sanitize_text(Path(games.name).name)
    color = matcher.find_colors(batch.names)
    is_own, reason_by_row = color != UNKNOWN, {}
    if not is_own.all() and may_be_player_file(games, matcher):
        unmatched = find_unmatched_games(batch, color, matcher)
        for row, name in unmatched.items():
            reason_by_row[row] = f'a game of "{name}" in {file_name}, line {batch.line[row]:,}'
        name_counts = Counter(unmatched.values())
        counts.unmatched = dict((Counter(counts.unmatched) + name_counts).most_common())
        for name in name_counts:
            if matcher.compute_similarity(name) >= _MIN_SUGGESTED_SIMILARITY:
                counts.near_misses.setdefault(name, counts.unmatched[name])

    is_unreadable = batch.is_unreadable & (is_own | ~batch.names.to_mask(bool).any(axis=1))
    for row in np.flatnonzero(is_unreadable).tolist():
        line = int(batch.line[row])
        counts.unreadable.append(UnreadableGame(games.name, line, batch.error.get_value(row)))
        reason_by_row[row] = f"an unreadable game in {file_name}, line {line:,}"
    is_present = is_own & (batch.table.outcome != UNKNOWN)
    counts.unfinished += int((is_own & ~is_present & ~is_unreadable).sum())

    is_kept = is_present.copy()
    is_kept[list(reason_by_row)] = True
    rows = np.flatnonzero(is_kept)
    # Only times of day overrule a declared order: a site's download may be newest first.
    is_timed = batch.table.time_precision == TimePrecision.SECOND
    is_reversed = is_reverse_chronological(batch.table, is_present & (is_timed | (order != "file")))
    if is_reversed:
        logger.info("%s lists the newest game first, so it was reversed.", games.name)
        rows = rows[::-1]
    if is_reversed or not is_kept.all():
        batch, color, is_present = batch[rows], color[rows], is_present[rows]
        missing = np.flatnonzero(~is_present).tolist()
        reason_by_row = {index: reason_by_row[rows[index]] for index in missing}
    batch = _declare_order(batch, order)
    color = np.where(is_present, color, UNKNOWN).astype(np.int8)
    file_paths = Categorical.from_constant(
        sanitize_text(str(Path(games.name).absolute())), len(batch)
    )
    return _Entries(batch, color, np.full(len(batch), source), file_paths, reason_by_row)


def _declare_order(batch: GameBatch, order: ImportOrder) -> GameBatch:
    """Give each game of a declared order a sort key that never decreases."""
    table = batch.table
    is_declared = (table.declared_time != NO_TIME) | (order == "file")
    latest_time = np.maximum.accumulate(np.where(is_declared, table.end_time, NO_TIME))
    declared_time = np.where(is_declared, np.maximum(latest_time, NO_TIME + 1), NO_TIME)
    return dataclasses.replace(batch, table=table.replace(declared_time=declared_time))


def _concatenate_entries(parts: Sequence[_Entries]) -> _Entries:
    offsets = np.cumsum([0, *(len(part.color) for part in parts)]).tolist()
    return _Entries(
        GameBatch.concatenate([part.batch for part in parts]),
        np.concatenate([part.color for part in parts]),
        np.concatenate([part.source for part in parts]),
        Categorical.concatenate([part.file_paths for part in parts]),
        {
            offset + row: reason
            for offset, part in zip(offsets, parts, strict=False)
            for row, reason in part.reason_by_row.items()
        },
    )


def _store_site_games(
    store: Store, key: HistoryKey, entries: _Entries, rows: IntArray, counts: Imported
) -> None:
    def select(table: GameTable, rows: IntArray) -> GameTable:
        return table if len(rows) == len(table) else table[rows]

    table = select(entries.batch.table, rows).replace(sequence=np.arange(len(rows)))
    is_present = entries.color[rows] != UNKNOWN
    present, games = rows[is_present], select(table, np.flatnonzero(is_present))
    source = entries.source[present]
    new_count, ids, corrected_count = merge_games(store, key, games, entries.color[present], source)

    declared = entries.batch.declared_gaps[rows]
    declared_rows = np.flatnonzero(declared.to_mask(bool) & is_present).tolist()
    reasons = {i: entries.reason_by_row[rows[i]] for i in np.flatnonzero(~is_present).tolist()}
    gaps = []
    if reasons or declared_rows:
        stored_ids = np.zeros(len(table), ids.dtype)
        stored_ids[is_present] = ids
        declared_gaps = {row: declared.get_value(row) for row in declared_rows}
        gaps = build_file_gaps(
            table.replace(id=stored_ids),
            is_present,
            reasons,
            declared_gaps,
            entries.file_paths[rows],
        )
    resolved = find_resolved_gaps(
        store.gaps.load(key), games.replace(id=ids), entries.file_paths[present]
    )
    store.gaps.update(key, resolved, gaps)

    unique = games if new_count == len(games) else games[np.sort(group_rows(ids)[1])]
    counts.stored += new_count
    counts.corrected += corrected_count
    counts.duplicates += len(games) - new_count
    counts.unplayed += int(unique.is_unplayed.sum())
    counts.time_class_assumed += int(unique.is_time_class_assumed.sum())
    if not (unique.declared_time != NO_TIME).all():
        counts.in_file_order += count_ambiguous_positions(unique)
