"""The arguments at which the values of derivatives are judged, and the seeds of the two modes."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from . import dtypes as dt
from .arrays import Data, Shape
from .data import cycled, uniform

# Given a dtype, a shape and which operand it is.
Arguments = Callable[[str, Shape, int], Data]
_HUGE = (0.2, 0.55, 0.45, 0.3, 0.85, 0.65, 0.75, 0.93, 0.98)  # as parts of the dtype's greatest exponent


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
    return {
        "moderate": plain,
        "large": lambda *given: plain(*given) * 2.0**12,
        "tiny": lambda *given: plain(*given) * 2.0**-12,
    }


# By kind of function, and then by class. Reports hold the names of the classes.
ARGUMENTS: dict[str, dict[str, Arguments]] = {
    "element-wise": {
        "moderate": moderate,
        "small": small,
        "large": _ladder(lambda top: [5, 20, 10, 20, 40, 40, 300, 3e4, 1e6]),
        "huge": _ladder(lambda top: [2.0 ** int(top * part) for part in _HUGE]),
        "tiny": _ladder(lambda top: [2.0 ** -int(top * part) for part in _HUGE]),
    },
    "reduction": _scaled(moderate) | {"small": small},
    "matrix": _scaled(pivoting),
    "hermitian": _scaled(matrices),
    "linear": {"moderate": moderate},
}


@lru_cache(maxsize=512)
def seed(dtype: str, shape: Shape, which: int) -> Data:
    """A tangent or cotangent: distinct values that fill the significand, from a half to one in size."""
    sizes = 0.5 + uniform(math.prod(shape), which + 20).reshape(shape) / 2
    return np.asarray(sizes * _directions(dtype, shape, which + 7)).astype(dtype)
