"""What a proposal of data alone says of libraries that do, and do not, behave as it asks."""

import math
import re
import sys
from dataclasses import replace
from types import ModuleType, SimpleNamespace

import numpy as np
import pytest

from array_api_tests.proposals import apply_proposals
from array_api_tests.proposals.status import BREAKS, CHANGES, CONFORMS, NOTHING, UNTESTED, binding, verdict
from array_api_tests.proposals.summary import summary
from array_api_tests.proposals.worker import trial_of
from array_api_tests.spec import load_spec
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace

from ..command_line.test_proposals import HEAD, row, written
from ..harness import ROOT, command, reproduces, suite
from ..running import run, tool

EXP2 = "[api.exp2]\nlike = 'exp'\nformula = '2 ** x'\n"
ERF = "[api.'special.erf']\nlike = 'exp'\nformula = 'erf(x)'\naccepts = ['real floating']\n"
MAX_OF_BOOL = "[api.max]\naccepts = ['real', 'bool']\n"
SIGNED_ROOT = "[cases.sqrt.real]\nminus-zero = '-0 -> +0'\n"


@pytest.fixture
def tried(tmp_path, monkeypatch):
    """Tries a proposal on NumPy with some names replaced, or with None removed."""

    def attempt(overlay, checks=None, only=None, **names):
        module = ModuleType("amended")
        public = {
            name: getattr(np, name) for name in (*np.__all__, "__array_api_version__") if name in vars(np)
        }
        vars(module).update({k: v for k, v in (public | names).items() if k not in names or v is not None})
        monkeypatch.setitem(sys.modules, "amended", module)
        proposed = apply_proposals("2025.12", [written(tmp_path, HEAD + overlay, checks)], ROOT)
        if only:  # a dtype or a promotion reaches many APIs, and a few show as much
            today = load_spec("2025.12").apis
            apis = {name: api if name in only else today[name] for name, api in proposed.spec.apis.items()}
            checks = [check for check in proposed.checks if check.api.name in only]
            proposed = replace(proposed, spec=replace(proposed.spec, apis=apis), checks=checks)
        trial = trial_of("amended", proposed, Target(load_namespace("amended")), "quick")
        failed = {result.id: result for result in trial.proposed.values() if result.is_failure}
        text = summary(proposed, [trial])
        return SimpleNamespace(verdict=verdict(proposed, trial, binding(proposed)), failed=failed, text=text)

    return attempt


def refusing(function, dtype):
    def strict(x, /, **options):
        if x.dtype == dtype:
            raise TypeError(f"{dtype} is not supported")
        return function(x, **options)

    return strict


def erf(x, /):
    return np.vectorize(math.erf, otypes=[x.dtype])(x)


def test_a_dtype_that_is_newly_accepted_is_judged_by_the_checks_of_the_api(tried):
    assert tried(MAX_OF_BOOL).verdict == CONFORMS
    assert tried(MAX_OF_BOOL, max=refusing(np.max, "bool")).verdict == CHANGES
    wrong = tried(
        MAX_OF_BOOL, max=lambda x, /, **options: (np.min if x.dtype == bool else np.max)(x, **options)
    )
    assert wrong.verdict == CHANGES and [*wrong.failed] == ["max/in-bool"]
    assert reproduces(wrong.failed["max/in-bool"].failures[0].repro)


def test_with_no_right_answer_a_refusal_still_fails_and_any_answer_is_not_tested(tried):
    overlay = "[api.bitwise_and]\naccepts = ['bool', 'integral', 'float32']\n"
    assert tried(overlay).verdict == CHANGES
    assert tried(overlay, bitwise_and=np.minimum).verdict == UNTESTED
    assert tried("[api.mean]\naccepts = ['floating', 'int8']\n").verdict == UNTESTED


