"""The `games` table and its lookup tables, read and written as columns."""

import itertools
import json
import sqlite3
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streaks.core.arrays import BytesArray, Int8Array, Int32Array, IntArray
from streaks.data.categorical import Categorical
from streaks.data.game_table import (
    BLACK,
    FINGERPRINT_PREFIX,
    WHITE,
    Event,
    GameTable,
    Pool,
    SourcePriority,
)
from streaks.storage.column_cache import ColumnCache
from streaks.storage.histories import HISTORY_ID, HistoryKey

_ROWS_PER_STATEMENT = 512  # twice as fast as a statement for each row
_DTYPE_BY_COLUMN = {
    "color": "i1",
    "opponent": "i4",
    "white_rating": "i2",
    "black_rating": "i2",
    "outcome": "i1",
    "end_time": "i8",
    "time_precision": "i1",
    "rated": "i1",
    "pool": "i4",
    "is_time_class_assumed": "?",
    "time_control": "i4",
    "event": "i4",
    "round": "i4",
    "is_tournament": "?",
    "is_exhibition": "?",
    "termination": "i4",
    "ply_count": "i4",
    "move_hash": "i8",
    "priority": "i1",
    "sequence": "i8",
    "declared_time": "i8",
}
_LOOKUP_COLUMNS = {
    "opponents": "name",
    "events": "id, name, place",
    "pools": "variant, time_class",
    "labels": "text",
}


