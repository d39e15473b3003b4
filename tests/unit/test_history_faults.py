from collections import Counter
from contextlib import ExitStack

import pytest

from faults import reference
from faults.catalogue import collection

FAULTS = collection("stateful")
each_fault = pytest.mark.parametrize("fault", FAULTS.values(), ids=list(FAULTS))


def test_the_families_are_even():
    first = dict.fromkeys(("history_stateful", "copies_stateful", "transfer_stateful"), 18)
    second = {f"{family}_2": 14 for family in first}
    assert Counter(fault.subject for fault in FAULTS.values()) == first | second


@each_fault
def test_the_witness_passes_on_the_sound_library(fault):
    fault.witness(reference)


@each_fault
def test_the_witness_fails_with_the_fault(fault):
    plants = fault.plants()
    apis = [plant.api for plant in plants]
    assert fault.api in apis
    assert len(set(apis)) == len(apis)
    with ExitStack() as stack:
        for plant in plants:
            stack.enter_context(reference.planted(plant))
        with pytest.raises((AssertionError, BufferError, RuntimeError, TypeError, ValueError)):
            fault.witness(reference)
