"""All the mutants of a version."""

from array_api_tests.spec import load_spec, releases

from .mutants import mutants_of
from .prose import prose_mutants_of
from .score import MIRRORED, SCALARS


def special_cases(version):
    """The two clauses that gather other rules' members are met by the mutants of those.

    The reference library's reductions have the dtypes of the latest release, so earlier ones get only rules.
    """
    return [
        clause
        for api in load_spec(version).apis.values()
        for clause in api.clauses.values()
        if clause.topic == "special-cases"
        and "untestable" not in clause.facts
        and clause.name not in (MIRRORED, SCALARS)
        and ("rule" in clause.facts or version >= releases()[-1])
    ]


def mutants_for(version, clause):
    return (mutants_of if "rule" in clause.facts else prose_mutants_of)(version, clause)


def is_as_in_the_latest(version, clause):
    api = load_spec(releases()[-1]).apis.get(clause.api)
    latest = api and api.clauses.get(clause.name)
    return version != releases()[-1] and bool(latest) and latest.facts == clause.facts
