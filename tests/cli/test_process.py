"""Behaviour that needs a real process: signals, standard streams and the compilation cache."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from samples import write_test_file

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")


def run_in_shell(args):
    command = f"{shlex.quote(sys.executable)} -m streaks {args}"
    return subprocess.run(command, shell=True, capture_output=True, text=True, timeout=90)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("plot --iterations 10 --image svg >/dev/full", "No space left"),
        ("export >/dev/full", "No space left"),
        ("--help >/dev/full", "No space left"),
        ("list >&-", "standard output is closed"),
        ("import - <&-", "Error: "),
    ],
)
def test_unusable_standard_stream_gives_one_message(stored_history, args, message):
    completed = run_in_shell(args)
    assert completed.returncode == 1 and message in completed.stderr
    assert completed.stderr.count("Error") == 1 and "Traceback" not in completed.stderr


@requires_posix
def test_closed_standard_error_does_not_lose_the_result(stored_history):
    completed = run_in_shell("export 2>&-")
    assert completed.returncode == 0 and len(completed.stdout.splitlines()) == 31


@requires_posix
def test_sigint_stops_a_long_simulation():
    script = """
import numpy, streaks
games = streaks.Probabilities("long", numpy.full(30000, 0.8))
streaks.simulate(games, iterations=10**12, progress=lambda *_: print(flush=True))"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]


@requires_posix
def test_compilation_cache_is_reused_and_recovers_from_corruption(tmp_path, monkeypatch):
    def has_compiled():
        completed = run_in_shell("odds --games 20 --win 0.5 --length 5")
        assert "0.2498703003" in completed.stdout, completed.stderr
        return "Compiling" in completed.stderr

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    assert [has_compiled(), has_compiled()] == [True, False]
    for path in (tmp_path / "cache").rglob("*.nbc"):
        path.write_bytes(path.read_bytes()[:50])
    assert has_compiled()
    monkeypatch.setenv("NUMBA_CACHE_DIR", write_test_file("a file, not a directory"))
    assert has_compiled()
