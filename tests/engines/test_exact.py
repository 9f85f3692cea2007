import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import (
    enumerate_columns,
    enumerate_results,
    follow_one_draw_streaks,
    list_streaks,
)
from strategies import KINDS, generate_probabilities

from streaks.core.errors import ComputationLimitError
from streaks.engines.exact.lengths import compute_length_probability, compute_length_statistics
from streaks.engines.exact.scores import compute_score_probability
from streaks.engines.kinds import OutcomeProbabilities, find_streaks


def assert_matches_enumeration(probabilities, kind, count):
    expected = enumerate_columns(
        probabilities.win, probabilities.draw, kind, probabilities.gap_before, count
    )
    steps = probabilities.compute_steps(kind)
    statistics = compute_length_statistics(steps, len(probabilities))
    for name in ("expected", "p_exactly", "p_at_least"):
        assert getattr(statistics, name) == pytest.approx(expected[name], abs=1e-12, rel=0), name
    p_count = [
        compute_length_probability(steps, k + 1, count=count) for k in range(len(probabilities))
    ]
    assert p_count == pytest.approx(expected["p_count"], abs=1e-12, rel=0)


@pytest.mark.parametrize("kind", KINDS)
@given(probabilities=generate_probabilities(), count=st.integers(1, 4))
def test_every_column_matches_enumeration(kind, probabilities, count):
    assert_matches_enumeration(probabilities, kind, count)


@pytest.mark.parametrize("kind", KINDS)
def test_ten_uncertain_games_match_enumeration(kind):
    win, draw, _ = np.random.default_rng(10).dirichlet([3, 2, 1], 10).T
    assert_matches_enumeration(OutcomeProbabilities.from_win_draw(win, draw), kind, 3)


@pytest.mark.parametrize("kind", KINDS)
@given(result_string=st.text("WWWDDL|", max_size=40))
def test_actual_streaks_match_the_definition(kind, result_string):
    result_string = "|".join(filter(None, result_string.split("|")))
    indices = [index for index, result_code in enumerate(result_string) if result_code != "|"]
    results = np.array(["LDW".index(result_string[index]) / 2 for index in indices])
    gaps = np.array([result_string[index - 1] == "|" for index in indices], dtype=bool)
    first_games, lengths = find_streaks(results, gaps, kind)
    assert [(indices[i], n) for i, n in zip(first_games, lengths, strict=True)] == list_streaks(
        result_string, kind
    )


@given(probabilities=generate_probabilities(6), half_points=st.integers(0, 12))
def test_score_probability_matches_enumeration(probabilities, half_points):
    score = min(half_points / 2, len(probabilities))
    distribution = enumerate_results(probabilities.win, probabilities.draw)
    expected = sum(
        p
        for result_string, p in distribution
        if result_string.count("W") + result_string.count("D") / 2 >= score
    )
    actual = compute_score_probability(probabilities, score)
    assert actual == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("game_count", "win", "draw", "kind", "length", "expected"),
    [
        (20, 0.5, 0, "win", 5, 32751 / 131072),
        (1000, 0.8, 0, "win", 20, 0.9079770902),
        (1000, 0.5, 0, "win", 200, 2.495429126e-58),
        (908, 0.83, 0, "win", 32, 0.3238225376),
        (3032, 0.93, 0, "win", 55, 0.9846595405),
        (30000, 0.9, 0, "win", 100, 0.0763908775),
        (10000, 0.8, 0.1, "one-draw", 41, 0.6773986695),
    ],
)
def test_reference_values(game_count, win, draw, kind, length, expected):
    steps = OutcomeProbabilities.from_win_draw(np.full(game_count, win), draw).compute_steps(kind)
    assert compute_length_probability(steps, length) == pytest.approx(expected, rel=7e-10, abs=0)


def test_tiny_one_draw_probabilities_keep_their_relative_accuracy():
    steps = OutcomeProbabilities.from_win_draw(np.full(200, 0.25), 0.25).compute_steps("one-draw")
    for exactly in (False, True):
        actual = compute_length_probability(steps, 200, exactly=exactly)
        assert actual == pytest.approx(201 * 0.25**200, rel=1e-12, abs=0)


@pytest.mark.parametrize("length", [15, 16, 17, 33])
def test_long_one_draw_streaks_match_a_markov_chain(length):
    rng = np.random.default_rng(length)
    win, draw, _ = rng.dirichlet([30, 2, 1], 150).T.copy()
    win[[40, 100, 104]], draw[[40, 100, 104]] = 0, 0.9
    steps = OutcomeProbabilities.from_win_draw(win, draw).compute_steps("one-draw")
    for exactly, count in (False, 1), (False, 3), (True, 1):
        actual = compute_length_probability(steps, length, exactly=exactly, count=count)
        expected = follow_one_draw_streaks(win, draw, length, exactly, count)
        assert actual == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("game_count", "length", "win", "draw"),
    [(100, 50, 0.3, 0.3), (100, 30, 0.1, 0.01), (90, 9, 0.001, 0.002), (120, 40, 0.5, 0.05)],
)
@pytest.mark.parametrize("count", [2, 3, 5])
def test_tiny_probabilities_keep_their_relative_accuracy(game_count, length, win, draw, count):
    win, draw = np.full(game_count, win), np.full(game_count, draw)
    steps = OutcomeProbabilities.from_win_draw(win, draw).compute_steps("one-draw")
    expected = follow_one_draw_streaks(win, draw, length, False, count)
    actual = compute_length_probability(steps, length, count=count)
    assert actual == pytest.approx(expected, rel=1e-9, abs=0)


def test_an_early_certain_streak_counts_once():
    win = np.r_[np.full(500, 0.9), np.ones(400), np.full(100_000, 0.9)]
    steps = OutcomeProbabilities.from_win_draw(win, (1 - win) / 2).compute_steps("one-draw")
    assert compute_length_probability(steps, 400) == pytest.approx(1, abs=1e-12)


def test_a_million_games():
    statistics = compute_length_statistics(
        OutcomeProbabilities.from_win_draw(np.full(10**6, 0.5)).compute_steps("win")
    )
    assert statistics.expected[9] == pytest.approx((10**6 - 10 + 3) / 2**12)
    assert statistics.p_at_least[29] == pytest.approx(-math.expm1(-(10**6 - 28) / 2**31), rel=1e-6)


@pytest.mark.parametrize("kind", ["win", "one-draw"])
def test_a_long_run_of_certain_wins(kind):
    statistics = compute_length_statistics(
        OutcomeProbabilities.from_win_draw(np.ones(100_000)).compute_steps(kind)
    )
    assert statistics.p_at_least.tolist() == [1] * 100_000
    assert np.flatnonzero(statistics.p_exactly).tolist() == [99_999]


def test_computation_over_the_limit_is_refused():
    with pytest.raises(ComputationLimitError, match="too large"):
        compute_length_probability(
            OutcomeProbabilities.from_win_draw(np.full(10**6, 0.9), 0.05).compute_steps("one-draw"),
            50_000,
        )
