"""The commands that analyze a history and print the result."""

from __future__ import annotations

from pathlib import Path

import click

import streaks
from streaks.cli import history_options, options
from streaks.cli.parsing import parse_integer
from streaks.cli.terminal import print_note, print_output, show_progress
from streaks.core.options import (
    DEFAULT_ITERATIONS,
    Device,
    Direction,
    Kind,
    Selection,
)
from streaks.rendering.command_output import OutputFormat


@click.command()
@history_options.add_history_options
@options.add_format_option("csv")
def export(
    player: str | None, selection: Selection, model: streaks.Model, output_format: OutputFormat
) -> None:
    """Print the ratings table, with each game's chances.

    Ratings are pre-game. With --all-games, `streaks import` can rebuild the history from it.
    """
    from streaks.rendering.export_output import build_export_output

    result = streaks.export(player, selection=selection, model=model)
    print_output(build_export_output(result), output_format)


@click.command()
@history_options.add_length_options
@options.add_iterations_option(DEFAULT_ITERATIONS, "How many careers to simulate.")
@options.add_seed_option
@click.option(
    "--threads", type=parse_integer, metavar="N", help="How many cores to use.  [default: all]"
)
@click.option(
    "--device",
    type=options.build_choice(Device),
    default="cpu",
    help="cuda needs an NVIDIA GPU and the cuda extra.",
)
@options.add_live_ratings_option
@options.add_fixed_pairings_option
@options.add_format_option()
def simulate(
    player: str | streaks.Probabilities | None,
    selection: Selection,
    model: streaks.Model,
    kind: Kind,
    lengths: tuple[int, ...],
    iterations: int,
    seed: int | None,
    threads: int | None,
    device: Device,
    live_ratings: bool,
    fixed_pairings: bool,
    output_format: OutputFormat,
) -> None:
    """Replay a career many times and count its streaks.

    PLAYER defaults to the history last fetched or imported. lichess:NAME names the site too.
    """
    from streaks.rendering.lengths_output import build_lengths_output

    with show_progress("Simulating careers") as progress:
        result = streaks.simulate(
            player,
            selection=selection,
            model=model,
            kind=kind,
            lengths=lengths,
            iterations=iterations,
            seed=seed,
            threads=threads,
            device=device,
            live_ratings=live_ratings,
            fixed_pairings=fixed_pairings,
            progress=progress,
        )
    print_output(build_lengths_output(result), output_format)


@click.command()
@history_options.add_length_options
@options.add_count_option
@options.add_format_option()
def exact(
    player: str | streaks.Probabilities | None,
    selection: Selection,
    model: streaks.Model,
    kind: Kind,
    lengths: tuple[int, ...],
    count: int | None,
    output_format: OutputFormat,
) -> None:
    """Compute the odds of each streak length exactly.

    It gives the columns of `streaks simulate --fixed-pairings` with no sampling error, however
    small the chance.
    """
    from streaks.rendering.lengths_output import build_lengths_output

    with show_progress("Computing lengths") as progress:
        result = streaks.exact(
            player,
            selection=selection,
            model=model,
            kind=kind,
            lengths=lengths,
            count=count,
            progress=progress,
        )
    print_output(build_lengths_output(result), output_format)


@click.command()
@history_options.add_history_options
@history_options.add_claim_options
@options.add_direction_option
@options.add_verdict_iterations_option
@options.add_seed_option
@options.add_format_option()
def check(
    player: str | None,
    selection: Selection,
    model: streaks.Model,
    first: str | None,
    last: str | None,
    score: str | None,
    direction: Direction,
    iterations: int | None,
    seed: int | None,
    output_format: OutputFormat,
) -> None:
    """Say whether a player's streaks are surprising.

    It finds the most surprising runs and allows for having searched the whole career. GAME is a
    game's address or id, or its number in `streaks export` with the same options.
    """
    from streaks.rendering.verdict_output import build_verdict_output

    with show_progress("Simulating careers") as progress:
        verdict = streaks.check(
            player,
            selection=selection,
            model=model,
            first=first,
            last=last,
            score=score,
            direction=direction,
            iterations=iterations,
            seed=seed,
            progress=progress,
        )
    print_output(build_verdict_output(verdict), output_format)


@click.command()
@history_options.add_history_options
@options.add_plot_option("the chart")
@options.add_format_option()
def calibrate(
    player: str | None,
    selection: Selection,
    model: streaks.Model,
    path: Path | None,
    output_format: OutputFormat,
) -> None:
    """Test both models on games that the fit did not see."""
    from streaks.rendering.calibration_output import build_calibration_output

    result = streaks.calibrate(player, selection=selection, model=model)
    if path:
        print_note(f"Wrote {streaks.save_chart(result, path)}")
    print_output(build_calibration_output(result), output_format)
