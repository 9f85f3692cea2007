"""The commands that list a history's runs and compare groups of its games."""

from __future__ import annotations

from pathlib import Path

import click

import streaks
from streaks.cli import history_options, options
from streaks.cli.parsing import parse_integer
from streaks.cli.terminal import print_note, print_output
from streaks.core.options import (
    DEFAULT_FILTERED_RUN_COUNT,
    DEFAULT_RUN_COUNT,
    Grouping,
    Kind,
    RunOrder,
    Selection,
)
from streaks.rendering.command_output import OutputFormat


@click.command()
@history_options.add_history_options
@options.add_kind_option
@click.option("--min-length", type=parse_integer, metavar="K", help="Only streaks this long.")
@click.option(
    "--score", metavar="POINTS/GAMES", help="Find every stretch with this score, such as 45.5/46."
)
@click.option(
    "--sort",
    type=options.build_choice(RunOrder),
    default="length",
    help="Longest first, or least probable first.",
)
@click.option(
    "--top",
    type=parse_integer,
    metavar="N",
    help=f"How many to list.  [default: {DEFAULT_RUN_COUNT}, or {DEFAULT_FILTERED_RUN_COUNT} with "
    "--score or --min-length]",
)
@options.add_format_option()
def runs(
    player: str | None,
    selection: Selection,
    model: streaks.Model,
    kind: Kind,
    min_length: int | None,
    score: str | None,
    sort: RunOrder,
    top: int | None,
    output_format: OutputFormat,
) -> None:
    """List a player's real streaks, with dates and links."""
    from streaks.rendering.runs_output import build_runs_output

    result = streaks.find_runs(
        player,
        selection=selection,
        model=model,
        kind=kind if options.is_on_command_line("kind") else None,
        min_length=min_length,
        score=score,
        sort=sort,
        top=top,
    )
    print_output(build_runs_output(result), output_format)


@click.command()
@click.argument("players", nargs=-1, metavar="[PLAYER]...")
@click.option(
    "--by",
    type=options.build_choice(Grouping),
    default="tournament",
    help="How to group the games.",
)
@history_options.add_selection_and_model_options
@options.add_plot_option("a forest plot")
@options.add_format_option()
def compare(
    players: tuple[str, ...],
    by: Grouping,
    selection: Selection,
    model: streaks.Model,
    path: Path | None,
    output_format: OutputFormat,
) -> None:
    """Compare actual and expected scores in groups of games.

    Each difference is in rating points, with a 95% interval. Several players are set side by side.
    """
    from streaks.rendering.comparison_output import build_comparison_output

    result = streaks.compare(players, by=by, selection=selection, model=model)
    if path:
        print_note(f"Wrote {streaks.save_chart(result, path)}")
    print_output(build_comparison_output(result), output_format)
