"""Whose games they are, and which entries are one game."""

import json
import uuid

import pytest
from samples import (
    PLAYER,
    build_chesscom_game,
    build_event_pgn,
    build_pgn,
    import_text,
    load_result_string,
    write_test_file,
)

import streaks

ONLINE = {"Site": "Chess.com", "Event": "Live Chess", "Round": "-", "TimeControl": "180"}
LONG_MOVES = "1. Nf3 Nf6 2. Ng1 Ng8 " * 6
format_link = "https://www.chess.com/game/live/{}".format


def build_career(names):
    return "".join(
        build_pgn("0-1", White=f"Rival{index}", Black=name, Round=index + 1)
        for index, name in enumerate(names)
    )


def test_spellings_are_suggested_and_never_merged(cli):
    file = write_test_file(build_career(["Smith, Ann"] * 3 + ["Smith,A"] * 2 + ["Smith,Alan"]))
    message = cli.error("import", file)
    assert '"Smith, Ann" (3), "Smith,A" (2)' in message
    assert "streaks import games.txt --player 'Smith, Ann' --player Smith,A" in message
    assert 'Did you mean "Smith, Ann"' in cli.error("import", file, "--player", "Smyth, Ann")
    imported = cli.json("import", file, "--player", "smith, ann", "--player", "SMITH,A")
    assert (imported["stored"], imported["other_players"]) == (5, 1)
    assert imported["near_misses"] == imported["unmatched"] == {"Smith,Alan": 1}
    assert load_result_string("Smith, Ann") == "WWWWW|"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Smith, Ann", "Jones, Ann", "Smith, Ann", "Smith, Ann"], "W|WW"),
        (["Smith, Ann", "Smith,A", "Smith,A", "Smith,A", "Smith, Ann"], "W|W"),
        (["Smith, Ann", "Berg, Ben", "Cole, Cy", "Dahl, Di", "Smith, Ann"], "WW"),
    ],
)
def test_other_names_leave_gaps_only_in_one_players_file(names, expected):
    import_text(build_career(names), "Smith, Ann")
    assert load_result_string() == expected


def test_games_between_opponents_leave_no_gap():
    pairs = [(PLAYER, "A"), ("A", "B"), (PLAYER, "B")] * 2
    import_text("".join(build_pgn(White=w, Black=b, Round=n + 1) for n, (w, b) in enumerate(pairs)))
    assert load_result_string() == "WWWW"


def test_a_match_between_two_names_needs_a_choice(cli):
    message = cli.error("import", write_test_file(build_event_pgn("WLD")))
    assert "--player" in message and "run:" not in message


def test_an_unknown_player_gets_close_matches(cli):
    import_text(build_career(["Novak, Ana"]), "Novak, Ana")
    for name in "Nowak, Ana", "novak":
        assert 'Did you mean "Novak, Ana"?' in cli.error("exact", name)
    assert 'Did you mean "otb:Novak, Ana"?' in cli.error("exact", "lichess:Novak, Ana")


def test_the_same_tags_with_other_moves_are_another_game():
    imported = import_text(
        build_pgn() + build_pgn(moves="1. d4") + build_pgn() + build_pgn("*", Round=2)
    )
    assert (imported.stored, imported.duplicates, imported.unfinished) == (2, 1, 1)
    assert import_text(build_pgn(moves="1. c4")).stored == 1


def test_live_and_daily_numbers_are_separate_series():
    paths = ["game/live/7", "live/game/7", "game/daily/7"]
    assert (
        import_text("".join(build_pgn(Link=f"https://www.chess.com/{p}") for p in paths)).stored
        == 2
    )


def test_uuid_links_keep_every_game_and_match_the_json():
    games = [build_chesscom_game(number, "WL"[number % 2]) for number in range(6)]
    pgn = "".join(
        game["pgn"].replace(game["url"], format_link(uuid.UUID(int=0x123A << 112 | number)))
        for number, game in enumerate(games)
    )
    assert import_text(pgn).stored == 6
    assert import_text(json.dumps({"games": games})).duplicates == 6
    assert import_text(pgn).duplicates == 6
    assert [game.id for game in streaks.load().games] == [f"live/{1000 + n}" for n in range(6)]


def test_a_game_with_and_without_its_address_counts_once():
    game = build_chesscom_game(1)["pgn"]
    import_text(game + game.replace("[Link", "[Other"))
    assert load_result_string() == "W"


