"""Sample one game under `Feedback`. Every kernel that has feedback uses these functions.

The arithmetic is float32, so a probability is resolved to about 1e-7. No product is added to a
value except by `multiply_add`, because a GPU's compiler would fuse the two and round differently.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from streaks.core.arrays import BoolArray, IntArray
from streaks.engines.compilation import mark_inlined
from streaks.engines.feedback import NO_GROUP, Feedback
from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.simd.exp_approximation import (
    approximate_exp_step,
    approximate_negative_exp,
    compute_step_coefficients,
)
from streaks.engines.simd.vectors import (
    Vector,
    VectorArray,
    load_vector,
    multiply_add,
    select_less,
    store_vector,
)

RecordArray: TypeAlias = Any
"""A one-dimensional `numpy.recarray`."""


class DependentGame(NamedTuple):
    """A game's record, held in registers. A row of 0 means that it has no such term."""

    odds_against_win: np.float32
    odds_of_loss: np.float32
    score_slope: np.float32
    actual_score: np.float32
    rating_linear: np.float32
    rating_quadratic: np.float32
    event_row: int
    """The row of the state that holds the score difference."""
    session_row: int
    """The row of the state that holds the odds factor of the rating term."""
    ends_event: np.bool_
    ends_session: np.bool_


GAME_DTYPE = np.dtype(list(DependentGame.__annotations__.items()), align=True)

ZERO32, HALF32, ONE32 = np.float32(0), np.float32(0.5), np.float32(1)
_MIN_PROBABILITY = 1e-15  # keeps the odds finite; no uniform sample is small enough to reach it


class Sample(NamedTuple):
    """The game is won if `win_test` is under 1, and is not lost if `non_loss_test` is under 1."""

    win_test: Vector
    non_loss_test: Vector


def build_game_records(
    probabilities: OutcomeProbabilities, feedback: Feedback
) -> tuple[RecordArray, VectorArray]:
    """Return a `GAME_DTYPE` record for each game, and the initial value of each row of the state.

    The state is float32. Each of its rows has one vector for each vector of a block, and row 0 is
    scratch space.
    """
    probabilities = feedback.apply_withdrawals(probabilities)
    loss, draw, win = probabilities.loss, probabilities.draw, probabilities.win
    games = np.recarray(len(probabilities), GAME_DTYPE)
    games["odds_against_win"] = (loss + draw) / np.maximum(win, _MIN_PROBABILITY)
    games["odds_of_loss"] = loss / np.maximum(win + draw, _MIN_PROBABILITY)
    games["score_slope"] = feedback.score_slope
    games["rating_linear"], games["rating_quadratic"] = compute_step_coefficients(
        feedback.rating_gain
    )
    games["actual_score"] = feedback.actual_outcome / 2
    initial_state = [ONE32]
    terms = ("event", feedback.event_ids, ZERO32), ("session", feedback.session_ids, ONE32)
    for name, ids, initial_value in terms:
        slots, games[f"ends_{name}"] = _assign_slots(ids)
        games[f"{name}_row"] = np.where(ids == NO_GROUP, 0, len(initial_state) + slots)
        initial_state += [initial_value] * (int(slots.max(initial=-1)) + 1)
    return games, np.array(initial_state)


def _assign_slots(ids: IntArray) -> tuple[IntArray, BoolArray]:
    """Number the groups so that those in progress together differ. Mark each one's last game."""
    slots, is_last = np.full(len(ids), -1), np.zeros(len(ids), bool)
    indices = np.flatnonzero(ids != NO_GROUP)
    _, firsts, groups = np.unique(ids[indices], return_index=True, return_inverse=True)
    lasts = np.zeros(len(firsts), np.int64)
    np.maximum.at(lasts, groups, np.arange(len(indices)))
    is_last[indices[lasts]] = True
    # Numbering restarts at each group that begins after all earlier ones have ended.
    order, ranks = np.argsort(firsts), np.arange(len(firsts))
    is_restart = firsts[order] > np.maximum.accumulate(np.append(-1, lasts[order]))[:-1]
    ordered_slots = ranks - np.maximum.accumulate(ranks * is_restart)
    slots[indices] = ordered_slots[np.argsort(order)][groups]
    return slots, is_last


