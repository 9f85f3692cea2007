"""The `histories` table: which player's games are stored, for which site."""

import difflib
import sqlite3
from typing import NamedTuple, get_args

from streaks.core.errors import InputError
from streaks.core.options import Site
from streaks.core.text import normalize_player_name
from streaks.data.timestamps import TimePrecision, format_iso_timestamp

# A subquery whose parameters are `HistoryKey.sql_parameters`.
HISTORY_ID = "(SELECT history FROM histories WHERE site = ? AND name_key = ?)"


class HistoryKey(NamedTuple):
    site: Site
    player: str

    @property
    def sql_parameters(self) -> tuple[str, str]:
        return self.site, normalize_player_name(self.player)

    def __str__(self) -> str:
        return f"{self.site}:{self.player}"


class HistorySummary(NamedTuple):
    """`games` is the number of stored games. `first` and `last` are ISO 8601, or None."""

    site: Site
    player: str
    games: int
    first: str | None
    last: str | None


class HistoryRepository:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def list_keys(self) -> list[HistoryKey]:
        """The history that was last fetched or imported comes first."""
        query = "SELECT site, player FROM histories ORDER BY recency DESC"
        return list(map(HistoryKey._make, self._connection.execute(query)))

    def contains(self, key: HistoryKey) -> bool:
        row = self._connection.execute(f"SELECT {HISTORY_ID}", key.sql_parameters).fetchone()
        return row[0] is not None

    def find(self, player: str | None) -> HistoryKey:
        """Resolve `NAME` or `SITE:NAME`. None is the default history."""
        keys = self.list_keys()
        if not keys:
            scope = f"for {player} or anyone else" if player else "yet"
            raise InputError(
                f"No games are stored {scope}. Run streaks fetch or streaks import first."
            )
        if player is None:
            return keys[0]
        site, _, name = normalize_player_name(player).partition(":")
        if site not in get_args(Site):
            site, name = "", normalize_player_name(player)
        same_name = [key for key in keys if key.sql_parameters[1] == name.strip()]
        matches = [key for key in same_name if site in ("", key.site)]
        if len(matches) > 1:
            raise InputError(
                f"{player} is stored for several sites. Say {' or '.join(map(str, matches))}."
            )
        if not matches:
            suggestions = list(map(str, same_name)) or _find_similar_names(name.strip(), keys)
            hint = " or ".join(f'"{suggestion}"' for suggestion in suggestions)
            remedy = (
                f"Did you mean {hint}?" if hint else "Fetch or import them, or see streaks list."
            )
            raise InputError(f"No games are stored for {player}. {remedy}")
        return matches[0]

    def summarize(self, key: HistoryKey) -> HistorySummary:
        scale = len(TimePrecision)
        timestamp = f"iif(time_precision, end_time * {scale} + time_precision, NULL)"
        game_count, *extremes = self._connection.execute(
            f"""SELECT count(*), min({timestamp}), max({timestamp})
            FROM games WHERE history = {HISTORY_ID}""",
            key.sql_parameters,
        ).fetchone()
        first, last = (
            None if value is None else format_iso_timestamp(*divmod(value, scale))
            for value in extremes
        )
        return HistorySummary(key.site, key.player, game_count, first, last)

    def set_default(self, key: HistoryKey) -> None:
        """Create the history if it is absent, and make it the default."""
        self._connection.execute(
            """INSERT INTO histories (site, name_key, player, recency)
            VALUES (?, ?, ?, (SELECT coalesce(max(recency), 0) + 1 FROM histories))
            ON CONFLICT (site, name_key) DO UPDATE SET recency = excluded.recency""",
            (*key.sql_parameters, key.player),
        )

    def update_display_name(self, key: HistoryKey) -> None:
        query = f"UPDATE histories SET player = ? WHERE history = {HISTORY_ID}"
        self._connection.execute(query, (key.player, *key.sql_parameters))

    def delete(self, key: HistoryKey) -> None:
        query = f"DELETE FROM histories WHERE history = {HISTORY_ID}"
        self._connection.execute(query, key.sql_parameters)


def _find_similar_names(name: str, keys: list[HistoryKey]) -> list[str]:
    player_by_name = {key.sql_parameters[1]: key.player for key in keys}
    containing = [stored for stored in player_by_name if name and name in stored]
    similar = dict.fromkeys(containing + difflib.get_close_matches(name, player_by_name))
    return [player_by_name[stored] for stored in similar][:3]
