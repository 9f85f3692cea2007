import json
import lzma
from pathlib import Path

import chess.pgn
import pytest
from tournament_servers import (
    NAMES,
    ROUNDS,
    SLUG,
    DocumentServer,
    build_chesscom_documents,
    build_lichess_documents,
    list_lichess_games,
)

import streaks

ADDRESS, PATH = f"https://www.chess.com/tournament/live/{SLUG}", f"/tournament/{SLUG}"
FILE = Path(f"{SLUG[1:]}.pgn")
PAIRINGS = [
    (str(n), NAMES[white], NAMES[black])
    for n, pairs in enumerate(ROUNDS, 1)
    for white, black in pairs
]


@pytest.fixture
def chesscom(monkeypatch):
    with DocumentServer(build_chesscom_documents()) as server:
        monkeypatch.setenv("STREAKS_CHESSCOM_URL", server.url)
        yield server


@pytest.fixture
def lichess(monkeypatch):
    with DocumentServer(build_lichess_documents()) as server:
        monkeypatch.setenv("STREAKS_LICHESS_URL", server.url)
        yield server


def read_games(path):
    with Path(path).open(encoding="utf-8") as file:
        return list(iter(lambda: chess.pgn.read_game(file), None))


def read_pairings(path):
    return [
        tuple(game.headers[tag] for tag in ("Round", "White", "Black")) for game in read_games(path)
    ]


def get_missing_rounds(path):
    return [event.missing_rounds for event in streaks.scan(path).events if event.is_incomplete]


def test_a_chesscom_event_is_written_once_with_its_rounds(chesscom, cli):
    assert "complete" in cli("download", SLUG, ADDRESS)
    assert read_pairings(FILE) == PAIRINGS
    assert len(list(read_games(FILE)[0].mainline_moves())) == 5
    result = streaks.scan(FILE)
    assert (result.site, result.games, result.events[0].name) == (
        "chess.com",
        6,
        'Invented "March" Swiss',
    )
    assert len(chesscom.paths) == 7
    assert cli.json("download", ADDRESS)["tournaments"][0]["status"] == "skipped"
    assert len(chesscom.paths) == 7
    assert [path.name for path in Path().iterdir()] == [FILE.name]


@pytest.mark.parametrize(
    "response", [(404, {"code": 0}), (200, {"games": []}), (200, {"games": [7]}), (200, b"{")]
)
def test_a_missing_round_is_named_declared_and_fetched_later(chesscom, cli, response):
    chesscom.faults[f"{PATH}/3/1"] = [response]
    done = cli.run("download", ADDRESS)
    assert done.exit_code == 1 and "lacks round 3" in done.stderr
    assert read_pairings(FILE) == PAIRINGS[:4]
    assert get_missing_rounds(FILE) == [(3,)]
    chesscom.requests.clear()
    cli("download", ADDRESS)
    assert chesscom.paths == [PATH, f"{PATH}/3", f"{PATH}/3/1"]
    assert (read_pairings(FILE), get_missing_rounds(FILE)) == (PAIRINGS, [])


def test_a_refusal_ends_all_requests_and_keeps_the_rounds_so_far(chesscom):
    chesscom.faults[f"{PATH}/2"] = [(403, b"<html>")]
    first, second = streaks.download([ADDRESS, "another-event-7654321"])
    assert (first.status, first.missing_rounds, second.status) == ("incomplete", (2, 3), "failed")
    assert chesscom.paths[-1] == f"{PATH}/2"
    assert get_missing_rounds(FILE) == [(2, 3)]


def test_an_interrupted_download_leaves_a_file_that_says_what_it_lacks(chesscom):
    def interrupt_download(round_number, _):
        if round_number == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        streaks.download(ADDRESS, progress=interrupt_download)
    assert get_missing_rounds(FILE) == [(3,)]


def test_an_event_in_progress_can_be_forecast_from_its_whole_rounds(chesscom):
    document = chesscom.documents[PATH]
    document |= {"status": "in_progress", "rounds": document["rounds"][:2]}
    chesscom.documents[f"{PATH}/2/1"]["games"].pop()
    assert streaks.download(ADDRESS)[0][1:] == (
        "incomplete",
        FILE,
        3,
        (2, 3),
        "The event is not over.",
    )
    result = streaks.forecast(FILE, iterations=100)
    assert (result.system, result.rounds, result.after_round) == ("swiss", 3, 1)
    assert result.progress.is_round_in_play and not result.progress.withdrawn_count


