"""Faults that spoil one API grossly for one operand, dtype, part, sign and decade.

One counts only if a witness, a call written without the suite's generators, shows a result with no correct
digit, where the input is well-conditioned and the obvious formula stays in range.
"""

import random
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from array_api_tests.spec import Api, Spec

from ..catalogue import Plant
from ..mended import implementation
from .triggered import Data, arrays_in, mapped
from .witnesses import Witness, calls_of, values

LEAST, GREATEST = -6, 7  # the bands lie between these powers of ten
CHAPTERS = (
    "elementwise", "operators", "statistics", "searching", "sorting", "sets", "utility", "linear-algebra",
    "linalg", "fft",
)  # fmt: skip
# These only move elements, or take no array.
_NOT_NUMERICAL = ("transpose", "diagonal", "fftshift", "fftfreq")
KINDS = {
    "zero result": np.zeros_like,
    "negated result": lambda x: ~x if x.dtype.kind in "bu" else -x,
    "doubled result": lambda x: ~x if x.dtype.kind == "b" else x + x,
}
MISREAD = "read as zero"  # the operand's elements in the band are
_SIGN_IS_OPEN = ("linalg.cholesky", "linalg.qr")
_SHAPES = [(4, 4), (6,), (3, 3)]
_TRIES = 8


@dataclass(frozen=True)
class Band:
    """An element-wise result is spoilt where the operand is in the band, and any other as a whole."""

    api: str
    kind: str
    dtype: str
    operand: int
    part: str
    sign: int
    start: float  # it ends at ten times this
    is_elementwise: bool

    def __str__(self) -> str:
        ends = f"{self.sign * self.start:.3g} to {self.sign * self.start * 10:.3g}"
        return (
            f"{self.api}: {self.kind}, when {self.dtype} operand {self.operand} has {self.part} part {ends}"
        )

    def holds(self, x: Data) -> Data:
        size = self.sign * getattr(x, self.part).astype("float64")
        return (size >= self.start) & (size < 10 * self.start)

    def __call__(self, real: Any, *args: Any, **kwargs: Any) -> Any:
        operands = arrays_in([args, kwargs])[self.operand :]
        hit = self.holds(operands[0]) if operands and operands[0].dtype == self.dtype else np.False_
        if not hit.any():
            return real(*args, **kwargs)
        if self.kind == MISREAD:
            misread = np.where(hit, 0, operands[0]).astype(self.dtype)
            return real(*mapped(args, lambda x: misread if x is operands[0] else x), **kwargs)
        result, change = real(*args, **kwargs), KINDS[self.kind]
        return mapped(result, (lambda x: np.where(hit, change(x), x)) if self.is_elementwise else change)

    def plant(self) -> Plant:
        return Plant(self.api, self)


def _in_band(band: Band, shape: tuple[int, ...], chance: np.random.Generator) -> Data:
    """Values of which some are in the band, or all."""
    x = values(band.dtype, shape, int(chance.integers(2**32)))
    sizes = band.sign * band.start * 10 ** chance.uniform(0, 1, shape)
    if x.dtype.kind in "iu":
        sizes = sizes.clip(np.iinfo(x.dtype).min, np.iinfo(x.dtype).max).round()
    chosen = chance.random(shape) < chance.choice([0.2, 1])
    getattr(x, band.part)[chosen] = sizes[chosen]
    return x


def _witnesses(api: Api, band: Band) -> Iterator[Witness]:
    chance = np.random.default_rng(0)
    for shape in _SHAPES * _TRIES:
        x, other = _in_band(band, shape, chance), values(band.dtype, shape, int(chance.integers(2**32)))
        other = [other, -other if other.dtype.kind != "u" else other, np.ones_like(x), x.copy()]
        other = other[chance.integers(len(other))]
        for args, kwargs in calls_of(api)(*[x, other][:: -1 if band.operand else 1]):
            if not any(np.isscalar(arg) for arg in args[:2]) or api.name == "linalg.matrix_power":
                yield args, kwargs


def _answer(function: Any, witness: Witness, change: Any = np.copy) -> list[Data]:
    args, kwargs = witness
    return arrays_in(function(*mapped(args, change), **{k: mapped(v, change) for k, v in kwargs.items()}))