def test_a_changed_fact_is_judged_and_one_that_no_check_reads_says_so(tried):
    overlay = "[api.signbit]\nresult = 'promoted'\n"
    assert "signbit/dtype" in tried(overlay).failed
    unread = tried("[api.signbit]\nwidens_floats = true\n")
    assert (
        unread.verdict == UNTESTED and "`signbit.widens_floats` changes, but no check depends" in unread.text
    )


@pytest.mark.parametrize(
    ("overlay", "expected", "words"),
    [
        ("[clauses.sort]\nvalues.says = 'NaN comes first.'", NOTHING, "Only its words change"),
        ("[api.exp]\ncomputes = 'something else'", NOTHING, "computes is only words"),
        ("[api.max]\naccepts = ['integral']", NOTHING, "asks nothing new"),
        ("[promotion]\nint8.int16 = 'int16'", NOTHING, "asks nothing new"),
        ("[api.flip]\ndefaults.axis = '0'", UNTESTED, "No check judges what axis=0 does"),
        (
            "[api.cbrt]\nchapter = 'elementwise'\nsignature = '(x, /)'",
            UNTESTED,
            "No check judges what it computes",
        ),
        ("[api.amin]\nlike = 'min'\n[clauses.amin]\nnan.says = 'It is ignored.'", UNTESTED, "Only its words"),
    ],
)
def test_what_no_check_judges_is_never_said_to_conform(tried, overlay, expected, words):
    done = tried(overlay)
    assert done.verdict == expected and words in done.text


def test_a_function_like_another_is_judged_by_its_formula(tried):
    right = tried(EXP2)
    assert right.verdict == CONFORMS and "Its formula overrides complex-minus-inf-and-finite" in right.text
    wrong = tried(EXP2, exp2=np.exp)
    assert wrong.verdict == CHANGES and "xp.exp2(" in wrong.failed["exp2/values"].failures[0].repro
    assert reproduces(wrong.failed["exp2/values"].failures[0].repro)


def test_facts_with_a_formula_need_no_like(tried):
    overlay = "[api.cbrt]\nchapter = 'elementwise'\nsignature = '(x, /)'\noperands = 1\n"
    overlay += "accepts = ['real floating']\naccuracy = 'approximate'\ncomputes = 'cbrt(x)'\n"
    assert (tried(overlay).verdict, tried(overlay, cbrt=np.sqrt).verdict) == (CONFORMS, CHANGES)


def test_special_cases_are_inherited_restated_or_its_own(tried):
    def failing(overlay, at, gives):
        faulty = lambda x, /: np.where((x == at) | (at != at) & (x != x), x.dtype.type(gives), erf(x))  # noqa: E731
        return {name.partition("/")[2] for name in tried(overlay, special=SimpleNamespace(erf=faulty)).failed}

    assert failing(ERF, math.nan, 0) == {"nan"}
    assert failing(ERF, math.inf, math.inf) == {"plus-inf"}
    assert failing(ERF, 0, 0) == set()
    assert failing(ERF + "[cases.'special.erf'.real]\nminus-zero = '-0 -> -0'", 0, 0) == {"minus-zero"}


def test_a_formula_overrides_a_symmetry_and_may_be_exact(tried):
    overlay = "[api.expit]\nlike = 'tanh'\nformula = '1 / (1 + exp(-x))'\naccepts = ['real floating']\n"
    assert tried(overlay, expit=lambda x, /: 1 / (1 + np.exp(-x))).verdict == CONFORMS
    overlay = (
        "[api.fmax]\nlike = 'maximum'\nformula = 'x2 if x1 != x1 else x1 if x2 != x2 else max(x1, x2)'\n"
    )
    assert tried(overlay).verdict == CONFORMS
    assert "fmax/either-nan" in tried(overlay, fmax=np.maximum).failed
    assert "fmax/values" in tried(overlay, fmax=np.fmin).failed


def test_like_reaches_any_function_and_only_the_dtypes_that_it_accepts(tried):
    overlay = "[api.amax]\nlike = 'max'\naccepts = ['integral']\n"
    assert tried(overlay, amax=refusing(np.max, "float32"), max=None).verdict == CONFORMS
    assert "amax/values" in tried(overlay, amax=np.min).failed


