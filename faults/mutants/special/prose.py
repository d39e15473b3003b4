"""Mutants of the special cases that are no rules: those of reductions, conversions and `linalg`."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from array_api_tests.spec import load_spec

from ...catalogue import Plant
from ...mended import implementation
from .spoiling import Spoil, spoils_of

REAL, COMPLEX, BOOL = ("float32", "float64"), ("complex64", "complex128"), ("bool",)
_VALUES = (1.0, -2.0, 0.0, -0.0, np.inf, -np.inf, np.nan)
_EXTREMES = ("+inf", "-inf", "nan", "+0", "-0")
_ALL = (*_EXTREMES, "+x", "-x", "true", "false")


def _has_nan(x):
    return np.isnan(x).any()


def _is_special(x):
    return (~np.isfinite(x) | (x == 0)).any()


def _is_singular(x):
    return np.isfinite(x).all() and (np.linalg.det(x) == 0).any()


# By clause, or by API and clause: the dtypes, the inputs, and the classes of answer that it speaks of.
CONDITIONS = {
    "nan": (REAL, _has_nan, ("nan",)),
    "empty": (REAL, lambda x: x.size == 0, _ALL),
    "empty-sum": (REAL + COMPLEX, lambda x: x.size == 0, _ALL),
    "complex-empty": (COMPLEX, lambda x: x.size == 0, _ALL),
    "as-successive-operations": (REAL + COMPLEX, _is_special, _EXTREMES),
    "as-addition": (REAL + COMPLEX, _is_special, _EXTREMES),
    "no-degrees-of-freedom": (REAL, lambda x: x.size > 0 and np.isfinite(x).all(), ("nan",)),
    "real-part-nan": (COMPLEX, lambda x: _has_nan(x.real), ("nan",)),
    "imaginary-part-nan": (COMPLEX, lambda x: _has_nan(x.imag), ("nan",)),
    "parts-independent": (COMPLEX, _has_nan, ("+x",)),
    "zero-real": (REAL, _is_singular, ("+0", "-inf")),
    "zero-complex": (COMPLEX, _is_singular, ("+0", "-inf")),
    "true": (BOOL, lambda x: x, _ALL),
    "false": (BOOL, lambda x: ~x, _ALL),
    "finite": (REAL, np.isfinite, _ALL),
    "zero": (REAL, lambda x: x == 0, _ALL),
    "minus-zero": (REAL, lambda x: (x == 0) & np.signbit(x), _ALL),
    "infinity": (REAL, np.isinf, _ALL),
    "plus-infinity": (REAL, np.isposinf, _ALL),
    "minus-infinity": (REAL, np.isneginf, _ALL),
    "complex": (COMPLEX, lambda x: True, _ALL),
    "__bool__/nan": (REAL, np.isnan, _ALL),
}


def _condition(api, clause):
    return CONDITIONS.get(f"{api}/{clause}") or CONDITIONS[clause]


@dataclass(frozen=True)
class ProseMutant:
    version: str
    api: str
    clause: str
    dtype: str
    spoil: Spoil
    field: int | None = None  # of a result that is a tuple
    scalar = None
    is_mirrored = False

    def __str__(self):
        field = "" if self.field is None else f", field {self.field}"
        return f"{self.version} {self.api}/{self.clause} at {self.dtype}{field}: {self.spoil}"

    def plant(self):
        def function(real, x, *args, **options):
            out = real(x, *args, **options)
            if x.dtype != self.dtype or not _condition(self.api, self.clause)[1](x):
                return out
            if options.get("include_initial"):  # that element is the result of no operation
                return out
            if self.field is not None:
                return out._replace(**{out._fields[self.field]: self.spoil.applied(out[self.field])})
            if type(out) is int:
                return -out if self.spoil.change == "sign" else out + 1
            wrong = self.spoil.applied(out)
            return wrong if isinstance(out, np.ndarray | np.generic) else wrong.item()

        return Plant(self.api, function)


def _witnesses(api, dtype):
    values = [complex(*pair) for pair in product(_VALUES, repeat=2)] if dtype in COMPLEX else _VALUES
    if api.on_array:
        return [np.array(value, dtype) for value in values]
    vectors = [np.array(each, dtype) for count in (0, 1, 2) for each in product(values, repeat=count)]
    return [np.diag(x) for x in vectors] if api.extension == "linalg" else vectors


def _spoils(answers):
    if answers.dtype.kind != "i":
        return spoils_of(answers)
    found = spoils_of(answers.astype(float))
    return [each for each in found if each.change == "size" or (each.change == "sign" and "x" in each.answer)]


@np.errstate(all="ignore")
def prose_mutants_of(version, clause):
    api, found = load_spec(version).apis[clause.api], []
    dtypes, holds, classes = _condition(api.name, clause.name)
    options = {"correction": 2} if clause.name == "no-degrees-of-freedom" else {}
    parts = {"real-part-nan": [0], "imaginary-part-nan": [1]}.get(clause.name, [0, 1])
    for dtype in load_spec(version).dtypes("all"):
        if dtype not in dtypes:
            continue
        outs = [implementation(api)(x, **options) for x in _witnesses(api, dtype) if holds(x)]
        for field in range(len(outs[0])) if isinstance(outs[0], tuple) else [None]:
            answers = np.concatenate([np.ravel(out if field is None else out[field]) for out in outs])
            spoils = [each for each in _spoils(answers) if each.answer in classes and each.part in parts]
            found += [ProseMutant(version, api.name, clause.name, dtype, each, field) for each in spoils]
    return found
