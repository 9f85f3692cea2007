"""The output of `compare`. It describes differences, and never their cause."""

import itertools

from streaks.analysis.player.comparison import ComparedPlayer, Comparison, Group
from streaks.analysis.player.grouping import OTHER, TOURNAMENT
from streaks.core.options import SIGNIFICANCE_LEVEL
from streaks.core.text import format_count
from streaks.rendering.basis_messages import build_notes
from streaks.rendering.command_output import Block, ColumnTable, CommandOutput, StyledText, Table
from streaks.rendering.formatting import MIN_PROBABILITY
from streaks.rendering.serializers import serialize_comparison

_MAX_DISPLAYED_GROUP_COUNT = 20  # for each player
_CAUSES = (
    "A difference describes results and says nothing of its cause: effort, preparation, the clock "
    "and misrated opponents all produce one."
)


def build_comparison_output(result: Comparison) -> CommandOutput:
    notes = [
        note
        for player in result.players
        for note in build_notes(player.basis, _format_method(player))
    ]
    return CommandOutput(
        lambda: _build_blocks(result),
        lambda: serialize_comparison(result),
        lambda: ColumnTable.from_columns(result.to_dict()),
        notes,
    )


def is_significant(group: Group) -> bool:
    return group.p_adjusted < SIGNIFICANCE_LEVEL


def select_displayed_groups(result: Comparison) -> list[Group]:
    """Keep each player's significant groups, then the largest ones, in their order."""
    displayed = []
    for _, player_groups in itertools.groupby(result.groups, lambda group: group.player):
        groups = list(player_groups)
        ranking = sorted(groups, key=lambda group: (not is_significant(group), -group.games))
        kept = set(groups if result.by == "year" else ranking[:_MAX_DISPLAYED_GROUP_COUNT])
        displayed += [group for group in groups if group in kept]
    return displayed


def format_tournament_difference(groups: list[Group]) -> str | None:
    """Describe a significant difference between tournament games and the others."""
    groups_by_name = {group.group: group for group in groups}
    if len(groups_by_name) < 2 or not any(map(is_significant, groups)):
        return None
    tournament, other = groups_by_name[TOURNAMENT], groups_by_name[OTHER]
    if tournament.low <= other.excess_rating <= tournament.high and (
        other.low <= tournament.excess_rating <= other.high
    ):
        return None  # Both groups differ from the model alike.
    difference = tournament.excess_rating - other.excess_rating
    return (
        f"Results in tournaments are about {abs(difference):.0f} rating points "
        f"{'higher' if difference > 0 else 'lower'} than elsewhere: "
        f"{_format_share(tournament, 'tournament game')}, and "
        f"{_format_share(other, 'other game')}. {_CAUSES} The verdict does not test it: "
        "see streaks compare."
    )


def _format_share(group: Group, noun: str) -> str:
    return (
        f"{group.score / group.games:.1%} in {format_count(group.games, noun)} where "
        f"{group.expected_score / group.games:.1%} was expected"
    )


def _format_method(player: ComparedPlayer) -> str:
    text = (
        "The estimated swing in form is too small to widen the intervals, though streaks check "
        "always allows for a small one."
    )
    if player.form:
        text = f"Intervals allow for a swing in form of {player.form:.0f} points between sessions."
    return f"{text} Games without ratings are in no group." if player.without_ratings else text


def format_window_warning(result: Comparison) -> str | None:
    if not _has_window(result):
        return None
    return (
        "Games picked after the fact overstate a difference, so the adjusted p allows for the "
        "groups of all games, and for the share of each group that was selected."
    )


def _has_window(result: Comparison) -> bool:
    return any(player.basis.selection.is_window for player in result.players)


def _format_headline(result: Comparison) -> str:
    groups = f"{format_count(len(result.groups), 'group')} by {result.by.replace('-', ' ')}"
    if result.group_count == 1:
        return f"All games are in one group by {result.by.replace('-', ' ')}: nothing to compare."
    if _has_window(result):
        groups += f" in the selected games ({result.group_count:,} in all games)"
    if not (significant_count := sum(map(is_significant, result.groups))):
        return f"Of {groups}, none differs from its expected score by more than chance allows."
    verb = "differs from its" if significant_count == 1 else "differ from their"
    return f"Of {groups}, {significant_count:,} {verb} expected score by more than chance allows."


def _format_p_value(p_value: float) -> str:
    return f"< {MIN_PROBABILITY}" if p_value < MIN_PROBABILITY else f"{p_value:.2g}"


def _build_blocks(result: Comparison) -> list[Block]:
    groups = select_displayed_groups(result)
    header = ["Group", "Games", "Score", "Expected", "Excess", "95% interval", "p", "Adjusted p"]
    rows = [
        [
            group.group,
            f"{group.games:,}",
            f"{group.score / group.games:.1%}",
            f"{group.expected_score / group.games:.1%}",
            f"{group.excess_rating:+z.0f}",
            f"{group.low:+z.0f} to {group.high:+z.0f}",
            _format_p_value(group.p_value),
            _format_p_value(group.p_adjusted),
        ]
        for group in groups
    ]
    left_aligned_columns = [0]
    if len(result.players) > 1:
        header, left_aligned_columns = ["Player", *header], [0, 1]
        rows = [[group.player, *row] for group, row in zip(groups, rows, strict=True)]
    bold_rows = [index for index, group in enumerate(groups) if is_significant(group)]
    explanation = [
        f"Excess is in rating points. A group differs if its adjusted p is under "
        f"{SIGNIFICANCE_LEVEL}.",
        *([_CAUSES] if bold_rows else []),
    ]
    if len(groups) < len(result.groups):
        explanation.append("Smaller groups are not shown: --format csv has them all.")
    table = Table(header, rows, left_aligned_columns, bold_rows)
    headline = StyledText(_format_headline(result), "bold")
    warnings = filter(None, [format_window_warning(result)])
    return [headline, *warnings, "", table, "", " ".join(explanation)]
