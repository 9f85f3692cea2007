"""A game in Lichess's JSON."""

from typing import Any

from streaks.core import values
from streaks.core.dates import format_unix_time
from streaks.core.text import sanitize_text
from streaks.data.game import UNPLAYED, Game
from streaks.readers.batch import GameParseError
from streaks.readers.tags.sites import normalize_variant

IN_PLAY_STATUSES = ("created", "started")

_SCORE_BY_WINNER = {"white": 1.0, "black": 0.0}
DRAW_STATUSES = {
    *("draw", "stalemate", "insufficientMaterialClaim", "outoftime", "timeout", "variantEnd")
}
_TERMINATION_BY_STATUS = {
    "mate": "checkmate",
    "resign": "resignation",
    "stalemate": "stalemate",
    "insufficientMaterialClaim": "insufficient material",
    "outoftime": "timeout",
    "timeout": "abandoned",  # the opponent left the game
    "noStart": UNPLAYED,
    "cheat": "rules infraction",
    "draw": "normal",
}
_EVENT_KEYS = ("arenaTour", "swissTour", "tournament", "swiss")


def parse_lichess_game(game: dict[str, Any]) -> Game:
    """Return the game from White's side."""
    white, black = game["players"]["white"], game["players"]["black"]
    if clock := game.get("clock"):
        time_control = f"{clock['initial']}+{clock['increment']}"
    else:
        time_control = f"{game['daysPerTurn']} days per move" if "daysPerTurn" in game else ""
    event = next((game[key] for key in _EVENT_KEYS if key in game), "")
    event = event if isinstance(event, dict) else {"id": event}
    return Game(
        id=sanitize_text(game["id"]),
        ended_at=format_unix_time(game["lastMoveAt"] // 1000),
        result=_parse_result(game["status"], game.get("winner")),
        player=_get_name(white),
        rating=values.parse_rating(white.get("rating")),
        opponent=_get_name(black),
        opponent_rating=values.parse_rating(black.get("rating")),
        rated=bool(game["rated"]),
        variant=normalize_variant(game["variant"], is_casual=not game["rated"]),
        time_class=sanitize_text(game["speed"]).lower().replace("correspondence", "daily"),
        time_control=values.normalize_time_control(sanitize_text(time_control)),
        tournament=not game.keys().isdisjoint(_EVENT_KEYS),
        exhibition=game.get("source") == "simul",
        event=sanitize_text(event.get("name") or ""),
        event_id=sanitize_text(event.get("id") or ""),
        termination=_TERMINATION_BY_STATUS.get(game["status"], "other"),
        ply_count=len(game["moves"].split()) if "moves" in game else None,
    )


def _parse_result(status: str, winner: str | None) -> float | None:
    if status in (*IN_PLAY_STATUSES, "aborted") or (status == "noStart" and not winner):
        return None
    if winner in _SCORE_BY_WINNER:
        return _SCORE_BY_WINNER[winner]
    if winner is None and status in DRAW_STATUSES:
        return 0.5
    raise GameParseError(f"the status {status!r:.30} with the winner {winner!r:.30} is no result")


def _get_name(side: dict[str, Any]) -> str:
    if "user" in side:
        return sanitize_text(side["user"].get("name") or side["user"]["id"])
    # A space keeps these apart from every real account.
    if "aiLevel" in side:
        return sanitize_text(f"Computer level {side['aiLevel']}")
    return "Anonymous player"
