"""How far an event has got: whether its last round is still in play, and who has left or is out."""

from typing import NamedTuple

import numpy as np

from streaks.analysis.forecast.event_games import EventGames
from streaks.analysis.forecast.formats import EventFormat
from streaks.core.arrays import BoolArray
from streaks.core.outcome import Outcome
from streaks.engines.tournaments.crosstable import ABSENT, UNDECIDED
from streaks.engines.tournaments.knockout import Knockout
from streaks.engines.tournaments.round_robin import RoundRobin
from streaks.engines.tournaments.swiss import Swiss

# More absences than these are not withdrawals, but games whose results the files still lack.
_MAX_ABSENT_COUNT, _MAX_ABSENT_FRACTION, _MAX_ABSENT_LEADER_FRACTION = 3, 0.25, 0.1


class EventProgress(NamedTuple):
    """`ignored_game_count` are a round robin's games beyond its length, taken for play-offs.

    `may_lack_byes` marks a knockout's first round, whose games do not name the players with byes.
    """

    is_round_in_play: bool
    is_finished: bool
    withdrawn_count: int = 0
    ignored_game_count: int = 0
    may_lack_byes: bool = False


def has_remaining_games(games: EventGames, event_format: EventFormat) -> bool:
    """Judge by the pairings alone, among the players who have any."""
    player_count, matches = len(games.names), games.group_matches()
    if not games.is_finished[games.is_pairing].all():
        return True
    if event_format.system == "swiss":
        return games.last_round < event_format.rounds
    if event_format.system == "knockout":
        return (
            len(matches) < player_count - 1 or min(map(len, matches.values())) < event_format.games
        )
    played_count = sum(min(len(rows), event_format.games) for rows in matches.values())
    return played_count < event_format.games * player_count * (player_count - 1) // 2


def is_last_round_partial(swiss: Swiss) -> bool:
    """Return whether too many players, or too many leaders, lack a game to have all withdrawn."""
    last_round, crosstable = swiss.paired_round_count, swiss.crosstable
    if (
        last_round < 2
        or (
            crosstable.points[last_round - 1][crosstable.opponents[last_round - 1] >= 0]
            == UNDECIDED
        ).any()
    ):
        return False  # A file that lists running games has all pairings.
    was_present, is_present = crosstable.opponents[last_round - 2 : last_round] != ABSENT
    scores = np.maximum(crosstable.points[: last_round - 1], 0).sum(axis=0)
    is_leader = (scores >= scores.max() - 1) & (crosstable.points[last_round - 2] > Outcome.LOSS)
    absent_count, absent_leader_count = (
        int((mask & ~is_present).sum()) for mask in (was_present, is_leader)
    )
    return bool(
        absent_count > max(_MAX_ABSENT_COUNT, _MAX_ABSENT_FRACTION * was_present.sum())
        or absent_leader_count > max(1, _MAX_ABSENT_LEADER_FRACTION * is_leader.sum())
    )


def assess_progress(
    tournament: Swiss | RoundRobin | Knockout, games: EventGames, has_entry_list: bool
) -> tuple[EventProgress, BoolArray]:
    """Also mark the players who can no longer reach first place."""
    in_last_round = games.is_pairing & (games.round_number == games.last_round)
    is_in_play = not games.is_finished[in_last_round].all()
    if isinstance(tournament, Knockout):
        is_finished = not len(tournament.sides)
        is_out = tournament.last_stage > 0
        is_out[tournament.last_stage.argmax()] &= not is_finished
        is_first_stage = len(games.names) == 2 * len(games.group_matches()) > 2
        return EventProgress(
            is_in_play, is_finished, may_lack_byes=is_first_stage and not has_entry_list
        ), is_out
    crosstable = tournament.crosstable
    is_open, withdrawn_count, ignored_count = crosstable.points == UNDECIDED, 0, 0
    if isinstance(tournament, Swiss):
        is_unpaired = (np.arange(len(is_open)) >= tournament.paired_round_count)[:, None]
        is_open &= (crosstable.opponents != ABSENT) | (is_unpaired & (tournament.is_active > 0))
        is_in_play |= tournament.paired_round_count < games.last_round
        withdrawn_count = int(np.count_nonzero(tournament.is_active == 0))
    else:
        is_in_play |= bool(is_open.any() and 0 < in_last_round.sum() < len(games.names) // 2)
        ignored_count = int((games.is_pairing & games.is_finished).sum() - (~is_open).sum() // 2)
    is_out = crosstable.scores + Outcome.WIN * is_open.sum(axis=0) < crosstable.scores.max()
    return EventProgress(is_in_play, not is_open.any(), withdrawn_count, ignored_count), is_out
