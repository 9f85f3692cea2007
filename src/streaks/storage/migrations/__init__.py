"""The ordered migrations. Schema version N results from the first N. A released one is final."""

import sqlite3
from pathlib import Path

MIGRATIONS = ("1_create_tables.sql", "2_add_events_and_lookups.sql")


def get_schema_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def apply_migrations(connection: sqlite3.Connection) -> None:
    """Apply the pending migrations inside the caller's transaction, which a kill rolls back."""
    for index in range(get_schema_version(connection), len(MIGRATIONS)):
        script = Path(__file__).with_name(MIGRATIONS[index]).read_text("utf-8")
        # `executescript` would commit the transaction.
        for statement in script.split(";\n"):
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {index + 1}")
