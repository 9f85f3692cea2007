"""Open the SQLite file that holds every history."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from streaks.core.errors import StoreError
from streaks.data.history import History
from streaks.storage.games import GameRepository
from streaks.storage.gaps import GapRepository
from streaks.storage.histories import HistoryRepository
from streaks.storage.metadata import MetadataRepository
from streaks.storage.migrations import MIGRATIONS, apply_migrations, get_schema_version

_BUSY_TIMEOUT_SECONDS = 120
_REMEDY_BY_ERROR_CODE = {
    sqlite3.SQLITE_BUSY: "Wait for the other streaks command to finish.",
    sqlite3.SQLITE_FULL: "Free some space and run the command again.",
    sqlite3.SQLITE_IOERR: "Check that the disk has space, and run the command again.",
    sqlite3.SQLITE_READONLY: "Make it writable, or copy it and set STREAKS_HOME.",
}


class Store:
    """One repository for each kind of record. Writes belong inside `transaction`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.histories = HistoryRepository(connection)
        self.games = GameRepository(connection)
        self.gaps = GapRepository(connection)
        self.metadata = MetadataRepository(connection)

    @contextlib.contextmanager
    def transaction(self, is_write: bool = True) -> Iterator[None]:
        self._connection.execute("BEGIN IMMEDIATE" if is_write else "BEGIN")
        with self._connection:
            yield

    def load_history(self, player: str | None) -> History:
        """Read one consistent snapshot, even while another process writes."""
        with self.transaction(is_write=False):
            key = self.histories.find(player)
            (table, color), gaps = self.games.load(key), self.gaps.load(key)
        return History.from_table(key.site, key.player, table, color, gaps)


def get_data_directory() -> Path:
    directory = os.environ.get("STREAKS_HOME") or platformdirs.user_data_dir("streaks", False)
    return Path(directory).expanduser()


@contextlib.contextmanager
def open_store() -> Iterator[Store]:
    """Open the store, creating or migrating it if necessary."""
    path = get_data_directory() / "streaks.sqlite3"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(
            f"The data directory {path.parent} cannot be created: {error.strerror}. "
            "Set STREAKS_HOME."
        ) from error
    try:
        # A fetch writes from one worker thread while the main thread downloads.
        connection = sqlite3.connect(
            path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
        )
        with contextlib.closing(connection):
            connection.execute("PRAGMA foreign_keys = ON")
            store = Store(connection)
            if get_schema_version(connection) < len(MIGRATIONS):
                with store.transaction():
                    apply_migrations(connection)
            if get_schema_version(connection) > len(MIGRATIONS):
                raise StoreError(
                    f"The store {path} is from a newer release of streaks. Upgrade to use it."
                )
            yield store
    except sqlite3.Error as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        remedy = _REMEDY_BY_ERROR_CODE.get(primary_code, "Move it aside, or set STREAKS_HOME.")
        raise StoreError(f"The store {path} cannot be used: {error}. {remedy}") from error
