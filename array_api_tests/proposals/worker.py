"""Tries a proposal on one library, in a process of its own: LIBRARY PROPOSAL VERSION PROFILE OUTPUT."""

import json
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..engine.check import built_in_checks, jobs
from ..engine.context import Context
from ..engine.running import run_job
from ..errors import UsageError, describe
from ..results.model import Result, combine
from ..results.report import write_atomically
from ..spaces.planner import PROFILES
from ..spec import IMPLICIT, Api, Spec, load_spec
from ..target import state
from ..target.library import Target
from ..target.loading import load_namespace
from ..workers import Library
from . import failing_today as gaps
from .folder import CHECKS, blame
from .overlay import Proposed, apply_proposals
from .status import LibraryResults, unmet

_PLAINEST = "flip"  # stands for any API of today, beside a new one that is like none


class _Watched(dict[str, Any]):
    """Facts that tell when one of them is read."""

    def __init__(self, facts: Mapping[str, Any], owner: str, tell: Callable[[tuple[str, str]], None]) -> None:
        super().__init__(facts)
        self._owner, self._tell = owner, tell

    def __getitem__(self, key: str) -> Any:
        self._tell((self._owner, key))
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


def _watching(spec: Spec, owners: Collection[str], tell: Callable[[tuple[str, str]], None]) -> Spec:
    apis = dict(spec.apis)
    for name in {owner.partition("/")[0] for owner in owners}:
        clauses = {
            key: replace(c, facts=_Watched(c.facts, c.id, tell)) for key, c in apis[name].clauses.items()
        }
        apis[name] = replace(apis[name], facts=_Watched(apis[name].facts, name, tell), clauses=clauses)
    return replace(spec, apis=apis)


class _Today:
    """The library under the version as it is. No job runs twice."""

    def __init__(self, context: Context) -> None:
        self._context = replace(context, spec=load_spec(context.spec.version))
        self._done: dict[str, list[Result]] = {}

    def results(self, ids: Collection[str]) -> Iterator[Result]:
        spec = self._context.spec
        for job in jobs(spec, built_in_checks(), {each.partition("/")[0] for each in ids} & {*spec.apis}):
            if any(clause.id in ids for clause in job.clauses):
                if (key := f"{job.module} {job.name}") not in self._done:
                    self._done[key] = run_job(job, self._context).results
                yield from (result for result in self._done[key] if result.id in ids)

    @cached_property
    def missing(self) -> list[str]:
        required = [api for api in self._context.spec.apis.values() if "present" in api.clauses]
        return [
            api.name for api in required if not (api.extension or api.needs or self._context.target.has(api))
        ]

    def departure(self, replaced: Collection[str], apis: Collection[str]) -> str:
        """A replaced clause that it fails, a name that it lacks, or a `must` of these APIs that it fails."""
        clauses = [clause for name in apis for clause in self._context.spec.apis[name].clauses.values()]
        for ids in (replaced, {clause.id for clause in clauses if clause.level == "must"}):
            if found := next((result.id for result in self.results(ids) if result.is_failure), None):
                return found
            if self.missing:
                return f"{self.missing[0]}/present"
        return ""

    def set_apart(self, result: Result, api: Api) -> Result:
        """Each step may run checks, so it is only taken while a failure is left."""
        for cause in self._causes(result, api):
            if not result.is_failure:
                break
            result = gaps.set_apart(result, cause())
        return result

    def _causes(self, result: Result, api: Api) -> Iterator[Callable[[], gaps.Attribution]]:
        name = result.clause_name
        yield lambda: gaps.lacks_a_name(self.missing)
        if "derived" in api.clauses[name].facts:
            return  # its own checks have compared it with today's dtypes
        if api.name in self._context.spec.apis:
            yield lambda: gaps.same_as_today(result, self.results([result.id]))
            kept = [clause.id for clause in api.clauses.values() if clause.level == "must"]
            yield lambda: gaps.same_error(lambda: self.results(kept))
        elif name in IMPLICIT:
            other = f"{api.like or _PLAINEST}/{name}"
            yield lambda: gaps.alike_in_other_dtypes(result, self.results([other]), other)


def trial_of(module: str, proposed: Proposed, target: Target, profile: str) -> LibraryResults:
    read: set[tuple[str, str]] = set()
    spec = _watching(proposed.spec, [owner for owner, _ in proposed.facts], read.add)
    context = Context(spec, target, target.default_device, PROFILES[profile])
    today, results = _Today(context), list[Result]()
    wanted = {clause.id for clause in proposed.clauses}
    for job in jobs(spec, [*proposed.checks, *built_in_checks()], {c.api for c in proposed.clauses}):
        if any(clause.id in wanted for clause in job.clauses):
            found = [today.set_apart(r, job.api) for r in run_job(job, context).results if r.id in wanted]
            # One counter-example settles a clause, and further checks of it can be slow.
            wanted -= {result.id for result in found if result.is_failure}
            results += found
    replaced = proposed.replaced
    trial = LibraryResults(
        module,
        target.namespace.version,
        proposed={result.id: result for result in combine(results)},
        today={result.id: result for result in combine(today.results({clause.id for clause in replaced}))},
        unread=[f"{owner}.{key}" for owner, key in sorted(proposed.facts - read)],
    )
    failing = unmet(proposed, trial, [clause for clause in proposed.testable if proposed.binds(clause)])
    if failing and not proposed.only_adds:
        apis = {*(clause.api for clause in replaced), *(result.function for result in failing)}
        required = {clause.id for clause in replaced if clause.level == "must"}
        trial.departure = today.departure(required, apis & {*load_spec(spec.version).apis})
    return trial


def attempt(library: Library, name_or_path: str, version: str, profile: str) -> dict[str, Any]:
    """The trial as JSON. In its place is "faulty", if a check itself is at fault."""
    module = library.module
    try:
        proposed = apply_proposals(version, [name_or_path], Path.cwd())
        with warnings.catch_warnings(action="ignore"), state.loading():
            target = Target(load_namespace(module), library.adapter)
            for name, path in library.names.items():
                target.find_elsewhere(name, path)
    except UsageError as error:
        return asdict(LibraryResults(module, trouble=f"cannot start: {error}"))
    try:
        return asdict(trial_of(module, proposed, target, profile))
    except UsageError as error:
        return asdict(LibraryResults(module, trouble=f"cannot be tried: {error}"))
    except Exception as error:
        own = proposed.proposals[0].folder / CHECKS
        if own.is_file():
            return {"faulty": blame(error, own)}
        facts = ", ".join(f"{owner}.{key}" for owner, key in sorted(proposed.facts)) or "the proposal"
        remedy = f"Write a formula that has finite values, or a clause with a check in {CHECKS}."
        return {"faulty": f"{describe(error)}. The built-in checks have no answer under {facts}. {remedy}"}


if __name__ == "__main__":
    library, *arguments, output = sys.argv[1:]
    write_atomically(Path(output), json.dumps(attempt(Library.from_json(library), *arguments)))
