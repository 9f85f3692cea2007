"""Invented games in each source's format. The player is always Player_One."""

import json
import time
from pathlib import Path

import streaks
from streaks.models.synthetic import PlayerProfile, generate_career

PLAYER = "Player_One"
JANUARY = 1_673_000_000  # 2023-01-06 UTC
DAY = 86_400
RESULTS = {"W": "1-0", "D": "1/2-1/2", "L": "0-1"}


def build_pgn(result="1-0", moves="1. e4 e5 2. Nf3 Nc6", **tags):
    roster = {
        "Event": "Open",
        "Site": "Town",
        "Date": "2020.05.01",
        "Round": "1",
        "White": PLAYER,
        "Black": "Rival",
    }
    tags = {**roster, "Result": result, "WhiteElo": "2000", "BlackElo": "1900", **tags}
    header = "".join(f'[{name} "{value}"]\n' for name, value in tags.items() if value is not None)
    return f"{header}\n{moves} {result}\n\n"


def build_event_pgn(result_string, **tags):
    return "".join(
        build_pgn(RESULTS[result_code], Round=number, **tags)
        for number, result_code in enumerate(result_string, 1)
    )


def build_chesscom_game(number, result_code="W", ended=None, **fields):
    ended = ended or JANUARY + 600 * number
    url = f"https://www.chess.com/game/live/{1000 + number}"
    white_code, black_code = {
        "W": ("win", "resigned"),
        "D": ("agreed", "agreed"),
        "L": ("timeout", "win"),
    }[result_code]
    day, clock = time.strftime("%Y.%m.%d %H:%M:%S", time.gmtime(ended)).split()
    tags = {
        "Event": "Live Chess",
        "Site": "Chess.com",
        "Date": day,
        "Round": "-",
        "TimeControl": "180",
    }
    return {
        "url": url,
        "uuid": f"uuid-{number}",
        "pgn": build_pgn(
            RESULTS[result_code],
            "1. e4 {[%clk 0:03:00]} 1... e5",
            **tags,
            EndDate=day,
            EndTime=clock,
            Link=url,
        ),
        "end_time": ended,
        "rated": True,
        "rules": "chess",
        "time_class": "blitz",
        "time_control": "180",
        "white": {"username": PLAYER, "rating": 2000, "result": white_code, "uuid": "one"},
        "black": {"username": "Rival", "rating": 1900, "result": black_code, "uuid": "two"},
        **fields,
    }


def build_lichess_game(number, result_code="W", **fields):
    created = 1000 * (JANUARY + 600 * number)
    sides = {"white": (PLAYER, 1600), "black": (f"Rival{number}", 1550)}
    return {
        "id": f"g{number:07}",
        "rated": True,
        "variant": "standard",
        "speed": "blitz",
        "perf": "blitz",
        "createdAt": created,
        "lastMoveAt": created + 300_000,
        "status": "draw" if result_code == "D" else "resign",
        "players": {
            c: {"user": {"name": n, "id": n.lower()}, "rating": r} for c, (n, r) in sides.items()
        },
        "clock": {"initial": 180, "increment": 2},
        **({} if result_code == "D" else {"winner": "white" if result_code == "W" else "black"}),
        **fields,
    }


def format_ndjson(games):
    return "".join(json.dumps(game) + "\n" for game in games)


def write_test_file(content, name="games.txt"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def import_text(content, players=PLAYER, **options):
    return streaks.import_games(write_test_file(content), players, **options)


def load_result_string(player=None):
    """A stored history's results, with | for a gap."""
    history = streaks.load(player)
    gap_indices = {gap.after_game for gap in history.gaps}
    symbols = ["LDW"[outcome] for outcome in history.outcome] + [""]
    return "".join(
        "|" * (index in gap_indices) + result_code for index, result_code in enumerate(symbols)
    )


def generate_history(game_count=1000, seed=1, **profile):
    games = generate_career(PlayerProfile(**profile), game_count, seed)
    return streaks.History.from_games("chess.com", PLAYER, games)


def edit_games(history, indices, **fields):
    """Return `history` with `fields` of `Game` replaced in the games at `indices`."""
    games = list(history.games)
    for index in indices:
        games[index] = games[index]._replace(**fields)
    return streaks.History.from_games(history.site, history.player, games)
