"""`fetch`, `import_games`, `list_histories`, `load` and `remove`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING

from streaks.core.errors import InputError
from streaks.core.options import ImportOrder, OnlineSite, TimeClass, validate_choice
from streaks.core.progress import Progress, ignore_progress
from streaks.data.history import History
from streaks.storage.database import open_store
from streaks.storage.histories import HistorySummary

if TYPE_CHECKING:
    from streaks.ingest.fetch import Fetched
    from streaks.ingest.file_import import Imported
    from streaks.readers.sources import GameSource


def fetch(
    player: str,
    site: OnlineSite | None = None,
    since: date | None = None,
    *,
    progress: Progress = ignore_progress,
) -> Fetched:
    """Download the games that are not stored yet. What arrives before a failure is kept.

    The site is chess.com unless `site` or a prefix such as `lichess:NAME` says otherwise.
    """
    from streaks.ingest.fetch import fetch_history, parse_online_player

    if not isinstance(since, date | None):
        raise InputError(f"`since` must be a datetime.date, not {since!r}.")
    since = since and date(since.year, since.month, since.day)
    key = parse_online_player(player, site)
    with open_store() as store:
        return fetch_history(store, key, since, progress)


def import_games(
    files: GameSource,
    players: str | Sequence[str] = (),
    *,
    order: ImportOrder = "date",
    time_class: TimeClass | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress = ignore_progress,
) -> Imported:
    """Store one player's games from files, directories, `-` for standard input, or a DataFrame.

    `players` are spellings of one name. With none, it is the name that is in nearly every game.
    `order="file"` declares that each file's order is right. `time_class` applies to the games whose
    tags do not settle it. `columns` maps PGN tags to a table's headers.
    """
    from streaks.ingest.file_import import store_player_games
    from streaks.ingest.player_games import collect_player_games
    from streaks.readers.batch import ReadOptions

    validate_choice("order", order, ImportOrder)
    spellings = [players] if isinstance(players, str) else list(players or ())
    options = ReadOptions(encoding, time_class, columns or {})
    games, matcher, read_count = collect_player_games(files, spellings, options, progress)
    with open_store() as store, store.transaction():
        return store_player_games(store, games, matcher, read_count, order)


def list_histories() -> list[HistorySummary]:
    """Summarize the stored histories. The one last fetched or imported comes first."""
    with open_store() as store:
        return list(map(store.histories.summarize, store.histories.list_keys()))


def summarize_history(player: str) -> HistorySummary:
    with open_store() as store:
        return store.histories.summarize(store.histories.find(player))


def load(player: str | None = None) -> History:
    """Return a stored history: by default the one last fetched or imported."""
    with open_store() as store:
        return store.load_history(player)


def remove(player: str) -> HistorySummary:
    """Delete a history, and return its summary."""
    with open_store() as store, store.transaction():
        key = store.histories.find(player)
        summary = store.histories.summarize(key)
        store.histories.delete(key)
    return summary
