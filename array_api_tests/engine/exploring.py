"""Runs one property: its plan, more plans around what fails, its sweeps and draws, and the other devices."""

from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from ..errors import Blocked
from ..results.kinds import When
from ..spaces import planner
from ..spaces.factors import Point, Space
from ..spaces.planner import Budget
from ..spaces.values import Pattern
from ..target.library import Place
from .blaming import RAISES, Blame
from .crash import ANOTHER_DEVICE, as_condition
from .culprits import condition_on_values
from .drawing import smallest_failing
from .explaining import Cause, Explainer, Symptom, symptom_of
from .findings import Finding
from .judge import Judge, Unaffordable
from .sweeping import Sweeper
from .trials import Trials

_DETOURS = 3


@lru_cache(maxsize=256)
def _drawn_points(space: Space, budget: Budget, seed: int) -> list[Point]:
    """Drawing costs more than most calls, so APIs that share a space share its draws too."""
    points: list[Point] = []
    smallest_failing(planner.strategy(space, budget), points.append, budget.examples, seed)
    return points


class Exploration:
    def __init__(self, trials: Trials, judge: Judge, budget: Budget) -> None:
        self._trials, self._space, self._judge, self._budget = trials, trials.space, judge, budget
        self._explainer = Explainer(trials, budget)
        self._planned: set[tuple[str, ...]] = set()  # the points that were tried before any draw

    def follow_plan(self, clauses: Collection[str]) -> None:
        trials = self._trials
        for point in planner.plan(self._space, self._budget):
            trials.verdict(point)
        for clause in clauses:
            for point in planner.fallback_plan(self._space, self._budget) if self._is_missed(clause) else ():
                trials.verdict(point, clause)
                if not self._is_missed(clause):
                    break
        for _ in range(_DETOURS):
            if not self._explainer.explain():
                break
            self._go_around()
        self.settle()
        for name in self._space.sweeps:
            Sweeper(trials, self._judge, self._explainer).sweep(name)

    def settle(self) -> None:
        """Explain all that was tried so far, and count it as planned."""
        self._explainer.explain()
        self._planned = set(self._trials.done)

    def _is_missed(self, clause: str) -> bool:
        """No case was for it, and the check has not said why none might be."""
        excused = self._judge.tallies[clause].skipped or clause in self._judge.job.check.skips
        return clause not in self._trials.reached and not excused

    def _go_around(self) -> None:
        """Cover again what was only met in failing calls, so that one fault hides no other."""
        conditions = [(cause, self._explainer.condition(cause)) for cause in self._explainer.causes]
        if any(cause.symptom[0] is None and not condition for cause, condition in conditions):
            return  # every call raises
        spoilt = {point.key for cause, condition in conditions if condition for point, _ in cause.findings}
        done = [point for key, (point, _) in self._trials.done.items() if key not in spoilt]
        avoided = [condition for _, condition in conditions if condition]
        for point in planner.plan_around(self._space, self._budget, avoided, done) if avoided else ():
            self._trials.verdict(point)

    def draw(self, seed: int) -> None:
        if not planner.is_worth_drawing(self._space, self._budget):
            return
        for point in _drawn_points(self._space, self._budget, seed):
            if new := self._unexplained(point):
                self._shrink(new, seed)
            self._explainer.explain()

    def _unexplained(self, point: Point) -> set[Symptom]:
        verdict = self._trials.verdict(point)
        findings = verdict.findings.values() if verdict else ()
        return {symptom_of(each) for each in findings if not self._explainer.cause_of(point, each)}

    def _shrink(self, symptoms: set[Symptom], seed: int) -> None:
        """The same seed leads Hypothesis to the same point, with no call on the way repeated."""
        strategy = planner.strategy(self._space, self._budget)
        found = smallest_failing(
            strategy, lambda p: bool(symptoms & self._unexplained(p)), self._budget.examples, seed
        )
        if found:
            self._explainer.explain(first=found)

    def file_findings(self, blame: Blame | None) -> None:
        for cause in self._explainer.causes:
            when, refused = self._when(cause), self._refused_keyword(cause)
            met = {finding.clause for _, finding in cause.findings}
            for point, finding in cause.findings:
                finding.complexity, reason = self._complexity(point), None
                finding.drawn, finding.keyword = point.key not in self._planned, refused or ""
                if finding.raised and blame:
                    reason = (
                        blame.for_keyword(finding, refused, met) if refused else blame.for_dtypes(finding)
                    )
                if finding.raised and not (reason or refused) and finding.clause not in cause.owners:
                    reason = Blocked(self._judge.tallies[next(iter(cause.owners))].clause.id, RAISES)
                if reason:
                    # It replaces what was only the first clause of some raising case.
                    self._judge.tallies[finding.clause].blocked = str(reason)
                else:
                    self._judge.file(finding, when, point.classes)

    def _when(self, cause: Cause) -> When:
        """Where the plainest call fails, its wrong elements tell the values better than a pattern's name."""
        when = self._explainer.when(cause)
        planned = [(point, finding) for point, finding in cause.findings if point.key in self._planned]
        plainest = set(map(self._space.call_of, planner.openings(self._space)))
        plain = next((finding for point, finding in planned if self._space.call_of(point) in plainest), None)
        if not (plain and (values := condition_on_values([each.fault.culprits for _, each in planned]))):
            return when
        point, of_values = planned[0][0], self._space.having("values")
        others = {name: classes for name, classes in when.items() if name not in of_values}
        # Unlike a pattern's name, that of a scalar says what the elements do not.
        named = {n: when[n] for n in of_values if n in when and not isinstance(point.values[n], Pattern)}
        return {**({} if others and self._fails_alone(plain) else others), **named, **values}

    def _fails_alone(self, finding: Finding) -> bool:
        """Whether one wrong element is wrong by itself too. Small shapes may only lack room for its value."""
        smaller, place = finding.case.smaller, finding.outcome.place
        for case in islice(smaller(finding.judged, finding.outcome), 1) if smaller else ():
            with suppress(Unaffordable):
                verdict = self._judge.judge_case(case, finding.dtypes, place)
                return verdict is not None and finding.judged in verdict.findings
        return False

    def _complexity(self, point: Point) -> int:
        plainest, free = self._space.classes, self._space.having("dtype", "shape")
        return sum(each != plainest[name][0] for name, each in point.classes.items() if name not in free)

    def _refused_keyword(self, cause: Cause) -> str | None:
        """The keyword, if the cause is that the call raises a TypeError whenever that one is given."""
        passing = dict(cause.passing)
        for index, name in enumerate(self._space.having("dtype")):
            if cause.passing_dtypes and self._space.factors[name].keyword:
                passing[name] = {dtypes[index] for dtypes in cause.passing_dtypes}
        if cause.symptom[1] != "raises TypeError" or list(passing.values()) != [{"omitted"}]:
            return None
        (name,) = passing
        keyword = self._space.factors[name].keyword
        return name if keyword is True else keyword or None

    def visit(self, place: Place) -> None:
        """A few points on another device, and all the dtypes if any of those fails."""
        points, most = planner.visits(self._space, self._budget, place.holds_data)
        for point in points:
            if verdict := self._trials.visit(point, place):
                for finding in verdict.findings.values():
                    self._judge.file(finding, as_condition(ANOTHER_DEVICE), ANOTHER_DEVICE)
                most += -1 if not verdict.findings else len(points) * place.holds_data
                if most <= 0:
                    return
