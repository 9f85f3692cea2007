"""Estimate the table of streak lengths by Monte Carlo simulation."""

import functools
from dataclasses import replace

from streaks.analysis.player.analysis_input import AnalysisInput, GameSeries
from streaks.analysis.player.lengths import (
    Lengths,
    SimulationSettings,
    build_lengths,
    get_min_table_length,
)
from streaks.core.errors import InputError
from streaks.core.options import Device, Kind
from streaks.core.progress import Progress, ignore_progress, logger
from streaks.data.categorical import group_rows
from streaks.engines.feedback import Feedback
from streaks.engines.monte_carlo.simulation import simulate_streaks


def simulate_lengths(
    games: GameSeries,
    kind: Kind,
    lengths: tuple[int, ...],
    settings: SimulationSettings,
    *,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress = ignore_progress,
) -> Lengths:
    compute_statistics = functools.partial(
        simulate_streaks,
        games.probabilities,
        kind,
        settings.iterations,
        settings.seed,
        min_length=get_min_table_length(games, kind, lengths),
        feedback=_build_feedback(games, settings),
        device=device,
        threads=threads,
        progress=progress,
    )
    return build_lengths(games, kind, lengths, compute_statistics, settings)


def _build_feedback(games: GameSeries, settings: SimulationSettings) -> Feedback | None:
    if not isinstance(games, AnalysisInput):
        if settings.live_ratings:
            raise InputError("`live_ratings` needs ratings, which given probabilities do not have.")
        return None
    feedback = (
        Feedback.create_empty(games.outcome) if settings.fixed_pairings else games.pairing_feedback
    )
    if not settings.live_ratings:
        return feedback
    # Each result moves the rating of its pool until the session ends.
    session_ids, _ = group_rows(games.session_ids, games.history.table.pool.codes[games.index])
    rating_gain = games.slopes * games.prediction.ratings.k_factor[games.index]
    if not rating_gain.any():
        logger.warning(
            "`live_ratings` has no effect: these games' ratings do not move within a day."
        )
        return feedback
    return replace(feedback, session_ids=session_ids, rating_gain=rating_gain)
