"""Read a PGN stream in blocks, as columns of tag values."""

import functools
import re
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO

import numpy as np

from streaks.core import limits
from streaks.core.arrays import BoolArray, Int32Array, IntArray
from streaks.core.errors import InputError
from streaks.data.categorical import Categorical, mark_changes
from streaks.readers.batch import UnparsedBatch
from streaks.readers.pgn.movetext import NO_ENDING, scan_movetext
from streaks.readers.pgn.tag_values import decode_tag_values
from streaks.readers.pgn.tokenizer import compute_tag_key, tokenize_pgn
from streaks.readers.tags.games import build_unparsed_batch

BLOCK_SIZE = 8 * limits.MIB

_CARRIED_GAME_COUNT = 2  # where a game ends can depend on the tags of the next one
_FAILED_DOWNLOAD = re.compile(
    rb'(?im)<html|<!doctype|\{\s*"(?:code|message|error)"|^\[(?:\w{0,5} ?$|event ")'
)
_COMMENT = re.compile(rb"\{[^}]*\}?|;.*|^%.*", re.MULTILINE)
_NUMBERED_MOVE = re.compile(rb"\d\. ?(?:[KQRBN]?[a-h]?x?[a-h][1-8]|O-O)")


def read_pgn(stream: IO[bytes], encoding: str | None) -> Iterator[UnparsedBatch]:
    unreadable_size, has_ending, has_entries = 0, False, False
    for block in _read_blocks(stream, encoding):
        unreadable_size = block.validate_sizes(unreadable_size)
        has_ending |= bool((block.movetext.ending[1:] != NO_ENDING).any())
        games, lines, errors = block.list_entries(must_end=block.is_last and has_ending)
        if len(games):
            has_entries = True
            get_tag = functools.partial(block.get_tag, games)
            yield build_unparsed_batch(get_tag, block.movetext[games], lines, errors)
    if not has_entries:
        raise InputError(
            "no games were found in it. Give PGN, JSON, or a table with the columns White, Black "
            "and Result; `columns` names other headers."
        )


def _read_blocks(stream: IO[bytes], encoding: str | None) -> Iterator["_Block"]:
    """The kernels release the GIL, so a worker scans one block while the caller parses another."""
    with ThreadPoolExecutor(1) as worker:
        pending: Future[_Block] | None = None
        is_last = False
        while not is_last:
            data = stream.read(BLOCK_SIZE)
            is_last = len(data) < BLOCK_SIZE
            if data.endswith(b"\r"):
                data += stream.read(1)
            previous = pending.result() if pending else None
            pending = worker.submit(_Block, previous, data, is_last, encoding)
            if previous:
                yield previous
        if pending:
            yield pending.result()


