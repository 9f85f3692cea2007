"""Pair rows that are one game although their ids differ."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, IntArray
from streaks.core.text import normalize_event_name, normalize_player_name
from streaks.data.categorical import group_rows
from streaks.data.game_table import NO_RATING, UNKNOWN, GameTable
from streaks.data.rounds import NO_ROUND, compute_round_ranks
from streaks.data.timestamps import SECONDS_PER_DAY, TimePrecision, compute_years
from streaks.readers.pgn.movetext import HASHED_PLY_COUNT

STORED = -1  # the `source` of a row that is in the store already

_LONG_WORD = re.compile(r"\w{3,}")
_TIME_ZONE_STEP = 900
_TIME_TOLERANCE = 60


class Candidate(NamedTuple):
    row: int
    source: int
    id_rank: int
    names: tuple[str, str]
    ratings: tuple[int, int]
    outcome: int
    time: int
    precision: int
    year: int
    month_and_day: tuple[int, int]
    event: int
    place: int
    time_control: str
    round: int
    ply_count: int
    move_hash: int


def rank_ids(table: GameTable) -> IntArray:
    """0 for a fingerprint, 1 for a uuid, which chess.com's JSON replaces by a number, or 2."""
    return table.has_address * (2 - (np.strings.find(table.id, b"-") >= 0))


def mark_mixed_groups(mask: BoolArray, keys: tuple[Any, ...], label: IntArray) -> BoolArray:
    """Mark the masked rows that share their `keys` with a masked row of another `label`."""
    rows, is_mixed = np.flatnonzero(mask), np.zeros(len(mask), bool)
    group, first_rows = group_rows(*(key[rows] for key in keys))
    is_mixed[rows] = (np.bincount(group, label[rows] != label[rows][first_rows][group]) > 0)[group]
    return is_mixed


def list_candidates(table: GameTable, source: IntArray, mask: BoolArray) -> list[Candidate]:
    rows = np.flatnonzero(mask)
    table = table[rows].drop_unused_categories()
    days = table.end_time.astype("datetime64[s]").astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    month_and_day = np.column_stack([months.astype(int) % 12, (days - months).astype(int)])
    names = table.players.map(normalize_player_name)
    columns = (
        *(rows, source[rows], rank_ids(table), np.array(names.categories, object)[names.codes]),
        *(table.ratings, table.outcome, table.end_time, table.time_precision),
        *(compute_years(table.end_time), month_and_day),
        table.event.map(lambda event: normalize_event_name(event.name)).codes,
        table.event.map(lambda event: normalize_event_name(event.place)).codes,
        np.array(table.time_control.tolist(), object),
        *(compute_round_ranks(table.round), table.ply_count, table.move_hash),
    )
    values = (map(tuple, c.tolist()) if c.ndim > 1 else c.tolist() for c in columns)
    return list(map(Candidate._make, zip(*values, strict=True)))


def _pair_candidates(
    candidates: list[Candidate],
    list_keys: Callable[[Candidate], list[Hashable]],
    is_same_game: Callable[[Candidate, Candidate], bool],
    used: set[int],
) -> Iterator[tuple[int, int]]:
    """Pair each candidate with at most one earlier one, whose first key is among its keys."""
    earlier: dict[Hashable, list[Candidate]] = defaultdict(list)
    for game in candidates:
        if game.row in used:
            continue
        keys = list_keys(game)
        others = (other for key in keys for other in earlier.get(key, ()))
        if other := next((other for other in others if is_same_game(game, other)), None):
            earlier[list_keys(other)[0]].remove(other)
            used |= {game.row, other.row}
            yield game.row, other.row
        else:
            earlier[keys[0]].append(game)


def match_addresses(candidates: list[Candidate]) -> Iterator[tuple[int, int]]:
    """Pair games that have an address with copies that have a worse one or none."""

    def list_keys(game: Candidate) -> list[Hashable]:
        # A PGN with no address is dated in its reader's time zone.
        day = game.time // SECONDS_PER_DAY
        return [(game.ratings, game.outcome, day + offset) for offset in (0, -1, 1)]

    def is_compatible(game: Candidate, other: Candidate) -> bool:
        if game.id_rank == other.id_rank or game.source == other.source == STORED:
            return False
        if _is_field_different(game, other, "time_control", ""):
            return False
        shorter, longer = sorted((game.ply_count, other.ply_count))
        if shorter >= HASHED_PLY_COUNT and (
            shorter != longer or _is_field_different(game, other, "move_hash", 0)
        ):
            return False
        offset = (game.time - other.time + _TIME_TOLERANCE) % _TIME_ZONE_STEP
        are_timed = game.precision == other.precision == TimePrecision.SECOND
        # Some files give only the start time, so times contradict only together with the moves.
        are_far = (
            are_timed
            and offset > 2 * _TIME_TOLERANCE
            and _is_field_different(game, other, "move_hash", 0)
        )
        return not are_far and not _is_field_different(game, other, "round", NO_ROUND)

    def has_same_moves(game: Candidate, other: Candidate) -> bool:
        return game.names == other.names and game.move_hash == other.move_hash

    def has_same_names(game: Candidate, other: Candidate) -> bool:
        return game.names == other.names

    def has_renamed_player(game: Candidate, other: Candidate) -> bool:
        has_common_name = any(map(str.__eq__, game.names, other.names))
        return has_common_name and NO_RATING not in game.ratings and game.source != other.source

    used: set[int] = set()
    for test in has_same_moves, has_same_names, has_renamed_player:

        def is_same_game(game: Candidate, other: Candidate, test: Any = test) -> bool:
            return bool(test(game, other)) and is_compatible(game, other)

        yield from _pair_candidates(candidates, list_keys, is_same_game, used)


