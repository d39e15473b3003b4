"""Values for inputs. All are functions of their arguments alone, the same with any NumPy."""

import math
from functools import cache, lru_cache

import numpy as np

from . import dtypes as dt
from .arrays import Data, Shape

# After this many elements the values of a large array repeat. It is prime, so no block size hides a shift.
PERIOD = 61


def noise(count: int, seed: int) -> Data:
    """Well-mixed 64-bit words (the SplitMix64 generator)."""
    return _noise(count, seed).copy() if count <= 2 * PERIOD else _noise.__wrapped__(count, seed)


@lru_cache(maxsize=4096)
def _noise(count: int, seed: int) -> Data:
    words = np.arange(1, count + 1, dtype="uint64") * np.uint64(0x9E3779B97F4A7C15)
    words += np.uint64(seed * 0xD1342543DE82EF95 % 2**64)
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))


def uniform(count: int, seed: int) -> Data:
    """float64 values in [0, 1) that use the whole significand."""
    return (noise(count, seed) >> np.uint64(11)) * 2.0**-53


def complex_from(real: Data, imag: Data, dtype: str) -> Data:
    """Join two parts with no arithmetic, which would spoil infinities and signed zeros."""
    joined = np.empty(real.shape, dtype)
    joined.real, joined.imag = real, imag
    return joined


def rounded(values: Data, dtype: str) -> Data:
    """float64 values in a real dtype, rounded once. A cast to half precision may pass through float32."""
    if dtype in dt.HALF_PRECISION:
        size = abs(np.asarray(values)).clip(dt.smallest_normal(dtype), dt.largest(dtype))
        unit = np.ldexp(dt.eps(dtype) / 2, np.frexp(size)[1])
        # The sum has no bits below the unit, so float64 arithmetic does the rounding.
        shift = 1.5 * 2.0**52 * unit
        values = np.copysign(abs(values) + shift - shift, values)
    return np.asarray(values).astype(dtype)


def _frozen(values: Data, dtype: str, shape: Shape) -> Data:
    data = values.astype(dtype).reshape(shape)
    data.flags.writeable = False
    return data


@lru_cache(maxsize=2048)
def positions(dtype: str, shape: Shape, start: int = 1) -> Data:
    """Values that show their own position, as far as the dtype has room."""
    values: Data = np.arange(start, start + math.prod(shape))
    if dtype == "bool":
        values = values * values % 19 % 2
    elif dt.is_integer(dtype):
        values = values % min(dt.bounds(dtype)[1], 2**31 - 1)
    elif dt.is_complex(dtype):
        values = (values + 0.5) - 1j * (values + 0.25)
    else:
        values = values + 0.5
    return _frozen(values, dtype, shape)


