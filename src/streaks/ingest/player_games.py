"""Collect one player's games from files, accounting for every entry."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from streaks.core import limits
from streaks.core.arrays import BoolArray, Int8Array
from streaks.core.errors import InputError
from streaks.core.progress import Progress
from streaks.core.text import format_name_counts
from streaks.data.categorical import Categorical
from streaks.data.game_table import UNKNOWN
from streaks.ingest.player_names import (
    MIN_INFERRED_SHARE,
    MIN_SIMILARITY,
    PlayerNameMatcher,
    infer_player_name,
)
from streaks.readers.batch import GameBatch, ReadOptions
from streaks.readers.counting import count_games
from streaks.readers.sources import GameSource, list_paths, read_game_files

# After this many games, a name that is in fewer than half of them is not the file's player.
_SAMPLE_GAME_COUNT = 20_000
_MIN_SAMPLE_SHARE = 0.3
_MIN_PLAYER_FILE_SHARE = 0.5


@dataclass
class FileGames:
    """A file's entries that may be the player's. `skipped_count` were other players', unparsed."""

    name: str
    batch: GameBatch
    skipped_count: int


@dataclass
class _RowSelector:
    """Selects the player's games, and the others while the file may be mostly the player's."""

    matcher: PlayerNameMatcher | None
    progress: Progress
    read_count: int = 0
    selected_count: int = 0
    own_count: int = 0  # in the current file, as are the next two
    other_count: int = 0
    skipped_count: int = 0
    sample: list[Categorical[str]] | None = field(default_factory=list)

    def __call__(self, names: Categorical[str]) -> BoolArray:
        self.read_count += len(names)
        self.progress(self.read_count, None)
        is_selected = np.ones(len(names), bool)
        if self.matcher:
            is_own = self.matcher.find_colors(names) != UNKNOWN
            self.matcher.record_names(names, is_own)
            is_other = ~is_own & names.to_mask(bool).any(axis=1)
            self.own_count += int(is_own.sum())
            self.other_count += int(is_other.sum())
            if self.skipped_count or self.other_count > self.own_count + _SAMPLE_GAME_COUNT:
                is_selected = ~is_other
                self.skipped_count += int(is_other.sum())
        elif self.sample is not None:
            self.sample.append(names)
            if self.read_count >= _SAMPLE_GAME_COUNT and any(
                map(any, (n.categories for n in self.sample))
            ):
                infer_player_name(self.sample, _MIN_SAMPLE_SHARE)
                self.sample = None
        self.selected_count += int(is_selected.sum())
        _validate_game_count(self.selected_count)
        return is_selected


def _validate_game_count(game_count: int) -> None:
    if game_count > limits.MAX_GAME_COUNT:
        raise InputError(f"This import is over the limit of {limits.MAX_GAME_COUNT:,} games.")


def collect_player_games(
    source: GameSource, spellings: Sequence[str], options: ReadOptions, progress: Progress
) -> tuple[list[FileGames], PlayerNameMatcher, int]:
    """Return each file's games, the matcher of the player's names, and the number of entries."""
    matcher = PlayerNameMatcher(spellings) if spellings else None
    if not hasattr(source, "columns"):
        source = list_paths(source)
        for game_count in count_games(source, options, *spellings[:1]):
            _validate_game_count(game_count)
    selector, files = _RowSelector(matcher, progress), []
    for file in read_game_files(source, options, selector):
        selector.own_count = selector.other_count = selector.skipped_count = 0
        if not (batches := list(file.batches)):
            continue
        games = FileGames(file.name, GameBatch.concatenate(batches), selector.skipped_count)
        del batches
        _require_readable_game(games)
        if (
            matcher
            and len(games.batch) - selector.own_count > 0
            and not may_be_player_file(games, matcher)
        ):
            # Holding other players' games would make a directory of event files exceed the limit.
            keep = matcher.find_colors(games.batch.names) != UNKNOWN
            keep |= ~games.batch.names.to_mask(bool).any(axis=1)
            selector.selected_count -= int((~keep).sum())
            games = FileGames(
                file.name, games.batch[keep], games.skipped_count + int((~keep).sum())
            )
        files.append(games)
    if not selector.read_count:
        raise InputError("No games were found. Give PGN, JSON or a table of games.")
    if matcher is None:
        names = [games.batch.names for games in files]
        matcher = PlayerNameMatcher([infer_player_name(names, MIN_INFERRED_SHARE)])
        for column in names:
            matcher.record_names(column, matcher.find_colors(column) != UNKNOWN)
    if matcher.list_unused_spellings() == matcher.spellings:
        raise InputError(_describe_absent_player(matcher, selector.read_count))
    return files, matcher, selector.read_count


def may_be_player_file(games: FileGames, matcher: PlayerNameMatcher) -> bool:
    """Return whether most of a file's games have one of the player's names, or a similar one."""
    names = games.batch.names
    names = names[names.to_mask(bool).any(axis=1)]
    if games.skipped_count:
        return False
    is_own = matcher.find_colors(names) != UNKNOWN
    frequent = list(names[~is_own].count_values())[:5]
    similar = [name for name in frequent if matcher.compute_similarity(name) >= MIN_SIMILARITY]
    is_likely = is_own | names.to_mask(similar.__contains__).any(axis=1)
    return bool(is_likely.sum() > _MIN_PLAYER_FILE_SHARE * len(names))


def find_unmatched_games(
    batch: GameBatch, color: Int8Array, matcher: PlayerNameMatcher
) -> dict[int, str]:
    """Return, for each game that may be the player's under another spelling, that spelling.

    A game between two of the player's opponents is theirs.
    """
    table = batch.table
    is_finished = (table.outcome != UNKNOWN) & ~table.is_unplayed
    rows = np.flatnonzero((color == UNKNOWN) & (is_finished | batch.is_unreadable))
    rows = rows[batch.names[rows].to_mask(bool).any(axis=1)]
    if not len(rows):
        return {}
    opponents = {name.casefold() for name in batch.names[color != UNKNOWN].count_values()}
    counts = batch.names[rows].count_values()
    score = {
        name: max(
            matcher.compute_similarity(name), MIN_SIMILARITY * (count > 1) * count / len(rows)
        )
        for name, count in counts.items()
        if name.casefold() not in opponents
    }
    candidates = ([name for name in pair if name in score] for pair in batch.names[rows].tolist())
    return {
        row: max(names, key=score.__getitem__)
        for row, names in zip(rows.tolist(), candidates, strict=True)
        if names
    }


def _require_readable_game(games: FileGames) -> None:
    """The games of a wholly unreadable file have no position, so they cannot be left as a gap."""
    batch = games.batch
    if not games.skipped_count and batch.is_unreadable.all():
        raise InputError(
            f"{games.name}: no game can be read. Line {batch.line[0]:,}: "
            f"{batch.error.get_value(0)}. Repair the file or omit it."
        )


def _describe_absent_player(matcher: PlayerNameMatcher, game_count: int) -> str:
    similar = matcher.list_similar_names()
    remedy = f"Did you mean {format_name_counts(similar)}?" if similar else "Check the spelling."
    if matcher.has_misdecoded_names and not similar:
        remedy = "The names in the file look wrongly decoded: set `encoding`, such as to cp1251."
    elif not all(map(str.isascii, matcher.spellings)):
        remedy += " If the file is not UTF-8 or cp1252, set `encoding`."
    return f"None of the {game_count:,} games is by {' or '.join(matcher.spellings)}. {remedy}"
