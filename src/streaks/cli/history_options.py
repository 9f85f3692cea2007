"""The options of the commands that read a history: its player, selection and model."""

import functools
from datetime import date
from pathlib import Path

import click

import streaks
from streaks.cli.options import (
    Command,
    add_encoding_option,
    add_kind_option,
    build_choice,
    compose_decorators,
    is_on_command_line,
)
from streaks.cli.parsing import parse_date, parse_integer, parse_probability
from streaks.core.options import (
    DEFAULT_DRAW_DECAY,
    DEFAULT_MAX_DRAW,
    ModelName,
    PriorName,
    Selection,
    TimeClass,
)

_add_selection_and_model_flags = compose_decorators(
    click.option(
        "--time-class",
        "time_classes",
        type=build_choice(TimeClass),
        multiple=True,
        help="Only this time class. Repeatable.",
    ),
    click.option(
        "--time-control", metavar="SECONDS", help="Only this time control, such as 180 or 180+2."
    ),
    click.option(
        "--since",
        type=parse_date,
        metavar="DATE",
        help="Only games that ended on or after this UTC date.",
    ),
    click.option(
        "--until",
        type=parse_date,
        metavar="DATE",
        help="Only games that ended on or before this UTC date.",
    ),
    click.option(
        "--all-games", is_flag=True, help="Keep unrated, variant, daily and exhibition games too."
    ),
    click.option("--no-tournaments", is_flag=True, help="Leave out tournament games."),
    click.option("--event", metavar="TEXT", help="Only events with this text in their name."),
    click.option("--opponent", metavar="NAME", help="Only games against this opponent."),
    click.option(
        "--min-opponent-rating",
        type=parse_integer,
        metavar="R",
        help="Only opponents rated at least this before the game.",
    ),
    click.option(
        "--model",
        type=build_choice(ModelName),
        default="fitted",
        help="Fit the chances to the player's games, or use a fixed formula.",
    ),
    click.option(
        "--prior",
        type=build_choice(PriorName),
        default="population",
        help="fitted: start from real players of this site and level, or from plain Elo.",
    ),
    click.option(
        "--max-draw",
        type=parse_probability,
        metavar="P",
        default=DEFAULT_MAX_DRAW,
        help="classic: the draw chance between equals.",
    ),
    click.option(
        "--draw-decay",
        type=float,
        metavar="X",
        default=DEFAULT_DRAW_DECAY,
        help="classic: how fast draws fall with the rating difference.",
    ),
)


def add_selection_and_model_options(command: Command) -> Command:
    """Add the options that `command` receives as `selection` and `model`."""

    @functools.wraps(command)
    def invoke_command(
        time_classes: tuple[TimeClass, ...],
        time_control: str | None,
        since: date | None,
        until: date | None,
        all_games: bool,
        no_tournaments: bool,
        event: str | None,
        opponent: str | None,
        min_opponent_rating: int | None,
        model: ModelName,
        prior: PriorName,
        max_draw: float,
        draw_decay: float,
        **other_arguments: object,
    ) -> None:
        if model != "classic" and any(map(is_on_command_line, ("max_draw", "draw_decay"))):
            raise click.UsageError("--max-draw and --draw-decay need --model classic.")
        if model != "fitted" and is_on_command_line("prior"):
            raise click.UsageError("--prior needs --model fitted.")
        command(
            selection=Selection(
                time_classes,
                time_control,
                since,
                until,
                all_games,
                no_tournaments,
                event,
                opponent,
                min_opponent_rating,
            ),
            model=streaks.Classic(max_draw, draw_decay)
            if model == "classic"
            else streaks.Fitted(prior),
            **other_arguments,
        )

    return _add_selection_and_model_flags(invoke_command)


add_history_options = compose_decorators(
    click.argument("player", required=False), add_selection_and_model_options
)
add_claim_options = compose_decorators(
    click.option(
        "--score", metavar="POINTS/GAMES", help="Test the stretch with this score, such as 45.5/46."
    ),
    click.option("--from", "first", metavar="GAME", help="The first game of a stretch to test."),
    click.option("--to", "last", metavar="GAME", help="Its last game."),
)


def add_length_options(command: Command) -> Command:
    """Add the history options, `kind` and `lengths`. `player` may be a `Probabilities`."""

    @functools.wraps(command)
    def invoke_command(
        player: str | None,
        probabilities: Path | None,
        encoding: str | None,
        **other_arguments: object,
    ) -> None:
        if probabilities and player:
            raise click.UsageError("Pass either PLAYER or --probabilities, not both.")
        command(
            player=streaks.read_probabilities(probabilities, encoding=encoding)
            if probabilities
            else player,
            **other_arguments,
        )

    return compose_decorators(
        add_history_options,
        add_kind_option,
        click.option(
            "--length",
            "lengths",
            type=parse_integer,
            metavar="K",
            multiple=True,
            help="A streak length to headline. Repeatable.",
        ),
        click.option(
            "--probabilities",
            type=Path,
            metavar="FILE",
            help="In place of a player: a table with a win column, and optionally draw and result.",
        ),
        add_encoding_option,
    )(invoke_command)
