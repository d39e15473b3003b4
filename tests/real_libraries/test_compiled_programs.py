"""Compiled mode: programs of several calls, their oracle, and faults planted in their rewriting."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from array_api_tests.checks import program_inputs as programs
from array_api_tests.checks import test_programs
from array_api_tests.checks.program_writer import given, term_of
from array_api_tests.engine.check import jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.crashes import Crashed
from array_api_tests.engine.dry_run import in_compiled_mode
from array_api_tests.engine.extra import extra_checks
from array_api_tests.engine.judge import Judge
from array_api_tests.engine.run import Run
from array_api_tests.engine.running import run_job
from array_api_tests.errors import Death
from array_api_tests.oracle.compare import strays
from array_api_tests.spaces.planner import Budget, CompileBudget, plan
from array_api_tests.spaces.sampling import drawn
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from faults.scoring import REFERENCE

from ..harness import reproduces
from ..libraries import compiling
from ..libraries.compiling import COMPILER, LOSING_WRITES, rewriting, when_compiled
from ..libraries.halves import with_halves
from .stand_in_compiler import SPEC, assert_caught, by_compiling, compiled_results

MIXED = programs.VALUES.fitting({})["mixed"]
PAIRS = Budget(2, (0, 0, 0))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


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


def fused(x, y, z):
    return (x.astype("longdouble") * y + z).astype(x.dtype) if x.dtype.kind == "f" else None


ALLOWED = {
    "a sum reassociated": ("add", "add", lambda x, y, z: x + (y + z)),
    "a product reassociated": ("multiply", "multiply", lambda x, y, z: x * (y * z)),
    "a quotient of quotients": ("divide", "divide", lambda x, y, z: x / (y * z)),
    "a fused multiply-add": ("add", "multiply", fused),
}


@pytest.mark.parametrize("name", ALLOWED)
def test_reassociation_and_fusion_are_no_faults(name):
    outer, inner, rule = ALLOWED[name]
    used, run = [], writer_run(outer)
    with rewriting(outer, inner, lambda *given: used.append(1) or rule(*given)):
        for dtype, (first, second) in product(["float32", "float64"], product([0, 1, 0.7], repeat=2)):
            x, y = (given(programs.array(dtype, (6, 17), MIXED, seed)) for seed in (0, 1))
            term = term_of(
                run, outer, term_of(run, inner, x, first or y), (0.1 if second == 0.7 else x) if second else y
            )
            right = test_programs._right(term.known)
            assert (
                compiling.running(lambda term=term, right=right: right.fault(run.peek(term.call)), ()) is None
            )
    assert used


def writer_run(api):
    target = Target(load_namespace(REFERENCE))
    (job,) = jobs(SPEC, [test_programs.test_program], [api])
    return Run(Judge(job, Context(SPEC, target, target.default_device)))


@pytest.mark.parametrize(
    "api",
    ["__setitem__", "atanh", "cumulative_sum", "floor_divide", "less", "matmul", "pow", "prod", "repeat"],
)
def test_composed_oracle_agrees_with_a_sound_library(api):
    run = writer_run(api)
    trials = run.trials(test_programs.test_program.space, test_programs.test_program.function)
    points = drawn(trials.space, replace(PAIRS, examples=40, drawn_calls=40), 0, api)
    cases = [*filter(None, map(trials.case, [*plan(trials.space, PAIRS)[::3], *points]))]
    with np.errstate(all="ignore"):
        assert [case.expect["in-programs"].fault(run.peek(case.call)) for case in cases] == [None] * len(
            cases
        )
    assert len(cases) >= 20


def wrong_maximum(is_wrong):
    def maximum(real, x, **options):
        out = real(x, **options)
        return np.asarray(out + 50) if is_wrong(x, options["axis"]) else out

    return when_compiled("max", maximum)


DOMAINS = {
    "rank 7": lambda x, axis: x.ndim == 7,
    "thousands of elements": lambda x, axis: x.size > 4000,
    "an inner axis beside an axis of one": lambda x, axis: axis in (2, 3) and 1 in x.shape,
    "a rarer dtype": lambda x, axis: x.dtype.name in ("int8", "int16", "int64", "uint16", "uint32"),
    "drawn values": lambda x, axis: x.dtype == "float32" and ((x > 90) & (x < 100)).any(),
}


@pytest.mark.parametrize("name", DOMAINS)
def test_programs_meet_the_domains_of_single_calls(name):
    with wrong_maximum(lambda x, axis: x.dtype != bool and DOMAINS[name](x, axis)):
        assert by_compiling(compiled_results("max", clause="in-programs"))


def test_failing_program_is_shrunk_within_a_few_compilations():
    calls = []
    with wrong_maximum(lambda x, axis: x.dtype == "float32" and x.ndim > 5):
        results = compiled_results("max", clause="in-programs", before_call=calls.append)
    failure = results["max/in-programs"].failures[0]
    graphs = [c for c in calls if c.purpose.key == ("alone",)]
    assert len(re.findall(r"xp\.\w+\(", failure.message)) == 1 and len(graphs) < 120
    assert "[1.0]" in failure.message
    assert max(map(int, re.findall(r"\d+", re.search(r"shape \(.*?\)", failure.message)[0]))) <= 3


def test_program_that_crashes_is_shrunk():
    def before_call(step):
        shapes = [x.shape for x in step.program.inputs.values()]
        if "xp.max(" in step.program.source and any(len(shape) == 7 for shape in shapes):
            raise Crashed(step, Death("crash", "the process died"))

    alone = replace(COMPILER, budget_share=CompileBudget(together=1))
    found = compiled_results("max", clause="in-programs", compiler=alone, before_call=before_call)
    failure = found["max/in-programs"].failures[0]
    sides = [int(n) for n in re.findall(r"\d+", re.search(r"shape \(.*?\)", failure.message)[0])]
    assert failure.kind == "crash" and len(sides) == 7 and max(sides) <= 3


def test_overflow_that_saturates_is_caught():
    def saturating(real, x1, x2):
        out = real(x1, x2)
        if out.dtype.kind != "f":
            return out
        overflows = np.isinf(out) & np.isfinite(x1) & np.isfinite(x2)
        return np.where(overflows, np.sign(out) * np.finfo(out.dtype).max, out)

    assert_caught(when_compiled("multiply", saturating), ["multiply"], "in-programs")


@pytest.mark.parametrize("outer", ["add", "divide", "isinf", "less", "multiply", "subtract"])
def test_overflow_may_be_kept_in_a_wider_dtype(outer):
    run, values = writer_run(outer), programs.VALUES.fitting({})["overflowing"]
    x, y = (programs.array("float32", (35,), values, seed) for seed in (0, 1))
    others = [] if outer == "isinf" else [y]
    inner = term_of(run, "multiply", given(x), given(y))
    want, errors, judged = term_of(run, outer, inner, *map(given, others)).known.columns()
    for dtype in ("float32", "float64"):
        got = getattr(np, outer)(x.data.astype(dtype) * y.data, *(each.data for each in others))
        assert not (strays(got.astype("float32"), want * 1.0, errors) & judged).any()
    assert judged.sum() >= 5 and (np.isinf(want[judged]).any() or outer in ("divide", "isinf", "less"))


def test_programs_are_judged_in_half_precision():
    checks = extra_checks(SPEC, [replace(test_programs.test_program, apis=frozenset(["exp"]))])
    (job,) = jobs(SPEC, checks)

    def result():
        target = Target(load_namespace(REFERENCE))
        context = Context(SPEC, target, target.default_device, extra_dtypes=("float16",))
        return run_job(job, in_compiled_mode(context, checks, COMPILER)).results[0]

    with with_halves():
        sound = result()
        with rewriting("exp", "log", lambda x: x if x.dtype == "float16" else None):
            assert {tuple(failure.dtypes) for failure in result().failures} == {("float16",)}
    assert (sound.id, sound.outcome) == ("exp/half-precision", "passed")


def test_write_that_is_lost_is_caught():
    failures = compiled_results("__setitem__", clause="in-programs", compiler=LOSING_WRITES)
    failure = by_compiling(failures)["__setitem__/in-programs"]
    assert re.search(r"t\[.*\] .?= ", failure.repro) and reproduces(failure.repro)
    assert (
        compiled_results("__setitem__", clause="in-programs")["__setitem__/in-programs"].outcome == "passed"
    )


def test_program_is_not_blamed_for_a_call_that_fails_alone():
    with when_compiled("log", lambda real, x: real(x) + 1):
        assert set(by_compiling(compiled_results("exp", "log", clause="in-programs"))) == {"log/in-programs"}
