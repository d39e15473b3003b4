"""One fault is charged once, to the clause and the API that have it."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.running import run_job
from array_api_tests.results.known import Known
from array_api_tests.results.model import combine
from array_api_tests.results.scores import ApiScore
from array_api_tests.spaces.planner import PROFILES
from array_api_tests.target.adapters.base import Representation
from array_api_tests.target.library import Target
from faults.catalogue import Plant
from faults.reference import Array, planted
from faults.scoring import SPEC, context_of

from ..harness import reproduces

QUICK = PROFILES["quick"].with_examples(10)


def results_with(api, *plants, clauses=(), profile=QUICK):
    """By the name of the clause. With `clauses`, only of the checks that declare any of them."""
    with ExitStack() as stack:
        for plant in plants:
            stack.enter_context(planted(plant if isinstance(plant, Plant) else Plant(api, plant)))
        context = context_of(profile=profile)
        chosen = [
            job
            for job in jobs(SPEC, built_in_checks(), [api])
            if not clauses or any(each.name in clauses for each in job.declared)
        ]
        found = combine(result for job in chosen for result in run_job(job, context).results)
    return {result.id.partition("/")[2]: result for result in found}


def failing(results):
    return {name for name, result in results.items() if result.is_failure}


def refusing(is_refused):
    def call(real, x, key, *value):
        parts = key if isinstance(key, tuple) else (key,)
        if any(isinstance(part, slice) and is_refused(x, part) for part in parts):
            raise ValueError("not such a slice")
        return real(x, key, *value)

    return call


SLICES = ["negative-steps", "broadcasting"]


@pytest.mark.parametrize("api", ["__getitem__", "__setitem__"])
def test_any_negative_step_is_not_charged_to_narrower_clauses(api):
    results = results_with(api, refusing(lambda x, part: (part.step or 1) < 0), clauses=SLICES)
    assert failing(results) == {"negative-steps"}
    assert results["stop-before-first"].blocked_by == f"{api}/negative-steps"


def test_a_narrower_clause_keeps_a_fault_of_its_own():
    wrong = refusing(lambda x, part: x.ndim == 1 and (part.step or 1) < 0 and part.stop == -len(x) - 1)
    assert failing(results_with("__getitem__", wrong, clauses=SLICES)) == {"stop-before-first"}


def test_immutability_is_one_fault():
    def immutable(real, x, key, value):
        raise TypeError("arrays are immutable")

    results = results_with("__setitem__", immutable)
    assert len(failing(results) - {"masks", "zero-dimensional-masks"}) == 1
    assert results["too-many-indices"].outcome == results["scalars"].outcome == "blocked"


def narrow_indices(real, *args, **options):
    return np.asarray(real(*args, **options)).astype("int32")


@pytest.mark.parametrize("api", ["searchsorted", "argsort"])
def test_a_wrong_dtype_is_not_repeated_under_other_clauses(api):
    assert failing(results_with(api, narrow_indices)) == {"dtype"}


def test_a_wrong_dtype_hides_no_wrong_value():
    def wrong(real, *args, **options):
        return narrow_indices(real, *args, **options) + np.int32(options.get("sorter") is not None)

    assert failing(results_with("searchsorted", wrong)) == {"dtype", "sorter"}


def test_values_that_only_show_the_dtype_or_the_shape_are_not_wrong_too():
    def unwidened(real, x, **options):
        out = real(x, **options)
        return out.astype(x.dtype) if x.dtype == "int8" and options.get("dtype") is None else out

    assert failing(results_with("cumulative_sum", unwidened, clauses=["values"])) == {"dtype"}
    assert failing(results_with("flip", lambda real, x, **options: real(x, **options)[None])) == {"shape"}


def test_a_cast_to_another_kind_of_number_is_a_wrong_value_too():
    results = results_with("flip", lambda real, x, **options: np.asarray(real(x, **options)).astype("bool"))
    assert {"dtype", "values"} <= failing(results)


@pytest.mark.parametrize(("api", "owner"), [("from_dlpack", "values"), ("asarray", "from-array")])
def test_forced_copy_is_not_charged_with_what_the_plain_call_gets_wrong(api, owner):
    def narrowing(real, x, **options):
        out = real(x, **options)
        is_narrowed = out.dtype == "float64" and "dtype" not in options and options.get("copy") is not False
        return out.astype("float32") if is_narrowed else out

    results = results_with(api, narrowing, clauses=["forced-copy", owner])
    assert results[owner].is_failure and not results["forced-copy"].is_failure


def test_an_unstable_sort_is_not_charged_to_nan_and_zeros():
    def unstable(real, x, axis=-1, **options):
        if "descending" in options:
            return real(x, axis=axis, **options)
        return x.shape[axis] - 1 - real(np.flip(x, axis), axis=axis, **options)

    assert failing(results_with("argsort", unstable, clauses=["stable"])) == {"stable"}


def test_a_keyword_that_is_always_given_and_refused_is_charged_to_the_signature():
    def without_copy(real):
        return lambda x, /, shape: real(x, shape)

    assert failing(results_with("reshape", Plant("reshape", without_copy, replaces=True))) == {"signature"}


def test_copying_where_an_error_is_due_is_not_said_to_need_no_copy():
    def copying(real, x, shape, copy=None):
        return real(x, shape, copy=True)

    results = results_with("reshape", copying, clauses=["copy-error"])
    assert failing(results) == {"no-copy"}
    assert results["copy-error"].blocked_by == "reshape/no-copy"


@pytest.mark.parametrize(("api", "clause"), [("nonzero", "zero-dimensional"), ("__getitem__", "mask-rank")])
def test_a_due_error_passes_without_the_capability_if_a_valid_call_works(api, clause, monkeypatch):
    def never(real, *args):
        if api == "nonzero" or getattr(args[1], "dtype", "") == "bool":
            raise IndexError("not in this library")
        return real(*args)

    monkeypatch.setattr(Target, "claims", lambda self, capability: False)
    assert results_with(api, clauses=[clause])[clause].outcome == "passed"
    assert results_with(api, never, clauses=[clause])[clause].outcome == "skipped"


class Lazy(Array):
    @property
    def size(self):
        raise AttributeError("a lazy array has no size")


def lazily(real, x):
    return as_lazy(real(x))


def as_lazy(x):
    return Lazy(x._data, x._device)


def test_what_a_second_type_of_array_lacks_is_charged_to_that_api(monkeypatch):
    lazy = {"lazy": Representation(as_lazy, lambda x: isinstance(x, Lazy))}
    adapter = replace(context_of().target.adapter, representations=lazy)
    monkeypatch.setattr("array_api_tests.target.transfer.choose_adapter", lambda xp, sample: adapter)
    results = results_with("sqrt", Plant("sqrt", lazily, raw=True), clauses=["values"])
    assert not failing(results) and results["result-usable"].blocked_by == "size/values"
    assert "values" in failing(results_with("size"))
    assert ApiScore.of([*results.values()]) == ApiScore(1, 1, 1)
    assert Known().unexplained([*results.values()])  # so a run of this API alone is not green


def test_an_api_answers_for_a_type_of_array_that_it_alone_gives():
    results = results_with("sqrt", Plant("sqrt", lazily, raw=True), clauses=["values"])
    assert failing(results) == {"result-usable"}


def test_a_foreign_result_is_not_unusable_too():
    plant = Plant("sqrt", lambda real, x: np.asarray(real(x)._data), raw=True)
    assert failing(results_with("sqrt", plant, clauses=["values"])) - {"stays-on-device"} == {"own-array"}


@pytest.mark.parametrize("api", ["concat", "roll"])
def test_no_convention_fails_a_view_of_an_input(api):
    def viewing(real, x, *args, **options):
        out, first = real(x, *args, **options), x[0] if api == "concat" else x
        is_same = (out.shape, out.dtype, out.tobytes()) == (first.shape, first.dtype, first.tobytes())
        return first if is_same else out

    results = results_with(api, viewing, profile=PROFILES["default"].with_examples(40))
    assert not failing(results) and results["result-independent"].outcome == "passed"


def test_shared_memory_is_shown_by_a_write_if_any_case_can():
    def never_copying(real, x, **options):
        is_own = isinstance(x, Array)
        if is_own:
            x._data.flags.writeable = False  # so that only the address shows it
        return real(x, **options | {"copy": None})

    plant = Plant("from_dlpack", never_copying, raw=True)
    failures = results_with("from_dlpack", plant, clauses=["reuses-memory"])["forced-copy"].failures
    assert failures and all("a write to" in failure.got for failure in failures)
    with planted(plant):
        assert reproduces(failures[0].repro)


def test_an_infinity_in_a_spread_is_only_recommended_to_show():
    levels = {api: SPEC.apis[api].clauses["infinite-input"].level for api in ("mean", "std", "var")}
    assert levels == {"mean": "must", "std": "should", "var": "should"}
