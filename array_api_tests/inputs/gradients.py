"""The arguments at which the values of derivatives are judged, and the seeds of the two modes."""

import math
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from . import dtypes as dt
from .arrays import Data, Shape
from .data import cycled, uniform

# Given a dtype, a shape and which operand it is.
Arguments = Callable[[str, Shape, int], Data]
_HUGE = (0.2, 0.55, 0.45, 0.3, 0.85, 0.65, 0.75, 0.93, 0.98)  # as parts of the dtype's greatest exponent
_ORDINARY = (0.7, -1.3, 2, 1.6, -0.6, 3, 0.45)


def _directions(dtype: str, shape: Shape, which: int) -> Data:
    """Signs, or points of the unit circle that are near neither axis. The first is in the first quadrant."""
    places = np.arange(math.prod(shape)).reshape(shape)
    signs = 1.0 - 2 * ((places // 3 if which % 2 else places) % 3 == 1)
    if not dt.is_complex(dtype):
        return np.asarray(signs)
    slopes = (0.4 + uniform(places.size, which + 50).reshape(shape)) * (1 - 2 * (places % 4 > 1))
    return np.asarray(signs * (1 + 1j * slopes) / (1 + slopes**2) ** 0.5)


def _single(values: Data, dtype: str) -> Data:
    """The same numbers in either precision, which then share the work of the oracle."""
    return np.asarray(values).astype("complex64" if dt.is_complex(dtype) else "float32").astype(dtype)


def moderate(dtype: str, shape: Shape, which: int) -> Data:
    """No two are close, and some are in each of the domains that functions have."""
    sizes = np.array([0.6, 0.35, 1.7, 2.6, 1.3, 0.15, 0.85, 2.2, 1.1, 0.45, 2.9])
    sizes = cycled(sizes[(np.arange(11) * (1 + which) + 4 * which) % 11], shape)
    jitter = 1 + uniform(sizes.size, which).reshape(shape) / 32
    return _single(sizes * jitter * _directions(dtype, shape, which), dtype)


def small(dtype: str, shape: Shape, which: int) -> Data:
    """Zeros, whole numbers and halves, for which the rules for derivatives have cases of their own."""
    pool = [2, 1, 0.5, 3, 2, 0, -1, 1, -2] if which else [0, 1, 2, -1, 0.5, 3, 0, -2, 4]
    return cycled(np.array(pool, dtype), shape)


def zeros(dtype: str, shape: Shape, which: int) -> Data:
    """A zero in either operand, beside each number that `small` does not give it."""
    pool = [1, 3, 0, -1, 0.5, 0, 0, 0, 0] if which else [0, 0, 0, 0, 0, 1, -1, 0.5, 2]
    return cycled(np.array(pool, dtype), shape)


@cache
def in_every_binade(dtype: str, operands: int) -> tuple[Data, ...]:
    """A long vector for each operand, from 1 outwards so that the first wrong element is the most ordinary.

    Of two operands, each meets every normal binade beside an ordinary number, and both meet it together.
    """
    top, rows = dt.max_exponent(dtype), list[tuple[float, ...]]()
    powers = [sign * 2.0**each for each in sorted(range(1 - top, top + 1), key=abs) for sign in (1, -1)]
    for number, power in enumerate(powers):
        x, like = (power * (1 + 0.9 * each) for each in uniform(2, number).tolist())
        other = _ORDINARY[number % len(_ORDINARY)]
        pairs = [(power, power), (x, like), (x, other), (other, x)]
        rows += pairs if operands > 1 else [(power,), (x,), (like,)]
    return tuple(np.array(column, dtype) for column in zip(*rows, strict=True))


def _ladder(sizes: Callable[[int], list[float]]) -> Arguments:
    """Of these sizes, given the dtype's greatest exponent. A second operand is moderate in places."""

    def arguments(dtype: str, shape: Shape, which: int) -> Data:
        steps = cycled(np.array(sizes(dt.max_exponent(dtype))), shape)
        values = steps * (1 + uniform(steps.size, which).reshape(shape)) * _directions(dtype, shape, which)
        places = cycled(np.array([False, False, bool(which)]), shape)
        return np.where(places, moderate(dtype, shape, which), values).astype(dtype)

    return arguments


def matrices(dtype: str, shape: Shape, which: int) -> Data:
    """Well conditioned, with eigenvalues and singular values apart. Their Hermitian parts are positive."""
    values = moderate(dtype, shape, which) / 4
    for place in range(min(shape[-2:]) if len(shape) > 1 else 0):
        values[..., place, place] += 1.5 + 2 * place
    return _single(values, dtype)


def pivoting(dtype: str, shape: Shape, which: int) -> Data:
    """The same with the rows in another order, which elimination has to restore."""
    values = matrices(dtype, shape, which)
    return values.take(np.arange(shape[-2]) - 1, -2) if len(shape) > 1 else values


def _scaled(plain: Arguments) -> dict[str, Arguments]:
    """As far as lets the product of a few elements stay in range."""

    def by(sign: int) -> Arguments:
        def arguments(dtype: str, shape: Shape, which: int) -> Data:
            scale = 2.0 ** (sign * min(12, dt.max_exponent(dtype) // 3))
            return np.asarray(plain(dtype, shape, which) * scale).astype(dtype)

        return arguments

    return {"moderate": plain, "large": by(1), "tiny": by(-1)}


def _zero_at(places: slice) -> Arguments:
    """Moderate, but for these places of the flattened array."""

    def arguments(dtype: str, shape: Shape, which: int) -> Data:
        values = moderate(dtype, shape, which).reshape(-1)
        values[places] = 0
        return values.reshape(shape)

    return arguments


def _factor(dtype: str, shape: Shape, which: int) -> Data:
    """Halves, whose products are exact in any dtype."""
    pool = np.array([2, -1, 1, 3, -2, 1, 1, -3, 2, 1, 3, 2, -1]) / 2
    real, imag = (cycled(pool[start:], shape) for start in (which, which + 4))
    return real + 1j * imag if dt.is_complex(dtype) else real


def _of_rank(rank: Callable[[int], int], hermitian: bool = False) -> Arguments:
    """Exactly singular, with no row or column of zeros. `rank` is given the shorter side."""

    def arguments(dtype: str, shape: Shape, which: int) -> Data:
        if len(shape) < 2:
            return moderate(dtype, shape, which)
        inner = rank(min(shape[-2:]))
        left = _factor(dtype, (*shape[:-1], inner), which)
        right = left.conj() if hermitian else _factor(dtype, (*shape[:-2], shape[-1], inner), which + 3)
        return np.asarray((left[..., :, None, :] * right[..., None, :, :]).sum(-1)).astype(dtype)

    return arguments


def _zero_column(dtype: str, shape: Shape, which: int) -> Data:
    """Of rank n - 1. The first pivot is zero, however elimination rounds."""
    values = pivoting(dtype, shape, which)
    values[..., 0] = 0
    return values


# In a 3 by 3 matrix the two share a column, so some lanes have both and others one or none.
_ZEROS = {
    "one zero": _zero_at(slice(1, 2)),
    "two zeros": _zero_at(slice(0, 7, 6)),
    "all zeros": _zero_at(slice(None)),
}
_SINGULAR = {"singular": _of_rank(lambda n: n - 1)}
_LOW_RANK = {"zero column": _zero_column, "rank one": _of_rank(lambda n: 1), "all zeros": _ZEROS["all zeros"]}
_SINGULAR_HERMITIAN = {"singular": _of_rank(lambda n: n - 1, hermitian=True)}
DEGENERATE = [zeros, *_ZEROS.values(), *_SINGULAR.values(), *_LOW_RANK.values()]


# By kind of function, and then by class. Reports hold the names of the classes.
ARGUMENTS: dict[str, dict[str, Arguments]] = {
    "element-wise": {
        "moderate": moderate,
        "small": small,
        "large": _ladder(lambda top: [5, 20, 10, 20, 40, 40, 300, 3e4, 1e6]),
        "huge": _ladder(lambda top: [2.0 ** int(top * part) for part in _HUGE]),
        "tiny": _ladder(lambda top: [2.0 ** -int(top * part) for part in _HUGE]),
        "zeros": zeros,
    },
    "reduction": _scaled(moderate) | {"small": small} | _ZEROS,
    "matrix": _scaled(pivoting),
    "hermitian": _scaled(matrices),
    # One eigenvalue or singular value may be zero, but with more they would not be simple.
    "spectrum": _scaled(pivoting) | _SINGULAR,
    "hermitian spectrum": _scaled(matrices) | _SINGULAR_HERMITIAN,
    "polynomial": _scaled(pivoting) | _SINGULAR | _LOW_RANK,
    "product": {"moderate": moderate, "two zeros": _ZEROS["two zeros"]} | _SINGULAR,
    "linear": {"moderate": moderate},
}


@lru_cache(maxsize=512)
def seed(dtype: str, shape: Shape, which: int) -> Data:
    """A tangent or cotangent: distinct values that fill the significand, from a half to one in size."""
    sizes = 0.5 + uniform(math.prod(shape), which + 20).reshape(shape) / 2
    return np.asarray(sizes * _directions(dtype, shape, which + 7)).astype(dtype)
