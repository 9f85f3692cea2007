"""The input of a simulation, and the function that samples one iteration on any device."""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import UInt64Array
from streaks.core.options import Kind
from streaks.core.outcome import Outcome
from streaks.engines.compilation import mark_inlined
from streaks.engines.feedback import Feedback
from streaks.engines.kinds import OutcomeProbabilities
from streaks.engines.monte_carlo.bit_layout import compute_row_count
from streaks.engines.monte_carlo.dependent_steps import DependentSteps, build_dependent_steps
from streaks.engines.monte_carlo.independent_steps import (
    IndependentSteps,
    build_independent_steps,
    sample_rounded_steps,
)
from streaks.engines.monte_carlo.sfc64 import create_stream, derive_key
from streaks.engines.simd.vectors import ZERO, Vector, VectorArray, store_vector


class Plan(NamedTuple):
    """The independent games. Each dependent one is a certain loss here, which leaves its bits 0."""

    key: UInt64Array
    correction_key: UInt64Array
    independent_steps: IndependentSteps
    step_count: int
    row_count: int
    layer_count: int
    has_independent_games: bool


def build_plan(
    probabilities: OutcomeProbabilities, kind: Kind, feedback: Feedback | None, seed: int
) -> tuple[Plan, DependentSteps | None]:
    feedback = feedback or Feedback.create_empty(np.zeros(len(probabilities), np.int8))
    if kind == "loss":
        return build_plan(probabilities.mirror(), "win", feedback.mirror(), seed)
    independent = feedback.apply_withdrawals(probabilities)
    steps = independent.fix_outcomes(feedback.is_dependent, Outcome.LOSS).compute_steps(kind)
    step_count, layer_count = len(steps.terminating), 2 if kind == "one-draw" else 1
    row_count = compute_row_count(step_count)
    plan = Plan(
        key=derive_key(seed),
        correction_key=derive_key(seed, 1),
        independent_steps=build_independent_steps(steps, layer_count),
        step_count=step_count,
        row_count=row_count,
        layer_count=layer_count,
        has_independent_games=not feedback.is_dependent.all(),
    )
    return plan, build_dependent_steps(
        probabilities, feedback, kind, derive_key(seed, 2), row_count, layer_count
    )


@mark_inlined
def sample_independent_steps(plan: Plan, iteration: Vector, masks: VectorArray) -> None:
    """Fill `masks`, up to `correct_steps`."""
    if plan.has_independent_games:
        sample_rounded_steps(
            plan.independent_steps.planes, create_stream(plan.key, iteration), masks
        )
    else:
        for row in range(len(masks)):
            store_vector(masks, row, ZERO)
