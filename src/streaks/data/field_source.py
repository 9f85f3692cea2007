"""What the files of a field held, before any game is selected."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from streaks.core.options import Site, System
from streaks.data.game_table import Event, GameTable

ENTRY_LIST_NAME = "the entry list"  # the event of rows that only register a player


class EventDeclaration(NamedTuple):
    """What a file says of an event. `round_count` is the scheduled number of rounds, or 0."""

    round_count: int = 0
    system: System | None = None
    missing_rounds: tuple[int, ...] = ()
    is_incomplete: bool = False


@dataclass(frozen=True, eq=False)
class FieldSource:
    """`table` has each game once, finished or not. `left_out` counts the other rows by reason.

    `entrants` has the names and ratings of an entry list, where one was read.
    """

    site: Site
    table: GameTable
    left_out: Mapping[str, int] = field(default_factory=dict)
    declarations: Mapping[Event, EventDeclaration] = field(default_factory=dict)
    entrants: Sequence[tuple[str, int]] = ()
