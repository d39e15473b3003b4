"""Where one library stands towards a proposal."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from ..results.model import Result
from ..spec import Clause, load_spec
from ..spec.model import BARE
from .failing_today import gaps_of
from .new_dtypes import UNANSWERED
from .overlay import Proposed
from .own_checks import HANDED_OVER

CONFORMS, CHANGES, BREAKS = "already conforms", "would have to change", "would stop conforming"
RENAMED, UNTESTED, NOTHING = "conforms under another name", "not tested", "nothing to judge"


@dataclass
class LibraryResults:
    module: str
    version: str = ""
    trouble: str = ""  # why there are no results
    proposed: dict[str, Result] = field(default_factory=dict)
    today: dict[str, Result] = field(default_factory=dict)  # of the clauses that the proposal replaces
    unread: list[str] = field(default_factory=list)  # the changed facts that no check asked for
    departure: str = ""  # a requirement of today that it fails, if that decides the verdict
    label: str = ""
    names: dict[str, str] = field(default_factory=dict)  # by API, what was tried in its place


def binding(proposed: Proposed, variant: str = "") -> list[Clause]:
    """The clauses that decide a verdict."""
    chosen = [clause for clause in proposed.testable if clause.facts.get("variant", "") in ("", variant)]
    return [clause for clause in chosen if proposed.binds(clause)]


def unmet(proposed: Proposed, trial: LibraryResults, clauses: Collection[Clause]) -> list[Result]:
    """What fails because of the proposal. Failures come first."""
    today = load_spec(proposed.spec.version).apis

    def lacks_a_new_keyword(result: Result) -> bool:
        api = today.get(result.function)
        return bool(result.keyword) and not (api and result.keyword in api.parameters)

    results = [trial.proposed[clause.id] for clause in clauses if clause.id in trial.proposed]
    return [*(result for result in results if result.is_failure), *filter(lacks_a_new_keyword, results)]


def doubts(
    proposed: Proposed, trial: LibraryResults, clauses: Collection[Clause]
) -> Iterator[tuple[str, str]]:
    """Why a library that fails nothing is not known to conform: an id or a fact, and what became of it."""
    yield from (
        (note.about, "is not judged in full, as noted above") for note in proposed.notes if note.is_open
    )
    yield from ((fact, "changes, but no check depends on it") for fact in trial.unread)
    for group in _groups(proposed, clauses):
        results = [trial.proposed[clause.id] for clause in group if clause.id in trial.proposed]
        if unanswered := next((result for result in results if UNANSWERED in result.details), None):
            yield unanswered.id, f"is not judged in full: {unanswered.details[UNANSWERED]}"
        elif len(results) == 1 and (values := f"{results[0].function}/values") in gaps_of(results[0]):
            yield results[0].id, f"is not judged in full: {values} fails today too"
        elif not any(result.outcome == "passed" for result in results):
            first = min(results, key=lambda result: result.outcome, default=None)
            yield (first.id, f"is {first.outcome}: {first.reason}") if first else (group[0].id, "did not run")


def _groups(proposed: Proposed, clauses: Collection[Clause]) -> Iterable[list[Clause]]:
    """Of each, one clause must be seen to hold: a written one, or any that come with one API or new dtype."""
    named = {name for proposal in proposed.proposals for name in proposal.apis}
    self_checked = {clause.api for clause in clauses if clause.untestable == HANDED_OVER}
    groups: dict[tuple[str, str], list[Clause]] = {}
    for clause in clauses:
        is_formula = clause.name == "values" and "reduces" in proposed.spec.apis[clause.api].facts
        if clause.id in proposed.written or clause.name == "present" or is_formula:
            groups[clause.api, clause.name] = [clause]
        elif "derived" in clause.facts and clause.api not in self_checked:
            groups.setdefault((clause.api * (clause.api in named), clause.name), []).append(clause)
        elif "derived" not in clause.facts and clause.name not in BARE:
            groups.setdefault((clause.api, ""), []).append(clause)
    return groups.values()


def verdict(proposed: Proposed, trial: LibraryResults, clauses: Collection[Clause]) -> str:
    """Where the library stands if these of the proposal's clauses are adopted."""
    if trial.trouble:
        return UNTESTED
    if not clauses:
        return NOTHING
    if unmet(proposed, trial, clauses):
        return CHANGES if proposed.only_adds or trial.departure else BREAKS
    if any(doubts(proposed, trial, clauses)):
        return UNTESTED
    return RENAMED if trial.names else CONFORMS


def gaps(proposed: Proposed, trial: LibraryResults) -> dict[str, list[str]]:
    """What the library lacks or fails without the proposal, each with the clauses that it hides."""
    today = load_spec(proposed.spec.version).apis
    failing = {result.id for result in trial.proposed.values() if result.is_failure}
    found: dict[str, list[str]] = {}
    for result in trial.proposed.values():
        for gap in dict.fromkeys(gaps_of(result)):
            api, _, clause = gap.partition("/")
            if (
                api in today
                and (not clause or clause in today[api].clauses)
                and gap not in failing - {result.id}
            ):
                found.setdefault(gap, []).append(result.id)
    return dict(sorted(found.items()))
