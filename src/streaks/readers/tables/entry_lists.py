"""Read a table of players and ratings as rows of unfinished games with no opponent."""

from collections.abc import Sequence
from typing import Any

from streaks.data.field_source import ENTRY_LIST_NAME
from streaks.readers.tables.chunk import TableChunk, find_column, normalize_header

_PLAYER_HEADERS = ("player", "name", "playername", "username")
_RATING_HEADERS = ("rating", "elo", "rtg")
_GAME_HEADERS = {"white", "black", "result", "opponent"}


def is_entry_list_header(cells: Sequence[str]) -> bool:
    names = set(map(normalize_header, cells))
    has_columns = not names.isdisjoint(_PLAYER_HEADERS) and not names.isdisjoint(_RATING_HEADERS)
    return has_columns and names.isdisjoint(_GAME_HEADERS)


def convert_entry_list(chunk: TableChunk) -> TableChunk:
    player, rating = (find_column(chunk.header, n) or 0 for n in (_PLAYER_HEADERS, _RATING_HEADERS))
    columns: dict[str, Any] = {
        "white": chunk.get_cells(player),
        "whiteelo": chunk.get_cells(rating),
    }
    constants = {"black": "?", "result": "*", "event": ENTRY_LIST_NAME}
    columns |= {name: [text] * len(chunk.lines) for name, text in constants.items()}
    return TableChunk(list(columns), chunk.lines, list(columns.values()).__getitem__)
