"""The table of streak lengths that both engines fill, beside the actual counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput, GameSeries
from streaks.analysis.player.basis import PlayerResult
from streaks.analysis.player.run import Run, describe_run, get_streak_direction
from streaks.core import limits
from streaks.core.arrays import FloatArray, IntArray
from streaks.core.columns import convert_to_rows
from streaks.core.errors import InputError
from streaks.core.options import Kind
from streaks.engines.kinds import find_streaks
from streaks.engines.length_statistics import LengthStatistics


class SimulationSettings(NamedTuple):
    """The arguments that repeat a simulation."""

    iterations: int
    seed: int
    live_ratings: bool = False
    fixed_pairings: bool = False


@dataclass(frozen=True, repr=False)
class Lengths(PlayerResult):
    """Statistics by streak length. Index 0 of each array is length 1.

    `actual` is None without results. `run`, `low` and `high` come from a simulation. `p_count`
    maps a requested length to the probability of `count` or more streaks at least that long.
    `longest_streak` is the earliest of the longest streaks in a history. `paired_by_score` counts
    the games whose pairing depended on the score; `fixed_pairings` says that this was ignored.
    """

    kind: Kind
    requested_lengths: tuple[int, ...]
    actual: IntArray | None
    longest_streak: Run | None
    expected: FloatArray
    p_exactly: FloatArray
    p_at_least: FloatArray
    low: IntArray | None = None
    high: IntArray | None = None
    run: SimulationSettings | None = None
    paired_by_score: int = 0
    count: int | None = None
    p_count: dict[int, float] = field(default_factory=dict)

    @property
    def length(self) -> IntArray:
        return np.arange(1, len(self.expected) + 1)

    @property
    def longest(self) -> int:
        """The length of the longest actual streak, or 0."""
        return 0 if self.actual is None else len(np.trim_zeros(self.actual, "b"))

    @property
    def standard_error(self) -> FloatArray | None:
        """The standard error of a simulated `p_at_least`."""
        if not self.run:
            return None
        return np.sqrt(self.p_at_least * (1 - self.p_at_least) / self.run.iterations)

    @property
    def iterations(self) -> int | None:
        return self.run.iterations if self.run else None

    @property
    def seed(self) -> int | None:
        return self.run.seed if self.run else None

    @property
    def live_ratings(self) -> bool:
        return bool(self.run and self.run.live_ratings)

    @property
    def fixed_pairings(self) -> bool:
        return not self.run or self.run.fixed_pairings

    @property
    def lengths(self) -> list[dict[str, Any]]:
        """The rows of `to_dict`."""
        return convert_to_rows(self.to_dict())

    def _summarize(self) -> list[str]:
        return [f"kind={self.kind!r}", f"longest={self.longest}"]

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the columns of the table, with one row for each length."""
        lengths = self.length.tolist()
        columns: dict[str, list[Any]] = {
            "length": lengths,
            "actual": [None] * len(lengths) if self.actual is None else self.actual.tolist(),
            "expected": self.expected.tolist(),
            "p_exactly": self.p_exactly.tolist(),
            "p_at_least": self.p_at_least.tolist(),
        }
        if self.low is not None and self.high is not None:
            columns |= {"low": self.low.tolist(), "high": self.high.tolist()}
        if self.count:
            columns["p_count"] = list(map(self.p_count.get, lengths))
        return columns


def validate_lengths(lengths: Sequence[int]) -> tuple[int, ...]:
    if not np.iterable(lengths):
        raise InputError(f"`lengths` must be a sequence of integers, such as [{lengths!r}].")
    return tuple(
        limits.validate_integer("lengths", length, 1, limits.MAX_STREAK_LENGTH)
        for length in lengths
    )


def get_min_table_length(games: GameSeries, kind: Kind, requested_lengths: Sequence[int]) -> int:
    """Return the greatest actual or requested length, which the table must include."""
    return max([*requested_lengths, int(_find_actual_streaks(games, kind)[1].max(initial=1))])


def build_lengths(
    games: GameSeries,
    kind: Kind,
    requested_lengths: tuple[int, ...],
    compute_statistics: Callable[[], LengthStatistics],
    settings: SimulationSettings | None = None,
) -> Lengths:
    """Combine an engine's statistics with the actual streaks of `games`."""
    starts, lengths = _find_actual_streaks(games, kind)
    longest_streak, paired_by_score = None, 0
    if isinstance(games, AnalysisInput) and len(lengths):
        start = starts[lengths.argmax()]
        span = slice(start, start + lengths.max())
        longest_streak = describe_run(games, span, kind, get_streak_direction(kind))
    if isinstance(games, AnalysisInput):
        paired_by_score = int(games.pairing_feedback.is_dependent.sum())
    # The engine runs last, so that numba and the fits' temporaries are not in memory together.
    statistics = compute_statistics()
    actual = np.bincount(lengths - 1, minlength=len(statistics.expected))
    return Lengths(
        basis=games.basis,
        kind=kind,
        requested_lengths=requested_lengths,
        actual=None if games.result is None else actual,
        longest_streak=longest_streak,
        expected=statistics.expected,
        p_exactly=statistics.p_exactly,
        p_at_least=statistics.p_at_least,
        low=statistics.low,
        high=statistics.high,
        run=settings,
        paired_by_score=paired_by_score,
    )


def _find_actual_streaks(games: GameSeries, kind: Kind) -> tuple[IntArray, IntArray]:
    if games.result is None:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    return find_streaks(games.result, games.probabilities.gap_before, kind)
