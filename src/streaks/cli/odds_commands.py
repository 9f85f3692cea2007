"""The commands that compute odds from constant probabilities and read no games."""

from pathlib import Path

import click

import streaks
from streaks.cli import options
from streaks.cli.parsing import parse_integer, parse_probability, parse_rating
from streaks.cli.terminal import print_note, print_output
from streaks.core.options import DEFAULT_TARGETS, Kind, Tiebreak, TimeClass
from streaks.rendering.command_output import OutputFormat


@click.command()
@options.add_games_option
@click.option(
    "--win",
    type=parse_probability,
    metavar="P",
    required=True,
    help="Each game's win chance, as 0.8 or 80%.",
)
@click.option(
    "--draw", type=parse_probability, metavar="P", default=0.0, help="Each game's draw chance."
)
@click.option(
    "--length", type=parse_integer, metavar="K", required=True, help="The streak's length."
)
@options.add_kind_option
@options.add_count_option
@options.add_format_option()
def odds(
    games: int,
    win: float,
    draw: float,
    length: int,
    kind: Kind,
    count: int | None,
    output_format: OutputFormat,
) -> None:
    """Give the odds of a streak in N games at one chance."""
    from streaks.rendering.odds_output import build_odds_output

    result = streaks.odds(games, win, length, draw=draw, kind=kind, count=count)
    print_output(build_odds_output(result), output_format)


@click.command()
@options.add_games_option
@click.option(
    "--win", type=parse_probability, metavar="P", help="Each game's win chance, as 0.2 or 20%."
)
@click.option(
    "--ratings",
    type=parse_rating,
    nargs=2,
    metavar="A B",
    help="In place of --win: this player's rating and the opponent's.",
)
@click.option(
    "--draw",
    type=parse_probability,
    metavar="P",
    help="Each game's draw chance.  [default with --ratings: that of real games at this level]",
)
@click.option(
    "--time-class",
    type=options.build_choice(TimeClass),
    help="In place of --draw: the kind of real games.  [default: classical]",
)
@click.option("--score", metavar="A-B", help="The score so far, such as 4.5-5.5.")
@click.option(
    "--tiebreak",
    type=options.build_choice(Tiebreak),
    default="none",
    help="How a tied match is settled. draw-odds is one more game, whose draw goes to this player.",
)
@click.option(
    "--target",
    "targets",
    type=parse_probability,
    metavar="P",
    multiple=True,
    default=DEFAULT_TARGETS,
    help="Give the games needed to win with this chance. Repeatable.",
)
@options.add_iterations_option(None, "Also simulate this many matches.")
@options.add_seed_option
@options.add_plot_option("the chance against match length")
@options.add_format_option()
def match(
    games: int,
    win: float | None,
    ratings: tuple[float, float] | None,
    draw: float | None,
    time_class: TimeClass | None,
    score: str | None,
    tiebreak: Tiebreak,
    targets: tuple[float, ...],
    iterations: int | None,
    seed: int | None,
    path: Path | None,
    output_format: OutputFormat,
) -> None:
    """Give the odds of winning a match of N games."""
    from streaks.rendering.match_output import build_match_output

    result = streaks.match(
        games,
        draw=draw,
        win=win,
        ratings=ratings,
        time_class=time_class,
        score=score,
        tiebreak=tiebreak,
        targets=targets,
        iterations=iterations,
        seed=seed,
    )
    if path:
        print_note(f"Wrote {streaks.save_chart(result, path)}")
    print_output(build_match_output(result), output_format)
