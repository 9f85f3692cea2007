"""Count each game of a field once, also where two files give its event other dates or names."""

import numpy as np

from streaks.core.arrays import BoolArray, IntArray
from streaks.core.text import normalize_player_name
from streaks.data.categorical import find_previous_marked, group_rows
from streaks.data.game_table import NO_RATING, UNKNOWN, GameTable
from streaks.data.rounds import MAX_ROUND_COUNT, compute_round_numbers
from streaks.data.timestamps import SECONDS_PER_DAY, compute_period_ends
from streaks.ingest.deduplication import combine_duplicates, group_duplicates

_MAX_DATE_ERROR_SECONDS = 45 * SECONDS_PER_DAY  # a TRF may date every round by the first
_MIN_SHARED_FRACTION = 0.5
_MIN_AGREEING_FRACTION = 0.9
_MIN_CONCLUSIVE_COUNT = 5  # fewer shared pairings must also agree in their ratings


def unify_events(table: GameTable, source: IntArray) -> GameTable:
    """Give one Event to two files' copies of an event, and one id to their copies of a game.

    A part is one file's games of one event. Two parts are copies if most pairings of the rounds
    that both hold are the same, with the same results.
    """
    rounds = compute_round_numbers(table.round)
    rows = np.flatnonzero((rounds >= 0) & (rounds <= MAX_ROUND_COUNT))
    if len(np.unique(source[rows])) < 2:
        return table
    part, first_rows = group_rows(source, table.identify_events().codes)
    pairing, _ = group_rows(*table.players.map(normalize_player_name).codes[rows].T, rounds[rows])
    order = np.lexsort((table.end_time[rows], pairing))
    rows, pairing = rows[order], pairing[order]
    links = np.flatnonzero((np.diff(pairing) == 0) & (np.diff(source[rows]) != 0))
    links = links[_mark_compatible(table[rows[links]], table[rows[links + 1]])]
    if not len(links):
        return table
    first, second = table[rows[links]], table[rows[links + 1]]
    linked_parts = np.sort(part[np.column_stack([rows[links], rows[links + 1]])])
    pair, pair_links = group_rows(*linked_parts.T)
    round_counts = np.zeros((len(first_rows), rounds[rows].max() + 1), np.int32)
    np.add.at(round_counts, (part[rows], rounds[rows]), 1)
    comparable_count = round_counts[linked_parts[pair_links]].min(axis=1).sum(axis=1)
    is_copy = _mark_copies(first, second, pair, comparable_count)

    # Each part takes the Event of the largest part that it is a copy of.
    sizes, parent = np.bincount(part), np.arange(len(first_rows))
    for parts in linked_parts[pair_links[is_copy]]:
        smaller, larger = sorted(parent[parts], key=sizes.__getitem__)
        parent[parent == smaller] = larger
    all_rows = np.arange(len(table))
    event_rows = np.where(parent[part] == part, all_rows, first_rows[parent[part]])
    is_repeat = np.zeros(len(rows), bool)
    is_repeat[links[is_copy[pair]] + 1] = True
    all_rows[rows] = rows[find_previous_marked(~is_repeat)]
    return table.replace(id=table.id[all_rows], event=table.event[event_rows])


def remove_duplicates(table: GameTable, source: IntArray) -> GameTable:
    """Combine only the repeated rows, which are usually few. A finished copy prevails."""
    group = group_duplicates(table, source)
    is_repeated = np.bincount(group)[group] > 1
    if not is_repeated.any():
        return table
    repeated = table[is_repeated]
    priority = np.where(repeated.outcome == UNKNOWN, -1, repeated.priority).astype(np.int8)
    _, repeated_group = np.unique(group[is_repeated], return_inverse=True)
    combined, _ = combine_duplicates(repeated.replace(priority=priority), repeated_group)
    return GameTable.concatenate([table[~is_repeated], combined])


def _mark_compatible(earlier: GameTable, later: GameTable) -> BoolArray:
    period_end = compute_period_ends(earlier.end_time, earlier.time_precision)
    are_distinct = earlier.has_address & later.has_address & (earlier.id != later.id)
    are_distinct |= (earlier.move_hash != later.move_hash) & (
        np.minimum(abs(earlier.move_hash), abs(later.move_hash)) > 0
    )
    return np.asarray(~are_distinct & (later.end_time < period_end + _MAX_DATE_ERROR_SECONDS))


def _mark_copies(
    first: GameTable, second: GameTable, pair: IntArray, comparable_count: IntArray
) -> BoolArray:
    """Mark each pair of parts, given the shared pairings and the number that could be shared."""
    has_same_result = (first.outcome == second.outcome) | (
        np.minimum(first.outcome, second.outcome) == UNKNOWN
    )
    has_same_ratings = (first.ratings == second.ratings) | (
        np.minimum(first.ratings, second.ratings) == NO_RATING
    )
    shared_count = np.bincount(pair)
    is_conclusive = shared_count >= _MIN_CONCLUSIVE_COUNT
    return np.asarray(
        (shared_count >= _MIN_SHARED_FRACTION * comparable_count)
        & (np.bincount(pair, has_same_result) >= _MIN_AGREEING_FRACTION * shared_count)
        & (is_conclusive | (np.bincount(pair, has_same_ratings.all(axis=1)) == shared_count))
    )
