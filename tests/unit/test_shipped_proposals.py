"""Each shipped proposal passes on a library that adopts it, and fails on one that does not."""

import re

import pytest

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.running import run_job
from array_api_tests.proposals import apply_proposals
from array_api_tests.proposals.folder import read_proposal, shipped_names
from array_api_tests.results.model import combine
from array_api_tests.spec import load_spec, releases, versions
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from faults.scoring import REFERENCE

from ..harness import ROOT, command, reproduces

ADOPTING = "tests.libraries.adopting"


def results_under(name, module, whole=False):
    """With `whole`, today's checks of the APIs that the proposal touches run too."""
    proposed = apply_proposals(releases()[-1], [name], ROOT)
    target = Target(load_namespace(module))
    context = Context(proposed.spec, target, target.default_device)
    found = jobs(proposed.spec, [*built_in_checks(), *proposed.checks], {c.api for c in proposed.clauses})
    chosen = [job for job in found if whole or any(clause.level == "proposal" for clause in job.declared)]
    return combine(result for job in chosen for result in run_job(job, context).results)


def test_there_are_six_and_each_fits_every_version():
    assert len(shipped_names()) == 6
    for name in shipped_names():
        for version in versions():
            proposed = apply_proposals(version, [name], ROOT)
            assert proposed.clauses and proposed.checks
            assert all(
                re.search(r"github.com/data-apis/array-api/\w+/\d+$", c.link) for c in proposed.clauses
            )


@pytest.mark.parametrize("name", [name for name in shipped_names() if name != "cpu-device-string"])
def test_a_library_that_adopts_it_passes_and_fails_no_must(name):
    module = REFERENCE if name == "top-k" else f"{ADOPTING}:{name.replace('-', '_')}"
    results = results_under(name, module, whole=True)
    assert {result.outcome for result in results if result.level == "proposal"} == {"passed"}
    assert [result.id for result in results if result.is_failure and result.level == "must"] == []


@pytest.mark.parametrize(
    ("name", "module", "failing"),
    [
        ("astype-tristate-copy", REFERENCE, {"never-copy"}),
        ("astype-default-no-copy", REFERENCE, {"signature", "default-no-copy"}),
        ("astype-dtype-kind", REFERENCE, {"kind-kept", "kind-exact"}),  # which block the third
        ("full-array-fill", f"{ADOPTING}:full_through_a_scalar", {"array-fill-dtype"}),
        ("full-array-fill", "array_api_strict", {"array-fill"}),
        ("top-k", f"{ADOPTING}:without_top_k", {"present"}),
        ("top-k", f"{ADOPTING}:top_k", {"flattened", "empty"}),
    ],
)
def test_a_library_that_does_not_adopt_it_fails(name, module, failing):
    pytest.importorskip(module.partition(":")[0])
    failed = [result for result in results_under(name, module) if result.is_failure]
    assert {result.id.partition("/")[2] for result in failed} == failing
    assert all(result.level == "proposal" and reproduces(result.failures[0].repro) for result in failed)


def test_top_k_says_what_the_draft_says_and_keeps_its_released_ids():
    ours, draft = apply_proposals(releases()[-1], ["top-k"], ROOT).spec.apis["top_k"], load_spec("draft")
    assert ours.facts == draft.apis["top_k"].facts
    assert {name: clause.facts for name, clause in ours.clauses.items()} == {
        name: clause.facts for name, clause in draft.apis["top_k"].clauses.items()
    }
    assert set(read_proposal(ROOT / "tests/released/proposal").clauses["top_k"]) <= set(ours.clauses)


def test_cpu_device_string_with_and_without_a_change_of_namespace():
    modules = [f"--module={ADOPTING}:{name}" for name in ("cpu_device_string", "cpu_as_numpy", "cpu_refused")]
    done = command("proposal", "try", "cpu-device-string", *modules)
    assert done.code == 0, done.output
    conforms, changes = "**already conforms**", "**would have to change**"
    assert f"| **Verdict** | {conforms} | {conforms} | {changes} |" in done.output
    assert f"may not change** | {conforms} | {changes} | {changes} |" in done.output
