"""Each fault that is modelled on a reported bug shows in its witness, which the sound library passes."""

import pytest

from faults import reference
from faults.catalogue import collection

FAULTS = collection("reported") | collection("held-out")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("fault", FAULTS.values(), ids=list(FAULTS))
def test_the_witness_fails_only_with_the_fault(fault):
    fault.witness(reference)
    with reference.planted(fault.plants()[0]), pytest.raises(Exception):  # noqa: B017 - each has its own
        fault.witness(reference)
