"""Lanes of values that make a wrong rearrangement, comparison or reduction show.

Most take (dtype, (number of lanes, length of a lane), seed). None holds a subnormal, which may be flushed.
"""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from . import dtypes as dt
from .arrays import Data, Shape
from .data import complex_from, cycled, landmarks, noise, positions, scattered, uniform

_cached = lru_cache(maxsize=1024)


def choices(count: int, shape: Shape, seed: int) -> Data:
    """Indices below `count`."""
    return (noise(math.prod(shape), seed) % np.uint64(count)).astype("int64").reshape(shape)


@cache
def ladder(dtype: str, zero: str = "0.0") -> Data:
    """The landmarks of a real dtype that have a defined order, ascending, with one kind of zero."""
    values = {value for value in landmarks(dtype).tolist() if value == value and value != 0}
    return np.array(sorted([*values, float(zero) if dt.is_floating(dtype) else 0]), dtype)


@_cached
def numbered(dtype: str, shape: Shape, seed: int) -> Data:
    """Values that show their position, and in double precision do not survive single precision."""
    if dtype == "bool":
        return choices(2, shape, seed).astype(bool)
    values = positions(dtype, shape, 1 + seed % 1000)
    return values + 2.0**-30 if dt.real_of(dtype) == "float64" else values


@_cached
def varied(dtype: str, shape: Shape, seed: int) -> Data:
    """Landmarks in every other place, and positions between them."""
    values = numbered(dtype, shape, seed).reshape(-1).copy()
    if dtype != "bool":
        pool = landmarks(dtype)
        values[::2] = pool[(np.arange(len(values[::2])) + seed % len(pool)) % len(pool)]
    return values.reshape(shape)


@_cached
def spread(dtype: str, shape: Shape, seed: int) -> Data:
    return scattered(dtype, shape, seed, -100, 100)


@_cached
def tied(dtype: str, shape: Shape, seed: int) -> Data:
    """Few different values, so most have equals."""
    return spread(dtype, (4,), 5)[choices(4, shape, seed)]


