"""The definition of a streak, shared by the actual games and both engines.

Each kind gives each outcome a role: *extending*, *tolerated* (a streak may contain one such game)
or *terminating*. A streak is a maximal run with no terminating game and at most one tolerated game.
Only `one-draw` has tolerated games, so only its streaks can overlap.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, Int8Array, IntArray
from streaks.core.errors import InputError
from streaks.core.options import Kind, validate_choice
from streaks.core.outcome import Outcome

EXTENDING, TOLERATED, TERMINATING = range(3)

_SUM_TOLERANCE = 1e-12
_ROLES_BY_OUTCOME = {
    "win": (TERMINATING, TERMINATING, EXTENDING),
    "unbeaten": (TERMINATING, EXTENDING, EXTENDING),
    "loss": (EXTENDING, TERMINATING, TERMINATING),
    "one-draw": (TERMINATING, TOLERATED, EXTENDING),
}

MIN_EXTENDING_PROBABILITY = 1e-6  # keeps every surprisal finite


class StepProbabilities(NamedTuple):
    """The probability of each role, in float64 arrays of shape (step_count,).

    The steps are the games, plus a terminating sentinel at each end and in each gap.
    """

    extending: FloatArray
    tolerated: FloatArray
    terminating: FloatArray


@dataclass(frozen=True, kw_only=True)
class OutcomeProbabilities:
    """Each game's outcome probabilities and whether a gap precedes it, in shape (game_count,)."""

    loss: FloatArray
    draw: FloatArray
    win: FloatArray
    gap_before: BoolArray

    @classmethod
    def from_win_draw(
        cls, win: FloatArray, draw: FloatArray | float = 0.0, gap_before: BoolArray | None = None
    ) -> Self:
        """Validate `win` and `draw`, and assign the remaining probability to `loss`.

        >>> OutcomeProbabilities.from_win_draw(np.array([0.5, 0.75]), 0.25).loss.tolist()
        [0.25, 0.0]
        """
        win = np.asarray(win, dtype=float)
        if win.ndim != 1 or np.shape(draw) not in ((), win.shape):
            raise InputError(
                "`win` must be 1-D and `draw` must be a scalar or have the same shape; got "
                f"win.shape={win.shape}, draw.shape={np.shape(draw)}."
            )
        draw = np.zeros_like(win) + draw
        loss = 1 - (win + draw)
        is_valid = (win >= 0) & (draw >= 0) & (loss >= -_SUM_TOLERANCE)
        if not is_valid.all():
            raise InputError(
                "`win` and `draw` must each be from 0 to 1 and sum to at most 1; got "
                f"win={win[~is_valid][0]:g}, draw={draw[~is_valid][0]:g}."
            )
        gap_before = np.zeros(len(win), dtype=bool) if gap_before is None else gap_before
        return cls(loss=np.maximum(loss, 0), draw=draw, win=win, gap_before=gap_before)

    @classmethod
    def from_matrix(cls, matrix: FloatArray, gap_before: BoolArray) -> Self:
        """Split a matrix of shape (game_count, 3), whose columns are in `Outcome` order."""
        loss, draw, win = matrix.T.copy()
        return cls(loss=loss, draw=draw, win=win, gap_before=gap_before)

    @classmethod
    def from_results(cls, results: FloatArray, gap_before: BoolArray | None = None) -> Self:
        """Assign probability 1 to each game's result, which is 0, 0.5 or 1."""
        return cls.from_win_draw(1.0 * (results == 1), 1.0 * (results == 0.5), gap_before)

    def __len__(self) -> int:
        return len(self.win)

    def __getitem__(self, games: slice | IntArray) -> Self:
        return type(self)(**{name: column[games] for name, column in vars(self).items()})

    def mirror(self) -> Self:
        """Return the opponent's probabilities."""
        return replace(self, loss=self.win, win=self.loss)

    def fix_outcomes(self, mask: BoolArray, outcome: Int8Array | Outcome) -> Self:
        """Assign probability 1 to `outcome` in the games of `mask`."""
        return replace(
            self,
            loss=np.where(mask, outcome == Outcome.LOSS, self.loss),
            draw=np.where(mask, outcome == Outcome.DRAW, self.draw),
            win=np.where(mask, outcome == Outcome.WIN, self.win),
        )

    def compute_step_indices(self) -> IntArray:
        """Return each game's index in `compute_steps`."""
        return np.arange(1, len(self) + 1) + np.cumsum(self.gap_before)

    def compute_steps(self, kind: Kind) -> StepProbabilities:
        by_role = np.zeros((3, len(self)))
        for role, column in zip(get_roles(kind), (self.loss, self.draw, self.win), strict=True):
            by_role[role] += column
        steps = np.zeros((3, len(self) + int(self.gap_before.sum()) + 2))
        steps[TERMINATING] = 1
        step_indices = self.compute_step_indices()
        for role, column in enumerate(by_role):
            steps[role, step_indices] = np.minimum(column, 1)
        return StepProbabilities(*steps)


def get_roles(kind: Kind) -> tuple[int, int, int]:
    """Return the role of each `Outcome` in a streak of this kind."""
    validate_choice("kind", kind, Kind)
    return _ROLES_BY_OUTCOME[kind]


def find_streaks(
    results: FloatArray, gap_before: BoolArray, kind: Kind
) -> tuple[IntArray, IntArray]:
    """Return the index of each streak's first game, and each streak's length.

    >>> results = np.array([1, 0.5, 1, 1, 0.5, 0])
    >>> [column.tolist() for column in find_streaks(results, np.zeros(6, bool), "one-draw")]
    [[0, 2], [4, 3]]
    """
    games = OutcomeProbabilities.from_results(results, gap_before)
    steps = games.compute_steps(kind)
    boundaries = np.flatnonzero(steps.extending == 0)
    is_tolerated = steps.tolerated[boundaries] == 1
    # Games between a tolerated and a terminating step belong to the streak containing the former.
    starts = np.flatnonzero(~is_tolerated[:-1] | is_tolerated[1:])
    before, after = boundaries[starts], boundaries[starts + 1 + is_tolerated[starts + 1]]
    lengths = after - before - 1
    is_nonempty = lengths > 0
    first_games = np.searchsorted(games.compute_step_indices(), before[is_nonempty] + 1)
    return first_games, lengths[is_nonempty]
