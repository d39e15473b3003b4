"""Candidate operands for element-wise functions. Each function keeps those for which it is defined.

None is subnormal, since a library may read a subnormal as zero.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from . import dtypes as dt
from .arrays import Data
from .data import complex_from, edges, noise, thresholds, uniform

Columns = tuple[Data, ...]
_PLAIN = (0.5, 1.5, 2.0, 3.0, 10.0, 0.25, 4.0, 7.75)


def _signed(sizes: Iterable[float]) -> list[float]:
    return [sign * size for size in sizes for sign in (1, -1)]


def _columns(rows: Sequence[Sequence[Any]], dtypes: Sequence[str]) -> Columns:
    return tuple(np.array([row[i] for row in rows], dtype) for i, dtype in enumerate(dtypes))


def crossed(axes: Sequence[Data]) -> Columns:
    """Every combination of the values on some axes, the last axis varying fastest."""
    indices = np.indices([len(axis) for axis in axes]).reshape(len(axes), -1)
    return tuple(axis[index] for axis, index in zip(axes, indices, strict=True))


def _spread(dtype: str, count: int, seed: int, octaves: int) -> list[Any]:
    """Numbers of both signs with full significands, and exponents spread evenly from -octaves to octaves."""
    if dt.is_complex(dtype):
        parts = _spread(dt.real_of(dtype), 2 * count, seed, octaves)
        return [complex(a, b) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    words = (noise(count, seed + 1) >> np.uint64(20)).tolist()
    return [
        math.ldexp(1 + fraction, word // 2 % (2 * octaves) - octaves) * (1, -1)[word % 2]
        for fraction, word in zip(uniform(count, seed).tolist(), words, strict=True)
    ]


def _integers(dtype: str, count: int, seed: int, short: int = 0) -> list[int]:
    """Integers of every length, less `short` bits, with both signs where the dtype has them."""
    least, greatest = dt.bounds(dtype)
    bits = max(greatest.bit_length() - short, 1)
    return [
        (word >> 64 - bits + i * bits // count) * (-1 if least and word % 3 == 0 else 1)
        for i, word in enumerate(noise(count, seed).tolist())
    ]


def _real_edges(dtype: str) -> list[float]:
    return [x for x in edges(dtype).tolist() if not 0 < abs(x) < dt.smallest_normal(dtype)]


def _unary_values(dtype: str, seed: int) -> list[Any]:
    if not dt.is_floating(dtype):
        return [*edges(dtype).tolist(), *_integers(dtype, 32, seed)]
    eps, top = dt.eps(dtype), dt.max_exponent(dtype)
    overflow = math.log(dt.largest(dtype))
    if dt.is_complex(dtype):
        axes = [z for x in _signed((0.5, 2.5)) for z in (complex(x, 0), complex(0, x))]
        far = [complex(0.75, -1.25) * 2.0**k for k in (-14, -30, -top * 3 // 4, 14, top * 3 // 4)]
        far += [
            complex(0.99 * overflow, 1),
            complex(1, 0.99 * overflow),
            complex(-0.6 * overflow, 0.6 * overflow),
        ]
        odd = [
            complex(*pair) for pair in product((0.0, -0.0, math.inf, -math.inf, math.nan, -1.25), repeat=2)
        ]
        return [*_spread(dtype, 20, seed, 2), *_spread(dtype, 16, seed + 2, 5), *axes, *far, *odd]
    near_one = [1 + step for k in (4, 12, 20) for step in _signed([1.37 * 2.0**-k])]
    rounding = [
        0.5 - eps / 4,
        1 - eps / 2,
        0.5 / eps - 0.5,
        0.25 / eps + 0.75,
        1 / eps + 1,
        2.0**31 + 0.25,
        2.0**70,
    ]
    periods = [math.pi / 2, math.pi, 100 * math.pi, 100.0, 1000.0]
    ends = [0.5 * overflow, 0.98 * overflow, 0.9999 * overflow, overflow + 0.5, 1.1 * overflow]
    return [
        *_spread(dtype, 48, seed, 2),
        *_spread(dtype, 48, seed + 2, 5),
        *_spread(dtype, 32, seed + 4, 30),
        *_spread(dtype, 32, seed + 6, top - 1),
        *_signed([*_PLAIN, *near_one, *rounding, *periods, *ends]),
        *_real_edges(dtype),
    ]


def _integer_pairs(left: str, right: str, count: int, seed: int) -> list[tuple[int, int]]:
    (low1, high1), (low2, high2) = dt.bounds(left), dt.bounds(right)
    firsts, seconds = _integers(left, count, seed), _integers(right, count, seed + 1)
    width = max(high1, high2).bit_length()
    rows = [
        *product((high1, low1, 1, -1, 0), (high2, low2, 1, -1, 0, 2)),
        *zip(firsts, seconds, strict=True),
        # Long with short, so that products, shifts and powers come near the top of the range.
        *zip(firsts, reversed(seconds), strict=True),
        *((x, max(width - abs(x).bit_length(), 0)) for x in firsts),
        *((x, int(width / math.log2(abs(x)) - 0.01)) for x in (2, 3, -3, 7, -2, 11)),
        *((x, x + step) for x in (min(high1, high2) - 1, *firsts[: count // 4]) for step in (0, 1, -1)),
        *product((7, -7, 6), (2, -2, 3)),
        (high1, width - 1),
        (low1, width),
    ]
    return [(a, b) for a, b in dict.fromkeys(rows) if low1 <= a <= high1 and low2 <= b <= high2]


def _floating_pairs(left: str, right: str, seed: int) -> list[tuple[Any, Any]]:
    def scattered(count: int, octaves: int) -> list[tuple[Any, Any]]:
        firsts, seconds = (
            _spread(d, count, seed + octaves + 1000 * i, octaves) for i, d in enumerate((left, right))
        )
        return list(zip(firsts, seconds, strict=True))

    # Equal in one dtype, these differ across two precisions.
    twins = [
        (x, x)
        for x in _spread(left if dt.is_complex(left) and dt.is_complex(right) else "float64", 3, seed, 2)
    ]
    rows = [*scattered(12, 2), *twins, (1.5, 1.5)]
    if left != right:
        return rows
    eps, top = dt.eps(left), dt.max_exponent(left)
    if dt.is_complex(left):
        halves = [(z, w) for z, _ in twins for w in (z.conjugate(), -z.conjugate())]
        ends = [(z * 2.0**k, w * 2.0**k) for z, w in rows[:2] for k in (top * 3 // 4, -top * 3 // 4)]
        return [
            *rows,
            *scattered(12, 4),
            *halves,
            *ends,
            *((z, n) for z, _ in rows[:3] for n in (2, -1, 0.5)),
        ]
    wide = _spread(left, 24, seed + 7, top - 3)
    return [
        *rows,
        *scattered(48, 3),
        *scattered(32, 5),
        *scattered(16, 30),
        *scattered(16, top - 1),
        *((x, x * factor) for x, factor in zip(wide, _spread(left, 24, seed + 9, 1), strict=True)),
        *((x, x * (1 + step)) for x in (*wide[:3], 1.25) for step in (0, eps, -eps)),
        *zip(_spread(left, 12, seed + 11, 3), (2, 3, -1, -2, 5, -3) * 2, strict=True),
        *product((7.0, -7.0, 1.0), (2.0, -2.0, 0.1)),
        (1.3 * 2.0 ** (top - 9), 1.7 * 2.0 ** (9 - top)),  # the quotient overflows, but the remainder exists
        (1.0, eps / 2),
        (1 + eps, eps / 2),
        (1 + 2.0**-10, 30000.5),
        *product([*_real_edges(left)[:7], *_signed([dt.largest(left), dt.smallest_normal(left)])], repeat=2),
    ]


@cache
def spanning(dtypes: tuple[str, ...], seed: int = 0) -> Columns:
    """Rows of operands from the whole range of the dtypes. Mixed dtypes get fewer rows."""
    first, last = dtypes[0], dtypes[-1]
    rows: Sequence[Sequence[Any]]
    if len(dtypes) == 1:
        rows = [(x,) for x in _unary_values(first, seed)]
    elif first == "bool":
        rows = list(product((True, False), repeat=2))
    elif dt.is_integer(first):
        rows = _integer_pairs(first, last, 24 if first == last else 6, seed)
    else:
        rows = _floating_pairs(first, last, seed)
    if len(dtypes) == 3:
        rows = [(x, *sorted((y, rows[i - 1][i % 2]))) for i, (x, y) in enumerate(rows)]
    return _columns(rows, dtypes)


@cache
def dense(dtypes: tuple[str, ...], counts: bool) -> Columns:
    """`spanning`, and more rows for results that are known exactly. `counts`: the second operand is one."""
    dtype, columns = dtypes[0], spanning(dtypes)
    if counts:
        least, greatest = dt.bounds(dtype)
        firsts = (1, least // 3 or greatest // 3 * 2)
        more = _columns(list(product(firsts, range(greatest.bit_length()))), dtypes)
    elif len(dtypes) == 1 and dtype != "bool" and not dt.is_complex(dtype):
        more = (thresholds(dtype),)
    else:
        return columns
    return tuple(np.array([*a.tolist(), *b.tolist()], dtype) for a, b in zip(columns, more, strict=True))


@cache
def everyday(dtype: str, operand: int) -> Data:
    """A few harmless values. The lists of two operands overlap, so that comparisons come out both ways."""
    if dtype == "bool":
        return np.array([[True, False, False, True], [True, False, False]][operand % 2])
    if dt.is_integer(dtype):
        values = [[5, 2, -3, 4, 3, 1, 0], [2, 3, -2, 1], [4, 3, 5]][operand]
        return np.array([x for x in values if x >= dt.bounds(dtype)[0]], dtype)
    sizes = [[0.7, 2.3, -1.4, 1.6, -0.4, math.nan, math.inf], [1.3, -0.6, 0.7], [1.9, 1.45]][operand]
    real = np.array(sizes)
    return complex_from(real, 0.9 - real / 1.1, dtype) if dt.is_complex(dtype) else real.astype(dtype)


@cache
def small(dtype: str, operand: int) -> Data:
    """Whole numbers, halves and powers of two, for which libraries have short cuts."""
    pools: list[list[float]] = [[4, 2, -2, 0.5, 8, 1, -0.5, 3, 0], [2, 1, 0.5, -1, 4], [4, 8]]
    values = pools[operand]
    if not dt.is_floating(dtype):
        values = [x for x in values if x % 1 == 0 and x >= dt.bounds(dtype)[0]]
    return np.array(values, dtype)


@cache
def beside_a_scalar(dtype: str) -> Data:
    """Values for the array in an operation with a Python scalar."""
    if not dt.is_floating(dtype):
        least, greatest = dt.bounds(dtype)
        bits = greatest.bit_length()
        values = [
            5,
            3,
            -7,
            2,
            1,
            0,
            -1,
            -2,
            greatest,
            greatest - 1,
            least,
            least + 1,
            *_integers(dtype, 6, 0),
        ]
        # As counts of a shift, and as bases of a power, these give results that nearly fill the dtype.
        values += [bits // 2, bits - 3, *(int(greatest ** (1 / n)) - 2 | 1 for n in (2, 3, 4))]
        return np.array([x for x in values if least <= x <= greatest], dtype)
    return np.array([*_spread(dtype, 5 if dt.is_complex(dtype) else 24, 3, 2), 0.1, 3, 0.7], dtype)


@cache
def special(dtype: str, operands: int) -> Columns:
    """Every combination of values from each class that special cases name, the plainest first."""
    real = dt.real_of(dtype)
    parts = operands * (1 + dt.is_complex(dtype))
    values = [1.5, 0.0, -0.0, math.inf, -math.inf, math.nan]
    if parts <= 3:
        values += [-1.5, 3.0, -3.0]
    if parts <= 2:
        ends = [1 + dt.eps(real), 2.0 ** dt.precision(real) - 1, dt.largest(real), dt.smallest_normal(real)]
        values += [-math.nan, *_signed([0.5, 1.0, 2.0, 4.5, 0.1, *ends])]
    if parts == 1:
        values += _signed([2.0**11 + 0.5, 0.5 / dt.eps(real) - 1.5])  # large ties that round towards zero
        values += _signed([2.5, 3.5, 100.0, 1 - dt.eps(real) / 2, 0.5 / dt.eps(real) - 0.5, 2.0**31, 2.0**70])
    axes = [np.array(values, real)] * parts
    if parts == 4:  # thinned, so that all fit in one long array
        axes = [np.array(axis, real) for axis in ([*values, -1.5], *([values[:4] + values[5:]] * 3))]
    columns = crossed(axes)
    if dt.is_complex(dtype):
        return tuple(complex_from(columns[i], columns[i + 1], dtype) for i in range(0, parts, 2))
    return columns
