"""Loopback servers that behave as chess.com and Lichess do, faults included."""

import contextlib
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from samples import PLAYER

UNCOUNTED_STATUSES = ("created", "started", "aborted")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        with contextlib.suppress(ConnectionError):
            if "python-requests" in self.headers.get("User-Agent", "python-requests"):
                return self.send_reply(403, b"<html>Blocked</html>")
            for part, faults in self.server.faults.items():
                if part in self.path and faults:
                    return self.send_reply(*faults.pop(0))
            self.server.handle_request(self)
        return None

    def send_reply(self, status, body, headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = "Content-Length" in (headers or {})

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`faults` maps a part of a path to the replies that it gets before the right one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.faults, self.player = [], {}, PLAYER
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *_):
        pass

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Chesscom(Server):
    def __init__(self, months):
        super().__init__()
        self.months = months

    def handle_request(self, request):
        _, _, name, _, *rest = request.path.split("/")
        if name != self.player.lower():
            return request.send_reply(404, {"code": 0, "message": f'User "{name}" not found.'})
        if rest == ["archives"]:
            urls = [
                f"{self.url}/player/{name}/games/{month.replace('-', '/')}" for month in self.months
            ]
            return request.send_reply(200, {"archives": urls})
        body = json.dumps({"games": self.months["-".join(rest)]}).encode()
        etag = f'W/"{hashlib.sha1(body).hexdigest()}"'
        is_same = request.headers.get("If-None-Match") == etag
        return request.send_reply(304 if is_same else 200, b"" if is_same else body, {"ETag": etag})


class Lichess(Server):
    """Each of `truncation_counts` ends one stream after that many games, mid-line or silently."""

    def __init__(self, games):
        super().__init__()
        self.games, self.truncation_counts, self.is_abrupt, self.sent, self.pause = (
            games,
            [],
            True,
            0,
            0,
        )
        self.withheld_count = 0

    def handle_request(self, request):
        url = urlsplit(request.path)
        query = dict(parse_qsl(url.query))
        if url.path.rpartition("/")[2].lower() != self.player.lower():
            return request.send_reply(404, {"error": "Not found"})
        if url.path.startswith("/api/user/"):
            game_count = sum(game["status"] not in UNCOUNTED_STATUSES for game in self.games)
            counts = {"all": game_count + self.withheld_count}
            return request.send_reply(200, {"username": self.player, "count": counts})
        if request.headers["Accept"] != "application/x-ndjson":
            return request.send_reply(200, b'[Event "Rated Blitz game"]\n')
        if query.keys() - {"since", "until", "sort", "max", "moves", "ongoing"}:
            return request.send_reply(400, {"error": "this would use the search index"})
        since, until = int(query.get("since", 0)), int(query.get("until", 2**62))
        games = [game for game in self.games if since <= game["createdAt"] < until]
        if query.get("ongoing") != "true":
            games = [game for game in games if game["status"] not in UNCOUNTED_STATUSES]
        games.sort(key=lambda game: game["createdAt"], reverse=query.get("sort") != "dateAsc")
        truncation_count = self.truncation_counts.pop(0) if self.truncation_counts else None
        request.send_response(200)
        request.send_header("Transfer-Encoding", "chunked")
        request.end_headers()
        for game in games[:truncation_count]:
            line = json.dumps(game).encode() + b"\n"
            request.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
            self.sent += 1
            time.sleep(self.pause)
        request.close_connection = truncation_count is not None and self.is_abrupt
        return request.wfile.write(b'40\r\n{"id":"g' if request.close_connection else b"0\r\n\r\n")
