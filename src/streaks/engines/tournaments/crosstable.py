"""Who met whom in each round of a tournament, and with what result."""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import Int8Array, Int32Array

ABSENT = -1  # in `opponents`: no game in this round
BYE = -2
UNDECIDED = -1  # in `points`


class Crosstable(NamedTuple):
    """Arrays of shape (rounds, players), or (iterations, rounds, players) once played.

    `opponents` holds a player's number, ABSENT or BYE. `colors` is 1 for White, -1 for Black and 0
    for neither. `points` is in half points, or UNDECIDED.
    """

    opponents: Int32Array
    colors: Int8Array
    points: Int8Array

    @property
    def scores(self) -> Int32Array:
        """Each player's decided half points."""
        return np.asarray(np.maximum(self.points, 0).sum(axis=-2), np.int32)

    @staticmethod
    def create_empty(*shape: int) -> "Crosstable":
        return Crosstable(
            np.full(shape, ABSENT, np.int32),
            np.zeros(shape, np.int8),
            np.full(shape, UNDECIDED, np.int8),
        )
