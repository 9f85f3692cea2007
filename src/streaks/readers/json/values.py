"""Split a stream into JSON values: one document, a sequence of them, or the items of an array."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from streaks.core import limits
from streaks.core.errors import InputError
from streaks.readers.decoding import decode_text

INVALID_VALUE = object()

_BLOCK_SIZE = 8 * limits.MIB
_SEPARATOR = re.compile(r"[\s,\ufeff]*")
# After invalid JSON, reading resumes at a line that opens an object, or at the next month.
_RESUME_POINT = re.compile(r'\n(?=\{)|(?=\{"games":)')
_MAX_RESUME_POINT_LENGTH = 16


def read_json_values(stream: IO[bytes], encoding: str | None) -> Iterator[tuple[int, Any]]:
    """Yield each value, or INVALID_VALUE, with its line. Only one is in memory at a time."""
    buffer, in_array = _TextBuffer(stream, encoding), False
    decoder, is_line_delimited = json.JSONDecoder(), False
    while True:
        buffer.advance(_SEPARATOR.match(buffer.text, buffer.index).end())  # type: ignore[union-attr]
        text, start = buffer.text, buffer.index
        if text.startswith("]" if in_array else "[", start):
            in_array = not in_array
            buffer.advance(start + 1)
            continue
        # An error costs time in proportion to its offset, so after one, decode short slices.
        offset, stop = start, text.find("\n{", start) + 1 if is_line_delimited else 0
        if stop:
            text, start = text[start:stop], 0
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            position = getattr(error, "pos", start)
            # No JSON token spans lines, so an error before a line end is not due to the block end.
            if not stop and text.find("\n", position) < 0 and buffer.read_block():
                continue
            if in_array:
                raise InputError(
                    f"the JSON array is cut off or damaged at line {buffer.line:,}. "
                    "Download or export it again."
                ) from None
            if buffer.index == len(buffer.text):
                return
            yield buffer.line, INVALID_VALUE
            buffer.skip_to_resume_point()
            is_line_delimited = True
        else:
            yield buffer.line, value
            buffer.advance(offset + end - start)


class _TextBuffer:
    """The decoded text from `index` on is not consumed yet. `line` is the line at `index`."""

    def __init__(self, stream: IO[bytes], encoding: str | None) -> None:
        self._stream, self._encoding, self._undecoded = stream, encoding, b""
        self.text, self.index, self.line = "", 0, 1

    def advance(self, index: int) -> None:
        self.line += self.text.count("\n", self.index, index)
        self.index = index

    def read_block(self) -> bool:
        """Return False at the end of the stream."""
        pending = self.text[self.index :]
        size = len(pending) + len(self._undecoded)
        if (
            size > limits.MAX_DOCUMENT_BYTES
            or pending.count(",") > limits.MAX_JSON_VALUE_COUNT // 2
        ):
            raise InputError(
                f"the JSON document at line {self.line:,} is over the limit of "
                f"{limits.MAX_DOCUMENT_BYTES // limits.MIB} MiB or {limits.MAX_JSON_VALUE_COUNT:,} "
                "values. Put one month or game on a line."
            )
        # Doubling the size keeps the repeated scans of a long document linear.
        block = self._stream.read(max(_BLOCK_SIZE, size))
        data = self._undecoded + block
        # A comma is never part of a multi-byte character.
        cut = data.rfind(b",") + 1 if block else len(data)
        self.text, self.index = pending + decode_text(data[:cut], self._encoding), 0
        self._undecoded = data[cut:]
        return bool(data)

    def skip_to_resume_point(self) -> None:
        while not (match := _RESUME_POINT.search(self.text, self.index + 1)):
            self.advance(max(self.index, len(self.text) - _MAX_RESUME_POINT_LENGTH))
            if not self.read_block():
                break
        self.advance(match.end() if match else len(self.text))
