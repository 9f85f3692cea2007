"""Tag values as columns."""

from collections.abc import Callable

import numpy as np

from streaks.core.arrays import BoolArray, IntArray
from streaks.data.categorical import Categorical

TagLoader = Callable[[str, IntArray], Categorical[str]]
"""Takes a lower-case tag name and row indices. A value is empty where the tag is absent."""


class TagColumns:
    """The tags of some rows. Each column is loaded at its first use."""

    def __init__(self, load: TagLoader, rows: IntArray) -> None:
        self._load, self._rows = load, rows
        self._columns: dict[str, Categorical[str]] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, name: str) -> Categorical[str]:
        if name not in self._columns:
            self._columns[name] = self._load(name, self._rows)
        return self._columns[name]

    def select_rows(self, rows: IntArray) -> "TagColumns":
        """`rows` must be increasing."""
        return self if len(rows) == len(self) else TagColumns(self._load, self._rows[rows])

    def mark_present(self, *names: str) -> BoolArray:
        """Mark the rows that have a value for any of `names`."""
        return np.asarray(np.any([self[name].to_mask(bool) for name in names], axis=0))


def encode_mask(mask: BoolArray) -> Categorical[bool]:
    """Convert a mask for `combine_columns`."""
    return Categorical(mask.astype(np.int32), [False, True]).drop_unused_categories()


def blank_rows(column: Categorical[str], mask: BoolArray) -> Categorical[str]:
    """Replace the masked rows with empty text."""
    if not mask.any():
        return column
    blank = Categorical.from_constant("", len(column))
    return blank if mask.all() else column.replace_rows(mask, blank).drop_unused_categories()
