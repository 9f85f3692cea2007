import dataclasses
import io
import random
import re

import numpy as np
import pytest
from samples import edit_games, generate_history

import streaks
from streaks.rendering.verdict_output import build_verdict_output


def plant_excess(history, indices, rating_points, **fields):
    """Redraw the results at `indices` from Elo's curve shifted by `rating_points`."""
    rng, games = random.Random(1), list(history.games)
    rows = streaks.export(history).rows
    for index in indices:
        difference = rows[index].rating + rating_points - rows[index].opponent_rating
        result = float(rng.random() < 1 / (1 + 10 ** (-difference / 400)))
        games[index] = (
            games[index]
            ._replace(
                result=result,
                rating=rows[index].rating,
                opponent_rating=rows[index].opponent_rating,
            )
            ._replace(**fields)
        )
    return streaks.History.from_games("lichess", history.player, games)


def generate_pre_game_history(game_count, **profile):
    """Return a Lichess history, whose recorded ratings do not depend on the results."""
    history = generate_history(game_count, **profile)
    games = [
        game._replace(rating=row.rating, opponent_rating=row.opponent_rating)
        for game, row in zip(history.games, streaks.export(history).rows, strict=True)
    ]
    return streaks.History.from_games("lichess", history.player, games)


@pytest.mark.parametrize(
    ("by", "fields", "name"),
    [
        ("tournament", {"tournament": True, "time_control": "180+1"}, "tournament"),
        ("event", {"tournament": True, "event": "Cup", "event_id": "cup"}, "Cup (2024-01-01)"),
        ("opponent", {"opponent": "Rival"}, "Rival"),
        ("time-class", {"time_class": "bullet"}, "bullet"),
    ],
)
def test_planted_excess_is_not_absorbed_by_the_fit(by, fields, name):
    history = plant_excess(generate_pre_game_history(5000), range(0, 5000, 10), 150, **fields)
    groups = {group.group: group for group in streaks.compare(history, by=by).groups}
    # The fit absorbs the group's tenth of the excess.
    assert groups[name].low < 135 < groups[name].high and groups[name].p_adjusted < 0.001
    assert groups[name].games == 500


def test_color_advantage_of_the_generator_is_recovered():
    white, black = streaks.compare(generate_history(20_000), by="color").groups
    assert (white.group, black.group) == ("white", "black")
    assert white.low < 15 < white.high and black.low < -15 < black.high and white.p_value < 0.01


def test_excess_is_the_shift_along_the_elo_curve():
    history = edit_games(
        generate_pre_game_history(100), range(100), rating=1500, opponent_rating=1500
    )
    history = edit_games(edit_games(history, range(100), result=1.0), range(25), result=0.0)
    (group,) = streaks.compare(history, model="classic").groups
    assert (group.score, group.expected_score) == (75, pytest.approx(50))
    assert group.excess_rating == pytest.approx(400 * np.log10(3), abs=0.01)


@pytest.mark.parametrize("form_sd", [0, 100])
def test_intervals_cover_zero_for_null_players(form_sd):
    groups = []
    for seed in range(20):
        history = generate_history(1000, seed, form_sd=form_sd)
        games = [
            game._replace(tournament=True, event_id=game.ended_at[:10]) for game in history.games
        ]
        history = streaks.History.from_games("chess.com", "A", games)
        groups += streaks.compare(history, by="event").groups
    assert 0.93 <= np.mean([group.low <= 0 <= group.high for group in groups]) < 0.995


def test_p_values_are_adjusted_across_all_players():
    players = [dataclasses.replace(generate_history(5000, n), player=f"P{n}") for n in range(3)]
    groups = streaks.compare(players, by="color").groups
    smallest = min(groups, key=lambda group: group.p_value)
    assert [group.player for group in groups] == ["P0", "P0", "P1", "P1", "P2", "P2"]
    assert smallest.p_adjusted == pytest.approx(6 * smallest.p_value)


def test_groups_by_year_are_chronological_and_name_undated_games():
    history = edit_games(generate_history(9), [0], ended_at="")
    history = edit_games(history, [5, 6], ended_at="1999")
    groups = streaks.compare(history, by="year").groups
    assert [(group.group, group.games) for group in groups] == [
        ("unknown", 1),
        ("1999", 2),
        ("2024", 6),
    ]


@pytest.mark.parametrize(("result", "bound"), [(0.0, -800), (1.0, 800)])
def test_extreme_score_has_a_one_sided_interval(result, bound):
    history = edit_games(generate_history(200), range(5), result=result, opponent="Rival")
    group = streaks.compare(history, by="opponent").groups[0]
    assert (
        group.group == "Rival" and group.excess_rating == bound and bound in (group.low, group.high)
    )
    assert group.low <= group.excess_rating <= group.high and group.high - group.low < 1000


def test_check_and_report_describe_a_tournament_difference_without_flagging():
    def format_check(history):
        stream = io.StringIO()
        build_verdict_output(streaks.check(history, seed=1)).write("table", stream)
        return stream.getvalue()

    history, indices = generate_pre_game_history(3000), range(0, 3000, 6)
    assert "in tournaments" not in format_check(plant_excess(history, indices, 0, tournament=True))
    history = plant_excess(history, indices, 175, tournament=True)
    text, page = format_check(history), streaks.report(history, iterations=100).read_text("utf-8")
    assert "is consistent with the ratings" in text
    for output in text, page:
        points = re.search(r"tournaments are about (\d+) rating points higher", output)[1]
        assert int(points) == pytest.approx(175, abs=45) and "nothing of its cause" in output


def test_games_without_ratings_are_in_no_group():
    history = edit_games(generate_history(100), range(30), opponent_rating=None)
    assert sum(group.games for group in streaks.compare(history, by="color").groups) == 70
    with pytest.raises(streaks.MissingRatingsError):
        streaks.compare(edit_games(history, range(100), rating=None))
