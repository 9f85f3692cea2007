"""Infer an event's system and length from its pairings."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from streaks.analysis.forecast.event_games import EventGames, ForecastInput
from streaks.core import limits
from streaks.core.errors import InputError
from streaks.core.options import System
from streaks.core.outcome import Outcome
from streaks.data.rounds import MAX_ROUND_COUNT

_SEMI_FINAL_COUNT = 2
_MAX_ROUND_ROBIN_SIZE = 24  # a larger event whose players have not all met is a Swiss


class EventFormat(NamedTuple):
    """`games` is the number of games in each pairing. A knockout's `rounds` are its stages."""

    system: System
    rounds: int
    games: int

    @property
    def max_game_count(self) -> int:
        """The most games of one player. An irregular bracket can have extra stages."""
        return 2 * self.rounds * self.games if self.system == "knockout" else self.rounds


def infer_format(
    source: ForecastInput,
    system: System | None,
    round_count: int | None,
    game_count: int | None,
    is_replay: bool,
) -> EventFormat:
    """Fill in what is None. In a replay, the files are taken to hold the whole event."""
    games, declaration = source.games, source.event.declaration
    given_round_count, round_count = round_count, round_count or declaration.round_count
    player_count, matches = len(games.names), games.group_matches()
    if player_count < 2:
        raise InputError(f"A forecast needs at least 2 players; the event has {player_count}.")
    limits.validate_range(
        "The number of players", player_count, 2, limits.MAX_FORECAST_PLAYER_COUNT
    )
    system = system or declaration.system or _infer_system(games, matches, round_count)
    length_counts = Counter(map(len, matches.values()))
    if system == "swiss":
        if game_count not in (None, 1):
            raise InputError(f"A Swiss has one game in each pairing, but `games` is {game_count}.")
        round_count = round_count or (games.last_round if is_replay else 0)
        if not round_count:
            raise InputError(
                "The files do not say how many rounds this Swiss has. Pass `rounds`, or "
                "`after_round` to replay a finished event."
            )
        max_count = min(limits.MAX_SWISS_ROUND_COUNT, player_count - 1 + player_count % 2)
        return EventFormat(system, limits.validate_integer("rounds", round_count, 1, max_count), 1)
    if system == "knockout":
        # Tie-breaks lengthen some matches, and those still in play are short.
        game_count = game_count or min(
            (n for n, count in length_counts.items() if count >= len(matches) / 4), default=1
        )
        return EventFormat(system, (player_count - 1).bit_length(), game_count)
    cycle_length = player_count - 1 + player_count % 2
    if round_count and round_count % cycle_length == 0:
        game_count = game_count or round_count // cycle_length
    if not game_count and player_count == 2 and not is_replay:
        raise InputError("The files do not say how long this match is. Pass `games`.")
    if given_round_count and given_round_count != (game_count or 0) * cycle_length:
        raise InputError(
            f"A round robin of {player_count} players has {cycle_length} rounds for each game of a "
            f"pairing, so `rounds` cannot be {given_round_count}. Pass `games` alone."
        )
    game_count = game_count or _count_cycles(games, matches)
    limits.validate_range("The number of rounds", game_count * cycle_length, 1, MAX_ROUND_COUNT)
    return EventFormat(system, game_count * cycle_length, game_count)


def _count_cycles(games: EventGames, matches: dict[tuple[int, int], list[int]]) -> int:
    """A rematch begins another cycle, unless it is a play-off: among those tied for first."""
    player_count, lengths = len(games.names), list(map(len, matches.values()))
    is_complete = len(matches) == player_count * (player_count - 1) // 2
    cycle_count = min(lengths) if is_complete else 0
    rows = [row for pair_rows in matches.values() for row in pair_rows[:cycle_count]]
    points = np.column_stack([games.outcome[rows], Outcome.WIN - games.outcome[rows]])
    scores = np.bincount(games.players[rows].ravel(), points.ravel(), player_count)
    replaying = [
        player
        for pair, pair_rows in matches.items()
        if len(pair_rows) > cycle_count
        for player in pair
    ]
    if is_complete and (scores[replaying] == scores.max()).all():
        return cycle_count
    return max(lengths, default=1)


def _infer_system(
    games: EventGames, matches: dict[tuple[int, int], list[int]], round_count: int | None
) -> System:
    player_count = len(games.names)
    if player_count == 2 or len(matches) == player_count * (player_count - 1) // 2:
        return "round-robin"
    has_later_stage = len({player for pair in matches for player in pair}) < 2 * len(matches)
    if has_later_stage and _is_knockout(player_count, list(matches)):
        return "knockout"
    cycle_length = player_count - 1 + player_count % 2
    if (round_count and round_count % cycle_length == 0) or games.last_round >= cycle_length:
        return "round-robin"
    has_rematches = any(len(rows) > 1 for rows in matches.values())
    if (round_count and not has_rematches) or (
        has_later_stage and player_count > _MAX_ROUND_ROBIN_SIZE
    ):
        return "swiss"
    raise InputError(
        f"The pairings of these {player_count} players do not show how the event is played. "
        "Pass `system`: round-robin, knockout or swiss."
    )


def _is_knockout(player_count: int, pairs: list[tuple[int, int]]) -> bool:
    """One player of each match never plays again, unless it is a match for third place."""
    last_match = {player: index for index, pair in enumerate(pairs) for player in pair}
    exception_count = sum(
        min(map(last_match.__getitem__, pair)) > index for index, pair in enumerate(pairs)
    )
    if exception_count:
        return (
            exception_count == _SEMI_FINAL_COUNT
            and len(pairs) == player_count > 2 * _SEMI_FINAL_COUNT
        )
    return player_count >= 2 * _SEMI_FINAL_COUNT
