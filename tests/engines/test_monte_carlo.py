import itertools
import math
from collections import Counter

import numpy as np
import pytest
from engine_checks import assert_statistics_match, is_within_sampling_error
from hypothesis import given, settings
from hypothesis import strategies as st
from references import enumerate_columns, generate_sfc64_words, list_streaks
from strategies import KINDS, generate_probabilities

from streaks.engines.exact.lengths import compute_length_statistics
from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.monte_carlo.simulation import simulate_streaks


def sample_reference_results(numerators, seed, iteration):
    """Sample the kernel's results one game at a time, for probabilities of `numerators` / 512.

    Row 0 is P(not terminating). Row 1, if any, is P(extending), given that.
    """
    key = np.random.SeedSequence(seed).generate_state(3, np.uint64)
    words = generate_sfc64_words(key, iteration)
    game_count = numerators.shape[1]
    row_count = math.ceil((game_count + 2) / 64)
    samples = np.ones((2, game_count), bool)
    for layer, row in itertools.product(range(len(numerators)), range(row_count)):
        highest_first = list(itertools.islice(words, 9))[::-1]
        for bit in range(64):
            if 0 <= (game := bit * row_count + row - 1) < game_count:
                numerator = numerators[layer, game]
                digits = "1" * 10 if numerator == 512 else f"{numerator:09b}0"
                digit = [*(word >> bit & 1 for word in highest_first), 0].index(0)
                samples[layer, game] = digits[digit] == "1"
    return "".join(np.where(samples[0], np.where(samples[1], "W", "D"), "L"))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("game_count", [1, 62, 63, 511, 1200])
def test_kernel_equals_a_slow_loop_on_the_same_results(kind, game_count):
    numerators = np.random.default_rng(game_count).integers(350, 513, (2, game_count))
    numerators[:, 700:900] = 511
    p, conditional = numerators / 512
    win, draw = {
        "win": (p, (1 - p) / 2),
        "unbeaten": (p / 2, p / 2),
        "loss": ((1 - p) / 2, (1 - p) / 2),
        "one-draw": (p * conditional, p * (1 - conditional)),
    }[kind]
    iterations, counts = 19, []
    for iteration in range(iterations):
        results = sample_reference_results(numerators[: 1 + (kind == "one-draw")], 7, iteration)
        counts.append(Counter(length for _, length in list_streaks(results, "one-draw")))
    statistics = simulate_streaks(
        OutcomeProbabilities.from_win_draw(win, draw), kind, iterations, 7
    )
    longest = max(max(count, default=1) for count in counts)
    table = np.array([[count[k] for k in range(1, longest + 1)] for count in counts])
    assert statistics.expected == pytest.approx(table.mean(axis=0), abs=1e-12)
    assert statistics.p_exactly == pytest.approx((table > 0).mean(axis=0))
    assert statistics.p_at_least == pytest.approx(
        (table[:, ::-1].cumsum(axis=1) > 0).mean(axis=0)[::-1]
    )
    assert (statistics.low == table.min(axis=0)).all()
    assert (statistics.high == table.max(axis=0)).all()


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=15)
@given(probabilities=generate_probabilities(6))
def test_kernel_matches_enumeration(kind, probabilities):
    expected = enumerate_columns(
        probabilities.win, probabilities.draw, kind, probabilities.gap_before
    )
    assert_statistics_match(simulate_streaks(probabilities, kind, 50_000, 1), expected, 50_000)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("game_count", [1, 64, 129, 511, 512, 5000, 16_384, 41_000])
def test_certain_games_give_their_own_streaks(kind, game_count):
    result_string = "".join(
        np.random.default_rng(game_count).choice(list("WDL"), game_count, p=[0.98, 0.01, 0.01])
    )
    expected = Counter(length for _, length in list_streaks(result_string, kind))
    results = np.array(["LDW".index(result_code) / 2 for result_code in result_string])
    statistics = simulate_streaks(OutcomeProbabilities.from_results(results), kind, 3, 0)
    assert {k + 1: n for k, n in enumerate(statistics.expected) if n} == expected


