"""Simulate the joint null distribution of the maxima of the verdict's three statistics."""

import numpy as np

from streaks.core.arrays import BoolArray, FloatArray, UInt64Array
from streaks.core.progress import Progress, ignore_progress
from streaks.engines.compilation import Kernel, mark_inlined
from streaks.engines.feedback import Feedback
from streaks.engines.kinds import MIN_EXTENDING_PROBABILITY, OutcomeProbabilities
from streaks.engines.monte_carlo.batches import split_iterations
from streaks.engines.monte_carlo.dependent_games import (
    ONE32,
    RecordArray,
    build_game_records,
    compute_odds_factors,
    compute_residual,
    compute_score,
    load_game,
    release_state,
    reset_state,
    sample_game,
    select_by_outcome,
    update_event,
    update_session,
)
from streaks.engines.monte_carlo.sfc64 import create_stream, derive_key, generate_uniform_pair
from streaks.engines.simd.vectors import (
    LANE_COUNT,
    Vector,
    VectorArray,
    allocate_vectors,
    create_lane_indices,
    load_vector,
    select_less,
    store_vector,
)
from streaks.engines.threads import map_in_threads

# Added to each maximum, so that one that equals an observed statistic is not rounded below it.
ROUNDING_MARGIN = 1e-4

_STEPS_PER_BATCH = 2**25
_MODEL_FIELDS = "odds_against_win", "odds_of_loss", "odds_multiplier"
_FACTOR_FIELDS = "win", "draw_odds", "loss_ratio", "win_ratio"
_SCORING_DTYPE = np.dtype(
    [(name, np.float32) for name in _MODEL_FIELDS + _FACTOR_FIELDS]
    + [("gap_before", bool), ("stretch_gap_before", bool)],
    align=True,
)


