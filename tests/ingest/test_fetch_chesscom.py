import socket
from datetime import date

import pytest
from samples import DAY, JANUARY, PLAYER, build_chesscom_game, load_result_string, write_test_file
from servers import Chesscom

import streaks
from streaks.core import limits

FAULT = 404, {"code": 0, "message": "An internal error has occurred."}


@pytest.fixture
def server(monkeypatch):
    months = {
        f"2023-0{month + 1}": [
            build_chesscom_game(10 * month + n, result_code, JANUARY + 31 * DAY * month + n)
            for n, result_code in enumerate(games)
        ]
        for month, games in enumerate(["LWW", "WLW", "WWD", "WW"])
    }
    with Chesscom(months) as server:
        monkeypatch.setenv("STREAKS_CHESSCOM_URL", server.url)
        yield server


def list_requested_months(server):
    return [path[-2:] for path, _ in server.requests if path[-1].isdigit()]


def test_fetch_stores_every_game_under_the_display_name(server, cli, monkeypatch):
    monkeypatch.setenv("STREAKS_CONTACT", "me@example.org")
    monkeypatch.setenv("LICHESS_TOKEN", "secret")
    assert cli.json("fetch", "PLAYER_ONE") == {
        "site": "chess.com",
        "player": PLAYER,
        "games": 11,
        "new": 11,
    }
    assert load_result_string() == "LWWWLWWWDWW"
    assert "me@example.org" in server.requests[0][1]["User-Agent"]
    assert "secret" not in str(server.requests)


def test_a_second_run_requests_only_recent_months_and_finds_late_games(server):
    streaks.fetch(PLAYER)
    server.requests.clear()
    server.months["2023-03"].insert(0, build_chesscom_game(99, "L", JANUARY + 60 * DAY))
    assert streaks.fetch(PLAYER).new == 1
    assert list_requested_months(server) == ["03", "04"]
    assert load_result_string() == "LWWWLWLWWDWW"


def test_a_failed_month_is_a_gap_until_it_is_fetched(server, cli):
    server.faults["2023/02"] = [FAULT]
    assert "2023-02" in cli.error("fetch", PLAYER)
    assert load_result_string() == "LWW|WWDWW"
    assert streaks.exact().longest == 2
    assert streaks.exact(lengths=[6]).p_at_least[5] == 0
    assert streaks.simulate(lengths=[6], iterations=1000).p_at_least[5] == 0
    assert "2023-02" in cli("exact")
    streaks.fetch(PLAYER)
    assert load_result_string() == "LWWWLWWWDWW"


def test_months_that_are_not_listed_are_no_gap(server):
    del server.months["2023-02"]
    streaks.fetch(PLAYER)
    assert load_result_string() == "LWWWWDWW"


def test_a_month_that_is_gone_is_never_requested_again(server):
    server.faults["2023/02"] = [(410, {})]
    with pytest.raises(streaks.ServiceError, match="2023-02"):
        streaks.fetch(PLAYER)
    streaks.fetch(PLAYER)
    assert load_result_string() == "LWW|WWDWW"


@pytest.mark.parametrize(
    "fault",
    [
        (429, {}),
        (429, {}, {"Retry-After": 0}),
        (503, {}),
        (200, b'{"games": [', {"Content-Length": 999}),
    ],
)
def test_transient_faults_are_retried(server, fault):
    server.faults["2023/02"] = [fault]
    assert streaks.fetch(PLAYER).games == 11


def test_ctrl_c_keeps_finished_months_and_the_next_run_resumes(server):
    def interrupt(completed, total):
        if completed == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        streaks.fetch(PLAYER, progress=interrupt)
    assert load_result_string() == "LWWWLW|"
    streaks.fetch(PLAYER)
    assert load_result_string() == "LWWWLWWWDWW"
    assert list_requested_months(server).count("02") == 1


def test_since_skips_earlier_months_and_a_later_fetch_fills_them(server):
    streaks.fetch(PLAYER, since=date(2023, 3, 5))
    assert load_result_string() == "|WWDWW"
    assert streaks.fetch(PLAYER).new == 6


