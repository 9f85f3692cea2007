"""The output of `simulate` and `exact`."""

from streaks.analysis.player.lengths import Lengths
from streaks.analysis.player.run import Run
from streaks.core.text import format_count
from streaks.rendering import serializers
from streaks.rendering.basis_messages import build_notes, format_scope, format_search_warnings
from streaks.rendering.command_output import Block, ColumnTable, CommandOutput, StyledText, Table
from streaks.rendering.formatting import (
    KIND_NOUNS,
    format_mean,
    format_probability,
    format_quoted_probability,
    format_sampled_probability,
)
from streaks.rendering.run_messages import format_circumstances

_MAX_ROW_COUNT = 14
_ROW_STEPS = [mantissa * 10**exponent for exponent in range(7) for mantissa in (1, 2, 5)]
_MIN_DISPLAYED_PROBABILITY = 0.002


def build_lengths_output(result: Lengths) -> CommandOutput:
    return CommandOutput(
        lambda: _build_blocks(result),
        lambda: serializers.serialize_lengths(result),
        lambda: ColumnTable.from_columns(result.to_dict()),
        build_notes(result.basis, format_method(result)),
    )


def format_method(result: Lengths) -> str:
    if run := result.run:
        live_clause = " with live ratings" if run.live_ratings else ""
        method = (
            f"{format_count(run.iterations, 'simulated career')}{live_clause}, seed {run.seed}."
        )
    else:
        method = "Computed exactly, with no sampling error."
    if not result.paired_by_score:
        return method
    games = format_count(result.paired_by_score, "tournament game")
    if result.fixed_pairings:
        return (
            f"{method} In {games} a better score brought stronger opponents, so keeping the same "
            "ones overstates streaks. `streaks simulate` allows for that by default."
        )
    return f"{method} In {games} the opponents' strength follows the simulated score."


def format_headline(result: Lengths) -> str:
    noun, player = KIND_NOUNS[result.kind], result.basis.player
    scope = searched_games = format_scope(result.basis)
    if result.fixed_pairings and result.basis.site:
        scope += " against the same opponents"
    if result.longest:
        qualifier = f" in {searched_games}" if result.basis.selection.is_window else ""
        return (
            f"The longest {noun} of {player}{qualifier} is {format_count(result.longest, 'game')}. "
            f"The chance of one at least that long, somewhere in {scope}, is "
            f"{_format_quoted_estimate(result, result.longest)}{_format_ratings_clause(result)}."
        )
    if result.actual is not None:
        return (
            f"{player} has no {noun} in {searched_games}. The chance of having one in {scope} is "
            f"{_format_quoted_estimate(result, 1)}{_format_ratings_clause(result)}."
        )
    if not (median_length := int((result.p_at_least >= 0.5).sum())):
        return f"The chance of any {noun} in these games is {format_p_at_least(result, 1)}."
    return (
        f"In these games, the chance that the longest {noun} reaches {median_length:,} is "
        f"{format_p_at_least(result, median_length)}."
    )


def format_longest_streak(streak: Run) -> str:
    text = f"That streak: {format_circumstances(streak)}."
    if game_count := streak.length - streak.tested_games:
        text += f" Ratings are missing in {game_count:,} of its games, whose chances are assumed."
    return text


def format_requested_lengths(result: Lengths) -> list[str]:
    return [
        f"The chance of a streak of {length:,} or more is {format_p_at_least(result, length)}."
        for length in result.requested_lengths
    ]


def format_p_at_least(result: Lengths, length: int) -> str:
    return _format_estimate(result, result.p_at_least[length - 1])


def get_max_notable_length(result: Lengths) -> int:
    """Return the longest length that occurred or has `_MIN_DISPLAYED_PROBABILITY`."""
    return max(1, result.longest, int((result.p_at_least >= _MIN_DISPLAYED_PROBABILITY).sum()))


def _format_ratings_clause(result: Lengths) -> str:
    return ", with no ratings to go by" if result.without_ratings == result.games else ""


def _format_quoted_estimate(result: Lengths, length: int) -> str:
    if result.run:
        return format_p_at_least(result, length)
    return format_quoted_probability(result.p_at_least[length - 1])


def _format_estimate(result: Lengths, probability: float) -> str:
    if result.run:
        return format_sampled_probability(probability, result.run.iterations)
    return format_probability(probability)


def _build_blocks(result: Lengths) -> list[Block]:
    blocks: list[Block] = [StyledText(format_headline(result), "bold")]
    blocks += format_search_warnings(result.basis)
    if streak := result.longest_streak:
        links = (
            f" {streak.first_url} to {streak.last_url}"
            if streak.first_url and streak.last_url
            else ""
        )
        blocks.append(f"{format_longest_streak(streak)}{links}")
    blocks += format_requested_lengths(result)
    blocks += [
        f"The chance of {result.count:,} or more streaks of at least {length:,} is "
        f"{format_probability(probability)}."
        for length, probability in result.p_count.items()
    ]
    return [*blocks, "", _build_table(result)]


def _build_table(result: Lengths) -> Table:
    max_length = get_max_notable_length(result)
    step = next(step for step in _ROW_STEPS if max_length <= step * _MAX_ROW_COUNT)
    bold_lengths = {result.longest, *result.requested_lengths} - {0}
    lengths = sorted({1, *range(step, max_length + 1, step), *bold_lengths})
    indices = [length - 1 for length in lengths]
    columns = {"Length": [f"{length:,}" for length in lengths]}
    if result.actual is not None:
        columns["Actual"] = [f"{count:,}" for count in result.actual[indices]]
    zero_text = f"< {format_mean(3 / result.run.iterations)}" if result.run else "0"
    columns["Expected"] = [
        format_mean(mean) if mean else zero_text for mean in result.expected[indices]
    ]
    if result.low is not None and result.high is not None:
        columns["95% range"] = [f"{result.low[i]:,} to {result.high[i]:,}" for i in indices]
    columns["One exactly"] = [_format_estimate(result, p) for p in result.p_exactly[indices]]
    columns["One at least"] = [_format_estimate(result, p) for p in result.p_at_least[indices]]
    if (standard_error := result.standard_error) is not None:
        columns["Std. error"] = [
            f"±{100 * error:.2g}%" if error > 1e-6 else "" for error in standard_error[indices]
        ]
    return Table(
        list(columns),
        list(zip(*columns.values(), strict=True)),
        bold_rows=[index for index, length in enumerate(lengths) if length in bold_lengths],
    )
