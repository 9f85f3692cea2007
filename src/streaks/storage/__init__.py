"""The SQLite store: its connection, migrations and repositories."""
