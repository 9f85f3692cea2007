"""What tags say about a game's site, pool, event and termination."""

import pytest
from samples import build_chesscom_game, build_lichess_game, build_pgn, format_ndjson, import_text

import streaks

CHESSCOM = {"Site": "Chess.com", "Event": "Live Chess", "Round": "-"}
LICHESS = {"Site": "https://lichess.org/abcdEFGH"}
SHUFFLED_FEN = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1"
STANDARD_FEN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"


def assert_fields(expected):
    game = streaks.load().games[0]
    assert {name: getattr(game, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (CHESSCOM | {"TimeControl": "600"}, {"time_class": "blitz", "rated": None}),
        (CHESSCOM | {"TimeControl": "600", "Date": "2020.10.01"}, {"time_class": "rapid"}),
        (CHESSCOM | {"TimeControl": "120+1"}, {"time_class": "bullet", "tournament": False}),
        (CHESSCOM | {"TimeControl": "1/86400"}, {"time_class": "daily"}),
        (CHESSCOM, {"time_class": "blitz", "time_class_assumed": True}),
        (CHESSCOM | {"Event": "Live Chess - Odds Chess"}, {"variant": "oddschess"}),
        (CHESSCOM | {"Event": "Weekly", "Round": "3"}, {"tournament": True, "round": "3"}),
        (
            CHESSCOM | {"Tournament": "https://www.chess.com/tournament/live/-club-blitz-1234567"},
            {"tournament": True, "event": "Club Blitz", "event_id": "1234567"},
        ),
        (CHESSCOM | {"Termination": "forfeit_fan won on time"}, {"termination": "timeout"}),
        (
            LICHESS | {"Event": "casual blitz game", "TimeControl": "300+3"},
            {"rated": False, "time_class": "blitz", "tournament": False},
        ),
        (
            LICHESS | {"Event": "Arena", "WhiteRatingDiff": "+5", "TimeControl": "15+0"},
            {"rated": True, "time_class": "ultrabullet", "tournament": True},
        ),
        (
            LICHESS | {"Event": "Blitz swiss https://lichess.org/swiss/AbCd1234"},
            {"event_id": "AbCd1234", "time_class": "blitz"},
        ),
        (LICHESS | {"TimeControl": "3 days per move"}, {"time_class": "daily", "id": "abcdEFGH"}),
        ({"Event": "Town sim"}, {"exhibition": True}),
        ({"Event": "Simpson Memorial"}, {"exhibition": False, "ply_count": 4}),
        ({"FEN": SHUFFLED_FEN}, {"variant": "chess960"}),
        ({"FEN": STANDARD_FEN}, {"variant": "standard"}),
        ({"Variant": "Standard Chess"}, {"variant": "standard"}),
        ({"Variant": "Fischerandom"}, {"variant": "chess960"}),
    ],
)
def test_fields_from_tags(tags, expected):
    import_text(build_pgn(**tags))
    assert_fields(expected)


@pytest.mark.parametrize(
    ("tags", "time_class", "is_assumed"),
    [
        ({}, "classical", True),
        ({"TimeControl": "90+30"}, "classical", False),
        ({"TimeControl": "90'+30\""}, "classical", False),
        ({"TimeControl": "90 minutes for 40 moves + 30 min, 30 sec/move"}, "classical", False),
        ({"TimeControl": "40/7200:3600"}, "classical", False),
        ({"TimeControl": "40/120, SD/30"}, "classical", False),
        ({"TimeControl": "2 hours"}, "classical", False),
        ({"TimeControl": "15+10"}, "rapid", False),
        ({"TimeControl": "15 min. + 10 s. per move"}, "rapid", False),
        ({"TimeControl": "G/25 d5"}, "rapid", False),
        ({"TimeControl": "14 days"}, "daily", False),
        ({"TimeControl": "5 0"}, "blitz", False),
        ({"TimeControl": "Blitz"}, "blitz", False),
        ({"TimeControl": "3+2"}, "blitz", False),
        ({"TimeControl": "180+2"}, "blitz", False),
        ({"TimeControl": "60"}, "classical", True),
        ({"Event": "Town Blitz"}, "blitz", False),
        ({"Event": "Town Blitz", "TimeControl": "900+10"}, "rapid", False),
        ({"Event": "Town Rapid & Blitz"}, "blitz", True),
        ({"Event": "Cedar Rapids op"}, "classical", True),
        ({"Event": "Town m g/25"}, "rapid", False),
        ({"Event": "Town Masters TB"}, "rapid", True),
        ({"Event": "Town Armageddon"}, "blitz", False),
        ({"Event": "Town playoff", "Date": "1948.05.01"}, "classical", True),
        ({"Event": "World Cup", "Round": "2.2"}, "classical", True),
        ({"Event": "World Cup", "Round": "2.3"}, "rapid", True),
        ({"Event": "Town Open", "Round": "2.3"}, "classical", True),
        ({"Site": "chess.com INT"}, "blitz", True),
        ({"moves": "1. e4 {[%clk 0:03:01]} e5"}, "blitz", False),
        ({"moves": "1. e4 {[%clk 0:25:08]} e5"}, "rapid", False),
        ({"moves": "1. e4 {[%clk 1:30:25]} e5"}, "classical", False),
    ],
)
def test_over_the_board_time_class(tags, time_class, is_assumed):
    assert import_text(build_pgn(**tags)).histories[0].site == "otb"
    assert_fields({"time_class": time_class, "time_class_assumed": is_assumed})


