"""Every special case can fail. This is a sample of `python -m benchmarks.special_mutants`."""

import random

import numpy as np
import pytest

from array_api_tests.checks.elementwise_cases import LONG
from array_api_tests.inputs.special_operands import special_operands
from array_api_tests.spec import load_spec, releases
from faults.catalogue import Plant
from faults.mutants.special.catalogue import mutants_for, special_cases
from faults.mutants.special.freedoms import freedom
from faults.mutants.special.score import SURVIVED, WRONGLY_FAILED, own_clause, verdict
from faults.reference import planted
from faults.scoring import results_of

from ..harness import suite

LATEST = releases()[-1]
# Each of these once let a fault pass.
MENDED = [
    "negative/complex-zero-parts",
    "__neg__/complex-zero-parts",
    "tanh/complex-plus-inf-and-positive-finite",
    "tan/as-tanh-complex-plus-inf-and-positive-finite",
    "add/complex-parts",
    "equal/complex-remaining",
    "pow/complex-branch-cut",
    "pow/large-and-plus-inf",
    "hypot/no-underflow",
    "copysign/number-and-minus-nan",
    "clip/x-nan",
    "sum/as-successive-operations",
    "cumulative_sum/as-successive-operations",
    "linalg.trace/as-addition",
]
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def misjudged(mutants):
    return [f"{found}: {each}" for each in mutants if (found := verdict(each)) in (SURVIVED, WRONGLY_FAILED)]


def test_a_mutant_of_a_special_case_fails():
    choose, clauses = random.Random(0).choice, random.Random(0).sample(special_cases(LATEST), 120)
    mutants = [choose([m for m in mutants_for(LATEST, clause) if not freedom(m)]) for clause in clauses]
    assert not misjudged(mutants)


@pytest.mark.parametrize("name", MENDED)
def test_each_sign_is_judged_as_the_text_has_it(name):
    api, _, clause = name.partition("/")
    mutants = mutants_for(LATEST, load_spec(LATEST).apis[api].clauses[clause])
    signs = [each for each in mutants if each.spoil.change == "sign"] or mutants
    assert not misjudged(random.Random(0).sample(signs, min(len(signs), 24)))


@pytest.mark.parametrize("clause", random.Random(0).sample(special_cases(LATEST), 8), ids=lambda c: c.id)
def test_what_the_benchmark_counts_is_reported(clause):
    """The benchmark stops a run at its first finding. This one runs to its end."""
    mutant = next(each for each in mutants_for(LATEST, clause) if verdict(each) == "fails its own clause")
    with planted(mutant.plant()):
        assert results_of([clause.api], clause=own_clause(mutant))[clause.id].is_failure


def test_negative_as_a_difference_from_zero(tmp_path):
    (tmp_path / "subtracting.py").write_text(
        "import numpy\nfrom numpy import *\nfrom numpy import __array_namespace_info__\n"
        "def negative(x, /):\n    return 0 - x if x.dtype.kind == 'c' else numpy.negative(x)\n"
    )
    done = suite("subtracting", "--array-api-function=negative", report=tmp_path / "r.json", cwd=tmp_path)
    assert done.failed == {"negative/complex-zero-parts"}


def test_negative_must_negate_the_part_that_is_not_zero():
    with planted(Plant("negative", lambda real, x: np.where((x.real == 0) & (x.imag != 0), x, real(x)))):
        assert results_of(["negative"], clause="values")["negative/values"].is_failure


@pytest.mark.parametrize(
    ("dtype", "count"), [("complex64", 1), ("complex64", 2), ("float32", 2), ("float32", 3)]
)
def test_all_special_operands_fit_in_a_long_array(dtype, count):
    assert len(special_operands(dtype, count)[0]) <= LONG
