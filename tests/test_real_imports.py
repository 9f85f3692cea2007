"""Every game of the real files is accounted for. These tests skip without those files."""

import io
import json
import lzma
import re

import chess.pgn
import numpy as np
import pytest

import streaks
from streaks.readers.batch import GameBatch, ReadOptions
from streaks.readers.sources import read_game_files

PGN_FILES = [
    "hikaru/pgn/2014-2016",
    "chesscom/amateur-a",
    "chesscom/magnuscarlsen",
    "lichess/drdrunkenstein",
    "otb/kasparov",
    "otb/fischer",
    "otb/caruana",
    "otb/twic944",
    "titled-tuesday/2022-04-26-early",
    "events/uzchess-cup-2025",
    "events/world-rapid-women-2024",
]
MOVE_SAMPLE_STEP = 100


def split_games(path):
    """Split at each Event tag, or Round tag where there is none, since python-chess cannot."""
    data = lzma.decompress(path.read_bytes()).replace(b"\r", b"")
    text = data.decode("cp1252" if path.parent.name in ("otb", "careers") else "utf-8", "replace")
    first_tag = "Round" if "uzchess" in path.name else "Event"
    return [re.sub(r"\n\n+", "\n\n", game) for game in re.split(rf"(?=\[{first_tag} )", text)[1:]]


def read_batch(path):
    files = read_game_files(path, ReadOptions())
    return GameBatch.concatenate([batch for file in files for batch in file.batches])


@pytest.mark.parametrize("name", PGN_FILES)
def test_the_tokenizer_agrees_with_python_chess(shared, name):
    path = shared / f"data/{name}.pgn.xz"
    games, batch = split_games(path), read_batch(path)
    if "uzchess" in name:  # Its first game alone has an Event tag, which precedes Round.
        assert len(batch) == len(games) == 45
    headers = [chess.pgn.read_headers(io.StringIO(game)) for game in games]
    expected = [[" ".join(tags[side].split()) for side in ("White", "Black")] for tags in headers]
    assert batch.table.players.tolist() == expected
    results = np.array(["0-1", "1/2-1/2", "1-0", "*"])[batch.table.outcome].tolist()
    assert results == [tags["Result"] for tags in headers]
    for index in range(0, len(games), MOVE_SAMPLE_STEP):
        moves = list(chess.pgn.read_game(io.StringIO(games[index])).mainline_moves())
        assert max(batch.table.ply_count[index], 0) == len(moves)


def count_distinct_finished_games(path, spellings):
    distinct = set()
    for game in split_games(path):
        tags = dict(re.findall(r'^\[(\w+) "(.*)"\]', game, re.MULTILINE))
        names = {" ".join(tags[side].lower().split()) for side in ("White", "Black")}
        if names & {name.lower() for name in spellings} and tags["Result"] != "*":
            identity = [tags[name] for name in ("Event", "Site", "Date", "Round", "White", "Black")]
            distinct.add((*identity, tags["Result"], *game.partition("\n\n")[2].split()))
    return len(distinct)


def test_every_finished_game_of_the_careers_is_stored(shared):
    spellings = json.loads((shared / "data/otb/career-spellings.json").read_text("utf-8"))
    assert len(spellings) == 123
    actual, expected = {}, {}
    for name, names in spellings.items():
        path = shared / f"data/otb/careers/{name}.pgn.xz"
        imported = streaks.import_games(path, names)
        actual[name] = imported.histories[0].games, imported.unreadable
        expected[name] = count_distinct_finished_games(path, names), []
    assert actual == expected


def test_alphabetical_order_makes_no_unbeaten_run(shared):
    streaks.import_games(shared / "data/otb/careers/Tal.pgn.xz", "Tal, Mihail")
    assert streaks.exact(kind="unbeaten").longest < 60


def test_an_event_download_equals_its_rows_of_the_season_table(shared):
    directory, player = shared / "data/titled-tuesday", "Player0114"
    imported = streaks.import_games(directory / "season.csv.xz", player)
    assert (imported.read, imported.unreadable) == (228_293, [])
    imported = streaks.import_games(directory / "2022-04-26-early.pgn.xz", player)
    assert (imported.stored, imported.duplicates > 0) == (0, True)


def test_two_databases_of_one_career_double_nothing(shared):
    files = [shared / f"data/otb/{name}.pgn.xz" for name in ("fischer", "careers/Fischer")]
    assert streaks.import_games(files).stored == 827