def test_time_class_option_sets_only_what_tags_leave_open(cli):
    import_text(build_pgn() + build_pgn(Round=2, TimeControl="5400+30"))
    assert "only assumed for 1 game" in cli("exact")
    cli("import", "games.txt", "--player", "Player_One", "--time-class", "rapid")
    cli("import", "games.txt", "--player", "Player_One")
    assert [game.time_class for game in streaks.load().games] == ["rapid", "classical"]
    assert "assumed" not in cli("exact")


@pytest.mark.parametrize(
    ("site_tag", "site"),
    [
        ("Chess.com iPhone", "chess.com"),
        ("www.chess.com", "chess.com"),
        ("https://www.chess.com/", "chess.com"),
        ("lichess.org", "lichess"),
        ("Lichess", "lichess"),
        ("lichess.org INT", "otb"),
        ("https://lichess.org/analysis", "otb"),
        ("Chess Company Club", "otb"),
    ],
)
def test_site_spellings(site_tag, site):
    assert import_text(build_pgn(Site=site_tag)).histories[0].site == site
    assert streaks.load().games[0].rated is None


@pytest.mark.parametrize(
    ("tags", "is_unplayed"),
    [
        ({"Termination": "Unplayed"}, True),
        ({"Termination": "forfeit"}, True),
        ({"Termination": "Time forfeit"}, False),
        ({"Black": "BYE"}, True),
        ({"Black": "Half point bye"}, True),
        ({"Black": "not paired"}, True),
        ({"Termination": "Black forfeits", "moves": "1. e4 e5 2. f4 d5 3. Nf3"}, False),
        ({"Black": "Bye, Ole"}, False),
        ({"result": "+/-"}, True),
        ({"result": "+:-"}, True),
        ({"Result": "1-0 ff"}, True),
        ({"moves": "{Black lost by default}"}, True),
        ({}, False),
        (LICHESS | {"Termination": "Abandoned", "WhiteRatingDiff": "+5"}, False),
        (LICHESS | {"Termination": "Abandoned"}, True),
    ],
)
def test_byes_and_forfeits_are_stored_and_left_out(tags, is_unplayed):
    imported = import_text(build_pgn(**{"moves": ""} | tags))
    assert (imported.stored, imported.unplayed, streaks.load().games[0].result) == (
        1,
        is_unplayed,
        1,
    )


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        (
            build_chesscom_game(1, "L", tcn="mC!T", tournament="https://x/arena-kings-3006855"),
            ("3006855", "Arena Kings", "timeout", 2),
        ),
        (build_chesscom_game(1, "D"), ("", "Live Chess", "agreement", 2)),
        (
            build_lichess_game(1, arenaTour={"id": "AbCd1234", "name": "Hourly"}, moves="e4 e5 f4"),
            ("AbCd1234", "Hourly", "resignation", 3),
        ),
        (
            build_lichess_game(1, swiss="AbCd1234", status="mate"),
            ("AbCd1234", "", "checkmate", None),
        ),
    ],
)
def test_json_games_keep_event_termination_and_ply_count(game, expected):
    import_text(format_ndjson([game]))
    assert_fields(
        dict(zip(["event_id", "event", "termination", "ply_count"], expected, strict=True))
    )
