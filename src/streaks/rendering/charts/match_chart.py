"""The chart of a match's win probability against its length."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from streaks.analysis.forecast.match_odds import Match
from streaks.rendering.charts.canvas import BLACK, BLUE, ORANGE, Chart
from streaks.rendering.match_output import format_match_length, format_match_settings

_MAX_POINT_COUNT = 3000


def build_match_chart(result: Match) -> Chart:
    def draw_panel(axes: Axes) -> None:
        curve = result.compute_win_curve()
        lengths = np.unique(np.geomspace(1, len(curve), _MAX_POINT_COUNT).round().astype(int))
        axes.plot(lengths, curve[lengths - 1], color=BLUE, label="Exact chance")
        label = f"This match: {format_match_length(result)}, {result.win:.1%}"
        axes.plot(result.games, result.win, "D", color=BLACK, label=label)
        targets = [(needed.games, needed.target) for needed in result.games_needed if needed.games]
        for index, (game_count, target) in enumerate(targets):
            point = game_count, curve[game_count - 1]
            axes.plot(*point, "o", color=ORANGE, label=None if index else "Games needed")
            label = f"{100 * target:g}%: {game_count:,}"
            axes.annotate(label, point, (-6, 5), textcoords="offset points", ha="right", size=10)
        axes.set(xlabel="Games in the match (log scale)", xscale="log")
        axes.set(ylabel="Chance to win the match", ylim=(0, 1.08))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.yaxis.set_major_formatter(PercentFormatter(1))

    title = "The chance to win a match, by its length"
    return Chart(title, format_match_settings(result), draw_panel)
