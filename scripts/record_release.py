"""Record a store and the output of every command, as an installed release writes them.

python scripts/record_release.py PATH_TO_STREAKS_EXECUTABLE tests/fixtures/release_X_Y_Z

All games are generated. tests/test_release.py compares the current code with the recording.
"""

import argparse
import json
import lzma
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import samples
import servers

HISTORY_NAMES = [
    "chess.com:Player_One",
    "lichess:Player_One",
    "Generated, Anna",
    "Generated, Boris",
]
HISTORY_COMMANDS = [
    "export {player} --all-games",
    "exact {player}",
    "exact {player} --model classic --kind one-draw --length 6 --count 2",
    "simulate {player} --iterations 2000 --seed 1",
    "simulate {player} --iterations 2000 --seed 1 --live-ratings --kind unbeaten",
    "check {player} --iterations 2000 --seed 1",
    "check {player} --iterations 2000 --seed 1 --model classic --from 2 --to 5",
    "calibrate {player}",
]
OTHER_COMMANDS = [
    "list",
    "exact chess.com:Player_One --since 2023-03-01 --until 2023-05-31 --no-tournaments",
    "odds --games 1000 --win 0.8 --draw 0.1 --length 20 --kind one-draw --count 2",
    "match --games 12 --win 0.2 --draw 0.65 --iterations 1000 --seed 1",
    "match --games 6 --ratings 2800 2750 --draw 0.5 --tiebreak coin",
]


def generate_chesscom_months(rng):
    months, rating = {}, 1800
    for month_index in range(6):
        games = months[f"2023-{month_index + 1:02}"] = []
        for game_index in range(12):
            letter = rng.choice("WWWDLL")
            end_time = samples.JANUARY + 31 * samples.DAY * month_index + 9000 * game_index
            game = samples.build_chesscom_game(20 * month_index + game_index, letter, end_time)
            rating += {"W": 7, "D": 0, "L": -9}[letter]
            game["white"]["rating"] = rating
            game["black"] |= {
                "rating": rating + rng.randint(-150, 90),
                "username": f"R{game_index}",
            }
            game |= {3: {"rated": False}, 7: {"rules": "chess960"}}.get(game_index, {})
            if game_index > 8:
                game["tournament"] = (
                    f"https://api.chess.com/pub/tournament/open-100000{month_index}"
                )
            games.append(game)
    return months


def generate_over_the_board_pgn(rng, spellings, dates):
    games = []
    for event_index, date in enumerate(dates):
        for round_number in range(1, 8):
            names = [spellings[event_index % len(spellings)], f"Opponent, Zoë {rng.randrange(99)}"]
            rng.shuffle(names)
            games.append(
                samples.build_pgn(
                    rng.choice(["1-0", "1/2-1/2", "0-1"]),
                    Event=f"Generated Open {event_index}",
                    Date=date.format(day=round_number),
                    Round=round_number,
                    White=names[0],
                    Black=names[1],
                    WhiteElo=rng.randint(2100, 2300),
                    BlackElo=rng.randint(2100, 2300),
                )
            )
    return games


def run_command(executable, line):
    return subprocess.run([executable, *shlex.split(line)], capture_output=True, text=True)


def populate_store(executable, directory):
    """Store both sites, aliases, each kind of gap, a partial fetch and a saved simulation."""
    rng = random.Random(1)
    anna = generate_over_the_board_pgn(
        rng, ["Generated, Anna", "Generated,A"], [f"201{n}.03.0{{day}}" for n in range(5)]
    )
    anna[16] = anna[16].replace("[Black ", "[Blak ")  # an unreadable game
    boris = generate_over_the_board_pgn(
        rng, ["Generated, Boris"], ["1970.??.??", "1971.??.??", "1971.??.??", "1972.05.??"]
    )
    months = generate_chesscom_months(rng)
    months["2023-05"][5] = {"white": {}}  # an unusable game in a fetched month
    lichess_games = [
        samples.build_lichess_game(40 * n, rng.choice("WWDL"), moves="e4 e5 Nf3", swiss="abcdefgh")
        for n in range(90)
    ]
    inputs = {
        "anna.pgn": "".join(anna),
        "boris.pgn": "".join(boris),
        "chesscom.json": json.dumps(months),
        "lichess.json": json.dumps(lichess_games),
    }
    for name, content in inputs.items():
        (directory / f"{name}.xz").write_bytes(lzma.compress(content.encode()))

    outputs = {}
    with servers.Chesscom(months) as chesscom, servers.Lichess(lichess_games) as lichess:
        os.environ |= {"STREAKS_CHESSCOM_URL": chesscom.url, "STREAKS_LICHESS_URL": lichess.url}
        chesscom.faults["2023/04"] = [(404, {})]
        run_command(executable, "fetch Player_One --since 2023-02-10")
        lichess.cuts = [60, 0, 0, 0]
        run_command(executable, "fetch lichess:Player_One --since 2023-01-10")
    os.chdir(directory)
    for line in (
        "import anna.pgn.xz --player 'Generated, Anna' --player Generated,A --format json",
        "import boris.pgn.xz --format json",
    ):
        outputs[line] = run_command(executable, line).stdout
    run_command(executable, "simulate 'Generated, Anna' --iterations 500 --seed 77 --kind unbeaten")
    return outputs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=os.path.abspath)
    parser.add_argument("directory", type=os.path.abspath)
    args = parser.parse_args()
    directory = Path(args.directory)
    with tempfile.TemporaryDirectory() as data_directory:
        os.environ |= {"STREAKS_HOME": data_directory, "NO_PROXY": "127.0.0.1"}
        import_outputs = populate_store(args.executable, directory)
        store = Path(shutil.copy(Path(data_directory, "streaks.sqlite3"), directory))
        lines = [
            line.format(player=shlex.quote(player))
            for player in HISTORY_NAMES
            for line in HISTORY_COMMANDS
        ]
        outputs = {}
        for line in lines + OTHER_COMMANDS:
            for output_format in ("json", "csv", "table"):
                command = f"{line} --format {output_format}"
                completed = run_command(args.executable, command)
                completed.check_returncode()
                outputs[command] = completed.stdout
    recording = json.dumps({"imports": import_outputs, "commands": outputs}, indent=1)
    (directory / "outputs.json.xz").write_bytes(lzma.compress(recording.encode()))
    print(f"Recorded {store} and {len(outputs)} outputs.")


if __name__ == "__main__":
    main()
