"""Slow reference implementations that share no code with the product.

A result string has W, D or L for each game, and | for each gap.
"""

import itertools
import math
from collections import Counter

import numpy as np


def is_streak(results, kind):
    if "|" in results:
        return False
    return {
        "win": set(results) == {"W"},
        "unbeaten": "L" not in results,
        "loss": set(results) == {"L"},
        "one-draw": "L" not in results and results.count("D") <= 1,
    }[kind]


def list_streaks(results, kind):
    """Return (first index, length) for each maximal streak of a result string."""
    streaks = []
    for first in range(len(results)):
        stop = first
        while stop < len(results) and is_streak(results[first : stop + 1], kind):
            stop += 1
        if stop > first and not (first and is_streak(results[first - 1 : stop], kind)):
            streaks.append((first, stop - first))
    return streaks


def enumerate_results(win, draw, gaps=None):
    """Yield each possible result string and its probability."""
    gaps = [False] * len(win) if gaps is None else gaps
    outcomes_by_game = [
        [
            ("|" * int(gap) + result_code, p)
            for result_code, p in zip("WDL", (w, d, 1 - (w + d)), strict=True)
            if p > 0
        ]
        for w, d, gap in zip(win, draw, gaps, strict=True)
    ]
    for outcomes in itertools.product(*outcomes_by_game):
        yield "".join(result_code for result_code, _ in outcomes), math.prod(p for _, p in outcomes)


def tabulate_streaks(distribution, kind, max_length, count=2):
    """Return each statistic for lengths 1 to `max_length`, from (results, probability) pairs."""
    by_lengths = Counter()
    for results, probability in distribution:
        by_lengths[tuple(sorted(n for _, n in list_streaks(results, kind)))] += probability

    def compute_mean(statistic):
        return [
            math.fsum(p * statistic(lengths, k) for lengths, p in by_lengths.items())
            for k in range(1, max_length + 1)
        ]

    return {
        "expected": compute_mean(lambda lengths, k: lengths.count(k)),
        "p_exactly": compute_mean(lambda lengths, k: k in lengths),
        "p_at_least": compute_mean(lambda lengths, k: any(n >= k for n in lengths)),
        "p_count": compute_mean(lambda lengths, k: sum(n >= k for n in lengths) >= count),
        "mean_square": compute_mean(lambda lengths, k: lengths.count(k) ** 2),
    }


def enumerate_columns(win, draw, kind, gaps=None, count=2):
    """Apply `tabulate_streaks` to independent games."""
    return tabulate_streaks(enumerate_results(win, draw, gaps), kind, len(win), count)


def compute_min_streak_probability(results, win, draw, kind):
    """Return the minimum, over the streaks in `results`, of P(a streak covers those games)."""
    min_probability = 1.0
    for first, length in list_streaks(results, kind):
        first -= results[:first].count("|")
        span = range(first, first + length)
        probability = math.prod(win[i] for i in span)
        if kind == "one-draw":
            probability += sum(draw[i] * math.prod(win[j] for j in span if j != i) for i in span)
        min_probability = min(min_probability, probability)
    return min_probability


def follow_one_draw_streaks(win, draw, length, exactly, count):
    """Return P(`count` or more one-draw streaks of at least, or exactly, `length`).

    A state is (streak count, games in the streak, wins since its draw or None if it has none).
    """
    states = {(0, 0, None): 1.0}
    for w, d in [*zip(win, draw, strict=True), (0, 0)]:
        updated = Counter()
        for (total, size, wins), p in states.items():
            closed = min(total + (size == length if exactly else size >= length), count)
            updated[total, size + 1, None if wins is None else wins + 1] += p * w
            updated[(total, size + 1, 0) if wins is None else (closed, wins + 1, 0)] += p * d
            updated[closed, 0, None] += p * (1 - w - d)
        states = {state: p for state, p in updated.items() if p}
    return math.fsum(p for (total, _, _), p in states.items() if total == count)


def generate_sfc64_words(key, iteration):
    """Yield the words of one iteration's stream, from numpy's SFC64."""

    def apply_split_mix(key_word):
        z = (int(key_word) + iteration * 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    generator = np.random.SFC64()
    state = np.array([*map(apply_split_mix, key), 1], dtype=np.uint64)
    generator.state = {**generator.state, "state": {"state": state}}
    while True:
        yield int(generator.random_raw())


def enumerate_match(win, draw, game_count):
    """Return P(ahead), P(tied) and P(behind), from the distribution of the score difference."""
    distribution = {0: 1.0}
    for _ in range(game_count):
        updated = Counter()
        for difference, probability in distribution.items():
            for step, p in ((1, win), (0, draw), (-1, max(1 - win - draw, 0))):
                updated[difference + step] += probability * p
        distribution = updated
    return [
        sum(p for difference, p in distribution.items() if np.sign(difference) == sign)
        for sign in (1, 0, -1)
    ]


def enumerate_feedback(win, draw, feedback, gaps=None):
    """Yield each result string, its probability, and each game's (win, draw) after feedback."""
    gaps = [False] * len(win) if gaps is None else gaps
    for result_string in itertools.product("LDW", repeat=len(win)):
        probability, shifted = 1.0, []
        score_differences, rating_terms = Counter(), Counter()
        for game, result_code in enumerate(result_string):
            event, session = feedback.event_ids[game], feedback.session_ids[game]
            shift = feedback.score_slope[game] * score_differences[event] + rating_terms[session]
            p_win, p_non_loss = (
                p / (p + (1 - p) * math.exp(-shift)) for p in (win[game], win[game] + draw[game])
            )
            shifted.append((p_win, p_non_loss - p_win))
            outcome, actual_outcome = "LDW".index(result_code), feedback.actual_outcome[game]
            if feedback.is_withdrawal[game]:
                probability *= outcome == actual_outcome
                continue
            probability *= (1 - p_non_loss, p_non_loss - p_win, p_win)[outcome]
            if event >= 0:
                score_differences[event] += (outcome - actual_outcome) / 2
            if session >= 0:
                residual = outcome / 2 - (p_win + p_non_loss) / 2
                rating_terms[session] += feedback.rating_gain[game] * residual
        if probability > 0:
            results = "".join(
                "|" * int(gap) + x for gap, x in zip(gaps, result_string, strict=True)
            )
            yield results, probability, shifted
