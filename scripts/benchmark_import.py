"""Time `import` and `exact` beside an installed release, on generated games. Prints Markdown.

python scripts/benchmark_import.py PATH_TO_RELEASED_STREAKS [--games 220000]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import chess

from streaks.models.synthetic import PlayerProfile, generate_career

REPEAT_COUNT = 3
# A child inherits its parent's peak memory, so a small process starts the measured one.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
"""


def generate_movetexts(rng: random.Random, comment: str) -> Iterator[str]:
    while True:
        board, tokens = chess.Board(), []
        while len(tokens) < 80 and (moves := list(board.legal_moves)):
            number = f"{board.fullmove_number}. " if board.turn else ""
            tokens.append(number + board.san_and_push(rng.choice(moves)) + comment)
        yield " ".join(tokens)


def write_pgn(path: Path, game_count: int, is_online: bool) -> None:
    """Write games with chess.com's tags and clock comments, or with a database's roster."""
    rng = random.Random(1)
    generator = generate_movetexts(rng, " {[%clk 0:02:59.9]}" * is_online)
    movetexts = [next(generator) for _ in range(200)]
    round_numbers = Counter()
    with path.open("w") as file:
        for index, game in enumerate(generate_career(PlayerProfile(), game_count, 1)):
            day, time = game.ended_at[:10].replace("-", "."), game.ended_at[11:19]
            own, other = ("White", "Black") if game.color == "white" else ("Black", "White")
            score = game.result if own == "White" else 1 - game.result
            result = ["0-1", "1/2-1/2", "1-0"][int(2 * score)]
            round_numbers[day] += 1
            tags = {"Event": f"Generated {day}", "Site": "Town", "Date": day}
            tags |= {"Round": round_numbers[day]}
            tags |= {own: "Generated", other: f"Opponent{rng.randrange(20_000)}", "Result": result}
            tags |= {f"{own}Elo": game.rating, f"{other}Elo": game.opponent_rating, "ECO": "A00"}
            if is_online:
                tags |= {"Event": "Live Chess", "Site": "Chess.com", "Round": "-"}
                tags |= {"UTCDate": day, "UTCTime": time, "StartTime": time, "TimeControl": "180"}
                tags |= {"Termination": f"{tags['White']} won on time", "Timezone": "UTC"}
                tags |= {"EndDate": day, "EndTime": time}
                tags["Link"] = f"https://www.chess.com/game/live/{10**10 + index}"
            file.writelines(f'[{name} "{value}"]\n' for name, value in tags.items())
            file.write(f"\n{rng.choice(movetexts)} {result}\n\n")


def measure_command(command: list[str], data_directory: Path) -> tuple[float, float]:
    """Return the seconds and the peak megabytes."""
    environment = os.environ | {"STREAKS_HOME": str(data_directory), "PYTHONPATH": ""}
    if command[0] == sys.executable:
        environment["PYTHONPATH"] = os.environ.get("PYTHONPATH", "")
    output = subprocess.check_output([sys.executable, "-c", MEASURE, *command], env=environment)
    seconds, megabytes = map(float, output.split())
    return seconds, megabytes


def measure_programs(programs: list[list[str]], path: Path, repeat_count: int) -> dict:
    """Return each command's fastest run for each program. The programs alternate."""
    runs = {name: [[] for _ in programs] for name in ("import", "exact")}
    for _ in range(repeat_count):
        for index, program in enumerate(programs):
            with tempfile.TemporaryDirectory() as directory:
                for name, args in ("import", [str(path)]), ("exact", []):
                    runs[name][index].append(measure_command([*program, name, *args], directory))
    return {name: list(map(min, measurements)) for name, measurements in runs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release")
    parser.add_argument("--games", type=int, default=220_000)
    args = parser.parse_args()
    programs = [[sys.executable, "-m", "streaks"], [args.release]]
    print("| Games | Command | Now | Release | Speed | Memory |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "games.pgn")
        write_pgn(path, 5000, is_online=True)
        measure_programs(programs, path, 1)  # This compiles the kernels.
        for label, is_online in ("chess.com", True), ("over the board", False):
            write_pgn(path, args.games, is_online)
            for name, (now, release) in measure_programs(programs, path, REPEAT_COUNT).items():
                cells = [f"{seconds:.1f} s, {size:.0f} MB" for seconds, size in (now, release)]
                cells += [f"{release[0] / now[0]:.1f} times", f"{now[1] / release[1]:.0%}"]
                print(f"| {args.games:,} {label} | {name} | {' | '.join(cells)} |", flush=True)
        write_pgn(path, 10 * args.games, is_online=False)
        for name, ((seconds, size),) in measure_programs(programs[:1], path, 1).items():
            label = f"{10 * args.games:,} over the board"
            print(f"| {label} | {name} | {seconds:.1f} s, {size:.0f} MB | | | |")


if __name__ == "__main__":
    main()
