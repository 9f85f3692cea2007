"""The addresses of tournaments, and the requests for their games."""

import json
import re
from http import HTTPStatus
from typing import Any, Literal, NamedTuple

from streaks.clients.http import HttpClient, HttpResponse
from streaks.core.errors import InputError, ServiceError
from streaks.core.options import OnlineSite

TournamentKind = Literal["chess.com", "arena", "swiss", "broadcast", "broadcast-round"]

_CHESSCOM = r"(?:https?://)?(?:www\.|api\.)?chess\.com/(?:pub/|[a-z]{2}(?:-\w\w)?/)?tournament/"
_LICHESS = r"(?:https?://)?(?:www\.)?lichess\.org/(?:api/)?"
_LICHESS_ID = r"([A-Za-z0-9]{8})"
_PATTERNS: list[tuple[TournamentKind, str]] = [
    (
        "chess.com",
        rf"{_CHESSCOM}(?:live/)?(?:arena/|redirect-to/)?(?!live$)([\w-]{{1,200}})(?:/\w+){{0,2}}",
    ),
    ("chess.com", r"((?=.*\w-\w)[\w-]{1,200})"),
    ("arena", rf"{_LICHESS}tournament/{_LICHESS_ID}"),
    ("swiss", rf"{_LICHESS}swiss/{_LICHESS_ID}(?:\.trf)?"),
    ("broadcast-round", rf"{_LICHESS}broadcast/round/{_LICHESS_ID}\.pgn"),
    ("broadcast-round", rf"{_LICHESS}broadcast/[^/]+/[^/]+/{_LICHESS_ID}(?:/\w{{8}})?"),
    ("broadcast", rf"{_LICHESS}broadcast/(?:[^/]+/)?{_LICHESS_ID}(?:\.pgn)?"),
]
_LICHESS_GAME_PATHS = {
    "arena": "/api/tournament/{}/games",
    "swiss": "/api/swiss/{}/games",
    "broadcast": "/api/broadcast/{}.pgn",
    "broadcast-round": "/api/broadcast/round/{}.pgn",
}
_LICHESS_SETTINGS_PATHS = {
    "arena": "/api/tournament/{}",
    "swiss": "/api/swiss/{}",
    "broadcast": "/api/broadcast/{}",
}


class Address(NamedTuple):
    """`id` has only ASCII letters, digits, hyphens and underscores, so it is safe in any path."""

    kind: TournamentKind
    id: str

    @property
    def site(self) -> OnlineSite:
        return "chess.com" if self.kind == "chess.com" else "lichess"

    @property
    def file_name(self) -> str:
        return (
            f"{self.id.lstrip('-')}.pgn"
            if self.site == "chess.com"
            else f"lichess-{self.kind}-{self.id}.pgn"
        )


def parse_address(text: str) -> Address:
    """
    >>> parse_address("https://www.chess.com/tournament/live/-titled-tuesday-blitz-1016282?x=1")
    Address(kind='chess.com', id='-titled-tuesday-blitz-1016282')
    >>> parse_address("lichess.org/broadcast/an-open/round-3/AbCd1234#boards")
    Address(kind='broadcast-round', id='AbCd1234')
    """
    bare = re.split("[?#]", str(text).strip())[0].rstrip("/")
    for kind, pattern in _PATTERNS:
        if match := re.fullmatch(pattern, bare, re.ASCII):
            return Address(kind, match[1].lower() if kind == "chess.com" else match[1])
    raise InputError(
        f"{str(text)[:200]!r} is not the address of a tournament. Give one like "
        "chess.com/tournament/live/NAME-NUMBER, lichess.org/tournament/ID, lichess.org/swiss/ID or "
        "lichess.org/broadcast/NAME/ID."
    )


class TournamentClient:
    """One tournament. Paths are built from its id: no URL in a response is ever followed."""

    def __init__(self, http: HttpClient, address: Address) -> None:
        self._http, self.address = http, address

    def get_chesscom_settings(self) -> dict[str, Any]:
        return self._get_required(f"/tournament/{self.address.id}").parse_json(None, dict)

    def list_groups(self, round_number: int) -> list[int]:
        urls = self._http.get(f"/tournament/{self.address.id}/{round_number}").parse_json(
            "groups", list
        )
        return sorted(set(map(int, re.findall(r'/([0-9]{1,6})/?"', json.dumps(urls)))))

    def get_group_games(self, round_number: int, group: int) -> list[Any]:
        path = f"/tournament/{self.address.id}/{round_number}/{group}"
        return self._http.get(path).parse_json("games", list)

    def get_lichess_settings(self) -> dict[str, Any]:
        """Return no settings where Lichess has none, since the games can do without them."""
        if path := _LICHESS_SETTINGS_PATHS.get(self.address.kind):
            response = self._http.get(path.format(self.address.id))
            if response.status != HTTPStatus.NOT_FOUND:
                return response.parse_json(None, dict)
        return {}

    def get_lichess_pgn(self) -> str:
        response = self._get_required(
            _LICHESS_GAME_PATHS[self.address.kind].format(self.address.id)
        )
        if response.status != HTTPStatus.OK or response.body.lstrip()[:1] not in (b"", b"["):
            raise response.build_error()
        return response.body.decode(errors="replace")

    def get_swiss_trf(self) -> str:
        """Return an empty text if there is none."""
        response = self._http.get(f"/swiss/{self.address.id}.trf")
        if response.status not in (HTTPStatus.OK, HTTPStatus.NOT_FOUND):
            raise response.build_error()
        return response.body.decode(errors="replace") if response.status == HTTPStatus.OK else ""

    def _get_required(self, path: str) -> HttpResponse:
        response = self._http.get(path)
        if response.status == HTTPStatus.NOT_FOUND:
            raise ServiceError(
                f"{response.service_name} has no tournament {self.address.id}. "
                "Copy its whole address from the browser."
            )
        return response
