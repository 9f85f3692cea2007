"""Bring a chess.com history up to date, in one transaction for each month."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date, datetime, timedelta
from http import HTTPStatus
from typing import Any, Literal, TypedDict

from streaks.clients.chesscom import ChesscomClient
from streaks.clients.http import HttpResponse, ServiceBlockedError, ServiceConnectionError
from streaks.core.errors import ServiceError
from streaks.core.progress import Progress, logger
from streaks.core.text import format_count
from streaks.data.game import Game
from streaks.data.game_table import COLOR_NAMES
from streaks.data.gaps import FetchGap, GapKind
from streaks.data.timestamps import SECONDS_PER_DAY, get_day_start, parse_iso_timestamps
from streaks.ingest.merge import FetchedGame, merge_fetched_games
from streaks.readers.json.games import parse_service_game
from streaks.storage.database import Store
from streaks.storage.histories import HistoryKey

_LATE_ARRIVAL_SECONDS = 31 * SECONDS_PER_DAY
_RECENT_MONTH_COUNT = 2
_MAX_LISTED_MONTH_COUNT = 6


class _MonthState(TypedDict):
    """Stored as metadata. A stale month is requested again, and one that is gone never is."""

    requested_at: float
    etag: str
    status: Literal["stored", "stale", "gone"]


_NEVER_REQUESTED = _MonthState(requested_at=0, etag="", status="stale")


def _get_start_time(month: str) -> int:
    """Months begin at midnight in California, which is 08:00 UTC at the latest."""
    return int(datetime.fromisoformat(f"{month}-01T08:00Z").timestamp())


def _get_end_time(month: str) -> int:
    """Return the month's last second, if it ends at 07:00 UTC, which is the earliest."""
    next_month = datetime.fromisoformat(f"{month}-28T07:00Z") + timedelta(days=4)
    return int(next_month.replace(day=1).timestamp()) - 1


