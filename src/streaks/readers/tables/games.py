"""Read games from a table whose columns are PGN tags or their synonyms."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np

from streaks.core import limits
from streaks.core.arrays import IntArray
from streaks.core.errors import InputError
from streaks.core.text import sanitize_text
from streaks.data.categorical import Categorical
from streaks.readers.batch import ReadOptions, UnparsedBatch
from streaks.readers.decoding import decode_text
from streaks.readers.pgn.movetext import scan_movetext_cells
from streaks.readers.pgn.reader import read_pgn
from streaks.readers.tables import exported
from streaks.readers.tables.chunk import TableChunk
from streaks.readers.tables.delimited import find_header
from streaks.readers.tables.derived_tags import derive_tags
from streaks.readers.tables.entry_lists import convert_entry_list, is_entry_list_header
from streaks.readers.tables.files import read_tables
from streaks.readers.tables.headers import REQUIRED_TAGS, is_game_header, resolve_columns
from streaks.readers.tags.games import build_unparsed_batch

_PGN_TAG_LINE = re.compile(rb'(?m)^\W{0,4}\[\w+ +"')
_DATE_TAGS = {"date", "utcdate", "enddate", "endtime"}
_EMPTY_GAME = '[Event "?"]\n\n*'  # stands for a row with no PGN, which is then unreadable


def has_game_header(sample: bytes, options: ReadOptions) -> bool:
    """Return whether the start of a text file has a header row before any PGN tag."""
    before_tags = _PGN_TAG_LINE.split(sample, maxsplit=1)[0]
    whole_lines = before_tags[: max(map(before_tags.rfind, b"\r\n")) + 1] or before_tags
    text = decode_text(whole_lines, options.encoding)
    return find_header(text, lambda cells: is_game_header(cells, options.columns)) is not None


def read_table_games(stream: IO[bytes], options: ReadOptions) -> Iterator[UnparsedBatch]:
    has_table = False
    for chunks in read_tables(
        stream, lambda cells: is_game_header(cells, options.columns), options.encoding
    ):
        has_table = True
        yield from read_chunks(chunks, options)
    if not has_table:
        raise InputError(
            "no sheet has the columns White, Black and Result; `columns` names others."
        )


def read_dataframe_games(native_frame: Any, options: ReadOptions) -> Iterator[UnparsedBatch]:
    import narwhals

    try:
        frame = narwhals.from_native(native_frame, eager_only=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"it cannot be read as an eager DataFrame: {error}") from error
    limits.validate_range("the number of rows", len(frame), 1, limits.MAX_GAME_COUNT)
    header, lines = list(map(str, frame.columns)), np.arange(1, len(frame) + 1)
    chunk = TableChunk(header, lines, lambda index: frame[:, index].to_list())
    yield from read_chunks([chunk], options)


def read_chunks(chunks: Iterable[TableChunk], options: ReadOptions) -> Iterator[UnparsedBatch]:
    """Read one table's rows, or the rows that `streaks export` wrote."""
    chunks = iter(chunks)
    for chunk in chunks:
        if exported.is_export_header(chunk.header):
            yield exported.build_unparsed_batch([chunk, *chunks], is_escaped=True)
        elif is_entry_list_header(chunk.header) and not options.columns:
            yield from read_tag_chunk(convert_entry_list(chunk), options)
        else:
            yield from read_tag_chunk(chunk, options)


def read_tag_chunk(
    chunk: TableChunk, options: ReadOptions, errors: Categorical[str] | None = None
) -> Iterator[UnparsedBatch]:
    """`errors` is non-empty for the rows that are already known to be unreadable."""
    indices = resolve_columns(chunk.header, options.columns)
    has_result = "result" in indices or {"whiteresult", "blackresult"} <= indices.keys()
    missing = [t for t in REQUIRED_TAGS if t not in indices and not (t == "result" and has_result)]
    if "pgn" in indices and (missing or _DATE_TAGS.isdisjoint(indices)):
        cells = chunk.get_column(indices["pgn"]).tolist()
        has_tags = ['[White "' in cell for cell in cells]
        if all(has_tags) or (missing and any(has_tags)):
            games = (
                c if is_game else _EMPTY_GAME for c, is_game in zip(cells, has_tags, strict=True)
            )
            yield from read_pgn(io.BytesIO("\n\n".join(games).encode(errors="replace")), "utf-8")
            return
    if missing:
        raise InputError(
            f"it has no {missing[0].capitalize()} column. Name the header that holds it in "
            f"`columns`, as {missing[0].capitalize()}=HEADER."
        )

    row_count = len(chunk.lines)
    moves_index = indices.get("moves", indices.get("pgn"))
    moves = [""] * row_count if moves_index is None else chunk.get_column(moves_index).tolist()
    if "moves" not in indices and moves_index is not None:
        moves = [re.sub(r'\[\w+ +".*"\]', "", text) for text in moves]
    columns = {
        tag: chunk.get_column(index).map(sanitize_text)
        for tag, index in indices.items()
        if tag not in ("moves", "pgn")
    }
    columns = derive_tags(columns, row_count)

    def load_tag(name: str, rows: IntArray) -> Categorical[str]:
        if name not in columns:
            return Categorical.from_constant("", len(rows))
        return columns[name][rows].drop_unused_categories()

    is_nameless = ~columns["white"].to_mask(bool) & ~columns["black"].to_mask(bool)
    row_errors = Categorical(is_nameless.astype(np.int32), ["", "the row names no player"])
    if errors is not None:
        row_errors = row_errors.replace_rows(errors.to_mask(bool), errors)
    yield build_unparsed_batch(load_tag, scan_movetext_cells(moves), chunk.lines, row_errors)
