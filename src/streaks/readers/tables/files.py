"""Find the tables in a file, whether it is delimited text or a workbook."""

from collections.abc import Iterator
from typing import IO

from streaks.readers.archives import read_document
from streaks.readers.decoding import decode_text
from streaks.readers.tables.chunk import HeaderTest, TableChunk
from streaks.readers.tables.delimited import find_header, read_delimited
from streaks.readers.tables.workbooks import WORKBOOK_SIGNATURES, read_sheets


def read_tables(
    stream: IO[bytes], is_header: HeaderTest, encoding: str | None
) -> Iterator[Iterator[TableChunk]]:
    """Yield the chunks of each table whose header passes `is_header`."""
    data = read_document(stream)
    if data.startswith(WORKBOOK_SIGNATURES):
        yield from read_sheets(data, is_header)
        return
    text = decode_text(data, encoding)
    del data
    if header := find_header(text, is_header):
        yield read_delimited(text, header)
