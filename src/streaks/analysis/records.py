"""A table of results that is held as columns and read as records."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

Record = TypeVar("Record")


class Records(Sequence[Record]):
    """Indexing by an integer gives a record, and by a slice, a mask or indices another table.

    >>> from collections import namedtuple
    >>> records = Records(namedtuple("Row", "score"), {"score": np.array([1.5, np.nan])})
    >>> records[0], records.to_dict(), records
    (Row(score=1.5), {'score': [1.5, None]}, <2 Row records>)
    """

    def __init__(self, record_type: Callable[..., Record], columns: Mapping[str, NDArray[Any]]):
        self._record_type, self.columns = record_type, columns

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @overload
    def __getitem__(self, rows: int) -> Record: ...
    @overload
    def __getitem__(self, rows: slice | NDArray[Any]) -> "Records[Record]": ...
    def __getitem__(self, rows: int | slice | NDArray[Any]) -> "Record | Records[Record]":
        if not isinstance(rows, slice | np.ndarray):
            return next(iter(self[np.array([rows])]))
        return Records(self._record_type, {n: column[rows] for n, column in self.columns.items()})

    def __iter__(self) -> Iterator[Record]:
        columns = self.to_dict()
        for row in zip(*columns.values(), strict=True):
            yield self._record_type(**dict(zip(columns, row, strict=True)))

    def __repr__(self) -> str:
        return f"<{len(self):,} {self._record_type.__name__} records>"

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the columns as lists, with None for a missing number."""
        return {name: _convert_to_list(column) for name, column in self.columns.items()}


def _convert_to_list(column: NDArray[Any]) -> list[Any]:
    if column.dtype.kind == "f" and np.isnan(column).any():
        column = np.where(np.isnan(column), np.array(None), column)
    return list(column.tolist())
