"""Bring a Lichess history up to date, storing games as they arrive.

Lichess selects games by the Unix millisecond at which they were created. The history's metadata has
`pending`, the ranges of such times that are not downloaded, the last of them open-ended; `stale`,
ranges to download again; and `in_play`, the creation times of unfinished games.
"""

import contextlib
import json
import time
from datetime import date

from streaks.clients.http import IncompleteResponseError
from streaks.clients.lichess import LichessClient
from streaks.core.dates import format_unix_time
from streaks.core.errors import ServiceError
from streaks.core.progress import Progress, logger
from streaks.data.game_table import SourcePriority
from streaks.data.gaps import FetchGap, GapKind
from streaks.data.timestamps import SECONDS_PER_DAY, get_day_start, parse_iso_timestamps
from streaks.ingest.merge import FetchedGame, merge_fetched_games
from streaks.readers.json.games import parse_service_game
from streaks.readers.json.lichess import IN_PLAY_STATUSES
from streaks.storage.database import Store
from streaks.storage.histories import HistoryKey

_DAY_MS = 1000 * SECONDS_PER_DAY
_MAX_TIMESTAMP_MS = 2**62
_LOOK_BACK_DAYS = (1, 30, 365, 100_000)
_SAVE_INTERVAL_SECONDS = 1.0
_MAX_STALLED_ATTEMPT_COUNT = 3
_SHORTFALL_KEY = "shortfall"

Ranges = list[list[int]]


def _subtract_range(ranges: Ranges, start: int, stop: int) -> Ranges:
    """
    >>> _subtract_range([[0, 10]], 2, 5)
    [[0, 2], [5, 10]]
    """
    pieces = (piece for a, b in ranges for piece in ([a, min(b, start)], [max(a, stop), b]))
    return [[a, b] for a, b in pieces if a < b] if start < stop else ranges


