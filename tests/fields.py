"""Invented events, as the files that scan and forecast read."""

import csv
from pathlib import Path

GENERATED_SEASON = Path(__file__).resolve().parents[1] / "data" / "generated-swiss.csv"
RESULTS = {1: "1-0", 0.5: "1/2-1/2", 0: "0-1", None: "*"}


def read_season_rows():
    with GENERATED_SEASON.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_rows(rows, name="games.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    return name


def write_entry_list(ratings, name="players.csv"):
    return write_rows(
        [{"player": player, "rating": rating} for player, rating in ratings.items()], name
    )


def build_event_rows(ratings, games, **tags):
    """Each of `games` is a round, White, Black and White's points."""
    return [
        {
            "Event": "Invented Cup",
            "Date": "2024.03.01",
            "Round": round_label,
            "White": white,
            "Black": black,
            "Result": RESULTS[points],
            "WhiteElo": ratings[white],
            "BlackElo": ratings[black],
            **tags,
        }
        for round_label, white, black, points in games
    ]


def format_trf(players, headers=("012 Invented Open", "042 2024/03/01"), line_end="\n"):
    """Each of `players` is a name, a rating and cells such as "2 w 1". Numbers start at 1."""
    lines = [
        f"001 {number:4}      {name:33} {rating:>4}{'':28} 0.0     "
        + "".join(f"{cell:>10}" for cell in cells)
        for number, (name, rating, cells) in enumerate(players, 1)
    ]
    return line_end.join([*headers, *lines]) + line_end
