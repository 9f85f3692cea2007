"""The exact probability of streaks that tolerate one game. docs/method.md derives the recurrence.

At step t, the *window* is the `length` steps before t, and g = t - length - 1 is the step before
it. An index c counts the qualifying streaks so far.

A *ring* has a value for each step h of the window, at position h % (length + 1). With m vectors in
a ring, position p is lane p // m of vector p % m, so cumulative sums need no shuffle of lanes.
"""

from typing import NamedTuple

import numpy as np

from streaks.core.arrays import FloatArray, IntArray
from streaks.engines.compilation import Kernel, mark_inlined
from streaks.engines.exact.recurrences import compute_window_products
from streaks.engines.kinds import StepProbabilities
from streaks.engines.simd.lanes import accumulate_lanes, get_lane, shift_lanes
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

_MIN_DIVISOR = 1e-100  # a smaller extending probability counts as zero
_NEGLIGIBLE_PROBABILITY = 1e-17  # cannot change a total that is near 1
_OFFSET_COUNT = 2  # one for the vectors of a ring before step t's, and one for the rest


class Windows(NamedTuple):
    """P(step h is tolerated and the rest of t's window extends) is a product of two factors.

    It is `products[t] * odds[zero_counts[t], h]`, or 0 if `zero_counts[t]` is 2.
    """

    products: FloatArray
    """(step_count,): the product of the window's nonzero extending probabilities."""
    zero_counts: IntArray
    """(step_count,): the count of the window's steps that cannot extend, up to 2."""
    odds: FloatArray
    """(2, step_count)."""


class State(NamedTuple):
    """float64 arrays."""

    continuing: VectorArray
    """A ring for each c: P(h is the last step that is not extending, and the count is c once h's
    streak is closed). If `exactly`, c is the count before that."""
    terminated: FloatArray
    """(count, length + 1): at g % (length + 1), P(g is terminating, and the count is then c)."""
    intercepts: FloatArray
    """(count, length + 1): likewise, the first value of `continuing`."""
    rows: VectorArray
    """A ring for each c and g % (length + 1). P(g is not extending, and the count is c once the
    streak that contains g is closed at step h) is its intercept, minus P(g is tolerated) times the
    ring's value at h. Unless `exactly`, that value is a cumulative sum within a lane's part, plus
    one of the offsets that precede the ring."""
    totals: FloatArray
    """(count, 4): see `advance_state`."""
    odds: VectorArray
    """A ring for each row of `Windows.odds`, and a ring of zeros."""
    scratch: VectorArray
    """Two rings, which pass values from c - 1 to c."""
    lane_indices: VectorArray


class _Ring(NamedTuple):
    """The position of step t, and the first rows of one count's rings in the arrays of `State`."""

    slot_lane: int
    slot_vector: int
    vector_count: int
    odds_start: int
    window_start: int
    row_start: int


def build_windows(steps: StepProbabilities, length: int) -> Windows:
    is_zero = steps.extending < _MIN_DIVISOR
    nonzero = np.where(is_zero, 1.0, steps.extending)
    products = np.zeros(len(nonzero))
    compute_window_products(nonzero, length, products)
    odds = np.array([steps.tolerated / nonzero, steps.tolerated * is_zero])
    cumulative: IntArray = np.cumsum(np.append(np.zeros(length + 1, np.int64), is_zero))
    return Windows(
        products, np.minimum(cumulative[length:-1] - cumulative[: len(nonzero)], 2), odds
    )


