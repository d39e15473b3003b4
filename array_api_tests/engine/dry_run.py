"""Finds out in a dry run which calls the jobs of compiled mode will make, and shares them out among graphs.

A graph costs as much as ten of its calls, which is more than most jobs make. So neighbouring APIs share
graphs. Who shares with whom depends on the version of the standard alone, and not on what is selected.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace

from ..programs.program import CompiledCall, Program
from ..spaces.factors import DRAWN
from ..spaces.planner import affordable
from ..spec.model import Spec
from ..target.adapters.compilers import Compiler
from .batching import Batch, in_parts
from .check import Check, Job, jobs
from .compiling import CompilingExecutor
from .context import Context
from .crashes import PendingCall, Purpose
from .executor import Executor
from .running import run_job

_FAMILIES_TOGETHER, _MOST_CALLS, _MANY_DRAWN = 6, 160, 16


def in_compiled_mode(context: Context, checks: Sequence[Check], compiler: Compiler) -> Context:
    return replace(context, executor_for=_Schedule(context.spec, checks, compiler).executor_for)


def groups(spec: Spec) -> dict[str, int]:
    """For each family of APIs, the number of the group that it shares graphs with."""
    families = sorted({api.family for api in spec.apis.values()})
    return {family: n // _FAMILIES_TOGETHER for n, family in enumerate(families)}


def _is_about_names(job: Job) -> bool:
    """Presence and signatures are the same in either mode, and other clauses are blocked by them."""
    return all(clause.topic == "signature" for clause in job.declared)


class _DryRun(CompilingExecutor):
    """Notes a job's calls, and makes none."""

    def __init__(self, job: Job, context: Context, compiler: Compiler) -> None:
        super().__init__(job, context, compiler, {})
        self._planned: dict[Hashable, tuple[CompiledCall, set[str]]] = {}  # each call with its clauses
        self._drawn: dict[Hashable, CompiledCall] = {}
        self.withheld: set[Hashable] = set()  # the baseline says that some case of these calls crashes
        if job.subject != "programs":  # there a draw is a new call, and elsewhere only new values
            self.budget = replace(self.budget, examples=0)

    def prepared(self, program: Program, purpose: Purpose) -> None:
        call = self.compiled_call(program)
        if not self.guard.admits(PendingCall(self.job.name, call.program, self.context.device, purpose)):
            self.withheld.add(call.signature)
        if DRAWN in purpose.classes.values():
            if call.signature not in self._planned and len(self._drawn) < self.budget.drawn_calls:
                self._drawn.setdefault(call.signature, call)
        else:
            self._planned.setdefault(call.signature, (call, set()))[1].update(purpose.clauses)

    def chosen(self) -> list[CompiledCall]:
        planned = list(self._planned.values())
        numbers = affordable([clauses for _, clauses in planned], self.budget, self.job.name)
        return [*(planned[number][0] for number in numbers), *self._drawn.values()]

    def kept_apart(self) -> list[CompiledCall]:
        """Drawn programs are large and the likeliest to crash, so where they can they keep to themselves."""
        if len(self._drawn) >= _MANY_DRAWN:
            return self.chosen()
        return [*self._drawn.values()] if self.compiler.budget_share.together == 1 else []


class _Schedule:
    """The batches of one group of APIs at a time, which bounds the memory."""

    def __init__(self, spec: Spec, checks: Sequence[Check], compiler: Compiler) -> None:
        self._compiler = compiler
        self._jobs = sorted(jobs(spec, checks), key=lambda job: (job.family, job.api.name))
        self._numbers, self._number = groups(spec), -1
        self._batches: dict[tuple[str, str], dict[Hashable, Batch]] = {}  # by job, then by signature

    def executor_for(self, job: Job, context: Context) -> Executor:
        if _is_about_names(job):
            return Executor(job, context)
        if (number := self._numbers[job.family]) != self._number:
            self._batches.clear()
            if self._compiler.release:
                self._compiler.release()
            self._plan([each for each in self._jobs if self._numbers[each.family] == number], context)
            self._number = number
        return CompilingExecutor(job, context, self._compiler, self._batches.get((job.module, job.name), {}))

    def _plan(self, group: Sequence[Job], context: Context) -> None:
        runs = [self._dry_run(job, context) for job in group if not _is_about_names(job)]
        chosen = {(each.job.module, each.job.name): each.chosen() for each in runs}
        calls = {call.signature: call for each in chosen.values() for call in each}
        withheld = [calls.pop(s) for each in runs for s in each.withheld if s in calls]
        # Every case of a graph pays for running all its calls, so the large ones are kept apart.
        large = [call for call in calls.values() if call.is_large]
        apart = {call.signature for each in runs for call in each.kept_apart()}
        drawn = [call for call in calls.values() if call.signature in apart and not call.is_large]
        small = [call for call in calls.values() if call.signature not in apart and not call.is_large]
        parts = [*in_parts(small, _MOST_CALLS), *in_parts(drawn, self._compiler.budget_share.together)]
        batches: dict[Hashable, Batch] = {}
        for n, part in enumerate([*parts, large, *([call] for call in withheld)]):
            batch = Batch(f"graph {n}", part, context, self._compiler)
            batches |= {call.signature: batch for call in part}
        for key, each in chosen.items():
            self._batches[key] = {call.signature: batches[call.signature] for call in each}

    def _dry_run(self, job: Job, context: Context) -> _DryRun:
        dry_run = _DryRun(job, context, self._compiler)
        with suppress(Exception):  # an error in a check is met again when its own job runs
            run_job(job, replace(context, executor_for=lambda *_: dry_run), consults_others=False)
        return dry_run
