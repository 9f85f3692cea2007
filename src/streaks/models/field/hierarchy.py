"""The Gaussian part of the field model: strength = mean + player's offset + entry's form.

Given Gaussian evidence on each entry's strength, everything here is exact. `K` is the covariance
of that evidence, with offsets and form integrated out. It has one block for each player.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from streaks.core.arrays import FloatArray, Int32Array
from streaks.data.categorical import mark_changes


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """`offset_variance` has one value for each player, and the others one for each entry.

    Entries are sorted by player. `evidence` (entries, 2) is the product of each entry's sites, in
    natural parameters.
    """

    player: Int32Array
    mean: FloatArray
    form_variance: FloatArray
    offset_variance: FloatArray
    evidence: FloatArray

    def sum_by_player(self, values: FloatArray) -> FloatArray:
        """Sum along the last axis."""
        return np.add.reduceat(values, np.flatnonzero(mark_changes(self.player)), axis=-1)

    @cached_property
    def messages(self) -> FloatArray:
        """Each entry's evidence on its player's offset: natural parameters, shape (2, entries)."""
        precision, weighted_mean = self.evidence.T
        centered = np.array([precision, weighted_mean - precision * self.mean])
        return np.asarray(centered / (1 + precision * self.form_variance))

    @cached_property
    def offset_posterior(self) -> tuple[FloatArray, FloatArray]:
        """The mean and variance of each player's offset."""
        precision, weighted_mean = self.sum_by_player(self.messages)
        variance = 1 / (1 / self.offset_variance + precision)
        return weighted_mean * variance, variance

    def predict_strength(self) -> tuple[FloatArray, FloatArray]:
        """Return the mean and variance of each entry's strength, given the other events alone."""
        mean, variance = self.offset_posterior
        other_variance = 1 / ((1 / variance)[self.player] - self.messages[0])
        other_mean = ((mean / variance)[self.player] - self.messages[1]) * other_variance
        return self.mean + other_mean, other_variance + self.form_variance

    def compute_posterior(self) -> FloatArray:
        """Return each entry's strength given all games: natural parameters, shape (entries, 2)."""
        mean, variance = self.predict_strength()
        return np.asarray(self.evidence + np.column_stack([1 / variance, mean / variance]))

    @cached_property
    def weighted_residual(self) -> FloatArray:
        """inverse(K) @ (evidence mean - `mean`)."""
        return np.asarray(
            self.messages[1] - self.messages[0] * self.offset_posterior[0][self.player]
        )

    def differentiate_mean(self, features: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the gradient and information of the coefficients of `mean`."""
        weighted = features * self.messages[0]
        totals = self.sum_by_player(weighted)
        information = weighted @ features.T - (totals * self.offset_posterior[1]) @ totals.T
        return features @ self.weighted_residual, information

    def differentiate_variances(
        self, form_features: FloatArray, offset_features: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return the gradient and information of the log variances' coefficients, form first."""
        offset_mean, offset_variance = self.offset_posterior
        precision, retained = self.messages[0], offset_variance / self.offset_variance
        # The shares of form and of offset that the evidence determines.
        form_share = self.form_variance * precision * (1 - precision * offset_variance[self.player])
        offset_share = 1 - retained
        gradient = np.append(
            form_features @ (self.form_variance * self.weighted_residual**2 - form_share),
            offset_features @ (offset_mean**2 / self.offset_variance - offset_share),
        )
        overlap = self.form_variance * precision**2 * (retained * offset_variance)[self.player]
        cross = self.sum_by_player(form_features * overlap) @ offset_features.T
        information = np.block(
            [
                [(form_features * form_share**2) @ form_features.T, cross],
                [cross.T, (offset_features * offset_share**2) @ offset_features.T],
            ]
        )
        return gradient / 2, information / 2
