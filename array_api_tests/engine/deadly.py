"""Finds out once for a run which APIs kill or hang the process, so that other checks do not call them.

A probe is a planned call of an API's main check. It is made before the first call that depends on it, so a
job has the same results whether it, an earlier job or another worker made the probe.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from ..errors import Blocked, Inapplicable
from ..results.kinds import HANG
from ..spaces.factors import Point
from ..spaces.planner import base_cases, plan
from .check import Check, Job, jobs
from .context import Context
from .crashes import Crashed, PendingCall, blamed_clause
from .running import trials_of
from .trials import Trials

# An API of which so many unlike calls die, and none survives, is taken to die in every call.
_MOST_CRASHES, _MOST_HANGS = 6, 3

BeforeCall = Callable[[PendingCall], None]
# Makes a probe, which has a name, unless it is known to survive. Raises `Fatal` if it is known to die.
Prober = Callable[[str, Callable[[BeforeCall], None]], None]


@dataclass
class Fatal(Exception):
    """Raised in place of the call in which a probe died. Nothing in the engine catches it."""

    crash: Crashed


class Deadly:
    def __init__(self, context: Context, checks: Sequence[Check], prober: Prober) -> None:
        self._context, self._checks, self._prober = context, checks, prober
        self._probes: dict[str, _Probes | None] = {}
        self._harmless: dict[str, str] = {}  # sources that call only an API which survives, each with that

    def admit(self, api: str, call: PendingCall) -> None:
        """For a call of a job of `api`: raises `Crashed` if that API is deadly, `Blocked` if another is."""
        source, is_sequence = call.program.source, call.purpose.is_sequence
        if not is_sequence and self._harmless.get(source) == api:
            return
        is_own_call = call.program.api == api and "present" not in call.purpose.clauses
        if is_own_call and (probes := self._of(api)) and (crash := probes.total):
            purpose = crash.call.purpose._replace(clauses=call.purpose.clauses)
            raise Crashed(crash.call._replace(purpose=purpose), crash.death, is_total=True)
        others = [other for other in call.callees(self._context.spec.version) if other and other != api]
        if is_own_call and not (others or is_sequence):
            self._harmless[source] = api
        dtypes = call.dtypes_in_use if others else []
        for other in dict.fromkeys(others):
            if (probes := self._of(other)) and not probes.is_safe(dtypes):
                reason = Blocked(probes.result_id, "crashed")
                raise Inapplicable(str(reason)) if call.purpose.is_sequence else reason

    def _of(self, api: str) -> "_Probes | None":
        if api not in self._probes:
            spec = self._context.spec
            own = jobs(spec, self._checks, [api]) if api in spec.apis else ()
            spaced = [job for job in own if job.check.space and job.is_sequenced]
            main = max(spaced, key=lambda job: any(c.name == "values" for c in job.declared), default=None)
            self._probes[api] = _Probes(main, self._context, self._prober) if main else None
        return self._probes[api]


class _Probes:
    """Those of one API."""

    def __init__(self, job: Job, context: Context, prober: Prober) -> None:
        self._job, self._context, self._prober = job, context, prober
        self.result_id = blamed_clause(job, ["values"]).id
        self._crashes: dict[tuple[str, ...], Crashed | None] = {}
        self._withheld: set[tuple[str, ...]] = set()  # the baseline says that these crash
        self._plainest: dict[str, Point] = {}  # by dtype
        with suppress(Blocked, Inapplicable):
            trials = self._trials(lambda call: None)
            for point in base_cases(trials.space):
                self._plainest.setdefault("".join(trials.dtypes(point)[:1]), point)
            self._space, self._budget = trials.space, trials.judge.budget

    def is_safe(self, dtypes: Sequence[str]) -> bool:
        """Whether the plainest call survives, and does so in these dtypes if more calls are cheap."""
        points = list(self._plainest.values())[:1]
        if points and not self._budget.avoids_new_calls:
            points += [self._plainest[dtype] for dtype in dtypes if dtype in self._plainest]
        return not any(self._crash(point) or point.key in self._withheld for point in points)

    @cached_property
    def total(self) -> Crashed | None:
        """The plainest call's crash, if every call is taken to die."""
        crashes: list[Crashed] = []
        for point in self._unlike_points():
            if not (crash := self._crash(point)):
                return None
            crashes.append(crash)
            hangs = sum(each.death.way == HANG for each in crashes)
            if len(crashes) >= _MOST_CRASHES or hangs >= _MOST_HANGS:
                break
        return crashes[0] if crashes else None

    def _unlike_points(self) -> Iterator[Point]:
        """The plainest, then each time the planned one that has most classes that were not yet met."""
        if not self._plainest:
            return
        point = next(iter(self._plainest.values()))
        yield point
        factors, met = self._space.factors, set(point.classes.items())
        trials = self._trials(lambda call: None)
        left = [
            each
            for each in plan(self._space, self._budget)
            if not any(each.classes[name] in (*f.costly, *f.degenerate) for name, f in factors.items())
        ]
        while left:
            point = max(left, key=lambda each: len(each.classes.items() - met))
            left = [each for each in left if each is not point]
            if trials.case(point):
                met |= point.classes.items()
                yield point

    def _crash(self, point: Point) -> Crashed | None:
        def make(before_call: BeforeCall) -> None:
            with suppress(Blocked, Inapplicable), self._context.target.on_device(self._context.device):
                trials = self._trials(before_call)
                trials.verdict(point)
                # An entry for another clause may turn the check off, but says nothing of this call.
                if trials.judge.guard.has_met_known_crash(self.result_id):
                    self._withheld.add(point.key)

        if point.key not in self._crashes:
            try:
                self._prober(f"{self._job.name} {point.key}", make)
                self._crashes[point.key] = None
            except Fatal as fatal:
                self._crashes[point.key] = fatal.crash
        return self._crashes[point.key]

    def _trials(self, before_call: BeforeCall) -> Trials:
        return trials_of(self._job, replace(self._context, before_call=before_call), if_runnable=True)