class GameRepository:
    """A history's games are a `GameTable` and the player's color in each row."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._cache = connection, ColumnCache(connection)

    def load(self, key: HistoryKey, ids: BytesArray | None = None) -> tuple[GameTable, Int8Array]:
        """Read every game, or else those in `ids` and those that have no permanent address."""
        columns = (ids is None and self._cache.read(key)) or self._read_columns(key, ids)
        if not columns:
            return GameTable.from_games([]), np.zeros(0, np.int8)
        return self._deserialize(key, columns), columns["color"]

    def refresh_cache(self, key: HistoryKey) -> None:
        """Call this after a series of writes, to make the next `load` fast."""
        if not self._cache.contains(key):
            self._cache.write(key, self._read_columns(key, None))

    def _read_columns(self, key: HistoryKey, ids: BytesArray | None) -> dict[str, NDArray[Any]]:
        condition, parameters = f"history = {HISTORY_ID}", list(key.sql_parameters)
        if ids is not None:
            condition += f""" AND id IN (SELECT value FROM json_each(?) UNION SELECT id FROM games
                WHERE history = {HISTORY_ID}
                AND (id GLOB '{FINGERPRINT_PREFIX}*' OR id GLOB '*-*'))"""
            parameters += [json.dumps(list(map(bytes.decode, ids.tolist()))), *key.sql_parameters]
        # All the aggregates step through the rows together. This builds no object for each value.
        aggregates = ", ".join(f"group_concat({name})" for name in _DTYPE_BY_COLUMN)
        query = f"SELECT group_concat(id, char(10)), {aggregates} FROM games WHERE {condition}"
        id_lines, *texts = self._connection.execute(query, parameters).fetchone()
        if id_lines is None:
            return {}
        columns = {"id": np.array(id_lines.encode().split(b"\n"))}
        for (name, dtype), text in zip(_DTYPE_BY_COLUMN.items(), texts, strict=True):
            columns[name] = np.fromstring(text, np.int64, sep=",").astype(dtype)
        return columns

    def list_fetched_times(self, key: HistoryKey) -> IntArray:
        """Return the end times of the fetched games, in increasing order."""
        query = f"SELECT end_time FROM games WHERE history = {HISTORY_ID} AND priority = ?"
        rows = self._connection.execute(query, (*key.sql_parameters, SourcePriority.FETCHED.value))
        return np.sort(np.fromiter(itertools.chain.from_iterable(rows), np.int64))

    def save(
        self, key: HistoryKey, table: GameTable, color: Int8Array, is_whole_history: bool
    ) -> None:
        """Insert or replace games. The history must exist."""
        (history_id,) = self._connection.execute(
            f"SELECT {HISTORY_ID}", key.sql_parameters
        ).fetchone()
        columns = self._serialize(key, table, color)
        insert = f"REPLACE INTO games (history, id, {', '.join(columns)}) VALUES "
        placeholders = f"({history_id}, ?{', ?' * len(columns)})"
        # In key order, SQLite appends to its B-tree instead of splitting pages.
        order = np.argsort(table.id, kind="stable")
        for start in range(0, len(order), _ROWS_PER_STATEMENT):
            rows = order[start : start + _ROWS_PER_STATEMENT]
            values = np.empty((len(rows), 1 + len(columns)), object)
            values[:, 0] = list(map(bytes.decode, table.id[rows].tolist()))
            values[:, 1:] = np.column_stack([column[rows] for column in columns.values()])
            query = insert + ", ".join([placeholders] * len(rows))
            self._connection.execute(query, values.ravel().tolist())
        self._cache.invalidate(key)
        if is_whole_history:
            cached = {name: columns[name][order].astype(t) for name, t in _DTYPE_BY_COLUMN.items()}
            self._cache.write(key, cached | {"id": table.id[order]})

    def delete(self, key: HistoryKey, ids: BytesArray) -> None:
        history = key.sql_parameters
        self._cache.invalidate(key)
        self._connection.executemany(
            f"DELETE FROM games WHERE history = {HISTORY_ID} AND id = ?",
            ((*history, game_id.decode()) for game_id in ids.tolist()),
        )

    def _serialize(self, key: HistoryKey, table: GameTable, color: Int8Array) -> dict[str, Any]:
        labels = Categorical.concatenate([table.time_control, table.round, table.termination])
        label_codes = self._encode(key, "labels", labels.map(lambda text: (text,))).reshape(3, -1)
        opponents = table.get_player(1 - color).map(lambda name: (name,))
        events = table.event.map(lambda event: (event.id, event.name, event.place))
        pools = table.pool.map(lambda pool: (pool.variant, pool.time_class))
        return {
            "color": color,
            "opponent": self._encode(key, "opponents", opponents),
            "white_rating": table.ratings[:, WHITE],
            "black_rating": table.ratings[:, BLACK],
            "outcome": table.outcome,
            "end_time": table.end_time,
            "time_precision": table.time_precision,
            "rated": table.rated,
            "pool": self._encode(key, "pools", pools),
            "is_time_class_assumed": table.is_time_class_assumed,
            "time_control": label_codes[0],
            "event": self._encode(key, "events", events),
            "round": label_codes[1],
            "is_tournament": table.is_tournament,
            "is_exhibition": table.is_exhibition,
            "termination": label_codes[2],
            "ply_count": table.ply_count,
            "move_hash": table.move_hash,
            "priority": table.priority,
            "sequence": table.sequence,
            "declared_time": table.declared_time,
        }

    def _deserialize(self, key: HistoryKey, columns: dict[str, NDArray[Any]]) -> GameTable:
        labels = [text for (text,) in self._read_lookup(key, "labels")]
        opponents = [name for (name,) in self._read_lookup(key, "opponents")]
        names = Categorical.from_values([key.player, *opponents])
        own_side = columns["color"][:, None] == [WHITE, BLACK]
        events = [Event(*values) for values in self._read_lookup(key, "events")]
        pools = [Pool(*values) for values in self._read_lookup(key, "pools")]
        return GameTable(
            id=columns["id"],
            players=names[np.where(own_side, 0, columns["opponent"][:, None] + 1)],
            ratings=np.column_stack([columns["white_rating"], columns["black_rating"]]),
            outcome=columns["outcome"],
            end_time=columns["end_time"],
            time_precision=columns["time_precision"],
            rated=columns["rated"],
            pool=Categorical(columns["pool"], pools),
            is_time_class_assumed=columns["is_time_class_assumed"],
            time_control=Categorical(columns["time_control"], labels),
            event=Categorical(columns["event"], events),
            round=Categorical(columns["round"], labels),
            is_tournament=columns["is_tournament"],
            is_exhibition=columns["is_exhibition"],
            termination=Categorical(columns["termination"], labels),
            ply_count=columns["ply_count"],
            move_hash=columns["move_hash"],
            priority=columns["priority"],
            sequence=columns["sequence"],
            declared_time=columns["declared_time"],
        ).drop_unused_categories()

    def _read_lookup(self, key: HistoryKey, lookup: str) -> Sequence[tuple[str, ...]]:
        """Return a lookup table's values, indexed by code."""
        query = f"""SELECT {_LOOKUP_COLUMNS[lookup]} FROM {lookup}
            WHERE history = {HISTORY_ID} ORDER BY code"""
        return self._connection.execute(query, key.sql_parameters).fetchall()

    def _encode(self, key: HistoryKey, lookup: str, column: Categorical[Any]) -> Int32Array:
        """Return each row's code in a lookup table, after appending the values that it lacks."""
        column, stored = column.drop_unused_categories(), self._read_lookup(key, lookup)
        merged = Categorical.from_values([*stored, *column.categories])
        new_values = itertools.islice(enumerate(merged.categories), len(stored), None)
        names, history = _LOOKUP_COLUMNS[lookup], key.sql_parameters
        self._connection.executemany(
            f"""INSERT INTO {lookup} (history, code, {names})
            VALUES ({HISTORY_ID}, ?, ?{", ?" * names.count(",")})""",
            ((*history, code, *values) for code, values in new_values),
        )
        return merged.codes[len(stored) :][column.codes]
