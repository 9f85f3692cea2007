"""The `metadata` table: JSON values that belong to a history, such as a fetch's position."""

import json
import sqlite3
from typing import Any

from streaks.storage.histories import HISTORY_ID, HistoryKey


class MetadataRepository:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def get(self, key: HistoryKey, name: str) -> Any:
        """Return the JSON-decoded value for `name`, or None if `name` is absent."""
        query = f"SELECT json FROM metadata WHERE history = {HISTORY_ID} AND key = ?"
        row = self._connection.execute(query, (*key.sql_parameters, name)).fetchone()
        return row and json.loads(row[0])

    def set(self, key: HistoryKey, name: str, value: object) -> None:
        """Do nothing if the history is absent."""
        self._connection.execute(
            f"""REPLACE INTO metadata (history, key, json)
            SELECT history, ?, ? FROM histories WHERE history = {HISTORY_ID}""",
            (name, json.dumps(value), *key.sql_parameters),
        )
