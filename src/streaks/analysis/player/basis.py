"""The description of the games and the model behind a result."""

from dataclasses import dataclass

from streaks.core.options import Selection, Site
from streaks.core.text import format_count
from streaks.data.gaps import Gap
from streaks.models.protocol import Model


@dataclass(frozen=True)
class Basis:
    """The games and the model behind a result. `Probabilities` have no site, model or dates.

    `games` counts the selected games, and so do `rated_unknown`, `without_ratings`,
    `time_class_assumed` and each gap's `after_game`. `is_partial` means that the history lacks a
    period that is known to hold games.
    """

    player: str
    games: int
    left_out: dict[str, int]
    site: Site | None = None
    model: Model | None = None
    selection: Selection = Selection()
    first: str = ""
    last: str = ""
    rated_unknown: int = 0
    without_ratings: int = 0
    time_class_assumed: int = 0
    gaps: tuple[Gap, ...] = ()
    is_partial: bool = False
    has_converged: bool = True


@dataclass(frozen=True, repr=False)
class PlayerResult:
    """The base of each result about one player. Its properties are the JSON keys of `basis`."""

    basis: Basis

    def __repr__(self) -> str:
        parts = [format_count(self.basis.games, "game"), *self._summarize()]
        return f"<{type(self).__name__} of {self.player}: {', '.join(parts)}>"

    def _summarize(self) -> list[str]:
        """Return the main figures, for `repr`."""
        return []

    @property
    def player(self) -> str:
        return self.basis.player

    @property
    def site(self) -> Site | None:
        return self.basis.site

    @property
    def model(self) -> str:
        return self.basis.model.name if self.basis.model else "given"

    @property
    def games(self) -> int:
        return self.basis.games

    @property
    def first(self) -> str | None:
        return self.basis.first or None

    @property
    def last(self) -> str | None:
        return self.basis.last or None

    @property
    def left_out(self) -> dict[str, int]:
        return self.basis.left_out

    @property
    def rated_unknown(self) -> int:
        return self.basis.rated_unknown

    @property
    def without_ratings(self) -> int:
        return self.basis.without_ratings

    @property
    def time_class_assumed(self) -> int:
        return self.basis.time_class_assumed

    @property
    def gaps(self) -> tuple[Gap, ...]:
        return self.basis.gaps

    @property
    def is_partial(self) -> bool:
        return self.basis.is_partial

    @property
    def has_converged(self) -> bool:
        return self.basis.has_converged
