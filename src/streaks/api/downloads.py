"""`download`."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from streaks.clients import chesscom, lichess
from streaks.clients.http import ServiceBlockedError, ServiceConnectionError
from streaks.clients.tournaments import Address, TournamentClient, parse_address
from streaks.core.errors import InputError, ServiceError
from streaks.core.options import OnlineSite
from streaks.core.progress import Progress, ignore_progress
from streaks.ingest.tournaments.chesscom import download_chesscom
from streaks.ingest.tournaments.lichess import download_lichess
from streaks.ingest.tournaments.pgn_text import (
    MISSING_ROUNDS_TAG,
    PgnGame,
    Snapshot,
    format_snapshot,
    read_missing_rounds,
    split_games,
)
from streaks.readers.archives import StrPath, wrap_read_errors
from streaks.rendering.files import create_directory, write_file

DownloadStatus = Literal["complete", "skipped", "incomplete", "failed"]


class Downloaded(NamedTuple):
    """One tournament. `path` is None, and `status` is "failed", if there is no file.

    `problem` says why a file is incomplete or absent.
    """

    id: str
    status: DownloadStatus
    path: Path | None
    games: int
    missing_rounds: tuple[int, ...] = ()
    problem: str = ""


def download(
    addresses: str | Iterable[str], output: StrPath = ".", *, progress: Progress = ignore_progress
) -> list[Downloaded]:
    """Write each tournament as one PGN file in `output`, and complete those that are there.

    A tournament that fails does not raise, and does not stop the others: see its `status`.
    """
    texts = [addresses] if isinstance(addresses, str) else addresses
    parsed = list(dict.fromkeys(map(parse_address, texts)))
    create_directory(Path(output))
    refusals: dict[OnlineSite, ServiceError] = {}
    return [
        _download_file(address, Path(output, address.file_name), refusals, progress)
        for address in parsed
    ]


def _download_file(
    address: Address, path: Path, refusals: dict[OnlineSite, ServiceError], progress: Progress
) -> Downloaded:
    """Make no request of a site in `refusals`, and add one that refuses or cannot be reached."""
    saved = _read_saved_games(path)
    is_incomplete = any(MISSING_ROUNDS_TAG in game.tags for game in saved)
    if saved and not is_incomplete and not any(game.is_unfinished for game in saved):
        return Downloaded(address.id, "skipped", path, len(saved))
    latest = Snapshot(saved, missing_rounds=tuple(sorted(read_missing_rounds(saved))))
    try:
        if address.site in refusals:
            raise refusals[address.site]
        for snapshot in _download_snapshots(address, saved, progress):
            if len(snapshot.games) < len(saved):
                raise ServiceError("The site sent fewer games than the file has, so it was kept.")
            if (latest := snapshot).games:
                write_file(path, format_snapshot(snapshot).encode(errors="replace"))
    except ServiceError as error:
        if isinstance(error, ServiceBlockedError | ServiceConnectionError):
            refusals[address.site] = error
        latest = latest._replace(problem=str(error))
    games, _, _, missing_rounds, problem = latest
    if not games:
        return Downloaded(address.id, "failed", None, 0, missing_rounds, problem)
    status: DownloadStatus = "incomplete" if problem else "complete"
    return Downloaded(address.id, status, path, len(games), missing_rounds, problem)


def _read_saved_games(path: Path) -> list[PgnGame]:
    with wrap_read_errors(str(path)):
        text = path.read_text("utf-8", "replace") if path.exists() else ""
        games = split_games(text)
        if text.strip() and not games:
            raise InputError("it is not a PGN file, and is not replaced. Move it, or set `output`.")
    return games


def _download_snapshots(
    address: Address, saved: list[PgnGame], progress: Progress
) -> Iterator[Snapshot]:
    is_chesscom = address.site == "chess.com"
    with contextlib.closing((chesscom if is_chesscom else lichess).create_http_client()) as http:
        client = TournamentClient(http, address)
        if is_chesscom:
            yield from download_chesscom(client, saved, progress)
        else:
            yield download_lichess(client)
