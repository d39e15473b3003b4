"""What a check is handed: the questions it can ask, and the ways to run cases."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import partial
from typing import Any

from ..errors import Inapplicable, plain
from ..inputs.arrays import Shape
from ..programs.calls import Call
from ..results.kinds import PARAMETER
from ..results.model import Observation
from ..spaces.declaring import Declaration
from ..spaces.planner import base_cases
from ..spec.extra import with_dtypes
from ..target.library import Device
from ..target.outcome import Outcome
from .blaming import Blame
from .case import Case
from .check import Check, Job
from .compiling import SEQUENCES_ARE_EAGER, CompilingExecutor, Unaffordable
from .controls import WithoutExtraDtypes
from .crashes import AS_SHOWN, as_condition
from .exploring import Exploration
from .extra import prepare_host
from .judge import Judge
from .properties import Property
from .sequencing import in_sequences
from .stateful import judge_drawn_sequences
from .trials import Body, Trials, builder


class Run:
    """Without `blame`, no other job is consulted and no sequences are run."""

    def __init__(self, judge: Judge, blame: Blame | None = None) -> None:
        job, context = judge.job, judge.context
        self.api, self.spec, self.target = job.api.as_checked, context.spec, context.target
        self.extra_dtypes = context.extra_dtypes if job.check.is_extra else ()  # every case has one of these
        if self.extra_dtypes:
            prepare_host(self.extra_dtypes)
            self.spec, blame = with_dtypes(context.spec, self.extra_dtypes), None
        self.device = context.device  # where inputs are made; it changes for a few cases
        self.observations: list[Observation] = []
        self._job, self._context, self._judge, self._blame = job, context, judge, blame
        self._properties = 0
        self._dtypes: dict[tuple[Device, tuple[str, ...]], list[str]] = {}

    # Questions

    def dtypes(self, *categories: str) -> list[str]:
        """The dtypes to test among these categories or names; by default those that the API `accepts`."""
        if (key := (self.device, categories)) not in self._dtypes:
            wanted = self.spec.dtypes(*(categories or self.api.facts.get("accepts", ["all"])))
            self._dtypes[key] = [d for d in wanted if self._judge.conditions.supports(d, self.device)]
        return list(self._dtypes[key])

    def dtype_pairs(self, *categories: str) -> list[tuple[str, str]]:
        """The ordered pairs of `dtypes(...)` that have a promoted dtype here."""
        dtypes, available = self.dtypes(*categories), self.dtypes("all")
        return [(a, b) for a in dtypes for b in dtypes if self.spec.promote(a, b) in available]

    def default_dtype(self, kind: str, device: Device | None = None) -> str:
        """`kind` is "real floating", "complex floating", "integral" or "indexing"."""
        dtype = self.target.default_dtype(kind, device or self.device)
        if dtype is None:
            raise Inapplicable(f"the library has no default {kind} dtype")
        return dtype

    @property
    def layouts(self) -> Mapping[str, Callable[[Shape], bool]]:
        """The layouts and representations that the library has, each with a test of the shapes that fit."""
        usable = self.target.usable_layouts(self.device)
        if not self.extra_dtypes:
            return usable
        # That one is the part of a complex array, and no complex dtype has parts in half precision.
        return {name: fits for name, fits in usable.items() if name != "negated"}

    @property
    def is_eager(self) -> bool:
        return self._judge.executor.is_eager

    def is_skipped(self, dtype: str) -> bool:
        return dtype in self._context.skipped_dtypes

    def has(self, clause: str) -> bool:
        """Whether the tested version has this clause for the API."""
        return clause in self.api.clauses

    def claims(self, capability: str) -> bool:
        return self._judge.conditions.claims(capability)

    # Notes

    def skip(self, reason: str, *clauses: str) -> None:
        """Say why these clauses (by default all) do not apply. It only shows for those left uncompared."""
        self._judge.record.skip(Inapplicable(reason), clauses)

    def observe(self, name: str, value: str) -> None:
        if self._judge.executor.is_eager:  # what `peek` saw
            self.observations.append(Observation(self._job.api.name, name, plain(value)))

    def attach(self, clause: str, name: str, figures: Any) -> None:
        """Put JSON data in the `details` of a clause's result."""
        self._judge.record.counts[clause].details[name] = figures

    # Running cases

    def peek(self, call: Call) -> Outcome:
        """Make a call without judging it."""
        return self._judge.peek(call, self.device)

    def verify(self, case: Case, parameter: str = "") -> bool:
        """Run and judge a case in which nothing varies. True if it applied and nothing failed.

        A case that is about one `parameter` has it in its condition, so a known failure excuses no other.
        """
        where = {**AS_SHOWN, PARAMETER: parameter} if parameter else AS_SHOWN
        try:
            verdict = self._judge.verdict(case, (), self.device)
        except Unaffordable:
            return False
        for finding in verdict.findings.values() if verdict else ():
            self._judge.record.add(finding, as_condition(where), where)
        return verdict is not None and not verdict.findings

    def trials(self, declaration: Declaration, body: Body) -> Trials:
        space = declaration.space(self)
        return Trials(self._judge, space, builder(self, declaration, space, body))

    def cover(self, space: Declaration, body: Body) -> None:
        """Judge `body(run, ...)` over a space, as `@over` does. A job's first space meets other devices."""
        job, judge, trials = self._job, self._judge, self.trials(space.having_any(self.extra_dtypes), body)
        if not base_cases(trials.space):
            if not self.extra_dtypes:
                self.skip("the library has none of the dtypes or devices that this needs")
            return
        if self.extra_dtypes:
            control = WithoutExtraDtypes(partial(self._in_standard_dtypes, space, body))
            judge.controls, trials.crashes_anyway = [control, *judge.controls], control.crashes_alike
        self._properties += 1
        is_first = self._properties == 1 and judge.executor.is_eager
        exploration = Exploration(trials)
        exploration.follow_plan([clause.name for clause in job.declared])
        if is_first and job.is_sequenced and self._blame:
            judge.notes_traits = False
            sequenced = Exploration(in_sequences(trials, self._blame))
            sequenced.settle()
            sequenced.record_findings(None)
            exploration.settle()  # the calls that the sequences needed beside the plan
        # Each API affords few drawn programs, so together they should meet many.
        exploration.draw(
            f"{job.module} {job.name if job.subject == 'programs' else job.check.name} {self._properties}"
        )
        exploration.record_findings(self._blame)
        if is_first and job.check.implicit and not self.extra_dtypes:
            for other in self.target.others(self.device):
                self.device = other
                with self.target.on_device(other):
                    exploration.try_device(other)
            self.device = self._context.device

    def falsify(self, test: Callable[[], None]) -> None:
        """Run a test that has Hypothesis's `@given`, and that calls `assert_holds`."""
        if not (self._blame and self._judge.executor.is_eager and self._context.profile.examples):
            raise Inapplicable("no examples are drawn in this run")
        self._property = Property(self._judge, self._blame)
        self._property.falsify(test)
        self.skip("no drawn example could be judged")

    def assert_holds(self, case: Case | None) -> None:
        if case:
            self._property.assert_holds(case)

    def run_state_machine(self) -> None:
        """Judge the API in those drawn sequences that use it."""
        if not self._judge.executor.is_eager:
            raise Inapplicable(SEQUENCES_ARE_EAGER)
        judge_drawn_sequences(self._judge, self.dtypes("all"))

    def _in_standard_dtypes(self, space: Declaration, body: Body) -> Trials:
        check = Check(**{each.name: getattr(self._job.check, each.name) for each in fields(Check)})
        job = Job(check, self._job.api, tuple(check.declared(self._job.api)) or self._job.declared)
        judge = Judge(job, self._context)
        if isinstance(judge.executor, CompilingExecutor):
            judge.executor.affords_all = True
        return Run(judge).trials(space, body)
