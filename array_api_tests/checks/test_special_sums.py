"""Sums of every three terms from the classes that the special cases of addition name."""

import math
from itertools import accumulate, product

import numpy as np

from ..api import AllOf, Array, Call, Case, Equals, Run, check, dt, dtypes, over
from ..inputs.data import complex_from
from ..oracle.answers import sign_bits

# No order of work changes such a sum.
_TERMS = [*product((1.0, -1.0, 0.0, -0.0, math.inf, -math.inf, math.nan), repeat=3)]


@check(["cumulative_sum", "linalg.trace", "sum"], clauses=["as-addition", "as-successive-operations"])
@over(dtype=dtypes("floating"))
def test_sums_of_special_terms(run: Run, dtype: str) -> Case:
    terms, sums = np.array(_TERMS), np.array([[*accumulate(row)] for row in _TERMS])
    # A sum may start from +0, and then never gives -0. But where +0 is due, no order gives -0.
    is_open = (sums == 0) & sign_bits(sums)
    if dt.is_complex(dtype):
        terms, sums = (complex_from(x, x[::-1], dtype) for x in (terms, sums))
        is_open = is_open | is_open[::-1]
    terms, sums = terms.astype(dtype), sums.astype(dtype)
    if run.api.name != "cumulative_sum":
        sums, is_open = sums[:, -1], is_open[:, -1]
    expect = AllOf(Equals(sums, signed_zeros=False), Equals(sums, where=~is_open))
    if run.api.name != "linalg.trace":
        return Case(Call(run.api.name, Array(terms), axis=1), {"as-successive-operations": expect})
    matrices = np.ones((len(terms), 3, 3), dtype)
    matrices[:, range(3), range(3)] = terms
    return Case(Call(run.api.name, Array(matrices)), {"as-addition": expect})
