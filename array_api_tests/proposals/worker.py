"""Tries a proposal on one library, in a process of its own: MODULE PROPOSAL VERSION PROFILE OUTPUT."""

import json
import sys
import warnings
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..engine.check import Check, built_in_checks, jobs
from ..engine.context import Context
from ..engine.run import run_job
from ..errors import UsageError, describe
from ..results.model import Result, combine
from ..spaces.planner import PROFILES
from ..spec import Clause, load_spec
from ..target.library import Target
from ..target.loading import load_namespace
from .folder import CHECKS, blame
from .overlay import apply_proposals


def _results(context: Context, checks: Iterable[Check], clauses: list[Clause]) -> list[dict[str, Any]]:
    wanted = {clause.id for clause in clauses}
    results: list[Result] = []
    for job in jobs(context.spec, checks, {clause.api for clause in clauses}):
        if any(clause.id in wanted for clause in job.clauses):
            results += [result for result in run_job(job, context).results if result.id in wanted]
            # One counter-example settles a clause, and further checks of it can be slow.
            wanted -= {result.id for result in results if result.is_failure}
    return [asdict(result) for result in combine(results)]


def attempt(module: str, name_or_path: str, version: str, profile: str) -> dict[str, Any]:
    """The answer has "trouble" if the library cannot start, and "faulty" if a check itself is at fault."""
    try:
        proposed = apply_proposals(version, [name_or_path], Path.cwd())
        with warnings.catch_warnings(action="ignore"):
            target = Target(load_namespace(module))
    except UsageError as error:
        return {"trouble": f"cannot start: {error}"}
    context = Context(proposed.spec, target, target.default_place, PROFILES[profile])
    try:
        results = _results(context, [*proposed.checks, *built_in_checks()], proposed.clauses)
    except Exception as error:
        own = proposed.proposals[0].folder / CHECKS
        return {"faulty": blame(error, own) if proposed.checks else describe(error)}
    today = _results(replace(context, spec=load_spec(version)), built_in_checks(), proposed.replaced)
    return {"version": target.namespace.version, "proposed": results, "today": today}


if __name__ == "__main__":
    *arguments, output = sys.argv[1:]
    Path(output).write_text(json.dumps(attempt(*arguments)), encoding="utf-8")
