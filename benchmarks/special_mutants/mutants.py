"""A mutant spoils one part of the result, in one way and one dtype, for one class of a rule's members."""

from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from array_api_tests.spec import load_spec
from tests.faults import Plant
from tests.libraries.mended import implementation

from .members import CLASSES, membership, split, witnesses

# The values to which each applies, and what it makes of them.
SPOILS = {
    "sign": (lambda y: ~np.isnan(y), np.negative),
    "sign of NaN": (np.isnan, np.negative),
    "to NaN": (lambda y: ~np.isnan(y), lambda y: y * np.nan),
    "to a number": (lambda y: ~np.isfinite(y), lambda y: np.where(y < 0, -3.0, 3.0)),
    "to infinity": (np.isnan, lambda y: np.full_like(y, np.inf)),
    "size": (np.isfinite, lambda y: np.where(y == 0, np.copysign(2.0**-10, y), y * 1.01)),
    "truth": (lambda y: np.ones(y.shape, bool), np.logical_not),
}
DTYPES = {"real": ("float32", "float64"), "complex": ("complex64", "complex128")}
ANY = "any"


def spoils_for(api, answer):
    if answer.dtype == bool:
        return ["truth"]
    # The text gives a NaN a sign nowhere else.
    return [name for name in SPOILS if name != "truth" and (name != "sign of NaN" or api == "copysign")]


def spoiled(out, where, part, spoil):
    """`out` itself is changed if it is an array, as an in-place operator needs."""
    out = np.asarray(out)
    y = split([out])[part]
    applies, change = SPOILS[spoil]
    y[...] = np.where(where & applies(y), change(y), y)
    return out


def _in_classes(classes, parts):
    masks = (CLASSES[name](x) for name, x in zip(classes, parts, strict=True) if name != ANY)
    return reduce(np.logical_and, masks)


@dataclass(frozen=True)
class Mutant:
    version: str
    api: str
    clause: str
    dtype: str
    classes: tuple[str, ...]  # of each part of each operand
    part: int
    spoil: str
    answer: str  # the class of the sound part, for one witness
    is_mirrored: bool  # the rule reaches these operands only by a symmetry
    scalar: int | None = None  # the operand that is a Python scalar

    def __str__(self):
        scalar = "" if self.scalar is None else f", x{self.scalar + 1} a Python scalar"
        where = f"{self.dtype} ({', '.join(self.classes)}){scalar}"
        what = f"{self.spoil}, where part {self.part} is {self.answer}"
        return f"{self.version} {self.api}/{self.clause} at {where}: {what}"

    def plant(self):
        api = load_spec(self.version).apis[self.api]

        def function(real, *args, **options):
            given = _in_order(api, [*args, *options.values()])
            if len(given) != api.facts["operands"] or any(x is None for x in given):
                return real(*args, **options)
            dtype = np.result_type(*given)
            if dtype != self.dtype or (self.scalar is not None and isinstance(given[self.scalar], np.ndarray)):
                return real(*args, **options)
            parts = split(np.broadcast_arrays(*(np.asarray(x, dtype) for x in given)))
            where = _in_classes(self.classes, parts)
            if not where.any():
                return real(*args, **options)
            where = where & membership(api.clauses[self.clause], parts)[1]
            return spoiled(real(*args, **options), where, self.part, self.spoil)

        return Plant(self.api, function)


def _in_order(api, operands):
    return operands[::-1] if api.facts.get("form") == "reflected" else operands


def _classes(count):
    if count < 4:
        return list(product(CLASSES, repeat=count))
    # Two complex operands: every pair of real parts, and every pair of imaginary parts.
    return [each for a, b in product(CLASSES, repeat=2) for each in ((a, ANY, b, ANY), (ANY, a, ANY, b))]


def _scalars(api, clause):
    """Python scalars have a clause of their own, so each mutant is made again for them, in one dtype."""
    if "scalars-special-cases" not in api.clauses or clause.facts.get("general"):
        return []
    return [0] if api.facts.get("form") == "reflected" else [1] if api.on_array else [0, 1]


def class_of(y):
    return "a truth value" if y.dtype == bool else next(name for name, has in CLASSES.items() if has(y))


@np.errstate(all="ignore")
def mutants_of(version, clause):
    """Each changes the sound answer for some witness that is a member of the rule."""
    api, found = load_spec(version).apis[clause.api], []
    for dtype in DTYPES[clause.facts["domain"]]:
        operands = witnesses(dtype, api.facts["operands"])
        answers = split([implementation(api)(*_in_order(api, [x.copy() for x in operands]))])
        parts = split(operands)
        named, reached = membership(clause, parts)
        for classes in _classes(len(parts)):
            where = reached & _in_classes(classes, parts)
            is_mirrored = not (where & named).any()
            for part, answer in enumerate(answers if where.any() else ()):
                for spoil in spoils_for(api.name, answer):
                    changed = answer[where & SPOILS[spoil][0](answer)]
                    if not len(changed):
                        continue
                    fields = version, api.name, clause.name, dtype, classes, part, spoil, class_of(changed[0])
                    scalars = _scalars(api, clause) if dtype == "float64" else []
                    found += [Mutant(*fields, is_mirrored, scalar) for scalar in (None, *scalars)]
    return found
