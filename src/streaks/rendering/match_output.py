"""The output of `match`."""

from streaks.analysis.forecast.match_odds import GamesNeeded, Match
from streaks.core import limits
from streaks.core.text import format_count
from streaks.rendering import serializers
from streaks.rendering.command_output import Block, ColumnTable, CommandOutput, StyledText, Table
from streaks.rendering.formatting import format_probability, format_sampled_probability


def build_match_output(result: Match) -> CommandOutput:
    notes = [format_match_settings(result)]
    if estimate := result.estimate:
        notes.append(
            f"The draw rate at this level, and White's advantage of {estimate.color_advantage:.0f} "
            f"points, are fitted to {estimate.source}. Colors alternate."
        )
    if simulated := result.simulated:
        match_count = format_count(simulated.iterations, "simulated match", "simulated matches")
        notes.append(f"{match_count}, seed {simulated.seed}.")
    return CommandOutput(
        lambda: _build_blocks(result),
        lambda: serializers.serialize_match(result),
        lambda: ColumnTable.from_rows([serializers.serialize_match_row(result)]),
        notes,
    )


def format_match_settings(result: Match) -> str:
    game = result.parameters
    return (
        f"Each game: win {game.win:.1%}, draw {game.draw:.1%}, loss {game.loss:.1%} · "
        f"tie-break: {result.tiebreak}"
    )


def format_match_length(result: Match) -> str:
    length = format_count(result.games, "game")
    if result.score is None:
        return length
    return f"{length} from {result.score:g}-{result.opponent_score:g}"


def _build_blocks(result: Match) -> list[Block]:
    headline = (
        f"The chance of winning a match of {format_match_length(result)} is "
        f"{format_probability(result.win)}."
    )
    for points, verb in (result.score, "won"), (result.opponent_score, "lost"):
        if 2 * (points or 0) > result.games:
            headline = f"A match of {format_match_length(result)} is already {verb}."
    target_rows = [
        [f"{100 * needed.target:g}%", _format_games_needed(needed)]
        for needed in result.games_needed
    ]
    blocks: list[Block] = [StyledText(headline, "bold"), "", _build_outcome_table(result)]
    if result.score is None:
        blocks += ["", Table(["Target", "Games needed"], target_rows, left_aligned_columns=[1])]
    return blocks


def _build_outcome_table(result: Match) -> Table:
    exact = result.win, result.tie, result.loss
    columns = {"Match": ["Win", "Tie", "Loss"], "Exact": [f"{p:.6g}" for p in exact]}
    if simulated := result.simulated:
        frequencies = simulated.win, simulated.tie, simulated.loss
        columns["Simulated"] = [
            f"{frequency:.6g}"
            if frequency or not probability
            else format_sampled_probability(0, simulated.iterations)
            for frequency, probability in zip(frequencies, exact, strict=True)
        ]
    rows = list(zip(*columns.values(), strict=True))
    return Table(list(columns), rows, left_aligned_columns=[0])


def _format_games_needed(needed: GamesNeeded) -> str:
    if needed.beyond_limit:
        return f"too close to call within the limit of {limits.MAX_MATCH_HORIZON:,} games"
    if needed.games is None:
        return "never: longer matches do not stay at this chance"
    return f"{needed.games:,}"
