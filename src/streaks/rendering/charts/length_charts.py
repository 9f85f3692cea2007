"""The three charts of streak lengths."""

import functools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from streaks.analysis.player.lengths import Lengths
from streaks.core.arrays import FloatArray
from streaks.rendering.basis_messages import (
    format_chart_footnote,
    format_scope,
    format_search_warnings,
)
from streaks.rendering.charts.canvas import BLACK, BLUE, GREY, ORANGE, Chart
from streaks.rendering.formatting import KIND_NOUNS, truncate_text
from streaks.rendering.lengths_output import (
    format_method,
    format_p_at_least,
    get_max_notable_length,
)
from streaks.rendering.run_messages import format_circumstances

_COUNT_FORMATTER = FuncFormatter(lambda value, _: f"{value:,.10g}".replace("-", "\N{MINUS SIGN}"))
_MAX_MARKER_COUNT = 30
_MIN_LABEL_SEPARATION = 0.25, 0.08  # as fractions of the two axes
_MAX_LINEAR_DIFFERENCE = 30


def build_length_charts(result: Lengths) -> dict[str, Chart]:
    """Return the charts by file name suffix. Without results there is no difference chart."""
    player, noun = truncate_text(result.player), KIND_NOUNS[result.kind]
    footnote = format_chart_footnote(result.basis, format_method(result))
    if streak := result.longest_streak:
        circumstances = format_circumstances(streak)
        footnote = f"The longest actual streak is {streak.length:,}: {circumstances}.\n{footnote}"
    footnote = "\n".join([*format_search_warnings(result.basis), footnote])
    scope = f" in {format_scope(result.basis)}" if result.basis.selection.is_window else ""
    span = slice(max([get_max_notable_length(result), *result.requested_lengths]) + 1)
    article = "an" if noun.startswith("u") else "a"
    subject = "expected" if result.actual is None else "expected and actual"
    drawings = {
        "chance": (f"the chance of {article} {noun} of each length", _draw_probabilities),
        "expected": (f"{subject} {noun}s", _draw_counts),
    }
    if result.actual is not None:
        drawings["difference"] = f"actual minus expected {noun}s", _draw_differences
    return {
        name: Chart(f"{player}: {title}{scope}", footnote, functools.partial(draw, result, span))
        for name, (title, draw) in drawings.items()
    }


def _format_length_axis(axes: Axes, result: Lengths, span: slice) -> None:
    axes.set_xlabel("Streak length (games)")
    axes.set_xlim(0, 1.01 * result.length[span][-1] + 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))


def _draw_probabilities(result: Lengths, span: slice, axes: Axes) -> None:
    lengths, marker = result.length[span], "o" if span.stop < _MAX_MARKER_COUNT else None
    p_at_least, p_exactly = result.p_at_least[span], result.p_exactly[span]
    axes.plot(lengths, p_at_least, color=BLUE, marker=marker, label="This long or longer")
    axes.plot(lengths, p_exactly, "--", color=ORANGE, marker=marker, label="Exactly this long")
    label_positions = np.empty((0, 2))
    for length in filter(None, dict.fromkeys([result.longest, *result.requested_lengths])):
        probability = p_at_least[length - 1]
        if length == result.longest:
            axes.plot(length, probability, "D", color=BLACK, label="Longest actual streak")
        else:
            axes.plot(length, probability, "s", color=BLACK)
        position = np.array([length / lengths[-1], probability])
        if (abs(label_positions - position) > _MIN_LABEL_SEPARATION).any(axis=1).all():
            label_positions = np.vstack([label_positions, position])
            is_near_right_edge = position[0] > 0.7
            axes.annotate(
                f"{length:,} or more: {format_p_at_least(result, length)}",
                (length, probability),
                (0, 14) if is_near_right_edge else (8, 8),
                textcoords="offset points",
                ha="right" if is_near_right_edge else "left",
                size=10,
            )
    axes.set(ylabel="Chance of at least one", ylim=(-0.02, 1.08))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _format_length_axis(axes, result, span)


def _draw_interval(axes: Axes, result: Lengths, span: slice, offset: FloatArray | float) -> None:
    if result.low is not None and result.high is not None:
        low, high = (result.low - offset)[span], (result.high - offset)[span]
        edges = np.arange(len(low) + 1) + 0.5
        axes.stairs(
            high, edges, baseline=low, fill=True, color=BLUE, alpha=0.18, label="95% of careers"
        )


def _draw_counts(result: Lengths, span: slice, axes: Axes) -> None:
    lengths, expected = result.length[span], result.expected[span]
    _draw_interval(axes, result, span, 0)
    axes.plot(lengths, np.where(expected > 0, expected, np.nan), color=BLUE, label="Expected")
    max_count = max(expected.max(), 1)
    if result.actual is not None:
        actual, label = result.actual[span], "Actual (where not zero)"
        axes.plot(lengths[actual > 0], actual[actual > 0], "o", color=ORANGE, ms=4, label=label)
        max_count = max(max_count, actual.max())
    axes.set_ylabel("Number of streaks (log scale)")
    axes.set(ylim=(0.003, 2.5 * max_count), yscale="log")
    axes.yaxis.set_major_formatter(_COUNT_FORMATTER)
    axes.yaxis.set_minor_formatter(NullFormatter())
    _format_length_axis(axes, result, span)


def _draw_differences(result: Lengths, span: slice, axes: Axes) -> None:
    assert result.actual is not None
    lengths, differences = result.length[span], (result.actual - result.expected)[span]
    _draw_interval(axes, result, span, result.expected)
    axes.use_sticky_edges = False
    axes.axhline(0, color=GREY, lw=1)
    axes.plot(lengths, differences, "o", color=ORANGE, ms=4, label="Actual minus expected")
    axes.set_ylabel("Streaks of exactly this length")
    # Short streaks differ by hundreds and long ones by one or two. Both must stay readable.
    if (limit := 1.5 * max(map(abs, axes.get_ylim()))) > _MAX_LINEAR_DIFFERENCE:
        ticks = [mantissa * 10**exponent for exponent in range(7) for mantissa in (1, 3)]
        axes.set_yscale("symlog", linthresh=3, linscale=0.8)
        axes.set_yticks([0, *ticks, *(-tick for tick in ticks)])
        axes.set(ylabel="Difference (log scale past ±3)", ylim=(-limit, limit))
        axes.minorticks_off()
    axes.yaxis.set_major_formatter(_COUNT_FORMATTER)
    _format_length_axis(axes, result, span)
