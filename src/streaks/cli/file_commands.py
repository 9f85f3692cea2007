"""The commands that write charts and reports, and print their paths."""

from __future__ import annotations

from pathlib import Path

import click

import streaks
from streaks.cli import history_options, options
from streaks.cli.options import is_on_command_line
from streaks.cli.terminal import print_output, print_paths, show_progress
from streaks.core.options import (
    DEFAULT_ITERATIONS,
    Direction,
    Image,
    Kind,
    Selection,
)


@click.command()
@click.option(
    "--output",
    type=Path,
    metavar="DIR",
    default="streaks-demo",
    help="Where the charts and the reports go.",
)
def demo(output: Path) -> None:
    """Do the whole job on a generated career and a generated season, offline."""
    from streaks.rendering.lengths_output import build_lengths_output

    with show_progress("Simulating careers") as progress:
        result = streaks.demo(output, progress=progress)
    print_output(build_lengths_output(result.lengths), "table")
    click.echo()
    print_paths(result.files)


@click.command()
@history_options.add_length_options
@click.option("--output", type=Path, metavar="DIR", default="charts", help="Where the charts go.")
@click.option(
    "--image", type=options.build_choice(Image), default="png", help="The charts' format."
)
@options.add_iterations_option(DEFAULT_ITERATIONS, "How many careers to simulate.")
@options.add_seed_option
@options.add_live_ratings_option
@options.add_fixed_pairings_option
def plot(
    player: str | streaks.Probabilities | None,
    selection: Selection,
    model: streaks.Model,
    kind: Kind,
    lengths: tuple[int, ...],
    output: Path,
    image: Image,
    iterations: int,
    seed: int | None,
    live_ratings: bool,
    fixed_pairings: bool,
) -> None:
    """Draw three charts of the last simulation, or of a new one if it does not apply."""
    with show_progress("Simulating careers") as progress:
        # None leaves a setting to the saved simulation.
        paths = streaks.plot(
            player,
            output,
            image=image,
            selection=None if selection == Selection() else selection,
            model=model if is_on_command_line("model") else None,
            kind=kind if is_on_command_line("kind") else None,
            lengths=lengths,
            iterations=iterations if is_on_command_line("iterations") else None,
            seed=seed,
            live_ratings=live_ratings or None,
            fixed_pairings=fixed_pairings or None,
            progress=progress,
        )
    print_paths(paths)


@click.command()
@history_options.add_history_options
@click.option(
    "--output",
    type=Path,
    metavar="FILE",
    help="Where the page goes.  [default: PLAYER-report.html]",
)
@history_options.add_claim_options
@options.add_direction_option
@options.add_verdict_iterations_option
@options.add_seed_option
def report(
    player: str | None,
    selection: Selection,
    model: streaks.Model,
    output: Path | None,
    first: str | None,
    last: str | None,
    score: str | None,
    direction: Direction,
    iterations: int | None,
    seed: int | None,
) -> None:
    """Write the verdict and its charts as one HTML file.

    With --score, or --from and --to, it answers the claim about that one run.
    """
    with show_progress("Simulating careers") as progress:
        path = streaks.report(
            player,
            output,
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
    print_paths([path])
