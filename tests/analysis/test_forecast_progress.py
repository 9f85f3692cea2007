"""How `forecast` reads an event that is unfinished, or over."""

import pytest
from fields import build_event_rows, read_season_rows, write_entry_list, write_rows

import streaks

RATINGS = {"A": 2700, "B": 2640, "C": 2600, "D": 2510, "E": 2500, "F": 2490}
CYCLE = [
    (1, "A", "D", 1),
    (1, "B", "C", 1),
    (2, "A", "C", 1),
    (2, "D", "B", 0),
    (3, "A", "B", 0.5),
    (3, "C", "D", 1),
]


def write_games(games):
    return write_rows(build_event_rows(RATINGS, games))


@pytest.mark.parametrize("is_top_board", [True, False])
def test_players_whose_game_is_still_running_are_not_withdrawn(is_top_board):
    rows = [row for row in read_season_rows() if row["Event"].endswith("24")]
    path, arguments = write_rows(rows, "whole.csv"), {"rounds": 9, "iterations": 2000, "seed": 1}
    earlier = streaks.forecast(path, after_round=6, **arguments)
    leader = earlier.players[0]
    last_round = [row for row in rows if row["Round"] == "7" and leader.player not in row.values()]
    known = [row for row in rows if int(row["Round"]) < 7] + last_round[
        : None if is_top_board else 4
    ]
    result = streaks.forecast(write_rows(known), **arguments)
    (row,) = (row for row in result.players if row.player == leader.player)
    assert (result.after_round, result.progress.is_round_in_play) == (6, True)
    assert row.expected_score == pytest.approx(leader.expected_score, abs=0.5)


def test_withdrawals_are_counted_in_the_output(cli):
    rows = [row for row in read_season_rows() if row["Event"].endswith("24")]
    names = [
        {row[side] for row in rows if row["Round"] in rounds for side in ("White", "Black")}
        for rounds in ("123456", "6")
    ]
    text = cli("forecast", write_rows(rows), "--after-round", 6, "--iterations", 9)
    assert f"withdrawn, for missing the last round: {len(names[0] - names[1])} players" in text


def test_a_rematch_begins_another_cycle_unless_it_is_a_play_off(cli):
    result = streaks.forecast(write_games([*CYCLE, (4, "D", "A", 0)]), iterations=1000)
    assert (result.games, result.progress.is_round_in_play) == (2, True)
    text = cli("forecast", write_games([*CYCLE, (4, "B", "A", 1), (5, "A", "B", 0.5)]))
    assert "Ignored as play-offs: 2 games" in text and "pass --games 2" in text


def test_a_decided_event_has_a_winner_and_players_who_are_out(cli):
    path = write_games([*CYCLE[:4], (3, "A", "B", 1), CYCLE[5]])
    assert cli("forecast", path).startswith("A has won")
    result = streaks.forecast(path, after_round=2, iterations=100)
    assert {row.player for row in result.players if row.is_out} == {"C", "D"}
    assert "already lost" in cli(
        "match", "--games", 4, "--ratings", 2000, 2000, "--score", "0.5-2.5"
    )


def test_an_entry_list_joins_an_unfinished_event_and_follows_a_finished_one():
    players = write_entry_list({name: RATINGS[name] for name in "ABCD"})
    unfinished, finished = (
        streaks.forecast(
            [players, write_games(CYCLE)], system="round-robin", games=game_count, iterations=100
        )
        for game_count in (2, 1)
    )
    assert (unfinished.after_round, sorted(unfinished.to_dict()["score"])) == (3, [0, 1, 2.5, 2.5])
    assert (finished.after_round, finished.earlier_event_count) == (0, 1)


def test_seeds_with_byes_come_from_the_entry_list(cli):
    path = write_games([(1, "C", "F", 1), (1, "D", "E", 0)])
    assert "Players with a bye have no games yet" in cli("forecast", path, "--system", "knockout")
    result = streaks.forecast([path, write_entry_list(RATINGS)], system="knockout", iterations=1000)
    assert {row.player for row in result.players if row.p_win} == set("ABCE")
    assert {row.player for row in result.players if row.is_out} == set("DF")


def test_a_round_robin_that_lacks_a_round_is_refused(cli):
    assert "lack games of round 1" in cli.error("forecast", write_games(CYCLE[2:]))