@mark_inlined
def load_game(games: RecordArray, index: int) -> DependentGame:
    game = games[np.uint64(index)]
    return DependentGame(
        game.odds_against_win,
        game.odds_of_loss,
        game.score_slope,
        game.actual_score,
        game.rating_linear,
        game.rating_quadratic,
        game.event_row,
        game.session_row,
        game.ends_event,
        game.ends_session,
    )


@mark_inlined
def release_state(game: DependentGame, state: VectorArray, block_size: int) -> None:
    """Reset the rows of an event or session that has ended, for the next one."""
    if game.ends_event:
        for vector in range(block_size):
            store_vector(state, game.event_row * block_size + vector, ZERO32)
    if game.ends_session:
        for vector in range(block_size):
            store_vector(state, game.session_row * block_size + vector, ONE32)


@mark_inlined
def reset_state(initial_state: VectorArray, state: VectorArray, block_size: int) -> None:
    for row in range(len(state)):
        store_vector(state, row, initial_state[row // block_size])


@mark_inlined
def compute_odds_factors(game: DependentGame, state: VectorArray, block_size: int) -> int:
    """Return the first of the block's rows in `state` that hold the game's odds factor.

    Feedback multiplies the odds of a loss, and those against a win, by that factor.
    """
    event, session = game.event_row * block_size, game.session_row * block_size
    if not event:
        return session
    for vector in range(block_size):
        exponent = load_vector(state, event + vector) * game.score_slope
        store_vector(state, vector, approximate_negative_exp(exponent))
    if session:
        for vector in range(block_size):
            product = load_vector(state, vector) * load_vector(state, session + vector)
            store_vector(state, vector, product)
    return 0


@mark_inlined
def sample_game(game: DependentGame, odds_factor: Vector, uniform_sample: Vector) -> Sample:
    """Compare `uniform_sample` with 1 / (1 + odds), cross-multiplied to avoid the division."""
    scaled = uniform_sample * odds_factor
    return Sample(
        multiply_add(scaled, game.odds_against_win, uniform_sample),
        multiply_add(scaled, game.odds_of_loss, uniform_sample),
    )


@mark_inlined
def select_by_outcome(sample: Sample, if_loss: Vector, if_draw: Vector, if_win: Vector) -> Vector:
    if_not_win = select_less(sample.non_loss_test, ONE32, if_draw, if_loss)
    return select_less(sample.win_test, ONE32, if_win, if_not_win)


@mark_inlined
def compute_score(sample: Sample) -> Vector:
    """A selection of a constant or zero is one AND, which leaves the multipliers free."""
    win_part = select_less(sample.win_test, ONE32, HALF32, ZERO32)
    return win_part + select_less(sample.non_loss_test, ONE32, HALF32, ZERO32)


@mark_inlined
def update_event(
    game: DependentGame, score: Vector, state: VectorArray, vector: int, block_size: int
) -> None:
    row = game.event_row * block_size + vector
    store_vector(state, row, load_vector(state, row) - game.actual_score + score)


@mark_inlined
def compute_residual(game: DependentGame, odds_factor: Vector, score: Vector) -> Vector:
    """Return `score` minus the expected score, which is the mean of P(win) and P(non-loss)."""
    inverse_win = multiply_add(odds_factor, game.odds_against_win, ONE32)
    inverse_non_loss = multiply_add(odds_factor, game.odds_of_loss, ONE32)
    half_points = (inverse_win + inverse_non_loss) / (inverse_win * inverse_non_loss)
    return multiply_add(half_points, -HALF32, score)


@mark_inlined
def update_session(
    game: DependentGame, residual: Vector, state: VectorArray, vector: int, block_size: int
) -> None:
    row = game.session_row * block_size + vector
    step = approximate_exp_step(residual, game.rating_linear, game.rating_quadratic)
    store_vector(state, row, load_vector(state, row) * step)