def test_its_own_check_takes_over_one_clause_of_a_function_like_another(tried):
    overlay = "[api.nanmax]\nlike = 'max'\n[clauses.nanmax]\nnan.says = 'NaN is ignored.'\n"
    checks = """import numpy as np
@check("nanmax", clauses=["nan"])
def test_nan(run):
    run.verify(Case(Call("nanmax", Array(np.array([1, np.nan]))), {"nan": Equals(np.array(1.0))}))
"""
    assert tried(overlay, checks).verdict == CONFORMS
    assert [*tried(overlay, checks, nanmax=np.max).failed] == ["nanmax/nan"]


def test_a_new_namespace_is_required(tried):
    assert [*tried(ERF).failed] == ["special.erf/present"]
    assert tried(ERF, special=SimpleNamespace(erf=erf)).verdict == CONFORMS


def test_a_new_dtype_joins_every_api_that_takes_its_kind(tried):
    overlay, apis = "[api.float16]\nkind = 'dtype'\n", ["float16", "exp", "flip"]
    assert tried(overlay, only=apis).verdict == CONFORMS
    assert [*tried(overlay, only=apis, float16=None).failed] == ["float16/present"]
    assert [*tried(overlay, only=apis, exp=refusing(np.exp, "float16")).failed] == ["exp/in-float16"]
    widening = lambda x, /, **options: np.flip(x, **options).astype(np.result_type(x, np.float32))  # noqa: E731
    assert [*tried(overlay, only=apis, flip=widening).failed] == ["flip/in-float16"]


def test_a_fault_that_float32_has_too_is_not_held_against_float16(tried):
    done = tried("[api.exp]\naccepts = ['floating', 'float16']\n", exp=np.exp2)
    assert done.verdict == UNTESTED and "`exp/values`" in gaps_in(done)


def test_a_dtype_that_is_only_named_in_accepts_is_for_that_api_alone(tmp_path):
    overlay = HEAD + "[api.exp]\naccepts = ['floating', 'float16']\n"
    clauses = apply_proposals("2025.12", [written(tmp_path, overlay)], ROOT).clauses
    assert {clause.id for clause in clauses if clause.api != "float16"} == {"exp/in-float16"}


def test_a_promotion_rule_is_judged_wherever_operands_promote(tried):
    apis = ["add", "concat", "isin", "matmul", "result_type", "searchsorted", "where"]
    assert tried("[promotion]\nint32.float32 = 'float64'\n", only=apis).verdict == CONFORMS
    done = tried("[promotion]\nint32.float32 = 'float32'\n", only=apis)
    assert done.verdict == CHANGES
    assert {f"{api}/int32-with-float32" for api in ("add", "concat", "matmul", "result_type")} <= {
        *done.failed
    }
    assert tried("[promotion]\nint8.uint8 = 'int32'\n", only=["add"]).verdict == BREAKS


def test_products_and_searches_are_worked_out_in_the_promoted_dtype(tried):
    def in_float32(function):
        return lambda a, b, /, **options: function(a.astype("float32"), b.astype("float32"), **options)

    names = {name: in_float32(getattr(np, name)) for name in ("isin", "matmul", "searchsorted")}
    assert tried("[promotion]\nint32.float32 = 'float32'\n", only=names, **names).verdict == CONFORMS


def test_only_what_conforms_today_would_stop(tried):
    assert tried(SIGNED_ROOT).verdict == BREAKS
    for departure, names in {"sqrt/values": {"sqrt": np.cbrt}, "isin/present": {"isin": None}}.items():
        done = tried(SIGNED_ROOT + "[api.sqrt]\naccepts = ['real floating']\n", **names)
        assert done.verdict == CHANGES
        assert re.search(f"does not conform today, as it fails `{departure.partition('/')[0]}/", done.text)


def gaps_in(done):
    return done.text.partition("### Gaps that a library has anyway")[2]