def test_streak_length_has_no_cap():
    statistics = simulate_streaks(OutcomeProbabilities.from_win_draw(np.ones(70_000)), "win", 2, 0)
    assert np.flatnonzero(statistics.expected).tolist() == [69_999]


def test_small_probabilities_are_not_rounded():
    statistics = simulate_streaks(
        OutcomeProbabilities.from_win_draw(np.full(10_000, 3e-6)), "win", 200_000, 5
    )
    assert is_within_sampling_error(statistics.expected, np.array([0.03]), 0.03, 200_000)


@pytest.mark.parametrize("kind", ["win", "one-draw"])
def test_corrections_give_exact_probabilities_and_independent_games(kind):
    # Every probability is under one rounding step from 0 or 1.
    rng = np.random.default_rng(8)
    loss, draw = rng.random((2, 700)) / 600 * np.linspace(0, 1, 700) ** 2
    games = OutcomeProbabilities.from_win_draw(1 - loss - draw, draw)
    expected = vars(compute_length_statistics(games.compute_steps(kind)))
    assert_statistics_match(simulate_streaks(games, kind, 200_000, 4), expected, 200_000)


@pytest.mark.parametrize("kind", ["win", "one-draw"])
@given(run_lengths=st.lists(st.integers(0, 9) | st.integers(0, 150), max_size=12), data=st.data())
def test_counts_of_any_certain_results_match_the_definition(kind, run_lengths, data):
    result_string = "".join("W" * n + data.draw(st.sampled_from("DDL")) for n in run_lengths) + "W"
    expected = Counter(length for _, length in list_streaks(result_string, kind))
    results = np.array(["LDW".index(result_code) / 2 for result_code in result_string])
    statistics = simulate_streaks(OutcomeProbabilities.from_results(results), kind, 1, 0)
    assert {k + 1: n for k, n in enumerate(statistics.expected) if n} == expected


def test_a_long_history_matches_the_exact_engine():
    win, draw, _ = np.random.default_rng(6).dirichlet([6, 1, 2], 70_000).T
    games = OutcomeProbabilities.from_win_draw(win, draw)
    expected = vars(compute_length_statistics(games.compute_steps("one-draw")))
    assert_statistics_match(simulate_streaks(games, "one-draw", 10_000, 3), expected, 10_000)


def test_band_holds_the_central_95_percent():
    # Each of 40 isolated games is a streak with p = 1/2. Binomial(40, 1/2) gives 14 to 26.
    statistics = simulate_streaks(
        OutcomeProbabilities.from_win_draw(np.tile([0.5, 0], 40)), "win", 400_000, 2
    )
    assert (statistics.low[0], statistics.high[0]) == (14, 26)


def test_a_seed_gives_the_same_output_on_any_number_of_threads():
    probabilities = OutcomeProbabilities.from_win_draw(np.full(20_000, 0.93), 0.03)
    one, three = (simulate_streaks(probabilities, "one-draw", 40_001, 3, threads=n) for n in (1, 3))
    assert all(map(np.array_equal, vars(one).values(), vars(three).values()))
    assert not np.array_equal(
        one.expected, simulate_streaks(probabilities, "one-draw", 40_001, 4).expected
    )


@pytest.mark.parametrize("kind", KINDS)
def test_simulation_matches_the_exact_engine(kind):
    rng = np.random.default_rng(3)
    win, draw, _ = rng.dirichlet([7, 1, 2], 2000).T
    probabilities = OutcomeProbabilities.from_win_draw(win, draw, rng.random(2000) < 0.002)
    expected = vars(compute_length_statistics(probabilities.compute_steps(kind)))
    assert_statistics_match(simulate_streaks(probabilities, kind, 50_000, 9), expected, 50_000)
