"""Chris Doty-Humphrey's SFC64 generator, with one stream for each iteration.

A stream depends only on the seed and the iteration's index, so results do not depend on how
iterations are distributed among lanes, threads or devices.
"""

import numpy as np

from streaks.core.arrays import UInt64Array
from streaks.engines.compilation import mark_inlined
from streaks.engines.simd.vectors import (
    ONE,
    ZERO,
    Vector,
    VectorArray,
    convert_to_float32,
    multiply_add,
    split_halves,
    store_vector,
)

Stream = tuple[Vector, Vector, Vector, Vector]

u64 = np.uint64
_UNIFORM_SCALE, _UNIFORM_MEAN = np.float32(2**-32 - 2**-55), np.float32(0.5)

UNIFORM_BATCH_SIZE = 32
_QUARTER_BITS, _HIGH_QUARTER = np.int32(16), np.int32(-(2**16))
_QUARTER_SCALE = np.float32(2**-32)
# An offset is 1/2, plus a fraction of 2**-16 that keeps every sample strictly inside (0, 1).
_OFFSET_SCALE, _OFFSET_MEAN = np.float32(2**-48 - 2**-55), np.float32(0.5 + 2**-17)


def derive_key(seed: int, key_index: int = 0) -> UInt64Array:
    """Return three words. The keys of one seed give independent streams."""
    return np.random.SeedSequence(seed).generate_state(3 * key_index + 3, u64)[-3:].astype(u64)


@mark_inlined
def _apply_split_mix(key: Vector, iteration: Vector) -> Vector:
    mixed = key + iteration * u64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> u64(30)) * u64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> u64(27)) * u64(0x94D049BB133111EB)
    return mixed ^ mixed >> u64(31)


@mark_inlined
def create_stream(key: UInt64Array, iteration: Vector) -> Stream:
    counter = iteration & ZERO | ONE
    return (
        _apply_split_mix(key[0], iteration),
        _apply_split_mix(key[1], iteration),
        _apply_split_mix(key[2], iteration),
        counter,
    )


@mark_inlined
def generate_word(stream: Stream) -> tuple[Vector, Stream]:
    a, b, c, counter = stream
    word = a + b + counter
    rotated = c << u64(24) | c >> u64(40)
    return word, (b ^ b >> u64(11), c + (c << u64(3)), rotated + word, counter + ONE)


@mark_inlined
def generate_uniform_pair(stream: Stream) -> tuple[Vector, Vector, Stream]:
    """Return two float32 samples in [2**-24, 1 - 2**-24], from the halves of one word."""
    word, stream = generate_word(stream)
    low, high = split_halves(word)
    return (
        multiply_add(convert_to_float32(low), _UNIFORM_SCALE, _UNIFORM_MEAN),
        multiply_add(convert_to_float32(high), _UNIFORM_SCALE, _UNIFORM_MEAN),
        stream,
    )


@mark_inlined
def store_uniform_batch(
    stream: Stream, samples: VectorArray, start: int, step: int, count: int
) -> Stream:
    """Write `count` float32 samples, rounded up to four, to every `step`-th row from `start`.

    A sample has 16 random bits of its own, and the batch shares the lower bits. Those decide a
    comparison once in 2**16, so they couple two samples once in 2**32, below float32's resolution.
    """
    word, stream = generate_word(stream)
    offset = multiply_add(convert_to_float32(split_halves(word)[0]), _OFFSET_SCALE, _OFFSET_MEAN)
    for index in range(0, count, 4):
        word, stream = generate_word(stream)
        low, high = split_halves(word)
        _store_quarters(samples, start + index * step, step, low, offset)
        _store_quarters(samples, start + (index + 2) * step, step, high, offset)
    return stream


@mark_inlined
def _store_quarters(
    samples: VectorArray, row: int, step: int, half: Vector, offset: Vector
) -> None:
    low, high = convert_to_float32(half << _QUARTER_BITS), convert_to_float32(half & _HIGH_QUARTER)
    store_vector(samples, row, multiply_add(low, _QUARTER_SCALE, offset))
    store_vector(samples, row + step, multiply_add(high, _QUARTER_SCALE, offset))
