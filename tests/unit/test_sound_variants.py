"""Sound libraries that differ from the reference in many functions at once fail no `must`."""

from contextlib import ExitStack

import numpy as np
import pytest

from faults.catalogue import Plant
from faults.reference import planted
from faults.scoring import results_of

NARROWER = {"int64": "int32", "uint64": "uint32", "float64": "float32", "complex128": "complex64"}
MAKERS = ["arange", "asarray", "empty", "eye", "full", "linspace", "ones", "zeros"]
INDEXERS = ["argmax", "argmin", "argsort", "count_nonzero", "nonzero", "searchsorted"]
UNIQUE = ["unique_all", "unique_counts", "unique_inverse"]
ACCUMULATORS = ["cumulative_prod", "cumulative_sum", "prod", "sum"]


def narrowed(x):
    return np.asarray(x).astype(NARROWER.get(np.result_type(x).name, np.result_type(x)))


def makes_narrow(real, *args, **options):
    from_python = not args or isinstance(args[0], int | float | complex | list | tuple | range)
    out = real(*args, **options)
    return narrowed(out) if from_python and options.get("dtype") is None else out


def indexes_narrow(real, *args, **options):
    out = real(*args, **options)
    return tuple(map(narrowed, out)) if isinstance(out, tuple) else narrowed(out)


def counts_narrow(real, x):
    values, *others = out = real(x)
    return type(out)(values, *map(narrowed, others))


def accumulates_narrow(real, x, dtype=None, **options):
    out = real(x, **options)
    out = narrowed(out) if x.dtype.kind in "iu" and x.itemsize < 8 else out
    return out if dtype is None else out.astype(dtype)


def averages_narrow(real, x, **options):
    return narrowed(real(x, **options)) if x.dtype.kind in "iu" else real(x, **options)


def reports_narrow(real):
    return {kind: np.dtype(NARROWER[dtype.name]) for kind, dtype in real().items()}


NARROW_DEFAULTS = {
    **dict.fromkeys(MAKERS, makes_narrow),
    **dict.fromkeys(INDEXERS, indexes_narrow),
    **dict.fromkeys(UNIQUE, counts_narrow),
    **dict.fromkeys(ACCUMULATORS, accumulates_narrow),
    "mean": averages_narrow,
    "info.default_dtypes": reports_narrow,
}


def hides_its_length(real, *args, **options):
    out = real(*args, **options)
    for x in out if isinstance(out, tuple) else (out,):
        x.hidden = x.ndim == 1
    return out


def unknown_if_hidden(real, x):
    return (None,) if getattr(x, "hidden", False) else real(x)


UNKNOWN_LENGTHS = {
    **dict.fromkeys([*UNIQUE, "nonzero", "repeat", "unique_values"], hides_its_length),
    "shape": unknown_if_hidden,
}


@pytest.mark.parametrize(
    ("changes", "raw"), [(NARROW_DEFAULTS, False), (UNKNOWN_LENGTHS, True)], ids=["32-bit", "lazy"]
)
def test_variant_fails_no_must(changes, raw):
    with ExitStack() as stack:
        for api, function in changes.items():
            stack.enter_context(planted(Plant(api, function, raw=raw)))
        results = results_of(list(changes)).values()
    assert not [f.message for result in results if result.level == "must" for f in result.failures]
    assert {result.function for result in results if result.outcome == "passed"} == set(changes)
    assert not [result.id for result in results if result.outcome == "blocked"]


def test_a_low_limit_on_dimensions_is_honoured():
    def at_most_four(real, *args, **options):
        out = real(*args, **options)
        if out.ndim > 4:
            raise ValueError("too many dimensions")
        return out

    limited = Plant("info.capabilities", lambda real: real() | {"max dimensions": 4})
    with planted(limited), planted(Plant("stack", at_most_four)), planted(Plant("flip", at_most_four)):
        results = results_of(["stack", "flip"])
    assert results["stack/values"].outcome == "passed"
    assert not [result.id for result in results.values() if result.is_failure]


@pytest.mark.parametrize(("version", "outcome"), [("2022.12", "skipped"), ("2023.12", "failed")])
def test_data_dependent_functions_may_be_left_out_until_a_library_can_say_so(version, outcome):
    with planted(Plant("nonzero", lambda real: NotImplemented, replaces=True)):
        assert results_of(["nonzero"], version=version)["nonzero/present"].outcome == outcome
