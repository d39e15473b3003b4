import pytest

from array_api_tests.engine.check import built_in_checks
from array_api_tests.engine.coverage import coverage_of
from array_api_tests.spec import IMPLICIT, LEVELS, TOPICS, load_spec, versions
from array_api_tests.spec.extra import conventions

from ..harness import command


@pytest.mark.parametrize("version", versions())
def test_every_clause_is_enforced_or_says_why_not(version):
    assert [entry.clause.id for entry in coverage_of(load_spec(version)) if entry.status == "uncovered"] == []


@pytest.mark.parametrize("version", versions())
def test_no_api_has_only_its_signature_checked(version):
    spec = load_spec(version)
    judged = {
        entry.clause.api
        for entry in coverage_of(spec)
        if entry.status == "enforced"
        and entry.clause.level != "convention"
        and entry.clause.name not in ("present", "signature", *IMPLICIT)
    }
    assert sorted(set(spec.apis) - judged) == []


@pytest.mark.parametrize("version", versions())
def test_clauses_are_well_formed(version):
    for clause in load_spec(version).clauses():
        assert clause.topic in TOPICS and clause.level in LEVELS, clause.id
        assert clause.says and clause.link.startswith("https://"), clause.id


def test_every_clause_that_a_check_names_exists():
    names = {clause.name for version in versions() for clause in load_spec(version).clauses()}
    names |= conventions().keys()
    for check in built_in_checks():
        assert callable(check.clauses) or check.clauses <= names, check.name


def test_coverage_command():
    done = command("coverage", "2022.12", "--function", "astype")
    assert done.code == 0
    rows = {
        line.split()[0]: line.split()[1:] for line in done.output.splitlines() if line.startswith("astype/")
    }
    assert rows["astype/no-op-identity"][:2] == ["must", "enforced"]
    assert rows["astype/non-finite-to-integer"][1] == "untestable"
    assert "astype/device" not in rows
    assert command("coverage", "2019.01").code == 4
