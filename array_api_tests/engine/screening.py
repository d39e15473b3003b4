"""Asks a slow library for dtypes, shapes and exceptions without computing, over the plan of a cheap one.

This gives no verdict. It only picks the points that are worth a real call.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from ..errors import Blocked, Inapplicable
from ..expectations.basic import AllOf, Expectation, HasDtype, HasShape, Raises
from ..expectations.faults import raising
from ..inputs.arrays import Array
from ..programs.calls import Call
from ..programs.program import CompiledCall
from ..spaces import planner, sampling
from ..spaces.factors import Point
from ..target.outcome import Outcome
from .case import Case
from .compiling import Unaffordable
from .crashes import Crashed, PendingCall
from .explaining import Explainer
from .judge import Trial
from .trials import Trials

# After so many suspicions of one kind that real calls did not bear out, the library is taken to need values.
_FALSE_ALARMS = 3


def _parts(expectation: Expectation) -> Iterator[Expectation]:
    if isinstance(expectation, AllOf):
        for part in expectation.parts:
            yield from _parts(part)
    else:
        yield expectation


def _suspicion(trial: Trial, outcome: Outcome) -> str | None:
    """The kind of fault that a real call would seem to have."""
    first = next(iter(trial.expect.values()))
    is_due = type(first) is Raises and first.unless is None
    if outcome.error is not None:
        is_allowed = (
            isinstance(outcome.error, first.errors) if isinstance(first, Raises) else first.judges_errors
        )
        return None if is_allowed else raising(outcome.error)
    for part in (part for expectation in trial.expect.values() for part in _parts(expectation)):
        with suppress(Inapplicable):  # a side that is not known until it is computed
            if isinstance(part, HasDtype | HasShape) and (fault := part.judged(outcome)):
                return fault.kind
    return first.kind if is_due else None


class Screen:
    def __init__(self, trials: Trials, explainer: Explainer, abstractly: Callable[..., Any]) -> None:
        self._trials, self._explainer, self._judge = trials, explainer, trials.judge
        self._abstractly, self._false_alarms = abstractly, Counter[str]()

    def run(self) -> None:
        space = self._trials.space
        asked = {space.call_of(point) for point, _ in self._trials.done.values()}
        points = [*planner.plan(space, planner.WITHOUT_VALUES), *sampling.enumerated(space)]
        most = self._judge.budget.most_screened
        for point in points[:: len(points) // most + 1] if most else points:
            if (call := space.call_of(point)) not in asked:
                asked.add(call)
                try:
                    with self._judge.without_peeking():
                        case = self._trials.case(point)
                except Unaffordable:  # its check makes real calls to find out what to expect
                    continue
                with suppress(Blocked, Inapplicable):
                    if case and (kind := self._suspected(case, point)):
                        self._confirm(point, kind)

    def _suspected(self, case: Case, point: Point) -> str | None:
        judge, context = self._judge, self._judge.context
        if not isinstance(case.call, Call) or case.call.kwargs.get("device") is not None:
            return None
        trial = judge.trial(case, self._trials.dtypes(point), context.device, point)
        if not trial or any(not isinstance(x, Array) or x.device for x in trial.program.inputs.values()):
            return None

        def abstract(f: Any) -> Any:
            return partial(self._abstractly, f)

        program = CompiledCall(trial.program, abstract).program
        try:
            judge.guard.before(PendingCall(judge.job.name, program, context.device, trial.purpose))
        except Crashed:
            return "crash"
        outcome = Outcome(context.target, program, context.device)
        outcome.holds_data = False
        return _suspicion(trial, outcome)

    def _confirm(self, point: Point, kind: str) -> None:
        if self._false_alarms[kind] < _FALSE_ALARMS and not self._explainer.foresees(point, kind):
            verdict = self._trials.verdict(point)
            self._false_alarms[kind] += not (verdict and verdict.findings)
            self._explainer.explain()
