"""`report` and `demo`."""

from pathlib import Path
from typing import NamedTuple, cast, get_args

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.calibration import compute_calibration
from streaks.analysis.player.claims import cite_game, resolve_claim
from streaks.analysis.player.lengths import Lengths, SimulationSettings
from streaks.analysis.player.simulation import simulate_lengths
from streaks.analysis.player.timeline import build_timeline
from streaks.analysis.player.verdict import Assessment, assess_streaks
from streaks.api.inputs import ModelArgument, PlayerArgument, load_analysis_input
from streaks.core.errors import MissingRatingsError
from streaks.core.options import (
    DEFAULT_ITERATIONS,
    DEFAULT_REPORT_ITERATIONS,
    Direction,
    Kind,
    Selection,
    resolve_seed,
)
from streaks.core.progress import Progress, ignore_progress
from streaks.data.history import History
from streaks.models.synthetic import PlayerProfile, generate_career
from streaks.readers.archives import StrPath
from streaks.rendering.basis_messages import format_command
from streaks.rendering.files import build_file_stem, create_directory, write_file
from streaks.rendering.report.page import render_report

_DEMO_PROFILE = PlayerProfile(strength=2400, rating_advantage=200, opponent_rating_sd=150)
_DEMO_GAME_COUNT, _DEMO_SEED = 5000, 1


class Demo(NamedTuple):
    """The generated history, its simulation, and the paths of the charts and the report."""

    history: History
    lengths: Lengths
    files: list[Path]


def report(
    player: PlayerArgument = None,
    output: StrPath | None = None,
    *,
    selection: Selection = Selection(),
    model: ModelArgument = "fitted",
    first: str | int | None = None,
    last: str | int | None = None,
    score: str | None = None,
    direction: Direction = "over",
    iterations: int | None = None,
    seed: int | None = None,
    progress: Progress = ignore_progress,
) -> Path:
    """Write the verdict and its charts as one self-contained HTML file, and return its path.

    `first` and `last`, or `score`, name one run to report on, as in `check`.
    """
    games, seed = load_analysis_input(player, selection, model), resolve_seed(seed)
    args = []
    if span := resolve_claim(games, first, last, score):
        args += ["--from", cite_game(games, span.start), "--to", cite_game(games, span.stop - 1)]
    args += [] if direction == "over" else ["--direction", direction]
    args += [] if iterations is None else ["--iterations", str(iterations)]
    command = format_command("report", games.basis, *args, "--seed", str(seed))
    path = Path(output or f"{build_file_stem(games.basis.player)}-report.html")
    create_directory(path.parent)
    verdict = assess_streaks(games, span, direction, iterations, seed, progress)
    return _write_report(games, verdict, path, iterations, command, progress)


def demo(output: StrPath = "streaks-demo", *, progress: Progress = ignore_progress) -> Demo:
    """Simulate, plot and report on a generated career, and scan a generated season, offline."""
    from streaks.api.charts import plot
    from streaks.api.fields import scan_generated_season, write_scan_report

    generated_games = generate_career(_DEMO_PROFILE, _DEMO_GAME_COUNT, _DEMO_SEED)
    history = History.from_games("chess.com", "Generated player", generated_games)
    games = load_analysis_input(history, Selection(), "fitted")
    settings = SimulationSettings(DEFAULT_ITERATIONS, _DEMO_SEED)
    lengths = simulate_lengths(games, "win", (), settings, progress=progress)
    chart_paths, report_path = plot(lengths, output), Path(output, "report.html")
    verdict = assess_streaks(games, None, "over", None, _DEMO_SEED, progress)
    _write_report(games, verdict, report_path, None, "streaks demo", progress)
    scan = scan_generated_season()
    scan_path = write_scan_report(scan, scan, Path(output, "field-report.html"))
    return Demo(history, lengths, [*chart_paths, report_path, scan_path])


def _write_report(
    games: AnalysisInput,
    verdict: Assessment,
    path: Path,
    iterations: int | None,
    command: str,
    progress: Progress,
) -> Path:
    kind: Kind = "win" if verdict.direction == "over" else "loss"
    requested_lengths: tuple[int, ...] = ()
    whole_history = games
    if verdict.is_range_requested:
        # A claim's window only locates it. The charts set it against the whole career.
        whole_history, claim = games.remove_window(), verdict.streaks[0]
        if claim.kind in get_args(Kind):
            kind, requested_lengths = cast("Kind", claim.kind), (claim.length,)
    settings = SimulationSettings(iterations or DEFAULT_REPORT_ITERATIONS, verdict.seed)
    lengths = simulate_lengths(whole_history, kind, requested_lengths, settings, progress=progress)
    try:
        calibration = compute_calibration(whole_history)
    except MissingRatingsError:
        calibration = None
    page = render_report(
        games, verdict, lengths, build_timeline(whole_history), calibration, command
    )
    return write_file(path, page.encode())
