"""Download a player's games into the store."""

import contextlib
import re
from dataclasses import dataclass
from datetime import date

from streaks.core.errors import InputError
from streaks.core.options import OnlineSite, Site, validate_choice
from streaks.core.progress import Progress
from streaks.ingest.fetch_chesscom import ChesscomFetch
from streaks.ingest.fetch_lichess import LichessFetch
from streaks.storage.database import Store
from streaks.storage.histories import HistoryKey

_USERNAME = re.compile(r"(?i)(?:(chess\.com|lichess):)?([a-z0-9_-]{1,64})", re.ASCII)


@dataclass(frozen=True)
class Fetched:
    """`games` is the size of the whole history, of which `new` arrived in this fetch."""

    site: Site
    player: str
    games: int
    new: int


def parse_online_player(player: str, site: OnlineSite | None) -> HistoryKey:
    """Resolve `NAME` or `SITE:NAME`. The default site is chess.com."""
    if not (match := _USERNAME.fullmatch(str(player).strip())):
        raise InputError(f"{player!r} is not a username. Use only letters, digits, _ and -.")
    resolved_site = (match[1] or "").lower() or site or "chess.com"
    validate_choice("site", resolved_site, OnlineSite)
    if site and site != resolved_site:
        raise InputError(f"{player} and `site` {site} disagree. Give only one of them.")
    return HistoryKey("lichess" if resolved_site == "lichess" else "chess.com", match[2])


def fetch_history(store: Store, key: HistoryKey, since: date | None, progress: Progress) -> Fetched:
    previous_count = store.histories.summarize(key).games
    download = (LichessFetch if key.site == "lichess" else ChesscomFetch)(store, key, progress)
    with contextlib.closing(download.client):
        download.run(since)
    if not (game_count := store.histories.summarize(key).games):
        period = f" since {since}" if since else ""
        raise InputError(
            f"{key.site} lists no finished games for {key.player}{period}. "
            "Check the name, the site and the date."
        )
    with store.transaction():
        key = store.histories.find(str(key))
        store.games.refresh_cache(key)
    return Fetched(key.site, key.player, game_count, game_count - previous_count)
