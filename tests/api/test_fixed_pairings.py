from pathlib import Path

import pytest
from swiss_events import generate_event_history

import streaks

SETTINGS = {"iterations": 20_000, "seed": 1}


@pytest.fixture(scope="module")
def history():
    return generate_event_history("swiss", 80, p_leave=0.3)[0]


@pytest.fixture
def stored_swiss_history(cli):
    history = generate_event_history("swiss", 30)[0]
    Path("games.pgn").write_text(
        "".join(
            f'[Event "Open {game.event_id}"]\n[Site "Town"]\n[Round "{index % 9 + 1}"]\n'
            f'[Date "{game.ended_at[:10].replace("-", ".")}"]\n[White "Generated"]\n'
            f'[Black "{game.opponent}"]\n[WhiteElo "2600"]\n[BlackElo "{game.opponent_rating}"]\n'
            f'[Result "{(result := ["0-1", "1/2-1/2", "1-0"][int(2 * game.result)])}"]\n\n'
            f"1. e4 {result}\n\n"
            for index, game in enumerate(history.games)
            if int(game.event_id) % 2
        )
    )
    cli("import", "games.pgn", "--player", "Generated")


def test_pairing_feedback_is_the_default_and_fixed_pairings_match_exact(history):
    default = streaks.simulate(history, **SETTINGS)
    fixed = streaks.simulate(history, fixed_pairings=True, **SETTINGS)
    assert fixed.expected[:8] == pytest.approx(streaks.exact(history).expected[:8], rel=0.05)
    assert default.expected[7:].sum() < fixed.expected[7:].sum() / 2
    assert (default.fixed_pairings, default.paired_by_score) == (False, len(history))


def test_classic_has_no_pairing_feedback(history):
    default, fixed = (
        streaks.simulate(history, model="classic", fixed_pairings=flag, **SETTINGS)
        for flag in (False, True)
    )
    assert default.lengths == fixed.lengths
    assert default.paired_by_score == 0


def test_output_says_whether_the_opponents_were_fixed(stored_swiss_history, cli):
    for args in ["exact"], ["simulate", "--fixed-pairings", "--iterations", 100]:
        output = cli.run(*args).output
        assert "against the same opponents" in output and "overstates streaks" in output
    output = cli.run("simulate", "--iterations", 100).output
    assert "same opponents" not in output and "In 135 tournament games" in output


def test_plot_does_not_reuse_a_simulation_with_other_pairings(stored_swiss_history, cli):
    cli("simulate", "--iterations", 100)
    args = "plot", "--image", "svg", "--iterations", 100
    assert "options differ" in cli.run(*args, "--fixed-pairings").stderr
    assert "simulating" not in cli.run(*args, "--fixed-pairings").stderr


def test_sequential_expectation_matches_a_loop_and_the_actual_counts(history):
    counts = streaks.calibrate(history, model="classic").streak_counts
    expected, actual, streak = [0] * len(counts), [0] * len(counts), 0
    for row in streaks.export(history, model="classic").rows:
        expected[streak] += row.p_win
        actual[streak] += row.result == 1
        streak = streak + 1 if row.result == 1 else 0
    assert [count.actual for count in counts] == actual
    assert [count.classic for count in counts] == pytest.approx(expected)
    assert all(abs(c.actual - c.fitted) < 3 * c.standard_deviation for c in counts)
