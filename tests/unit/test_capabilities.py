"""Under a disclaimer a wrong answer fails and a refusal does not. What is disabled is never called."""

from contextlib import ExitStack

import numpy as np
import pytest

from array_api_tests.spaces.planner import PROFILES
from faults.catalogue import Plant
from faults.reference import Array, planted
from faults.scoring import results_of

CAPABILITIES = ("boolean indexing", "data-dependent shapes")
DISCLAIMER = Plant("info.capabilities", lambda real: real() | dict.fromkeys(CAPABILITIES, False))
CLAUSES = ["nonzero/values", "unique_values/values", "repeat/array-repeats", "__getitem__/masks"]


def judged(name, instead, **options):
    """The results of the check of a clause, where `instead` answers the calls that need a capability."""
    api, clause = name.split("/")

    def function(real, x, *args, **kwargs):
        keyed = any(isinstance(each, Array) for each in (*args, *kwargs.values()))
        if keyed or api in ("nonzero", "unique_values"):
            return instead(lambda: real(x, *args, **kwargs))
        return real(x, *args, **kwargs)

    with planted(Plant(api, function, raw=True)):
        return results_of([api], clause=clause, profile=PROFILES["quick"], **options)


def refuses(call):
    raise NotImplementedError


class Unevaluated(Array):
    def __array__(self, dtype=None, copy=None):
        raise NotImplementedError

    __dlpack__ = __getitem__ = __bool__ = __int__ = __float__ = __complex__ = __array__


def changing(change):
    def instead(call):
        out = call()
        return tuple(map(change, out)) if isinstance(out, tuple) else change(out)

    return instead


refuses_when_read = changing(lambda x: Unevaluated(np.ones(x.shape or 1, x.dtype), x.device))
answers_wrongly = changing(lambda x: Array(np.zeros_like(x._data), x.device))


@pytest.mark.parametrize("name", CLAUSES)
def test_an_answer_is_judged_despite_a_disclaimer(name):
    with planted(DISCLAIMER):
        assert judged(name, lambda call: call())[name].outcome == "passed"
        result = judged(name, answers_wrongly)[name]
    assert result.outcome == "failed"
    assert result.failures[0].kind in ("wrong value", "wrong result")


@pytest.mark.parametrize("name", CLAUSES)
@pytest.mark.parametrize("refusal", [refuses, refuses_when_read])
def test_a_refusal_is_skipped_only_under_a_disclaimer(name, refusal):
    with planted(DISCLAIMER):
        results = judged(name, refusal)
    assert {result.outcome for result in results.values()} == {"skipped"}
    assert "disclaims" in results[name].reason
    assert "raises NotImplementedError" in results[name].reason
    assert judged(name, refusal)[name].outcome == "failed"


def test_a_disclaimed_mask_may_be_refused_with_any_error_but_not_taken():
    name = "__getitem__/mask-shape"
    with planted(DISCLAIMER):
        assert judged(name, refuses)[name].outcome == "skipped"
        assert judged(name, lambda call: Array(np.ones(1), "second"))[name].outcome == "failed"


def test_a_disclaimer_excuses_no_other_call():
    with planted(DISCLAIMER), planted(Plant("repeat", lambda real, *args, **kwargs: refuses(real))):
        assert results_of(["repeat"], profile=PROFILES["quick"])["repeat/values"].outcome == "failed"


def test_a_rank_that_cannot_be_made_is_left_out():
    def at_most_two(real, *args, **kwargs):
        out = real(*args, **kwargs)
        return out if out.ndim <= 2 else refuses(real)

    limit = Plant("info.capabilities", lambda real: real() | {"max dimensions": 2})
    with ExitStack() as stack:
        for plant in (limit, *(Plant(name, at_most_two) for name in ("asarray", "reshape", "from_dlpack"))):
            stack.enter_context(planted(plant))
        results = results_of(["permute_dims"], profile=PROFILES["quick"])
    assert results["permute_dims/values"].outcome == "passed"
    assert {result.outcome for result in results.values()} <= {"passed", "skipped"}


def test_a_disclaimed_function_may_be_absent():
    with planted(DISCLAIMER), planted(Plant("nonzero", lambda real: NotImplemented, replaces=True)):
        assert {result.outcome for result in results_of(["nonzero"]).values()} == {"skipped"}


@pytest.mark.parametrize("name", [*CLAUSES, "__setitem__/masks", "__getitem__/mask-shape"])
def test_what_is_disabled_is_never_called(name):
    calls = []
    result = judged(name, calls.append, disabled=frozenset(CAPABILITIES))[name]
    assert (result.outcome, calls) == ("skipped", [])
    assert "disabled" in result.reason