def create_state(count: int, length: int) -> State:
    ring_size = length + 1
    vector_count = -(-ring_size // LANE_COUNT)
    state = State(
        continuing=allocate_vectors(count * vector_count, np.float64),
        terminated=np.zeros((count, ring_size)),
        intercepts=np.zeros((count, ring_size)),
        rows=allocate_vectors(count * ring_size * (_OFFSET_COUNT + vector_count), np.float64),
        totals=np.zeros((count, 4)),
        odds=allocate_vectors(3 * vector_count, np.float64),
        scratch=allocate_vectors(2 * vector_count, np.float64),
        lane_indices=create_lane_indices().astype(np.float64),
    )
    state.totals[0, 0] = 1.0
    return state


@Kernel
def advance_state(
    steps: StepProbabilities,
    windows: Windows,
    exactly: bool,
    first_step: int,
    stop_step: int,
    state: State,
) -> float:
    """Advance `state` over a step range. Return P(the count-th qualifying streak ends in it)."""
    continuing, terminated, intercepts, _, totals, odds, scratch, _ = state
    (count, ring_size), vector_count = terminated.shape, len(scratch) // 2
    persistence, total = 0.0 if exactly else 1.0, 0.0
    for t in range(first_step, stop_step):
        remaining = 0.0
        for c in range(count):
            remaining += totals[c, 0]
        if remaining < _NEGLIGIBLE_PROBABILITY:
            break
        extending, tolerated = steps.extending[t], steps.tolerated[t]
        terminating, product, slot = steps.terminating[t], windows.products[t], t % ring_size
        slot_lane, slot_vector = divmod(slot, vector_count)
        slope = product * steps.tolerated[max(t - ring_size, 0)]
        odds_start = windows.zero_counts[t] * vector_count
        odds[odds_start + slot_vector, slot_lane] = 0.0
        # A streak that stays qualified never returns to its count.
        decay = persistence * extending
        # The `previous_` values are those of count c - 1, whose qualifying streaks flow into c.
        previous_with = previous_without = previous_expired = 0.0
        for c in range(count):
            window_start = c * vector_count
            row_start = (c * ring_size + slot) * (_OFFSET_COUNT + vector_count) + _OFFSET_COUNT
            # P(count c); P(c, and the current streak qualifies, with or without a tolerated step);
            # and the sum of `continuing` over the steps before the window.
            probability, with_tolerated = totals[c, 0], totals[c, 1]
            without_tolerated = totals[c, 2]
            slot_index = window_start + slot_vector, slot_lane
            expired = persistence * (totals[c, 3] + continuing[slot_index])
            continuing[slot_index] = 0.0
            if windows.zero_counts[t] == 0:
                without_tolerated += terminated[c, slot] * product
            ring = _Ring(slot_lane, slot_vector, vector_count, odds_start, window_start, row_start)
            terms = product * intercepts[c, slot], slope, extending
            # Constant flags let the compiler remove the branches from the common inner loops.
            if count > 1:
                with_tolerated += _advance_ring(state, ring, terms, exactly, c, True)
            elif exactly:
                with_tolerated += _advance_ring(state, ring, terms, True, c, False)
            else:
                with_tolerated += _advance_ring(state, ring, terms, False, c, False)

            closed = probability - with_tolerated + previous_with
            ended = terminating * (closed - without_tolerated + previous_without)
            terminated[c, slot] = ended
            totals[c, 0] = extending * probability + ended + tolerated * closed
            totals[c, 1] = decay * with_tolerated + tolerated * expired
            totals[c, 2], totals[c, 3] = decay * without_tolerated, extending * expired
            intercepts[c, slot] = ended + tolerated * (closed - expired + previous_expired)
            continuing[slot_index] = intercepts[c, slot]
            previous_with, previous_without = with_tolerated, without_tolerated
            previous_expired = expired
        for zero_count in range(2):
            odds[zero_count * vector_count + slot_vector, slot_lane] = windows.odds[zero_count, t]
        total += (tolerated + terminating) * previous_with + terminating * previous_without
    return total


@mark_inlined
def _advance_ring(
    state: State,
    ring: _Ring,
    terms: tuple[float, float, float],
    exactly: bool,
    c: int,
    has_several_counts: bool,
) -> float:
    """Advance a ring of `continuing` and replace a ring of `rows`. Return the total outflow."""
    continuing, _, _, rows, _, odds, scratch, lane_indices = state
    _, slot_vector, vector_count, odds_start, window_start, row_start = ring
    intercept, slope, extending = terms
    outflow_sums = first_sums = sums = zeros = load_vector(lane_indices, 0) * 0.0
    for part in range(_OFFSET_COUNT):
        first_sums, sums = sums, zeros
        first, stop = (slot_vector, vector_count) if part else (0, slot_vector)
        intercepts = intercept - slope * load_vector(rows, row_start - _OFFSET_COUNT + part)
        for j in range(first, stop):
            remainders = intercepts - slope * load_vector(rows, row_start + j)
            outflows = load_vector(odds, odds_start + j) * remainders
            outflow_sums += outflows
            if has_several_counts:
                outflows = _subtract_previous(outflows, scratch, j, c)
            values = load_vector(continuing, window_start + j)
            retained = values - outflows
            values = extending * (values if exactly else retained)
            store_vector(continuing, window_start + j, values)
            if has_several_counts:
                retained = _subtract_previous(retained, scratch, vector_count + j, c)
            sums = retained if exactly else sums + retained
            store_vector(rows, row_start + j, sums)
    if not exactly:
        _store_offsets(rows, ring, first_sums, sums, load_vector(lane_indices, 0))
    total: float = get_lane(accumulate_lanes(outflow_sums), LANE_COUNT - 1)
    return total


@mark_inlined
def _store_offsets(
    rows: VectorArray, ring: _Ring, first_sums: Vector, second_sums: Vector, lanes: Vector
) -> None:
    """Store the sum from step t's position, around the ring, to each of each lane's two parts.

    Nothing is subtracted, because a small sum must keep its relative accuracy.
    """
    slot_lane, zeros = np.float64(ring.slot_lane), lanes * 0.0
    totals = select_less(lanes, slot_lane, first_sums + second_sums, zeros)
    unwrapped_totals = select_less(slot_lane, lanes, first_sums, zeros)
    unwrapped_totals += select_less(lanes, slot_lane, zeros, second_sums)
    unwrapped = accumulate_lanes(unwrapped_totals)
    wrapped = shift_lanes(accumulate_lanes(totals)) + get_lane(unwrapped, LANE_COUNT - 1)
    offsets = select_less(slot_lane, lanes, shift_lanes(unwrapped), wrapped)
    store_vector(rows, ring.row_start - 2, offsets)
    store_vector(rows, ring.row_start - 1, offsets + first_sums)
    rows[ring.row_start - 1, ring.slot_lane] = 0.0


@mark_inlined
def _subtract_previous(values: Vector, scratch: VectorArray, row: int, c: int) -> Vector:
    """Subtract the values of count `c` - 1, and leave these for count `c` + 1."""
    previous = load_vector(scratch, row)
    store_vector(scratch, row, values)
    return values - previous if c else values
