"""The parts that every check relies on."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from array_api_tests.api import (
    ANY_VALUES,
    SHAPES,
    Array,
    Call,
    Case,
    Equals,
    check,
    choice,
    dtypes,
    filled,
    over,
)
from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.crashes import Crashed
from array_api_tests.engine.drawing import smallest_failing
from array_api_tests.engine.running import run_job
from array_api_tests.errors import Death, plain
from array_api_tests.inputs.layouts import LAYOUTS
from array_api_tests.inputs.literals import array_literal, with_marks
from array_api_tests.inputs.producers import make_capsule
from array_api_tests.oracle.casts import cast_bounds
from array_api_tests.spaces.planner import PROFILES
from array_api_tests.spaces.values import SUMMAND_VALUES, THRESHOLDS
from array_api_tests.spec import load_spec
from array_api_tests.target import adapters
from array_api_tests.target.library import DTYPES, Target
from array_api_tests.target.loading import load_namespace
from faults.catalogue import Plant
from faults.reference import planted
from faults.scoring import REFERENCE, results_of

from ..harness import run_one


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(DTYPES),
    st.sampled_from(list(SHAPES.classes.values())),
    st.sampled_from([*ANY_VALUES.classes.values(), *SUMMAND_VALUES.classes.values(), THRESHOLDS]),
    st.sampled_from(list(LAYOUTS)),
    st.sampled_from([None, 0, -1]),
)
def test_an_array_literal_is_short_and_gives_the_same_bits(dtype, shape, pattern, layout, axis):
    assume(pattern.suits(dtype) and (shape or axis is None))
    data = filled(dtype, shape, pattern, layout, axis).data
    literal = array_literal(data)
    again = eval(literal, {"np": np, "with_marks": with_marks})
    assert (again.dtype, again.shape, again.tobytes()) == (data.dtype, data.shape, data.tobytes())
    assert len(literal) < (12_000 if pattern is THRESHOLDS else 7000)


def test_a_check_that_compares_nothing_is_an_error():
    with pytest.raises(AssertionError, match="compared nothing for values"):
        run_one(check("positive", clauses=["values"])(lambda run: None))


def test_a_drawn_failure_is_shrunk_and_tried_in_every_dtype():
    @check("positive", clauses=["values"], implicit=False)
    @over(dtype=dtypes("real"), length=choice([1], st.integers(1, 500)))
    def drawn(run, dtype, length):
        x = Array(np.ones(length, dtype))
        return Case(Call("positive", x), {"values": Equals(x.data)})

    with planted(Plant("positive", lambda real, x: x + (x.size >= 3))):
        failures = run_one(drawn)["positive/values"].failures
    assert len(failures) == 10
    assert all("shape (3,)" in failure.message for failure in failures)


def test_shrinking_is_bounded():
    tried = []
    long_lists = st.lists(st.integers(), min_size=30)
    assert smallest_failing(long_lists, lambda value: tried.append(value) or len(set(value)) > 9, 20)
    assert len(tried) <= 20 + 40


def test_draws_ignore_constants_in_imported_files(tmp_path, monkeypatch):
    def draws():
        seen = []
        smallest_failing(st.integers(0, 10**9), lambda value: seen.append(value) or False, 300)
        return seen

    before = draws()
    (tmp_path / "full_of_constants.py").write_text(f"NUMBERS = {list(range(123456, 124456))}")
    monkeypatch.syspath_prepend(tmp_path)
    __import__("full_of_constants")
    assert draws() == before


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (2**24 + 1, "int32", "float32", (2.0**24, 2.0**24 + 2)),
        (2**64 - 1, "uint64", "float64", (2.0**64 - 2048, 2.0**64)),
        (-1.5, "float32", "int8", (-2, -1)),
        (2**53 + 1, "int64", "uint64", (2**53 + 1, 2**53 + 1)),
        (np.nan, "float64", "bool", (True, True)),
        (1j, "complex64", "bool", (True, True)),
        (-1, "int8", "uint8", None),
        (np.inf, "float32", "int64", None),
        (1e300, "float64", "float32", None),
    ],
)
def test_cast_oracle(value, source, target, expected):
    below, above, defined = cast_bounds(np.array(value, source), target)
    assert ((below.item(), above.item()) if defined else None) == expected


def test_library_text_is_made_plain():
    assert plain("bad\x1b[2J\nfile /home/someone/lib/a.py at 0x7f00deadbeef, x/y") == (
        r"bad\x1b[2J file a.py at 0x..., x/y"
    )


def test_an_adapter_can_be_registered_by_entry_point(tmp_path, monkeypatch):
    (tmp_path / "my_adapter.py").write_text(
        f"import {adapters.__name__} as a\nadapt = lambda xp: a.Adapter('mine')\n"
    )
    info = tmp_path / "my_adapter-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: my-adapter\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{adapters.ENTRY_POINTS}]\nfaults = my_adapter:adapt\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert Target(load_namespace(REFERENCE)).adapter.name == "mine"


@pytest.mark.parametrize(("profile", "releases"), [("default", 0), ("thorough", 2)])
def test_thorough_runs_drop_compiled_code_after_each_function(profile, releases):
    target, released = Target(load_namespace("numpy")), []
    target.adapter = replace(target.adapter, release=lambda: released.append(True))
    context = Context(load_spec("2025.12"), target, target.default_device, PROFILES[profile])
    for api in ("isnan", "isinf", "isfinite"):
        for job in jobs(context.spec, built_in_checks(), [api]):
            run_job(job, context)
    assert len(released) == releases


def test_a_flag_that_cannot_be_read_earns_no_pass():
    def later_version(real, x, **options):
        return make_capsule(np.array(x), (2, 0), 0, 0, True, True)

    def outcome():
        return results_of(["__dlpack__"], clause="read-only-marked")["__dlpack__/read-only-marked"].outcome

    assert outcome() == "passed"
    with planted(Plant("__dlpack__", later_version)):
        assert outcome() == "skipped"


def test_a_crash_while_a_case_is_built_is_a_result():
    def before_call(call):
        if not call.purpose.clauses and "float32" in call.input_dtypes:
            raise Crashed(call, Death("crash", "the process died"))

    results = results_of(["__iadd__"], "numpy", clause="overlap", before_call=before_call)
    assert results["__iadd__/overlap"].outcome == "crashed"
