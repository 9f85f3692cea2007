"""Random legal games, written in irregular layouts, against python-chess on the clean text."""

import io
import os
import random

import chess.pgn
import pytest
from samples import write_test_file

from streaks.readers.batch import GameBatch, ReadOptions
from streaks.readers.pgn import kernels, reader
from streaks.readers.sources import read_game_files

SEED_COUNT = int(os.environ.get("FUZZ_SEED_COUNT", 30))
NAMES = ["Novak, Ana", "O'Hara, B.", "Peña, José", "[Bot] 1-0", "Berg {GM}", "李 明", "a;b%c"]
COMMENTS = ["good", "[%clk 0:03:00]", "1-0 was near", '[White "X"]', "(", ";", "2. d4\n\n0-1", "½"]
BETWEEN_GAMES = ["\n\n", "\n", " ", "\n\n\n\n", "\nnull\n", "\n\n\ufeff", "\n; note {\n", "\n%x\n"]


def generate_game(rng, number):
    game = node = chess.pgn.Game()
    board = chess.Board()
    for _ in range(rng.choice([0, 1, 6, 30, 90])):
        if not (moves := list(board.legal_moves)):
            break
        move = rng.choice([m for m in moves if board.is_castling(m) or m.promotion] or moves)
        parent, node = node, node.add_variation(move)
        if rng.random() < 0.1:
            parent.add_variation(rng.choice(moves), comment=rng.choice(COMMENTS))
        if rng.random() < 0.1:
            node.comments, node.nags = [rng.choice(COMMENTS)], {rng.randint(1, 20)}
        board.push(move)
    game.headers["White"], game.headers["Black"] = rng.sample(NAMES, 2)
    game.headers["Round"] = str(number)
    game.headers["Result"] = rng.choice(["1-0", "0-1", "1/2-1/2", "*"])
    return game.accept(chess.pgn.StringExporter(columns=rng.choice([None, 40, 80])))


def read_with_python_chess(text):
    game = chess.pgn.read_game(io.StringIO(text))
    assert not game.errors
    tags = [game.headers[name] for name in ("White", "Black", "Round", "Result")]
    return (*tags, len(list(game.mainline_moves())))


def distort_layout(rng, text):
    header, movetext = text.split("\n\n", 1)
    header = header.replace("]\n", "]" + rng.choice(["\n", "\n", " ", "\n\n", "\t\n", ""]))
    return header + rng.choice(["\n\n", "\n", "\n\n\n", " "]) + movetext + rng.choice(BETWEEN_GAMES)


def read_with_tokenizer(content):
    files = read_game_files(write_test_file(content), ReadOptions())
    batch = GameBatch.concatenate([batch for file in files for batch in file.batches])
    table = batch.table
    results = [["0-1", "1/2-1/2", "1-0", "*"][outcome] for outcome in table.outcome]
    columns = table.players.tolist(), table.round.tolist(), results, table.ply_count.tolist()
    rows = [(*names, *rest, max(plies, 0)) for names, *rest, plies in zip(*columns, strict=True)]
    return rows, batch.is_unreadable.tolist()


@pytest.fixture(params=range(SEED_COUNT))
def rng(request, monkeypatch):
    rng = random.Random(request.param)
    monkeypatch.setattr(reader, "BLOCK_SIZE", rng.choice([300, 2000, 1 << 20]))
    monkeypatch.setattr(kernels, "MAX_INTERPRETED_BYTES", rng.choice([-1, 2**62]))
    return rng


def test_every_game_is_accounted_for(rng):
    games = [generate_game(rng, number) for number in range(1, 13)]
    expected = list(map(read_with_python_chess, games))
    texts = [distort_layout(rng, game) for game in games]
    line_end = rng.choice(["\n", "\r\n", "\r"])
    assert read_with_tokenizer("".join(texts).replace("\n", line_end)) == (expected, [False] * 12)

    # Cutting a span out of one game loses no other, and that game is still read or reported.
    index = rng.randrange(1, 11)
    start = rng.randrange(1, len(games[index]) - 1)
    stop = start + rng.choice([1, 5, 40])
    before, after = ("\n\n".join(part) + "\n\n" for part in (games[:index], games[index + 1 :]))
    damaged = games[index][:start] + games[index][stop:] + "\n\n"
    rows, _ = read_with_tokenizer(before + damaged + after)
    assert rows[:index] == expected[:index]
    assert rows[index - 11 :] == expected[index + 1 :]
    assert len(rows) >= 12
