"""Judges cases through the library's compiler, and tells which failures only that brings about."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import islice

from ..cases.calls import Call, Program
from ..cases.tracing import Traced
from ..errors import Blocked, Inapplicable, plain
from ..results.kinds import ONLY_COMPILED, When, is_within
from ..results.model import Result
from ..spaces.factors import Point
from ..target.adapters.compilers import Compiler
from ..target.graphs import CompiledOutcome, Graph
from ..target.library import Place
from ..target.outcome import Inputs, Outcome
from .batching import Batch, Batches
from .case import Case
from .check import Check, Job
from .context import Context
from .crash import Crashed, Setting, Step, as_condition
from .expectations import Expectation, Fault
from .findings import Dtypes, Finding, Tally
from .judge import Judge, Unaffordable, Verdict
from .traceable import TracingJudge, is_about_names


def in_compiled_mode(context: Context, checks: Sequence[Check], compiler: Compiler) -> Context:
    batches = Batches(context, checks, compiler)

    def judge_for(job: Job, context: Context) -> Judge:
        return Judge(job, context) if is_about_names(job) else CompilingJudge(job, context, compiler, batches)

    return replace(context, judge_for=judge_for)


class CompilingJudge(TracingJudge):
    """It makes the calls that were planned, and those that the explainer announces.

    A failure that the eager call has too is explained with eager calls, which count for nothing else.
    """

    def __init__(self, job: Job, context: Context, compiler: Compiler, batches: Batches) -> None:
        super().__init__(job, context, compiler)
        self._eager = Judge(job, context)
        self._eager.notes_traits = False
        self._batches: dict[object, Batch | None] = dict(batches.planned(job, context))

    def expect_calls(self, cases: Iterable[Case], explained: Finding) -> None:
        calls = {}
        for case in cases:
            with suppress(Inapplicable):
                if not self._batches.get((call := self.traced(case)).signature):
                    calls[call.signature] = call
        batch = Batch(f"{self.job.name} {len(self._batches)}", [*calls.values()], self.context, self.compiler)
        self._batches |= dict.fromkeys(calls, batch if explained.only_compiled else None)

    def judge_traced(
        self, case: Case, program: Traced, dtypes: Dtypes, point: Point | None
    ) -> Verdict | None:
        place = self.context.place
        if program.signature not in self._batches:
            if not self.is_control:
                raise Unaffordable
            self._batches[program.signature] = Batch("control", [program], self.context, self.compiler)
        if not self._batches[program.signature]:
            return self._eager.judge_case(case, dtypes, place, point)
        assert isinstance(case.call, Call)
        self._call = case.call
        verdict = Judge.judge_case(self, replace(case, call=program), dtypes, place, point)
        if verdict and verdict.findings:
            eagerly = self._eager_findings(case, dtypes, point)
            for name, finding in verdict.findings.items():
                other = eagerly.get(name)
                finding.only_compiled = not (
                    other and is_within(finding.fault.sized_kind, other.fault.sized_kind)
                )
        if verdict and verdict.findings and self.job.subject == "programs":
            return self._unless_one_call_fails(verdict)
        return verdict

    def _unless_one_call_fails(self, verdict: Verdict) -> Verdict | None:
        """A program is no news if it fails eagerly too, or if another API in it fails when compiled alone."""
        (finding,) = verdict.findings.values()
        calls = finding.case.smaller(finding.judged, finding.outcome) if finding.case.smaller else ()
        others = (case for case in calls if case.call.api != self.job.api.name)
        if finding.only_compiled and not any(self._again(finding, self.traced(c), c) for c in others):
            finding.case = replace(finding.case, smaller=None)
            return verdict
        self.excuse(Inapplicable("each of its programs has a call that fails by itself"))
        return None

    def _eager_findings(self, case: Case, dtypes: Dtypes, point: Point | None) -> Mapping[str, Finding]:
        twin = replace(case, expect={name: copy(each) for name, each in case.expect.items()})
        with suppress(Crashed):
            if verdict := self._eager.judge_case(twin, dtypes, self.context.place, point):
                return verdict.findings
        return {}

    def _implicit(self, call: Call | Program, program: Program, place: Place) -> dict[str, Expectation]:
        return super()._implicit(self._call, program, place)

    def _execute(self, program: Program, place: Place, inputs: Inputs = "fresh") -> Outcome:
        batch = self._batches.get(program.signature) if isinstance(program, Traced) else None
        if not (batch and isinstance(program, Traced)):
            return super()._execute(program, place, inputs)
        graph = batch.graph_of(program, self.job, self.context)
        self.announce(program, place)
        return self._through(graph, program, inputs)

    def _through(self, graph: Graph, program: Traced, inputs: Inputs) -> Outcome:
        """A compiler may wrap the call's error in one of its own, or only say that it leaves it alone."""
        outcome = CompiledOutcome(self.context.target, program, self.context.place, inputs, graph)
        if outcome.error is None:
            return outcome
        if (own := Outcome(outcome.target, program.eager, outcome.place).error) is not None:
            outcome.error = own
        elif self.admission.needed_by(self._setting.clauses):
            kind = plain(type(outcome.error).__name__)
            raise Inapplicable(f"a lazy library may refuse a shape that depends on data; it raises {kind}")
        elif self.compiler.declines(outcome.error):
            raise Inapplicable(f"{self.compiler.name} leaves the call to eager execution")
        return outcome

    def file(self, finding: Finding, when: When, classes: Mapping[str, str]) -> None:
        if finding.only_compiled:
            super().file(finding, {**as_condition(ONLY_COMPILED), **when}, {**ONLY_COMPILED, **classes})
        elif isinstance(finding.outcome, CompiledOutcome):
            super().file(finding, when, classes)

    def result(self, tally: Tally) -> Result | None:
        if tally.clause in self.job.declared:
            tally.excuse(Inapplicable("none of its cases is among those that a compiled run can afford"))
        return super().result(tally)

    def _reduced(self, finding: Finding) -> Finding:
        """Confirm the failure alone, in its smallest form if that fails too, unless the eager call has."""
        if not (finding.only_compiled and isinstance(finding.outcome, CompiledOutcome)):
            return finding
        call, smaller = finding.outcome.call, finding.case.smaller
        for case in islice(smaller(finding.judged, finding.outcome), 1) if smaller else ():
            if finding.judged in case.expect and (found := self._again(finding, self.traced(case), case)):
                return found
        calls = [call if each.signature == call.signature else each for each in finding.outcome.graph.calls]
        if alone := (finding if len(calls) == 1 else self._again(finding, call)):
            return alone
        found = self._again(finding, call.among(calls))
        found = found and (self._among_fewest(finding, call, calls) or found)
        how = "it is right in a graph of its own" if found else "it was right when compiled again"
        found = found or finding
        return replace(found, fault=Fault(f"{found.fault}; {how}", found.fault.kind, found.fault.error))

    def _among_fewest(self, finding: Finding, call: Traced, calls: list[Traced]) -> Finding | None:
        """Halve the other calls for as long as it stays wrong among them."""
        others = [each for each in calls if each is not call]
        for half in (others[: len(others) // 2], others[len(others) // 2 :]) if len(others) > 1 else ():
            fewer = [each for each in calls if each not in half]
            if found := self._again(finding, call.among(fewer)):
                return self._among_fewest(finding, call, fewer) or found
        return None

    def _again(self, finding: Finding, program: Program, case: Case | None = None) -> Finding | None:
        """The finding, if it is also that of this program, run just as a reproducer would."""
        expectation = case.expect[finding.judged] if case else copy(finding.expectation)
        try:
            self.context.before_call(Step(self.job.name, program, self.context.place, Setting(key=["alone"])))
            target, place = self.context.target, self.context.place
            if isinstance(program, Traced):
                outcome = self._through(Graph(target, self.compiler, place, [program]), program, "fresh")
            else:
                outcome = Outcome(target, program, place)
            fault = self._faults(outcome, {finding.judged: expectation})[finding.judged]
        except (Blocked, Crashed, Inapplicable):
            return None
        if not isinstance(fault, Fault) or fault.kind != finding.fault.kind:
            return None
        return replace(finding, outcome=outcome, expectation=expectation, fault=fault)
