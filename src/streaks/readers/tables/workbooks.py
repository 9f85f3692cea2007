"""Sheets of an xlsx, xls or ods workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from streaks.core import limits
from streaks.core.errors import InputError
from streaks.core.progress import logger
from streaks.readers.archives import ZIP_SIGNATURES
from streaks.readers.tables.chunk import (
    MAX_HEADER_LINE,
    HeaderTest,
    TableChunk,
    format_cell,
    split_into_chunks,
)

WORKBOOK_SIGNATURES = (*ZIP_SIGNATURES, b"\xd0\xcf\x11\xe0")

_DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')


def read_sheets(data: bytes, is_header: HeaderTest) -> Iterator[Iterator[TableChunk]]:
    """Yield the chunks of each sheet that has a header."""
    import python_calamine

    if data.startswith(ZIP_SIGNATURES):
        _validate_size(zipfile.ZipFile(io.BytesIO(data)))
    try:
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for index, row in enumerate(rows[:MAX_HEADER_LINE]):
                if is_header(header := list(map(format_cell, row))):
                    yield split_into_chunks(header, _number_rows(rows, index))
                    break
            else:
                if len(rows) > 1:
                    logger.warning("Skipped the sheet %r: it lacks the expected header.", name)
    except python_calamine.CalamineError as error:
        raise InputError(f"it is not a workbook that can be read: {error}.") from error


def _number_rows(rows: list[list[Any]], header_index: int) -> Iterator[tuple[int, list[Any]]]:
    for index in range(header_index + 1, len(rows)):
        if rows[index] != rows[header_index] and any(map(format_cell, rows[index])):
            yield index + 1, rows[index]


def _validate_size(archive: zipfile.ZipFile) -> None:
    """The parser holds a sheet's whole used range in memory."""
    is_too_large = sum(m.file_size for m in archive.infolist()) > limits.MAX_DOCUMENT_BYTES
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as sheet:
                match = _DIMENSION.search(sheet.read(4096))
            if match:
                width = sum(26**i * (byte - ord("@")) for i, byte in enumerate(match[1][::-1]))
                is_too_large |= width * int(match[2]) > limits.MAX_WORKBOOK_CELL_COUNT
    if is_too_large:
        raise InputError(
            f"it is over the limit of {limits.MAX_DOCUMENT_BYTES // limits.MIB} MiB unpacked, or "
            f"{limits.MAX_WORKBOOK_CELL_COUNT:,} cells in a sheet. Save it as CSV."
        )
