"""How chess.com, Lichess and over-the-board play differ: ratings, time classes and addresses."""

import math
import re
from dataclasses import dataclass

from streaks.core.options import Site, TimeClass

# On this date, 2020-09-10, chess.com moved 10-minute games from blitz to rapid.
CHESSCOM_BLITZ_CHANGE_TIME = 1_599_696_000
CHESSCOM_LIVE_PREFIX = "live/"

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_CANONICAL_CHESSCOM_URL = re.compile(r"https://www\.chess\.com/game/((?:live|daily)/\d+)")
_CHESSCOM_GAME_URL = re.compile(
    rf"(?i)chess\.com/(?:\D*?(?:(live|daily|echess)\D*?[/=](\d+)|/({_UUID})))(?![\w-])"
)
_LICHESS_GAME_URL = re.compile(
    r"lichess\.org/(?!analysis|training|practice)(\w{8})(?:\w{4})?(?:/white|/black)?/?(?:[#?]|$)"
)


@dataclass(frozen=True)
class SiteRules:
    """A game lasts its base time plus `typical_move_count` increments.

    Its time class is the first in `time_class_limits` whose limit in seconds exceeds that.
    """

    display_name: str
    is_online: bool  # every game is recorded, and ratings change after each one
    records_post_game_ratings: bool
    typical_move_count: int
    time_class_limits: tuple[tuple[float, TimeClass], ...]


SITE_RULES: dict[Site, SiteRules] = {
    "chess.com": SiteRules(
        display_name="chess.com",
        is_online=True,
        records_post_game_ratings=True,
        typical_move_count=40,
        time_class_limits=((180, "bullet"), (600, "blitz"), (math.inf, "rapid")),
    ),
    "lichess": SiteRules(
        display_name="lichess",
        is_online=True,
        records_post_game_ratings=False,
        typical_move_count=40,
        time_class_limits=(
            (30, "ultrabullet"),
            (180, "bullet"),
            (480, "blitz"),
            (1500, "rapid"),
            (21_600, "classical"),
        ),
    ),
    "otb": SiteRules(
        display_name="over the board",
        is_online=False,
        records_post_game_ratings=False,
        typical_move_count=60,
        time_class_limits=((601, "blitz"), (3600, "rapid"), (math.inf, "classical")),
    ),
}


def classify_clock(
    site: Site, base: float, increment: float, is_before_blitz_change: bool = False
) -> TimeClass:
    """Return the time class of a clock with `base` and `increment` in seconds."""
    rules = SITE_RULES[site]
    duration = base + rules.typical_move_count * increment
    if site == "chess.com" and is_before_blitz_change and 600 <= duration < 900:
        return "blitz"
    return next((name for limit, name in rules.time_class_limits if duration < limit), "daily")


def parse_game_url(url: str) -> tuple[Site, str] | None:
    """Return the site and the game id in `url`, in any of the shapes that addresses have had.

    >>> parse_game_url("https://www.chess.com/live/game/998800720")
    ('chess.com', 'live/998800720')
    >>> parse_game_url("https://www.chess.com/game/live/12345678-880d-11f0-a02e-a0369feff220")
    ('chess.com', '12345678-880d-11f0-a02e-a0369feff220')
    >>> parse_game_url("https://lichess.org/Q0iQs5Zi/black#12")
    ('lichess', 'Q0iQs5Zi')
    """
    if match := _CANONICAL_CHESSCOM_URL.fullmatch(url):  # several times as fast as the search
        return "chess.com", match[1]
    if "/" not in url:
        return None
    if match := _CHESSCOM_GAME_URL.search(url):
        series, number, uuid = match.groups()
        if uuid:
            return "chess.com", uuid.lower()
        return "chess.com", f"{series.lower().replace('echess', 'daily')}/{number}"
    if match := _LICHESS_GAME_URL.search(url):
        return "lichess", match[1]
    return None


def build_game_url(site: Site, game_id: str) -> str | None:
    if site == "chess.com" and re.fullmatch(rf"(live|daily)/\d+|{_UUID}", game_id):
        return f"https://www.chess.com/game/{game_id}"
    if site == "lichess" and re.fullmatch(r"\w{8}", game_id):
        return f"https://lichess.org/{game_id}"
    return None
