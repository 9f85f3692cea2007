"""The forest plot of a comparison."""

import numpy as np
from matplotlib.axes import Axes

from streaks.analysis.player.comparison import Comparison, Group
from streaks.core.options import SIGNIFICANCE_LEVEL
from streaks.core.text import format_count
from streaks.rendering.basis_messages import format_chart_footnote
from streaks.rendering.charts.canvas import BLUE, GREY, ORANGE, Chart
from streaks.rendering.comparison_output import (
    format_window_warning,
    is_significant,
    select_displayed_groups,
)
from streaks.rendering.formatting import truncate_text

_MAX_LABEL_LENGTH = 44
_MAX_ROW_COUNT = 200
_MAX_NAMED_PLAYER_COUNT = 3
# In inches.
_BASE_HEIGHT, _ROW_HEIGHT = 2.9, 0.28


def build_forest_chart(result: Comparison) -> Chart:
    groups = select_displayed_groups(result)[:_MAX_ROW_COUNT]
    labels = [_format_label(group, len(result.players) > 1) for group in groups]

    def draw_panel(axes: Axes) -> None:
        excess, low, high = np.array([(g.excess_rating, g.low, g.high) for g in groups]).T
        is_marked = np.array([is_significant(group) for group in groups])
        axes.axvline(0, color=GREY, lw=1)
        for mask, color, marker, label in (
            (
                ~is_marked,
                BLUE,
                "o",
                f"Within chance, among {format_count(result.group_count, 'group')}",
            ),
            (is_marked, ORANGE, "D", f"Adjusted p under {SIGNIFICANCE_LEVEL}"),
        ):
            if len(rows := np.flatnonzero(mask)):
                axes.hlines(rows, low[rows], high[rows], color=color, lw=1.6)
                axes.plot(excess[rows], rows, marker, color=color, ms=6, label=label)
        axes.set_yticks(range(len(groups)), labels, size=9.5)
        axes.set_ylim(len(groups) - 0.4, -0.6)
        axes.set_xlabel("Rating points above expectation, with 95% interval")
        axes.tick_params(axis="y", length=0)
        axes.grid(visible=False, axis="y")

    names = [truncate_text(player.player, 24) for player in result.players]
    subject = ", ".join(names) if len(names) <= _MAX_NAMED_PLAYER_COUNT else f"{len(names)} players"
    note = "Game counts are in brackets. A difference describes results, not their cause."
    if len(groups) < len(result.groups):
        note = f"{len(groups):,} of {len(result.groups):,} groups are shown. {note}"
    return Chart(
        f"{subject}: actual against expected score, by {result.by.replace('-', ' ')}",
        "\n".join(filter(None, [format_window_warning(result), _format_footnote(result, note)])),
        draw_panel,
        height=_BASE_HEIGHT + _ROW_HEIGHT * len(groups),
        left_margin=None,
    )


def _format_footnote(result: Comparison, note: str) -> str:
    if len(result.players) == 1:
        return format_chart_footnote(result.players[0].basis, note)
    bases = [player.basis for player in result.players[:_MAX_NAMED_PLAYER_COUNT]]
    return "\n".join([*(format_chart_footnote(basis).partition("\n")[0] for basis in bases), note])


def _format_label(group: Group, has_player: bool) -> str:
    name = f"{truncate_text(group.player, 20)}: {group.group}" if has_player else group.group
    if len(name) > _MAX_LABEL_LENGTH:  # An event's date comes last, so the middle is cut.
        name = truncate_text(name, _MAX_LABEL_LENGTH - 14) + name[-14:]
    return f"{name} [{group.games:,}]"