def test_games_without_moves_or_pgn_are_kept(chesscom):
    without_pgn, without_moves = chesscom.documents[f"{PATH}/1/1"]["games"]
    del without_pgn["pgn"]
    without_moves["pgn"] = without_moves["pgn"].partition("\n\n")[0] + "\n\n1-0\n"
    streaks.download(ADDRESS)
    assert read_pairings(FILE) == PAIRINGS
    assert streaks.scan(FILE).left_out == {"too_short": 1}


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://lichess.org/tournament/Arena001", PAIRINGS),
        ("lichess.org/swiss/Swiss001", PAIRINGS),
        ("https://lichess.org/broadcast/invented-masters/Tour0001", PAIRINGS),
        ("https://lichess.org/broadcast/invented-masters/round-2/Round002#boards", PAIRINGS[2:4]),
    ],
)
def test_lichess_events_get_rounds_and_one_event(lichess, address, expected):
    (result,) = streaks.download(address, "events")
    assert (result.status, result.path.parent) == ("complete", Path("events"))
    assert sorted(read_pairings(result.path)) == sorted(expected)
    scanned = streaks.scan(result.path)
    assert (scanned.games, scanned.event_count) == (len(expected), 1)


def test_a_swiss_stream_that_ends_early_is_told_by_the_trf(lichess):
    games, address = list_lichess_games(), "lichess.org/swiss/Swiss001"
    lichess.faults["/games"] = [(200, "".join(games[:3]).encode()), (200, games[0].encode())]
    assert streaks.download(address)[0].missing_rounds == (2, 3)
    assert streaks.download(address)[0].games == 3
    (result,) = streaks.download(address)
    assert (result.status, read_pairings(result.path)) == ("complete", PAIRINGS)


def test_a_cut_stream_starts_again_or_is_declared_incomplete(lichess):
    text, address = (
        lichess.documents["/api/tournament/Arena001/games"].encode(),
        "lichess.org/tournament/Arena001",
    )
    lichess.faults["/games"] = [(200, text[:500], {"Content-Length": len(text)}), (200, text[:-20])]
    (result,) = streaks.download(address)
    assert (result.status, result.games, get_missing_rounds(result.path)) == ("incomplete", 5, [()])
    assert streaks.download(address)[0][1:4] == ("complete", result.path, 6)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("https://www.chess.com/member/someone", "not the address of a tournament"),
        ("https://www.chess.com/tournament/live/../../x", "not the address of a tournament"),
        ("https://lichess.org/swiss/Absent01", "Lichess has no tournament Absent01"),
        ("absent-event-1234567", "chess.com has no tournament"),
    ],
)
def test_a_wrong_address_fails_and_writes_nothing(chesscom, lichess, cli, address, message):
    done = cli.run("download", address)
    assert done.exit_code == 1 and message in done.stderr
    assert list(Path().iterdir()) == []


def test_a_file_that_is_not_pgn_is_never_replaced(chesscom, cli):
    FILE.write_text("notes")
    assert "is not replaced" in cli.error("download", ADDRESS)
    assert FILE.read_text() == "notes"


def test_the_recorded_daily_replies_are_read(chesscom, shared):
    tournament, first_round, group = (
        json.loads(
            lzma.decompress((shared / f"data/events/chesscom-daily-{name}.json.xz").read_bytes())
        )
        for name in ("tournament", "round", "group")
    )
    path = "/tournament/" + tournament["url"].rpartition("/")[2]
    chesscom.documents = {path: tournament, f"{path}/1": first_round, f"{path}/1/1": group}
    (result,) = streaks.download(tournament["url"])
    assert (result.games, result.missing_rounds) == (len(group["games"]), (1, 2, 3, 4))
    scanned = streaks.scan(result.path)
    assert (scanned.games + sum(scanned.left_out.values()), scanned.event_count) == (
        result.games,
        1,
    )
