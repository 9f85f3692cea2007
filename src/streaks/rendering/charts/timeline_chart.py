"""The chart of the rating through time, with the listed runs marked."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from streaks.analysis.player.basis import Basis
from streaks.analysis.player.run import Run
from streaks.analysis.player.timeline import MAX_TIME, MIN_TIME, RatingSeries
from streaks.data.game import STANDARD
from streaks.data.timestamps import parse_iso_timestamps
from streaks.rendering.basis_messages import format_chart_footnote
from streaks.rendering.charts.canvas import BLACK, BLUE, GREEN, ORANGE, Chart
from streaks.rendering.formatting import truncate_text

_LINE_STYLES = (BLUE, "-"), (ORANGE, "--"), (GREEN, ":")
_NUMBER_BOX = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": BLACK, "lw": 0.8}


def build_timeline_chart(timeline: list[RatingSeries], basis: Basis, runs: Sequence[Run]) -> Chart:
    def draw_panel(axes: Axes) -> None:
        for series, (color, style) in zip(timeline, _LINE_STYLES, strict=False):
            label = " ".join(series.pool).removeprefix(f"{STANDARD} ").capitalize()
            axes.plot(series.time, series.rating, style, color=color, lw=1.1, label=label)
        _mark_runs(axes, runs)
        axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3))
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        axes.set(xlabel="Date (UTC)", ylabel="Pre-game rating")

    title = f"{truncate_text(basis.player)}: rating and listed runs"
    return Chart(title, format_chart_footnote(basis), draw_panel)


def _mark_runs(axes: Axes, runs: Sequence[Run]) -> None:
    times = parse_iso_timestamps([run.start for run in runs])[0].astype("datetime64[s]")
    indices = np.flatnonzero((times >= MIN_TIME) & (times <= MAX_TIME))
    for index in indices:
        label = "Listed run" if index == indices[0] else None
        axes.axvline(times[index], color=BLACK, lw=0.8, label=label)
        axes.text(
            times[index],
            0.05 + 0.07 * index,
            str(index + 1),
            transform=axes.get_xaxis_transform(),
            ha="center",
            va="center",
            size=9,
            bbox=_NUMBER_BOX,
        )
