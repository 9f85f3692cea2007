"""Convert a table between a dict of columns and a list of rows."""

from collections.abc import Mapping, Sequence
from typing import Any

Columns = Mapping[str, Sequence[Any]]


def convert_to_rows(columns: Columns) -> list[dict[str, Any]]:
    """
    >>> convert_to_rows({"a": [1, 2], "b": [3, 4]})
    [{'a': 1, 'b': 3}, {'a': 2, 'b': 4}]
    """
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def convert_to_columns(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """The first row names the columns."""
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
