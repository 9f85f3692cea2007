"""Scan games' movetext for the main line and the result that ends it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from streaks.core.arrays import Int32Array, IntArray, UInt8Array
from streaks.data.game_table import UNKNOWN
from streaks.engines.compilation import Kernel, mark_inlined
from streaks.readers.pgn.kernels import PADDING, select_implementation

NO_ENDING = -2
HASHED_PLY_COUNT = 20  # `move_hash` covers the opening only, since databases truncate games

_NEWLINE, _SPACE, _SEMICOLON, _PERCENT, _ASTERISK, _SLASH, _EQUALS = b"\n ;%*/="
_OPEN_BRACE, _CLOSE_BRACE, _OPEN_PARENTHESIS, _CLOSE_PARENTHESIS = b"{}()"
_ZERO, _ONE, _TWO, _FIVE, _NINE, _PERIOD, _COMMA, _HYPHEN, _COLON, _LETTER_O = b"01259.,-:O"
_LOWER_CASE_BIT = 0x20
_HASH_BASE, _HASH_MODULUS = 131, 2**31 - 1

_PIECE, _PROMOTION, _FILE, _RANK, _CAPTURE, _WORD, _SEPARATOR = (1 << bit for bit in range(7))
_CLASS_MEMBERS = {
    _PIECE: b"KQRBN",
    _PROMOTION: b"QRBN",
    _FILE: b"abcdefgh",
    _RANK: b"12345678",
    _CAPTURE: b"x@",
    _WORD: bytes(filter(lambda byte: chr(byte).isalnum(), range(128))) + b"_/-",
    _SEPARATOR: b" \t\n\r\v\f\x85\xa0)}]",
}
_CLASSES = bytes(
    sum(flag for flag, members in _CLASS_MEMBERS.items() if byte in members) for byte in range(256)
)


@dataclass(frozen=True, eq=False)
class Movetext:
    """One row a game. `spans` index `data`, and `move_spans` index `moves`.

    `ending` is White's outcome, UNKNOWN for `*`, or NO_ENDING. `rest_starts` is where the text that
    follows the ending begins. `moves` has the main lines in lower case, a move to a line.
    """

    data: bytes
    spans: Int32Array
    moves: bytes
    move_spans: Int32Array
    ending: Int32Array
    rest_starts: Int32Array
    ply_count: Int32Array
    move_hash: Int32Array

    def __getitem__(self, rows: IntArray) -> "Movetext":
        columns = (c if isinstance(c, bytes) else c[rows] for c in vars(self).values())
        return Movetext(*columns)  # type: ignore[arg-type]

    def get_text(self, row: int) -> bytes:
        return self.data[self.spans[row, 0] : self.spans[row, 1]]

    def iterate_main_lines(self) -> Iterator[bytes]:
        return map(self.moves.__getitem__, map(slice, *self.move_spans.T.tolist()))


def scan_movetext(data: bytes, spans: Int32Array) -> Movetext:
    """`data` must end with PADDING. `spans` has one (start, stop) row for each game."""
    byte_count = int((spans[:, 1] - spans[:, 0]).sum())
    moves = np.empty(2 * byte_count + len(PADDING), np.uint8)
    results = np.empty((len(spans), 6), np.int32)
    results[:] = 0, 0, NO_ENDING, 0, 0, 0
    size = 0
    if byte_count:
        size = select_implementation(_scan_games, byte_count)(data, spans, moves, results)
    ending, rest_starts, ply_count, move_hash = results[:, 2:].T
    main_lines = moves[:size].tobytes()
    return Movetext(
        data, spans, main_lines, results[:, :2], ending, rest_starts, ply_count, move_hash
    )


def scan_movetext_cells(cells: Sequence[str]) -> Movetext:
    """Scan one text for each game."""
    texts = [cell.encode(errors="replace") for cell in cells]
    lengths = np.fromiter(map(len, texts), np.int32, len(texts))
    stops = np.cumsum(lengths + 1, dtype=np.int32) - 1
    return scan_movetext(b"\n".join(texts) + PADDING, np.column_stack([stops - lengths, stops]))


@Kernel
def _scan_games(data: bytes, spans: Int32Array, moves: UInt8Array, results: Int32Array) -> int:
    """Write each main line to `moves`, uint8 (capacity,), and return the size written.

    `spans` is int32 (games, 2). `results` is int32 (games, 6): the main line's start and stop in
    `moves`, the ending, the first non-blank index after it, the ply count and the move hash.
    """
    size = 0
    for game in range(len(spans)):
        start, stop = int(spans[game, 0]), int(spans[game, 1])
        results[game, 0] = size
        index, ending, depth, ply_count, move_hash, previous_stop = start, NO_ENDING, 0, 0, 0, -2
        while index < stop and ending == NO_ENDING:
            byte = data[index]
            token_stop = index + 1
            if byte == _SPACE or (_ZERO < byte <= _NINE and data[token_stop] == _PERIOD):
                while data[token_stop] == _PERIOD and byte != _SPACE:  # the end of a move number
                    token_stop += 1
            elif byte == _OPEN_BRACE:
                while token_stop < stop and data[token_stop] != _CLOSE_BRACE:
                    token_stop += 1
                token_stop = min(token_stop + 1, stop)
            elif byte == _SEMICOLON or (byte == _PERCENT and data[index - 1] == _NEWLINE):
                while token_stop < stop and data[token_stop] != _NEWLINE:
                    token_stop += 1
            elif byte == _OPEN_PARENTHESIS:
                depth += 1
            elif byte == _CLOSE_PARENTHESIS:
                depth = max(depth - 1, 0)
            elif depth == 0 and byte > _SPACE:
                move_stop = _match_move(data, index)
                if move_stop:
                    token_stop = move_stop
                    moves[size] = _NEWLINE
                    for position in range(index, move_stop):
                        size += 1
                        character = _LETTER_O if data[position] == _ZERO else data[position]
                        moves[size] = character | _LOWER_CASE_BIT * (character > ord("@"))
                    size += 1
                    # The two squares of long algebraic notation, as in e2-e4, are one ply.
                    if index != previous_stop + 1 or data[index - 1] != _HYPHEN:
                        ply_count += 1
                        if ply_count <= HASHED_PLY_COUNT:
                            suffix = 256 * int(moves[size - 2]) + int(moves[size - 1])
                            move_hash = (move_hash * _HASH_BASE + suffix) % _HASH_MODULUS
                    previous_stop = move_stop
                elif not _ONE < byte <= _NINE and (
                    index == start or _CLASSES[data[index - 1]] & _SEPARATOR
                ):
                    ending, token_stop = _match_ending(data, index)
            index = token_stop
        while index < stop and data[index] <= _SPACE:
            index += 1
        results[game, 1], results[game, 2], results[game, 3] = size, ending, index
        results[game, 4], results[game, 5] = ply_count, move_hash
    return size


@mark_inlined
def _match_move(data: bytes, index: int) -> int:
    """Return the end of the move in algebraic notation at `index`, or 0."""
    byte = data[index]
    if byte in (_LETTER_O, _ZERO):
        if data[index + 1] != _HYPHEN or data[index + 2] != byte:
            return 0
        return index + (5 if data[index + 3] == _HYPHEN and data[index + 4] == byte else 3)
    index += _CLASSES[byte] & _PIECE != 0
    square = index + (_CLASSES[data[index]] & _FILE != 0)
    square += _CLASSES[data[square]] & _RANK != 0
    square += _CLASSES[data[square]] & _CAPTURE != 0
    if not (_CLASSES[data[square]] & _FILE and _CLASSES[data[square + 1]] & _RANK):
        square = index
        if not (_CLASSES[data[square]] & _FILE and _CLASSES[data[square + 1]] & _RANK):
            return 0
    promotion = square + 2 + (data[square + 2] == _EQUALS)
    return promotion + 1 if _CLASSES[data[promotion]] & _PROMOTION else square + 2


@mark_inlined
def _match_ending(data: bytes, index: int) -> tuple[int, int]:
    """Return the ending at `index` and its end, or NO_ENDING and `index + 1`."""
    ending, stop = UNKNOWN, index + 1
    if data[index] != _ASTERISK:
        ending, stop = _match_score(data, index)
        dash = stop + (data[stop] == _SPACE)
        if data[dash] in (_HYPHEN, _COLON, 0x96):  # 0x96 is cp1252's en dash
            stop = dash + 1
        elif data[dash] == 0xE2 and data[dash + 1] == 0x80 and data[dash + 2] == 0x93:
            stop = dash + 3
        else:
            return NO_ENDING, index + 1
        black_score, stop = _match_score(data, stop + (data[stop] == _SPACE))
        if ending + black_score != 2:
            return NO_ENDING, index + 1
    return (NO_ENDING, index + 1) if _CLASSES[data[stop]] & _WORD else (ending, stop)


@mark_inlined
def _match_score(data: bytes, index: int) -> tuple[int, int]:
    """Return the score at `index` in half points, or NO_ENDING, and its end."""
    byte = data[index]
    if byte == _ONE:
        is_half = data[index + 1] == _SLASH and data[index + 2] == _TWO
        return (1, index + 3) if is_half else (2, index + 1)
    fraction = index + (byte in (_ZERO, 0xC2))
    if data[fraction] in (_PERIOD, _COMMA) and data[fraction + 1] == _FIVE:
        return 1, fraction + 2
    if data[fraction] == 0xBD:  # ½ in cp1252, or its second byte in UTF-8
        return 1, fraction + 1
    return (0 if byte == _ZERO else NO_ENDING), index + 1
