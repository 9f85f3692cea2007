from datetime import date

import pytest
from samples import PLAYER, build_lichess_game, load_result_string
from servers import Lichess, Server

import streaks

RESULTS = "WWLDWLWW" * 5


@pytest.fixture
def server(monkeypatch):
    # One game a day
    with Lichess(
        [build_lichess_game(144 * day, result_code) for day, result_code in enumerate(RESULTS)]
    ) as server:
        monkeypatch.setenv("STREAKS_LICHESS_URL", server.url)
        yield server


def test_fetch_reports_progress_and_a_second_run_is_incremental(server, cli):
    updates = []
    streaks.fetch("lichess:player_one", progress=lambda *state: updates.append(state))
    assert (load_result_string(), updates[0], updates[-1]) == (RESULTS, (1, 40), (40, 40))
    server.games.append(build_lichess_game(144 * 41, "L"))
    server.sent = 0
    assert cli.json("fetch", PLAYER, "--site", "lichess")["new"] == 1
    assert server.sent < 8


@pytest.mark.parametrize("is_abrupt", [True, False])
def test_a_cut_stream_is_resumed(server, is_abrupt):
    server.truncation_counts, server.is_abrupt = [7, 9, 3], is_abrupt
    streaks.fetch(PLAYER, "lichess")
    assert load_result_string() == RESULTS
    assert server.sent < 50


def test_what_arrived_is_kept_when_the_stream_keeps_failing(server, cli):
    server.truncation_counts = [12, 0, 0, 0]
    assert "cut short" in cli.error("fetch", "lichess:" + PLAYER)
    assert load_result_string() == RESULTS[:12] + "|"
    assert streaks.fetch(PLAYER, "lichess").new == 28


def test_a_long_game_that_ends_late_is_found(server):
    streaks.fetch(PLAYER, "lichess")
    late = server.games[-1]["lastMoveAt"] + 5000
    server.games.append(build_lichess_game(1, "L", speed="correspondence", lastMoveAt=late))
    streaks.fetch(PLAYER, "lichess")
    assert load_result_string() == RESULTS + "L"


def test_a_range_skipped_with_since_is_a_gap_until_it_is_fetched(server):
    games, server.games = server.games, server.games[:10]
    streaks.fetch(PLAYER, "lichess")
    server.games = games
    streaks.fetch(PLAYER, "lichess", date(2023, 2, 5))
    assert load_result_string() == RESULTS[:10] + "|" + RESULTS[30:]
    streaks.fetch(PLAYER, "lichess")
    assert load_result_string() == RESULTS


def test_the_token_goes_to_lichess_alone(server, cli, data_directory, monkeypatch):
    monkeypatch.setenv("LICHESS_TOKEN", "lip_secret")
    with Server() as other_server:
        other_server.faults["/"] = [(200, {"username": PLAYER})]
        server.faults["/api/user"] = [(302, b"", {"Location": other_server.url + "/"})]
        output = cli.run("fetch", "lichess:" + PLAYER).output
    assert {headers["Authorization"] for _, headers in server.requests} == {"Bearer lip_secret"}
    assert "Authorization" not in other_server.requests[0][1]
    assert b"lip_secret" not in output.encode() + (data_directory / "streaks.sqlite3").read_bytes()
    monkeypatch.setenv("LICHESS_TOKEN", "lip_\nsecret")
    assert "secret" not in cli.error("fetch", "lichess:" + PLAYER)


def test_failures_are_named(server, cli):
    assert "no player named Nobody" in cli.error("fetch", "lichess:Nobody")
    server.faults["/api/user"] = [(200, {"username": PLAYER, "disabled": True})]
    assert "closed" in cli.error("fetch", "lichess:" + PLAYER)
    server.faults["/api/games"] = [(404, b"<html>"), (401, {}), (429, {})]
    assert "web page" in cli.error("fetch", "lichess:" + PLAYER)
    assert "LICHESS_TOKEN" in cli.error("fetch", "lichess:" + PLAYER)
    assert "asks for a pause" in cli.run("fetch", "lichess:" + PLAYER).stderr
    assert load_result_string() == RESULTS


def test_statuses_and_opponents(server):
    computer = build_lichess_game(5, "L")
    computer["players"]["black"] = {"aiLevel": 3}
    server.games = [
        build_lichess_game(1, "D", status="outoftime"),
        build_lichess_game(2, "W", status="noStart"),
        build_lichess_game(3, "D", status="aborted"),
        build_lichess_game(4, "W", status="cheat"),
        computer,
    ]
    streaks.fetch(PLAYER, "lichess")
    assert load_result_string() == "DWWL"
    assert streaks.load().games[-1].opponent_rating is None


def test_a_shortfall_is_in_every_result_until_a_fetch_finds_the_games(server, cli):
    withheld, server.withheld_count = server.games.pop(2), 1
    streaks.fetch(PLAYER, "lichess")
    for command in "exact", "check":
        assert "Lichess counts 40 games, 1 more than it sent" in cli(command)
    server.games.append(withheld)
    server.withheld_count = 0
    assert streaks.fetch(PLAYER, "lichess").new == 1
    assert load_result_string() == RESULTS


def test_a_new_game_that_never_started_is_stored_by_a_short_request(server):
    streaks.fetch(PLAYER, "lichess")
    server.games.append(build_lichess_game(144 * 41, "L", status="noStart"))
    server.sent = 0
    streaks.fetch(PLAYER, "lichess")
    assert (streaks.exact().basis.games, server.sent < 8) == (41, True)


def test_a_game_in_play_is_found_when_it_ends_although_the_count_is_reached(server):
    game = build_lichess_game(1, "L", speed="correspondence", lastMoveAt=2 * 10**12)
    server.games.append(game | {"status": "started"})
    streaks.fetch(PLAYER, "lichess")
    server.games[-1], server.withheld_count = game, -1
    streaks.fetch(PLAYER, "lichess")
    assert load_result_string() == RESULTS + "L"


def test_since_before_the_first_game_skips_nothing(server):
    streaks.fetch(PLAYER, "lichess", date(2020, 1, 1))
    assert load_result_string() == RESULTS
