"""A mutant spoils one part of the result, in one way and one dtype, for one class of a rule's members."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import product

import numpy as np

from array_api_tests.spec import load_spec

from ...catalogue import Plant
from ...mended import implementation
from .members import CLASSES, membership, split, witnesses
from .spoiling import Spoil, spoils_of

DTYPES = {"real": ("float32", "float64"), "complex": ("complex64", "complex128")}
ANY = "any"


def _in_classes(classes, parts):
    masks = (CLASSES[name](x) for name, x in zip(classes, parts, strict=True) if name != ANY)
    return reduce(np.logical_and, masks)


@dataclass(frozen=True)
class Mutant:
    version: str
    api: str
    clause: str
    dtype: str  # with a Python scalar, a kind of dtype
    classes: tuple[str, ...]  # of each part of each operand
    spoil: Spoil
    is_mirrored: bool  # the rule reaches these operands only by a symmetry
    scalar: int | None = None  # the operand that is a Python scalar

    def __str__(self):
        scalar = "" if self.scalar is None else f", x{self.scalar + 1} a Python scalar"
        where = f"{self.dtype} ({', '.join(self.classes)}){scalar}"
        return f"{self.version} {self.api}/{self.clause} at {where}: {self.spoil}"

    def plant(self):
        api = load_spec(self.version).apis[self.api]

        def function(real, *args, **options):
            given = _in_order(api, [*args, *options.values()])
            if len(given) != api.facts["operands"] or any(x is None for x in given):
                return real(*args, **options)
            dtype = np.result_type(*given)
            is_of_form = self.scalar is None or not isinstance(given[self.scalar], np.ndarray)
            if not (is_of_form and dtype.name.startswith(self.dtype)):
                return real(*args, **options)
            parts = split(np.broadcast_arrays(*(np.asarray(x, dtype) for x in given)))
            where = _in_classes(self.classes, parts)
            if not where.any():
                return real(*args, **options)
            where = where & membership(api.clauses[self.clause], parts)[1]
            return self.spoil.applied(real(*args, **options), where)

        return Plant(self.api, function)


def _in_order(api, operands):
    return operands[::-1] if api.facts.get("form") == "reflected" else operands


def _classes(count):
    if count < 4:
        return list(product(CLASSES, repeat=count))
    # Two complex operands: every pair of real parts, and every pair of imaginary parts.
    return [each for a, b in product(CLASSES, repeat=2) for each in ((a, ANY, b, ANY), (ANY, a, ANY, b))]


def _scalars(api, clause):
    """Python scalars have a clause of their own, so a mutant is made again for each place of one."""
    if "scalars-special-cases" not in api.clauses or clause.facts.get("general"):
        return []
    if api.name == "clip":
        return [1, 2]
    if api.on_array:
        return [0] if api.facts.get("form") == "reflected" else [1]
    return [0, 1]


@np.errstate(all="ignore")
def mutants_of(version, clause):
    """Each changes the sound answer for some witness that is a member of the rule."""
    api, found = load_spec(version).apis[clause.api], []
    for dtype in DTYPES[clause.facts["domain"]]:
        operands = witnesses(dtype, api.facts["operands"])
        answers = implementation(api)(*_in_order(api, [x.copy() for x in operands]))
        parts = split(operands)
        named, reached = membership(clause, parts)
        for classes in _classes(len(parts)):
            where = reached & _in_classes(classes, parts)
            is_mirrored = not (where & named).any()
            for spoil in spoils_of(answers[where], signs_nan=api.name == "copysign"):
                found.append(Mutant(version, api.name, clause.name, dtype, classes, spoil, is_mirrored))
                if dtype == "float64":
                    found += [replace(found[-1], dtype="float", scalar=i) for i in _scalars(api, clause)]
    return found
