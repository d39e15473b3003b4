"""The mutants that are no faults, since the text leaves open what they change. The list is model-labelled."""

from fnmatch import fnmatch

from array_api_tests.spec import load_spec

REAL, IMAGINARY, BOTH = (0,), (1,), (0, 1)
ZEROS = ("+0", "-0")
# The parts whose sign the text calls unspecified.
_UNSPECIFIED = {
    "acos/complex-inf-and-nan": IMAGINARY,
    "acosh/complex-plus-zero-and-nan": IMAGINARY,
    "asinh/complex-nan-and-plus-inf": REAL,
    "atanh/complex-nan-and-plus-inf": REAL,
    "cosh/complex-plus-zero-and-plus-inf": IMAGINARY,
    "cosh/complex-plus-zero-and-nan": IMAGINARY,
    "cosh/complex-plus-inf-and-plus-inf": REAL,
    "cosh/complex-nan-and-zero": IMAGINARY,
    "exp/complex-minus-inf-and-plus-inf": BOTH,
    "exp/complex-plus-inf-and-plus-inf": REAL,
    "exp/complex-minus-inf-and-nan": BOTH,
    "exp/complex-plus-inf-and-nan": REAL,
    "expm1/complex-minus-inf-and-plus-inf": IMAGINARY,
    "expm1/complex-plus-inf-and-plus-inf": REAL,
    "expm1/complex-minus-inf-and-nan": IMAGINARY,
    "expm1/complex-plus-inf-and-nan": REAL,
    "sinh/complex-plus-zero-and-plus-inf": REAL,
    "sinh/complex-plus-zero-and-nan": REAL,
    "sinh/complex-plus-inf-and-plus-inf": REAL,
    "sinh/complex-plus-inf-and-nan": REAL,
    "sqrt/complex-minus-inf-and-nan": IMAGINARY,
    "tanh/complex-plus-inf-and-plus-inf": IMAGINARY,
    "tanh/complex-plus-inf-and-nan": IMAGINARY,
}
# The parts in which it has a plain 0, or no particular result.
_UNSIGNED_ZEROS = {
    "*/complex-branch-cut": BOTH,
    "expm1/complex-zero-and-plus-zero": REAL,
    "floor_divide/remaining": REAL,  # `same-signs` has the sign
    "linalg.slogdet/*": BOTH,
    "linalg.trace/empty-sum": BOTH,
    "sign/*": BOTH,
    "sum/empty": BOTH,
}


def _origin(mutant):
    """The case that the mutant's is, or is taken from, and the part there that it spoils."""
    api = load_spec(mutant.version).apis[mutant.api]
    identity, part = api.clauses[mutant.clause].facts.get("identity"), mutant.spoil.part
    if not identity:
        return f"{api.family if 'operands' in api.facts else api.name}/{mutant.clause}", part
    function, clause = mutant.clause.removeprefix("as-").split("-", 1)
    return f"{function}/{clause}", 1 - part if identity == "rotation" else part


def freedom(mutant):
    """Why the mutant conforms, or None."""
    (case, part), answer, change = _origin(mutant), mutant.spoil.answer, mutant.spoil.change
    if change == "sign" and part in _UNSPECIFIED.get(case, ()):
        return "the text calls the sign unspecified"
    if change == "sign" and answer in ZEROS and (why := _free_zero(mutant, case, part)):
        return why
    if fnmatch(case, "*/*-signs") and change in ("size", "to a number"):
        return "the rule states only a sign"
    if fnmatch(case, "*prod/as-successive-operations") and "complex" in mutant.dtype and answer != "nan":
        return "the only special case of a complex product is NaN throughout"
    if case in ("tanh/complex-plus-zero-and-plus-inf", "tanh/complex-plus-zero-and-nan"):
        return "the text allows another answer" if change == "to NaN" else None
    if case in ("floor_divide/plus-inf-and-positive-finite", "floor_divide/minus-inf-and-negative-finite"):
        return "the text allows another answer" if change == "to infinity" else None
    return None


def _free_zero(mutant, case, part):
    if any(fnmatch(case, pattern) and part in parts for pattern, parts in _UNSIGNED_ZEROS.items()):
        return "the text gives this zero no sign"
    if case == "cumulative_sum/as-successive-operations" and mutant.spoil.answer == "-0":
        return "a sum may start from +0"
    if case.startswith("round/") and mutant.classes[part] in ("+x", "-x"):
        return "the text gives this zero no sign"
    if case == "tanh/complex-plus-inf-and-positive-finite":
        differ = mutant.classes[mutant.spoil.part][0] != mutant.spoil.answer[0]
        return "the text differs from C99, which it sets out to follow" if differ else None
    return None
