"""Build the engine's Swiss or round robin from the games that are known."""

from itertools import combinations

import numpy as np

from streaks.analysis.forecast.event_games import NO_PLAYER, EventGames
from streaks.core.arrays import FloatArray
from streaks.core.errors import InputError
from streaks.core.outcome import Outcome
from streaks.data.game_table import UNKNOWN
from streaks.engines.tournaments.crosstable import ABSENT, BYE, UNDECIDED, Crosstable
from streaks.engines.tournaments.round_robin import RoundRobin
from streaks.engines.tournaments.swiss import Swiss


def build_swiss(games: EventGames, withdrawal: FloatArray) -> Swiss:
    """A player who is absent from the last paired round has withdrawn."""
    round_count, last_round = len(withdrawal), games.last_round
    if last_round > round_count:
        raise InputError(
            f"`rounds` is {round_count}, but the event has games of round {last_round}."
        )
    if (games.round_number[games.is_pairing] < 1).any():
        raise InputError("A Swiss needs the Round of every game, and some games have none.")
    crosstable = Crosstable.create_empty(round_count, len(games.names))
    is_scheduled = (games.round_number >= 1) & (games.round_number <= round_count)
    games = games.select_rows(is_scheduled & (games.is_pairing | games.is_finished))
    for players, outcome, round_number in zip(
        games.players.tolist(), games.outcome.tolist(), games.round_number.tolist(), strict=True
    ):
        for player, opponent, color in (*players, 1), (*players[::-1], -1):
            if player == NO_PLAYER:
                continue
            if crosstable.opponents[round_number - 1, player] != ABSENT:
                raise InputError(
                    f"{games.names[player]} has two games in round {round_number}, which a Swiss "
                    "does not allow. Check `system` and `event`."
                )
            _set_cell(crosstable, round_number - 1, player, opponent, color, outcome)
    is_active = (
        crosstable.opponents[last_round - 1] != ABSENT if last_round else np.ones(len(games.names))
    )
    return Swiss(crosstable, last_round, is_active.astype(np.int32), withdrawal)


def build_round_robin(games: EventGames, game_count: int) -> RoundRobin:
    """A pair's games beyond `game_count` are play-offs, and are ignored.

    Colors alternate within a pair, and a game whose colors that leaves open has no advantage.
    """
    player_count, matches = len(games.names), games.group_matches()
    crosstable = Crosstable.create_empty(game_count * (player_count - 1), player_count)
    remaining = []
    for first, second in combinations(range(player_count), 2):
        rows = matches.get((first, second), [])
        color = -1
        for index in range(game_count):
            color, outcome = -color, UNKNOWN
            if index < len(rows):
                color = 1 if games.players[rows[index], 0] == first else -1
                outcome = int(games.outcome[rows[index]])
            first_row, second_row = game_count * (second - 1) + index, game_count * first + index
            _set_cell(crosstable, first_row, first, second, color, outcome)
            _set_cell(crosstable, second_row, second, first, -color, outcome)
            if outcome == UNKNOWN:
                sides = [(first, first_row), (second, second_row)][::color]
                has_color = bool(rows) or index < game_count - game_count % 2
                remaining.append([*np.transpose(sides).ravel(), has_color])
    return RoundRobin(crosstable, np.array(remaining, np.int64).reshape(-1, 5))


def _set_cell(
    crosstable: Crosstable, row: int, player: int, opponent: int, color: int, white_outcome: int
) -> None:
    points = white_outcome if color > 0 else Outcome.WIN - white_outcome
    crosstable.points[row, player] = UNDECIDED if white_outcome == UNKNOWN else points
    crosstable.opponents[row, player] = BYE if opponent == NO_PLAYER else opponent
    crosstable.colors[row, player] = 0 if opponent == NO_PLAYER else color


def reopen_last_round(swiss: Swiss) -> Swiss:
    """Pair, in the last paired round, the players who had a game in the one before and lack one."""
    last_round = swiss.paired_round_count
    is_active = swiss.is_active | (swiss.crosstable.opponents[max(last_round - 2, 0)] != ABSENT)
    return swiss._replace(paired_round_count=last_round - 1, is_active=is_active)
