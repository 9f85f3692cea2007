"""Redraw the settings of the two figures in Guoqing Diao's paper (arXiv 2503.11669), exactly."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.ticker import PercentFormatter

import streaks
from streaks.rendering.charts.canvas import BLACK, BLUE, GREEN, ORANGE, Chart

STYLES = [(BLUE, "-"), (ORANGE, "--"), (GREEN, "-."), (BLACK, ":")]


def build_chart(
    title: str, footnote: str, kind: str, settings: dict[str, streaks.Probabilities]
) -> Chart:
    def draw_curves(axes):
        for (label, games), (color, line) in zip(settings.items(), STYLES, strict=True):
            result = streaks.exact(games, kind=kind)
            is_visible = result.p_at_least > 0.001
            axes.plot(
                result.length[is_visible],
                result.p_at_least[is_visible],
                line,
                color=color,
                label=label,
            )
        axes.set(xlabel="Streak length (games)", ylabel="Chance of one this long or longer")
        axes.yaxis.set_major_formatter(PercentFormatter(1))

    return Chart(title, f"Generated chances, exact curves. {footnote}", draw_curves)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("charts"))
    output_directory = parser.parse_args().output
    rng, wins, one_draw = np.random.default_rng(0), {}, {}
    for low in 0.85, 0.8, 0.75, 0.7:
        wins[f"Win: U({low}, 1)"] = streaks.Probabilities("", rng.uniform(low, 1, 30_000))
    for high in 0.15, 0.2, 0.25, 0.3:
        draw, loss = rng.uniform(0, 0.2, 10_000), rng.uniform(0, high, 10_000)
        one_draw[f"Loss: U(0, {high})"] = streaks.Probabilities("", 1 - draw - loss, draw)
    first = build_chart("Winning streaks in 30,000 games", "After Diao's figure 1.", "win", wins)
    note = "Draw: U(0, 0.2). After Diao's figure 2, whose k + 1/2 is a length of k + 1 here."
    second = build_chart("One-draw streaks in 10,000 games", note, "one-draw", one_draw)
    print(
        first.save(output_directory / "diao-1.png"),
        second.save(output_directory / "diao-2.png"),
        sep="\n",
    )


if __name__ == "__main__":
    main()
