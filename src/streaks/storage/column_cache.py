"""The `column_cache` table: a copy of a history's `games` rows, as one array for each column.

Reading it is ten times as fast as reading the rows. It is derived, so deleting it loses nothing.
"""

import sqlite3
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streaks.storage.histories import HISTORY_ID, HistoryKey


class ColumnCache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def read(self, key: HistoryKey) -> dict[str, NDArray[Any]]:
        """Return read-only arrays, or an empty dict if the history has no valid cache."""
        query = f"SELECT name, dtype, data FROM column_cache WHERE history = {HISTORY_ID}"
        rows = self._connection.execute(query, key.sql_parameters)
        return {name: np.frombuffer(data, dtype) for name, dtype, data in rows}

    def write(self, key: HistoryKey, columns: Mapping[str, NDArray[Any]]) -> None:
        self._connection.executemany(
            f"REPLACE INTO column_cache VALUES ({HISTORY_ID}, ?, ?, ?)",
            ((*key.sql_parameters, name, c.dtype.str, c.tobytes()) for name, c in columns.items()),
        )

    def contains(self, key: HistoryKey) -> bool:
        query = f"SELECT 1 FROM column_cache WHERE history = {HISTORY_ID}"
        return self._connection.execute(query, key.sql_parameters).fetchone() is not None

    def invalidate(self, key: HistoryKey) -> None:
        query = f"DELETE FROM column_cache WHERE history = {HISTORY_ID}"
        self._connection.execute(query, key.sql_parameters)
