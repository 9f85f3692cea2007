"""The commands that fill, list and empty the store."""

from datetime import date

import click

import streaks
from streaks.cli import options
from streaks.cli.parsing import parse_date
from streaks.cli.terminal import print_output, show_progress
from streaks.core.errors import AmbiguousPlayerError
from streaks.core.options import ImportOrder, OnlineSite, TimeClass
from streaks.core.text import format_count
from streaks.rendering.command_output import OutputFormat
from streaks.rendering.history_output import (
    build_fetch_output,
    build_import_output,
    build_list_output,
    format_import_command,
)


@click.command()
@click.argument("player")
@click.option(
    "--site",
    type=options.build_choice(OnlineSite),
    help="Where the player plays.  [default: chess.com]",
)
@click.option(
    "--since",
    type=parse_date,
    metavar="DATE",
    help="Skip games from before this date (on chess.com, its month).",
)
@options.add_format_option()
def fetch(
    player: str, site: OnlineSite | None, since: date | None, output_format: OutputFormat
) -> None:
    """Download a player's games from chess.com or Lichess.

    Run it again to get new games, or to continue after a failure or Ctrl-C.
    """
    with show_progress("Fetching") as progress:
        fetched = streaks.fetch(player, site, since, progress=progress)
    print_output(build_fetch_output(fetched), output_format)


@click.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--player",
    "players",
    metavar="NAME",
    multiple=True,
    help="Whose games to take. Repeat it for each spelling. "
    "By default, the name in nearly every game.",
)
@click.option(
    "--order",
    type=options.build_choice(ImportOrder),
    default="date",
    help="Order the games by their dates and rounds, or declare that the file's order is right.",
)
@click.option(
    "--time-class",
    type=options.build_choice(TimeClass),
    help="The time class of the games whose tags do not settle it.",
)
@options.add_reader_options
@options.add_format_option()
def import_(
    files: tuple[str, ...],
    players: tuple[str, ...],
    order: ImportOrder,
    time_class: TimeClass | None,
    encoding: str | None,
    columns: tuple[tuple[str, str], ...],
    output_format: OutputFormat,
) -> None:
    """Store one player's games from files.

    FILE is PGN, JSON from chess.com or Lichess, or a table (CSV, TSV, xlsx, JSON) whose columns are
    PGN tags or what `streaks export` wrote. It may be a directory, - for standard input, or packed
    as gz, bz2, xz, zst or zip.
    """
    flags = {
        "--order": order != "date" and order,
        "--time-class": time_class,
        "--encoding": encoding,
    }
    args = [*files, *(arg for flag, value in flags.items() if value for arg in (flag, value))]
    args += [arg for column in columns for arg in ("--column", "=".join(column))]
    try:
        with show_progress("Reading games") as progress:
            imported = streaks.import_games(
                files,
                players,
                order=order,
                time_class=time_class,
                encoding=encoding,
                columns=dict(columns),
                progress=progress,
            )
    except AmbiguousPlayerError as error:
        if not error.spellings:
            raise
        command = format_import_command(args, error.spellings)
        raise streaks.InputError(f"{error} If these are one player, run: {command}") from error
    print_output(build_import_output(imported, args), output_format)


@click.command("list")
@options.add_format_option()
def list_(output_format: OutputFormat) -> None:
    """Show the stored histories. The first is the default PLAYER."""
    print_output(build_list_output(streaks.list_histories()), output_format)


@click.command()
@click.argument("player")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def remove(player: str, yes: bool) -> None:
    """Delete a stored history."""
    from streaks.api.histories import summarize_history

    stored = summarize_history(player)
    description = f"{format_count(stored.games, 'game')} of {stored.player} ({stored.site})"
    if not yes:
        click.confirm(f"Remove {description}?", abort=True, err=True)
    streaks.remove(f"{stored.site}:{stored.player}")
    click.echo(f"Removed {description}.")
