"""The command line. Each command calls one function of `streaks.api` and prints its result."""

import gc
import io
import logging
import os
import sys
from pathlib import Path
from typing import Any

import click

from streaks.cli import (
    analysis_commands,
    field_commands,
    file_commands,
    histories,
    odds_commands,
    search_commands,
)
from streaks.cli.terminal import (
    NoteHandler,
    sanitize_lines,
    translate_parameter_names,
    wrap_output_errors,
)
from streaks.core.errors import StreaksError
from streaks.core.progress import logger
from streaks.core.version import __version__


class _CommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with wrap_output_errors():  # --help and --version print during parsing.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with wrap_output_errors():
                return super().invoke(ctx)
        except StreaksError as error:
            command = self.commands[ctx.invoked_subcommand or ""]
            message = translate_parameter_names(str(error), command)
            raise click.ClickException(sanitize_lines(message)) from error
        except MemoryError as error:
            raise click.ClickException("Out of memory. Select fewer games.") from error


@click.group(
    cls=_CommandGroup,
    commands=[
        file_commands.demo,
        histories.fetch,
        histories.import_,
        histories.list_,
        histories.remove,
        analysis_commands.export,
        analysis_commands.simulate,
        analysis_commands.exact,
        file_commands.plot,
        search_commands.runs,
        analysis_commands.check,
        search_commands.compare,
        analysis_commands.calibrate,
        file_commands.report,
        field_commands.download,
        field_commands.scan,
        field_commands.forecast,
        odds_commands.odds,
        odds_commands.match,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="streaks")
def commands() -> None:
    """Is this streak surprising? Simulated and exact odds from a chess player's own games.

    Try `streaks demo`, or `streaks fetch NAME` and then `streaks check`.
    """
    command_name = click.get_current_context().invoked_subcommand or ""
    logger.setLevel(logging.INFO)
    logger.handlers = [NoteHandler(commands.commands[command_name])]


def main() -> None:
    # Module imports allocate many objects that live until exit, so collect garbage rarely.
    gc.set_threshold(200_000, 50, 100)
    # The matrices are small, and idle BLAS threads would spin on the cores that kernels need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python sets a standard stream to None if its descriptor is closed at start-up.
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115
    if not sys.stdout:
        sys.exit("Error: Cannot write the output: standard output is closed.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        commands()
    finally:
        gc.freeze()
