"""SIGINT ends a process promptly in each engine. Uninterrupted, each call outlasts the timeout."""

import signal
import subprocess
import sys

import pytest

EXIT_TIMEOUT_SECONDS = 5
SCRIPT = """
import signal, threading
import numpy as np
from streaks.engines import matches
from streaks.engines.exact.lengths import *
from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.monte_carlo.null_statistics import simulate_max_statistics
from streaks.engines.monte_carlo.simulation import simulate_streaks

def compute(size):
    games = OutcomeProbabilities.from_win_draw(np.full(size, 0.99), 0.005)
    steps = games.compute_steps("one-draw")
    return {call}

signal.signal(signal.SIGINT, signal.default_int_handler)
compute(100)  # loads the kernels
threading.Timer(0.3, print, ["started"], dict(flush=True)).start()
compute(10**6)
"""
CALLS = {
    "one-draw": "compute_length_probability(steps, size // 400 + 1, count=6)",
    "count": "compute_length_probability(games.compute_steps('win'), 5, count=size // 50)",
    "expected": "compute_expected_counts(games.compute_steps('unbeaten'), size // 20)",
    "simulation": "simulate_streaks(games, 'win', size * 100, 1)",
    "verdict": "simulate_max_statistics(games, games.win, None, range(size), 1)",
    "match": "matches.simulate_matches("
    "matches.MatchParameters(loss=0.3, draw=0.4, win=0.3), 99, size * 1000, 1)",
}


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent to a child process")
@pytest.mark.parametrize("engine", CALLS)
def test_sigint_stops_the_engine(engine):
    command = [sys.executable, "-c", SCRIPT.format(call=CALLS[engine])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"started\n"
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=EXIT_TIMEOUT_SECONDS)[1]
        finally:
            process.kill()
