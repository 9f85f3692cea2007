"""Render the report as one HTML file that loads nothing."""

import base64

import jinja2

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.calibration import Calibration
from streaks.analysis.player.lengths import Lengths
from streaks.analysis.player.timeline import RatingSeries
from streaks.analysis.player.verdict import Assessment
from streaks.core.version import __version__
from streaks.rendering import basis_messages, lengths_output, run_messages, verdict_messages
from streaks.rendering.calibration_output import format_log_loss
from streaks.rendering.charts.calibration_chart import build_calibration_chart
from streaks.rendering.charts.canvas import Chart
from streaks.rendering.charts.length_charts import build_length_charts
from streaks.rendering.charts.run_chart import build_run_chart
from streaks.rendering.charts.timeline_chart import build_timeline_chart
from streaks.rendering.claim_messages import format_claim
from streaks.rendering.comparison_output import format_tournament_difference
from streaks.rendering.verdict_headline import format_headline


def render_report(
    games: AnalysisInput,
    verdict: Assessment,
    lengths: Lengths,
    timeline: list[RatingSeries],
    calibration: Calibration | None,
    command: str,
) -> str:
    """`games` are the verdict's. The other results share the basis of `lengths`."""
    claim = verdict.streaks[0] if verdict.is_range_requested else None
    return load_template("report.html").render(
        verdict=verdict,
        opening=filter(None, [format_claim(verdict), format_headline(verdict)]),
        claim=claim,
        runs=verdict_messages.label_runs(verdict),
        run_chart=claim and claim.tested_games and build_run_chart(games, claim),
        tournament_difference=format_tournament_difference(verdict.tournament_groups),
        basis_messages=basis_messages,
        run_messages=run_messages,
        verdict_messages=verdict_messages,
        lengths=lengths,
        lengths_output=lengths_output,
        paired_by_score=lengths.paired_by_score,
        length_charts=build_length_charts(lengths).values(),
        timeline=timeline and build_timeline_chart(timeline, lengths.basis, verdict.streaks),
        calibration=calibration and build_calibration_chart(calibration),
        log_loss=calibration and format_log_loss(calibration),
        command=command,
        version=__version__,
    )


def load_template(name: str) -> jinja2.Template:
    """Load an auto-escaping template of this package. Its `data_uri` filter embeds a `Chart`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("streaks.rendering.report", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["data_uri"] = _encode_data_uri
    return environment.get_template(name)


def _encode_data_uri(chart: Chart) -> str:
    """The page sets the footnote as a caption, which does not shrink with the image."""
    content = chart._replace(footnote="").render("svg")
    return "data:image/svg+xml;base64," + base64.b64encode(content).decode()
