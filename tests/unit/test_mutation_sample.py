"""A seeded sample of the mutation benchmark."""

import random

import pytest

from faults.scoring import SPEC, all_mutants, is_caught

CALLABLE = [
    name
    for name, api in SPEC.apis.items()
    if api.kind in ("function", "method") and api.chapter not in ("inspection", "array-object", "data-types")
]


@pytest.mark.parametrize("api", ["astype", *random.Random(0).sample(CALLABLE, 29)])
def test_mutants_are_caught_under_their_own_api(api):
    mutants = random.Random(0).sample(all_mutants(api), 5)
    assert [str(mutant) for mutant in mutants if not is_caught(mutant)] == []
