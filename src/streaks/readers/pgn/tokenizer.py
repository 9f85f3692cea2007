"""Split PGN bytes into games and tags, so that every game is accounted for.

python-chess loses or merges games silently when blank lines or braces are misplaced. Here a game
begins wherever tags do, whatever surrounds them.
"""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import Int32Array, IntArray, UInt8Array
from streaks.engines.compilation import Kernel, mark_inlined
from streaks.readers.pgn.kernels import PADDING, select_implementation

_NEWLINE, _TAB, _SPACE, _QUOTE, _PERCENT, _SEMICOLON = b'\n\t "%;'
_OPEN_BRACKET, _CLOSE_BRACKET, _OPEN_BRACE, _CLOSE_BRACE = b"[]{}"
_BYTE_ORDER_MARK_START = 0xEF
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_+#=:-"
# For each byte, its lower-case form if a tag name may contain it, and otherwise 0.
_NAME_BYTES = bytes(
    ord(char) if char in _NAME_CHARACTERS else 0
    for char in bytes(range(256)).lower().decode("latin-1")
)
_ENDS_MOVES = bytes(byte in b"\n[{" for byte in range(256))
_ENDS_PLAIN_COMMENT = bytes(byte in b'\n"{}' for byte in range(256))
_KEY_BASE, _KEY_MASK = 131, 2**55 - 1
_MAX_INNER_QUOTE_COUNT = 9
_MIN_TAG_SIZE = len('[a""]')


def compute_tag_key(name: str) -> int:
    """Return the integer by which `tokenize_pgn` identifies the lower-case tag `name`."""
    key = 0
    for byte in name.encode():
        key = (key * _KEY_BASE + byte) & _KEY_MASK
    return key


# A game has each of these tags once, so a repeat starts the next game.
_ROSTER_KEYS = tuple(
    map(compute_tag_key, ["event", "white", "black", "result", "site", "date", "round"])
)
_EVENT_BIT, _BOTH_PLAYER_BITS = 0b001, 0b110


class Tokens(NamedTuple):
    """Byte offsets into `data`. Game 0 has no tags: it is the text before the first one.

    Game `g` starts at `game_starts[g]`, has the tags from `first_tags[g]` up to the next game's,
    and its text runs from `text_starts[g]` to the next game. The first two have a final sentinel.
    `value_spans` index `values`, a compact copy that fits the processor's cache. None starts at 0.
    """

    data: bytes
    game_starts: Int32Array
    first_tags: Int32Array
    text_starts: Int32Array
    tag_keys: IntArray
    values: bytes
    value_spans: Int32Array


def tokenize_pgn(*parts: bytes) -> Tokens:
    """Tokenize the concatenation of `parts`, which must have LF line ends."""
    size, data = sum(map(len, parts)), b"".join([*parts, PADDING])
    capacity = size // _MIN_TAG_SIZE + 2
    games, value_spans = np.empty((capacity, 3), np.int32), np.empty((capacity, 2), np.int32)
    tag_keys, values = np.empty(capacity, np.int64), np.empty(size + 1, np.uint8)
    split = select_implementation(_split_games, size)
    game_count, tag_count, values_size = split(data, size, games, tag_keys, values, value_spans)
    games[game_count] = size, tag_count, size
    game_starts, first_tags, text_starts = games[: game_count + 1].T.copy()
    text_starts = np.minimum(text_starts[:-1], game_starts[1:])
    return Tokens(
        data,
        game_starts,
        first_tags,
        text_starts,
        tag_keys[:tag_count],
        values[:values_size].tobytes(),
        value_spans[:tag_count],
    )


