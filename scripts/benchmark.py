"""Time the engines beside an installed release and a C baseline. Prints Markdown.

python scripts/benchmark.py RELEASE_PYTHON [--games PATH] [--avx2] [--only TEXT]

Without --games, a generated master's 35,179 games stand in. It needs a C compiler with OpenMP.
"""

import argparse
import contextlib
import csv
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from make_samples import as_pgn

from streaks.engines.threads import get_cpu_count
from streaks.models.synthetic import PlayerProfile, generate_career

REPEAT_COUNT = 3
GAME_COUNT = 35_179
SIMULATED_GAME_COUNT = 10**6 * GAME_COUNT  # in one measurement of the fixed-opponent kernel
MASTER = PlayerProfile(strength=3200, rating_advantage=300, opponent_rating_sd=200)
AVX2_VARIABLES = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+fma,+lzcnt,+popcnt",
}
# Both versions run this. The call with one iteration measures the preparation, which is subtracted.
TIME_SIMULATION = """
import sys, time, numpy as np, streaks
source, iterations = sys.argv[1], int(sys.argv[2])
if source == "live":
    games, options = streaks.load(), {"live_ratings": True}
else:
    games, options = streaks.Probabilities("games", np.fromfile(source)), {}
def measure(iterations):
    start = time.perf_counter()
    streaks.simulate(games, iterations=iterations, seed=1, **options)
    return time.perf_counter() - start
measure(1)
print((measure(iterations) - measure(1)) * 1e6 / iterations)
"""


class Version:
    """One installation of the package, with its own store and compilation cache."""

    def __init__(self, name, python, variables):
        self.python = python
        paths = {"STREAKS_HOME": f"{name}-store", "NUMBA_CACHE_DIR": f"{name}-cache"}
        self.environment = os.environ | paths | variables

    def run(self, *args, **variables):
        command, environment = [self.python, *map(str, args)], self.environment | variables
        return subprocess.check_output(
            command, env=environment, stderr=subprocess.DEVNULL, text=True
        )

    def time_command(self, *args, is_first_run=False):
        variables = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=".")} if is_first_run else {}
        start = time.perf_counter()
        self.run("-m", "streaks", *args, **variables)
        return time.perf_counter() - start

    def time_kernel(self, source, iterations):
        return float(self.run("-c", TIME_SIMULATION, source, iterations))


def time_baseline(path, iterations):
    environment = os.environ | {"OMP_NUM_THREADS": str(get_cpu_count())}
    command = ["./baseline", path, str(iterations)]
    return float(subprocess.check_output(command, env=environment).split()[0])


def prepare_inputs(versions, games_path):
    """Store the games in each version, and return the win probabilities of the last."""
    Path("master.pgn").write_text("".join(as_pgn("Master", generate_career(MASTER, GAME_COUNT, 1))))
    swiss = PlayerProfile(strength=2600, rating_advantage=100, plays_swiss=True)
    Path("swiss.pgn").write_text("".join(as_pgn("Swiss", generate_career(swiss, 1000, 1))))
    Path("97.csv").write_text("win,draw\n" + "0.97,0.015\n" * GAME_COUNT)
    for version in versions:
        for path in "swiss.pgn", games_path or "master.pgn":
            version.run("-m", "streaks", "import", path)
    rows = csv.DictReader(io.StringIO(versions[-1].run("-m", "streaks", "export")))
    return np.array([float(row["p_win"]) for row in rows])


def list_cases(win):
    """Yield each case's label, its measurement of a version, and that of the baseline if any."""
    inputs = {
        "the games": win,
        "ten copies": np.tile(win, 10),
        "the first 100 games": win[:100],
        "47% wins": np.full(len(win), 0.47),
        "97% wins": np.full(len(win), 0.97),
    }
    for index, (label, probabilities) in enumerate(inputs.items()):
        probabilities.tofile(path := f"{index}.bin")
        count = min(SIMULATED_GAME_COUNT // len(probabilities), 5 * 10**6)
        yield (
            f"Fixed-opponent kernel, {label}",
            lambda version, path=path, count=count: version.time_kernel(path, count),
            lambda path=path, count=count: time_baseline(path, count // 20),
        )
    count = SIMULATED_GAME_COUNT // len(win) // 10
    yield (
        "Game-by-game kernel (live ratings)",
        lambda version: version.time_kernel("live", count),
        lambda: time_baseline("0.bin", count // 2),
    )
    commands = {
        "`simulate`": ["simulate"],
        "`simulate`, 1,000 generated Swiss games": ["simulate", "Swiss"],
        "`check`": ["check"],
        "`exact --kind one-draw`, 97% wins": ["exact", "--kind=one-draw", "--probabilities=97.csv"],
    }
    for label, args in commands.items():
        yield label, lambda version, args=args: version.time_command(*args), None
    for name in "simulate", "report":
        yield (
            f"`{name}`, first run",
            lambda version, name=name: version.time_command(name, is_first_run=True),
            None,
        )


def print_case(label, measure, measure_baseline, versions):
    """The programs take turns, so that a busy period of the machine affects each alike."""
    rounds = [
        [*map(measure, versions), measure_baseline() if measure_baseline else np.nan]
        for _ in range(REPEAT_COUNT)
    ]
    release, current, baseline = np.min(rounds, axis=0)
    baseline_ratio = f"{baseline / current:.1f}" if measure_baseline else ""
    print(f"| {label} | {current:.2g} | {release / current:.1f} | {baseline_ratio} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release_python", type=lambda path: Path(path).absolute())
    parser.add_argument("--games", type=lambda path: Path(path).absolute(), help="one player's")
    parser.add_argument("--avx2", action="store_true", help="compile for AVX2 on any x86 host")
    parser.add_argument("--only", default="", help="run the cases whose label contains this")
    parser.add_argument("--directory", help="keep the stores and caches here between runs")
    options = parser.parse_args()
    if options.directory:
        Path(options.directory).mkdir(parents=True, exist_ok=True)
    variables = AVX2_VARIABLES if options.avx2 else {}
    versions = (
        Version("release", options.release_python, variables | {"PYTHONPATH": ""}),
        Version("current", sys.executable, variables),
    )
    source, march = (
        Path(__file__).resolve().with_name("baseline.c"),
        "haswell" if options.avx2 else "native",
    )
    with (
        tempfile.TemporaryDirectory() as temporary,
        contextlib.chdir(options.directory or temporary),
    ):
        subprocess.check_call(
            ["cc", "-O3", f"-march={march}", "-fopenmp", source, "-o", "baseline"]
        )
        if not Path("0.bin").exists():
            prepare_inputs(versions, options.games).tofile("0.bin")
        print("| Case | Seconds | Times the release | Times the baseline |\n|---|---|---|---|")
        for label, *measurements in list_cases(np.fromfile("0.bin")):
            if options.only in label:
                print_case(label, *measurements, versions)


if __name__ == "__main__":
    main()
