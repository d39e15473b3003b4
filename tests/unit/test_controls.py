"""The control that runs a failing program without its compiler."""

from types import SimpleNamespace

import pytest

from array_api_tests.engine import controls


@pytest.mark.parametrize("tries_left", [1, 0, -1])
@pytest.mark.parametrize(("fails_eagerly", "shown"), [(True, "whole"), (False, "smaller")])
def test_a_smaller_program_counts_only_if_it_needs_the_compiler(
    monkeypatch, tries_left, fails_eagerly, shown
):
    monkeypatch.setattr(controls, "_TRIES_IN_A_JOB", tries_left)
    monkeypatch.setattr(controls, "smaller_cases", lambda failing: ["smaller"] if failing == "whole" else [])
    control = controls.WithoutCompiler(SimpleNamespace(job=SimpleNamespace(subject="programs")), None)
    control._call_of = lambda case: case
    control._again = lambda finding, call, case: case
    control._fails_eagerly = lambda finding: fails_eagerly
    assert control._smallest("whole") == shown
