"""A game in chess.com's JSON."""

import functools
import io
import re
from typing import Any

from streaks.core import values
from streaks.core.dates import format_unix_time
from streaks.core.text import sanitize_text
from streaks.data.game import Game
from streaks.data.site_rules import parse_game_url
from streaks.readers.batch import GameParseError
from streaks.readers.pgn.movetext import scan_movetext_cells
from streaks.readers.tags.results import classify_termination
from streaks.readers.tags.sites import COACH_EVENT, build_chesscom_event, normalize_variant

_DRAW_CODES = {"agreed", "repetition", "stalemate", "insufficient", "50move", "timevsinsufficient"}
_LOSS_CODES = {
    *("checkmated", "resigned", "timeout", "abandoned", "lose"),
    *("kingofthehill", "threecheck", "bughousepartnerlose"),
}
_TCN_CHARACTERS_PER_PLY = 2


def parse_result_codes(white_code: str | None, black_code: str | None) -> float | None:
    """Return White's score, or None if the game has no result."""
    codes = {white_code, black_code}
    if "win" in codes and len(codes) == 2:
        return float(white_code == "win")
    if codes & _DRAW_CODES and not codes & _LOSS_CODES:
        return 0.5
    if codes <= {None, "", *_LOSS_CODES}:
        return None
    raise GameParseError(f"the result codes {white_code!r:.30} and {black_code!r:.30} are unknown")


def parse_chesscom_game(game: dict[str, Any]) -> Game:
    """Return the game from White's side."""
    white, black, pgn = game["white"], game["black"], game.get("pgn") or ""
    header, _, movetext = pgn.partition("\n\n")
    event_tag, rated = _find_tag(header, "Event"), game.get("rated")
    address = parse_game_url(game.get("url") or _find_tag(header, "Link"))
    event = build_chesscom_event(event_tag, sanitize_text(game.get("tournament") or ""))
    codes = white.get("result"), black.get("result")
    ply_count = None
    if "tcn" in game:
        ply_count = len(game["tcn"]) // _TCN_CHARACTERS_PER_PLY
    elif movetext:
        ply_count = int(scan_movetext_cells([movetext]).ply_count[0])
    return Game(
        id=address[1] if address and event_tag != COACH_EVENT else sanitize_text(game["uuid"]),
        ended_at=format_unix_time(game["end_time"]),
        result=parse_result_codes(*codes),
        player=sanitize_text(white["username"]),
        rating=values.parse_rating(white.get("rating")),
        opponent=sanitize_text(black["username"]),
        opponent_rating=values.parse_rating(black.get("rating")),
        rated=None if rated is None else bool(rated),
        variant=normalize_variant(game["rules"]),
        time_class=sanitize_text(game["time_class"]).lower(),
        time_control=values.normalize_time_control(sanitize_text(game["time_control"])),
        tournament="tournament" in game,
        event=event.name,
        event_id=event.id,
        termination=classify_termination(codes[codes[0] == "win"] or ""),
        ply_count=ply_count,
    )


def _find_tag(header: str, name: str) -> str:
    """Parsing only the needed line is four times as fast as parsing all twenty."""
    line = re.search(rf"\[{name} .*", header)
    return _parse_tag_line(line[0], name) if line else ""


@functools.lru_cache(maxsize=1024)
def _parse_tag_line(line: str, name: str) -> str:
    import chess.pgn

    headers = chess.pgn.read_headers(io.StringIO(line))
    return sanitize_text(headers.get(name, "")) if headers else ""
