"""Runs a check's own Hypothesis test, past the failures that the plan has found or that it has shrunk."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from hypothesis import seed

from ..errors import Blocked, Inapplicable
from ..inputs.arrays import Array
from ..spaces.factors import DRAWN, Point
from .blaming import Blame
from .case import Case
from .crashes import Crashed, as_condition
from .drawing import Examples, Search, limits
from .judge import Judge
from .not_run import reaches_dtypes
from .records import Dtypes, Finding

AS_DRAWN = {"call": DRAWN}
_MOST_FAILURES = 16


def _key(finding: Finding) -> tuple[Any, ...]:
    return finding.clause, finding.fault.kind, finding.dtypes[:1]


class Property:
    def __init__(self, judge: Judge, blame: Blame) -> None:
        self._judge, self._blame, self._context = judge, blame, judge.context
        self._settled: set[tuple[Any, ...]] = set()
        self._search = Search[Finding](0)

    def falsify(self, test: Any) -> None:
        """Hypothesis stops at a failure, so the test runs until it passes."""
        job, context = self._judge.job, self._context
        examples = Examples(context.examples_folder, job.name)
        test.hypothesis.inner_test = self._watched(test.hypothesis.inner_test)
        test = limits(context.profile.examples, examples)(
            seed(zlib.crc32(f"{context.seed} {job.name}".encode()))(test)
        )
        for turn in range(_MOST_FAILURES):
            self._search, examples.turn = Search(self._judge.budget.shrinks), turn
            if (finding := self._search.run(test)) is None:
                return
            self._settled.add(_key(finding))
            self._judge.record.add(replace(finding, drawn=True), as_condition(AS_DRAWN), AS_DRAWN)

    def _watched(self, test: Callable[..., None]) -> Callable[..., None]:
        @wraps(test)
        def watched(*args: Any, **kwargs: Any) -> None:
            self._search.begin_example()
            with self._search.trusted():
                try:
                    test(*args, **kwargs)
                except (Blocked, Inapplicable) as reason:
                    self._judge.record.skip(reason)

        return watched

    def assert_holds(self, case: Case) -> None:
        judge, dtypes = self._judge, self._dtypes(case)
        entries = (
            entry for clause in judge.job.api.clauses.values() for entry in self._context.known.of(clause.id)
        )
        if any(reaches_dtypes(entry, dtypes) for entry in entries):
            raise Inapplicable("the baseline has a crash in its dtypes")
        # The key of a call has no values or layouts. With these it tells one example from another.
        inputs = judge.program_of(case.call).inputs.values()
        drawn = [(zlib.crc32(x.data.tobytes()), getattr(x, "layout", "")) for x in inputs]
        point = Point(AS_DRAWN, {"call": drawn})
        try:
            verdict = judge.verdict(case, dtypes, self._context.device, point)
        except Crashed as crash:
            raise judge.guard.record(crash, as_condition(AS_DRAWN)) from None
        for finding in verdict.findings.values() if verdict else ():
            if _key(finding) in self._settled:
                continue
            if reason := self._blame.for_plainer_call(finding, point):
                judge.record.block(finding.clause, reason)
                continue
            if (planned := self._blame.as_planned(finding)) is None:
                self._search.fail(finding)
            judge.record.counts[finding.clause].repeated += planned  # so that one fault is reported once
            self._settled.add(_key(finding))

    def _dtypes(self, case: Case) -> Dtypes:
        program = self._judge.program_of(case.call)
        return (*(x.dtype for x in program.inputs.values() if isinstance(x, Array)), *program.dtypes)
