"""Lichess's profiles and its streamed export of a player's games."""

import os
import re
from collections.abc import Generator
from http import HTTPStatus
from typing import NamedTuple

from streaks.clients.http import HttpClient
from streaks.core.errors import InputError
from streaks.core.text import sanitize_text

RATE_LIMIT_PAUSE_SECONDS = 60.0


def create_http_client() -> HttpClient:
    token = os.environ.get("LICHESS_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError("LICHESS_TOKEN holds characters that no token has. Copy it again.")
    base_url = os.environ.get("STREAKS_LICHESS_URL") or "https://lichess.org"
    return HttpClient("Lichess", base_url, token, RATE_LIMIT_PAUSE_SECONDS)


class Profile(NamedTuple):
    """`game_count` counts finished games, or is None if the profile omits it."""

    name: str
    game_count: int | None


class LichessClient:
    """One player's profile and games."""

    def __init__(self, player: str) -> None:
        self._http, self._player = create_http_client(), player

    def close(self) -> None:
        self._http.close()

    def get_profile(self) -> Profile:
        response = self._http.get(f"/api/user/{self._player}")
        if response.status == HTTPStatus.NOT_FOUND:
            raise InputError(f"Lichess has no player named {self._player}. Check the spelling.")
        user = response.parse_json(None, dict)
        if user.get("disabled"):
            raise InputError(
                f"The Lichess account {self._player} is closed, so its games cannot be fetched. "
                "If you have them in a file, use streaks import."
            )
        name, counts = sanitize_text(str(user.get("username"))), user.get("count")
        game_count = counts.get("all") if isinstance(counts, dict) else None
        return Profile(
            name if name.lower() == self._player.lower() else self._player,
            game_count if isinstance(game_count, int) else None,
        )

    def stream_games(self, since: int, until: int | None) -> Generator[bytes]:
        """Yield a JSON line for each game created in these Unix milliseconds, oldest first.

        A filter such as `rated` would switch Lichess to a search index that drops games.
        """
        query = {"since": since or None, "until": until, "sort": "dateAsc", "ongoing": "true"}
        return self._http.stream_lines(f"/api/games/user/{self._player}", query)
