"""Convert the spans of one tag's values to a Categorical, decoding each distinct value once."""

import re

import numpy as np

from streaks.core.arrays import Int32Array, UInt8Array
from streaks.core.text import sanitize_text
from streaks.data.categorical import Categorical
from streaks.engines.compilation import Kernel, mark_inlined
from streaks.readers.decoding import decode_text
from streaks.readers.pgn.kernels import select_implementation

_NEWLINE = ord("\n")
_EMPTY_SLOT = -1
_HASH_MULTIPLIER, _HASH_MASK = 1_000_003, 2**40 - 1
_PLAIN_BYTES = bytes(range(32, 127)).replace(b"\\", b"\n")
_IRREGULAR_SPACE = re.compile(rb" (?:[ \n]|(?<![^\n] ))")
_PLAIN_VALUE = re.compile(r"[!-\[\]-~]+(?: [!-\[\]-~]+)*")


def decode_tag_values(data: bytes, spans: Int32Array, encoding: str | None) -> Categorical[str]:
    """`spans` has one (start, stop) row into `data` for each game."""
    output = np.empty(int((spans[:, 1] - spans[:, 0]).sum()) + len(spans), np.uint8)
    slots = np.full(2 << len(spans).bit_length(), _EMPTY_SLOT, np.int32)
    codes = np.empty(len(spans), np.int32)
    size = select_implementation(_factorize_spans, len(output))(data, spans, slots, codes, output)
    values = output[:size].tobytes()
    texts = values[:-1].decode("latin-1").split("\n")
    if not values.translate(None, _PLAIN_BYTES) and not _IRREGULAR_SPACE.search(values):
        return Categorical(codes, texts)
    return Categorical(codes, texts).map(lambda text: _decode_value(text, encoding))


def _decode_value(raw: str, encoding: str | None) -> str:
    """`raw` has one character for each byte."""
    if _PLAIN_VALUE.fullmatch(raw):
        return raw
    # Files that were joined can mix encodings, so each value is decoded alone.
    text = decode_text(raw.encode("latin-1"), encoding)
    return sanitize_text(re.sub(r'\\(["\\])', r"\1", text) if "\\" in text else text)


@Kernel
def _factorize_spans(
    data: bytes, spans: Int32Array, slots: Int32Array, codes: Int32Array, output: UInt8Array
) -> int:
    """Write each distinct value to `output` with a newline after it, and return the size written.

    `spans` is int32 (rows, 2), `codes` int32 (rows,) and `output` uint8 (capacity,). `slots` is a
    hash table of rows with linear probing: int32, of a size that is a power of two above the rows.
    """
    size = value_count = 0
    for row in range(len(spans)):
        start, stop, digest = int(spans[row, 0]), int(spans[row, 1]), 0
        for index in range(start, stop):
            digest = ((digest ^ data[index]) * _HASH_MULTIPLIER) & _HASH_MASK
        slot = (digest ^ digest >> 20) & (len(slots) - 1)
        while slots[slot] != _EMPTY_SLOT and not _is_equal(data, start, stop, spans, slots[slot]):
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] != _EMPTY_SLOT:
            codes[row] = codes[slots[slot]]
            continue
        slots[slot], codes[row] = row, value_count
        value_count += 1
        for index in range(start, stop):
            output[size] = data[index]
            size += 1
        output[size] = _NEWLINE
        size += 1
    return size


@mark_inlined
def _is_equal(data: bytes, start: int, stop: int, spans: Int32Array, row: int) -> bool:
    offset = int(spans[row, 0]) - start
    if spans[row, 1] != stop + offset:
        return False
    while start < stop and data[start] == data[start + offset]:
        start += 1
    return start == stop
