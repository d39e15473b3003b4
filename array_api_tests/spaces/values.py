"""The patterns of values that arrays are filled with.

A pattern fills lanes: the runs of elements along the axis that a call works on. Large arrays repeat with a
short period, but for a few marked elements, so that their answers are cheap and their reproducers short.
No pattern holds a subnormal, which may be flushed.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from hypothesis import strategies as st

from ..inputs import dtypes as dt
from ..inputs.arrays import Data
from ..inputs.data import PERIOD, complex_from, cycled, landmarks, noise, thresholds, uniform
from ..inputs.lanes import Fill
from .elements import ELEMENTS, Domain, fitted
from .factors import Factor

Size = tuple[int, int]  # how many lanes, and how long each is


@dataclass(frozen=True)
class Pattern:
    fill: Fill
    kinds: str = "biufc"  # NumPy's letters for the kinds of dtype that it suits

    def suits(self, dtype: str) -> bool:
        return dt.kind(dtype) in self.kinds

    def __repr__(self) -> str:
        """The same in every process, because it is part of the key that tells which call crashed."""
        return str(getattr(self.fill, "__name__", self.fill))


def suit_each_other(dtype: str, values: Pattern) -> bool:
    """A rule."""
    return values.suits(dtype)


def choices(count: int, length: int, seed: int) -> Data:
    """Indices below `count`."""
    return (noise(length, seed) % np.uint64(count)).astype("int64")


def spread(pool: Data, size: Size, seed: int) -> Data:
    """Lanes of values from `pool`, in no order."""
    return cycled(pool[choices(len(pool), PERIOD, seed)], size)


@lru_cache(maxsize=1024)
def _distinct_pool(dtype: str, seed: int) -> Data:
    """Below 100 in size, of both signs where the dtype has them, and using the whole significand."""
    if dt.is_complex(dtype):
        real, imag = (_distinct_pool(dt.real_of(dtype), seed + part) for part in (0, 99))
        return complex_from(real, imag, dtype)
    words = noise(99, seed).tolist()
    ranks = np.array(sorted(range(99), key=words.__getitem__)[:PERIOD])
    if dtype == "bool":
        return np.asarray(ranks % 2 == 0)
    values = (ranks + 1) * np.where((ranks % 3 == 0) & (dtype[0] != "u"), -1, 1)
    return np.asarray((values + uniform(PERIOD, seed) / 2 * dt.is_floating(dtype)).astype(dtype))


def distinct(dtype: str, size: Size, seed: int) -> Data:
    """Distinct within a period. A longer array has its least and its greatest value at the very end."""
    lanes = cycled(_distinct_pool(dtype, seed), size)
    if lanes.size > PERIOD and dtype != "bool":
        lanes.reshape(-1)[-2:] = [0 if dtype[0] == "u" else -110, 120][:: -1 if seed % 2 else 1]
    return lanes


def ties(dtype: str, size: Size, seed: int) -> Data:
    return spread(_distinct_pool(dtype, seed)[:4], size, seed)


def constant(dtype: str, size: Size, seed: int) -> Data:
    return cycled(np.ones(1, bool) if dtype == "bool" else _distinct_pool(dtype, seed)[:1], size)


def ascending(dtype: str, size: Size, seed: int) -> Data:
    """A short lane has one tie. A long one has none, if the dtype has room."""
    length, pool = size[1], _distinct_pool(dtype, seed)
    if length <= PERIOD // 3:
        lanes = [pool[start : start + length].tolist() for start in (0, length, 2 * length)]
        lanes = [sorted(lane[:-1] + lane[:1], key=lambda value: value.real) for lane in lanes]
        return cycled(np.array(lanes, dtype).reshape(-1), size)
    steps = np.arange(length) - length // 4 * (dt.kind(dtype) in "ifc")
    if dt.is_floating(dtype):
        return cycled((steps / 2 + 0.25).astype(dtype), size)
    return cycled((steps // -(-length // (min(dt.bounds(dtype)[1], 2**30) + 1))).astype(dtype), size)


def descending(dtype: str, size: Size, seed: int) -> Data:
    return ascending(dtype, size, seed)[:, ::-1].copy()


def marked(lanes: Data, value: complex | Data, place: int) -> Data:
    """Put a value at one place of most lanes, or of a few if there are many: one that leaks then shows."""
    count, length = lanes.shape
    chosen = [i for i in range(count) if i % 3 != 1] if count <= 12 else [0, 2, count // 2, count - 1]
    if length:
        lanes[chosen, place % length] = value
    return lanes


def mostly_zero(dtype: str, size: Size, seed: int) -> Data:
    return marked(np.zeros(size, dtype), constant(dtype, (1, 1), seed)[0, 0], -1)


def small(dtype: str, size: Size, seed: int) -> Data:
    """Whole numbers, halves and powers of two, for which libraries have short cuts."""
    pool = [
        1,
        0,
        2,
        3,
        4,
        8,
        1,
        *([-1, -2, -4] if dt.kind(dtype) in "ifc" else []),
        *([0.5, -0.5, 2.5] if dt.kind(dtype) in "fc" else []),
    ]
    return spread(np.array(pool).astype(dtype), size, seed)


@cache
def _extremes(dtype: str, domain: Domain) -> Data:
    pool = landmarks(dtype)
    if domain == "any":
        return pool
    return np.array([*pool[(pool == pool) & (pool != 0)].tolist(), 0], dtype)


def _extreme(domain: Domain) -> Pattern:
    def fill(dtype: str, size: Size, seed: int) -> Data:
        pool = _extremes(dtype, domain)
        # Every other one from the start, where the ends of the range are, and the rest from anywhere.
        order = np.arange(PERIOD) // 2 + np.arange(PERIOD) % 2 * (12 + seed % 3 * 12)
        return cycled(pool[(order if math.prod(size) < PERIOD else np.arange(PERIOD)) % len(pool)], size)

    return Pattern(fill, "iufc")


def _thresholds(dtype: str, size: Size, seed: int) -> Data:
    """The extremes, then values of every size: where a narrower dtype, a word or a fraction runs out."""
    sizes = [] if dtype == "bool" else thresholds(dt.real_of(dtype)).tolist()
    return cycled(cycled(np.array([*landmarks(dtype).tolist(), *sizes], dtype), (3 * PERIOD,)), size)


def _special(*marks: tuple[float, Callable[[int], int]]) -> Pattern:
    def fill(dtype: str, size: Size, seed: int) -> Data:
        lanes = distinct(dtype, size, seed)
        for value, place in marks:
            marked(lanes, value, place(size[1]))
        return lanes

    return Pattern(fill, "fc")


def sprinkled(kinds: str, *groups: Sequence[complex]) -> Pattern:
    """Small whole numbers, on which arithmetic is exact, with one of these groups of values in each lane.

    The first lane has its group at the end, the second at the start, and later ones anywhere.
    """

    def fill(dtype: str, size: Size, seed: int) -> Data:
        lanes = spread(np.array([1, -1, 1, 2, 1, -1][: 6 if size[1] < 50 else 3], dtype), size, seed)
        starts = [-1, 0, *choices(max(size[1], 1), 10, seed).tolist()]
        for index, lane in enumerate(lanes[:12] if size[1] else ()):
            for step, value in enumerate(groups[(index + seed) % len(groups)]):
                lane[(starts[index] - step) % size[1]] = value
        return lanes

    return Pattern(fill, kinds)


def _one_sign(sign: int) -> Pattern:
    """Zero, which padding or a wrong first value brings in, is outside the range of these."""
    return Pattern(lambda *given: sign * abs(distinct(*given)).clip(1), "iuf" if sign > 0 else "if")


def _late(length: int) -> int:
    return length * 7 // 8 - 1


_BACKGROUNDS: Mapping[str, Fill] = {
    "distinct": distinct,
    "ascending": ascending,
    "descending": descending,
    "constant": constant,
    "zeros": lambda dtype, size, seed: np.zeros(size, dtype),
}


@dataclass(frozen=True)
class Palette:
    """Drawn elements: all over an array or, if it has a `background`, each at one place of that."""

    elements: tuple[float, ...]
    shuffle: int
    background: str
    domain: Domain

    def __call__(self, dtype: str, size: Size, seed: int) -> Data:
        if dt.is_complex(dtype):
            real, imag = (self(dt.real_of(dtype), size, seed + part) for part in (0, 1))
            return complex_from(real, imag, dtype)
        pool = np.array([fitted(value, dtype, self.domain) for value in self.elements], dtype)
        if not self.background:
            return spread(pool, size, seed + self.shuffle)
        lanes = _BACKGROUNDS[self.background](dtype, size, seed)
        if lanes.size:
            lanes.flat[choices(lanes.size, len(pool), seed + self.shuffle)] = pool
        return lanes


@cache
def palettes(domain: Domain) -> st.SearchStrategy[Pattern]:
    elements = st.lists(ELEMENTS[domain], min_size=1, max_size=5).map(tuple)
    backgrounds = st.sampled_from(["", "", "", "distinct", *_BACKGROUNDS])
    return st.builds(Palette, elements, st.integers(0, 255), backgrounds, st.just(domain)).map(Pattern)


def patterns(classes: Mapping[str, Pattern | Fill], domain: Domain | None = None) -> Factor:
    """A factor of values. With a domain, Hypothesis also draws elements from that."""
    found = {name: each if isinstance(each, Pattern) else Pattern(each) for name, each in classes.items()}
    if domain is None:
        return Factor(found, role="values")

    minor = frozenset(["descending", "nan in a late block", "nan first", "positive", "negative"])
    return Factor(found, palettes(domain), "values", minor=minor)


_MODERATE: dict[str, Pattern | Fill] = {
    "distinct": distinct,
    "ties": ties,
    "constant": constant,
    "ascending": ascending,
    "descending": descending,
    "mostly zero": mostly_zero,
    "small": small,
}
_INFINITIES = _special((math.inf, _late), (-math.inf, lambda length: 0))
_NAN = {
    "nan last": _special((math.nan, lambda length: -1)),
    "nan first": _special((math.nan, lambda length: 0)),
    "nan in a late block": _special((math.nan, _late)),
}
MODERATE_VALUES = patterns(_MODERATE, "moderate")
_ONE_SIGN = {"positive": _one_sign(1), "negative": _one_sign(-1)}
ORDERED_VALUES = patterns(
    {**_MODERATE, "extremes": _extreme("ordered"), "infinities": _INFINITIES, **_ONE_SIGN}, "ordered"
)
ANY_VALUES = patterns({**_MODERATE, "extremes": _extreme("any"), "infinities": _INFINITIES, **_NAN}, "any")
# For sums and products, whose checks bring them within range: the integers at the ends of their dtype, floats
# that in double precision are beyond single precision's range, and floats whose variance cancels.
SUMMAND_VALUES = MODERATE_VALUES.plus(
    {
        "extremes": Pattern(_extreme("ordered").fill, "iu"),
        "large": Pattern(
            lambda dtype, *rest: distinct(dtype, *rest) * 2.0 ** (dt.max_exponent(dtype) // 6), "fc"
        ),
        "far from zero": Pattern(
            lambda dtype, *rest: distinct(dtype, *rest) + 2.0 ** (dt.precision(dtype) // 2 + 7), "fc"
        ),
    }
)
THRESHOLDS = Pattern(_thresholds)
# For a function that moves elements without reading them.
MOVED_VALUES = ANY_VALUES.only("distinct", "extremes", "constant", "mostly zero")
# The last class tempts a reduction to stop early.
NON_FINITE_VALUES = patterns(
    {
        **_NAN,
        "infinities": _INFINITIES,
        "nan after zero": _special((0, lambda n: 0), (math.nan, lambda n: -1)),
    }
)
