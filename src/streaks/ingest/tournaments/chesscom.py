"""Download a chess.com tournament, one round at a time."""

import contextlib
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from streaks.clients.http import ServiceBlockedError, ServiceConnectionError
from streaks.clients.tournaments import TournamentClient
from streaks.core.errors import ServiceError
from streaks.core.options import System
from streaks.core.progress import Progress, logger
from streaks.data.rounds import MAX_ROUND_COUNT
from streaks.ingest.tournaments.pgn_text import (
    NOT_OVER,
    PgnGame,
    Snapshot,
    read_missing_rounds,
    split_games,
)
from streaks.readers.json.chesscom import parse_result_codes

_RESULT_TEXTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1", None: "*"}
_PARSE_ERRORS = (AttributeError, LookupError, TypeError, ValueError, OverflowError, OSError)


def download_chesscom(
    client: TournamentClient, saved: list[PgnGame], progress: Progress
) -> Iterator[Snapshot]:
    """Yield a snapshot after each round. Only the rounds that `saved` lacks are requested."""
    document = client.get_chesscom_settings()
    try:
        settings, listed_count = document.get("settings", {}), len(document.get("rounds", ()))
        round_count = min(max(int(settings.get("total_rounds", 0)), listed_count), MAX_ROUND_COUNT)
        is_swiss = settings.get("type") == "swiss"
    except _PARSE_ERRORS as error:
        raise ServiceError(
            "chess.com sent settings that cannot be read. Try again later."
        ) from error
    is_finished = document.get("status") == "finished"
    event_tags = {
        "Event": str(document.get("name", client.address.id)),
        "Tournament": f"https://www.chess.com/tournament/{'live/' * is_swiss}{client.address.id}",
    }
    games = {game.tags.get("Link"): game for game in saved}
    whole_rounds = {game.round_number for game in saved} - read_missing_rounds(saved)
    missing = set(range(1, round_count + 1)) - whole_rounds
    problem = "chess.com did not send them." if is_finished else NOT_OVER

    system: System | None = "swiss" if is_swiss else None

    def build_snapshot() -> Snapshot:
        ordered = sorted(games.values(), key=lambda game: game.round_number)
        reason = problem if missing or not games else ""
        return Snapshot(ordered, round_count, system, tuple(sorted(missing)), reason)

    last_round = round_count if is_finished else listed_count
    for round_number in sorted(missing.intersection(range(last_round + 1))):
        is_whole = is_finished or round_number < last_round
        for group_games in _download_groups(client, round_number):
            is_whole &= bool(group_games)
            for game in group_games:
                games[game.tags["Link"]] = game.set_tags(Round=str(round_number), **event_tags)
        if is_whole:
            missing.remove(round_number)
        progress(round_number, round_count)
        yield build_snapshot()
    yield build_snapshot()


def _download_groups(client: TournamentClient, round_number: int) -> Iterator[list[PgnGame]]:
    """Yield each group's games, and an empty list for whatever cannot be had."""
    groups: list[int] = []
    with _suppress_missing_data():
        groups = client.list_groups(round_number)
    if not groups:
        yield []
    for group in groups:
        games = []
        with _suppress_missing_data():
            games = list(map(_convert_game, client.get_group_games(round_number, group)))
        yield games


@contextlib.contextmanager
def _suppress_missing_data() -> Iterator[None]:
    """One group's request can fail permanently. A refusal or a network error ends all."""
    try:
        yield
    except (ServiceBlockedError, ServiceConnectionError):
        raise
    except (ServiceError, *_PARSE_ERRORS) as error:
        logger.debug("Part of a round is missing: %s", error)


def _convert_game(game: dict[str, Any]) -> PgnGame:
    """The JSON prevails over its PGN, which can be absent or name the game by another address."""
    white, black = game["white"], game["black"]
    pgn = next(iter(split_games(game.get("pgn") or "")), PgnGame({}, ""))
    tags = {"Site": "Chess.com", "Link": str(game["url"])}
    if "White" not in pgn.tags:
        ended_at = datetime.fromtimestamp(game["end_time"], UTC)
        tags |= {
            "Date": f"{ended_at:%Y.%m.%d}",
            "White": str(white["username"]),
            "Black": str(black["username"]),
            "Result": _RESULT_TEXTS[parse_result_codes(white["result"], black["result"])],
            "WhiteElo": str(white["rating"]),
            "BlackElo": str(black["rating"]),
            "TimeControl": str(game["time_control"]),
            "EndDate": f"{ended_at:%Y.%m.%d}",
            "EndTime": f"{ended_at:%H:%M:%S}",
        }
    elif pgn.movetext in _RESULT_TEXTS.values():
        tags["PlyCount"] = "0"
    if game.get("rated") is False:
        tags["Rated"] = "false"
    if game.get("rules", "chess") != "chess":
        tags["Variant"] = pgn.tags.get("Variant", str(game["rules"]))
    return pgn.set_tags(**tags)
