"""What a check is handed: the questions it can ask, and the ways to run cases."""

import math
import warnings
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from hypothesis import strategies as st

from ..cases.calls import Call
from ..errors import Blocked, Inapplicable, plain
from ..results.model import Observation, Result
from ..target.library import Place
from ..target.outcome import Outcome
from .case import Case, Parameters
from .check import Job
from .context import Context
from .drawing import smallest_failing
from .judge import Dtypes, Judge, Verdict, blank_result

D = TypeVar("D", bound=str | tuple[str, ...])
Build = Callable[..., Case | None]


class Run:
    def __init__(self, job: Job, context: Context) -> None:
        self.api, self.spec, self.target, self.profile = (
            job.api,
            context.spec,
            context.target,
            context.profile,
        )
        self.place = context.place  # where inputs are made; `explore` moves it for a few cases
        self.observations: list[Observation] = []
        self._job, self._context, self._judge = job, context, Judge(job, context)
        self._explorations, self._visiting = 0, False

    # Questions

    def dtypes(self, *categories: str) -> list[str]:
        """The dtypes to test among these categories or names; by default those that the API `accepts`."""
        wanted = self.spec.dtypes(*(categories or self.api.facts.get("accepts", ["all"])))
        return [dtype for dtype in wanted if self._judge.supports(dtype, self.place)]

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

    def is_skipped(self, dtype: str) -> bool:
        return dtype in self._context.skipped_dtypes

    def has(self, clause: str) -> bool:
        """Whether the tested version has this clause for the API."""
        return clause in self.api.clauses

    @property
    def failures(self) -> int:
        """How many pairs of a clause and dtypes have failed so far."""
        return sum(len(tally.findings) for tally in self._judge.tallies.values())

    def claims(self, capability: str) -> bool:
        return capability not in self._context.disabled and self.target.claims(capability)

    @property
    def lean(self) -> bool:
        """Whether to be sparing with new combinations of shape and dtype."""
        return self.profile.name == "quick" or (self.target.adapter.slow_calls and not self.thorough)

    @property
    def thorough(self) -> bool:
        return self.profile.name == "thorough"

    # Notes

    def skip(self, reason: str, *clauses: str) -> None:
        """Say why these clauses (by default all) do not apply. It only shows for those left uncompared."""
        self._excuse(Inapplicable(reason), clauses)

    def _excuse(self, reason: Blocked | Inapplicable, clauses: Sequence[str] = ()) -> None:
        for name, tally in self._judge.tallies.items():
            if not clauses or name in clauses:
                tally.excuse(reason)

    def observe(self, name: str, value: str) -> None:
        self.observations.append(Observation(self.api.name, name, plain(value)))

    def attach(self, clause: str, name: str, figures: Any) -> None:
        """Put JSON data in the `details` of a clause's result."""
        self._judge.tallies[clause].details[name] = figures

    # Running cases

    def peek(self, call: Call) -> Outcome:
        """Make a call without judging it."""
        return self._judge.execute(call, self.place)

    def verify(self, case: Case) -> bool:
        """Run and judge one case. True if it applied and nothing failed."""
        verdict = self._judge.hear(case, (), self.place)
        return verdict is not None and not verdict.failed

    def explore(
        self,
        build: Build,
        dtypes: Iterable[D],
        sweep: Sequence[Parameters] = ({},),
        draw: st.SearchStrategy[Parameters] | None = None,
        *,
        every: bool = False,
    ) -> None:
        """Judge `build(dtype, **parameters)` over a fixed sweep, then over drawn parameters.

        A dtype is a name or a tuple of names, and `build` returns None where a combination makes no sense.
        The first parameters meet every dtype, and the others a few in turn (all, with `every`). Parameters
        that fail are tried in every dtype. A job's first exploration also visits the other devices.
        """
        choices = list(dtypes)
        if not choices:
            self.skip("the library has none of the dtypes that this needs")
            return
        width = 1 if self.lean else self.profile.dtypes_per_case
        for index, parameters in enumerate(sweep):
            self._sweep(build, choices, parameters, index, len(choices) if every or index == 0 else width)
        self._explorations += 1
        if self._explorations == 1 and sweep and self._job.check.implicit:
            self._visit_devices(build, choices, sweep)
        if draw is not None and self.profile.examples:
            self._draw(build, choices, draw)

    def _attempt(self, build: Build, dtype: D, parameters: Parameters) -> Verdict | None:
        try:
            case = build(dtype, **parameters)
        except (Blocked, Inapplicable) as reason:
            self._excuse(reason)
            return None
        return (
            None
            if case is None
            else self._judge.hear(case, _as_tuple(dtype), self.place, visiting=self._visiting)
        )

    def _sweep(self, build: Build, dtypes: list[D], parameters: Parameters, turn: int, width: int) -> None:
        """Try `width` dtypes, far apart in the list and others each turn; all of them after a new failure."""
        count = len(dtypes)
        step = math.ceil(count / min(width, count))
        passed = old_failures = 0
        for offset in sorted(range(count), key=lambda k: (k % step, k)):
            verdict = self._attempt(build, dtypes[(turn + offset) % count], parameters)
            if verdict is None:
                continue
            if verdict.new:
                width = count
            passed += not verdict.failed
            old_failures += bool(verdict.failed)
            if width < count and (passed >= width or old_failures > width):
                return

    def _visit_devices(self, build: Build, dtypes: list[D], sweep: Sequence[Parameters]) -> None:
        home, self._visiting = self.place, True
        try:
            for self.place in self.target.others(home):  # noqa: B020 - `build` asks about the device
                usable = [d for d in dtypes if all(self._judge.supports(n, self.place) for n in _as_tuple(d))]
                if not self.place.holds_data:
                    for dtype in usable[-1:]:
                        self._attempt(build, dtype, sweep[0])
                elif usable:
                    for turn, parameters in enumerate(sweep if self.thorough else sweep[:1]):
                        self._sweep(build, usable, parameters, turn, 2)
        finally:
            self.place, self._visiting = home, False

    def _draw(self, build: Build, dtypes: list[D], draw: st.SearchStrategy[Parameters]) -> None:
        # A dtype that already fails would only repeat that failure under other clauses, with some seeds.
        failing = {key for tally in self._judge.tallies.values() for key in tally.findings}
        dtypes = [dtype for dtype in dtypes if _as_tuple(dtype) not in failing]
        if not dtypes:
            return
        hunted: set[str] = set()

        def fails(drawn: tuple[D, Parameters]) -> bool:
            verdict = self._attempt(build, *drawn)
            if verdict and not hunted:
                ids = {name: f"{self.api.name}/{name}" for name in verdict.new}
                hunted.update(n for n in ids if not self._context.is_expected(ids[n], _as_tuple(drawn[0])))
            return bool(verdict and verdict.failed & hunted)

        label = f"{self._context.seed} {self._job.module} {self._job.name} {self._explorations}"
        strategy = st.tuples(st.sampled_from(dtypes), draw)
        if found := smallest_failing(strategy, fails, self.profile.examples, zlib.crc32(label.encode())):
            self._sweep(build, dtypes, found[1], 0, len(dtypes))

    def _require_api(self) -> None:
        api = self.api
        if api.extension and api.extension in self._context.disabled:
            raise Inapplicable(f"the {api.extension} extension is disabled")
        if api.extension and self.target.ask(f"xp.{api.extension}") is None:
            raise Inapplicable(f"the library has no {api.extension} extension")
        if api.needs and not self.claims(api.needs):
            raise Inapplicable(f"the library does not claim {api.needs}")
        if api.needs and "info.capabilities" not in self.spec.apis and not self.target.has(api):
            raise Inapplicable(f"the library leaves out what needs {api.needs}, as it may")
        if api.name.startswith("info.") and self.target.ask("xp.__array_namespace_info__()") is None:
            raise Blocked("__array_namespace_info__", "is missing or raises")
        # A convention may hold through another spelling, so its check looks for itself.
        direct = any(clause.level != "convention" for clause in self._job.declared)
        if direct and "present" not in self._judge.tallies and not api.optional and not self.target.has(api):
            raise Blocked(api.name, "is missing")


@dataclass
class JobResult:
    results: list[Result]
    observations: list[Observation] = field(default_factory=list)


def run_job(job: Job, context: Context) -> JobResult:
    """Raises only if the suite itself is at fault."""
    # Warnings never decide a verdict, whatever filters the caller has set.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        context.target.turn_to(job.family, context.profile.families_kept)
        run = Run(job, context)
        try:
            run._require_api()
            job.check.function(run)
        except (Blocked, Inapplicable) as reason:
            run._excuse(reason)
        results = {name: run._judge.result(tally) for name, tally in run._judge.tallies.items()}
    if unreached := [clause.name for clause in job.declared if results[clause.name] is None]:
        if not any(result and result.outcome != "passed" for result in results.values()):
            raise AssertionError(f"{job.name} compared nothing for {', '.join(unreached)}")
        for name in unreached:
            results[name] = blank_result(job, job.api.clauses[name], "skipped", "no case of it could run")
    return JobResult([result for result in results.values() if result], run.observations)


def _as_tuple(dtype: str | tuple[str, ...]) -> Dtypes:
    return (dtype,) if isinstance(dtype, str) else dtype