class ChesscomFetch:
    def __init__(self, store: Store, key: HistoryKey, progress: Progress) -> None:
        self.client = ChesscomClient(key.player)
        self._store, self._key, self._progress = store, key, progress
        self._uuid = store.metadata.get(key, "uuid")
        self._states: dict[str, _MonthState] = store.metadata.get(key, "months") or {}
        self._fetched_times = store.games.list_fetched_times(key)
        self._failures: dict[str, ServiceError] = {}
        # These wait until the history has a game, so that a failed fetch creates no empty one.
        self._unsaved_gaps: dict[str, FetchGap] = {}
        self._unsaved_states: dict[str, _MonthState] = {}

    def run(self, since: date | None) -> None:
        listed = self.client.list_months()
        start_time = get_day_start(since) if since else 0
        requested = [
            month
            for month in listed
            if _get_end_time(month) + 3600 >= start_time
            and self._needs_request(month, month in listed[-_RECENT_MONTH_COUNT:])
        ]
        if not requested:
            return
        # Gaps go in first, so that an interrupted fetch leaves no streak across what it missed.
        known_gaps = {gap.key for gap in self._store.gaps.load(self._key)}
        for month in listed:
            if month not in known_gaps and self._get_state(month)["status"] != "gone":
                self._add_gap(month, "is not fully downloaded", GapKind.SKIPPED)
        self._commit([], [], [])

        # A worker stores one month while the next downloads. Requests never overlap.
        with ThreadPoolExecutor(1) as worker:
            previous: Future[None] | None = None
            for index, month in enumerate(requested):
                self._progress(index, len(requested))
                response = self._download(month)
                if previous:
                    previous.result()
                previous = worker.submit(self._store_month, month, response)
            if previous:
                previous.result()
        self._progress(len(requested), len(requested))
        if self._failures:
            months = list(self._failures)
            if len(months) > _MAX_LISTED_MONTH_COUNT:
                months = [f"{len(months)} months from {months[0]} to {months[-1]}"]
            cause = next(iter(self._failures.values()))
            raise ServiceError(
                f"{', '.join(months)} could not be downloaded: {cause} "
                "Any other months are stored, and the next fetch continues from there."
            )

    def _get_state(self, month: str) -> _MonthState:
        return self._states.get(month, _NEVER_REQUESTED)

    def _needs_request(self, month: str, is_recent: bool) -> bool:
        state = self._get_state(month)
        may_grow = is_recent or state["requested_at"] < _get_end_time(month) + _LATE_ARRIVAL_SECONDS
        return state["status"] == "stale" or (state["status"] == "stored" and may_grow)

    def _download(self, month: str) -> HttpResponse | ServiceError:
        try:
            response = self.client.get_month(month, self._get_state(month)["etag"])
        except ServiceConnectionError:
            raise
        except ServiceError as error:
            return error
        if response.status != HTTPStatus.OK and isinstance(
            response.build_error(), ServiceBlockedError
        ):
            raise ServiceBlockedError(f"The fetch stopped at {month}: {response.build_error()}")
        return response

    def _store_month(self, month: str, response: HttpResponse | ServiceError) -> None:
        state = self._get_state(month)
        try:
            if isinstance(response, ServiceError):
                raise response
            if response.status == HTTPStatus.NOT_MODIFIED and state["etag"]:
                self._set_state(month, state["etag"], "stored")
                return self._commit([], [month], [])
            if response.status == HTTPStatus.GONE:
                raise ServiceError("chess.com no longer serves it.")
            values = response.parse_json("games", list)
            games, gaps = self._parse_games(month, values)
            if len(gaps) == len(values):
                cause = gaps[0].reason if gaps else "chess.com lists it, but sent no games"
                raise ServiceError(f"{cause}.")
        except ServiceError as error:
            return self._record_failure(month, response, error)
        if gaps:
            game_count = format_count(len(gaps), "game")
            logger.warning("%s: %s cannot be used. No streak will cross there.", month, game_count)
        self._set_state(month, "" if gaps else response.etag, "stale" if gaps else "stored")
        closed = [gap.key for gap in self._store.gaps.load(self._key) if gap.key.startswith(month)]
        return self._commit(games, [month, *closed], gaps)

    def _record_failure(
        self, month: str, response: HttpResponse | ServiceError, error: ServiceError
    ) -> None:
        self._failures[month] = error
        is_gone = isinstance(response, HttpResponse) and response.status == HTTPStatus.GONE
        reason = "is no longer served" if is_gone else "is not fully downloaded"
        self._add_gap(month, reason, GapKind.MISSING)
        if is_gone:
            self._set_state(month, "", "gone")
        self._commit([], [], [])

    def _add_gap(self, month: str, reason: str, kind: GapKind) -> None:
        """Add none if the month has games that were downloaded after it ended."""
        start_time, end_time = _get_start_time(month), _get_end_time(month)
        requested_at = self._get_state(month)["requested_at"]
        # A month's games are filed by Pacific time, within an hour of these bounds.
        low, high = self._fetched_times.searchsorted([start_time - 3600, end_time + 3600])
        has_games = requested_at and low < high
        if not (has_games and requested_at > end_time):
            gap = FetchGap(
                month, f"{month} {reason}", kind, end_time, None if has_games else start_time
            )
            self._unsaved_gaps[month] = gap

    def _set_state(self, month: str, etag: str, status: Literal["stored", "stale", "gone"]) -> None:
        state = _MonthState(requested_at=time.time(), etag=etag, status=status)
        self._unsaved_states[month] = state

    def _commit(self, games: list[FetchedGame], closed: list[str], gaps: list[FetchGap]) -> None:
        store, key = self._store, self._key
        for gap_key in closed:
            self._unsaved_gaps.pop(gap_key, None)
        self._unsaved_gaps |= {gap.key: gap for gap in gaps}
        with store.transaction():
            if not games and not store.histories.contains(key):
                return
            if games or closed:
                merge_fetched_games(store, key, games)
            if games:
                store.histories.update_display_name(key)
            store.gaps.update(key, closed, self._unsaved_gaps.values())
            states = (store.metadata.get(key, "months") or {}) | self._unsaved_states
            store.metadata.set(key, "months", states)
            store.metadata.set(key, "uuid", self._uuid)
        self._unsaved_gaps, self._unsaved_states = {}, {}

    def _parse_games(
        self, month: str, values: list[Any]
    ) -> tuple[list[FetchedGame], list[FetchGap]]:
        """Return the player's finished games, and a gap for each one that cannot be used."""
        parsed = list(map(parse_service_game, values))
        # A renamed account keeps its uuid, which tells its side in games under the old name.
        for value, (site, game, _) in zip(values, parsed, strict=True):
            for color, name in zip(COLOR_NAMES, (game.player, game.opponent), strict=True):
                if site == "chess.com" and name.lower() == self._key.player.lower():
                    self._key = self._key._replace(player=name)
                    self._uuid = value[color].get("uuid") or self._uuid
        games, gaps, ended_at = [], [], ""
        for index, (value, (site, game, error)) in enumerate(zip(values, parsed, strict=True)):
            ended_at = game.ended_at or ended_at
            side = self._find_side(value, game) if site == "chess.com" else None
            if side is None:
                reason = error or f"{self._key.player} is on neither side"
                end_time = (
                    parse_iso_timestamps([ended_at])[0][0] if ended_at else _get_start_time(month)
                )
                reason = f"a game of {month} cannot be used: {reason}"
                gaps.append(FetchGap(f"{month}#{index}", reason, GapKind.MISSING, int(end_time)))
            elif game.result is not None:
                games.append(FetchedGame(game, side, index))
        return games, gaps

    def _find_side(self, value: Any, game: Game) -> int | None:
        for side, name in enumerate((game.player, game.opponent)):
            has_uuid = self._uuid and value[COLOR_NAMES[side]].get("uuid") == self._uuid
            if name.lower() == self._key.player.lower() or has_uuid:
                return side
        return None
