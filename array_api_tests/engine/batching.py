"""Finds out which calls the jobs will make, and puts them in a few large graphs.

A graph costs as much as ten of its calls, which is more than most jobs make. So neighbouring APIs share
graphs. Who shares with whom depends on the version of the standard alone, and not on what is selected.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ..cases.calls import Program
from ..cases.tracing import Traced
from ..errors import LIBRARY_ERRORS
from ..results.model import Result
from ..spaces.factors import DRAWN, Point
from ..spaces.planner import affordable
from ..spec import Spec
from ..target.adapters.compilers import Compiler
from ..target.graphs import Graph
from .case import Case
from .check import Check, Job, jobs
from .context import Context
from .crash import AS_SHOWN, Crashed, Setting, Step
from .findings import Dtypes, Tally, blank_result
from .judge import Verdict
from .run import run_job
from .traceable import TracingJudge, is_about_names

_FAMILIES_TOGETHER, _MOST_CALLS = 6, 160


class Rehearsal(TracingJudge):
    """Notes a job's calls, and makes none."""

    def __init__(self, job: Job, context: Context, compiler: Compiler) -> None:
        super().__init__(job, context, compiler)
        self._planned: dict[Hashable, tuple[Traced, set[str]]] = {}  # each call with its clauses
        self._drawn: list[Traced] = []
        self.banned: set[Hashable] = set()  # the baseline says that some case of these calls crashes
        if job.subject != "programs":  # there a draw is a new call, and elsewhere only new values
            self.budget = replace(self.budget, examples=0)

    def judge_traced(
        self, case: Case, program: Traced, dtypes: Dtypes, point: Point | None
    ) -> Verdict | None:
        setting = Setting(
            list(self._expectations(case)), case.dtypes or dtypes, point.classes if point else AS_SHOWN
        )
        if not self.guard.admits(Step(self.job.name, program, self.context.place, setting)):
            self.banned.add(program.signature)
        if point and DRAWN in point.classes.values():
            self._drawn.append(program)
        else:
            self._planned.setdefault(program.signature, (program, set()))[1].update(setting.clauses)
        return None

    def chosen(self) -> list[Traced]:
        planned = list(self._planned.values())
        numbers = affordable([clauses for _, clauses in planned], self.budget, self.job.name)
        return [*(planned[number][0] for number in numbers), *self._drawn[::-1][: self.budget.drawn_calls]]

    def result(self, tally: Tally) -> Result:
        return blank_result(self.job.api, tally.clause, "skipped")


class Batch:
    """Calls that are to share a graph. It is compiled when the first of them is made."""

    def __init__(self, name: str, calls: Sequence[Traced], context: Context, compiler: Compiler) -> None:
        self._name, self._calls, self._compiler = name, calls, compiler
        self._target, self._place = context.target, context.place
        self._graphs: dict[Hashable, Graph] | None = None

    def graph_of(self, call: Traced, job: Job, context: Context) -> Graph:
        if self._graphs is None:
            self._graphs = self._compiled(list(self._screened(job, context)), self._name, job, context)
        if call.signature not in self._graphs:
            self._graphs[call.signature] = self._graph([call])
        return self._graphs[call.signature]

    def _graph(self, calls: Sequence[Traced]) -> Graph:
        return Graph(self._target, self._compiler, self._place, calls)

    def _screened(self, job: Job, context: Context) -> Iterator[Traced]:
        """The calls that neither raise nor crash when they are not compiled."""
        graph = self._graph(self._calls)
        for number, call in enumerate(self._calls if len(self._calls) > 1 else ()):
            with suppress(Crashed):
                context.before_call(Step(job.name, call, self._place, Setting(key=[self._name, str(number)])))
                if graph.passes_screen(number):
                    yield call

    def _compiled(
        self, calls: Sequence[Traced], name: str, job: Job, context: Context
    ) -> dict[Hashable, Graph]:
        """A call that raises or crashes is left out, to do that alone under its own clause."""
        if len(calls) < 2:
            return {}
        whole = Program.of_source(job.api.name, f"# a graph of {len(calls)} calls", {})
        step = Step(job.name, whole, self._place, Setting(key=[name]))
        with suppress(Crashed, *LIBRARY_ERRORS):
            context.before_call(step)
            while (culprit := (graph := self._graph(calls)).untraceable()) is not None:
                calls = [*calls[culprit + 1 :], *calls[:culprit]]  # those that were traced go last
                context.before_call(step)  # which is progress, and no hang
            return {call.signature: graph for call in calls}
        half = len(calls) // 2
        first = self._compiled(calls[:half], f"{name} 1", job, context)
        return first | self._compiled(calls[half:], f"{name} 2", job, context)


def groups(spec: Spec) -> dict[str, int]:
    """For each family of APIs, the number of the group that it shares graphs with."""
    families = sorted({api.family for api in spec.apis.values()})
    return {family: n // _FAMILIES_TOGETHER for n, family in enumerate(families)}


class Batches:
    """Those of one group of APIs at a time, which bounds the memory."""

    def __init__(self, context: Context, checks: Sequence[Check], compiler: Compiler) -> None:
        self._compiler = compiler
        self._jobs = sorted(jobs(context.spec, checks), key=lambda job: (job.family, job.api.name))
        self._numbers, self._number = groups(context.spec), -1
        self._planned: dict[tuple[str, str], dict[Hashable, Batch]] = {}

    def planned(self, job: Job, context: Context) -> dict[Hashable, Batch]:
        """The signatures that the job can afford, each with its batch."""
        if (number := self._numbers[job.family]) != self._number:
            self._planned.clear()
            if self._compiler.release:
                self._compiler.release()
            self._plan([each for each in self._jobs if self._numbers[each.family] == number], context)
            self._number = number
        return self._planned.get((job.module, job.name), {})

    def _plan(self, group: Sequence[Job], context: Context) -> None:
        rehearsals = [self._rehearsed(job, context) for job in group if not is_about_names(job)]
        chosen = {(each.job.module, each.job.name): each.chosen() for each in rehearsals}
        calls = {call.signature: call for each in chosen.values() for call in each}
        banned = [calls.pop(s) for each in rehearsals for s in each.banned if s in calls]
        # Every case of a graph pays for running all its calls, so the large ones are kept apart.
        large = [call for call in calls.values() if call.is_large]
        small = [call for call in calls.values() if not call.is_large]
        count = -(-len(small) // _MOST_CALLS)
        parts = [small[n * len(small) // count : (n + 1) * len(small) // count] for n in range(count)]
        batches: dict[Hashable, Batch] = {}
        for n, part in enumerate([*parts, large, *([call] for call in banned)]):
            batch = Batch(f"graph {n}", part, context, self._compiler)
            batches |= {call.signature: batch for call in part}
        for key, each in chosen.items():
            self._planned[key] = {call.signature: batches[call.signature] for call in each}

    def _rehearsed(self, job: Job, context: Context) -> Rehearsal:
        rehearsal = Rehearsal(job, context, self._compiler)
        with suppress(Exception):  # an error in a check is met again when its own job runs
            run_job(job, replace(context, judge_for=lambda *_: rehearsal), blames=False)
        return rehearsal
