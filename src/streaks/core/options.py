"""The option types that the CLI and the library share. This module imports no numpy."""

import os
from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

from streaks.core.errors import InputError
from streaks.core.limits import MAX_RATING, validate_integer
from streaks.core.text import sanitize_text

Kind = Literal["win", "unbeaten", "loss", "one-draw"]
Site = Literal["chess.com", "lichess", "otb"]
ImportOrder = Literal["date", "file"]
OnlineSite = Literal["chess.com", "lichess"]
TimeClass = Literal["ultrabullet", "bullet", "blitz", "rapid", "classical", "daily"]
Device = Literal["cpu", "cuda"]
Image = Literal["png", "svg"]
Tiebreak = Literal["none", "coin", "sudden-death", "draw-odds"]
TiebreakRule = Literal["standard", "playoff", "coin"]
System = Literal["round-robin", "knockout", "swiss"]
ModelName = Literal["fitted", "classic"]
PriorName = Literal["population", "generic"]
Direction = Literal["over", "under"]
RunOrder = Literal["length", "probability"]
Grouping = Literal["tournament", "event", "opponent", "year", "time-class", "color"]

DEFAULT_ITERATIONS = 1_000_000
DEFAULT_REPORT_ITERATIONS = 50_000  # for the charts of streaks by length
DEFAULT_TARGETS = (0.75, 0.9, 0.99)
DEFAULT_RUN_COUNT, DEFAULT_FILTERED_RUN_COUNT = 10, 200
DEFAULT_MAX_DRAW = 0.18
DEFAULT_DRAW_DECAY = 0.05
SIGNIFICANCE_LEVEL = 0.01
UNUSUAL_LEVEL = 0.05


def validate_choice(name: str, value: str, choices: object) -> None:
    """Raise `InputError` unless the parameter `name` has a value of the Literal `choices`."""
    if value not in get_args(choices):
        raise InputError(f"`{name}` must be one of {', '.join(get_args(choices))}; got {value!r}.")


@dataclass(frozen=True)
class Selection:
    """Which games of a history count. Dates are UTC, and both ends are included.

    `event` is a part of an event's name, `opponent` is a whole name, and both ignore letter case.
    `min_opponent_rating` applies to the pre-game rating.
    """

    time_classes: tuple[TimeClass, ...] = ()
    time_control: str | None = None
    since: date | None = None
    until: date | None = None
    all_games: bool = False
    no_tournaments: bool = False
    event: str | None = None
    opponent: str | None = None
    min_opponent_rating: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.time_classes, tuple | list | set | frozenset):
            raise InputError('`time_classes` must be a tuple, such as ("blitz",).')
        object.__setattr__(self, "time_classes", tuple(self.time_classes))
        for time_class in self.time_classes:
            validate_choice("time_classes", time_class, TimeClass)
        if not isinstance(self.time_control, str | None):
            raise InputError('`time_control` must be a string, such as "180+2".')
        for name, text in ("event", self.event), ("opponent", self.opponent):
            if text is not None and not (isinstance(text, str) and sanitize_text(text)):
                raise InputError(f"`{name}` must be a non-empty string; got {text!r:.40}.")
        if (rating := self.min_opponent_rating) is not None:
            rating = validate_integer("min_opponent_rating", rating, 1, MAX_RATING)
            object.__setattr__(self, "min_opponent_rating", rating)
        if any(type(day) is not date for day in (self.since, self.until) if day is not None):
            raise InputError("`since` and `until` must be datetime.date values.")
        if self.since and self.until and self.since > self.until:
            raise InputError(f"`since` {self.since} is after `until` {self.until}. Swap them.")

    @property
    def includes_daily(self) -> bool:
        return "daily" in self.time_classes or (self.time_control or "").startswith("1/")

    @property
    def is_window(self) -> bool:
        """Whether the selection has a filter that could be chosen after seeing a streak."""
        return self != self.remove_window()

    def remove_window(self) -> "Selection":
        """Return the selection of the whole history, with daily games if this one has them."""
        if self.includes_daily and not self.all_games:
            return Selection(time_classes=get_args(TimeClass))
        return Selection(all_games=self.all_games)


def resolve_seed(seed: int | None) -> int:
    """Validate `seed`, or return a random one that is short enough to retype if it is None."""
    if seed is None:
        return int.from_bytes(os.urandom(3))
    return validate_integer("seed", seed, 0, 2**64 - 1)
