"""The order of a game's three outcomes, in every array and table."""

from enum import IntEnum


class Outcome(IntEnum):
    """A result from one player's side. The value is the score in half points."""

    LOSS = 0
    DRAW = 1
    WIN = 2
