"""The autodiff checks that no real library fails, shown to fail on a broken one."""

import pytest

from .harness import python, suite


@pytest.mark.parametrize(
    ("fault", "failing"),
    [
        ("detaches", "astype/gradient-flows"),
        ("tangent-not-cast", "astype/tangent-dtype"),
        ("only-after-arithmetic", "astype/chain-dtypes"),
    ],
)
def test_broken_derivatives_of_astype(tmp_path, fault, failing):
    chosen = ["--array-api-function=astype", "--array-api-topic=autodiff"]
    broken = {"GRADIENT_FAULT": fault}
    done = suite("tests.libraries.broken_gradients", *chosen, report=tmp_path / "report.json", env=broken)
    assert failing in done.failed
    script = done.results[failing]["failures"][0]["repro"]
    assert python("-c", script, env=broken).code != 0
    assert python("-c", script).code == 0
