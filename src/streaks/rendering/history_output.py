"""The output of `list`, `fetch` and `import`."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from streaks.core.text import format_count, format_name_counts, sanitize_text
from streaks.rendering import serializers
from streaks.rendering.command_output import Block, ColumnTable, CommandOutput, StyledText, Table
from streaks.rendering.formatting import format_date_range

if TYPE_CHECKING:
    from streaks.ingest.fetch import Fetched
    from streaks.ingest.file_import import Imported
    from streaks.storage.histories import HistorySummary

_MAX_LISTED_GAME_COUNT = 20
_MAX_LISTED_NAME_COUNT = 8


def build_list_output(histories: list[HistorySummary]) -> CommandOutput:
    table = ColumnTable.from_rows(list(map(serializers.serialize_history_summary, histories)))
    cells = [
        [player, site, f"{game_count:,}", format_date_range(first or "", last or "")]
        for site, player, game_count, first, last in histories
    ]
    block: Block = Table(
        ["Player", "Site", "Games", "Dates"], cells, left_aligned_columns=[0, 1, 3]
    )
    if not histories:
        block = "No games are stored yet. Run streaks fetch or streaks import."
    return CommandOutput(lambda: [block], lambda: table, lambda: table)


def build_fetch_output(fetched: Fetched) -> CommandOutput:
    sentence = (
        f"{fetched.player} ({fetched.site}) has {format_count(fetched.games, 'game')} stored, "
        f"{fetched.new:,} new."
    )
    document = serializers.serialize_fetched(fetched)
    return CommandOutput(
        lambda: [sentence], lambda: document, lambda: ColumnTable.from_rows([document])
    )


def build_import_output(imported: Imported, args: Sequence[str]) -> CommandOutput:
    """`args` are the command's files and options other than `--player`."""
    counts = serializers.serialize_import_counts(imported)
    notes = list(map(sanitize_text, _describe_games(imported) + _describe_names(imported)))
    parts = ", ".join(
        f"{game_count:,} {name.replace('other_players', 'of other players')}"
        for name, game_count in list(counts.items())[1:]
    )
    blocks: list[Block] = [
        StyledText(f"Read {format_count(imported.read, 'game')}: {parts}.", "bold"),
        *notes,
    ]
    if imported.near_misses:
        command = format_import_command(args, [*imported.spellings, *imported.near_misses])
        blocks.append(StyledText(command, indent=2, is_wrapped=False))
        notes.append(command)
    blocks += [
        f"{history.player} ({history.site}) now has {format_count(history.games, 'game')}."
        for history in imported.histories
    ]
    return CommandOutput(
        lambda: blocks,
        lambda: serializers.serialize_imported(imported),
        lambda: ColumnTable.from_rows([counts]),
        notes,
        has_footer=False,
    )


def format_import_command(args: Sequence[str], spellings: Sequence[str]) -> str:
    player_args = [arg for name in spellings for arg in ("--player", name)]
    return shlex.join(map(sanitize_text, ["streaks", "import", *args, *player_args]))


def _describe_games(imported: Imported) -> list[str]:
    notes = [
        f"{game.file}, line {game.line}: {game.reason}."
        for game in imported.unreadable[:_MAX_LISTED_GAME_COUNT]
    ]
    if len(imported.unreadable) > _MAX_LISTED_GAME_COUNT:
        notes.append("--format json lists every unreadable game.")
    if imported.unreadable:
        notes.append(
            "No streak crosses an unreadable game. "
            "Repair the file and import it again to close the gap."
        )
    if imported.corrected:
        notes.append(
            f"The result of {format_count(imported.corrected, 'stored game')} was corrected."
        )
    if imported.unplayed:
        game_count = format_count(imported.unplayed, "bye or forfeit", "byes or forfeits")
        notes.append(f"Results will leave out {game_count}.")
    if imported.in_file_order:
        game_count = format_count(imported.in_file_order, "game")
        notes.append(
            f"Dates and rounds do not settle the order of {game_count}. "
            "File order stands within an event, and no streak crosses between events of unknown "
            "order. If the file's order is right, import it with --order file."
        )
    if imported.time_class_assumed:
        game_count = format_count(imported.time_class_assumed, "game")
        notes.append(
            f"The tags do not settle the time class of {game_count}; --time-class sets it."
        )
    return notes


def _describe_names(imported: Imported) -> list[str]:
    notes = [f'No game has the spelling "{name}".' for name in imported.unused_spellings]
    if imported.unmatched:
        names = dict(list(imported.unmatched.items())[:_MAX_LISTED_NAME_COUNT])
        game_count = format_count(sum(imported.unmatched.values()), "game")
        notes.append(
            f"No streak crosses {game_count} that may be "
            f"this player's under another name: {format_name_counts(names)}."
        )
    if imported.near_misses:
        notes.append(
            f"Similar names, not imported: {format_name_counts(imported.near_misses)}. "
            "To merge those that are this player, and not a namesake, run:"
        )
    return notes
