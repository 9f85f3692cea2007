"""The `gaps` table: where a file or a fetch is known to lack games."""

import sqlite3
from collections.abc import Iterable

from streaks.data.gaps import FetchGap, FileGap, GapKind, StoredGap
from streaks.storage.histories import HISTORY_ID, HistoryKey

_COLUMNS = (
    "key, reason, kind, time, start_time, previous_id, next_id, game_count, file_path, game_keys"
)


class GapRepository:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def load(self, key: HistoryKey) -> list[StoredGap]:
        query = f"SELECT {_COLUMNS} FROM gaps WHERE history = {HISTORY_ID}"
        rows = self._connection.execute(query, key.sql_parameters)
        return [
            FetchGap(gap_key, reason, GapKind(kind), time, start_time)
            if file_fields[0] is None
            else FileGap(gap_key, reason, GapKind(kind), time, *file_fields)
            for gap_key, reason, kind, time, start_time, *file_fields in rows
        ]

    def update(
        self, key: HistoryKey, closed_keys: Iterable[str], gaps: Iterable[StoredGap]
    ) -> None:
        """Delete the gaps with `closed_keys`, then insert or replace `gaps`."""
        history = key.sql_parameters
        self._connection.executemany(
            f"DELETE FROM gaps WHERE history = {HISTORY_ID} AND key = ?",
            ((*history, gap_key) for gap_key in closed_keys),
        )
        self._connection.executemany(
            f"REPLACE INTO gaps (history, {_COLUMNS}) VALUES ({HISTORY_ID}{', ?' * 10})",
            ((*history, *_serialize_gap(gap)) for gap in gaps),
        )


def _serialize_gap(gap: StoredGap) -> tuple[str | int | None, ...]:
    common = gap.key, gap.reason, gap.kind.value, gap.time
    if isinstance(gap, FetchGap):
        return *common, gap.start_time, *[None] * 5
    return *common, None, gap.previous_id, gap.next_id, gap.game_count, gap.file_path, gap.game_keys
