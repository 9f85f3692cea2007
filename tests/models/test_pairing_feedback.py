import numpy as np
import pytest
from swiss_events import ROUND_COUNT, generate_event_history

from streaks.engines.feedback import NO_GROUP
from streaks.engines.kinds import OutcomeProbabilities, find_streaks
from streaks.engines.monte_carlo.simulation import simulate_streaks
from streaks.models.pairing_feedback import fit_pairing_feedback


def compute_count_ratio(history, matrix, feedback):
    """Return the expected count over the actual count of win streaks of 5 or more."""
    games = OutcomeProbabilities.from_matrix(matrix, history.gap_before)
    actual_count = (find_streaks(history.result, history.gap_before, "win")[1] >= 5).sum()
    expected = simulate_streaks(games, "win", 200, 1, feedback=feedback).expected
    return expected[4:].sum() / actual_count


def test_feedback_reproduces_the_streak_counts_of_a_swiss_player():
    history, matrix = generate_event_history("swiss", 2000)
    assert compute_count_ratio(history, matrix, None) > 1.5
    assert 0.85 < compute_count_ratio(history, matrix, fit_pairing_feedback(history, matrix)) < 1.2


@pytest.mark.parametrize("system", ["random", "match"])
def test_pairings_that_ignore_results_have_no_feedback(system):
    feedback = fit_pairing_feedback(*generate_event_history(system, 100, field_sd=100))
    assert (feedback.event_ids == NO_GROUP).all()
    assert not feedback.score_slope.any() and not feedback.is_withdrawal.any()


def test_round_robins_over_the_board_do_not_take_the_factor_of_swisses():
    feedback = fit_pairing_feedback(*generate_event_history("swiss+round robin", 200, site="otb"))
    has_feedback = (feedback.event_ids != NO_GROUP).reshape(100, 2, ROUND_COUNT)
    assert has_feedback[:, 0].mean() > 0.9
    assert not has_feedback[:, 1].any()


def test_fields_of_varying_strength_do_not_hide_the_slope():
    constant, varying = (
        fit_pairing_feedback(*generate_event_history("swiss", 300, field_sd=sd)).score_slope.mean()
        for sd in (0, 120)
    )
    assert constant < -0.3
    assert varying == pytest.approx(constant, rel=0.3)


def test_withdrawals_are_the_last_games_of_short_events():
    history, matrix = generate_event_history("swiss", 60, p_leave=0.4)
    event = history.table.event.codes
    is_last = np.append(event[1:] != event[:-1], True)
    expected = is_last & (np.bincount(event)[event] < ROUND_COUNT)
    assert expected.sum() > 10
    assert np.array_equal(fit_pairing_feedback(history, matrix).is_withdrawal, expected)


def test_events_without_ids_are_separated_by_their_pauses():
    with_ids, without_ids = (
        fit_pairing_feedback(*generate_event_history("swiss", 40, has_ids=has_ids))
        for has_ids in (True, False)
    )
    assert len(set(without_ids.event_ids)) == 40
    assert np.array_equal(with_ids.score_slope, without_ids.score_slope)


@pytest.mark.parametrize("event_count", [0, 1, 2])
def test_too_few_events_give_no_feedback(event_count):
    assert not fit_pairing_feedback(
        *generate_event_history("swiss", event_count)
    ).is_dependent.any()