class _Block:
    """The games that are complete in `data`, after the rest of `previous`. Game 0 has no tags."""

    def __init__(self, previous: "_Block | None", data: bytes, is_last: bool, encoding: str | None):
        carry, self._first_line = previous._get_remainder() if previous else (b"", 1)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self.is_last, self._encoding = is_last, encoding
        self._tokens = tokens = tokenize_pgn(carry, data)
        game_count = len(tokens.text_starts)
        order = np.argsort(tokens.tag_keys, kind="stable")
        starts = np.flatnonzero(mark_changes(tokens.tag_keys[order]))
        keys = tokens.tag_keys[order[starts]].tolist()
        self._tags_by_key = dict(zip(keys, np.split(order, starts[1:]), strict=False))
        self._game_by_tag = np.repeat(np.arange(game_count), np.diff(tokens.first_tags))
        self._game_count = game_count if is_last else max(game_count - _CARRIED_GAME_COUNT, 0)
        self._newlines = np.flatnonzero(np.frombuffer(tokens.data, np.uint8) == ord("\n"))
        spans = np.column_stack([tokens.text_starts, tokens.game_starts[1:]])[: self._game_count]
        self.movetext = scan_movetext(tokens.data, spans)
        self._has_players = self._has_tag("white") & self._has_tag("black")

    def _get_remainder(self) -> tuple[bytes, int]:
        """Return the bytes of the games that may be incomplete, and their first line."""
        starts = self._tokens.game_starts
        start = starts[self._game_count]
        return self._tokens.data[start : starts[-1]], int(self.find_lines(start))

    def find_lines(self, offsets: Int32Array | IntArray) -> IntArray:
        return self._first_line + np.searchsorted(self._newlines, offsets)

    def validate_sizes(self, unreadable_size: int) -> int:
        """Refuse an oversized game, or an oversized run of tags and text that holds no game.

        Take the size of such a run before this block, and return its size at the block's end.
        """
        starts = self._tokens.game_starts
        is_game = self._has_players & (
            self._has_tag("result") | (self.movetext.ending != NO_ENDING)
        )
        games = np.flatnonzero(is_game)
        run_starts = np.append(-unreadable_size, starts[games + 1])
        run_sizes = np.append(starts[games], starts[self._game_count]) - run_starts
        for offsets, sizes in (starts[:-1], np.diff(starts)), (run_starts, run_sizes):
            if sizes.max() > limits.MAX_GAME_BYTES:
                line = self.find_lines(offsets)[sizes.argmax()]
                raise InputError(
                    f"a game or a run of tags near line {line:,} "
                    f"is over the limit of {limits.MAX_GAME_BYTES // limits.MIB} MiB. "
                    "Check that this is a PGN file."
                )
        return int(run_sizes[-1])

    def list_entries(self, must_end: bool) -> tuple[IntArray, IntArray, Categorical[str]]:
        """Return each entry's game, line and error. The remnant of a lost game has game 0."""
        games = np.arange(1, self._game_count)
        error_texts = ["no White tag or no Black tag", "", "the file is cut off inside this game"]
        error_codes = self._has_players[games].astype(np.int32)
        if must_end and len(games) and self._is_cut_off(games[-1]):
            error_codes[-1] = 2
        offsets, errors = self._tokens.game_starts[games], Categorical(error_codes, error_texts)
        if remnants := dict(self._find_remnants()):
            offsets = np.append(offsets, list(remnants))
            order = np.argsort(offsets)
            errors = Categorical.concatenate(
                [errors, Categorical.from_values([*remnants.values()])]
            )
            games = np.append(games, [0] * len(remnants))
            games, offsets, errors = games[order], offsets[order], errors[order]
        return games, self.find_lines(offsets), errors

    def get_tag(self, games: IntArray, name: str, rows: IntArray) -> Categorical[str]:
        """Return the tag `name` of `games[rows]`, or an empty text where it is absent."""
        if compute_tag_key(name) not in self._tags_by_key:
            return Categorical.from_constant("", len(rows))
        spans = self._find_value_spans(name).take(games[rows], axis=0)
        return decode_tag_values(self._tokens.values, spans, self._encoding)

    def _find_value_spans(self, name: str) -> Int32Array:
        tokens, key = self._tokens, compute_tag_key(name)
        spans = np.zeros((len(tokens.text_starts), 2), np.int32)
        tags = self._tags_by_key.get(key, slice(0))
        # Viewing each pair as one number makes the copy several times as fast.
        spans.view(np.int64)[self._game_by_tag[tags], 0] = tokens.value_spans.view(np.int64)[
            tags, 0
        ]
        return spans[: self._game_count]

    def _has_tag(self, name: str) -> BoolArray:
        return self._find_value_spans(name)[:, 0] > 0

    def _is_cut_off(self, game: int) -> bool:
        """An unclosed comment can hide an ending that is there."""
        text = self.movetext.get_text(game).rstrip()
        start, stop = self._find_value_spans("result")[game]
        has_hidden_ending = start < stop and text.endswith(self._tokens.values[start:stop])
        return self.movetext.ending[game] == NO_ENDING and not has_hidden_ending

    def _find_remnants(self) -> Iterator[tuple[int, str]]:
        """Yield the offset and description of each lost game or failed download between games."""
        movetext, data = self.movetext, self._tokens.data
        starts, stops = movetext.spans.T
        is_ended = movetext.ending != NO_ENDING
        is_ended[:1] = False
        rest_starts = np.where(is_ended, movetext.rest_starts, starts)
        for game in np.flatnonzero(rest_starts < stops).tolist():
            start, stop = int(rest_starts[game]), int(stops[game])
            rest = data[start:stop]
            if failure := _FAILED_DOWNLOAD.search(rest):
                yield start + failure.start(), "an error message or a cut-off tag replaces games"
            elif (is_ended[game] or game == 0) and _NUMBERED_MOVE.search(_COMMENT.sub(b" ", rest)):
                yield start, "moves with no tags"
