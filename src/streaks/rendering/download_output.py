"""The output of `download`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from streaks.core.text import sanitize_text
from streaks.rendering.command_output import ColumnTable, CommandOutput, JsonObject, Table
from streaks.rendering.formatting import format_rounds

if TYPE_CHECKING:
    from streaks.api.downloads import Downloaded

_STATUS_TEXTS = {"skipped": "already here"}


def build_download_output(results: Sequence[Downloaded]) -> CommandOutput:
    rows = [
        [
            sanitize_text(str(result.path or result.id)),
            f"{result.games:,}",
            _STATUS_TEXTS.get(result.status, result.status),
        ]
        for result in results
    ]
    documents = list(map(_serialize_download, results))
    csv_rows = [
        row | {"missing_rounds": " ".join(map(str, row["missing_rounds"]))} for row in documents
    ]
    return CommandOutput(
        lambda: [Table(["File", "Games", "Status"], rows, left_aligned_columns=[0, 2])],
        lambda: {"tournaments": documents},
        lambda: ColumnTable.from_rows(csv_rows),
    )


def format_failure(result: Downloaded) -> str:
    if not result.path:
        return f"{result.id} was not downloaded. {result.problem}"
    return (
        f"{result.path} lacks {format_rounds(result.missing_rounds) or 'games'}. {result.problem}"
    )


def _serialize_download(result: Downloaded) -> JsonObject:
    return {
        "id": result.id,
        "status": result.status,
        "path": result.path and str(result.path),
        "games": result.games,
        "missing_rounds": result.missing_rounds,
        "problem": result.problem or None,
    }
