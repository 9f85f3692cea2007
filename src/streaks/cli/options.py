"""The arguments and options that several commands take.

A click parameter has the name of the library parameter that it sets, so that
`terminal.translate_parameter_names` can map one to the other.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import get_args

import click

from streaks.cli.parsing import parse_column, parse_integer
from streaks.core.options import (
    Direction,
    Kind,
)
from streaks.rendering.command_output import OutputFormat

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


def build_choice(literal: object) -> click.Choice[str]:
    return click.Choice(get_args(literal), case_sensitive=False)


def is_on_command_line(name: str) -> bool:
    source = click.get_current_context().get_parameter_source(name)
    return source is click.core.ParameterSource.COMMANDLINE


def add_iterations_option(default: int | None, help_text: str) -> Decorator:
    return click.option(
        "--iterations", type=parse_integer, metavar="N", default=default, help=help_text
    )


def add_plot_option(subject: str) -> Decorator:
    help_text = f"Also draw {subject}, as .png or .svg."
    return click.option("--plot", "path", type=Path, metavar="FILE", help=help_text)


def add_format_option(default: OutputFormat = "table") -> Decorator:
    return click.option(
        "--format",
        "output_format",
        type=build_choice(OutputFormat),
        default=default,
        help="How to print the result.",
    )


def compose_decorators(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(
        lambda inner, outer: outer(inner), reversed(decorators), command
    )


add_seed_option = click.option(
    "--seed",
    type=parse_integer,
    metavar="N",
    help="Repeat a run. By default one is chosen and printed.",
)
add_kind_option = click.option(
    "--kind",
    type=build_choice(Kind),
    default="win",
    help="The kind of streak. one-draw is no loss and at most one draw.",
)
add_direction_option = click.option(
    "--direction",
    type=build_choice(Direction),
    default="over",
    help="Test results above expectation, or losing runs and slumps below it.",
)
add_verdict_iterations_option = add_iterations_option(
    None, "How many careers to simulate.  [default: until the verdict is settled]"
)
add_count_option = click.option(
    "--count",
    type=parse_integer,
    metavar="C",
    help="Also give the chance of C or more streaks that long or longer.",
)
add_live_ratings_option = click.option(
    "--live-ratings",
    is_flag=True,
    help="Let each simulated result move the rating until the day ends.",
)
add_fixed_pairings_option = click.option(
    "--fixed-pairings",
    is_flag=True,
    help="Keep the real opponents in Swiss events, whatever the simulated results.",
)
add_games_option = click.option(
    "--games", type=parse_integer, metavar="N", required=True, help="The number of games."
)

add_encoding_option = click.option(
    "--encoding", metavar="NAME", help="The files' encoding, if not UTF-8, UTF-16 or cp1252."
)
add_reader_options = compose_decorators(
    add_encoding_option,
    click.option(
        "--column",
        "columns",
        type=parse_column,
        metavar="NAME=HEADER",
        multiple=True,
        help="Read the PGN tag NAME from a table's column HEADER. Repeatable.",
    ),
)
