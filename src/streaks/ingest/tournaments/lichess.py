"""Download a Lichess arena, Swiss or broadcast. Each is one stream, which cannot be resumed."""

import contextlib
import re
from collections import Counter, defaultdict
from typing import Any

from streaks.clients.tournaments import TournamentClient
from streaks.core.errors import InputError
from streaks.data.rounds import MAX_ROUND_COUNT
from streaks.ingest.tournaments.pgn_text import NOT_OVER, PgnGame, Snapshot, split_games
from streaks.readers.trf import TrfGame, parse_trf

_ENDING = re.compile(r"(1-0|0-1|1/2-1/2|\*)\Z")
_ROUND_NAME = re.compile(r"(?i)\b(?:round|game)[ -](\d{1,3})\b")
_CUT_SHORT = "Lichess did not send every game."


def download_lichess(client: TournamentClient) -> Snapshot:
    settings, address = client.get_lichess_settings(), client.address
    games = split_games(client.get_lichess_pgn())
    if "broadcast" in address.kind:
        return _build_broadcast(games, settings, address.id)
    is_cut_short = bool(games) and not _ENDING.search(games[-1].movetext)
    url = f"https://lichess.org/{'swiss' if address.kind == 'swiss' else 'tournament'}/{address.id}"
    games = [game.set_tags(Tournament=url) for game in games[: len(games) - is_cut_short]]
    if address.kind == "swiss":
        snapshot = _build_swiss(games, settings, client.get_swiss_trf())
    else:
        is_finished = settings.get("isFinished", not settings)
        snapshot = Snapshot(_number_rounds(games[::-1]), problem="" if is_finished else NOT_OVER)
    is_lacking = is_cut_short or not games
    return snapshot._replace(problem=snapshot.problem or _CUT_SHORT) if is_lacking else snapshot


def _get_names(game: PgnGame) -> tuple[str, str]:
    return game.tags.get("White", "").casefold(), game.tags.get("Black", "").casefold()


def _number_rounds(games: list[PgnGame], is_simultaneous: bool = False) -> list[PgnGame]:
    """Put each game one round after the later of its players' previous games.

    Where rounds are `is_simultaneous`, a game is also in no earlier round than the one before it.
    """
    last_rounds: Counter[str] = Counter()
    numbered, round_number = [], 0
    for game in games:
        white, black = _get_names(game)
        earliest = round_number if is_simultaneous else 0
        round_number = max(earliest, last_rounds[white] + 1, last_rounds[black] + 1)
        last_rounds[white] = last_rounds[black] = round_number
        numbered.append(game.set_tags(Round=str(round_number)))
    return numbered


def _build_swiss(games: list[PgnGame], settings: dict[str, Any], trf: str) -> Snapshot:
    """The games come by round, but only the TRF numbers the rounds and shows what is missing."""
    pairings: list[TrfGame] = []
    with contextlib.suppress(InputError):
        pairings = [pairing for pairing in parse_trf(trf).games if pairing.is_pairing]
    unmatched: dict[tuple[str, str], list[TrfGame]] = defaultdict(list)
    for pairing in pairings:
        unmatched[pairing.white.casefold(), pairing.black.casefold()].append(pairing)
    numbered = []
    for game in _number_rounds(games, is_simultaneous=True):
        matches = unmatched[_get_names(game)]
        numbered.append(game.set_tags(Round=matches.pop(0).round) if matches else game)
    missing = {int(p.round) for rest in unmatched.values() for p in rest if not p.termination}
    missing |= {game.round_number for game in numbered if game.is_unfinished}
    last_round = max([*missing, *(game.round_number for game in numbered)], default=0)
    problem = _CUT_SHORT if missing else ""
    if settings.get("status", "finished") == "finished":
        # A Swiss ends early when no pairing is left, so its settings may promise more rounds.
        current_round = settings.get("round")
        round_count = current_round if isinstance(current_round, int) and not pairings else 0
    else:
        round_count, problem = settings.get("nbRounds", 0), NOT_OVER
    round_count = max(
        last_round, min(round_count, MAX_ROUND_COUNT) if isinstance(round_count, int) else 0
    )
    missing |= set(range(last_round + 1, round_count + 1))
    problem = problem or (_CUT_SHORT if missing else "")
    return Snapshot(numbered, round_count, "swiss", tuple(sorted(missing)), problem)


def _build_broadcast(games: list[PgnGame], settings: dict[str, Any], broadcast_id: str) -> Snapshot:
    """The organizer's tags vary, so give all games one Event, and a Round where one is lacking."""
    events = {game.tags.get("Event", "?") for game in games}
    names = [game.tags["BroadcastName"] for game in games if game.tags.get("BroadcastName")]
    is_uniform = len(events) == 1 and "?" not in events
    event = (
        names[0] if names else events.pop() if is_uniform else f"Lichess broadcast {broadcast_id}"
    )
    numbered = []
    for game, estimate in zip(games, _number_rounds(games, is_simultaneous=True), strict=True):
        hints = " ".join(game.tags.get(name, "") for name in ("StudyName", "GameURL", "Event"))
        named = _ROUND_NAME.search(hints)
        label = (
            game.tags["Round"]
            if game.round_number
            else named[1]
            if named
            else estimate.tags["Round"]
        )
        numbered.append(game.set_tags(Event=event, Round=label))
    rounds = settings.get("rounds")
    is_running = isinstance(rounds, list) and any(
        isinstance(item, dict) and not (item.get("finished") or item.get("finishedAt"))
        for item in rounds
    )
    return Snapshot(numbered, problem=NOT_OVER if is_running or not games else "")
