import pytest
from samples import edit_games, generate_history

import streaks
from streaks import Selection


@pytest.fixture(scope="module")
def history():
    history = edit_games(generate_history(100), range(10), event="Late Titled Tuesday Blitz")
    history = edit_games(history, range(10, 15), event_id="early-titled-tuesday-1")
    return edit_games(history, range(5, 25), opponent="Nowak, Anna")


@pytest.mark.parametrize(
    ("selection", "left_out"),
    [
        (Selection(event="titled TUESDAY"), {"event": 85}),
        (Selection(opponent="nowak,  anna"), {"opponent": 80}),
        (Selection(event="late", opponent="Nowak, Anna"), {"event": 90, "opponent": 5}),
    ],
)
def test_filter_is_a_window_that_counts_left_out_games(history, selection, left_out):
    assert streaks.exact(history, selection=selection).left_out == left_out
    assert selection.is_window and selection.remove_window() == Selection()


def test_min_opponent_rating_applies_to_pre_game_ratings(history):
    rows = streaks.export(history).rows
    expected = [row.id for row in rows if row.opponent_rating >= 1500]
    assert expected != [row.id for row in rows if row.recorded_opponent_rating >= 1500]
    actual = streaks.export(history, selection=Selection(min_opponent_rating=1500))
    assert actual.to_dict()["id"] == expected


@pytest.mark.parametrize(
    ("selection", "suggestion"),
    [(Selection(opponent="Nowak"), "Nowak, Anna"), (Selection(event="Tata"), "Late Titled")],
)
def test_filter_without_a_match_suggests_names(history, selection, suggestion):
    with pytest.raises(streaks.InputError, match=suggestion):
        streaks.exact(history, selection=selection)