def match_copies(candidates: list[Candidate], is_revision: bool) -> Iterator[tuple[int, int]]:
    """Pair games with no address from different sources. `is_revision` means that they overlap."""

    def is_compatible(game: Candidate, other: Candidate) -> bool:
        return not (
            game.source == other.source
            or _is_field_different(game, other, "move_hash", 0)
            or _is_field_different(game, other, "round", NO_ROUND)
            or not _may_share_date(game, other)
        )

    def is_exact_copy(game: Candidate, other: Candidate) -> bool:
        is_equal = (game.outcome, game.ply_count) == (other.outcome, other.ply_count)
        return is_equal and is_copy(game, other)

    def is_copy(game: Candidate, other: Candidate) -> bool:
        if not is_compatible(game, other):
            return False
        # Databases truncate games, so within one event the opening is enough.
        has_same_opening = min(game.ply_count, other.ply_count) >= HASHED_PLY_COUNT
        has_same_opening &= game.move_hash == other.move_hash != 0
        is_same_opening_and_result = has_same_opening and game.outcome == other.outcome
        if game.event != other.event:
            is_same_clock = not _is_field_different(game, other, "time_control", "")
            return (
                is_same_opening_and_result and is_same_clock and game.ply_count == other.ply_count
            )
        if is_same_opening_and_result:
            return True
        is_located = game.round == other.round != NO_ROUND
        is_located |= game.move_hash == other.move_hash != 0 and game.ply_count == other.ply_count
        if game.outcome != other.outcome:
            is_later = STORED in (game.source, other.source)
            return is_later and (is_located or (is_revision and game.ply_count == other.ply_count))
        is_dated = min(game.precision, other.precision) >= TimePrecision.DAY
        has_no_moves = UNKNOWN in (game.ply_count, other.ply_count)
        return is_located or (is_dated and has_no_moves and game.ratings == other.ratings)

    def is_respelled_copy(game: Candidate, other: Candidate) -> bool:
        is_located = game.ply_count >= HASHED_PLY_COUNT or game.round != NO_ROUND
        is_located &= (
            game.event == other.event or HASHED_PLY_COUNT <= game.ply_count == other.ply_count
        )
        share_surnames = map(_share_surname, game.names, other.names)
        return (
            game.move_hash != 0
            and is_located
            and all(share_surnames)
            and is_compatible(game, other)
        )

    used: set[int] = set()
    for test in is_exact_copy, is_copy:
        yield from _pair_candidates(candidates, lambda game: [(game.names, game.year)], test, used)
    yield from _pair_candidates(
        [game for game in candidates if game.move_hash],
        lambda game: [(game.move_hash, game.outcome, game.year)],
        is_respelled_copy,
        used,
    )


def _share_surname(name: str, other: str) -> bool:
    """A database writes the surname first, and a person may write it last."""
    words, other_words = _LONG_WORD.findall(name), _LONG_WORD.findall(other)
    return name == other or any(
        first[0] in second
        for first, second in ((words, other_words), (other_words, words))
        if first
    )


def _may_share_date(game: Candidate, other: Candidate) -> bool:
    """Both games are of one year. A partial date needs the place to agree too."""
    precision = min(game.precision, other.precision)
    if precision == TimePrecision.SECOND:
        return game.time == other.time
    if precision < TimePrecision.DAY:
        is_same_month = game.month_and_day[0] == other.month_and_day[0]
        return game.place == other.place and (is_same_month or precision < TimePrecision.MONTH)
    # Release 0.1.0 stored some games with day and month swapped, and all with no move hash.
    is_migrated = any(c.source == STORED and not c.move_hash for c in (game, other))
    is_migrated &= game.move_hash != other.move_hash and game.outcome == other.outcome
    return game.month_and_day in (other.month_and_day, is_migrated and other.month_and_day[::-1])


def _is_field_different(game: Candidate, other: Candidate, name: str, unknown: object) -> bool:
    first, second = getattr(game, name), getattr(other, name)
    return bool(first != second and unknown not in (first, second))
