"""chess.com's API of monthly archives."""

import json
import os
import re
from http import HTTPStatus

from streaks.clients.http import HttpClient, HttpResponse
from streaks.core.errors import InputError


def create_http_client() -> HttpClient:
    base_url = os.environ.get("STREAKS_CHESSCOM_URL") or "https://api.chess.com/pub"
    return HttpClient("chess.com", base_url)


class ChesscomClient:
    """One player's archives."""

    def __init__(self, player: str) -> None:
        self._http, self._player = create_http_client(), player
        self._path = f"/player/{player.lower()}/games"

    def close(self) -> None:
        self._http.close()

    def list_months(self) -> list[str]:
        """Return the listed months as YYYY-MM, oldest first."""
        response = self._http.get(f"{self._path}/archives")
        # A 404 can also be a server fault, which only the message distinguishes.
        is_not_found = response.status == HTTPStatus.NOT_FOUND
        if is_not_found and re.search(rb'User \\?".*not found', response.body):
            raise InputError(f"chess.com has no player named {self._player}. Check the spelling.")
        urls = json.dumps(response.parse_json("archives", list))
        months = re.findall(r'/([12]\d{3})/(0[1-9]|1[0-2])/?"', urls)
        return sorted(set(map("-".join, months)))

    def get_month(self, month: str, etag: str) -> HttpResponse:
        """Request a month's games, unless they still have `etag`."""
        headers = {"If-None-Match": etag} if etag else {}
        return self._http.get(f"{self._path}/{month.replace('-', '/')}", headers)