def test_a_fault_in_every_dtype_is_shown_apart(tried):
    def taking_no_axes_for_all(x, /, *, axis=None, keepdims=False):
        return np.max(x, axis=None if axis == () else axis, keepdims=keepdims)

    done = tried(MAX_OF_BOOL, max=taking_no_axes_for_all)
    assert done.verdict == CONFORMS and "`max/no-axes`" in gaps_in(done)


@pytest.mark.parametrize(
    ("call", "names", "gap"),
    [
        (
            '.written("xp.__array_namespace_info__() and {call}")',
            {"__array_namespace_info__": None},
            "_info__",
        ),
        ("", {"flip": None}, "`flip`"),
        ("", {"flip": refusing(np.flip, "int8")}, "`flip/"),
    ],
)
def test_a_check_that_meets_a_gap_does_not_blame_the_proposal(tried, call, names, gap):
    checks = f"""
@check("flip", clauses=["mine"])
def test_mine(run):
    run.verify(Case(Call("flip", Array(np.arange(6, dtype="int8"))){call}, {{"mine": Holds("True")}}))
"""
    done = tried("[clauses.flip]\nmine = { topic = 'copy', says = 'It is so.' }\n", checks, **names)
    assert done.verdict == UNTESTED and gap in gaps_in(done)


def test_a_keyword_that_is_missing_today_is_not_held_against_a_new_default(tried):
    overlay = "[api.astype]\ndefaults.copy = 'False'\n"
    done = tried(overlay, astype=lambda x, dtype, /, *, copy=False: x.astype(dtype, copy=copy))
    assert done.verdict == UNTESTED and "`astype/signature`" in gaps_in(done)
    assert "astype/signature" in tried(overlay, isin=None).failed


def test_a_run_keeps_todays_levels_beside_what_is_new(tmp_path):
    done = suite(
        "numpy",
        f"--array-api-proposal={written(tmp_path, HEAD + MAX_OF_BOOL + EXP2)}",
        *("--array-api-function=max,exp2", "--array-api-profile=quick"),
        report=tmp_path / "report.json",
    )
    ids = "max/values", "max/in-bool", "exp2/values"
    found = [(done.results[name]["level"], done.results[name]["outcome"]) for name in ids]
    assert done.code == 0 and found == [("must", "passed"), *[("proposal", "passed")] * 2], done.output


def test_the_examples_of_data_alone_in_the_docs_run(tmp_path):
    page = (ROOT / "docs" / "proposals.md").read_text("utf-8")
    first, *others = re.findall(r"```toml\n(.*?)```", page, re.S)[1:]
    done = command("proposal", "try", written(tmp_path, first), "--module=numpy", "--profile=quick")
    assert done.code == 0 and row(done.output, "**Verdict**") == [CONFORMS]
    assert all(apply_proposals("2025.12", [written(tmp_path, HEAD + each)], ROOT).clauses for each in others)


def test_a_baseline_covers_a_proposed_dtype(tmp_path):
    proposal = written(tmp_path / "bool", HEAD + MAX_OF_BOOL)
    options = f"--array-api-proposal={proposal}", "--array-api-fail-on=proposal", "--array-api-profile=quick"
    options += "-k", "test_extreme"
    first = run(tmp_path, "max:wrong:bool", *options, functions="max")
    assert (first.code, first.failed) == (1, {"max/in-bool"}), first.output
    tool(tmp_path, "baseline", "report.json", "-o", "known.toml")
    options += ("--array-api-baseline=known.toml",)
    assert run(tmp_path, "max:wrong:bool", *options, functions="max").code == 0

    guard = 'id = "max/in-bool"\ndtypes = ["bool"]\noutcome = "crashed"\nrun = false\n'
    (tmp_path / "known.toml").write_text(f"format = 1\n[[known]]\n{guard}")
    guarded = run(tmp_path, "max:abort:bool", *options, functions="max")
    assert (guarded.code, guarded.results["max/in-bool"]["outcome"]) == (0, "crashed"), guarded.output
