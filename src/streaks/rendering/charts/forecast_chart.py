"""The chart of each player's probability of winning an event, round by round."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from streaks.analysis.forecast.tournament_odds import Forecast
from streaks.rendering.charts.canvas import BLACK, BLUE, GREEN, GREY, ORANGE, Chart
from streaks.rendering.forecast_messages import (
    format_forecast_model,
    format_forecast_settings,
    format_stage,
)
from streaks.rendering.formatting import truncate_text

_STYLES = (BLUE, "o"), (ORANGE, "s"), (GREEN, "^"), (BLACK, "D"), ("#CC79A7", "v"), ("#E69F00", "P")
_MAX_BAR_COUNT = 12
_MAX_NAME_LENGTH = 22
_LABEL_SPACING = 0.055  # of the axes' height
_LABEL_WIDTH = 0.32  # of the figure's width


def build_forecast_chart(result: Forecast) -> Chart:
    """Draw lines if `result.by_round` has earlier forecasts, and otherwise bars."""
    footnote = f"{format_forecast_settings(result)}\n{format_forecast_model(result)}"
    title = f"The chance to win {truncate_text(result.event, 60)}"
    if result.by_round:
        return Chart(title, footnote, lambda axes: _draw_lines(axes, [*result.by_round, result]))
    title = f"{title}, {format_stage(result)}"
    return Chart(title, footnote, lambda axes: _draw_bars(axes, result), left_margin=2.2)


def _draw_bars(axes: Axes, result: Forecast) -> None:
    players = result.players[:_MAX_BAR_COUNT]
    bars = axes.barh(
        range(len(players)), players.columns["p_win"], color=BLUE, label="Chance to win"
    )
    axes.bar_label(bars, fmt="{:.1%}", padding=4, size=10)
    axes.set_yticks(
        range(len(players)), [truncate_text(row.player, _MAX_NAME_LENGTH) for row in players]
    )
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.grid(axis="y", visible=False)
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_lines(axes: Axes, forecasts: list[Forecast]) -> None:
    """Label the players whose probability peaked highest, at the right end of their lines."""
    series: dict[str, np.ndarray] = {}
    for index, forecast in enumerate(forecasts):
        columns = forecast.players.columns
        for name, p_win in zip(columns["player"], columns["p_win"], strict=True):
            series.setdefault(name, np.zeros(len(forecasts)))[index] = p_win
    names = sorted(series, key=lambda name: -series[name].max())
    for name in names[len(_STYLES) : _MAX_BAR_COUNT]:
        is_first = name == names[len(_STYLES)]
        axes.plot(
            series[name], color=GREY, alpha=0.4, lw=1, label="Next likeliest" if is_first else None
        )
    top = 1.05 * series[names[0]].max()
    label_height = -_LABEL_SPACING / 2
    labeled = list(zip(names, _STYLES, strict=False))
    for name, (color, marker) in sorted(labeled, key=lambda pair: series[pair[0]][-1]):
        axes.plot(series[name], color=color, marker=marker, ms=4, clip_on=False)
        label_height = max(label_height + _LABEL_SPACING, series[name][-1] / top)
        label = f"{truncate_text(name, _MAX_NAME_LENGTH)} {series[name][-1]:.1%}"
        axes.text(
            1.02, label_height, label, color=color, va="center", size=10, transform=axes.transAxes
        )
    axes.figure.subplots_adjust(right=1 - _LABEL_WIDTH)
    axes.set(
        xlabel="Rounds played", ylabel="Chance to win", xlim=(0, len(forecasts) - 1), ylim=(0, top)
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
