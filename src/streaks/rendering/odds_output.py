"""The output of `odds`."""

from streaks.analysis.forecast.streak_odds import Odds
from streaks.core.text import format_count
from streaks.rendering.command_output import Block, ColumnTable, CommandOutput, StyledText, Table
from streaks.rendering.formatting import KIND_NOUNS, format_probability
from streaks.rendering.serializers import serialize_odds


def build_odds_output(result: Odds) -> CommandOutput:
    return CommandOutput(
        lambda: _build_blocks(result),
        lambda: serialize_odds(result),
        lambda: ColumnTable.from_rows([serialize_odds(result)]),
    )


def _build_blocks(result: Odds) -> list[Block]:
    rows = [
        [f"Chance of a streak of {result.length:,} or more", f"{result.p_at_least:.10g}"],
        [f"Chance of a streak of exactly {result.length:,}", f"{result.p_exactly:.10g}"],
        [f"Expected streaks of exactly {result.length:,}", f"{result.expected:.10g}"],
    ]
    if result.p_count is not None:
        rows.append([f"Chance of {result.count:,} or more such streaks", f"{result.p_count:.10g}"])
    draw_clause = f" and a draw chance of {100 * result.draw:g}%" if result.draw else ""
    headline = (
        f"In {format_count(result.games, 'game')} at a win chance of {100 * result.win:g}%"
        f"{draw_clause}, the chance that the longest {KIND_NOUNS[result.kind]} reaches "
        f"{result.length:,} is {format_probability(result.p_at_least)}."
    )
    table = Table(["Figure", "Value"], rows, left_aligned_columns=[0, 1])
    return [StyledText(headline, "bold"), "", table]
