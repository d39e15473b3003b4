"""Compiled mode: planted faults through a stand-in compiler, and the real compilers through the command line."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from array_api_tests.cases.calls import Call
from array_api_tests.checks import test_programs
from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.compiling import in_compiled_mode
from array_api_tests.engine.context import Context
from array_api_tests.engine.run import Run, run_job
from array_api_tests.results.model import combine
from array_api_tests.spaces import programs
from array_api_tests.spec import load_spec, releases
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace

from .harness import REFERENCE, command, python, reproduces, results_of, suite
from .libraries import compiling
from .libraries.compiling import COMPILER, rewriting, when_compiled

MODE, SPEC = "--array-api-mode=compiled", load_spec(releases()[-1])
ONLY_COMPILED = ["compiled"]


def compiled_results(*apis, clause=None, compiler=COMPILER):
    """The graphs hold only the calls of these APIs, in the checks of this clause, which is quicker."""
    target = Target(load_namespace(REFERENCE))
    chosen = [
        j for j in jobs(SPEC, built_in_checks(), apis) if clause in (None, *(c.name for c in j.declared))
    ]
    checks = {
        j.check.function: replace(j.check, apis=frozenset(k.api.name for k in chosen if k.check is j.check))
        for j in chosen
    }
    context = in_compiled_mode(Context(SPEC, target, target.default_place), list(checks.values()), compiler)
    return {r.id: r for r in combine(r for job in chosen for r in run_job(job, context).results)}


def by_compiling(results):
    return {
        name: failure
        for name, result in results.items()
        for failure in result.failures
        if failure.when.get("mode") == ONLY_COMPILED
    }


def assert_caught(fault, apis, clause):
    with fault:
        found = by_compiling(compiled_results(*apis, clause=clause))
        assert {name.partition("/")[2] for name in found} >= {clause}
        assert all(reproduces(failure.repro) for failure in found.values())
    assert not any(reproduces(failure.repro) for failure in found.values())
    return found


def refuse(real, *args, **kwargs):
    raise RuntimeError("no lowering")


SINGLE_CALLS = {
    "by a reciprocal": (
        "divide",
        "values",
        lambda real, x1, x2: real(x1 * real(np.ones_like(x1 + x2), x2), 1),
    ),
    "floored naively": (
        "remainder",
        "values",
        lambda real, x1, x2: (x1 - np.floor(x1 / x2) * x2).astype(real(x1, x2).dtype),
    ),
    "drops nan": (
        "max",
        "nan",
        lambda real, x, **options: real(np.where(x != x, x.dtype.type(0), x), **options),
    ),
    "wider result": ("sin", "dtype", lambda real, x: real(x.astype(np.result_type(x, "float64")))),
    "forgets axis": ("flip", "values", lambda real, x, axis=None: real(x)),
    "elides the copy": (
        "astype",
        "forced-copy-in-programs",
        lambda real, x, dtype, **_: real(x, dtype, copy=False),
    ),
    "cannot lower": ("cumulative_sum", "values", refuse),
}


@pytest.mark.parametrize("name", SINGLE_CALLS)
def test_fault_of_a_compiled_call_is_caught(name):
    api, clause, function = SINGLE_CALLS[name]
    assert_caught(when_compiled(api, function), [api], clause)


def unless_other(one, other, result):
    return result if one is other else None


REWRITES = {
    "exp of log": ("exp", "log", lambda x: x),
    "log of exp": ("log", "exp", lambda x: np.where(x > -np.inf, x, np.nan).astype(x.dtype)),
    "root of a square": ("sqrt", "square", lambda x: x),
    "quotient times divisor": ("multiply", "divide", lambda x, y, z: unless_other(y, z, x)),
    "sum less a term": ("subtract", "add", lambda x, y, z: unless_other(y, z, x)),
    "not less": ("logical_not", "less", lambda x, y: x >= y),
    "there and back": ("astype", "astype", lambda x, first, second: x.copy() if x.dtype == second else None),
    "two flips": ("flip", "flip", lambda x, *axes: x),
    "two rolls": ("roll", "roll", lambda x, first, axis, second, _: np.roll(x, second, axis)),
    "greatest negative": ("max", "negative", lambda x, axis, keepdims: -x.max(axis, keepdims=keepdims)),
    "two divisions": ("floor_divide", "floor_divide", lambda x, a, b: x // (a + b)),
}


@pytest.mark.parametrize("name", REWRITES)
def test_wrong_rewrite_is_caught(name):
    outer, inner, rule = REWRITES[name]
    assert_caught(rewriting(outer, inner, rule), sorted({outer, inner}), "in-programs")