def test_later_saves_never_delete_games_that_have_no_address():
    import_text(build_pgn("0-1", Link=format_link(1), **ONLINE))
    losses = "".join(build_pgn("0-1", moves, **ONLINE) for moves in ("1. e4", "1. d4", "1. c4"))
    import_text(losses)
    for _ in range(2):
        import_text(build_pgn(Link=format_link(2), Date="2020.06.01", **ONLINE))
    assert streaks.load().result.tolist() == [0, 0, 0, 1]
    assert import_text(losses).stored == 0


def test_a_game_with_other_moves_is_not_the_addressed_one():
    import_text(build_pgn("0-1", LONG_MOVES, Link=format_link(1), **ONLINE))
    assert import_text(build_pgn("0-1", LONG_MOVES.replace("f3", "h3"), **ONLINE)).stored == 1


@pytest.mark.parametrize(
    "tags",
    [{}, {"Round": "?"}, {"moves": ""}, {"Round": "?", "moves": ""}, {"Link": format_link(1)}],
    ids=["plain", "no round", "no moves", "neither", "addressed"],
)
def test_a_corrected_result_replaces_the_stored_one(tags):
    neighbour = build_pgn(
        Date="2020.05.02", Black="Other", Site="Chess.com" if "Link" in tags else "Town"
    )
    import_text(build_pgn("1-0", **tags) + neighbour)
    imported = import_text(build_pgn("0-1", **tags) + neighbour)
    assert (imported.stored, imported.corrected, load_result_string()) == (0, 1, "LW")


@pytest.mark.parametrize(
    ("tags", "is_duplicate"),
    [
        ({"moves": LONG_MOVES + "13. e4"}, True),
        ({"moves": ""}, True),
        ({"Site": "Town XYZ"}, True),
        ({"Event": "1st Open"}, True),
        ({"Event": "Other", "moves": ""}, False),
        ({"Date": "2020.??.??"}, True),
        ({"Black": "Rival, R"}, True),
        ({"Round": "?", "moves": LONG_MOVES + "13. e4"}, True),
        ({"Black": "Stranger"}, False),
        ({"Event": "Other", "moves": LONG_MOVES + "13. e4"}, False),
        ({"Date": "2020.??.??", "Site": "Elsewhere"}, False),
        ({"Date": "2020.01.05"}, False),
        ({"Round": "2"}, False),
        ({"Date": "2020.05.02"}, False),
    ],
)
def test_a_copy_from_another_database_counts_once(tags, is_duplicate):
    import_text(build_pgn(moves=LONG_MOVES))
    assert import_text(build_pgn(**{"moves": LONG_MOVES} | tags)).duplicates == is_duplicate


def test_equal_games_with_no_moves_are_distinct_only_within_one_run():
    match = build_pgn(moves="", Round="?") * 3
    other_event = build_pgn("0-1", Event="Later", Date="2020.06.01")
    imported = import_text((match + other_event) * 2)
    assert (imported.duplicates, load_result_string()) == (4, "WWWL")


def test_a_later_import_fills_in_details_and_erases_none():
    import_text(build_pgn(BlackElo=None, Termination="Normal"))
    import_text(build_pgn(TimeControl="900+10"))
    import_text(build_pgn(BlackElo=None))
    (game,) = streaks.load().games
    assert (game.opponent_rating, game.termination, game.time_class) == (1900, "normal", "rapid")


def test_a_file_with_only_a_second_spelling_joins_the_first_ones_history():
    import_text(build_career(["Novak, Ana"]), "Novak, Ana")
    import_text(build_pgn("0-1", White="Novak,A", Round=2), ["novak, ana", "Novak,A"])
    assert [(h.player, h.games) for h in streaks.list_histories()] == [("Novak, Ana", 2)]


def test_two_boards_in_one_import_are_two_games():
    files = [
        write_test_file(build_pgn(result, "", Board=board), f"{board}.pgn")
        for board, result in enumerate(["1-0", "0-1"])
    ]
    assert streaks.import_games(files, PLAYER).stored == 2


def test_equal_undated_games_with_no_moves_are_all_kept():
    loss = build_pgn("0-1", "", Round="?", Date=None)
    assert import_text(loss + build_pgn(Event="Other", Date=None) + loss).stored == 3


@pytest.mark.parametrize("name", ["Vrana,F", "Caruana,L", "Caruana7"])
def test_names_of_other_people_are_not_suggested(name):
    games = [("Caruana1,F", "Caruana,L"), (name, "A"), ("B", "C"), ("D", "E"), ("F", "G")]
    text = "".join(build_pgn(White=white, Black=black) for white, black in games)
    assert import_text(text, "Caruana1,F").near_misses == {}
