"""`odds`: the probability of a streak in games that all have the same outcome probabilities."""

from dataclasses import dataclass

import numpy as np

from streaks.core import limits
from streaks.core.options import Kind
from streaks.engines.exact.lengths import compute_expected_counts, compute_length_probability
from streaks.engines.kinds import OutcomeProbabilities


@dataclass(frozen=True)
class Odds:
    """The arguments of `odds`, and the statistics of streaks of `length`."""

    games: int
    win: float
    draw: float
    kind: Kind
    length: int
    p_at_least: float
    p_exactly: float
    expected: float
    count: int | None = None
    p_count: float | None = None


def odds(
    games: int,
    win: float,
    length: int,
    *,
    draw: float = 0.0,
    kind: Kind = "win",
    count: int | None = None,
) -> Odds:
    """Compute the probability of a streak of `length` in `games` identically distributed games.

    >>> odds(games=20, win=0.5, length=5).p_at_least == 32751 / 131072
    True
    """
    game_count = limits.validate_integer("games", games, 1, limits.MAX_GAME_COUNT)
    length = limits.validate_integer("length", length, 1, limits.MAX_STREAK_LENGTH)
    limits.validate_range("win", win, 0, 1)
    limits.validate_range("draw", draw, 0, 1)
    steps = OutcomeProbabilities.from_win_draw(np.full(game_count, win), draw).compute_steps(kind)
    p_at_least = compute_length_probability(steps, length)
    return Odds(
        games=game_count,
        win=win,
        draw=draw,
        kind=kind,
        length=length,
        p_at_least=p_at_least,
        p_exactly=compute_length_probability(steps, length, exactly=True),
        expected=float(compute_expected_counts(steps, length)[0][-1]) if p_at_least else 0.0,
        count=count,
        p_count=None if count is None else compute_length_probability(steps, length, count=count),
    )
