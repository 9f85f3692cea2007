"""`scan`."""

from collections.abc import Mapping
from pathlib import Path

from streaks.analysis.field.field_input import build_field_input
from streaks.analysis.field.results import Scan
from streaks.analysis.field.scan import scan_field
from streaks.core.options import Direction, TimeClass, validate_choice
from streaks.core.progress import Progress, ignore_progress
from streaks.data.field_source import FieldSource
from streaks.ingest.field_files import read_field
from streaks.readers.archives import StrPath
from streaks.readers.batch import ReadOptions
from streaks.readers.sources import GameSource
from streaks.rendering.files import write_file


def scan(
    files: GameSource,
    *,
    player: str | None = None,
    event: str | None = None,
    direction: Direction = "over",
    report: StrPath | None = None,
    time_class: TimeClass | None = None,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    progress: Progress = ignore_progress,
) -> Scan:
    """Rank the performances and players of `files`, or of a DataFrame, against one model.

    `player` and `event` narrow the result, not the fit. `report` is a path for an HTML page.
    """
    validate_choice("direction", direction, Direction)
    options = ReadOptions(encoding, time_class, columns or {})
    whole_field = scan_field(build_field_input(read_field(files, options, progress)), direction)
    result = whole_field.select(player, event)
    if report is not None:
        write_scan_report(whole_field, result, Path(report))
    return result


def scan_generated_season() -> Scan:
    from streaks.models.field.generated_season import generate_sample_season

    return scan_field(build_field_input(FieldSource("chess.com", generate_sample_season())))


def write_scan_report(whole_field: Scan, selected: Scan, path: Path) -> Path:
    from streaks.rendering.report.scan_page import render_scan_report

    return write_file(path, render_scan_report(whole_field, selected).encode())
