"""`plot` and `save_chart`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from streaks.analysis.player.calibration import Calibration
from streaks.analysis.player.comparison import Comparison
from streaks.analysis.player.lengths import Lengths, build_lengths, validate_lengths
from streaks.api.inputs import ModelArgument, PlayerArgument, load_analysis_input, resolve_model
from streaks.api.lengths import simulate
from streaks.api.saved_simulation import SavedSimulation, compute_fingerprint, load_simulation
from streaks.core.errors import InputError
from streaks.core.options import Image, Kind, Selection, validate_choice
from streaks.core.progress import Progress, ignore_progress, logger
from streaks.readers.archives import StrPath
from streaks.readers.tables.probabilities import Probabilities
from streaks.rendering.charts.calibration_chart import build_calibration_chart
from streaks.rendering.charts.forest_chart import build_forest_chart
from streaks.rendering.charts.length_charts import build_length_charts
from streaks.rendering.files import build_file_stem, create_directory

if TYPE_CHECKING:
    from streaks.analysis.forecast.match_odds import Match
    from streaks.analysis.forecast.tournament_odds import Forecast


def plot(
    player: PlayerArgument | Probabilities | Lengths = None,
    output: StrPath = "charts",
    *,
    image: Image = "png",
    selection: Selection | None = None,
    model: ModelArgument | None = None,
    kind: Kind | None = None,
    lengths: Sequence[int] = (),
    iterations: int | None = None,
    seed: int | None = None,
    live_ratings: bool | None = None,
    fixed_pairings: bool | None = None,
    progress: Progress = ignore_progress,
) -> list[Path]:
    """Draw a `Lengths`, or the player's saved simulation, and return the charts' paths.

    It simulates again if there is none, if the games have changed, or if an argument that is not
    None differs from the saved one.
    """
    validate_choice("image", image, Image)
    create_directory(Path(output))
    if isinstance(player, Lengths):
        result = player
    else:
        arguments = {
            "selection": selection,
            "model": None if model is None else resolve_model(model),
            "kind": kind,
            "iterations": iterations,
            "seed": seed,
            "live_ratings": live_ratings,
            "fixed_pairings": fixed_pairings,
        }
        given_arguments = {name: value for name, value in arguments.items() if value is not None}
        result = _load_or_simulate(player, validate_lengths(lengths), given_arguments, progress)
    stem = f"{build_file_stem(result.player)}-{result.kind}"
    return [
        chart.save(Path(output, f"{stem}-{name}.{image}"))
        for name, chart in build_length_charts(result).items()
    ]


def _load_or_simulate(
    player: PlayerArgument | Probabilities,
    lengths: tuple[int, ...],
    arguments: dict[str, Any],
    progress: Progress,
) -> Lengths:
    """`arguments` holds the keyword arguments of `simulate` that the caller gave."""
    if not isinstance(player, str | None):
        return simulate(player, lengths=lengths, progress=progress, **arguments)
    if (saved := load_simulation(player)) is None:
        logger.info("There is no earlier simulation to draw, so simulating now.")
    elif not arguments.items() <= _get_arguments(saved).items():
        logger.info(
            "These options differ from the last simulation's, so simulating with them alone."
        )
    else:
        games = load_analysis_input(player, saved.selection, saved.model)
        lengths = lengths or saved.requested_lengths
        if saved.fingerprint != compute_fingerprint(games, saved.settings.fixed_pairings):
            logger.info("The last simulation had other games or another model, so simulating anew.")
        elif max(lengths, default=0) > len(saved.statistics.expected):
            logger.info("The last simulation does not reach that length, so simulating anew.")
        else:
            return build_lengths(
                games, saved.kind, lengths, lambda: saved.statistics, saved.settings
            )
        arguments = _get_arguments(saved) | {"model": games.prediction.predictor}
    return simulate(player, lengths=lengths, progress=progress, **arguments)


def _get_arguments(saved: SavedSimulation) -> dict[str, Any]:
    """Return the keyword arguments of `simulate` that repeat `saved`."""
    arguments = {"selection": saved.selection, "model": saved.model, "kind": saved.kind}
    return arguments | saved.settings._asdict()


def save_chart(result: "Match | Forecast | Calibration | Comparison", path: StrPath) -> Path:
    """Draw `result`, in the format that the suffix of `path` names: .png or .svg."""
    if isinstance(result, Calibration):
        return build_calibration_chart(result).save(Path(path))
    if isinstance(result, Comparison):
        return build_forest_chart(result).save(Path(path))
    # Imported here, so that `plot` does not import the field model.
    from streaks.analysis.forecast.match_odds import Match
    from streaks.analysis.forecast.tournament_odds import Forecast
    from streaks.rendering.charts.forecast_chart import build_forecast_chart
    from streaks.rendering.charts.match_chart import build_match_chart

    if isinstance(result, Match):
        return build_match_chart(result).save(Path(path))
    if isinstance(result, Forecast):
        return build_forecast_chart(result).save(Path(path))
    raise InputError(f"`result` has no chart: got {type(result).__name__}. Use plot for Lengths.")
