"""Ordinary values by sign and decade: inputs that meet every binade, and names for where a value lies."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import groupby

import numpy as np

from . import dtypes as dt
from .arrays import Data
from .data import complex_from, cycled, uniform

DECADES = range(-7, 8)  # ordinary values are from 1e-7 to 1e8 in size
# With their jitter, each is less than twice the one before, so that no binade lies between two.
_STEPS, _JITTER, _VARIANTS = (1.2, 2.2, 4.1, 7.5), 0.04, 5


@cache
def sizes(dtype: str, decade: int, variant: int = 0) -> list[float]:
    """One positive value in each binade of a decade, as far as the dtype has normal numbers there."""
    jitter = 1 + _JITTER * uniform(len(_STEPS), 100 * variant + decade)
    found = [step * factor * 10.0**decade for step, factor in zip(_STEPS, jitter.tolist(), strict=True)]
    if dt.is_floating(dtype):
        return [size for size in found if dt.smallest_normal(dtype) <= size <= dt.largest(dtype)]
    return [int(size) for size in found if 1 <= size <= dt.bounds(dtype)[1]]


def signs(dtype: str) -> tuple[int, ...]:
    return (1,) if dt.kind(dtype) in "bu" else (1, -1)


@cache
def every_binade(dtype: str) -> list[float]:
    """The ordinary values of a real dtype, with both signs. All integers are ordinary."""
    decades = DECADES if dt.is_floating(dtype) else range(20)
    return [sign * size for decade in decades for sign in signs(dtype) for size in sizes(dtype, decade)]


@cache
def decades(dtype: str) -> list[int]:
    """Those that computations are swept over: a product of four of their values is a normal number."""
    if dtype == "bool":
        return []
    if dt.is_integer(dtype):
        return [decade for decade in DECADES if sizes(dtype, decade)]
    return [d for d in DECADES if dt.smallest_normal(dtype) <= 1e4**d and 1e4 ** (d + 1) <= dt.largest(dtype)]


def in_decade(dtype: str, decade: int, sign: int, size: tuple[int, int], seed: int) -> Data:
    """Values of every binade of a decade. With a sign of 0, a third are negative, so that no sum cancels.

    Arrays of two seeds have some values in common.
    """
    return cycled(_of_decade(dtype, decade, sign, seed), size)


@cache
def _of_decade(dtype: str, decade: int, sign: int, seed: int) -> Data:
    order = [sign] * 3 if sign else [1, signs(dtype)[-1], 1]
    values = [
        each * value
        for turn, each in enumerate(order)
        for value in sizes(dtype, decade, (seed + turn) % _VARIANTS)
    ]
    return _mingled(values, dtype, seed)


def in_every_decade(dtype: str, size: tuple[int, int], seed: int) -> Data:
    """Mixed magnitudes. A long array has every binade."""
    values = [sign * x for decade in decades(dtype) for sign in signs(dtype) for x in sizes(dtype, decade)]
    return cycled(_mingled(values, dtype, seed), size)


def _mingled(values: list[float], dtype: str, seed: int) -> Data:
    """In no order, and with each value in each part of a complex number."""
    count = len(values)
    step = next(n for n in range(count * 3 // 8 + 1, 2 * count + 1) if math.gcd(n, count) == 1)
    real = np.array(values, dt.real_of(dtype))[(np.arange(count) * step + seed) % count]
    return complex_from(real, real[(np.arange(count) + 5) % count], dtype) if dt.is_complex(dtype) else real


# The number line in bands: each is from one edge to the next. Those that are single values follow.
_POSITIVE = [f"1e{decade}" for decade in range(DECADES.start, DECADES.stop + 1)]
_EDGES = ["-inf", *(f"-{edge}" for edge in reversed(_POSITIVE)), "0", *_POSITIVE, "inf"]
_SINGLE = ["-inf", "0", "inf", "nan"]
_BANDS = len(_EDGES) - 1


def bands_of(values: Data) -> Data:
    """The band of each real value."""
    wide = values.astype("float64")
    steps = (abs(wide)[:, None] >= np.array([*map(float, _POSITIVE)])).sum(axis=1)
    bands = _BANDS // 2 + steps
    bands[wide < 0] = _BANDS // 2 - 1 - steps[wide < 0]
    for number, name in enumerate(_SINGLE):
        bands[wide != wide if name == "nan" else wide == float(name)] = _BANDS + number
    return np.asarray(bands)


def decade_name(decade: int, sign: int = 1) -> str:
    return f"-1e{decade + 1} to -1e{decade}" if sign < 0 else f"1e{decade} to 1e{decade + 1}"


def names_of(bands: Iterable[int]) -> list[str]:
    """Neighbouring bands have one name, such as "1e3 to 1e6"."""
    ordered = sorted(set(bands))
    wide = [band for band in ordered if band < _BANDS]
    runs = [[band for _, band in run] for _, run in groupby(enumerate(wide), lambda pair: pair[1] - pair[0])]
    single = [_SINGLE[band - _BANDS] for band in ordered if band >= _BANDS]
    return [f"{_EDGES[run[0]]} to {_EDGES[run[-1] + 1]}" for run in runs] + single


# The bands that each name of a range stands for.
RANGES = {
    f"{_EDGES[low]} to {_EDGES[high]}": range(low, high) for high in range(len(_EDGES)) for low in range(high)
}