def test_each_failure_has_its_own_message(server, cli, monkeypatch):
    assert "no player named Nobody" in cli.error("fetch", "Nobody")
    assert "not a username" in cli.error("fetch", "../x")
    for fault, expected in [
        (FAULT, "HTTP 404"),
        ((200, b"<html>Down</html>"), "web page"),
        ((200, b"{}"), "cannot be read"),
    ]:
        server.faults["archives"] = [fault]
        assert expected in cli.error("fetch", PLAYER)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_DOCUMENT_BYTES", 10)
        assert "over the limit" in cli.error("fetch", PLAYER)
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "STREAKS_CHESSCOM_URL", f"http://127.0.0.1:{closed_port.getsockname()[1]}"
        )
        assert "Check the network" in cli.error("fetch", PLAYER)
    assert streaks.list_histories() == []


def test_irregular_games_are_kept_or_leave_a_gap(server):
    bughouse, renamed, foreign, broken = (build_chesscom_game(n, "L") for n in range(50, 54))
    del bughouse["pgn"], broken["end_time"]
    renamed["white"]["username"] = "OldName"
    foreign["white"].update(username="Someone", uuid="three")
    coach = [
        build_chesscom_game(
            n, pgn='[Event "Play vs Coach"]\n', url="https://www.chess.com/game/daily/1"
        )
        for n in (54, 55)
    ]
    tied = [
        build_chesscom_game(n, result_code, JANUARY + DAY)
        for n, result_code in [(58, "D"), (57, "L")]
    ]
    server.months = {
        "2023-01": [bughouse | {"rules": "bughouse"}, renamed, foreign, *coach, broken, *tied]
    }
    streaks.fetch(PLAYER)
    assert load_result_string() == "LL|WW|DL"


@pytest.mark.parametrize("pgn_first", [True, False])
def test_fetched_fields_win_over_a_pgn_in_either_order(server, new_store, pgn_first):
    server.months["2023-01"][1]["rated"] = False
    streaks.fetch(PLAYER)
    expected = list(streaks.load().games)
    new_store()
    file = write_test_file(
        "\n".join(game["pgn"] for games in server.months.values() for game in games)
    )
    steps = [lambda: streaks.import_games(file, PLAYER), lambda: streaks.fetch(PLAYER)]
    for step in steps if pgn_first else reversed(steps):
        step()
    assert streaks.load().games == expected


def build_month_with_unknown_codes():
    game = build_chesscom_game(77, "D", JANUARY + 31 * DAY)
    game["white"]["result"] = game["black"]["result"] = "newcode"
    return {"games": [game]}


@pytest.mark.parametrize(
    "fault", [(200, {"games": []}), (304, b""), (200, build_month_with_unknown_codes())]
)
def test_an_empty_or_unintelligible_month_is_a_gap_and_is_requested_again(server, cli, fault):
    server.faults["2023/02"] = [fault]
    assert "2023-02" in cli.error("fetch", PLAYER)
    assert load_result_string() == "LWW|WWDWW"
    streaks.fetch(PLAYER)
    assert load_result_string() == "LWWWLWWWDWW"


def test_a_month_with_one_unusable_game_is_requested_again(server):
    good_game = server.months["2023-01"][1]
    server.months["2023-01"][1] = build_month_with_unknown_codes()["games"][0]
    streaks.fetch(PLAYER)
    assert load_result_string().startswith("L|W")
    server.months["2023-01"][1] = good_game
    streaks.fetch(PLAYER)
    assert load_result_string() == "LWWWLWWWDWW"


def test_a_stored_month_that_later_answers_empty_loses_nothing(server):
    streaks.fetch(PLAYER)
    server.faults["2023/04"] = [(200, {"games": []})]
    with pytest.raises(streaks.ServiceError):
        streaks.fetch(PLAYER)
    assert load_result_string() == "LWWWLWWWDWW"


@pytest.mark.parametrize("status", [403, 429])
def test_a_block_stops_the_fetch_and_creates_no_history(server, cli, status):
    server.faults["2023/0"] = [(status, {})] * 99
    assert f"HTTP {status}" in cli.error("fetch", PLAYER)
    assert set(list_requested_months(server)) == {"01"}
    assert streaks.list_histories() == []


def test_a_wait_is_announced(server, cli, monkeypatch):
    waits = []
    monkeypatch.setattr("streaks.clients.http.time.sleep", waits.append)
    server.faults["2023/02"] = [(429, {}, {"Retry-After": 300})]
    assert "Waiting 300 s" in cli.run("fetch", PLAYER).stderr
    assert waits == [300]


def test_skipped_months_are_named_in_results(server, cli):
    streaks.fetch(PLAYER, since=date(2023, 3, 5))
    assert streaks.load().is_partial
    assert "2023-01 is not fully downloaded" in cli("check", "--seed", 1)
