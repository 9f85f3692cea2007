"""The result of `scan`."""

import dataclasses
import difflib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from streaks.analysis.field.confounders import Cause
from streaks.analysis.field.events import EventSummary, find_events
from streaks.analysis.field.validation import Validation
from streaks.analysis.records import Records
from streaks.core.errors import InputError
from streaks.core.options import Direction, Site
from streaks.core.text import format_count, normalize_player_name

MIN_PLAYER_GAME_COUNT = 30
REPORTED_THRESHOLDS = (0.05, 0.01, 0.001, 0.0001)


class PlayerSeason(NamedTuple):
    """All of one player's games. `excess_rating` is the Elo points by which they beat the model."""

    player: str
    games: int
    events: int
    score: float
    expected_score: float
    excess_rating: float
    test: str
    p_value: float
    p_adjusted: float
    q_value: float
    flagged: bool
    causes: tuple[Cause, ...]


class Performance(NamedTuple):
    """One player's games in one event. `points` adds byes and forfeits to `score`."""

    player: str
    event: str
    rating: float | None
    games: int
    points: float
    score: float
    expected_score: float
    performance: float | None
    p_value: float
    p_adjusted: float
    q_value: float
    flagged: bool
    causes: tuple[Cause, ...]


class TailCount(NamedTuple):
    """The number of performances whose p-value is under `threshold`.

    `expected` is the model's mean for these pairings, which is less than `expected_limit`, the
    threshold's share of all performances, because scores are discrete.
    """

    threshold: float
    observed: int
    expected: float
    expected_limit: float

    def compute_interval(self) -> tuple[int, int]:
        """Return a Poisson interval for the count, with 95% coverage under either mean."""
        return _compute_poisson_quantile(self.expected, 0.025), _compute_poisson_quantile(
            self.expected_limit, 0.975
        )


class ModelSummary(NamedTuple):
    """`constants` names the stored constants. Deviations are medians, in Elo points."""

    constants: str
    constants_source: str
    are_variances_fitted: bool
    offset_sd: float
    form_sd: float
    color_advantage: float
    has_post_game_ratings: bool
    unrated_entry_count: int
    converged: bool
    iteration_count: int


class TestCounts(NamedTuple):
    """The sizes of the whole field's two lists, and how many of each are flagged."""

    players: int
    performances: int
    flagged_players: int
    flagged_performances: int


@dataclass(frozen=True, eq=False)
class Scan:
    """`players` and `performances` are sorted by p-value, and narrowed by `player` and `event`.

    Every other field, and every adjusted p-value, is that of the whole field.
    """

    site: Site
    direction: Direction
    games: int
    left_out: dict[str, int]
    events: list[EventSummary]
    player_count: int
    model: ModelSummary
    validation: Validation
    test_counts: TestCounts
    tail_curve: list[TailCount]
    players: Records[PlayerSeason]
    performances: Records[Performance]
    player: str | None = None
    event: str | None = None

    def __repr__(self) -> str:
        flag_count = self.test_counts.flagged_players + self.test_counts.flagged_performances
        counts = {"game": self.games, "event": self.event_count, "player": self.player_count}
        parts = (format_count(n, noun) for noun, n in (counts | {"flag": flag_count}).items())
        return f"<Scan of {', '.join(parts)}>"

    @property
    def event_count(self) -> int:
        return len(self.events)

    @property
    def incomplete_events(self) -> list[EventSummary]:
        return [event for event in self.events if event.is_incomplete]

    @property
    def converged(self) -> bool:
        return self.model.converged

    @property
    def log_loss(self) -> float | None:
        return self.validation.log_loss

    @property
    def tail_counts(self) -> list[TailCount]:
        return [row for row in reversed(self.tail_curve) if row.threshold in REPORTED_THRESHOLDS]

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the columns of `performances`."""
        return self.performances.to_dict()

    def select(self, player: str | None = None, event: str | None = None) -> "Scan":
        """Narrow the two lists to one `player`, and to the events with `event` in their names."""
        result = self
        if event is not None:
            names = {self.events[index].name for index in find_events(self.events, event)}
            is_selected = [name in names for name in self.performances.columns["event"]]
            result = dataclasses.replace(result._narrow(is_selected), event=event)
        if player is not None:
            column = result.performances.columns["player"]
            name = _find_player_name(player, set(column))
            result = dataclasses.replace(result._narrow(column == name), player=name)
        return result

    def _narrow(self, is_selected: Any) -> "Scan":
        performances = self.performances[np.flatnonzero(is_selected)]
        names = set(performances.columns["player"])
        rows = np.flatnonzero([name in names for name in self.players.columns["player"]])
        return dataclasses.replace(self, performances=performances, players=self.players[rows])


def _compute_poisson_quantile(mean: float, probability: float) -> int:
    counts = np.arange(1, 2 * mean + 20)
    log_terms = np.append(0, np.cumsum(np.log(max(mean, np.finfo(float).eps) / counts))) - mean
    return int(np.searchsorted(np.cumsum(np.exp(log_terms)), probability))


def _find_player_name(player: str, names: set[str]) -> str:
    key, names_by_key = normalize_player_name(player), {normalize_player_name(n): n for n in names}
    if key in names_by_key:
        return names_by_key[key]
    keys = sorted(names_by_key)
    similar = [other for other in keys if key in other] or difflib.get_close_matches(key, keys)
    suggestions = ", ".join(f'"{names_by_key[other]}"' for other in similar[:5])
    raise InputError(
        f"`player` {player!r} has no counted game here. "
        + (f"Similar names: {suggestions}." if similar else "Spell it as the files do.")
    )