def simulate_max_statistics(
    probabilities: OutcomeProbabilities,
    log_odds_shift: FloatArray,
    feedback: Feedback | None,
    iterations: range,
    seed: int,
    *,
    stretch_gap_before: BoolArray | None = None,
    threads: int | None = None,
    progress: Progress = ignore_progress,
) -> FloatArray:
    """Return the maxima, in shape (3, len(iterations)). An iteration depends only on its index.

    The rows are the surprisal of win streaks and of one-draw streaks, and the CUSUM of the
    log-likelihood ratios for `log_odds_shift`, which restarts at `stretch_gap_before` (by default,
    at every gap). Each game is scored with its probabilities after feedback, as an actual game is
    scored against its actual opponent. A withdrawal is scored as if it were not one.
    """
    feedback = feedback or Feedback.create_empty(np.zeros(len(probabilities), np.int8))
    games, initial_state = build_game_records(probabilities, feedback)
    scoring = _build_scoring_records(probabilities, log_odds_shift, stretch_gap_before)
    key, extrema = derive_key(seed), np.empty((3, len(iterations)))

    def run_batch(batch: range) -> int:
        state = allocate_vectors(len(initial_state), np.float32)
        reset_state(initial_state, state, 1)
        vectors = allocate_vectors(3 * -(-len(batch) // LANE_COUNT), np.float32)
        start = iterations.start + batch.start
        _simulate_extrema(games, scoring, key, start, create_lane_indices(), state, vectors)
        extrema[:, batch.start : batch.stop] = vectors.reshape(3, -1)[:, : len(batch)]
        return batch.stop

    batches = split_iterations(len(iterations), len(probabilities), _STEPS_PER_BATCH)
    for completed_count in map_in_threads(run_batch, batches, threads):
        progress(completed_count, len(iterations))
    with np.errstate(divide="ignore"):
        return np.asarray(abs(np.log(extrema)) + ROUNDING_MARGIN)


def _build_scoring_records(
    probabilities: OutcomeProbabilities,
    log_odds_shift: FloatArray,
    stretch_gap_before: BoolArray | None,
) -> RecordArray:
    loss, draw, win = probabilities.loss, probabilities.draw, probabilities.win
    model = (
        (loss + draw) / np.maximum(win, MIN_EXTENDING_PROBABILITY),
        loss / np.maximum(win + draw, MIN_EXTENDING_PROBABILITY),
        np.exp(log_odds_shift),
    )
    scoring = np.recarray(len(probabilities), _SCORING_DTYPE)
    columns = model + _compute_factors(*model)
    for name, column in zip(_MODEL_FIELDS + _FACTOR_FIELDS, columns, strict=True):
        scoring[name] = column
    scoring["gap_before"] = probabilities.gap_before
    scoring["stretch_gap_before"] = (
        probabilities.gap_before if stretch_gap_before is None else stretch_gap_before
    )
    return scoring


@mark_inlined
def _compute_factors(
    odds_against_win: Vector, odds_of_loss: Vector, odds_multiplier: Vector
) -> tuple[Vector, Vector, Vector, Vector]:
    """Return P(win), P(draw) / P(win), and the likelihood ratios of a loss and of a win."""
    inverse_win, inverse_non_loss = odds_against_win + ONE32, odds_of_loss + ONE32
    return (
        ONE32 / inverse_win,
        inverse_win / inverse_non_loss - ONE32,
        inverse_non_loss / (odds_of_loss + odds_multiplier),
        inverse_win * odds_multiplier / (odds_against_win + odds_multiplier),
    )


@Kernel
def _simulate_extrema(
    games: RecordArray,
    scoring: RecordArray,
    key: UInt64Array,
    start: int,
    lane_indices: VectorArray,
    state: VectorArray,
    extrema: VectorArray,
) -> None:
    """Fill `extrema`, float32 zeros of shape (3 * vector_count, LANE_COUNT), from `start` on.

    Its thirds are the minimum probability of a win streak and of a one-draw streak, and the maximum
    likelihood ratio. `games` and `scoring` have shape (game_count,). `state` has its initial
    values before and after each iteration.
    """
    vector_count = len(extrema) // 3
    for row in range(vector_count):
        iterations = load_vector(lane_indices, 0) + np.uint64(start + row * LANE_COUNT)
        stream = create_stream(key, iterations)
        next_sample = one = load_vector(extrema, row) + ONE32
        # For the current win streak and one-draw streak: the product of the win probabilities,
        # and the factor by which allowing one draw increases it.
        win_product = win_factor = one_draw_product = one_draw_factor = one
        min_win_probability = min_one_draw_probability = ratio = max_ratio = one
        for index in range(len(games)):
            game, model = load_game(games, index), scoring[index]
            if model.gap_before:
                win_product = win_factor = one_draw_product = one_draw_factor = one
            if model.stretch_gap_before:
                ratio = one
            if index & 1:
                uniform_sample = next_sample
            else:
                uniform_sample, next_sample, stream = generate_uniform_pair(stream)
            if game.event_row or game.session_row:
                odds_factor = load_vector(state, compute_odds_factors(game, state, 1))
                sample = sample_game(game, odds_factor, uniform_sample)
                score = compute_score(sample)
                if game.event_row:
                    update_event(game, score, state, 0, 1)
                if game.session_row:
                    residual = compute_residual(game, odds_factor, score)
                    update_session(game, residual, state, 0, 1)
                release_state(game, state, 1)
                win, draw_odds, loss_ratio, win_ratio = _compute_factors(
                    odds_factor * model.odds_against_win,
                    odds_factor * model.odds_of_loss,
                    model.odds_multiplier,
                )
            else:
                sample = sample_game(game, one, uniform_sample)
                win, draw_odds = one * model.win, one * model.draw_odds
                loss_ratio, win_ratio = one * model.loss_ratio, one * model.win_ratio

            win_product, win_factor = win_product * win, win_factor + draw_odds
            one_draw_product = select_by_outcome(sample, one, win_product, one_draw_product * win)
            one_draw_factor = select_by_outcome(
                sample, one, win_factor, one_draw_factor + draw_odds
            )
            win_product = select_less(sample.win_test, one, win_product, one)
            win_factor = select_less(sample.win_test, one, win_factor, one)
            min_win_probability = _select_min(win_product, min_win_probability)
            one_draw_probability = one_draw_product * one_draw_factor
            min_one_draw_probability = _select_min(one_draw_probability, min_one_draw_probability)

            ratio *= select_by_outcome(sample, loss_ratio, loss_ratio * win_ratio, win_ratio)
            ratio = select_less(one, ratio, ratio, one)
            max_ratio = select_less(max_ratio, ratio, ratio, max_ratio)
        store_vector(extrema, row, min_win_probability)
        store_vector(extrema, vector_count + row, min_one_draw_probability)
        store_vector(extrema, 2 * vector_count + row, max_ratio)


@mark_inlined
def _select_min(left: Vector, right: Vector) -> Vector:
    return select_less(left, right, left, right)
