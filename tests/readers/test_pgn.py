"""The layout of a PGN file changes nothing, and damage to it is accounted for."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import (
    PLAYER,
    build_chesscom_game,
    build_event_pgn,
    build_pgn,
    import_text,
    load_result_string,
)

import streaks
from streaks.readers.pgn import kernels, reader

RESULTS = "WDLWWLDW"
CANONICAL_TEXT = build_event_pgn(RESULTS, Black="Müller, Jörg")

TRANSFORMS = {
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "extra blank lines": lambda text: text.replace("\n", "\n\n\n"),
    "same line": lambda text: text.replace("\n\n[Event", " [Event"),
    "tags on one line": lambda text: text.replace("]\n[", "] ["),
    "decimal draws": lambda text: text.replace("1/2-1/2", "0.5-0.5"),
    "fraction draws": lambda text: text.replace("1/2-1/2", "½-½"),
    "comments": lambda text: text.replace(
        " e5 ", ' e5 {recommended at once; 0-1\n\n1. d4 [Note "x"] (no} '
    ),
    "variations": lambda text: text.replace(" Nf3 ", " Nf3!? $1 (2. f4 (2. d4 1-0) exf4) 2... "),
    "line remarks": lambda text: text.replace("\n[Event", '\n; [White "x"] {\n%escaped\n[Event'),
    "null lines": lambda text: text.replace("\n[Event", "\nnull\n[Event"),
    "joined files": lambda text: text.replace("\n[Event", "\n\ufeff[Event"),
    "title": lambda text: "My games\n\n" + text,
    "unclosed brace": lambda text: text.replace("Nc6 ", "Nc6 { ", 1),
    "named ratings": lambda text: text.replace('"1900"', '"DWZ=1900"'),
    "dashed dates": lambda text: text.replace("2020.05.01", "2020-5-1"),
    "day first": lambda text: text.replace("2020.05.01", "01.05.2020"),
    "tag case": lambda text: text.replace("[White ", "[white ").replace("[Result ", "[RESULT "),
    "padded values": lambda text: text.replace('"Open"', '" Open "').replace(", J", ",  J"),
}


@pytest.fixture(params=["interpreted", "compiled"])
def each_implementation(request, monkeypatch):
    limit = 2**62 if request.param == "interpreted" else -1
    monkeypatch.setattr(kernels, "MAX_INTERPRETED_BYTES", limit)


def import_and_list_games(content, new_store):
    new_store()
    imported = import_text(content)
    assert (imported.read, imported.stored) == (8, 8)
    return list(streaks.load().games)


@pytest.mark.parametrize("name", TRANSFORMS)
def test_each_transform_changes_nothing(name, new_store, each_implementation):
    content = TRANSFORMS[name](CANONICAL_TEXT)
    assert content != CANONICAL_TEXT
    assert import_and_list_games(content, new_store) == import_and_list_games(
        CANONICAL_TEXT, new_store
    )
    assert load_result_string() == RESULTS
    assert streaks.load().games[0].opponent == "Müller, Jörg"


@given(
    names=st.lists(
        st.sampled_from(sorted(TRANSFORMS.keys() - {"unclosed brace"})), max_size=4, unique=True
    ),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "latin-1", "utf-16"]),
    block_size=st.sampled_from([70, 200, 1 << 20]),
)
def test_transforms_combine(new_store, monkeypatch, names, line_end, encoding, block_size):
    expected = import_and_list_games(CANONICAL_TEXT, new_store)
    text = CANONICAL_TEXT
    for name in names:
        text = TRANSFORMS[name](text)
    content = text.replace("\n", line_end).encode(encoding, "ignore")
    with monkeypatch.context() as patch:
        patch.setattr(reader, "BLOCK_SIZE", block_size)
        assert import_and_list_games(content, new_store) == expected


@given(seed=st.integers(0, 10**6))
def test_damage_to_one_game_never_loses_another_or_joins_streaks(new_store, seed):
    rng = random.Random(seed)
    games = [build_chesscom_game(n, result_code)["pgn"] for n, result_code in enumerate("WWLWW")]
    lines = games[2].splitlines(keepends=True)
    index = rng.randrange(len(lines))
    noise = rng.choice(["", "{", "}", '"', "[", "\x00\xff\n", lines[index][:9] + "\n"])
    lines[index : index + rng.choice([1, 1, 3, 11])] = [noise]
    new_store()
    imported = import_text("".join([*games[:2], *lines, *games[3:]]))
    assert imported.read == imported.stored + len(imported.unreadable)
    assert load_result_string().count("W") == 4
    assert "L" in load_result_string() or load_result_string() == "WW|WW"


@pytest.mark.parametrize(
    ("damaged", "reason"),
    [
        (build_pgn("0-1", Round=2, Black=None), "no White tag or no Black tag"),
        (build_pgn("0-1", Round=2, Result="1-0"), "says 1-0, but its moves end in 0-1"),
        (build_pgn("0-1", Round=2, Result="2-0"), "'2-0' cannot be read"),
        (build_pgn("0-1", Round=2, Date="someday"), "date 'someday'"),
        ("1. d4 d5 0-1\n\n", "moves with no tags"),
    ],
)
def test_an_unreadable_game_is_a_gap_until_the_file_is_repaired(damaged, reason):
    imported = import_text(build_pgn() + damaged + build_pgn(Round=3))
    assert (imported.read, imported.stored, imported.unreadable[0][:2]) == (3, 2, ("games.txt", 13))
    assert reason in imported.unreadable[0].reason
    assert load_result_string() == "W|W"
    import_text(build_event_pgn("WLW"))
    assert load_result_string() == "WLW"


@pytest.mark.parametrize("stray", ['[Black "Other"]\n[Result "1-0"]\n', '[Site "Chess.com"]\n\n'])
def test_stray_tags_do_not_mix_into_the_next_game(stray, each_implementation):
    import_text(build_pgn() + stray + build_pgn("0-1", Round=2))
    assert load_result_string() == "W|L"


def test_a_truncated_file_says_so():
    imported = import_text(build_event_pgn("WWL")[:-12])
    assert "cut off" in imported.unreadable[0].reason
    assert load_result_string() == "WW|"


def test_tags_with_no_moves_are_a_game_each():
    import_text(build_event_pgn("WLD").replace("1. e4 e5 2. Nf3 Nc6 1-0\n\n", ""))
    assert load_result_string() == "WLD"


@pytest.mark.parametrize("rating", ["?", "-", "", "0", None])
def test_a_game_with_no_rating_is_kept(rating):
    import_text(build_pgn(BlackElo=rating))
    assert streaks.load().games[0].opponent_rating is None


def test_a_file_of_many_players_is_filtered_while_it_streams(monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_SIZE", 1 << 18)
    others = "".join(build_pgn(White=f"A{n}", Black=f"B{n}") for n in range(12_000))
    imported = import_text(others + build_pgn() + others + build_pgn("0-1", Round=2), PLAYER)
    assert (imported.read, imported.other_players, load_result_string()) == (24_002, 24_000, "WL")
