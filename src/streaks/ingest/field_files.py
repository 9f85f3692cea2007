"""Read a field from files: every player's games, each once, from one site. Nothing is stored."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from streaks.core import limits
from streaks.core.arrays import BoolArray
from streaks.core.errors import InputError
from streaks.core.options import Site
from streaks.core.progress import Progress, ignore_progress, logger
from streaks.core.text import format_count, sanitize_text
from streaks.data.categorical import Categorical, combine_columns
from streaks.data.field_source import ENTRY_LIST_NAME, EventDeclaration, FieldSource
from streaks.data.game_table import WHITE, Event
from streaks.ingest.field_duplicates import remove_duplicates, unify_events
from streaks.readers.batch import GameBatch, ReadOptions
from streaks.readers.counting import count_games
from streaks.readers.sources import GameSource, list_paths, read_game_files


def read_field(
    files: GameSource, options: ReadOptions, progress: Progress = ignore_progress
) -> FieldSource:
    """Ratings of different sites are not comparable, so only the most frequent site is kept."""
    if not hasattr(files, "columns"):
        files = list_paths(files)
        for game_count in count_games(files, options):
            _validate_game_count(game_count)
    left_out: Counter[str] = Counter()
    numbered_batches = list(_read_batches(files, options, left_out, progress))
    if not numbered_batches:
        raise InputError("`files` hold no games. Name PGN, JSON, TRF or table files.")
    source = np.concatenate([np.full(len(batch), index) for index, batch in numbered_batches])
    batch = GameBatch.concatenate([batch for _, batch in numbered_batches])
    del numbered_batches
    is_entrant = batch.table.event.to_mask(lambda event: event.name == ENTRY_LIST_NAME)
    entry_list = batch.table[is_entrant]
    site: Site = next(iter(batch.site[~is_entrant].count_values()), "otb")
    is_kept = batch.site.to_mask(site.__eq__) & ~is_entrant
    left_out["other_site"] = int(np.count_nonzero(~is_kept & ~is_entrant))
    if not is_kept.all():
        batch, source = batch[is_kept], source[is_kept]
    table = unify_events(batch.table.replace(sequence=np.arange(len(batch))), source)
    declarations = _collect_declarations(table.event, batch.declaration)
    table = remove_duplicates(table, source) if len(table) else table
    left_out["duplicate"] = len(batch) - len(table)
    entrants = entry_list.players[:, WHITE].tolist(), entry_list.ratings[:, WHITE].tolist()
    return FieldSource(
        site,
        table,
        dict(+left_out),
        declarations,
        list(zip(*entrants, strict=True)),
    )


def _validate_game_count(game_count: int) -> None:
    if game_count > limits.MAX_GAME_COUNT:
        raise InputError(
            f"A field is limited to {limits.MAX_GAME_COUNT:,} games. Give fewer files, such as "
            "one season's, or keep only the tournament games of one time class."
        )


def _read_batches(
    files: GameSource, options: ReadOptions, left_out: Counter[str], progress: Progress
) -> Iterator[tuple[int, GameBatch]]:
    """Yield the readable rows with the number of their file, and count the others."""
    row_count = 0

    def count_rows(names: Categorical[str]) -> BoolArray:
        nonlocal row_count
        _validate_game_count(row_count := row_count + len(names))
        progress(row_count, None)
        return np.ones(len(names), bool)

    for index, file in enumerate(read_game_files(files, options, count_rows)):
        errors = []
        for batch in file.batches:
            unreadable = np.flatnonzero(batch.is_unreadable).tolist()
            errors += [(batch.line[row], batch.error.get_value(row)) for row in unreadable]
            yield (
                index,
                _name_events(batch[~batch.is_unreadable] if unreadable else batch, file.name),
            )
        if errors:
            left_out["unreadable"] += len(errors)
            game_count = format_count(len(errors), "unreadable game")
            logger.warning("%s has %s, such as at line %d: %s.", file.name, game_count, *errors[0])


def _name_events(batch: GameBatch, file_name: str) -> GameBatch:
    """Name after its file each event that has no name, or a broadcast's name for one game."""
    stem = sanitize_text(re.sub(r"(\.[A-Za-z]\w{1,5})+$", "", PurePath(file_name).name))

    def name_event(event: Event) -> Event:
        is_unnamed = not event.id and re.fullmatch(r"\??|(?i:round) \d+: .+ - .+", event.name)
        return event._replace(name=stem) if is_unnamed else event

    table = batch.table.replace(event=batch.table.event.map(name_event))
    return dataclasses.replace(batch, table=table)


def _collect_declarations(
    event: Categorical[Event], declaration: Categorical[EventDeclaration]
) -> dict[Event, EventDeclaration]:
    """Where files differ on an event, take the one that lacks least of it."""
    pairs = combine_columns(lambda *pair: pair, event, declaration).categories
    declared = [pair for pair in pairs if pair[1] != EventDeclaration()]
    declared.sort(key=lambda pair: (pair[1].is_incomplete, len(pair[1].missing_rounds)))
    return dict(reversed(declared))
