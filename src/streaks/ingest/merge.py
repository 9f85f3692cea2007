"""Add games to a stored history, combining each with any copy that it already has."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from streaks.core.arrays import BytesArray, Int8Array, IntArray
from streaks.data.categorical import Categorical, find_next_marked, group_rows
from streaks.data.game import Game
from streaks.data.game_table import BLACK, WHITE, GameTable, SourcePriority
from streaks.data.timestamps import NO_TIME
from streaks.ingest.deduplication import combine_duplicates, group_duplicates
from streaks.ingest.duplicate_matching import STORED
from streaks.storage.database import Store
from streaks.storage.histories import HistoryKey


class MergeResult(NamedTuple):
    """`stored_ids` has, for each incoming row, the id under which its game is stored."""

    new_count: int
    stored_ids: BytesArray
    corrected_count: int = 0


class FetchedGame(NamedTuple):
    """`game` is from White's side, and `color` is the player's. `sequence` breaks ties of time."""

    game: Game
    color: int
    sequence: int


def merge_fetched_games(store: Store, key: HistoryKey, games: Sequence[FetchedGame]) -> None:
    table = GameTable.from_games([row.game for row in games], SourcePriority.FETCHED)
    table = table.replace(sequence=np.array([row.sequence for row in games], np.int64))
    merge_games(store, key, table, np.array([row.color for row in games], np.int8), None)


def merge_games(
    store: Store, key: HistoryKey, table: GameTable, color: Int8Array, source: IntArray | None
) -> MergeResult:
    """Save games that come oldest first, and make the history the default.

    `source` numbers each game's file. It is None for fetched games, which keep their `sequence`.
    """
    store.histories.set_default(key)
    if not len(table):
        return MergeResult(0, table.id)
    stored, stored_color = store.games.load(key, table.id if source is None else None)
    stored_count = len(stored)
    is_own_side = color[:, None] == [WHITE, BLACK]
    own_name = Categorical(np.zeros_like(table.players.codes), [key.player])
    table = table.replace(players=table.players.replace_rows(is_own_side, own_name))
    both = GameTable.concatenate([stored, table] if stored_count else [table])
    sources = np.append(
        np.full(stored_count, STORED), np.zeros(len(table), int) if source is None else source
    )

    group = group_duplicates(both, sources)
    merged, best = combine_duplicates(both, group)
    is_changed = np.zeros(len(merged), bool)
    is_changed[group[stored_count:]] = True
    if source is not None:
        sequence = _interleave_sequences(stored, group, table.declared_time != NO_TIME)
        sequence = np.where(merged.priority == SourcePriority.FETCHED, merged.sequence, sequence)
        is_changed |= sequence != merged.sequence
        merged = merged.replace(sequence=sequence)
    merged_color = np.append(stored_color, color)[best]
    store.games.delete(key, stored.id[stored.id != merged.id[group[:stored_count]]])
    rows = slice(None) if is_changed.all() else is_changed
    store.games.save(
        key, merged[rows], merged_color[rows], source is not None and bool(is_changed.all())
    )
    corrected_count = int((stored.outcome != merged.outcome[group[:stored_count]]).sum())
    return MergeResult(len(merged) - stored_count, merged.id[group[stored_count:]], corrected_count)


def _interleave_sequences(stored: GameTable, group: IntArray, is_declared: np.ndarray) -> IntArray:
    """Return each group's rank in source order. `group` has the stored rows, then the incoming.

    A new game goes before the stored game that follows it in its file.
    """
    stored_group, incoming_group = group[: len(stored)], group[len(stored) :]
    first_rows = np.sort(group_rows(incoming_group)[1])
    incoming_group, group_count = incoming_group[first_rows], group.max(initial=-1) + 1
    position = np.full(group_count, len(stored))
    position[stored_group[np.lexsort((stored.id, stored.sequence))]] = np.arange(len(stored))
    is_stored = position < len(stored)

    following = find_next_marked(is_stored[incoming_group])
    position[incoming_group] = np.append(position[incoming_group], len(stored))[following]
    file_index = np.zeros(group_count, np.int64)
    file_index[incoming_group] = np.arange(len(incoming_group))
    rank = np.argsort(np.lexsort((file_index, is_stored, position)))
    declared = incoming_group[is_declared[first_rows]]
    rank[declared] = np.sort(rank[declared])
    return rank
