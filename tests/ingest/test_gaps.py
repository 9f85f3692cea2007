"""A gap opens wherever games are known to be missing, and closes only when they arrive."""

import json
from datetime import date

import pytest
from samples import (
    DAY,
    JANUARY,
    PLAYER,
    RESULTS,
    build_chesscom_game,
    build_lichess_game,
    build_pgn,
    format_ndjson,
    load_result_string,
    write_test_file,
)
from servers import Chesscom, Lichess

import streaks

# One game in each of five months
GAMES = [
    build_chesscom_game(n, result_code, JANUARY + 31 * DAY * n)
    for n, result_code in enumerate("WWLWW")
]
PGNS = dict(zip("12345", (game["pgn"] for game in GAMES), strict=True))
PGNS["x"] = PGNS["3"].replace("[Black ", "[Blak ")


def import_files(*files):
    for file in files:
        streaks.import_games(write_test_file("".join(PGNS[game] for game in file)), PLAYER)
    return load_result_string()


@pytest.fixture
def server(monkeypatch):
    with Chesscom({f"2023-0{n + 1}": [game] for n, game in enumerate(GAMES)}) as server:
        monkeypatch.setenv("STREAKS_CHESSCOM_URL", server.url)
        yield server


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("12 12x 45", "WW|WW"),
        ("12x45 45", "WW|WW"),
        ("12x45 12x45", "WW|WW"),
        ("54x21", "WW|WW"),
        ("12x45 3", "WWLWW"),
        ("12345 12x45", "WWLWW"),
        ("12x 123 45", "WWLWW"),
    ],
)
def test_overlapping_imports(files, expected):
    assert import_files(*files.split()) == expected


@pytest.mark.parametrize(
    "failure",
    [
        "<html>Too many requests</html>\n",
        '{"code":0,"message":"Failed"}\n',
        "[Eve",
        '[Event "Live Ch',
    ],
)
def test_a_failed_download_inside_a_pgn_is_a_gap(failure):
    imported = streaks.import_games(write_test_file(PGNS["1"] + failure + PGNS["4"]), PLAYER)
    assert (len(imported.unreadable), load_result_string()) == (1, "W|W")


@pytest.mark.parametrize(
    "content", [json.dumps({"games": GAMES})[:500], "Too many requests", PGNS["x"]], ids=range(3)
)
def test_a_wholly_unreadable_file_stops_the_import(content, cli):
    files = (
        write_test_file(PGNS["1"], "a"),
        write_test_file(content, "b"),
        write_test_file(PGNS["4"], "c"),
    )
    assert cli.error("import", *files, "--player", PLAYER).startswith("b: no game")
    assert streaks.list_histories() == []


def test_a_repaired_game_keeps_its_index_in_file_order():
    games = [
        build_pgn(RESULTS[result_code], Round="?", Black=n) for n, result_code in enumerate("WWLWW")
    ]
    streaks.import_games(write_test_file("".join(games).replace('[Black "2"]', "")))
    assert load_result_string() == "WW|WW"
    streaks.import_games(write_test_file("".join(games)))
    assert load_result_string() == "WWLWW"


def test_a_fetch_closes_a_gap_from_an_import(server):
    import_files("12x45")
    streaks.fetch(PLAYER)
    assert load_result_string() == "WWLWW"


def test_skipped_months_stay_gaps_until_they_are_fetched(server):
    streaks.fetch(PLAYER, since=date(2023, 4, 5))
    assert [load_result_string(), import_files("1"), import_files("23")] == [
        "|WW",
        "|W|WW",
        "|W|W|L|WW",
    ]
    streaks.fetch(PLAYER)
    assert load_result_string() == "WWLWW"


def test_a_stored_month_that_is_later_gone_is_no_gap(server):
    streaks.fetch(PLAYER)
    server.faults["2023/04"] = [(410, {})]
    with pytest.raises(streaks.ServiceError):
        streaks.fetch(PLAYER)
    assert load_result_string() == "WWLWW"


def test_lichess_games_that_end_late_or_are_not_reached(monkeypatch):
    games = [build_lichess_game(14_400 * n, result_code) for n, result_code in enumerate("WWLWW")]
    streaks.import_games(write_test_file(format_ndjson(games[3:])), PLAYER)
    with Lichess([games[0] | {"status": "started"}, *games[1:]]) as server:
        monkeypatch.setenv("STREAKS_LICHESS_URL", server.url)
        server.truncation_counts = [2, 0, 0, 0]
        with pytest.raises(streaks.ServiceError):
            streaks.fetch(PLAYER, "lichess")
        assert load_result_string() == "W|WW"
        server.games = games
        streaks.fetch(PLAYER, "lichess")
        assert load_result_string() == "WWLWW"


@pytest.mark.parametrize("missing", [{"White": "Player_0ne"}, {"Black": None}])
def test_another_file_that_lacks_the_game_leaves_its_gap_open(missing):
    wins = [build_pgn(Round=number) for number in (1, 3, 4)]
    loss = build_pgn("0-1", Round=2, **missing)
    streaks.import_games(write_test_file("".join([wins[0], loss, *wins[1:]]), "full.pgn"), PLAYER)
    streaks.import_games(write_test_file("".join(wins), "wins.pgn"), PLAYER)
    assert load_result_string() == "W|WW"
    streaks.import_games(write_test_file("".join(wins), "full.pgn"), PLAYER)
    assert load_result_string() == "WWW"


def test_a_gap_goes_to_the_history_of_its_own_site():
    loss = build_pgn("0-1", Round=2, White="Player_0ne")
    streaks.import_games(
        write_test_file(build_pgn() + PGNS["1"] + loss + build_pgn(Round=3)), PLAYER
    )
    assert [load_result_string(f"{site}:{PLAYER}") for site in ("otb", "chess.com")] == ["W|W", "W"]


def test_a_played_game_with_an_unknown_result_is_a_gap():
    streaks.import_games(
        write_test_file(build_pgn() + build_pgn("?", Round=2) + build_pgn(Round=3)), PLAYER
    )
    assert load_result_string() == "W|W"


@pytest.mark.parametrize(
    ("rounds", "later", "expected"),
    [
        ("12x", {"Round": 4}, "WW|L"),
        ("12x", {"Round": 3}, "WWL"),
        ("x45", {"Round": 3}, "LWW"),
        ("12x4", {"Round": 3}, "WWLW"),
        ("12x5", {"Round": 4}, "WW|L|W"),
    ],
)
def test_only_the_missing_game_closes_its_gap(rounds, later, expected):
    games = [build_pgn(Round=3, Black=None) if n == "x" else build_pgn(Round=n) for n in rounds]
    streaks.import_games(write_test_file("".join(games), "first.pgn"), PLAYER)
    streaks.import_games(write_test_file(build_pgn("0-1", **later), "second.pgn"), PLAYER)
    assert load_result_string() == expected
