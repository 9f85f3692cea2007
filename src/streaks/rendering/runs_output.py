"""The output of `runs`."""

from streaks.analysis.player.run import Run
from streaks.analysis.player.runs import Runs
from streaks.core.text import format_count
from streaks.rendering.basis_messages import build_notes, format_scope
from streaks.rendering.command_output import Block, ColumnTable, CommandOutput, StyledText, Table
from streaks.rendering.formatting import (
    KIND_NOUNS,
    format_date_range,
    format_probability,
    truncate_text,
)
from streaks.rendering.run_messages import format_score, format_tested_score
from streaks.rendering.serializers import serialize_runs

_HEADER = ["", "Score", "Dates", "Opponents", "Performance", "Chance", "Games"]


def build_runs_output(result: Runs) -> CommandOutput:
    notes = build_notes(result.basis)
    if len(result.runs) < result.run_count:
        notes.insert(
            0, f"{len(result.runs):,} of {result.run_count:,} are shown. --top shows more."
        )
    return CommandOutput(
        lambda: _build_blocks(result),
        lambda: serialize_runs(result),
        lambda: ColumnTable.from_columns(result.to_dict()),
        notes,
    )


def _format_headline(result: Runs) -> str:
    if result.kind is None:
        subject = f"{format_count(result.run_count, 'stretch', 'stretches')} of {result.score}"
    else:
        subject = format_count(result.run_count, KIND_NOUNS[result.kind])
        subject += f" of at least {result.min_length:,} games" if result.min_length > 1 else ""
    return f"{result.player} has {subject} in {format_scope(result.basis)}."


def _format_run_probability(run: Run) -> str:
    if run.p_these_games is None:
        return "no ratings"
    text = format_probability(run.p_these_games)
    return text if run.tested_games == run.length else f"{text} ({format_tested_score(run)})"


def _build_blocks(result: Runs) -> list[Block]:
    blocks: list[Block] = [StyledText(_format_headline(result), "bold")]
    if not result.runs:
        return blocks
    rows = [
        [
            f"{number}.",
            format_score(run),
            format_date_range(run.start, run.end),
            str(run.mean_opponent_rating or "?"),
            "?" if run.performance is None else str(run.performance),
            _format_run_probability(run),
            f"{run.first_game} to {run.last_game}",
        ]
        for number, run in enumerate(result.runs, 1)
    ]
    links = [
        [f"{number}.", run.first_url or "", run.last_url or ""]
        for number, run in enumerate(result.runs, 1)
        if run.first_url or run.last_url
    ]
    if links:
        blocks += ["", Table(_HEADER, rows, left_aligned_columns=[2, 6])]
        blocks += ["", Table(["", "First game", "Last game"], links, left_aligned_columns=[1, 2])]
    else:
        rows = [
            [*row, truncate_text(run.event)] for row, run in zip(rows, result.runs, strict=True)
        ]
        blocks += ["", Table([*_HEADER, "First event"], rows, left_aligned_columns=[2, 6, 7])]
    comparatives = {"better" if run.direction == "over" else "worse" for run in result.runs}
    comparative = comparatives.pop() if len(comparatives) == 1 else "one further from expectation"
    explanation = (
        f"Opponents is their mean rating. Chance is that of this score or {comparative} from those "
        "very games. It is small for any run picked from a career: streaks check allows for that."
    )
    if any(0 < run.tested_games < run.length for run in result.runs):
        explanation += " A score in brackets is that of the games with ratings, which alone count."
    return [*blocks, "", explanation]
