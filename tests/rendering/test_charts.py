import dataclasses
import logging

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from samples import edit_games, generate_history

import streaks
from streaks.analysis.player.run import describe_run
from streaks.api.inputs import load_analysis_input
from streaks.rendering.charts import fonts
from streaks.rendering.charts.calibration_chart import build_calibration_chart
from streaks.rendering.charts.length_charts import build_length_charts
from streaks.rendering.charts.run_chart import build_run_chart


def assert_nothing_is_clipped(chart):
    figure = chart.build_figure()
    content = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
    width, height = figure.get_size_inches()
    assert content.x0 >= 0 and content.y0 >= 0 and content.x1 <= width and content.y1 <= height


@pytest.mark.parametrize("name", ["W" * 3000, "Anna " * 600], ids=["one word", "many words"])
def test_long_name_fits_the_chart(name):
    history = dataclasses.replace(generate_history(50), player=name)
    assert_nothing_is_clipped(build_length_charts(streaks.exact(history))["chance"])


def test_calibration_labels_fit_the_chart():
    history = generate_history(2000, rating_advantage=400, opponent_rating_sd=300)
    assert_nothing_is_clipped(build_calibration_chart(streaks.calibrate(history)))


def test_run_chart_draws_each_pool_apart():
    history = edit_games(generate_history(40), range(20, 40), time_class="bullet", rating=2500)
    games = load_analysis_input(history, streaks.Selection(), "fitted")
    chart = build_run_chart(games, describe_run(games, slice(10, 30), "stretch"))
    lines = [patch.get_data().values for patch in chart.build_figure().axes[0].patches]
    assert len(lines) == 2 and all(np.nanmax(line) - np.nanmin(line) < 300 for line in lines)
    assert_nothing_is_clipped(chart)


def test_report_sets_footnotes_as_text():
    page = streaks.report(generate_history(50), iterations=100).read_text("utf-8")
    assert page.count("<figure>") == page.count("fitted model\n") > 0


def test_installed_font_supplies_a_missing_character():
    character = "\N{SCRIPT SMALL G}"  # matplotlib bundles it in STIX, but not in DejaVu Sans
    default_family, fallback_family = fonts.find_font_families(f"Anna {character}")
    font = font_manager.get_font(font_manager.findfont(fallback_family))
    assert default_family == "DejaVu Sans" and font.get_char_index(ord(character))


def test_missing_font_is_named_once(monkeypatch, caplog):
    bundled_fonts = [font for font in font_manager.fontManager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", bundled_fonts)
    history = dataclasses.replace(generate_history(20), player="\u738b\u5c0f\u660e")
    with caplog.at_level(logging.WARNING, "streaks"):
        streaks.plot(streaks.exact(history), image="svg")
    assert caplog.text.count("Install Noto Sans CJK") == 1


def test_report_accepts_the_years_1_and_9999():
    history = edit_games(generate_history(20), [0], ended_at="0001-01-01", result=1.0)
    history = edit_games(history, [19], ended_at="9999-12-31", result=1.0)
    assert "0001-01-01 to 9999-12-31" in streaks.report(history, iterations=100).read_text("utf-8")
