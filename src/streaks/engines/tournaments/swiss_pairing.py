"""A simplified Dutch pairing. Players are numbered by decreasing rating.

The upper half of each score group meets its lower half, and odd players float down. No two players
meet twice, and opposite color preferences are matched where an opponent nearby has one.
"""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import Int32Array
from streaks.engines.compilation import mark_inlined
from streaks.engines.tournaments.crosstable import ABSENT, BYE

_COLOR_SEARCH_LENGTH = 4


class SwissState(NamedTuple):
    """int32 arrays of one value for each player, except `opponents` (players, rounds).

    `score` is in half points. `color_balance` is 4 * (Whites - Blacks) + 1 after White or - 1 after
    Black: the player with the lower value takes White. `order`, `group` and `score_counts`
    (2 * rounds + 2) are scratch space.
    """

    opponents: Int32Array
    score: Int32Array
    color_balance: Int32Array
    is_active: Int32Array
    order: Int32Array
    group: Int32Array
    score_counts: Int32Array


def allocate_swiss_state(player_count: int, round_count: int) -> SwissState:
    score, color_balance, is_active, order, group = np.zeros((5, player_count), np.int32)
    opponents = np.zeros((player_count, round_count), np.int32)
    score_counts = np.zeros(2 * round_count + 2, np.int32)
    return SwissState(opponents, score, color_balance, is_active, order, group, score_counts)


@mark_inlined
def _has_met(opponents: Int32Array, round_index: int, player: int, opponent: int) -> bool:
    has_met = False
    for earlier_round in range(round_index):
        has_met |= opponents[player, earlier_round] == opponent
    return has_met


@mark_inlined
def _set_pair(opponents: Int32Array, round_index: int, first: int, second: int) -> None:
    opponents[first, round_index], opponents[second, round_index] = second, first


@mark_inlined
def _sort_by_score(state: SwissState, round_index: int) -> int:
    """Write the players to be paired to `order`, by score, then rating. Return their count."""
    counts, is_waiting = state.score_counts, state.group
    for score in range(len(counts)):
        counts[score] = 0
    for player in range(len(state.score)):
        is_waiting[player] = state.is_active[player] & (
            state.opponents[player, round_index] == ABSENT
        )
        counts[state.score[player]] += is_waiting[player]
    active_count = 0
    for score in range(len(counts) - 1, -1, -1):
        counts[score], active_count = active_count, active_count + counts[score]
    for player in range(len(state.score)):
        if is_waiting[player]:
            state.order[counts[state.score[player]]] = player
            counts[state.score[player]] += 1
    return active_count


@mark_inlined
def _pair_with_first(
    state: SwissState, round_index: int, player: int, candidates: Int32Array, search_length: int
) -> bool:
    """Pair `player` with an unpaired candidate not yet met. Return whether there was one.

    Prefer the first of `search_length` such candidates who is due the other color.
    """
    opponent = ABSENT
    for index in range(len(candidates)):
        candidate = candidates[index]
        if state.opponents[candidate, round_index] != ABSENT or candidate == player:
            continue
        is_color_match = state.color_balance[player] * state.color_balance[candidate] <= 0
        if (is_color_match or opponent == ABSENT) and not _has_met(
            state.opponents, round_index, player, candidate
        ):
            opponent = candidate
            if is_color_match:
                break
        search_length -= 1
        if search_length <= 0 and opponent != ABSENT:
            break
    if opponent != ABSENT:
        _set_pair(state.opponents, round_index, player, opponent)
    return bool(opponent != ABSENT)


@mark_inlined
def _exchange_opponents(
    state: SwissState, round_index: int, player: int, order: Int32Array
) -> None:
    """Split the lowest pair whose members can meet `player` and another unpaired player."""
    opponents = state.opponents
    for index in range(len(order) - 1, -1, -1):
        first = order[index]
        second = opponents[first, round_index]
        if second < 0 or _has_met(opponents, round_index, player, first):
            continue
        _set_pair(opponents, round_index, player, first)
        if _pair_with_first(state, round_index, second, order, 1):
            return
        _set_pair(opponents, round_index, first, second)
        opponents[player, round_index] = ABSENT
    opponents[player, round_index] = BYE


@mark_inlined
def pair_round(state: SwissState, round_index: int) -> None:
    """Fill `opponents[:, round_index]` for the active players for whom it is ABSENT."""
    opponents, group = state.opponents, state.group
    order = state.order[: _sort_by_score(state, round_index)]
    if len(order) % 2:
        index = len(order) - 1
        while index > 0 and _has_met(opponents, round_index, order[index], BYE):
            index -= 1
        opponents[order[index], round_index] = BYE
    start = 0
    while start < len(order):
        stop, size = start, 0
        while stop < len(order) and state.score[order[stop]] == state.score[order[start]]:
            group[size] = order[stop]
            size += opponents[order[stop], round_index] == ABSENT
            stop += 1
        lower = size // 2
        for index in range(size // 2):
            while lower < size and opponents[group[lower], round_index] != ABSENT:
                lower += 1
            _pair_with_first(
                state, round_index, group[index], group[lower:size], _COLOR_SEARCH_LENGTH
            )
        # The rest meet one another if they can, and otherwise float down.
        for index in range(start, stop):
            player = order[index]
            if opponents[player, round_index] == ABSENT and not _pair_with_first(
                state, round_index, player, order[index + 1 :], 1
            ):
                _exchange_opponents(state, round_index, player, order)
        start = stop
