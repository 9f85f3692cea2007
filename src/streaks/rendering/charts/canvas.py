"""The layout and style that all charts share, and their conversion to PNG or SVG."""

import io
import textwrap
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from streaks.core.errors import InputError
from streaks.core.options import Image, validate_choice
from streaks.rendering.charts.fonts import find_font_families
from streaks.rendering.files import write_file

# From Okabe and Ito's palette, which color-blind readers can tell apart.
BLUE, ORANGE, GREEN, BLACK, GREY = "#0072B2", "#D55E00", "#009E73", "#222222", "#666666"

# Lengths are in inches.
_WIDTH = 8.0
_TEXT_MARGIN, _RIGHT_MARGIN, _MAX_LEFT_MARGIN = 0.16, 0.24, 6.5
_HEADER_HEIGHT, _LEGEND_OFFSET, _AXIS_LABEL_HEIGHT, _FOOTNOTE_LINE_HEIGHT = 0.85, 0.4, 0.75, 0.15
_POINTS_PER_INCH, _DPI = 72, 160
_TITLE_SIZE = 14
_FOOTNOTE_WIDTH, _MAX_WRAPPED_LINE_COUNT = 112, 2
_FOOTNOTE_STYLE: dict[str, Any] = {"size": 8.5, "color": GREY, "linespacing": 1.4}
_STYLE: dict[Any, Any] = {
    "font.size": 11,
    "text.parse_math": False,  # Names are text, even with $ in them.
    "text.usetex": False,
    "text.color": BLACK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 10,
    "lines.linewidth": 2,
    "svg.hashsalt": "streaks",
}


class Chart(NamedTuple):
    """`draw` receives `panel_count` axes, which are side by side unless `is_stacked`.

    `height` and `left_margin` are in inches. A `left_margin` of None fits the tick labels.
    """

    title: str
    footnote: str
    draw: Callable[..., None]
    panel_count: int = 1
    height: float = 5.0
    left_margin: float | None = 0.9
    is_stacked: bool = False

    def render(self, image: Image) -> bytes:
        validate_choice("image", image, Image)
        content = io.BytesIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            # `find_font_families` reports missing glyphs once, and names a font that has them.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            metadata = {"Date": None} if image == "svg" else None
            self.build_figure().savefig(content, format=image, dpi=_DPI, metadata=metadata)
        return content.getvalue()

    def save(self, path: Path) -> Path:
        """Write the chart in the format that the suffix of `path` names."""
        suffix = path.suffix.lower()
        if suffix not in (".png", ".svg"):
            raise InputError(f"A chart's path must end in .png or .svg; got {path.name!r}.")
        return write_file(path, self.render("png" if suffix == ".png" else "svg"))

    def build_figure(self) -> Figure:
        footnote_lines = [
            line
            for paragraph in self.footnote.splitlines()
            for line in textwrap.wrap(
                paragraph,
                _FOOTNOTE_WIDTH,
                break_on_hyphens=False,
                max_lines=_MAX_WRAPPED_LINE_COUNT,
                placeholder=" …",
            )
        ]
        figure = Figure(figsize=(_WIDTH, self.height))
        figure.subplots_adjust(
            right=1 - _RIGHT_MARGIN / _WIDTH,
            top=1 - _HEADER_HEIGHT / self.height,
            bottom=(_AXIS_LABEL_HEIGHT + _FOOTNOTE_LINE_HEIGHT * len(footnote_lines)) / self.height,
            wspace=0.3,
            hspace=0.12,
        )
        left, margin = _TEXT_MARGIN / _WIDTH, _TEXT_MARGIN / self.height
        title = figure.text(left, 1 - margin, self.title, va="top", weight="bold", size=_TITLE_SIZE)
        footnote = figure.text(left, margin / 1.5, "\n".join(footnote_lines), **_FOOTNOTE_STYLE)
        shape = (self.panel_count, 1) if self.is_stacked else (1, self.panel_count)
        panels = figure.subplots(*shape, sharex=self.is_stacked, squeeze=False).ravel()
        self.draw(*panels)
        handles = {
            label: handle
            for axes in panels
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        figure.legend(
            list(handles.values()),
            list(handles),
            loc="upper left",
            bbox_to_anchor=(left / 2.5, 1 - _LEGEND_OFFSET / self.height),
            ncols=5,
            columnspacing=1.4,
        )
        texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
        families = find_font_families("".join(text.get_text() for text in texts))
        for text in texts:
            text.set_fontfamily(families)
        for text in title, footnote:
            _shrink_to_width(text, (_WIDTH - 2 * _TEXT_MARGIN) * _POINTS_PER_INCH)
        left_margin = self.left_margin
        if left_margin is None:
            label_width = max(map(_measure_width, panels[0].get_yticklabels())) / _POINTS_PER_INCH
            left_margin = min(label_width + 2 * _TEXT_MARGIN, _MAX_LEFT_MARGIN)
        figure.subplots_adjust(left=left_margin / _WIDTH)
        return figure


def _measure_width(text: Text) -> float:
    """Return the width of the widest line, in points."""
    font = text.get_fontproperties()
    return max(
        text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]
        for line in text.get_text().split("\n")
    )


def _shrink_to_width(text: Text, max_width: float) -> None:
    scale = max_width / max(_measure_width(text), max_width)
    text.set_fontsize(scale * text.get_fontproperties().get_size())
