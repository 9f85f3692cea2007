import subprocess
import sys
from datetime import date

import numpy as np
import pytest
from samples import edit_games, generate_history
from swiss_events import generate_event_history

import streaks
from streaks.api.inputs import load_analysis_input
from streaks.models import player_model


class FakeDataFrame:
    """Like a DataFrame, it refuses conversion to bool."""

    def __bool__(self):
        raise ValueError("ambiguous")


@pytest.mark.parametrize("model", [streaks.Classic, streaks.Fitted, None, "elo", 3])
@pytest.mark.parametrize("function", [streaks.exact, streaks.check, streaks.export])
def test_invalid_model_is_refused(function, model):
    with pytest.raises(streaks.InputError, match="`model` must be"):
        function(generate_history(20), model=model)


@pytest.mark.parametrize("function", [streaks.exact, streaks.simulate, streaks.plot, streaks.check])
def test_table_in_place_of_a_player_is_refused(function):
    with pytest.raises(streaks.InputError, match="import_games"):
        function(FakeDataFrame())


@pytest.mark.parametrize(
    ("call", "parameter"),
    [
        (lambda: streaks.odds(2.5, 0.5, 1), "games"),
        (lambda: streaks.odds(2, "80%", 1), "win"),
        (lambda: streaks.Selection(since="2024-01-01"), "since"),
        (lambda: streaks.Selection(time_classes="blitz"), "time_classes"),
        (lambda: streaks.exact(generate_history(9), selection=None), "selection"),
        (lambda: streaks.exact(generate_history(9), lengths=5), "lengths"),
        (lambda: streaks.exact(generate_history(9), kind="wins"), "kind"),
        (lambda: streaks.exact(streaks.Probabilities("x", ["high"])), "win"),
        (lambda: streaks.exact(streaks.Probabilities("x", [0.5], result=[2])), "result"),
        (lambda: streaks.save_chart(streaks.odds(2, 0.5, 1), "chart.png"), "result"),
    ],
)
def test_error_names_the_parameter(call, parameter):
    with pytest.raises(streaks.InputError, match=f"`{parameter}`"):
        call()


def test_any_integral_number_is_accepted():
    history = generate_history(20)
    result = streaks.simulate(history, lengths=np.arange(3, 5), iterations=1e3, seed=np.int64(1))
    assert (result.requested_lengths, result.iterations, result.seed) == ((3, 4), 1000, 1)


def test_fitted_model_is_reused_without_fitting(monkeypatch):
    history = generate_history(300)
    predictor, expected = streaks.fit_model(history), streaks.export(history).to_dict()["p_win"]
    monkeypatch.setattr(player_model, "fit_curve", None)
    assert streaks.export(history, model=predictor).to_dict()["p_win"] == expected


def test_report_fits_the_whole_history_once(monkeypatch):
    history, game_counts, fit = generate_history(200), [], streaks.Fitted.fit

    def record_fit(model, features, *args):
        game_counts.append(len(features))
        return fit(model, features, *args)

    monkeypatch.setattr(streaks.Fitted, "fit", record_fit)
    streaks.report(history, selection=streaks.Selection(since=date(2024, 1, 3)), iterations=100)
    assert game_counts.count(200) == 1  # The other fits are cross-validation folds.


def test_reusing_a_fit_does_not_change_a_run_probability():
    history = generate_history(5000)
    (expected,), (actual,) = (
        streaks.find_runs(history, model=model, top=1).runs
        for model in ("fitted", streaks.fit_model(history))
    )
    assert actual.p_these_games == pytest.approx(expected.p_these_games, rel=1e-9)


def test_whole_history_of_a_daily_selection_has_only_rated_standard_games():
    history = edit_games(generate_history(100), range(10), time_class="daily")
    history = edit_games(history, range(10, 30), rated=False)
    history = edit_games(history, range(30, 60), variant="chess960")
    games = load_analysis_input(history, streaks.Selection(time_classes=("daily",)), "fitted")
    basis = games.remove_window().basis
    assert (basis.games, basis.left_out) == (50, {"variant": 30, "unrated": 20})


def test_live_ratings_over_the_board_change_nothing_and_say_so(caplog):
    history, _ = generate_event_history("random", 5, site="otb")
    fixed, live = (
        streaks.simulate(history, iterations=500, seed=1, live_ratings=flag)
        for flag in (False, True)
    )
    assert live.lengths == fixed.lengths
    assert "`live_ratings` has no effect" in caplog.text


def test_live_ratings_lengthen_streaks():
    fixed, live = (
        streaks.simulate(generate_history(), iterations=20_000, seed=1, live_ratings=live_ratings)
        for live_ratings in (False, True)
    )
    assert live.p_at_least[13] > 1.5 * fixed.p_at_least[13]


def test_library_warnings_are_not_printed():
    script = "from streaks.core.progress import logger; logger.warning('note')"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""
