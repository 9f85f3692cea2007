"""The interface of every model of one player: `fit`, then `predict_probabilities`."""

from collections.abc import Mapping
from typing import Protocol, runtime_checkable

from streaks.core.arrays import FloatArray, Int8Array
from streaks.models.features import Features


@runtime_checkable
class Model(Protocol):
    """A model's definition, before it has seen any game."""

    @property
    def name(self) -> str: ...

    @property
    def parameters(self) -> Mapping[str, float | str]:
        """The constructor's arguments, or nothing if all have their defaults."""

    def fit(self, features: Features, outcome: Int8Array) -> "Predictor":
        """Estimate the model from games whose `Outcome` values are `outcome`."""


@runtime_checkable
class Predictor(Protocol):
    """A model that has been fitted. Pass it as `model` to reuse the fit."""

    @property
    def model(self) -> Model: ...

    @property
    def has_converged(self) -> bool: ...

    def predict_probabilities(self, features: Features) -> FloatArray:
        """Return the probability of each `Outcome`, in shape (games, 3)."""

    def predict_slopes(self, features: Features) -> FloatArray:
        """Return each game's change in log odds per rating point."""
