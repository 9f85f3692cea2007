import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import enumerate_match

import streaks

TIEBREAKS = ["none", "coin", "sudden-death", "draw-odds"]


@pytest.mark.parametrize(
    ("tiebreak", "expected_win", "expected_game_counts"),
    [
        ("none", 0.519809, [82, 248, 773]),
        ("coin", 0.613302, [64, 229, 753]),
        ("sudden-death", 0.626658, [61, 226, 751]),
        ("draw-odds", 0.678748, [49, 215, 739]),
    ],
)
def test_match_equals_reference_values(tiebreak, expected_win, expected_game_counts, cli):
    command = f"match --games 12 --win 20% --draw 0.65 --tiebreak {tiebreak} --iterations 1e5"
    actual = cli.json(*command.split(), "--seed", 1)
    assert actual["win"] == pytest.approx(expected_win, abs=5e-7)
    assert [row["games"] for row in actual["games_needed"]] == expected_game_counts
    assert actual["simulated"]["win"] == pytest.approx(expected_win, abs=0.008)
    if tiebreak == "none":
        assert [actual["tie"], actual["loss"]] == pytest.approx([0.186987, 0.293204], abs=5e-7)


@given(
    win=st.integers(0, 20),
    draw=st.integers(0, 19),
    game_count=st.integers(1, 30),
    tiebreak=st.sampled_from(TIEBREAKS),
)
def test_sum_and_recurrence_equal_enumeration(win, draw, game_count, tiebreak):
    win, draw = min(win, 20 - draw) / 20, draw / 20
    p_win, p_tie, p_loss = enumerate_match(win, draw, game_count)
    p_tiebreak_win = dict(zip(TIEBREAKS, [0, 0.5, win / (1 - draw), win + draw], strict=True))
    p_tiebreak_loss = 0 if tiebreak == "none" else 1 - p_tiebreak_win[tiebreak]
    actual = streaks.match(game_count, win=win, draw=draw, tiebreak=tiebreak)
    assert actual.win == pytest.approx(p_win + p_tiebreak_win[tiebreak] * p_tie, abs=1e-12)
    assert actual.loss == pytest.approx(p_loss + p_tiebreak_loss * p_tie, abs=1e-12)
    assert actual.compute_win_curve()[game_count - 1] == pytest.approx(actual.win, abs=1e-12)


def test_games_needed_is_the_first_length_that_stays_above_the_target():
    (needed,) = streaks.match(1, win=0.17, draw=0.67, targets=[0.99]).games_needed
    below, above = (
        streaks.match(needed.games + step, win=0.17, draw=0.67, targets=[]).win for step in (-1, 0)
    )
    assert below < 0.99 <= above


@pytest.mark.parametrize(
    ("win", "draw", "expected"),
    [(0.1, 0.5, None), (0.25, 0.5, None), (0, 1, None), (1, 0, 1), (0.5, 0.5, 4)],
)
def test_games_needed_in_degenerate_cases(win, draw, expected):
    assert streaks.match(2, win=win, draw=draw, targets=[0.9]).games_needed[0].games == expected


def test_negligible_advantage_exceeds_the_search_limit(cli):
    assert "too close to call" in cli("match", "--games", 2, "--win", 0.25001, "--draw", 0.5)


def test_ratings_give_the_elo_expected_score():
    assert streaks.match(1, ratings=(2800, 2400), draw=0.1).win == pytest.approx(10 / 11 - 0.05)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("--ratings 2800 2400 --draw 0.5", "at most 18.2% draws"),
        ("--draw 0.5", "either --win or --ratings"),
        ("--win 0 --draw 1 --tiebreak sudden-death", "never ends"),
    ],
)
def test_inconsistent_match_arguments_are_refused(cli, args, message):
    assert message in cli.error("match", "--games", 1, *args.split())


@pytest.mark.parametrize("score", [(0, 0), (1.5, 2.5), (2, 1), (5, 2), (3.5, 3.5), (4, 0)])
def test_a_match_in_progress_with_colors_matches_enumeration(score):
    result = streaks.match(7, ratings=(2750, 2700), score=score, iterations=100_000, seed=1)
    game = result.parameters
    as_white = np.array(game.as_white)
    colors = [as_white, 2 * np.array([game.loss, game.draw, game.win]) - as_white]
    expected = np.zeros(3)
    for first_color in 0, 1:
        for outcomes in itertools.product(range(3), repeat=7 - round(sum(score))):
            lead = score[0] - score[1] + sum(outcomes) - len(outcomes)
            terms = [
                colors[(first_color + index) % 2][outcome] for index, outcome in enumerate(outcomes)
            ]
            expected[1 + int(np.sign(lead))] += np.prod(terms) / 2
    assert colors[0][2] > colors[1][2] + 0.05
    np.testing.assert_allclose([result.loss, result.tie, result.win], expected, atol=1e-12)
    np.testing.assert_allclose(result.simulated[:1:-1], expected, atol=0.007)


def test_draw_rates_follow_level_and_time_class_and_are_printed(cli):
    draws = [
        streaks.match(2, ratings=(rating, rating), time_class=time_class).parameters.draw
        for rating, time_class in [
            (2750, "classical"),
            (2750, "rapid"),
            (2750, "blitz"),
            (2200, "blitz"),
        ]
    ]
    assert draws == sorted(draws, reverse=True) and 0.55 < draws[0] < 0.75
    text = cli("match", "--games", 14, "--ratings", 2750, 2750, "--score", "4½-5½")
    assert (
        "14 games from 4.5-5.5" in text
        and f"draw {draws[0]:.1%}" in text
        and "White's advantage" in text
    )


@pytest.mark.parametrize("score", ["4.5-5", "8-7", "4", "a-b", "nan-1", "inf-inf", "4.25-4.75"])
def test_an_impossible_score_is_refused(cli, score):
    assert "--score" in cli.error("match", "--games", 14, "--ratings", 2700, 2700, "--score", score)
