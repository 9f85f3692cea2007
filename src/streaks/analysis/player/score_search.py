"""Find the stretches of a history that have a given score."""

import re
from typing import NamedTuple

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.core.arrays import FloatArray, IntArray
from streaks.core.errors import InputError

_SCORE = re.compile(r"(\d{0,9})([.,]50*|½|[.,]0)?\s*(?:/|of|out of)\s*(\d{1,9})")
_TILTS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 9, 60)
_MIN_PROBABILITY = 1e-300


class Score(NamedTuple):
    points: float
    game_count: int

    def __str__(self) -> str:
        return f"{self.points:.1f}".removesuffix(".0") + f"/{self.game_count}"


class ScoreMatch(NamedTuple):
    """`is_maximal` is false if an adjacent win (or loss, for a score under 50%) extends `span`."""

    span: slice
    is_maximal: bool


def parse_score(text: str) -> Score:
    """
    >>> [str(parse_score(text)) for text in ("45.5/46", "45½ / 46", "45,5 of 46", "0/9")]
    ['45.5/46', '45.5/46', '45.5/46', '0/9']
    """
    match = _SCORE.fullmatch(text.strip()) if isinstance(text, str) else None
    if not match or not (match[1] or match[2]):
        raise InputError(f"`score` must be points/games, such as 45.5/46; got {text!r:.40}.")
    has_half_point = bool(match[2]) and match[2][1:] != "0"
    score = Score(int(match[1] or 0) + has_half_point / 2, int(match[3]))
    if not score.game_count or score.points > score.game_count:
        raise InputError(
            f"`score` needs at least one game, and at most a point a game; got {score}."
        )
    return score


def find_score_matches(games: AnalysisInput, score: Score) -> list[ScoreMatch]:
    """Return disjoint stretches with `score`, in order. None crosses a gap.

    Of overlapping stretches, a maximal one is kept first, and then the least probable.
    """
    result, length = games.result, score.game_count
    segment_ids = np.cumsum(games.probabilities.gap_before)
    prefix_sums = np.append(0, np.cumsum(result))
    starts = np.arange(len(result) - length + 1)
    starts = starts[prefix_sums[starts + length] - prefix_sums[starts] == score.points]
    starts = starts[segment_ids[starts] == segment_ids[starts + length - 1]]

    # The padding is read at the indices -1 and len(result).
    padded_ids = np.append(segment_ids, -1)
    is_extending = np.append(result == (2 * score.points >= length), False)
    is_maximal = np.ones(len(starts), bool)
    for neighbors in starts - 1, starts + length:
        is_maximal &= ~is_extending[neighbors] | (padded_ids[neighbors] != segment_ids[starts])

    log_bounds = compute_log_tail_bounds(games, starts, np.full(len(starts), length))
    is_covered, matches = np.zeros(len(result), bool), []
    for index in np.lexsort([log_bounds, ~is_maximal]).tolist():
        start = int(starts[index])
        if not is_covered[start] and not is_covered[start + length - 1]:
            is_covered[start : start + length] = True
            matches.append(ScoreMatch(slice(start, start + length), bool(is_maximal[index])))
    return sorted(matches, key=lambda match: match.span.start)


def compute_log_tail_bounds(
    games: AnalysisInput, starts: IntArray, lengths: IntArray, signs: tuple[int, ...] = (1, -1)
) -> FloatArray:
    """Return the log of Chernoff's bound on each run's score, which ranks all runs in linear time.

    `signs` selects the upper tail (1), the lower tail (-1) or the smaller of both. Games without
    ratings add nothing.
    """
    probabilities, log_bounds = games.probabilities, np.zeros(len(starts))
    for tilt in np.outer(signs, _TILTS).ravel():
        moment = probabilities.loss + np.exp(tilt / 2) * probabilities.draw
        moment += np.exp(tilt) * probabilities.win
        terms = np.log(np.maximum(moment, _MIN_PROBABILITY)) - tilt * games.result
        prefix_sums = np.append(0, np.cumsum(terms * games.has_ratings))
        log_bounds = np.minimum(log_bounds, prefix_sums[starts + lengths] - prefix_sums[starts])
    return log_bounds
