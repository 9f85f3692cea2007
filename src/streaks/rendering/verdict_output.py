"""The output of `check`."""

from streaks.analysis.player.verdict import Assessment
from streaks.rendering import verdict_messages as messages
from streaks.rendering.basis_messages import build_notes
from streaks.rendering.claim_messages import format_claim
from streaks.rendering.command_output import Block, ColumnTable, CommandOutput, StyledText
from streaks.rendering.comparison_output import format_tournament_difference
from streaks.rendering.run_messages import format_game_citation, format_opponents
from streaks.rendering.verdict_headline import format_headline
from streaks.rendering.verdict_serializers import serialize_verdict, serialize_verdict_rows


def build_verdict_output(verdict: Assessment) -> CommandOutput:
    return CommandOutput(
        lambda: _build_blocks(verdict),
        lambda: serialize_verdict(verdict),
        lambda: ColumnTable.from_rows(serialize_verdict_rows(verdict)),
        build_notes(verdict.basis, messages.format_method(verdict)),
    )


def _build_blocks(verdict: Assessment) -> list[Block]:
    blocks: list[Block] = [
        StyledText(format_headline(verdict), "bold"),
        *filter(None, [format_claim(verdict)]),
        "",
        " ".join(messages.format_explanation(verdict)),
    ]
    if difference := format_tournament_difference(verdict.tournament_groups):
        blocks += ["", difference]
    for title, streak in messages.label_runs(verdict):
        lines = [
            format_opponents(streak),
            *(
                f"{label}: {value}"
                for label, value in messages.format_probabilities(verdict, streak)
            ),
            *messages.format_remarks(streak),
            f"First: {format_game_citation(streak.start, streak.first_url, streak.first_game)}",
            f"Last: {format_game_citation(streak.end, streak.last_url, streak.last_game)}",
        ]
        blocks += ["", StyledText(title, "bold")]
        blocks += [StyledText(line, indent=3) for line in lines]
    return blocks
