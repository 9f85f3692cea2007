"""`simulate` and `exact`."""

from collections.abc import Sequence

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.exact_lengths import compute_exact_lengths
from streaks.analysis.player.lengths import Lengths, SimulationSettings, validate_lengths
from streaks.api.inputs import ModelArgument, PlayerArgument, load_game_series
from streaks.core import limits
from streaks.core.options import DEFAULT_ITERATIONS, Device, Kind, Selection, resolve_seed
from streaks.core.progress import Progress, ignore_progress
from streaks.readers.tables.probabilities import Probabilities


def simulate(
    player: PlayerArgument | Probabilities = None,
    *,
    selection: Selection = Selection(),
    model: ModelArgument = "fitted",
    kind: Kind = "win",
    lengths: Sequence[int] = (),
    iterations: int = DEFAULT_ITERATIONS,
    seed: int | None = None,
    threads: int | None = None,
    device: Device = "cpu",
    live_ratings: bool = False,
    fixed_pairings: bool = False,
    progress: Progress = ignore_progress,
) -> Lengths:
    """Simulate the career `iterations` times. A stored player's result is saved for `plot`.

    Swiss pairings and withdrawals respond to the simulated results, unless `fixed_pairings`.
    """
    from streaks.analysis.player.simulation import simulate_lengths
    from streaks.api.saved_simulation import save_simulation

    iterations = limits.validate_integer("iterations", iterations, 1, limits.MAX_ITERATIONS)
    settings = SimulationSettings(
        iterations, resolve_seed(seed), bool(live_ratings), bool(fixed_pairings)
    )
    lengths = validate_lengths(lengths)
    games = load_game_series(player, selection, model)
    result = simulate_lengths(
        games, kind, lengths, settings, threads=threads, device=device, progress=progress
    )
    if isinstance(games, AnalysisInput) and isinstance(player, str | None):
        save_simulation(games, result)
    return result


def exact(
    player: PlayerArgument | Probabilities = None,
    *,
    selection: Selection = Selection(),
    model: ModelArgument = "fitted",
    kind: Kind = "win",
    lengths: Sequence[int] = (),
    count: int | None = None,
    progress: Progress = ignore_progress,
) -> Lengths:
    """Compute every streak length's statistics. `count` applies to `lengths`, or the longest."""
    lengths = validate_lengths(lengths)
    games = load_game_series(player, selection, model)
    return compute_exact_lengths(games, kind, lengths, count, progress)
