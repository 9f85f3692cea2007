import contextlib
import json
import os
import signal
import sqlite3
import subprocess
import sys

import pytest
from samples import (
    DAY,
    JANUARY,
    PLAYER,
    build_chesscom_game,
    build_event_pgn,
    build_lichess_game,
    format_ndjson,
    load_result_string,
    write_test_file,
)
from servers import Chesscom, Lichess

import streaks
from streaks.storage.database import Store
from streaks.storage.histories import HistoryKey

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def start_command(*args, **options):
    command = [sys.executable, "-m", "streaks", *args]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )


def test_list_and_remove(cli):
    assert "No games" in cli("list")
    streaks.import_games(write_test_file(build_event_pgn("WL")), PLAYER)
    streaks.import_games("games.txt", "Rival")
    assert [(row["player"], row["games"]) for row in cli.json("list")] == [
        ("Rival", 2),
        (PLAYER, 2),
    ]
    assert cli.run("remove", "rival", stdin="n\n").exit_code == 1
    assert load_result_string() == "LW"
    cli("remove", "rival", "--yes")
    assert load_result_string() == "WL"
    assert "No games are stored for Rival" in cli.error("simulate", "Rival")


def test_a_store_from_a_newer_release_is_refused_untouched(cli, data_directory):
    streaks.import_games(write_test_file(build_event_pgn("WL")), PLAYER)
    with contextlib.closing(sqlite3.connect(data_directory / "streaks.sqlite3")) as connection:
        connection.execute("PRAGMA user_version = 3")
    expected = (data_directory / "streaks.sqlite3").read_bytes()
    assert "newer release" in cli.error("import", "games.txt", "--player", "Rival")
    assert (data_directory / "streaks.sqlite3").read_bytes() == expected


def test_the_column_cache_equals_the_rows_after_each_write(data_directory):
    for result_string in "WL", "WLD", "LLD":
        streaks.import_games(write_test_file(build_event_pgn(result_string)), PLAYER)
        cached = streaks.load()
        with contextlib.closing(sqlite3.connect(data_directory / "streaks.sqlite3")) as connection:
            connection.execute("BEGIN")
            assert connection.execute("DELETE FROM column_cache").rowcount > 0
            rows_only = Store(connection).games.load(HistoryKey("otb", PLAYER))
        assert cached == streaks.History.from_table("otb", PLAYER, *rows_only)
        assert load_result_string() == result_string


def test_a_file_that_is_no_store_is_named(cli, data_directory):
    data_directory.mkdir()
    (data_directory / "streaks.sqlite3").write_text("not a database" * 100)
    assert "Move it aside" in cli.error("list")


@posix_only
def test_a_full_disk_loses_nothing():
    import resource

    streaks.import_games(write_test_file(format_ndjson([build_lichess_game(0, "L")])), PLAYER)
    file = write_test_file(format_ndjson(map(build_lichess_game, range(1, 3000))))
    process = start_command(
        "import", file, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000,) * 2)
    )
    assert "space" in process.communicate()[1]
    assert load_result_string() == "L"


def test_concurrent_imports_store_all_games():
    files = [
        write_test_file(
            format_ndjson(map(build_lichess_game, range(start, start + 1500))), f"{start}.ndjson"
        )
        for start in (0, 1000, 2000)
    ]
    processes = [start_command("import", file) for file in files]
    assert [process.communicate()[1] for process in processes] == [""] * 3
    assert len(streaks.load()) == 3500


KILL_AT_COMMIT = """
import itertools, os, sqlite3, sys
from streaks.cli import main
connect, counter, last_commit = sqlite3.connect, itertools.count(1), int(sys.argv.pop(1))
def trace(sql):
    if sql == "COMMIT" and next(counter) == last_commit:
        os.kill(os.getpid(), 9)
def connect_with_trace(*args, **kwargs):
    connection = connect(*args, **kwargs)
    connection.execute("PRAGMA cache_size = 1")
    connection.set_trace_callback(trace)
    return connection
sqlite3.connect = connect_with_trace
main()
"""


@posix_only
@pytest.mark.parametrize(
    ("source", "commit_number"), [("file", 1), ("file", 2), ("chess.com", 4), ("lichess", 4)]
)
def test_rerun_after_a_kill_equals_an_uninterrupted_run(
    source, commit_number, monkeypatch, new_store, cli
):
    months = {
        f"2023-{month + 1:02}": [
            build_chesscom_game(50 * month + n, "WLD"[n % 3], JANUARY + 31 * DAY * month + n)
            for n in range(50)
        ]
        for month in range(4)
    }
    lichess_games = [build_lichess_game(n, "WLD"[n % 3]) for n in range(200)]
    with Chesscom(months) as chesscom, Lichess(lichess_games) as lichess:
        monkeypatch.setenv("STREAKS_CHESSCOM_URL", chesscom.url)
        monkeypatch.setenv("STREAKS_LICHESS_URL", lichess.url)
        file = write_test_file(json.dumps([{"games": games} for games in months.values()]))
        args = (
            ["import", file, "--player", PLAYER]
            if source == "file"
            else ["fetch", f"{source}:{PLAYER}"]
        )
        cli(*args)
        expected = streaks.load()
        new_store()
        lichess.truncation_counts = [50, 50]
        completed = subprocess.run(
            [sys.executable, "-c", KILL_AT_COMMIT, str(commit_number), *args]
        )
        assert completed.returncode == -signal.SIGKILL
        cli(*args)
        assert streaks.load() == expected
