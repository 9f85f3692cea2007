"""Results go to standard output. Progress and notes go to standard error."""

import contextlib
import errno
import logging
import re
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from streaks.core.progress import Progress
from streaks.core.text import sanitize_text
from streaks.rendering.command_output import CommandOutput, OutputFormat

_PROGRESS_INTERVAL_SECONDS = 10


def translate_parameter_names(message: str, command: click.Command) -> str:
    """Replace each backticked parameter of `command` with its flag or argument name.

    >>> command = click.Command("check", params=[click.Option(["--from", "first"])])
    >>> translate_parameter_names("Pass `first`, not `other`.", command)
    'Pass --from, not `other`.'
    """
    flags = {
        parameter.name: parameter.opts[0]
        if isinstance(parameter, click.Option)
        else parameter.human_readable_name
        for parameter in command.params
    }
    return re.sub(r"`(\w+)`", lambda match: flags.get(match[1], match[0]), message)


class NoteHandler(logging.Handler):
    """Prints the library's log records, with parameter names translated for `command`."""

    def __init__(self, command: click.Command) -> None:
        super().__init__()
        self._command = command

    def emit(self, record: logging.LogRecord) -> None:
        print_note(translate_parameter_names(record.getMessage(), self._command))


def sanitize_lines(text: str) -> str:
    """Remove control characters, and indent every line after the first."""
    return "\n  ".join(map(sanitize_text, text.split("\n")))


def print_note(text: str) -> None:
    with contextlib.suppress(OSError):  # An unwritable standard error must not lose the result.
        print(sanitize_lines(text), file=sys.stderr)


def print_output(output: CommandOutput, output_format: OutputFormat) -> None:
    omitted_notes = output.write(output_format, sys.stdout)
    sys.stdout.flush()
    for note in omitted_notes:
        print_note(note)


def print_paths(paths: Iterable[Path]) -> None:
    click.echo("\n".join(map(str, paths)))


@contextlib.contextmanager
def wrap_output_errors() -> Iterator[None]:
    """Report a failed write to standard output. The library wraps every other `OSError`."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EPIPE or error.filename:
            raise
        # Closing discards the buffer, whose flush would fail again at exit.
        with contextlib.suppress(OSError):
            sys.stdout.close()
        raise click.ClickException(f"Cannot write the output: {error.strerror}.") from error


@contextlib.contextmanager
def show_progress(label: str) -> Iterator[Progress]:
    """Yield a callback that draws a bar on a terminal, and otherwise prints periodic lines."""
    if not sys.stderr.isatty():
        yield _create_line_reporter(label)
        return
    from rich import console, progress

    count_column = progress.TextColumn("{task.completed:,.0f}")
    columns = *progress.Progress.get_default_columns(), count_column
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda completed, total: bar.update(task, completed=completed, total=total)


def _create_line_reporter(label: str) -> Progress:
    last_report_time = time.monotonic()

    def report_progress(completed: int, total: int | None) -> None:
        nonlocal last_report_time
        if time.monotonic() - last_report_time > _PROGRESS_INTERVAL_SECONDS:
            last_report_time = time.monotonic()
            print_note(f"{label}: {completed:,}" + (f" of {total:,}" if total else ""))

    return report_progress
