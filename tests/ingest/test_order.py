"""Games go by date and round, and no streak crosses between events of unknown order."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import build_pgn, import_text, load_result_string

import streaks


def import_games(games, **options):
    """Import "Event Date Round" texts. Return their indices in stored order, with | for a gap."""
    tag_sets = [dict(zip(["Event", "Date", "Round"], game.split(), strict=True)) for game in games]
    text = "".join(build_pgn(**tags, Black=index) for index, tags in enumerate(tag_sets))
    imported, history = import_text(text, **options), streaks.load()
    marks = zip(history.gap_before, history.games, strict=True)
    return "".join(
        "|" * int(has_gap) + game.opponent for has_gap, game in marks
    ), imported.in_file_order


@pytest.mark.parametrize(
    ("games", "expected", "ambiguous_count"),
    [
        ("A 2020.01.01 10,A 2020.01.01 9,A 2020.01.01 3.10,A 2020.01.01 3.9", "3210", 0),
        ("A 1971.??.?? 1,B 1971.??.?? 1,A 1971.??.?? 2,B 1971.??.?? 2", "02|13", 4),
        ("C 2020.01.03 ?,B 2020.01.02 ?,B 2020.01.02 ?,A 2020.01.01 ?", "3210", 2),
        ("A 1975.01.01 1,B 1976.08.27 ?,B 1976.??.?? ?,C 1977.??.?? 1", "0123", 2),
        ("A 2020.01.01 1,A ????.??.?? 2,A 2020.01.03 3", "012", 0),
        ("Open 2020.01.01 1,OPEN. 2020.01.01 2,open 2020.01.01 3", "012", 0),
        ("A 1970.??.?? 1,B 1971.??.?? 1,C 1972.??.?? 1", "012", 0),
        ("A 1970.05.01 1,B 1971.03.01 1,C 1971.06.01 1,D 1971.??.?? 1", "0|1|2|3", 1),
    ],
)
def test_order(games, expected, ambiguous_count):
    assert import_games(games.split(",")) == (expected, ambiguous_count)


def test_a_declared_order_has_no_gaps_and_survives_another_import():
    games = ["B 1971.??.?? 2", "A 1971.??.?? 1", "B 1971.??.?? 1"]
    assert import_games(games)[0] == "20|1"
    assert import_games(games, order="file") == ("012", 0)
    assert import_games(games)[0] == "012"


def test_no_streak_real_or_computed_crosses_an_unknown_order():
    import_games([f"{event} 1971.??.?? {number}" for event in "AB" for number in (1, 2, 3)])
    result = streaks.exact(lengths=[4])
    assert (result.longest, result.p_at_least[3]) == (3, 0)


def test_chesscom_games_with_only_a_date_go_by_their_number():
    games = [(3, "1-0", "Arena"), (2, "0-1", "Live Chess"), (1, "1/2-1/2", "Arena")]
    text = "".join(
        build_pgn(result, Event=event, Link=f"https://www.chess.com/game/live/{number}")
        for number, result, event in games
    )
    assert (import_text(text).in_file_order, load_result_string()) == (0, "DLW")


PERIODS = {
    "1970.??.??": (0, 12),
    "1971.??.??": (12, 24),
    "1971.03.??": (14, 15),
    "1971.06.??": (17, 18),
    "1972.01.??": (24, 25),
}


@given(dates=st.lists(st.sampled_from(sorted(PERIODS)), min_size=2, max_size=5))
def test_events_are_adjacent_only_if_they_are_in_every_possible_order(new_store, dates):
    new_store()
    actual, _ = import_games([f"E{index} {date} 1" for index, date in enumerate(dates)])
    periods = [PERIODS[date] for date in dates]
    possible_orders = [
        "".join(map(str, order))
        for order in itertools.permutations(range(len(dates)))
        if not any(periods[b][1] <= periods[a][0] for a, b in itertools.combinations(order, 2))
    ]
    assert actual.replace("|", "") in possible_orders
    for run in actual.split("|"):
        assert all(run in order for order in possible_orders)
    assert "|" not in actual or len(possible_orders) > 1


def test_a_declared_order_is_not_reversed():
    assert (
        import_games(["A 2020.??.?? 1", "B 2020.??.?? 1", "C 2019.??.?? 1"], order="file")[0]
        == "012"
    )


def test_an_event_whose_site_tag_varies_is_one_event():
    sites = ["New York", "48 Wall Street", "New York", "48 Wall Street"]
    import_text("".join(build_pgn(Site=site, Round=n + 1) for n, site in enumerate(sites)))
    history = streaks.load()
    assert ([game.round for game in history.games], history.gaps) == (list("1234"), ())
