"""`export` and `calibrate`."""

from streaks.analysis.player.calibration import Calibration, compute_calibration
from streaks.analysis.player.ratings_table import Exported
from streaks.api.inputs import ModelArgument, PlayerArgument, load_analysis_input
from streaks.core.options import Selection


def export(
    player: PlayerArgument = None,
    *,
    selection: Selection = Selection(),
    model: ModelArgument = "fitted",
) -> Exported:
    """Return one row for each selected game, oldest first."""
    games = load_analysis_input(player, selection, model)
    return Exported(games.basis, games)


def calibrate(
    player: PlayerArgument = None,
    *,
    selection: Selection = Selection(),
    model: ModelArgument = "fitted",
) -> Calibration:
    """Predict each fifth of the history from the other four. `model` can set classic constants."""
    return compute_calibration(load_analysis_input(player, selection, model))
