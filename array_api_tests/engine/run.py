"""What a check is handed: the questions it can ask, and the ways to run cases."""

import warnings
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

from hypothesis import strategies as st

from ..cases.arrays import Shape
from ..cases.calls import Call
from ..errors import Blocked, Inapplicable, plain
from ..results.model import Observation, Result, combine
from ..spaces.declaring import Declaration
from ..spaces.planner import openings
from ..spaces.sweeps import Parameters, swept
from ..spec.extra import with_dtypes
from ..target.library import Place
from ..target.outcome import Outcome
from ..target.state import afresh
from .bans import job_not_run
from .blaming import Blame
from .case import Case
from .check import Check, Job
from .context import Context
from .controls import Controls
from .crash import AS_SHOWN, as_condition
from .exploring import Exploration
from .extra import prepare_host
from .findings import blank_result
from .judge import Judge, Unaffordable
from .lives import judge_scripts
from .sequencing import SequenceTrials
from .trials import Body, Trials


class Run:
    def __init__(self, job: Job, context: Context, blames: bool = True) -> None:
        self.api, self.spec, self.target = job.api.as_checked, context.spec, context.target
        self.extra_dtypes = context.extra_dtypes if job.check.is_extra else ()  # every case has one of these
        if self.extra_dtypes:
            prepare_host(self.extra_dtypes)
            self.spec, blames = with_dtypes(context.spec, self.extra_dtypes), False
        self.place = context.place  # where inputs are made; it moves for a few cases
        self.observations: list[Observation] = []
        self._job, self._context = job, context
        self._judge: Judge = (context.judge_for or Judge)(job, context)
        self._properties = 0
        self._blame = Blame(job, context.spec, self._results_of, self._trials_of) if blames else None
        self._dtypes: dict[tuple[Place, tuple[str, ...]], list[str]] = {}

    # Questions

    def dtypes(self, *categories: str) -> list[str]:
        """The dtypes to test among these categories or names; by default those that the API `accepts`."""
        if (key := (self.place, categories)) not in self._dtypes:
            wanted = self.spec.dtypes(*(categories or self.api.facts.get("accepts", ["all"])))
            self._dtypes[key] = [
                dtype for dtype in wanted if self._judge.admission.supports(dtype, self.place)
            ]
        return list(self._dtypes[key])

    def dtype_pairs(self, *categories: str) -> list[tuple[str, str]]:
        """The ordered pairs of `dtypes(...)` that have a promoted dtype here."""
        dtypes, available = self.dtypes(*categories), self.dtypes("all")
        return [(a, b) for a in dtypes for b in dtypes if self.spec.promote(a, b) in available]

    def default_dtype(self, kind: str, place: Place | None = None) -> str:
        """`kind` is "real floating", "complex floating", "integral" or "indexing"."""
        dtype = self.target.default_dtype(kind, place or self.place)
        if dtype is None:
            raise Inapplicable(f"the library has no default {kind} dtype")
        return dtype

    @property
    def layouts(self) -> Mapping[str, Callable[[Shape], bool]]:
        """The layouts and representations that the library has, each with a test of the shapes that fit."""
        usable = self.target.usable_layouts(self.place)
        # That one is the part of a complex array, and no complex dtype has parts in half precision.
        return {name: fits for name, fits in usable.items() if not (self.extra_dtypes and name == "negated")}

    def is_skipped(self, dtype: str) -> bool:
        return dtype in self._context.skipped_dtypes

    def has(self, clause: str) -> bool:
        """Whether the tested version has this clause for the API."""
        return clause in self.api.clauses

    def claims(self, capability: str) -> bool:
        return capability not in self._context.disabled and self.target.claims(capability)

    # Notes

    def skip(self, reason: str, *clauses: str) -> None:
        """Say why these clauses (by default all) do not apply. It only shows for those left uncompared."""
        self._judge.excuse(Inapplicable(reason), clauses)

    def observe(self, name: str, value: str) -> None:
        if self._judge.is_eager:  # what `peek` saw
            self.observations.append(Observation(self._job.api.name, name, plain(value)))

    def attach(self, clause: str, name: str, figures: Any) -> None:
        """Put JSON data in the `details` of a clause's result."""
        self._judge.tallies[clause].details[name] = figures

    # Running cases

    def peek(self, call: Call) -> Outcome:
        """Make a call without judging it."""
        return self._judge.execute(call, self.place)

    def verify(self, case: Case) -> bool:
        """Run and judge a case in which nothing varies. True if it applied and nothing failed."""
        try:
            verdict = self._judge.judge_case(case, (), self.place)
        except Unaffordable:
            return False
        for finding in verdict.findings.values() if verdict else ():
            self._judge.file(finding, as_condition(AS_SHOWN), AS_SHOWN)
        return verdict is not None and not verdict.findings

    def cover(self, space: Declaration, body: Body) -> None:
        """Judge `body(run, ...)` over a space, as `@over` does. A job's first space visits other devices."""
        trials = Trials(self, self._judge, space.having_any(self.extra_dtypes), body)
        if not openings(trials.space):
            if not self.extra_dtypes:
                self.skip("the library has none of the dtypes or devices that this needs")
            return
        if self.extra_dtypes:
            self._judge.controls = Controls(partial(self._without_extra_dtypes, space, body), self.place)
        self._properties += 1
        label = f"{self._context.seed} {self._job.module} {self._job.check.name} {self._properties}"
        exploration = Exploration(trials, self._judge, self._judge.budget)
        exploration.follow_plan([clause.name for clause in self._job.declared])
        if self._properties == 1 and self._job.is_sequenced and self._blame and self._judge.is_eager:
            self._replay(trials)
            exploration.settle()  # the calls that the sequences needed beside the plan
        exploration.draw(zlib.crc32(label.encode()))
        exploration.file_findings(self._blame)
        travels = self._job.check.implicit and self._judge.is_eager and not self.extra_dtypes
        if self._properties == 1 and travels:
            for place in self.target.others(self.place):
                exploration.visit(place)

    def _replay(self, trials: Trials) -> None:
        sequenced, self._judge.notes_traits = SequenceTrials(trials), False
        sequenced.replay()
        exploration = Exploration(sequenced, self._judge, self._judge.budget)
        exploration.settle()
        exploration.file_findings(None)

    def play_scripts(self) -> None:
        """Judge the API in those scripts of the state machine that use it."""
        if not self._judge.is_eager:
            raise Inapplicable("sequences of calls are judged in eager mode")
        judge_scripts(self._judge, self.dtypes("all"))

    # Released names, which checks written before spaces use

    def explore(
        self,
        build: Callable[..., Case | None],
        dtypes: Iterable[str | tuple[str, ...]],
        sweep: Sequence[Parameters] = ({},),
        draw: st.SearchStrategy[Parameters] | None = None,
        *,
        every: bool = False,
    ) -> None:
        """Judge `build(dtype, **parameters)` over a space of two factors: the dtypes, and the rows."""
        self.cover(swept(dtypes, sweep, draw), lambda run, dtype, row: build(dtype, **row))

    @property
    def lean(self) -> bool:
        return self._judge.budget.frugal

    @property
    def thorough(self) -> bool:
        return self._context.profile.name == "thorough"

    @property
    def profile(self) -> Any:
        return self._context.profile

    @property
    def failures(self) -> int:
        return sum(len(tally.findings) for tally in self._judge.tallies.values())

    def _results_of(self, job: Job) -> list[Result]:
        return run_job(job, self._context, blames=False).results

    def _trials_of(self, job: Job) -> Trials:
        run = Run(job, self._context, blames=False)
        assert job.check.space
        return Trials(run, run._judge, job.check.space, job.check.function)

    def _without_extra_dtypes(self, space: Declaration, body: Body) -> tuple[Trials, Judge]:
        check = Check(**{each.name: getattr(self._job.check, each.name) for each in fields(Check)})
        job = Job(check, self._job.api, tuple(check.declared(self._job.api)) or self._job.declared)
        run = Run(job, self._context, blames=False)
        run._judge.is_control = True
        return Trials(run, run._judge, space, body), run._judge

    def _require_api(self) -> None:
        api = self._job.api
        if api.extension and api.extension in self._context.disabled:
            raise Inapplicable(f"the {api.extension} extension is disabled")
        if api.extension and self.target.ask(f"xp.{api.extension}") is None:
            raise Inapplicable(f"the library has no {api.extension} extension")
        self._judge.admission.require_enabled()
        self._judge.require_mode()
        may_lack = api.needs and not ("info.capabilities" in self.spec.apis and self.claims(api.needs))
        if may_lack and not self.target.has(api):
            raise Inapplicable(f"the library leaves out what needs {api.needs}, as it may")
        if api.name.startswith("info.") and self.target.ask("xp.__array_namespace_info__()") is None:
            raise Blocked("__array_namespace_info__", "is missing or raises")
        # A convention may hold through another spelling, so its check looks for itself.
        direct = self.extra_dtypes or any(clause.level != "convention" for clause in self._job.declared)
        if direct and "present" not in self._judge.tallies and not api.optional and not self.target.has(api):
            raise Blocked(api.name, "is missing")


