"""Render the report of `scan` as one HTML file that loads nothing."""

from streaks.analysis.field.results import Scan
from streaks.core.version import __version__
from streaks.rendering import scan_messages
from streaks.rendering.charts import scan_charts
from streaks.rendering.report.page import load_template
from streaks.rendering.scan_output import format_flags
from streaks.rendering.scan_tables import build_ranked_tables

_ROW_COUNT = 25


def render_scan_report(whole_field: Scan, selected: Scan) -> str:
    """The charts show `whole_field`, and the tables `selected`."""
    is_narrowed = selected.player or selected.event
    return load_template("scan.html").render(
        scan=whole_field,
        messages=scan_messages,
        tables=build_ranked_tables(selected, None if is_narrowed else _ROW_COUNT),
        flags=format_flags(selected, _ROW_COUNT),
        tail_chart=scan_charts.build_tail_chart(whole_field),
        quantile_chart=scan_charts.build_quantile_chart(whole_field),
        calibration_chart=scan_charts.build_field_calibration_chart(whole_field),
        version=__version__,
    )
