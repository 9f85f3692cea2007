import itertools
from datetime import date, timedelta

import numpy as np
import pytest
from samples import edit_games, generate_history

import streaks
from streaks import Selection
from streaks.analysis.player.windows import compute_window_multiplicity
from streaks.api.inputs import load_analysis_input
from streaks.rendering.charts.forest_chart import build_forest_chart
from streaks.rendering.charts.length_charts import build_length_charts
from streaks.rendering.comparison_output import format_window_warning

FILTERS = [
    ({"event": "Prize Cup"}, Selection(event="prize cup")),
    ({"opponent": "Rival"}, Selection(opponent="Rival")),
    ({"time_control": "301"}, Selection(time_control="301")),
]


def plant_interleaved_wins(win_count, **fields):
    """Every 40th game has `fields`, and the last `win_count` of those 60 games are wins."""
    indices = range(20, 2400, 40)
    history = edit_games(generate_history(2400), indices, result=0.0, **fields)
    return edit_games(history, indices[-win_count:], result=1.0)


def select_day(history, index):
    day = date.fromisoformat(history.games[index].ended_at[:10])
    return Selection(since=day, until=day)


@pytest.mark.parametrize(("fields", "selection"), FILTERS)
def test_extreme_run_that_a_filter_joins_is_flagged_with_its_own_p_value(fields, selection):
    history = plant_interleaved_wins(60, **fields)
    verdict = streaks.check(history, selection=selection, seed=1)
    top = verdict.streaks[0]
    assert verdict.flagged and (top.score, top.is_joined) == (60, True)
    assert verdict.p_overall == top.p_overall < 1e-6 < 0.05 < verdict.p_value_whole_history
    assert "60/60" in verdict.verdict and "however the games are selected" in verdict.verdict
    assert "e-" not in verdict.verdict


def test_joined_p_value_is_the_union_bound_over_starts_searches_and_filters():
    history, selection = plant_interleaved_wins(30, opponent="Rival"), Selection(opponent="Rival")
    options = {"selection": selection, "model": "classic"}
    rows = streaks.export(history, **options).rows[-30:]
    expected = 10 * 3 * 2400 * np.prod([row.p_win for row in rows])
    verdict = streaks.check(history, first=31, last=60, seed=1, **options)
    assert verdict.p_overall == pytest.approx(expected) and verdict.streaks[0].is_overall_bound


def test_wins_to_flag_allows_for_the_filter():
    def check_wins(win_count):
        history = plant_interleaved_wins(win_count, event="Prize Cup")
        return streaks.check(history, selection=Selection(event="cup"), model="classic", seed=1)

    win_count = check_wins(1).wins_to_flag
    assert check_wins(win_count + 3).flagged and not check_wins(win_count - 3).flagged


def test_multiplicity_covers_every_selection_that_holds_one_game():
    names = ["Spring Open", "Spring Cup", "Autumn Open", "Open Cup", "Rapid"]
    history = generate_history(50)
    for index, name in enumerate(names):
        history = edit_games(history, range(index, 50, len(names)), event=name)
    name = names[0].lower()
    substrings = {name[i:j] for i, j in itertools.combinations(range(len(name) + 1), 2)}
    selections = {tuple(text in other.lower() for other in names) for text in substrings}
    games = load_analysis_input(history, Selection(event="spring"), "classic")
    assert compute_window_multiplicity(games, games.remove_window()) >= 10 * len(selections)
    games = load_analysis_input(history, Selection(min_opponent_rating=1500), "classic")
    rating_count = len({row.opponent_rating for row in streaks.export(history).rows})
    games_and_career = games, games.remove_window()
    assert compute_window_multiplicity(*games_and_career) == pytest.approx(10 * rating_count, 0.2)


def test_most_extreme_of_many_opponents_is_not_flagged():
    history = generate_history(3000)
    games = [game._replace(opponent=f"R{n % 100}") for n, game in enumerate(history.games)]
    history = streaks.History.from_games(history.site, history.player, games)
    results = ["".join("LDW"[o] for o in history.outcome[n::100]) for n in range(100)]
    index = max(range(100), key=lambda n: max(map(len, results[n].replace("D", "L").split("L"))))
    verdict = streaks.check(history, selection=Selection(opponent=f"R{index}"), seed=1)
    assert verdict.p_value < 0.05 < verdict.p_overall and not verdict.flagged


@pytest.mark.parametrize("game_count", [1, 5])
def test_window_too_short_to_flag_is_untestable(game_count):
    history = edit_games(generate_history(), range(game_count), event="Short")
    verdict = streaks.check(history, selection=Selection(event="short"), seed=1)
    assert verdict.status == "untestable" and verdict.wins_to_flag is None
    assert f"in the {game_count} selected game" in verdict.verdict


def test_short_window_only_locates_a_claim():
    history = edit_games(generate_history(), range(5), event="Short", result=1.0)
    expected = streaks.check(history, first=1, last=5, seed=1)
    actual = streaks.check(history, selection=Selection(event="short"), score="5/5", seed=1)
    assert (actual.status, actual.verdict) == ("consistent", expected.verdict)


def test_filter_that_selects_a_group_keeps_its_adjustment():
    history = edit_games(generate_history(300), range(0, 300, 20), opponent="Rival", result=1.0)
    unfiltered = streaks.compare(history, by="opponent")
    window = streaks.compare(history, by="opponent", selection=Selection(opponent="Rival"))
    (group,) = window.groups
    assert window.group_count == unfiltered.group_count == len(unfiltered.groups) > 100
    assert group.p_value < group.p_adjusted == pytest.approx(unfiltered.groups[0].p_adjusted)
    assert format_window_warning(unfiltered) is None
    assert "after the fact" in format_window_warning(window)
    assert "after the fact" in build_forest_chart(window).footnote


def test_window_that_cuts_a_group_allows_for_its_share():
    history = generate_history(2000, planted_wins=range(1000, 1020))
    day = select_day(history, 1010).since
    selection = Selection(since=day - timedelta(1), until=day)
    (group,) = streaks.compare(history, selection=selection).groups
    assert group.p_adjusted == pytest.approx(min(group.p_value * (2000 / group.games) ** 2, 1))
    assert group.p_value < 0.05 < group.p_adjusted


@pytest.mark.parametrize("command", [["exact"], ["simulate", "--iterations", 100]])
def test_lengths_in_a_window_name_the_selected_games(stored_history, cli, command):
    args = [*command, "--min-opponent-rating", 1500]
    scope = f"the {cli.json(*args)['games']} selected games"
    headline, warning = " ".join(cli(*args).split()).split("Only ")
    assert f"somewhere in {scope}" in headline and "these games" not in headline
    assert warning.startswith(f"{scope} were searched") and "after the fact" in warning
    assert "after the fact" not in cli(*command)


def test_charts_of_a_window_name_the_selected_games():
    history = generate_history(300)
    result = streaks.exact(history, selection=select_day(history, 100))
    for chart in build_length_charts(result).values():
        assert chart.title.endswith(f"in the {result.games} selected games")
        assert "after the fact" in chart.footnote
