"""The dependence of a simulated game's probabilities on the simulated results before it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, Int8Array, IntArray
from streaks.core.outcome import Outcome
from streaks.engines.kinds import OutcomeProbabilities

NO_GROUP = -1


@dataclass(frozen=True, kw_only=True, eq=False)
class Feedback:
    """Two terms are added to a game's log odds of a win and of a non-loss. Shapes: (game_count,).

    The pairing term is `score_slope` times the simulated score minus the actual score, over the
    earlier games with the same `event_ids`. A game in `is_withdrawal` keeps its `actual_outcome`.

    The rating term is the sum, over the earlier games with the same `session_ids`, of `rating_gain`
    times the simulated score minus the expected score.

    An id of NO_GROUP means that the game has no such term.
    """

    actual_outcome: Int8Array
    event_ids: IntArray
    score_slope: FloatArray
    is_withdrawal: BoolArray
    session_ids: IntArray
    rating_gain: FloatArray

    @classmethod
    def create_empty(cls, actual_outcome: Int8Array) -> Self:
        """Return the feedback of independent games, for `dataclasses.replace` to add terms to."""
        no_groups, zeros = np.full(len(actual_outcome), NO_GROUP), np.zeros(len(actual_outcome))
        return cls(
            actual_outcome=actual_outcome,
            event_ids=no_groups,
            score_slope=zeros,
            is_withdrawal=zeros.astype(bool),
            session_ids=no_groups,
            rating_gain=zeros,
        )

    def __getitem__(self, games: slice | IntArray) -> Self:
        return type(self)(**{name: column[games] for name, column in vars(self).items()})

    @property
    def is_dependent(self) -> BoolArray:
        """The games that have a term, or contribute to one."""
        return np.asarray((self.event_ids != NO_GROUP) | (self.session_ids != NO_GROUP))

    def mirror(self) -> Self:
        """Return the same feedback, for `OutcomeProbabilities.mirror`."""
        return replace(self, actual_outcome=(Outcome.WIN - self.actual_outcome).astype(np.int8))

    def apply_withdrawals(self, probabilities: OutcomeProbabilities) -> OutcomeProbabilities:
        return probabilities.fix_outcomes(self.is_withdrawal, self.actual_outcome)
