"""Arrays with a past: who is blamed, how short the script is, and that other memory models are free."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.interpreter import Interpreter
from array_api_tests.spaces import steps
from array_api_tests.spaces.planner import PROFILES
from array_api_tests.spec import load_spec, releases
from array_api_tests.spec.model import SEQUENCED
from faults.catalogue import plants
from faults.reference import planted
from faults.scoring import context_of, results_of

from ..harness import reproduces
from ..libraries.semantics import VARIANTS

SAMPLE = ["astype", "from_dlpack", "to_device", "sort", "__iadd__", "unstack", "eye"]


def failures(name):
    plant = plants()[name]
    with planted(plant):
        return results_of([plant.api], clause=plant.clause)[f"{plant.api}/{plant.clause}"].failures


def test_a_drawn_sequence_shrinks_to_the_steps_that_matter():
    [failure] = failures("astype:does_not_copy_a_copy")
    assert failure.when == {"call": ["in a drawn sequence"]}
    called = next(line for line in failure.message.splitlines() if line.startswith("called:"))
    assert called.count("xp.astype(") == 2
    assert called.count(";") <= 3  # two casts, a write, and the name of the result


def test_the_condition_names_the_sequence():
    sequences = {
        name for each in failures("cumulative_sum:remembers_its_answer") for name in each.when["sequence"]
    }
    assert "input assigned" in sequences and "after another dtype" not in sequences


def test_every_clause_of_a_sequence_has_a_job():
    spec = load_spec(releases()[-1])
    judged = {clause.id for job in jobs(spec, built_in_checks()) for clause in job.clauses}
    assert not {clause.id for clause in spec.clauses() if clause.name in SEQUENCED} - judged


@pytest.mark.parametrize("variant", VARIANTS)
def test_another_memory_model_fails_no_must(variant):
    with VARIANTS[variant]():
        results = results_of(SAMPLE, profile=PROFILES["quick"].with_examples(30)).values()
    assert not [f.message for result in results if result.level == "must" for f in result.failures]
    assert {result.function for result in results if result.outcome == "passed"} >= {"astype", "sort", "eye"}


def test_a_fault_in_a_sequence_is_shown_on_one_element():
    def keeps_its_result(real, x):
        x.kept = vars(x).get("kept", real(x))
        return x.kept

    with planted(SimpleNamespace(api="negative", function=keeps_its_result, raw=True, replaces=False)):
        found = results_of(["negative"], clause="values")["negative/result-independent"].failures
        assert found and all("shape (1,))" in each.message and reproduces(each.repro) for each in found)


def written_through_a_slice_of(modelled, done, write):
    """NumPy's failure, if any, when a step takes a broadcast array and a row of its result is written."""
    context = context_of("numpy")
    interpreter = Interpreter(context.target, context.device, context.spec, lambda *_: None, "")
    vector, matrix = np.ones(2), np.ones((2, 2))
    choices = [*steps.views(matrix), *steps.functions(matrix), steps.copying("asarray", {})]
    script = [
        next(step for step in steps.views(vector) if step.api == "broadcast_to"),
        replace(next(step for step in choices if step.source == modelled), source=done),
        next(step for step in choices if step.source == "{0}[1:, ...]"),
    ]
    assert interpreter.take(replace(steps.new("float64", (2,), "plain", 0), makes="a0"))
    for n, step in enumerate(script):
        assert interpreter.take(replace(step, operands=(f"a{n}",), makes=f"a{n + 1}"))
    assert interpreter.take(replace(next(steps.assignments(matrix, 82)), source=write, operands=("a3",)))
    return interpreter.compare()


@pytest.mark.parametrize(
    ("modelled", "done"),
    [("{0} * 1", "{0} * 1"), ("xp.concat([{0}])", "xp.concat([{0}])"), ("xp.asarray({0})", "{0}.copy()")],
)
def test_one_step_may_copy_a_broadcast_array_while_the_next_gives_a_view(modelled, done):
    assert written_through_a_slice_of(modelled, done, "{0}[...] = 82") is None
    assert written_through_a_slice_of(modelled, done, "{0}[...] = 82; a2[0, 0] = 82").api == "__setitem__"
