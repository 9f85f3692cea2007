"""The output of `calibrate`."""

from streaks.analysis.player.calibration import Calibration
from streaks.core.text import format_count
from streaks.rendering import serializers
from streaks.rendering.basis_messages import build_notes
from streaks.rendering.command_output import Block, ColumnTable, CommandOutput, StyledText, Table

_DISPLAYED_LENGTHS = 1, 2, 3, 5, 8, 12, 20, 30, 50, 100
_STREAK_COUNTS_TITLE = (
    "Win streaks, beside the number expected from the games that could have brought a streak to "
    "that length. This check holds however the opponents were paired."
)


def build_calibration_output(result: Calibration) -> CommandOutput:
    return CommandOutput(
        lambda: _build_blocks(result),
        lambda: serializers.serialize_calibration(result),
        lambda: ColumnTable.from_columns(result.to_dict()),
        build_notes(result.basis),
    )


def format_log_loss(result: Calibration) -> str:
    return (
        f"On {format_count(int(result.band_game_counts.sum()), 'game')} that the fit did not see, "
        f"the log loss is {result.log_loss['fitted']:.4f} for the fitted model and "
        f"{result.log_loss['classic']:.4f} for the classic formula, both on pre-game ratings. "
        "Lower is better."
    )


def _build_blocks(result: Calibration) -> list[Block]:
    header = ["Gap", "Games", "Score", "fitted", "classic", "Draws", "fitted", "classic"]
    rows = [
        [f"{rating_difference:+.0f}", f"{game_count:,}", *(f"{rate:.1%}" for rate in rates)]
        for rating_difference, game_count, *rates in result.bands
    ]
    return [
        StyledText(format_log_loss(result), "bold"),
        "",
        Table(header, rows),
        "",
        _STREAK_COUNTS_TITLE,
        "",
        _build_streak_table(result),
    ]


def _build_streak_table(result: Calibration) -> Table:
    rows = [
        [
            f"{count.length:,}",
            f"{count.actual:,}",
            f"{count.fitted:,.1f} ± {count.standard_deviation:,.1f}",
            f"{count.classic:,.1f}",
        ]
        for count in result.streak_counts
        if count.length in _DISPLAYED_LENGTHS
    ]
    return Table(["At least", "Streaks", "fitted", "classic"], rows)
