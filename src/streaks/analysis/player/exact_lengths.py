"""Compute the table of streak lengths with no sampling error."""

import dataclasses

from streaks.analysis.player.analysis_input import GameSeries
from streaks.analysis.player.lengths import Lengths, build_lengths, get_min_table_length
from streaks.core.errors import InputError
from streaks.core.options import Kind
from streaks.core.progress import Progress
from streaks.engines.exact.lengths import compute_length_probability, compute_length_statistics


def compute_exact_lengths(
    games: GameSeries, kind: Kind, lengths: tuple[int, ...], count: int | None, progress: Progress
) -> Lengths:
    """`count` applies to each of `lengths`, or without them to the longest actual streak."""
    steps = games.probabilities.compute_steps(kind)
    min_length, p_count = get_min_table_length(games, kind, lengths), {}
    if count is not None:
        if not lengths and games.result is None:
            raise InputError("`count` needs `lengths` when the games have no results.")
        p_count = {
            length: compute_length_probability(steps, length, count=count)
            for length in lengths or [min_length]
        }
    result = build_lengths(
        games, kind, lengths, lambda: compute_length_statistics(steps, min_length, progress)
    )
    return dataclasses.replace(result, count=count and int(count), p_count=p_count)
