"""The output of `export`, which is streamed in batches of rows."""

from streaks.analysis.player.ratings_table import Exported
from streaks.core.columns import Columns
from streaks.rendering.basis_messages import build_notes
from streaks.rendering.command_output import ColumnTable, CommandOutput, Table

_HEADER = ["Game", "Ended", "Color", "Rating", "Opponent", "Rating", "Result", "Win", "Draw"]
_RESULT_VALUES = {0.0: 0, 0.5: 0.5, 1.0: 1}  # Wins and losses print as integers.


def build_export_output(result: Exported) -> CommandOutput:
    def read_columns(span: slice) -> Columns:
        columns = result.to_dict(span)
        return columns | {"result": list(map(_RESULT_VALUES.get, columns["result"]))}

    table = ColumnTable(result.games, read_columns)
    cells = ColumnTable(result.games, lambda span: _format_cells(read_columns(span)))
    return CommandOutput(
        lambda: [Table(_HEADER, cells, left_aligned_columns=[1, 2, 4])],
        lambda: table,
        lambda: table,
        build_notes(result.basis),
    )


def _format_cells(columns: Columns) -> Columns:
    names = "number", "ended_at", "color", "rating", "opponent", "opponent_rating", "result"
    return {
        **{name: ["?" if cell is None else str(cell) for cell in columns[name]] for name in names},
        **{name: [f"{cell:.1%}" for cell in columns[name]] for name in ("p_win", "p_draw")},
    }