class LichessFetch:
    def __init__(self, store: Store, key: HistoryKey, progress: Progress) -> None:
        self.client = LichessClient(key.player)
        self._store, self._key, self._progress = store, key, progress
        self._pending: Ranges = store.metadata.get(key, "pending") or [[0, _MAX_TIMESTAMP_MS]]
        self._stale: Ranges = store.metadata.get(key, "stale") or []
        self._in_play: set[int] = set(store.metadata.get(key, "in_play") or [])
        with store.transaction(is_write=False):
            table, _ = store.games.load(key)
        self._known_ids = set(map(bytes.decode, table.id[table.has_address].tolist()))
        # A fetched game's `sequence` is its creation time. A daily game can end much later.
        is_live = table.pool.to_mask(lambda pool: pool.time_class != "daily")
        self._fetched = table[is_live & (table.priority == SourcePriority.FETCHED)]
        self._games: list[FetchedGame] = []
        self._gaps: list[FetchGap] = []
        self._closed_keys: list[str] = []
        self._is_up_to_date = False
        self._new_count = self._position = self._last_end_time = 0
        self._expected_count: int | None = None

    def run(self, since: date | None) -> None:
        name, listed_count = self.client.get_profile()
        self._key = self._key._replace(player=name)
        floor = max(1000 * get_day_start(since), 0) if since else 0
        if listed_count and not since:
            self._expected_count = listed_count - len(self._known_ids)
        resume_time = self._pending[-1][0]
        for start, stop in self._pending + self._stale:
            if stop > floor:
                self._download(max(start, floor), stop)
        if resume_time:
            self._look_back(resume_time, floor, listed_count)
        if listed_count is not None:
            self._record_shortfall(listed_count)

    def _look_back(self, stop: int, floor: int, listed_count: int | None) -> None:
        """A long game can end after later ones are stored. Look until the count is reached."""
        starts = [stop - days * _DAY_MS for days in _LOOK_BACK_DAYS]
        starts[0] = min([starts[0], *self._in_play])
        # With no count to compare with, look back a month.
        for start in starts if listed_count is not None else starts[:2]:
            if (start := max(start, floor)) < stop:
                self._download(start, stop)
                stop = start
            if listed_count is not None and len(self._known_ids) >= listed_count:
                break

    def _record_shortfall(self, listed_count: int) -> None:
        shortfall = listed_count - len(self._known_ids)
        if shortfall <= 0:
            # Every game is stored, so the skipped periods hold none that are missing.
            self._closed_keys.append(_SHORTFALL_KEY)
            self._save(0, self._pending[-1][0], keeps_stale=True)
        elif len(self._pending) == 1:
            reason = f"Lichess counts {listed_count:,} games, {shortfall:,} more than it sent"
            logger.warning("%s. The next fetch looks for them again.", reason)
            self._gaps.append(FetchGap(_SHORTFALL_KEY, reason, GapKind.SHORTFALL, 0))
            self._save(0, 0)

    def _download(self, start: int, stop: int) -> None:
        """The stream has no end marker, so it is requested again until it brings nothing new."""
        stalled_count, self._position = 0, start
        while True:
            position = self._position
            try:
                self._read_stream(start, stop)
            except IncompleteResponseError:
                stalled_count = 0 if self._position > position else stalled_count + 1
                if stalled_count == _MAX_STALLED_ATTEMPT_COUNT:
                    raise
            else:
                if self._position == position:
                    break
        self._is_up_to_date |= stop == _MAX_TIMESTAMP_MS
        self._save(start, position if stop == _MAX_TIMESTAMP_MS else stop)

    def _read_stream(self, start: int, stop: int) -> None:
        saved_at = time.monotonic()
        lines = self.client.stream_games(
            self._position, None if stop == _MAX_TIMESTAMP_MS else stop
        )
        try:
            with contextlib.closing(lines):
                for line in lines:
                    self._process_line(line)
                    total = self._expected_count and max(self._expected_count, self._new_count)
                    self._progress(self._new_count, total)
                    if time.monotonic() - saved_at > _SAVE_INTERVAL_SECONDS:
                        self._save(start, self._position)
                        saved_at = time.monotonic()
        finally:
            self._save(start, self._position)

    def _process_line(self, line: bytes) -> None:
        try:
            value = json.loads(line)
            created_at = int(value["createdAt"])
            created_text = format_unix_time(created_at // 1000)
        except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError) as error:
            raise ServiceError(
                "Lichess sent a line that is not a game. Run the command again to continue."
            ) from error
        self._position = max(self._position, created_at)
        self._in_play.discard(created_at)
        if value.get("status") in IN_PLAY_STATUSES:
            self._in_play.add(created_at)
            return
        _, game, cause = parse_service_game(value)
        names, gap_key = [game.player.lower(), game.opponent.lower()], f"created {created_at}"
        if cause or self._key.player.lower() not in names:
            cause = cause or f"{self._key.player} is on neither side"
            logger.warning("The game of %s cannot be used: %s.", created_text, cause)
            reason = f"a game cannot be used: {cause}"
            self._gaps.append(FetchGap(gap_key, reason, GapKind.MISSING, created_at // 1000))
        elif game.result is not None:
            self._games.append(FetchedGame(game, names.index(self._key.player.lower()), created_at))
            self._closed_keys.append(gap_key)
            self._new_count += game.id not in self._known_ids
            self._known_ids.add(game.id)

    def _save(self, start: int, stop: int, keeps_stale: bool = False) -> None:
        """Store what has arrived, and record that the range from `start` to `stop` is complete."""
        store, key = self._store, self._key
        if not self._games and not store.histories.contains(key):
            return
        pending = _subtract_range(self._pending, start, stop)
        stale = self._stale if keeps_stale else _subtract_range(self._stale, start, stop)
        end_times = [row.game.ended_at for row in self._games if row.game.time_class != "daily"]
        self._last_end_time = int(
            parse_iso_timestamps(end_times)[0].max(initial=self._last_end_time)
        )
        gaps = [self._build_pending_gap(*bounds) for bounds in pending]
        with store.transaction():
            merge_fetched_games(store, key, self._games)
            closed = self._closed_keys + [f"until {until}" for _, until in self._pending]
            store.gaps.update(
                key, closed, self._gaps + (gaps[:-1] if self._is_up_to_date else gaps)
            )
            store.metadata.set(key, "pending", pending)
            store.metadata.set(key, "stale", stale)
            store.metadata.set(key, "in_play", sorted(self._in_play))
        self._pending, self._stale = pending, stale
        self._games, self._gaps, self._closed_keys = [], [], []

    def _build_pending_gap(self, start: int, stop: int) -> FetchGap:
        """The gap begins when the last game that was created before it ended."""
        earlier_end_times = self._fetched.end_time[self._fetched.sequence <= start]
        start_time = int(earlier_end_times.max(initial=start // 1000))
        if stop == _MAX_TIMESTAMP_MS:
            end_time = max(start_time, self._last_end_time)
            reason = f"the download stopped at {format_unix_time(end_time)[:10]}"
            return FetchGap(f"until {stop}", reason, GapKind.SKIPPED, end_time)
        reason = f"games before {format_unix_time(stop // 1000)[:10]} are not downloaded"
        return FetchGap(f"until {stop}", reason, GapKind.SKIPPED, stop // 1000, start_time + 1)
