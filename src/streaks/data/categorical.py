"""A column of repeated values, held as integer codes into a list of distinct values."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from streaks.core.arrays import BoolArray, Int32Array, IntArray

T = TypeVar("T", bound=Hashable)
U = TypeVar("U", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Categorical(Generic[T]):
    """Row `i` has the value `categories[codes[i]]`. Equal values have equal codes.

    >>> names = Categorical.from_values(["b", "A", "a"]).map(str.lower)
    >>> names.codes.tolist(), names.categories
    ([0, 1, 1], ['b', 'a'])
    """

    codes: Int32Array
    categories: Sequence[T]

    @staticmethod
    def from_values(values: Sequence[U]) -> "Categorical[U]":
        categories = list(dict.fromkeys(values))
        if len(categories) == len(values):
            return Categorical(np.arange(len(values), dtype=np.int32), categories)
        code_by_value = dict(zip(categories, range(len(categories)), strict=True))
        codes = np.fromiter(map(code_by_value.__getitem__, values), np.int32, len(values))
        return Categorical(codes, categories)

    @staticmethod
    def from_constant(value: U, row_count: int) -> "Categorical[U]":
        return Categorical(np.zeros(row_count, np.int32), [value])

    @staticmethod
    def concatenate(parts: Sequence["Categorical[U]"]) -> "Categorical[U]":
        merged = Categorical.from_values([value for part in parts for value in part.categories])
        offsets = np.cumsum([0, *(len(part.categories) for part in parts)])
        codes = [merged.codes[offsets[index] :][part.codes] for index, part in enumerate(parts)]
        return Categorical(np.concatenate(codes), merged.categories)

    @staticmethod
    def stack_columns(first: "Categorical[U]", second: "Categorical[U]") -> "Categorical[U]":
        """Return codes of shape (rows, 2) that share one list of categories."""
        merged = Categorical.concatenate([first, second])
        return Categorical(merged.codes.reshape(2, -1).T.copy(), merged.categories)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Categorical[T]":
        return Categorical(self.codes[rows], self.categories)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Categorical) and self.tolist() == other.tolist()

    def get_value(self, index: int) -> T:
        return self.categories[int(self.codes[index])]

    def tolist(self) -> list[T]:
        values = np.fromiter(self.categories, object, len(self.categories))
        rows: list[T] = values[self.codes].tolist()
        return rows

    def map(self, function: Callable[[T], U]) -> "Categorical[U]":
        """Call `function` once for each category."""
        mapped = Categorical.from_values(list(map(function, self.categories)))
        return Categorical(mapped.codes[self.codes], mapped.categories)

    def to_array(self, function: Callable[[T], Any], dtype: DTypeLike) -> NDArray[Any]:
        """Call `function` once for each category, and return its result for each row."""
        return np.array(list(map(function, self.categories)), dtype)[self.codes]

    def to_mask(self, predicate: Callable[[T], object]) -> BoolArray:
        return self.to_array(lambda value: bool(predicate(value)), bool)

    def replace_rows(self, mask: BoolArray, other: "Categorical[T]") -> "Categorical[T]":
        """Return `other`'s value where `mask` is true, and this column's elsewhere."""
        merged = Categorical.concatenate([self, other])
        codes = np.where(mask, merged.codes[len(self) :], merged.codes[: len(self)])
        return Categorical(codes, merged.categories)

    def drop_unused_categories(self) -> "Categorical[T]":
        is_used = np.bincount(self.codes.ravel(), minlength=len(self.categories)) > 0
        categories = [self.categories[code] for code in np.flatnonzero(is_used).tolist()]
        return Categorical((np.cumsum(is_used, dtype=np.int32) - 1)[self.codes], categories)

    def count_values(self) -> dict[T, int]:
        """Return the row count of each value that occurs, most frequent first."""
        counts = np.bincount(self.codes.ravel())
        codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return {self.categories[code]: int(counts[code]) for code in codes.tolist()}


def combine_columns(function: Callable[..., U], *columns: Categorical[Any]) -> Categorical[U]:
    """Call `function` once for each distinct combination of the columns' values."""
    varying = [column.codes for column in columns if len(column.categories) > 1]
    group, first_rows = group_rows(*varying or [columns[0].codes])
    arguments = (column[first_rows].tolist() for column in columns)
    results = Categorical.from_values(list(map(function, *arguments)))
    return results[group]


def group_rows(*keys: NDArray[Any]) -> tuple[IntArray, IntArray]:
    """Number the combinations of `keys`. Return each row's group and each group's first row.

    >>> [part.tolist() for part in group_rows(np.array([5, 3, 5]), np.array([1, 1, 1]))]
    [[1, 0, 1], [1, 0]]
    """
    order = np.lexsort(keys[::-1])
    is_first = mark_changes(*(key[order] for key in keys))
    group = np.empty(len(order), np.int64)
    group[order] = np.cumsum(is_first) - 1
    return group, order[is_first]


def mark_changes(*keys: NDArray[Any]) -> BoolArray:
    """Mark the first row, and each row where any key differs from the previous row's."""
    is_changed = np.ones(len(keys[0]), bool)
    is_changed[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return is_changed


def find_indices(haystack: NDArray[Any], needles: NDArray[Any]) -> IntArray:
    """Return the first index of each needle in `haystack`, or -1 where it is absent."""
    if not len(haystack) or not len(needles):
        return np.full(len(needles), -1)
    order = np.argsort(haystack, kind="stable")
    indices = order[np.minimum(np.searchsorted(haystack[order], needles), len(order) - 1)]
    return np.where(haystack[indices] == needles, indices, -1)


def find_previous_marked(mask: BoolArray) -> IntArray:
    """Return for each row the last index at or before it where `mask` is true, or -1."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), -1))


def find_next_marked(mask: BoolArray) -> IntArray:
    """Return for each row the first index at or after it where `mask` is true, or `len(mask)`."""
    return len(mask) - 1 - find_previous_marked(mask[::-1])[::-1]