@Kernel
def _split_games(
    data: bytes,
    size: int,
    games: Int32Array,
    tag_keys: IntArray,
    values: UInt8Array,
    value_spans: Int32Array,
) -> tuple[int, int, int]:
    """Fill the output arrays from `data[:size]`, and return how many games, tags and bytes.

    `games` is int32 (capacity, 3): start, first tag and text start, which is `size` if there is no
    text. `tag_keys` is int64 (capacity,), `values` uint8 and `value_spans` int32 (capacity, 2).
    """
    games[0, 0], games[0, 1], games[0, 2] = 0, 0, size
    index = game = tag_count = newline_count = 0
    roster = roster_before_event = event_start = event_tag = 0
    values_size = 1
    in_text = in_comment = in_broken_tag = False
    while index < size:
        byte = data[index]
        if in_text and not in_comment and data[index - 1] != _NEWLINE:
            index = _skip_plain_movetext(data, index)
            byte = data[index]
        if byte == _OPEN_BRACKET and data[index + 1] != _PERCENT:
            tag_stop, key, value_start, value_stop = _match_tag(data, index)
            comment_end = _find_comment_end(data, index, size) if tag_stop and in_comment else 0
            if comment_end:
                index = comment_end
                continue
            if tag_stop:
                bit = _get_roster_bit(key)
                is_new_game = in_text or game == 0 or roster & bit != 0
                is_new_game |= bit == _EVENT_BIT and (newline_count > 1 or in_broken_tag)
                if is_new_game and not in_text and roster_before_event & bit:
                    # Stray tags preceded the Event tag, at which this game began.
                    game += 1
                    games[game, 0], games[game, 1], games[game, 2] = event_start, event_tag, size
                    roster, roster_before_event = roster & ~roster_before_event, 0
                elif is_new_game:
                    game += 1
                    games[game, 0], games[game, 1], games[game, 2] = index, tag_count, size
                    roster = roster_before_event = 0
                if bit == _EVENT_BIT:
                    roster_before_event, event_start, event_tag = roster, index, tag_count
                roster |= bit
                tag_keys[tag_count] = key
                value_spans[tag_count, 0] = values_size
                for position in range(value_start, value_stop):
                    values[values_size] = data[position]
                    values_size += 1
                value_spans[tag_count, 1] = values_size
                tag_count += 1
                index, newline_count = tag_stop, 0
                in_text = in_comment = in_broken_tag = False
                continue
            in_broken_tag |= not in_text

        is_remark = byte in (_PERCENT, _SEMICOLON)
        remark_end = _find_remark_end(data, index, in_text) if is_remark else 0
        if byte == _NEWLINE:
            newline_count += 1
            in_broken_tag = False
        elif remark_end:
            index = remark_end - 1
        elif not in_text:
            if byte == _BYTE_ORDER_MARK_START:
                index += 2
            elif byte > _SPACE and not in_broken_tag:
                in_broken_tag = _is_tag_tail(data, index)
                if not in_broken_tag:
                    in_text, in_comment = True, byte == _OPEN_BRACE
                    games[game, 2] = index
        elif byte in (_OPEN_BRACE, _CLOSE_BRACE):
            in_comment = byte == _OPEN_BRACE
        index += 1
    return game + 1, tag_count, values_size


@mark_inlined
def _skip_plain_movetext(data: bytes, index: int) -> int:
    """Skip moves, and comments that close on their line and can hold no tag."""
    while True:
        while not _ENDS_MOVES[data[index]]:
            index += 1
        if data[index] != _OPEN_BRACE:
            return index
        stop = index + 1
        while not _ENDS_PLAIN_COMMENT[data[stop]]:
            stop += 1
        if data[stop] != _CLOSE_BRACE:
            return index
        index = stop + 1


@mark_inlined
def _skip_blanks(data: bytes, index: int) -> int:
    while data[index] == _SPACE or data[index] == _TAB:
        index += 1
    return index


@mark_inlined
def _match_tag(data: bytes, index: int) -> tuple[int, int, int, int]:
    """Return the end, key and value span of the tag whose `[` is at `index`, or zeros."""
    index, key = _skip_blanks(data, index + 1), 0
    while _NAME_BYTES[data[index]]:
        key = (key * _KEY_BASE + _NAME_BYTES[data[index]]) & _KEY_MASK
        index += 1
    index = _skip_blanks(data, index)
    if key == 0 or data[index] != _QUOTE:
        return 0, 0, 0, 0
    value_start = index + 1
    # People leave inner quotes unescaped, so only a quote before `]` ends the value.
    for _ in range(_MAX_INNER_QUOTE_COUNT + 1):
        index += 1
        while data[index] != _QUOTE and data[index] != _NEWLINE:
            index += 1
        if data[index] == _NEWLINE:
            break
        bracket = _skip_blanks(data, index + 1)
        if data[bracket] == _CLOSE_BRACKET:
            return bracket + 1, key, value_start, index
        if index >= value_start + 7 and data[index - 7] == _OPEN_BRACKET:
            break  # This tag is cut off, and the next game's `[Event "` follows it.
    return 0, 0, 0, 0


@mark_inlined
def _get_roster_bit(key: int) -> int:
    bit = 1
    for roster_key in _ROSTER_KEYS:
        if key == roster_key:
            return bit
        bit *= 2
    return 0


@mark_inlined
def _find_comment_end(data: bytes, index: int, size: int) -> int:
    """Return the index of the `}` that closes an open comment, or 0 if a game begins first."""
    roster = 0
    while index < size and data[index] != _OPEN_BRACE:
        if data[index] == _CLOSE_BRACE:
            return index
        if data[index] == _OPEN_BRACKET:
            roster |= _get_roster_bit(_match_tag(data, index)[1])
            if roster & _BOTH_PLAYER_BITS == _BOTH_PLAYER_BITS:
                break
        index += 1
    return 0


@mark_inlined
def _find_remark_end(data: bytes, index: int, in_text: bool) -> int:
    """Return the end of the remark line at `index`, or 0. A line that closes a comment is none."""
    if in_text and data[index - 1] != _NEWLINE:
        return 0
    while data[index] != _NEWLINE:
        if in_text and data[index] == _CLOSE_BRACE:
            return 0
        index += 1
    return index


@mark_inlined
def _is_tag_tail(data: bytes, index: int) -> bool:
    """Return whether the line from `index` is the second half of a tag with a line break in it."""
    while data[index] not in (_NEWLINE, _OPEN_BRACE, _OPEN_BRACKET):
        if data[index] == _QUOTE and data[index + 1] == _CLOSE_BRACKET:
            return True
        index += 1
    return False
