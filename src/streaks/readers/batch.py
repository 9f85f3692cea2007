"""The batches in which readers hand games over, and the options that they read with."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from streaks.core.arrays import BoolArray, IntArray
from streaks.core.dates import DateOrder
from streaks.core.options import Site, TimeClass, validate_choice
from streaks.data.categorical import Categorical
from streaks.data.field_source import EventDeclaration
from streaks.data.game import Game
from streaks.data.game_table import GameTable
from streaks.data.gaps import GapKind
from streaks.readers.decoding import validate_encoding

UNREADABLE_GAME = Game(id="", ended_at="", result=None, opponent="")


class GameParseError(ValueError):
    """One game cannot be read. The rest of its file still can."""


@dataclass(frozen=True)
class ReadOptions:
    """`time_class` applies where tags do not settle it. `columns` maps PGN tags to headers."""

    encoding: str | None = None
    time_class: TimeClass | None = None
    columns: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.encoding is not None:
            validate_encoding(self.encoding)
        if self.time_class is not None:
            validate_choice("time_class", self.time_class, TimeClass)


@dataclass
class FileContext:
    """State that the batches of one file share."""

    options: ReadOptions
    date_order: DateOrder = field(default_factory=DateOrder)
    # Games with no moves in the latest run of one event and date, counted by fingerprint.
    run_key: Hashable = None
    occurrences: Counter[bytes] = field(default_factory=Counter)
    undated_occurrences: Counter[bytes] = field(default_factory=Counter)


class DeclaredGap(NamedTuple):
    """A gap that an exported row records before or after its game."""

    reason: str
    kind: GapKind
    is_after: bool


@dataclass(frozen=True, eq=False)
class GameBatch:
    """Consecutive entries of one file, with one row for each in every column.

    An unreadable entry has a non-empty `error`. It and an unfinished game have the outcome UNKNOWN.
    `names` has shape (rows, 2), and is empty for a side whose history the row cannot add to.
    """

    table: GameTable
    names: Categorical[str]
    site: Categorical[Site]
    line: IntArray
    error: Categorical[str]
    declared_gaps: Categorical[tuple[DeclaredGap, ...]]
    declaration: Categorical[EventDeclaration]

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: Any) -> "GameBatch":
        return GameBatch(**{name: column[rows] for name, column in vars(self).items()})

    @property
    def is_unreadable(self) -> BoolArray:
        return self.error.to_mask(bool)

    @staticmethod
    def from_table(
        table: GameTable, site: Categorical[Site], line: IntArray, error: Categorical[str]
    ) -> "GameBatch":
        no_gaps: Categorical[tuple[DeclaredGap, ...]] = Categorical.from_constant((), len(table))
        declaration = Categorical.from_constant(EventDeclaration(), len(table))
        return GameBatch(table, table.players, site, line, error, no_gaps, declaration)

    @staticmethod
    def concatenate(batches: Sequence["GameBatch"]) -> "GameBatch":
        if len(batches) == 1:
            return batches[0]
        return GameBatch(
            table=GameTable.concatenate([batch.table for batch in batches]),
            names=Categorical.concatenate([batch.names for batch in batches]),
            site=Categorical.concatenate([batch.site for batch in batches]),
            line=np.concatenate([batch.line for batch in batches]),
            error=Categorical.concatenate([batch.error for batch in batches]),
            declared_gaps=Categorical.concatenate([batch.declared_gaps for batch in batches]),
            declaration=Categorical.concatenate([batch.declaration for batch in batches]),
        )


class UnparsedBatch(NamedTuple):
    """Entries of which only the `names` and the distinct `dates` are read until `parse` is called.

    `parse` takes the indices of the rows to read.
    """

    names: Categorical[str]
    dates: Sequence[str]
    parse: Callable[[IntArray, FileContext], GameBatch]
