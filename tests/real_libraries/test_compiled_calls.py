"""Compiled mode: faults planted in single calls, and the graphs that those share."""

from dataclasses import replace

import numpy as np
import pytest

from array_api_tests.engine.crashes import Crashed
from array_api_tests.errors import Death
from array_api_tests.results.known import Cover, Known
from array_api_tests.spaces.planner import PROFILES
from faults.catalogue import Plant
from faults.reference import planted
from faults.scoring import results_of

from ..harness import reproduces
from ..libraries import compiling
from ..libraries.compiling import COMPILER, when_compiled
from .stand_in_compiler import assert_caught, by_compiling, compiled_results

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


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


def test_sound_compiler_gives_the_eager_ids_and_no_failure():
    apis = ["atan2", "flip", "__ixor__"]
    compiled, eager = compiled_results(*apis), results_of(apis, profile=PROFILES["quick"])
    assert not [name for name, result in compiled.items() if result.is_failure]
    assert compiled.keys() >= eager.keys()
    assert {compiled[f"atan2/{name}"].outcome for name in ("values", "in-programs", "scalars")} == {"passed"}
    assert "--array-api-mode=compiled" in eager["atan2/in-programs"].reason


def test_failure_that_the_eager_call_has_too_is_not_put_down_to_the_compiler():
    with planted(Plant("sin", lambda real, x: real(x) + (x.dtype == "float32"))):
        (failure,) = compiled_results("sin", clause="values")["sin/values"].failures
        assert reproduces(failure.repro) and "compiled(f)" in failure.repro
    assert (failure.dtypes, "mode" in failure.when) == (["float32"], False)


def test_fault_that_needs_another_call_in_the_graph_is_kept():
    def after_a_cosine(real, x):
        return real(x) + any(name == "cos" for name in compiling._made[-1])

    def noted(real, x):
        compiling._made[-1]["cos"] = True
        return real(x)

    with when_compiled("cosh", after_a_cosine), when_compiled("cos", noted):
        failure = by_compiling(compiled_results("cos", "cosh", clause="values"))["cosh/values"]
        assert "right in a graph of its own" in failure.message
        assert failure.repro.count("def call_") == 2 and reproduces(failure.repro)


def test_graph_that_crashes_is_split_and_nobody_is_blamed():
    def before_call(step):
        if step.purpose.key == ("graph 0",):
            crashes.append(step)
            raise Crashed(step, Death("crash", "the process died"))

    crashes = []
    assert compiled_results("sin", clause="values", before_call=before_call)["sin/values"].outcome == "passed"
    assert len(crashes) == 1


def test_call_that_the_baseline_bans_is_in_no_graph():
    dtypes, when = set(), {"dtype": ["float32"]}
    ban = Cover("", "", frozenset(["cos/values"]), run=False, outcome="crashed", kind="crash", when=when)
    with planted(Plant("cos", lambda real, x: dtypes.add(x.dtype.name) or real(x))):
        compiled_results("cos", "cosh", clause="values", known=Known([ban]))
    assert "float64" in dtypes and "float32" not in dtypes


def test_silent_fall_back_is_no_pass():
    results = compiled_results("sin", clause="values", compiler=replace(COMPILER, compile=left_alone))
    assert (results["sin/values"].outcome, "eager" in results["sin/values"].reason) == ("skipped", True)


def left_alone(f):
    return f


def test_what_a_lazy_library_may_refuse_is_skipped():
    with when_compiled("nonzero", refuse):
        results = compiled_results("nonzero", "__float__", clause="values")
    assert "shape that depends on data" in results["nonzero/values"].reason
    assert "conversion to a Python scalar" in results["__float__/values"].reason
