"""The chart of predicted against observed results."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from streaks.analysis.player.calibration import Calibration
from streaks.rendering.basis_messages import format_chart_footnote
from streaks.rendering.charts.canvas import BLACK, BLUE, ORANGE, Chart
from streaks.rendering.formatting import truncate_text

_Z_95 = 1.96
_MIN_DRAW_AXIS_LIMIT = 0.1


def build_calibration_chart(result: Calibration) -> Chart:
    def draw_panels(score_axes: Axes, draw_axes: Axes) -> None:
        _draw_rate(score_axes, result, "score", "Mean score")
        _draw_rate(draw_axes, result, "draws", "Share of draws")
        draw_axes.set_ylim(0, max(draw_axes.get_ylim()[1], _MIN_DRAW_AXIS_LIMIT))

    return Chart(
        f"{truncate_text(result.player)}: predicted and observed results",
        format_chart_footnote(
            result.basis, "Each fifth of the history is predicted from the other four."
        ),
        draw_panels,
        panel_count=2,
        left_margin=1.0,
    )


def _draw_rate(axes: Axes, result: Calibration, rate_name: str, axis_label: str) -> None:
    for name, color, style in ("fitted", BLUE, ".-"), ("classic", ORANGE, ".--"):
        predicted = getattr(result.predicted[name], rate_name)
        label = f"{name.title()} (log loss {result.log_loss[name]:.3f})"
        axes.plot(result.gap, predicted, style, color=color, label=label)
    axes.errorbar(
        result.gap,
        getattr(result.observed, rate_name),
        _Z_95 * getattr(result.error, rate_name),
        fmt="o",
        ms=4,
        lw=1,
        color=BLACK,
        label="Observed, 95% interval",
    )
    axes.set(xlabel="Pre-game rating gap", ylabel=axis_label)
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
