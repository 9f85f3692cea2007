"""Count the runs of set bits down the 64 columns of a mask array, with no branch for each run.

Blocks of rows merge pairwise, as a binary tree. A block is summarized by each column's count of
leading and of trailing ones, in bit-sliced binary: one word for each binary digit. A merge closes
the run that joins the first block's trailing ones to the second block's leading ones. A run that
starts in the first row is never closed, so it is not counted.

A block's summary overwrites its first rows: row 0 marks the columns that are all ones, and rows
2 i + 1 and 2 i + 2 hold digit i of the leading and of the trailing count, modulo the block size.
"""

from streaks.engines.compilation import mark_inlined
from streaks.engines.simd.vectors import (
    ZERO,
    Vector,
    VectorArray,
    is_any_set,
    load_vector,
    popcount,
    store_vector,
)

LEAF_SIZE, _LEAF_DIGIT_COUNT = 8, 3
_TILE_SIZE = 128  # rows that are merged while they are in the level 1 cache; a power of two
MAX_DIGIT_COUNT = 32
PADDING_ROW_COUNT = 2 * MAX_DIGIT_COUNT + LEAF_SIZE  # overwritten after the last row


@mark_inlined
def count_runs(
    masks: VectorArray, start: int, stop: int, digits: VectorArray, counts: VectorArray
) -> int:
    """Add to `counts[k]` the count of runs of length k in rows `start` to `stop` of `masks`.

    The last row is zero. `digits` is scratch space of MAX_DIGIT_COUNT rows. Return a bound above
    the longest run's length. If it exceeds `len(counts)`, then `counts` is incomplete.
    """
    for row in range(stop, stop + LEAF_SIZE):
        store_vector(masks, row, ZERO)
    length_bound = LEAF_SIZE
    for tile_start in range(start, stop, _TILE_SIZE):
        tile_stop = min(tile_start + _TILE_SIZE, stop)
        for row in range(tile_start, tile_stop, LEAF_SIZE):
            _summarize_leaf(masks, row, counts)
        # Merge each pair of blocks that this tile completes.
        digit_count = _LEAF_DIGIT_COUNT
        while 1 << digit_count < stop - start:
            pair_size = 2 << digit_count
            if tile_stop < stop and (tile_stop - start) & pair_size - 1:
                break
            first = start + (tile_start - start & -pair_size)
            bound = _merge_pairs(masks, first, tile_stop, digit_count, digits, counts)
            length_bound = max(length_bound, bound)
            digit_count += 1
    return length_bound


@mark_inlined
def _merge_pairs(
    masks: VectorArray,
    start: int,
    stop: int,
    digit_count: int,
    digits: VectorArray,
    counts: VectorArray,
) -> int:
    """Merge the blocks of 2**`digit_count` rows in pairs. Return a bound on the closed runs."""
    length_bound = 0
    for left in range(start, stop, 2 << digit_count):
        right = left + (1 << digit_count)
        if right < stop:
            pending = _merge_blocks(masks, left, right, digit_count, digits)
            length_bound = max(length_bound, _add_lengths(pending, digits, digit_count, counts))
        else:
            store_vector(masks, left + 2 * digit_count + 1, ZERO)
            store_vector(masks, left + 2 * digit_count + 2, ZERO)
    return length_bound


