"""Read the games in JSON: a service's games, or objects whose keys are a table's columns."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple

import numpy as np

from streaks.core.options import Site
from streaks.data.categorical import Categorical
from streaks.data.game import Game
from streaks.data.game_table import GameTable
from streaks.readers.batch import (
    UNREADABLE_GAME,
    GameBatch,
    GameParseError,
    ReadOptions,
    UnparsedBatch,
)
from streaks.readers.json.chesscom import parse_chesscom_game
from streaks.readers.json.lichess import parse_lichess_game
from streaks.readers.json.values import INVALID_VALUE, read_json_values
from streaks.readers.tables import exported
from streaks.readers.tables.chunk import TableChunk
from streaks.readers.tables.games import read_tag_chunk
from streaks.readers.tables.headers import is_game_header

_BATCH_SIZE = 8192
_TAG_CONTAINER_KEYS = ("headers", "tags")


class ServiceGame(NamedTuple):
    """`error` is non-empty if the game cannot be read."""

    site: Site
    game: Game
    error: str = ""


def parse_service_game(value: Any) -> ServiceGame:
    """Read one game in the JSON of chess.com or of Lichess."""
    try:
        if value is INVALID_VALUE:
            raise GameParseError("this is not valid JSON")
        if "players" in value:
            return ServiceGame("lichess", parse_lichess_game(value))
        if "message" in value or "error" in value:
            raise GameParseError("this is an error message from a service, in place of games")
        return ServiceGame("chess.com", parse_chesscom_game(value))
    except GameParseError as error:
        reason = str(error)
    except KeyError as error:
        reason = f"a game lacks {str(error)[:40]}"
    except (TypeError, ValueError, AttributeError):
        reason = "this is not a game from chess.com or Lichess, or a row of PGN tags"
    return ServiceGame("otb", UNREADABLE_GAME, reason)


def read_json_games(stream: IO[bytes], options: ReadOptions) -> Iterator[UnparsedBatch]:
    items = _unwrap_containers(read_json_values(stream, options.encoding))
    is_table = False

    def update_kind(item: tuple[int, Any]) -> bool:
        """A value of neither kind stays with its predecessors, as an unreadable game."""
        nonlocal is_table
        if isinstance(value := item[1], dict):
            if isinstance(value.get("players"), dict) or ("rules" in value and "end_time" in value):
                is_table = False
            elif not is_table:
                is_table = is_game_header(list(_flatten_object(value)), options.columns)
        return is_table

    for is_table_run, run in itertools.groupby(items, update_kind):
        yield from (_read_table_rows if is_table_run else _read_service_games)(run, options)


def _unwrap_containers(values: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    for line, value in values:
        if value is not None:
            yield from zip(itertools.repeat(line), _list_items(value))


def _list_items(value: Any) -> Iterable[Any]:
    """Return the games of a month, the rows of any layout that pandas writes, or else `value`."""
    if not isinstance(value, dict) or not value:
        return [value]
    if isinstance(rows := value.get("games", value.get("data")), list):
        if not isinstance(header := value.get("columns"), list):
            return rows
        return (
            dict(zip(map(str, header), row, strict=False)) if isinstance(row, list) else row
            for row in rows
        )
    if not all(isinstance(inner, dict) and inner for inner in value.values()):
        return [value]
    if all(map(str.isdecimal, value)):
        return value.values()
    index = next(iter(value.values()))
    if all(map(str.isdecimal, index)):
        return ({name: column.get(row) for name, column in value.items()} for row in index)
    return [value]


def _read_service_games(
    items: Iterator[tuple[int, Any]], _: ReadOptions
) -> Iterator[UnparsedBatch]:
    parsed = ((line, *parse_service_game(value)) for line, value in items)
    while rows := list(itertools.islice(parsed, _BATCH_SIZE)):
        lines, sites, games, errors = zip(*rows, strict=True)
        encode = Categorical.from_values
        table = GameTable.from_games(games)
        batch = GameBatch.from_table(table, encode(sites), np.array(lines), encode(errors))
        yield UnparsedBatch(batch.names, (), lambda rows, _, batch=batch: batch[rows])  # type: ignore[misc]


def _read_table_rows(
    items: Iterator[tuple[int, Any]], options: ReadOptions
) -> Iterator[UnparsedBatch]:
    exported_chunks: list[TableChunk] = []
    while batch := list(itertools.islice(items, _BATCH_SIZE)):
        lines, values = zip(*batch, strict=True)
        rows = [_flatten_object(value) if isinstance(value, dict) else {} for value in values]
        keys = dict.fromkeys(itertools.chain.from_iterable(rows))
        header = exported_chunks[0].header if exported_chunks else list(keys)
        chunk = _build_chunk(header, np.array(lines), rows)
        if exported.is_export_header(header):
            exported_chunks.append(TableChunk(header, chunk.lines, _cache_columns(chunk)))
            continue
        errors = ["this is not valid JSON" * (value is INVALID_VALUE) for value in values]
        yield from read_tag_chunk(chunk, options, Categorical.from_values(errors))
    if exported_chunks:
        yield exported.build_unparsed_batch(exported_chunks, is_escaped=False)


def _build_chunk(
    header: Sequence[str], lines: np.ndarray, rows: list[dict[str, Any]]
) -> TableChunk:
    return TableChunk(header, lines, lambda index: [row.get(header[index]) for row in rows])


def _cache_columns(chunk: TableChunk) -> Any:
    """Return a `get_cells` that holds columns, so that the rows' dicts can be freed."""
    columns = list(map(chunk.get_column, range(len(chunk.header))))
    return lambda index: columns[index].tolist()


def _flatten_object(row: dict[str, Any]) -> dict[str, Any]:
    """
    >>> _flatten_object({"headers": {"Date": "2020"}, "white": {"name": "A"}, "result": "1-0"})
    {'Date': '2020', 'white name': 'A', 'result': '1-0'}
    """
    flat = {}
    for key, value in row.items():
        if not isinstance(value, dict):
            flat[key] = value
        else:
            prefix = "" if key.lower() in _TAG_CONTAINER_KEYS else f"{key} "
            flat |= {prefix + inner_key: inner for inner_key, inner in value.items()}
    return flat
