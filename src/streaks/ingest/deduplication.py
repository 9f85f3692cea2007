"""Find the rows of a table that are one game, and combine them.

Rows with equal ids are one game. So are some rows with different ids: a copy that lacks the game's
address, a copy from another database, and a copy whose result was corrected.
"""

from typing import Any

import numpy as np

from streaks.core.arrays import BoolArray, IntArray
from streaks.core.text import normalize_player_name
from streaks.data.categorical import group_rows, mark_changes
from streaks.data.game_table import NO_RATING, UNKNOWN, GameTable, SourcePriority
from streaks.data.timestamps import NO_TIME, TimePrecision, compute_period_ends, compute_years
from streaks.ingest.duplicate_matching import (
    STORED,
    list_candidates,
    mark_mixed_groups,
    match_addresses,
    match_copies,
    rank_ids,
)


def group_duplicates(table: GameTable, source: IntArray) -> IntArray:
    """Return a number for each row, equal for the rows that are one game.

    `source` numbers each row's file, or is STORED. Two stored rows were compared when the later one
    arrived, so they are never paired: that would delete one more game at each save.
    """
    group, first_rows = group_rows(table.id)
    id_rank = rank_ids(table)
    # A game that a later file repeats under its own id is no other game of that file.
    is_exclusive = np.bincount(group, source != source[first_rows][group])[group] == 0
    has_new_copy = np.bincount(group, source != STORED)[group] > 0
    is_first = np.zeros(len(table), bool)
    is_first[first_rows] = True

    pairs: list[tuple[int, int]] = []
    if id_rank.min(initial=2) != id_rank.max(initial=0):
        is_candidate = is_first & (table.time_precision >= TimePrecision.DAY)
        is_candidate = mark_mixed_groups(is_candidate, (*table.ratings.T, table.outcome), id_rank)
        pairs += match_addresses(list_candidates(table, source, is_candidate))
    if len(np.unique(source[id_rank == 0])) > 1:
        is_free = is_first & is_exclusive & (id_rank == 0)
        is_free[[row for pair in pairs for row in pair]] = False
        year, names = compute_years(table.end_time), table.players.map(normalize_player_name)
        is_candidate = mark_mixed_groups(is_free, (*names.codes.T, year), source)
        has_moves = is_free & (table.move_hash != 0)
        is_candidate |= mark_mixed_groups(has_moves, (table.move_hash, year), source)
        is_revision = bool((has_new_copy & (source == STORED)).any())
        pairs += match_copies(list_candidates(table, source, is_candidate), is_revision)
    merged = np.arange(len(first_rows))
    for row, other in pairs:
        merged[group[row]] = merged[group[other]]
    return np.unique(merged[group], return_inverse=True)[1]


def combine_duplicates(table: GameTable, group: IntArray) -> tuple[GameTable, IntArray]:
    """Return one row for each group, and the index in `table` of the copy that it is based on.

    That copy has the highest priority, then the best id, and is the latest. The others supply the
    details that it lacks.
    """
    order = np.lexsort((rank_ids(table), table.priority, group))[::-1]
    best = order[mark_changes(group[order])][::-1]
    combined = table[best]
    if len(best) == len(table):
        return combined, best

    def find_donors(is_known: BoolArray) -> IntArray:
        ranked = order[np.lexsort((~is_known[order], group[order]))]
        return ranked[mark_changes(group[ranked])]

    def fill(is_known: BoolArray, *names: str) -> dict[str, Any]:
        donors = find_donors(is_known)
        return {name: getattr(table, name)[donors] for name in names}

    period_end = compute_period_ends(combined.end_time, combined.time_precision)[group]
    is_inside = (combined.end_time[group] <= table.end_time) & (table.end_time < period_end)
    is_fetched = combined.priority == SourcePriority.FETCHED
    declared_time = table.declared_time[find_donors(table.declared_time != NO_TIME)]
    is_timed = is_inside & (table.time_precision == TimePrecision.SECOND) & (rank_ids(table) > 0)
    return combined.replace(
        id=table.id[find_donors(rank_ids(table) == 2)],
        declared_time=np.where(is_fetched, NO_TIME, declared_time),
        **fill(is_timed, "end_time", "time_precision"),
        **fill((table.ratings != NO_RATING).all(axis=1), "ratings"),
        **fill(~table.is_time_class_assumed, "pool", "is_time_class_assumed"),
        **fill(table.time_control.to_mask(bool), "time_control"),
        **fill(table.event.to_mask(lambda event: event.id), "event", "is_tournament"),
        **fill(table.round.to_mask(bool), "round"),
        **fill(table.termination.to_mask(bool), "termination"),
        **fill(table.ply_count != UNKNOWN, "ply_count"),
        **fill(table.move_hash != 0, "move_hash"),
    ), best