@_cached
def neighbours(dtype: str, shape: Shape, seed: int) -> Data:
    """Each lane draws on a few adjacent rungs of the ladder: ties, and values that rounding would merge."""
    rungs = ladder(dtype, "-0.0" if seed % 2 else "0.0")
    width = min(max(shape[1] // 2, 2), len(rungs))
    starts = np.arange(shape[0])[:, None] * max(width // 2, 1) + seed % len(rungs)
    return rungs[(starts + choices(width, shape, seed)) % len(rungs)]


@_cached
def late_extremes(dtype: str, shape: Shape, seed: int) -> Data:
    """The greatest and the least value come last, in an order that the seed decides."""
    lanes = scattered(dtype, shape, seed, 1, 100).copy()
    if shape[1] > 1:
        lanes[:, -2:] = [0, 120] if seed % 2 else [120, 0]
    return lanes


@cache
def _truthy(dtype: str) -> Data:
    """Values that a careless test takes for zero: one bit set, tiny, NaN, or purely imaginary."""
    if dt.is_complex(dtype):
        parts = (1.0, -0.1, dt.smallest_normal(dtype), math.inf, math.nan)
        return np.array([1 - 1j, *(complex(*z) for p in parts for z in ((p, 0), (0, p)))], dtype)
    values = [value for value in landmarks(dtype).tolist() if value != 0]
    if dt.is_integer(dtype):
        values = [v for v in values if abs(v).bit_count() == 1 or v in dt.bounds(dtype)]
    return np.array(values, dtype)


def _with_truth(dtype: str, truth: Data, seed: int) -> Data:
    lanes = cycled(np.array([0.0, -0.0]).astype(dtype), truth.shape)
    pool = _truthy(dtype)
    lanes[truth] = pool[(np.arange(truth.sum()) + seed % len(pool)) % len(pool)]
    return lanes


def _needles(shape: Shape, seed: int) -> Data:
    """At most one mark in a lane. With an even seed the first lane has it last; with an odd one, none."""
    lane, place = np.arange(shape[0])[:, None], np.arange(shape[1])
    return np.asarray((place == (-1 - lane) % max(shape[1], 1)) & (lane % 4 != 1 - seed % 2))


@_cached
def one_true(dtype: str, shape: Shape, seed: int) -> Data:
    return _with_truth(dtype, _needles(shape, seed), seed)


@_cached
def one_false(dtype: str, shape: Shape, seed: int) -> Data:
    """The converse of `one_true`, but most lanes are wholly true, so that every true value is decisive."""
    holes = _needles(shape, seed) & (np.arange(shape[0])[:, None] % 3 == 0)
    return _with_truth(dtype, ~holes, seed)


@_cached
def half_true(dtype: str, shape: Shape, seed: int) -> Data:
    return _with_truth(dtype, (choices(2, shape, seed) == 1) | _needles(shape, seed), seed)


def cancelling(dtype: str, shape: Shape, seed: int) -> Data:
    """1 and -1 in turn, wrapped if need be: all are true, yet each pair adds up to zero."""
    return cycled(np.array([1, -1]).astype(dtype), shape)


def constant(dtype: str, shape: Shape, seed: int) -> Data:
    return cycled(np.array([3]).astype(dtype), shape)


def presorted(dtype: str, shape: Shape, seed: int) -> Data:
    """Ties in ascending order or, with an odd seed, descending: a sort may take a short cut."""
    steps = np.arange(shape[1]) // 2
    return cycled(steps[:: -1 if seed % 2 else 1].astype(dtype), shape)


def greatest(dtype: str, shape: Shape, seed: int) -> Data:
    """The greatest integer throughout, which soon overflows a narrow accumulator."""
    return cycled(np.array([dt.bounds(dtype)[1]], dtype), shape)


def _floating(dtype: str, shape: Shape, seed: int, low: float, high: float, negative: float) -> Data:
    """Magnitudes spread evenly in the logarithm between 2**low and 2**high; a share of them negative."""
    size, sign, turn = uniform(3 * math.prod(shape), seed).reshape(3, *shape)
    values = 2.0 ** (low + size * (high - low)) * (1 - 2 * (sign < negative))
    if dt.is_complex(dtype):  # a point of the unit circle, with no trigonometry
        return complex_from(values * (1 - turn**2) / (1 + turn**2), values * 2 * turn / (1 + turn**2), dtype)
    return np.asarray(values.astype(dtype))


@_cached
def summands(dtype: str, shape: Shape, seed: int) -> Data:
    """Floating values of one size and mostly of one sign: each counts, and little cancels."""
    return _floating(dtype, shape, seed, 0, 1, 0.15)


@_cached
def balanced(dtype: str, shape: Shape, seed: int) -> Data:
    """Floating values about 1 and -1: products stay in range, and variances are well conditioned."""
    return _floating(dtype, shape, seed, -0.5, 0.5, 0.5)


@_cached
def large(dtype: str, shape: Shape, seed: int) -> Data:
    """Floating values whose fourth powers are in range; in double precision, beyond single precision's."""
    exponent = dt.max_exponent(dtype) // 6
    return _floating(dtype, shape, seed, exponent, exponent + 1, 0.3)


@_cached
def offset(dtype: str, shape: Shape, seed: int) -> Data:
    """Floating values far from zero and close together, where a one-pass variance cancels."""
    return balanced(dtype, shape, seed) + 2.0 ** (dt.precision(dtype) // 2 + 1)


def integers(low: int, high: int, shape: Shape, seed: int) -> list[list[int]]:
    words = noise(math.prod(shape), seed).reshape(shape).tolist()
    return [[low + word % (high - low + 1) for word in lane] for lane in words]


def whole_summands(room: tuple[int, int], total: int, shape: Shape, seed: int) -> list[list[int]]:
    """Integers within `room`, as large as they can be with no partial sum of a lane beyond `total`."""
    limit = min(room[1], total // max(shape[1], 1))
    return integers(max(room[0], -limit // 4), limit, shape, seed)


def whole_factors(room: tuple[int, int], total: int, shape: Shape, seed: int) -> list[list[int]]:
    """Likewise for products. Long lanes are mostly 1 and -1; the last factor always counts."""
    every = -(-shape[1] // 6) or 1
    places = range(shape[1] - 1, -1, -every)
    limit = min(room[1], int(total ** (1 / max(len(places), 1)) * 0.99))
    signs = integers(0 if room[0] < 0 else 1, 3, shape, seed + 1)
    sizes = integers(limit // 2 + 1, limit, (shape[0], len(places)), seed)
    lanes = [[1 if sign else -1 for sign in lane] for lane in signs]
    for lane, factors in zip(lanes, sizes, strict=True):
        for place, factor in zip(places, factors, strict=True):
            lane[place] *= factor
    return lanes


def sprinkled(dtype: str, shape: Shape, seed: int, groups: Sequence[Sequence[complex]]) -> Data:
    """Small whole numbers, on which arithmetic is exact, with a group of special values in each lane.

    The first lane has its group at the end, the second at the start, and later ones anywhere.
    """
    lanes = np.array([1, -1, 1, 2, 1, -1], dtype)[choices(6 if shape[1] < 50 else 3, shape, seed)]
    starts = [-1, 0, *choices(max(shape[1], 1), shape[:1], seed).tolist()]
    for index, lane in enumerate(lanes if shape[1] else ()):
        for step, value in enumerate(groups[(index + seed) % len(groups)]):
            lane[(starts[index] - step) % shape[1]] = value
    return lanes