@mark_inlined
def _summarize_leaf(masks: VectorArray, row: int, counts: VectorArray) -> None:
    """Count the runs that are closed inside eight rows, and write the block's summary."""
    a, b = load_vector(masks, row), load_vector(masks, row + 1)
    c, d = load_vector(masks, row + 2), load_vector(masks, row + 3)
    e, f = load_vector(masks, row + 4), load_vector(masks, row + 5)
    g, h = load_vector(masks, row + 6), load_vector(masks, row + 7)
    # The runs that start in each row. Runs of length k start over k rows apart, so the masks of
    # k + 1 adjacent rows share one popcount.
    from_b, from_c, from_d, from_e, from_f = b & ~a, c & ~b, d & ~c, e & ~d, f & ~e
    run_count = popcount(from_b & ~c | from_c & ~d) + popcount(from_d & ~e | from_e & ~f)
    _add(counts, 1, run_count + popcount(from_f & ~g | g & ~f & ~h))
    from_b, from_c, from_d = from_b & c, from_c & d, from_d & e
    from_e, from_f = from_e & f, from_f & g
    run_count = popcount(from_b & ~d | from_c & ~e | from_d & ~f)
    _add(counts, 2, run_count + popcount(from_e & ~g | from_f & ~h))
    from_b, from_c, from_d, from_e = from_b & d, from_c & e, from_d & f, from_e & g
    _add(counts, 3, popcount(from_b & ~e | from_c & ~f | from_d & ~g | from_e & ~h))
    from_b, from_c, from_d = from_b & e, from_c & f, from_d & g
    _add(counts, 4, popcount(from_b & ~f | from_c & ~g | from_d & ~h))
    from_b, from_c = from_b & f, from_c & g
    _add(counts, 5, popcount(from_b & ~g | from_c & ~h))
    _add(counts, 6, popcount(from_b & g & ~h))
    store_vector(masks, row, a & b & (c & d) & (e & f & (g & h)))
    _store_leading_count(masks, row + 1, (a, b, c, d, e, f, g, h))
    _store_leading_count(masks, row + 2, (h, g, f, e, d, c, b, a))


@mark_inlined
def _store_leading_count(masks: VectorArray, row: int, words: tuple[Vector, ...]) -> None:
    a, b, c, d, e, f, g, h = words
    first_half = a & b & (c & d)
    store_vector(masks, row, a & (~b | c & ~d) | first_half & e & (~f | g & ~h))
    store_vector(masks, row + 2, a & b & ~(c & d) | first_half & (e & f) & ~(g & h))
    store_vector(masks, row + 4, first_half & ~(e & f & (g & h)))


@mark_inlined
def _merge_blocks(
    masks: VectorArray, left: int, right: int, digit_count: int, digits: VectorArray
) -> Vector:
    """Return the columns in which a run closes, and write its length to `digits`."""
    left_full, right_full = load_vector(masks, left), load_vector(masks, right)
    carry = left_full & ZERO
    for digit in range(digit_count):
        leading, trailing = 2 * digit + 1, 2 * digit + 2
        before, after = load_vector(masks, left + trailing), load_vector(masks, right + leading)
        store_vector(digits, digit, before ^ after ^ carry)
        carry = before & after | carry & (before ^ after)
        store_vector(masks, left + leading, load_vector(masks, left + leading) | left_full & after)
        merged_trailing = load_vector(masks, right + trailing) | right_full & before
        store_vector(masks, left + trailing, merged_trailing)
    store_vector(digits, digit_count, carry)
    store_vector(masks, left, left_full & right_full)
    store_vector(masks, left + 2 * digit_count + 1, left_full & ~right_full)
    store_vector(masks, left + 2 * digit_count + 2, right_full & ~left_full)
    return ~(left_full | right_full)


@mark_inlined
def _add_lengths(pending: Vector, digits: VectorArray, last_digit: int, counts: VectorArray) -> int:
    """Count the lengths of the `pending` columns, eight at a time. Return a bound on them."""
    ones, twos, fours = load_vector(digits, 0), load_vector(digits, 1), load_vector(digits, 2)
    length = 0
    while is_any_set(pending):
        if length + LEAF_SIZE > len(counts):
            return length + LEAF_SIZE
        matches = pending
        for digit in range(_LEAF_DIGIT_COUNT, last_digit + 1):
            matches &= load_vector(digits, digit) ^ (ZERO if length >> digit & 1 else ~ZERO)
        pending ^= matches
        for columns in matches & ~fours, matches & fours:
            _add(counts, length, popcount(columns & ~twos & ~ones))
            _add(counts, length + 1, popcount(columns & ~twos & ones))
            _add(counts, length + 2, popcount(columns & twos & ~ones))
            _add(counts, length + 3, popcount(columns & twos & ones))
            length += 4
    return length


@mark_inlined
def _add(counts: VectorArray, length: int, run_count: Vector) -> None:
    store_vector(counts, length, load_vector(counts, length) + run_count)