@dataclass
class JobResult:
    results: list[Result]
    observations: list[Observation] = field(default_factory=list)


def _extra_results(run: Run) -> JobResult:
    """Many clauses share an id here, and those that no case with an extra dtype is for say nothing."""
    judge = run._judge
    found = combine(filter(None, map(judge.result, judge.tallies.values())))
    refused = [Observation(run.api.name, f"kernel for {d}", "none") for d in sorted(judge.admission.refused)]
    return JobResult([judge.guard.amended(replace(result, details={})) for result in found], refused)


def run_job(job: Job, context: Context, blames: bool = True) -> JobResult:
    """Raises only if the suite itself is at fault. Without `blames`, no other job is consulted."""
    if stand_in := job.check.stand_in():
        done: JobResult = stand_in(job, context)
        return done
    if ban := context.known.withholding([clause.id for clause in job.declared]):
        return JobResult(job_not_run(job, context, ban))
    # Warnings never decide a verdict, whatever filters the caller has set.
    with warnings.catch_warnings(action="ignore"), afresh():
        context.target.bound_memory(job.family, context.profile.families_kept)
        run = Run(job, context, blames)
        try:
            run._require_api()
            if job.check.space:
                run.cover(job.check.space, job.check.function)
            else:
                job.check.function(run)
        except (Blocked, Inapplicable) as reason:
            run._judge.excuse(reason)
        if job.check.is_extra:
            return _extra_results(run)
        for clause, why in job.check.skips.items():
            run.skip(why, clause)
        if job.api.like or job.api.dropped or len(run.dtypes("all")) < len(context.spec.dtypes("all")):
            run.skip("no case of it fits the dtypes that are tested", *(each.name for each in job.declared))
        results = {name: run._judge.result(tally) for name, tally in run._judge.tallies.items()}
    guard = run._judge.guard
    if unreached := [clause.name for clause in job.declared if results[clause.name] is None]:
        if not guard.has_intervened and all(r is None or r.outcome == "passed" for r in results.values()):
            raise AssertionError(f"{job.name} compared nothing for {', '.join(unreached)}")
        for name in unreached:
            results[name] = blank_result(job.api, job.api.clauses[name], "skipped", "no case of it could run")
    return JobResult([guard.amended(result) for result in results.values() if result], run.observations)