@lru_cache(maxsize=2048)
def scattered(dtype: str, shape: Shape, seed: int = 0, low: float = -8, high: float = 8) -> Data:
    """Moderate values between `low` and `high`. Floating ones use the whole significand."""
    count = math.prod(shape)
    if not dt.is_floating(dtype):
        least, greatest = dt.bounds(dtype)
        low, high = max(math.ceil(low), least), min(math.floor(high), greatest)
        return _frozen((low + uniform(count, seed) * (high - low + 1)) // 1, dtype, shape)
    values = low + uniform(2 * count, seed) * (high - low)
    real, imag = values[::2], values[1::2]
    return _frozen(complex_from(real, imag, dtype) if dt.is_complex(dtype) else real, dtype, shape)


@cache
def edges(dtype: str) -> Data:
    """The values of a dtype that code most often gets wrong, the plainest first."""
    values: list[complex]
    if dtype == "bool":
        values = [True, False]
    elif dt.is_integer(dtype):
        least, greatest = dt.bounds(dtype)
        near = [2**bits + step for bits in (7, 8, 15, 16, 24, 31, 32, 53, 63) for step in (-1, 0, 1)]
        wanted = [1, 0, -1, 2, -2, 3, 7, greatest, least, greatest - 1, least + 1, *near, *(-n for n in near)]
        values = [value for value in dict.fromkeys(wanted) if least <= value <= greatest]
    elif dt.is_complex(dtype):
        parts = edges(dt.real_of(dtype)).tolist()
        values = [complex(part, parts[(i + 3) % len(parts)]) for i, part in enumerate(parts)]
        values += [complex(a, b) for a in (0.0, -0.0, 1.0, math.inf, math.nan) for b in (0.0, -0.0, -1.0)]
        values += [complex(0.0, math.nan), complex(0.0, -math.inf), complex(0.0, dt.smallest_normal(dtype))]
    else:
        tiny, whole = dt.smallest_normal(dtype), 2.0 ** dt.precision(dtype)
        sizes = [
            1.0,
            0.0,
            math.inf,
            0.1,
            0.5,
            1.5,
            2.5,
            1 + dt.eps(dtype),
            whole - 1,
            dt.largest(dtype),
            tiny,
        ]
        values = [sign * size for size in [*sizes, tiny / 4] for sign in (1, -1)]
        values.insert(6, math.nan)
    return _frozen(np.array(values, dtype), dtype, (len(values),))


@cache
def landmarks(dtype: str) -> Data:
    """The edge values of a dtype, less the subnormals."""
    values = edges(dtype)
    if dt.is_floating(dtype):
        for part in ("real", "imag"):
            size = abs(getattr(values, part))
            values = values[~((size > 0) & (size < dt.smallest_normal(dtype)))]
    return values


@cache
def thresholds(dtype: str) -> Data:
    """Real values of every size: where a narrower type, a word or a fraction runs out."""
    if not dt.is_floating(dtype):
        least, greatest = dt.bounds(dtype)
        whole = [sign * 2**bits for bits in range(4, 64, 4) for sign in (1, -1)]
        return np.array([n for n in whole if least <= n <= greatest], dtype)
    eps, top = dt.eps(dtype), dt.max_exponent(dtype)
    sizes = [2.0**bits + part for bits in (7, 11, 16, 21, 32, 40) for part in (0.5, 1.5)]
    sizes += [n * (1 + step) for n in (3, 1000) for step in (eps, -eps)]
    sizes += [255.0, 65535.0, 2.0**24 + 1, 2.0**31 - 1, 2.0**32 - 1, 2.0**53 - 1, 1.5 * 2.0**63]
    sizes += [1.3 * 2.0 ** (top * k // 16) for k in range(-15, 16)]
    return np.array([sign * size for size in sizes for sign in (1, -1)], dtype)


@lru_cache(maxsize=2048)
def anything(dtype: str, shape: Shape, seed: int = 0) -> Data:
    """Values from the whole range of a dtype; about a third are edge values."""
    count = math.prod(shape)
    if dt.is_complex(dtype):
        real, imag = (anything(dt.real_of(dtype), shape, 2 * seed + part) for part in (0, 1))
        return _frozen(complex_from(real, imag, dtype), dtype, shape)
    words, choices = noise(count, seed), noise(count, seed + 1) >> np.uint64(32)
    if dtype == "bool":
        return _frozen(words >> np.uint64(63), dtype, shape)
    values = words.astype(f"u{np.dtype(dtype).itemsize}").view(dtype)
    values[values != values] = edges(dtype)[0]  # a NaN's payload cannot be written in a reproducer
    chosen = choices % np.uint64(3) == 0
    values[chosen] = edges(dtype)[(choices[chosen] // np.uint64(3)).astype("int64") % len(edges(dtype))]
    return _frozen(values, dtype, shape)


def cycled(values: Data, shape: Shape) -> Data:
    """An array of this shape that repeats `values`."""
    count = math.prod(shape)
    if count <= len(values):
        return values[:count].reshape(shape).copy()
    whole = np.empty((-(-count // max(len(values), 1)), len(values)), values.dtype)
    whole[...] = values
    return whole.reshape(-1)[:count].reshape(shape)


def without_repeats(items: Data) -> tuple[Data, Data]:
    """Few of the items along the first axis, and for each item the place of its like among those.

    It only sees the repetition that the patterns of large arrays have.
    """
    count = len(items)
    if count <= 8 * PERIOD or not items.size:
        return items, np.arange(count)
    # Sorted lanes repeat after three. The first items may be marked, so the models are from the second round.
    models, places = items[3 * PERIOD : 6 * PERIOD], cycled(np.arange(3 * PERIOD), (count,))
    ours, theirs = (
        np.ascontiguousarray(x).view(f"u{min(x.itemsize, 8)}").reshape(-1) for x in (items, models)
    )
    unlike = (ours != cycled(theirs, ours.shape)).nonzero()[0] // (len(ours) // count)
    places[unlike] = np.arange(len(models), len(models) + len(unlike))
    return items[[*range(3 * PERIOD, 6 * PERIOD), *unlike.tolist()]], places