def _is_defined(api: Api, witness: Witness) -> bool:
    """For integers: nothing overflows, and no divisor, exponent or count is left open."""
    operands = arrays_in(witness[0])
    if operands[0].dtype.kind not in "iu":
        return True
    count = operands[0 if api.facts.get("form") == "reflected" else -1]
    if "shift" in api.family or api.family == "pow":
        return bool((count >= 0).all() and (count < 8 * count.itemsize).all()) and _fits(api, witness)
    return _fits(api, witness)


def _fits(api: Api, witness: Witness) -> bool:
    if api.family.startswith("bitwise") and "left" not in api.family:
        return True
    real = implementation(api)
    wide = _answer(real, witness, lambda x: x.astype(object if "shift" in api.family else "float64"))
    pairs = zip(_answer(real, witness), wide, strict=True)
    return all(np.allclose(a.astype("float64"), b.astype("float64"), 1e-9) for a, b in pairs)


def _is_steady(api: Api, witness: Witness, sound: list[Data]) -> list[Data]:
    """Where rounding the operands a few times over hardly moves a result of ordinary size."""
    operand = arrays_in(witness[0])[0]
    steady = [np.ones(part.shape, bool) for part in sound]
    if operand.dtype.kind not in "fc":
        return steady
    info = np.finfo(operand.dtype)
    for factor in (1 + 8 * info.eps, 1 - 5 * info.eps, 1 + 3 * info.eps):
        moved = _answer(
            implementation(api), witness, lambda x, f=factor: x * f if x.dtype.kind in "fc" else x
        )
        for part, other, mask in zip(sound, moved, steady, strict=True):
            if part.dtype.kind in "fc":
                mask &= (abs(other - part) < abs(part) / 4) & (abs(part) > info.tiny**0.5)
    if operand.dtype.kind == "c" and api.name in ("tan", "tanh"):  # a quotient of exponentials
        steady[0] &= np.isfinite(np.cosh(2 * operand * (1j if api.name == "tan" else 1)))
    return steady


def is_witnessed(api: Api, band: Band) -> bool:
    if band.kind == "negated result" and api.name in _SIGN_IS_OPEN:
        return False
    real = implementation(api)
    for witness in _witnesses(api, band):
        try:
            if not _is_defined(api, witness):
                continue
            sound, broken = _answer(real, witness), _answer(partial(band, real), witness)
            steady = _is_steady(api, witness, sound)
        except (TypeError, ValueError, IndexError, ArithmeticError):
            continue  # not a valid call after all
        for want, got, judged in zip(sound, broken, steady, strict=True):
            if want.shape != got.shape:
                return True
            want, got = want.astype("complex128"), got.astype("complex128")
            # A transform or a factorisation is only as accurate as its largest elements allow.
            scale = abs(want).max() if api.extension else abs(want)
            if (judged & np.isfinite(want) & ~(abs(got - want) <= scale / 2)).any():
                return True
    return False


def numerical_apis(spec: Spec) -> list[Api]:
    return [
        api
        for api in spec.apis.values()
        if (api.chapter in CHAPTERS or api.name == "astype")
        and calls_of(api)
        and not api.name.endswith(_NOT_NUMERICAL)
        and api.facts.get("accepts") != ["bool"]
    ]


def drawn_bands(spec: Spec, count: int, seed: int, apis: list[str] | None = None) -> list[Band]:
    """A band starts anywhere, and not only at a power of ten."""
    chance, found = random.Random(seed), list[Band]()
    chosen = [api for api in numerical_apis(spec) if apis is None or api.name in apis]
    while len(found) < count:
        api = chance.choice(chosen)
        dtype = chance.choice([d for d in spec.dtypes(*api.facts.get("accepts", ["all"])) if d != "bool"])
        part = chance.choice(["real", "imag"]) if dtype.startswith("complex") else "real"
        place = chance.randrange(3 if api.name == "where" else 2), part, chance.choice([1, -1])
        start = 10 ** chance.uniform(LEAST, GREATEST - 1)
        band = Band(api.name, chance.choice([*KINDS, MISREAD]), dtype, *place, start, "operands" in api.facts)
        with warnings.catch_warnings(action="ignore"):
            if is_witnessed(api, band):
                found.append(band)
    return found
