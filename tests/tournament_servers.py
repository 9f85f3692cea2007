"""Loopback servers for tournaments, which behave as chess.com and Lichess do."""

from urllib.parse import urlsplit

from fields import format_trf
from servers import Server

SLUG = "-invented-march-swiss-1234567"
NAMES = ["Anna", "Boris", "Chen", "Dara"]
ROUNDS = [[(0, 2), (3, 1)], [(1, 0), (2, 3)], [(0, 3), (1, 2)]]
MOVES = "1. e4 {[%clk 0:03:00]} 1... e5 2. Qh5 Ke7 3. Qxe5# 1-0"


def format_pgn(pair, moves=MOVES, **tags):
    white, black = (NAMES[player] for player in pair)
    tags = {
        "White": white,
        "Black": black,
        "Result": "1-0",
        "WhiteElo": 2500,
        "BlackElo": 2400,
    } | tags
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves}\n\n\n"


class DocumentServer(Server):
    """Answers each path in `documents`, and 404 to any other."""

    def __init__(self, documents):
        super().__init__()
        self.documents = documents

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def handle_request(self, request):
        document = self.documents.get(urlsplit(request.path).path)
        if document is None:
            return request.send_reply(404, {"code": 0, "message": "Not found"})
        return request.send_reply(200, document.encode() if isinstance(document, str) else document)


def build_chesscom_documents():
    # Nothing listens at the listed URLs' scheme, so a client that followed one would fail.
    path, base = f"/tournament/{SLUG}", f"unused://api/pub/tournament/{SLUG}"
    documents = {
        path: {
            "name": 'Invented "March" Swiss',
            "status": "finished",
            "settings": {"type": "swiss", "total_rounds": 3},
            "rounds": [f"{base}/{number}" for number in (1, 2, 3)],
        }
    }
    for number, pairs in enumerate(ROUNDS, 1):
        games = []
        for pair in pairs:
            tags = {"Event": "Live Chess", "Site": "Chess.com", "Date": "2024.03.05", "Round": "-"}
            link = "https://www.chess.com/game/live/12345678-880d-11f0-a02e-a0369feff220"
            games.append(
                {
                    "url": f"https://www.chess.com/game/live/{number}{pair[0]}",
                    "pgn": format_pgn(pair, **tags, Link=link),
                    "end_time": 1_709_650_000 + 600 * number,
                    "time_control": "300",
                    "white": {"username": NAMES[pair[0]], "rating": 2500, "result": "win"},
                    "black": {"username": NAMES[pair[1]], "rating": 2400, "result": "checkmated"},
                }
            )
        documents[f"{path}/{number}"] = {"groups": [f"{base}/{number}/1"]}
        documents[f"{path}/{number}/1"] = {"games": games}
    return documents


def list_lichess_games():
    return [
        format_pgn(
            pair,
            Event="Invented",
            Site=f"https://lichess.org/Game00{number}{pair[0]}",
            UTCDate="2024.03.05",
        )
        for number, pairs in enumerate(ROUNDS)
        for pair in pairs
    ]


def build_lichess_documents():
    games, cells = list_lichess_games(), [[] for _ in NAMES]
    for white, black in (pair for pairs in ROUNDS for pair in pairs):
        cells[white].append(f"{black + 1} w 1")
        cells[black].append(f"{white + 1} b 0")
    chapters = [
        format_pgn(
            pair,
            Event=f"Board {pair[0]}",
            StudyName=f"Round {number}",
            BroadcastName="Invented Masters",
        )
        for number, pairs in enumerate(ROUNDS, 1)
        for pair in pairs
    ]
    return {
        "/api/tournament/Arena001": {"isFinished": True},
        "/api/tournament/Arena001/games": "".join(games[::-1]),
        "/api/swiss/Swiss001": {"status": "finished", "round": 3, "nbRounds": 5},
        "/api/swiss/Swiss001/games": "".join(games),
        "/swiss/Swiss001.trf": format_trf(
            [(name.lower(), "", row) for name, row in zip(NAMES, cells, strict=True)]
        ),
        "/api/broadcast/Tour0001.pgn": "".join(chapters),
        "/api/broadcast/round/Round002.pgn": "".join(chapters[2:4]),
    }
