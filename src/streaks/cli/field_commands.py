"""The commands that work on whole events: download, scan and forecast."""

import re
from pathlib import Path
from typing import Any

import click

import streaks
from streaks.cli import options
from streaks.cli.parsing import parse_integer, parse_probability
from streaks.cli.terminal import print_note, print_output, show_progress
from streaks.core import limits
from streaks.core.options import Direction, System, TiebreakRule, TimeClass
from streaks.rendering.command_output import OutputFormat

_add_files_argument = click.argument("files", nargs=-1, required=True, metavar="FILE...")
_add_time_class_option = click.option(
    "--time-class",
    type=options.build_choice(TimeClass),
    help="The time class of the games whose tags do not settle it.",
)


def _add_top_option(help_text: str) -> options.Decorator:
    def parse_row_count(text: str) -> int:
        if not 1 <= (row_count := parse_integer(text)) <= limits.MAX_GAME_COUNT:
            raise ValueError(f"{text!r} is not from 1 to {limits.MAX_GAME_COUNT:,}.")
        return row_count

    return click.option("--top", type=parse_row_count, metavar="N", help=help_text)


class _DownloadCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A chess.com id can start with a hyphen. A leading space makes it an argument.
        is_id = re.compile(r"-\w+-[\w-]+").fullmatch
        return super().parse_args(ctx, [f" {arg}" if is_id(arg) else arg for arg in args])


@click.command(cls=_DownloadCommand)
@click.argument("addresses", nargs=-1, required=True, metavar="ADDRESS...")
@click.option("--output", type=Path, metavar="DIR", default=".", help="Where the files go.")
@options.add_format_option()
def download(addresses: tuple[str, ...], output: Path, output_format: OutputFormat) -> None:
    """Save tournaments as PGN files, one each.

    ADDRESS is that of a chess.com tournament, or of a Lichess arena, Swiss or broadcast. Run it
    again to complete the files that lack rounds.
    """
    from streaks.rendering.download_output import build_download_output, format_failure

    with show_progress("Downloading rounds") as progress:
        results = streaks.download(addresses, output, progress=progress)
    print_output(build_download_output(results), output_format)
    if failures := [format_failure(result) for result in results if result.problem]:
        raise streaks.ServiceError(" ".join(failures))


@click.command()
@_add_files_argument
@click.option("--player", metavar="NAME", help="Show this player's events.")
@click.option(
    "--event", metavar="TEXT", help="Show the standings of the event with this in its name."
)
@click.option(
    "--direction",
    type=options.build_choice(Direction),
    default="over",
    help="Look for results above expectation, or below it.",
)
@_add_top_option("The rows of each table.  [default: 10, or all of one player or event]")
@click.option("--report", type=Path, metavar="FILE", help="Also write an HTML page with charts.")
@_add_time_class_option
@options.add_reader_options
@options.add_format_option()
def scan(
    top: int | None,
    columns: tuple[tuple[str, str], ...],
    output_format: OutputFormat,
    **arguments: Any,
) -> None:
    """Find who in a whole field is beyond chance.

    FILE is PGN, JSON, TRF or a table of games, or a directory or archive of them.
    """
    from streaks.rendering.scan_output import build_scan_output

    with show_progress("Reading games") as progress:
        result = streaks.scan(**arguments, columns=dict(columns), progress=progress)
    if arguments["report"]:
        print_note(f"Wrote {arguments['report']}")
    print_output(build_scan_output(result, top), output_format)


@click.command()
@_add_files_argument
@click.option(
    "--event", metavar="TEXT", help="The event with this in its name.  [default: the last]"
)
@click.option(
    "--after-round", type=parse_integer, metavar="N", help="Replay the event from this point."
)
@click.option(
    "--system",
    type=options.build_choice(System),
    help="How it is played, if the games do not show it.",
)
@click.option("--rounds", type=parse_integer, metavar="N", help="The rounds of the whole event.")
@click.option("--games", type=parse_integer, metavar="N", help="The games in each pairing.")
@click.option(
    "--draw", type=parse_probability, metavar="P", help="Use plain Elo, with this draw chance."
)
@click.option(
    "--tiebreak",
    type=options.build_choice(TiebreakRule),
    default="standard",
    help="Ties go by the usual tie-breaks, by a play-off for first place, or by coin.",
)
@options.add_iterations_option(
    None, "How many times to play it.  [default: 100,000, fewer if large]"
)
@options.add_seed_option
@click.option("--threads", type=parse_integer, metavar="N", help="[default: every core]")
@_add_top_option("The players in the table.  [default: 16]")
@options.add_plot_option("the chances round by round")
@_add_time_class_option
@options.add_reader_options
@options.add_format_option()
def forecast(
    top: int | None,
    path: Path | None,
    columns: tuple[tuple[str, str], ...],
    output_format: OutputFormat,
    **arguments: Any,
) -> None:
    """Give each player's chance to win a tournament.

    FILE is a table with the columns player and rating, or an event's games so far. Earlier events
    in the files inform the model.
    """
    from streaks.rendering.forecast_output import build_forecast_output

    with show_progress("Playing the event") as progress:
        result = streaks.forecast(
            **arguments, by_round=bool(path), columns=dict(columns), progress=progress
        )
    if path:
        print_note(f"Wrote {streaks.save_chart(result, path)}")
    print_output(build_forecast_output(result, top), output_format)
