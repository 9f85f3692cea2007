"""The charts of the `scan` report."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullLocator, PercentFormatter

from streaks.analysis.field.results import Scan
from streaks.core.arrays import FloatArray
from streaks.rendering.charts.canvas import BLACK, BLUE, GREY, ORANGE, Chart
from streaks.rendering.scan_messages import format_settings

_Z_95 = 1.96
_MIN_DRAWN_COUNT = 0.05
_MAX_POINT_COUNT = 300
_MIN_DRAWN_P_VALUE = 1e-12


def build_field_calibration_chart(scan: Scan) -> Chart:
    _, score, observed_score, score_error, draws, observed_draws, draws_error = np.array(
        scan.validation.bands
    ).T

    def draw_panels(score_axes: Axes, draw_axes: Axes) -> None:
        for axes, predicted, observed, error, label in (
            (score_axes, score, observed_score, score_error, "White's score"),
            (draw_axes, draws, observed_draws, draws_error, "Share of draws"),
        ):
            interval = predicted - _Z_95 * error, predicted + _Z_95 * error
            axes.vlines(score, *interval, color=BLUE, alpha=0.25, lw=7)
            axes.plot(score, predicted, ".-", color=BLUE, lw=1.5, label="Predicted, 95% interval")
            axes.plot(score, observed, "o", ms=4, color=BLACK, label="Observed", zorder=3)
            axes.set(xlabel="White's predicted score", ylabel=label, xlim=(0, 1))
            axes.set_ylim(0, min(1, 1.15 * axes.get_ylim()[1]))
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            axes.yaxis.set_major_formatter(PercentFormatter(1))

    holdout_count = scan.validation.holdout_event_count
    method = (
        f"The last {holdout_count} events, predicted from the earlier ones."
        if holdout_count
        else "Too few events to hold any out: these are the games to which the model was fitted."
    )
    footnote = f"{format_settings(scan)}\n{method}"
    return Chart("Predicted and observed results", footnote, draw_panels, 2, left_margin=1.0)


def build_tail_chart(scan: Scan) -> Chart:
    rows = [row for row in scan.tail_curve if row.expected_limit >= _MIN_DRAWN_COUNT]
    threshold, observed = np.array(rows).T[:2]
    low, high = np.array([row.compute_interval() for row in rows]).T

    def draw_counts(axes: Axes) -> None:
        label = "Chance alone, 19 times in 20"
        axes.fill_between(threshold, low, high, color=BLUE, alpha=0.25, lw=0, label=label)
        axes.plot(
            threshold[observed > 0],
            observed[observed > 0],
            "o",
            ms=4,
            color=BLACK,
            label="Observed",
        )
        axes.set(xscale="log", yscale="log", ylim=(0.7, None))
        axes.set(xlabel="Chance of the performance, at most", ylabel="Number of performances")
        axes.invert_xaxis()
        axes.xaxis.set_major_formatter(_format_tick)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda count, _: f"{count:,g}"))
        axes.minorticks_off()

    footnote = (
        f"{format_settings(scan)}\nThe band allows for discrete scores and for Swiss pairing."
    )
    title = f"{scan.direction.title()}-performances, observed and expected"
    return Chart(title, footnote, draw_counts, left_margin=1.05)


def build_quantile_chart(scan: Scan) -> Chart:
    def draw_quantiles(axes: Axes) -> None:
        lowest = 0.5 / scan.test_counts.performances
        axes.plot([1, lowest], [1, lowest], color=GREY, lw=1, label="As chance gives, at most")
        for records, label, color, marker in (
            (scan.performances, "Performances", BLUE, "o"),
            (scan.players, "Players", ORANGE, "^"),
        ):
            if len(records):
                quantiles = _sample_quantiles(records.columns["p_value"])
                axes.plot(*quantiles, marker, ms=3.5, color=color, label=label)
        axes.set(xscale="log", yscale="log")
        axes.set(xlabel="Expected p-value at this rank", ylabel="Observed p-value")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_inverted(True)
            axis.set_major_formatter(_format_tick)
            axis.set_minor_locator(NullLocator())

    footnote = (
        f"{format_settings(scan)}\nPoints under the line are less extreme than uniform p-values. "
        f"P-values under {_MIN_DRAWN_P_VALUE:g} are drawn at that value."
    )
    return Chart("Q-Q plot of the p-values", footnote, draw_quantiles, left_margin=1.1)


def _sample_quantiles(sorted_p_values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return uniform and observed quantiles, at ranks that are evenly spaced on a log scale."""
    ranks = np.unique(np.geomspace(1, len(sorted_p_values), _MAX_POINT_COUNT).round().astype(int))
    observed = np.maximum(sorted_p_values[ranks - 1], _MIN_DRAWN_P_VALUE)
    return ranks / (len(sorted_p_values) + 1), observed


def _format_tick(probability: float, _: float) -> str:
    return f"{probability:g}".replace("e-0", "e-")
