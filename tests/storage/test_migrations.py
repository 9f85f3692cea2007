"""A store of schema version 1 opens whole, and later fetches and imports complete its rows."""

import contextlib
import json
import lzma
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from samples import PLAYER
from servers import Chesscom, Lichess

import streaks

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures/release_0_1_0"
VERSION_1_FIELDS = (
    "id, ended_at, result, color, rating, opponent, opponent_rating, rated, variant, time_class, "
    "time_control, tournament, exhibition, event, place, round"
)
KILL_AT_STATEMENT = """
import os, sqlite3, sys, streaks
connect = sqlite3.connect
def connect_with_trace(*args, **kwargs):
    connection = connect(*args, **kwargs)
    connection.execute("PRAGMA cache_size = 1")  # Dirty pages reach the file before the commit.
    connection.set_trace_callback(lambda sql: sys.argv[1] in sql and os.kill(os.getpid(), 9))
    return connection
sqlite3.connect = connect_with_trace
streaks.list_histories()
"""


@pytest.fixture(autouse=True)
def store_path(data_directory):
    data_directory.mkdir()
    return Path(shutil.copy(FIXTURE_DIRECTORY / "streaks.sqlite3", data_directory))


def read_fixture(name):
    return json.loads(lzma.decompress((FIXTURE_DIRECTORY / name).read_bytes()))


def list_gaps(player):
    return [(gap.after_game, gap.kind.value) for gap in streaks.load(player).gaps]


def assert_every_game_is_stored():
    url = f"file:{FIXTURE_DIRECTORY / 'streaks.sqlite3'}?immutable=1"
    with contextlib.closing(sqlite3.connect(url, uri=True)) as connection:
        histories = connection.execute("SELECT history, site, player FROM histories").fetchall()
        assert len(histories) == 4
        for history, site, player in histories:
            query = f"SELECT {VERSION_1_FIELDS} FROM games WHERE history = ?"
            actual = {game[:16] for game in streaks.load(f"{site}:{player}").games}
            assert actual == set(connection.execute(query, [history]))


def test_every_game_and_gap_is_kept():
    assert_every_game_is_stored()
    assert list_gaps(f"chess.com:{PLAYER}") == [(0, "skipped"), (24, "missing"), (29, "missing")]
    assert list_gaps(f"lichess:{PLAYER}") == [(0, "skipped"), (60, "skipped")]
    assert list_gaps("Generated, Anna") == [(16, "missing")]
    assert list_gaps("Generated, Boris") == [(7, "order"), (14, "order"), (21, "order")]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize("statement", ["DROP TABLE games_v1", "DROP TABLE marks", "COMMIT"])
def test_a_kill_during_migration_leaves_a_store_that_opens(statement, store_path):
    completed = subprocess.run([sys.executable, "-c", KILL_AT_STATEMENT, statement])
    assert completed.returncode == -signal.SIGKILL
    assert store_path.with_name("streaks.sqlite3-journal").exists()
    assert_every_game_is_stored()


def test_a_later_import_fills_in_the_new_columns():
    assert {game.ply_count for game in streaks.load("Generated, Boris").games} == {None}
    assert streaks.import_games(FIXTURE_DIRECTORY / "boris.pgn.xz").stored == 0
    assert {game.ply_count for game in streaks.load("Generated, Boris").games} == {4}
    assert_every_game_is_stored()


def test_a_later_chesscom_fetch_fills_in_the_new_columns(monkeypatch):
    with Chesscom(read_fixture("chesscom.json.xz")) as server:
        monkeypatch.setenv("STREAKS_CHESSCOM_URL", server.url)
        assert streaks.fetch(PLAYER).games == 71
    games = streaks.load().games
    assert all(game.termination and game.ply_count == 2 for game in games)
    assert len({game.event_id for game in games if game.tournament}) == 6
    assert list_gaps(None) == [(53, "missing")]


def test_a_later_lichess_fetch_fills_in_the_new_columns_once(monkeypatch):
    with Lichess(read_fixture("lichess.json.xz")) as server:
        monkeypatch.setenv("STREAKS_LICHESS_URL", server.url)
        assert streaks.fetch(PLAYER, "lichess").games == 90
        server.sent = 0
        streaks.fetch(PLAYER, "lichess")
        assert server.sent < 15
    assert {(game.event_id, game.ply_count) for game in streaks.load().games} == {("abcdefgh", 3)}
    assert list_gaps(None) == []
