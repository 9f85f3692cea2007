"""Build the engine's knockout from the games that are known. Players are numbered by seed.

Each side holds the best seed of its part of the bracket, so pairing the best with the worst at each
stage gives the standard bracket, and continues any other one.
"""

from typing import NamedTuple

import numpy as np

from streaks.analysis.forecast.event_games import EventGames
from streaks.core.errors import InputError
from streaks.core.outcome import Outcome
from streaks.engines.tournaments.knockout import Knockout


class _Side(NamedTuple):
    """`node` is a player or a pending match, as in `Knockout.sides`. It has passed `stage`."""

    seed: int
    stage: int
    node: int


class _Match(NamedTuple):
    first: int
    second: int
    stage: int
    game_count: int
    lead: int = 0
    next_color: int = 0


def build_knockout(games: EventGames, game_count: int) -> Knockout:
    player_count, met = len(games.names), games.group_matches()
    stage_count = (player_count - 1).bit_length()
    byes = _find_byes(player_count, list(met))
    sides = {player: _Side(player, int(player in byes), player) for player in range(player_count)}
    scores, last_stage = np.zeros(player_count, np.int32), np.zeros(player_count, np.int64)
    matches: list[_Match] = []
    undecided: list[_Side] = []
    for order, ((first, second), rows) in enumerate(met.items()):
        if first not in sides and second not in sides:
            continue  # a match for third place
        if first not in sides or second not in sides:
            raise InputError(
                f"{games.names[first]} meets {games.names[second]} after one of them left the "
                "event, which a knockout does not allow. Check `system`."
            )
        pair = sides.pop(first), sides.pop(second)
        seed, stage = min(side.seed for side in pair), max(side.stage for side in pair) + 1
        points, next_color = _get_points(games, rows, first)
        scores[first] += sum(points[:game_count])
        scores[second] += sum(Outcome.WIN - value for value in points[:game_count])
        lead, remaining_count = 2 * (sum(points) - len(points)), max(game_count - len(points), 0)
        winner = _find_advancing_player(list(met)[order + 1 :], first, second, set(sides))
        # Tie-break games come in pairs, unless a later round shows that the match is over.
        is_latest = games.round_number[rows[-1]] == games.last_round
        if is_latest and game_count % 2 == 0 and len(points) % 2:
            remaining_count = max(remaining_count, 1)
        if winner is None and lead and not remaining_count:
            winner = first if lead > 0 else second
        if winner is None:
            undecided.append(_Side(seed, stage, player_count + len(matches)))
            matches.append(_Match(first, second, stage, remaining_count, lead, next_color))
        else:
            sides[winner], last_stage[first + second - winner] = _Side(seed, stage, winner), stage
    champion = _pair_stages([*sides.values(), *undecided], matches, player_count, game_count)
    if champion.stage >= 2 * stage_count:
        raise InputError(f"The games form {champion.stage} stages, too many for a knockout.")
    if champion.node < player_count:
        last_stage[champion.node] = max(stage_count, champion.stage) + 1
    columns = np.array(matches, np.int64).reshape(-1, len(_Match._fields))
    stages, game_counts, leads, colors = columns[:, 2:].T.copy()
    return Knockout(columns[:, :2].copy(), stages, game_counts, leads, colors, scores, last_stage)


def _find_byes(player_count: int, pairs: list[tuple[int, int]]) -> set[int]:
    """Return the best seeds among the players who are not known to play in the first stage."""
    bye_count = (1 << (player_count - 1).bit_length()) - player_count
    first_stage = {player for pair in pairs[: (player_count - bye_count) // 2] for player in pair}
    return set([player for player in range(player_count) if player not in first_stage][:bye_count])


def _get_points(games: EventGames, rows: list[int], player: int) -> tuple[list[int], int]:
    """Return `player`'s half points in each finished game of `rows`, and the next color."""
    points: list[int] = []
    next_color = 0
    for row in rows:
        color, outcome = 1 if games.players[row, 0] == player else -1, int(games.outcome[row])
        if not games.is_finished[row]:
            return points, color
        points.append(outcome if color > 0 else Outcome.WIN - outcome)
        next_color = -color
    return points, next_color


def _find_advancing_player(
    later_pairs: list[tuple[int, int]], first: int, second: int, remaining: set[int]
) -> int | None:
    """A later match shows who went through, unless both play on, as semi-finalists may."""
    advancing = {
        player
        for pair in later_pairs
        for player, opponent in (pair, pair[::-1])
        if player in (first, second) and opponent in remaining
    }
    return advancing.pop() if len(advancing) == 1 else None


def _pair_stages(
    sides: list[_Side], matches: list[_Match], player_count: int, game_count: int
) -> _Side:
    """Append the matches that are not yet paired to `matches`, and return the champion."""
    while len(sides) > 1:
        stage = min(side.stage for side in sides)
        waiting = sorted(side for side in sides if side.stage == stage)
        sides = [side for side in sides if side.stage > stage]
        if len(waiting) % 2:
            sides.append(waiting.pop(0)._replace(stage=stage + 1))
        for index in range(len(waiting) // 2):
            first, second = waiting[index], waiting[-1 - index]
            sides.append(_Side(first.seed, stage + 1, player_count + len(matches)))
            matches.append(_Match(first.node, second.node, stage + 1, game_count))
    return sides[0]
