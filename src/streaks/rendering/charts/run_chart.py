"""The chart of one run, game by game."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.run import Run
from streaks.core.outcome import Outcome
from streaks.engines.score_excess import Z_95
from streaks.models.form import compute_score_moments
from streaks.rendering.basis_messages import format_chart_footnote
from streaks.rendering.charts.canvas import BLACK, BLUE, GREEN, GREY, ORANGE, Chart
from streaks.rendering.formatting import format_date_range, truncate_text
from streaks.rendering.run_messages import format_score

_OUTCOME_STYLES = {
    Outcome.WIN: ("^", BLUE, "Win"),
    Outcome.DRAW: ("s", GREEN, "Draw"),
    Outcome.LOSS: ("v", ORANGE, "Loss"),
}
_MAX_LARGE_MARKER_COUNT = 120
_MAX_VECTOR_MARKER_COUNT = 2000


def build_run_chart(games: AnalysisInput, run: Run) -> Chart:
    """`run` must hold a game with ratings."""
    rows, numbers = games.index[run.span], np.arange(1, run.length + 1)
    ratings, outcome = games.prediction.ratings, games.history.outcome[rows]
    expected, variance, _ = compute_score_moments(games.prediction.probabilities[rows])
    is_tested = games.has_ratings[run.span]
    excess = np.cumsum((games.result[run.span] - expected) * is_tested)
    pool_codes = games.history.table.pool.codes[rows]

    def draw_outcomes(axes: Axes, values: np.ndarray) -> None:
        for value, (marker, color, label) in _OUTCOME_STYLES.items():
            if (mask := outcome == value).any():
                axes.plot(
                    numbers[mask],
                    values[mask],
                    marker,
                    color=color,
                    ms=6 if run.length <= _MAX_LARGE_MARKER_COUNT else 2.5,
                    label=label,
                    rasterized=run.length > _MAX_VECTOR_MARKER_COUNT,
                )

    def draw_panels(rating_axes: Axes, axes: Axes) -> None:
        # Each pool has its own rating scale, so no line joins two pools.
        for code in np.unique(pool_codes):
            own_ratings = np.where(pool_codes == code, ratings.player[rows], np.nan)
            edges = np.arange(run.length + 1) + 0.5
            rating_axes.stairs(
                own_ratings, edges, baseline=None, color=BLACK, lw=1.2, label="Own rating"
            )
        draw_outcomes(rating_axes, ratings.opponent[rows])
        rating_axes.set_ylabel("Rating\n(markers: opponents)")
        half_width = Z_95 * np.sqrt(np.cumsum(variance * is_tested))
        axes.fill_between(
            numbers, -half_width, half_width, color=GREY, alpha=0.18, lw=0, label="95% range"
        )
        axes.axhline(0, color=GREY, lw=1)
        axes.plot(numbers, excess, color=GREY, lw=1)
        draw_outcomes(axes, excess)
        axes.set(
            xlabel="Game of the run", ylabel="Points above\nexpectation", xlim=(0, run.length + 1)
        )
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))

    title = f"{format_score(run)} game by game, {format_date_range(run.start, run.end)}"
    note = "The range is for games named in advance. A run picked from a career usually leaves it."
    if run.tested_games < run.length:
        note += " Games without ratings add no points above expectation."
    return Chart(
        f"{truncate_text(games.basis.player)}: {title}",
        format_chart_footnote(games.basis, note),
        draw_panels,
        panel_count=2,
        is_stacked=True,
        height=6.0,
        left_margin=1.0,
    )
