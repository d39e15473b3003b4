"""A reduction that a formula defines: sound implementations pass, and each fault fails its own clause."""

import numpy as np
import pytest

from array_api_tests.errors import UsageError
from array_api_tests.proposals import apply_proposals
from array_api_tests.proposals.status import CHANGES, CONFORMS, UNTESTED

from ..command_line.test_proposals import HEAD, written
from ..harness import ROOT, reproduces
from .test_proposal_verdicts import tried  # noqa: F401

FORMULA = "[api.f]\nformula = 'log(sum(exp(x)))'\n"
CASES = "[cases.f.real]\n"
LOGSUMEXP = f"""{FORMULA}{CASES}
empty = "empty -> -inf"
nan = "some nan -> nan"
plus-infinity = "some +inf, no nan -> +inf"
minus-infinity = "some -inf, no +inf, no nan -> formula"
"""


def sound(x, /, *, axis=None, keepdims=False):
    return np.logaddexp.reduce(x, axis, keepdims=keepdims)


def overflows(x, /, *, axis=None, keepdims=False):
    return np.log(np.sum(np.exp(x), axis, keepdims=keepdims))


def shifts_by_infinity(x, /, *, axis=None, keepdims=False):
    shift = np.max(x, axis, keepdims=True, initial=-np.inf)
    out = overflows(x - shift, axis=axis, keepdims=True) + shift
    return out if keepdims else np.squeeze(out, axis)


def shifts_all_alike(x, /, *, axis=None, keepdims=False):
    finite = x[np.isfinite(x)]
    shift = finite.max() if finite.size else x.dtype.type(0)
    return overflows(x - shift, axis=axis, keepdims=keepdims) + shift


def takes_the_other_axis(x, /, *, axis=None, keepdims=False):
    is_square = x.ndim > 1 and len(set(x.shape)) == 1  # so only the values can tell
    return sound(x.T if is_square else x, axis=axis, keepdims=keepdims)


def ignores_keepdims(x, /, *, axis=None, keepdims=False):
    return sound(x, axis=axis)


def skips_nan(x, /, *, axis=None, keepdims=False):
    return sound(np.where(x != x, -np.inf, x), axis=axis, keepdims=keepdims)


def gives_zero_for_nothing(x, /, *, axis=None, keepdims=False):
    out = sound(x, axis=axis, keepdims=keepdims)
    return out if x.size else np.zeros_like(out)


def needs_an_axis(x, /, *, axis=None, keepdims=False):
    if axis is None:
        raise TypeError("give an axis")
    return sound(x, axis=axis, keepdims=keepdims)


def names(trial):
    return {name.removeprefix("f/") for name in trial.failed} - {"accuracy"}


@pytest.mark.parametrize(
    ("function", "failing"),
    [
        (sound, set()),
        (overflows, {"wide-range"}),
        (shifts_by_infinity, {"plus-infinity", "minus-infinity"}),
        (shifts_all_alike, {"values", "wide-range"}),
        (takes_the_other_axis, {"values"}),
        (ignores_keepdims, {"shape"}),
        (skips_nan, {"nan"}),
        (gives_zero_for_nothing, {"empty"}),
        (needs_an_axis, {"all-axes"}),
    ],
)
def test_a_fault_fails_its_clause(tried, function, failing):  # noqa: F811
    trial = tried(LOGSUMEXP, f=function)
    assert trial.verdict == (CHANGES if failing else CONFORMS)
    is_broad = function in (shifts_all_alike, takes_the_other_axis, ignores_keepdims)
    assert names(trial) & failing if is_broad else names(trial) == failing
    assert all(reproduces(result.failures[0].repro) for result in trial.failed.values())


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [
        ("max(x) - min(x)", np.ptp, np.max),
        ("prod(x)", np.prod, np.sum),
        ("sum((x - mean(x)) ** 2) / n", np.var, np.std),
    ],
)
def test_other_formulas(tried, formula, right, wrong):  # noqa: F811
    overlay = f"[api.f]\nformula = '{formula}'\n"
    assert tried(overlay, f=right).verdict == CONFORMS
    assert "values" in names(tried(overlay, f=wrong))


def test_only_what_the_proposal_says_is_asked(tried):  # noqa: F811
    silent = tried(FORMULA, f=skips_nan)
    assert silent.verdict == CONFORMS and "No special case applies to" in silent.text
    assert tried(FORMULA + CASES + "nan = 'some nan, no inf -> 0'", f=sound).failed.keys() == {"f/nan"}
    assert tried(FORMULA + "[clauses.f]\nwide-range.withdrawn = true", f=overflows).verdict == CONFORMS


def test_what_no_check_can_judge_is_not_said_to_hold(tried):  # noqa: F811
    def weighted(x, /, *, axis=None, keepdims=False, weights=None):
        return sound(x, axis=axis, keepdims=keepdims)

    signature = "signature = '(x, /, *, axis=None, keepdims=False, weights=None)'"
    assert tried(FORMULA + signature, f=weighted).verdict == UNTESTED
    assert tried("[api.f]\nformula = 'sum(x) * inf'", f=np.sum).verdict == UNTESTED


@pytest.mark.parametrize(
    ("overlay", "words"),
    [
        (FORMULA + "like = 'sum'", "leave out like"),
        (FORMULA + "accepts = ['real']", "only for float32 and float64"),
        (FORMULA + "signature = '(x, /)'", "a reduction's signature is"),
        ("[api.sum]\nformula = 'sum(x)'", "only a new function"),
        ("[api.f]\nformula = 'x - max(x)'", "has x only inside"),
        ("[api.f]\nformula = '2 ** x'", 'write like = "exp"'),
        ("[api.f]\nformula = 'sum(x, axis=0)'", "one argument and no axis"),
        ("[api.f]\nformula = 'log(sum(x)'", "an expression as in Python"),
        (FORMULA + CASES + "a = 'nan -> nan'", "must start with some, all or no"),
        (FORMULA + CASES + "a = 'some nans -> nan'", "Did you mean nan"),
        (FORMULA + CASES + "a = 'some nan -> big'", "must be a number"),
        (FORMULA + CASES + "a = 'some nan'", "has no '->'"),
        (FORMULA + CASES + "a = 'some nan, all inf -> 0'", "no elements meet"),
        (FORMULA + CASES + "a = 'some nan -> nan'\nb = 'some +inf -> +inf'", "both apply to [inf, nan]"),
        (FORMULA + CASES + "values = 'some nan -> nan'", "another name"),
        (FORMULA + "[cases.f.complex]\na = 'some nan -> nan'", "only real special cases"),
        (FORMULA + "[clauses.f]\nwide-rang.withdrawn = true", "Did you mean wide-range"),
        (FORMULA + "[clauses.f]\nmine = { topic = 'copy', says = 'So.' }", "no check judges this clause"),
    ],
)
def test_a_mistake_is_named(tmp_path, overlay, words):
    with pytest.raises(UsageError) as refusal:
        apply_proposals("2025.12", [written(tmp_path, HEAD + overlay)], ROOT)
    assert words in str(refusal.value)
