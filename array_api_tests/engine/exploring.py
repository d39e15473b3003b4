"""Runs one property: its plan, more plans around what fails, its sweeps and draws, and the other devices."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..errors import Blocked
from ..expectations.culprits import condition_on_values
from ..results.kinds import When, at_least
from ..spaces import planner, sampling
from ..spaces.factors import DRAWN, Point
from ..spaces.values import Pattern
from ..target.library import Device
from .blaming import Blame, wider_clauses
from .causes import Cause, Found, joined, measures
from .compiling import Unaffordable
from .contrasting import contrast
from .crashes import ANOTHER_DEVICE, as_condition
from .explaining import Explainer, Explanation
from .judge import RAISES
from .plainer_calls import is_same_error
from .records import Finding
from .screening import Screen
from .shrinking import Shrinker, smaller_cases
from .sweeping import Sweeper, with_swept
from .trials import Trials

_DETOURS = 3


class Exploration:
    def __init__(self, trials: Trials) -> None:
        self._trials, self._space, self._judge = trials, trials.space, trials.judge
        self._budget, self._record, self._explainer = (
            trials.judge.budget,
            trials.judge.record,
            Explainer(trials),
        )
        self._planned: set[tuple[str, ...]] = set()  # the points that were tried before any draw
        self._swept: list[Cause] = []

    def follow_plan(self, clauses: Collection[str]) -> None:
        trials = self._trials
        for point in trials.together(planner.plan(self._space, self._budget)):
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
        abstractly = self._judge.context.target.adapter.abstractly
        if abstractly and self._budget.screens and self._judge.executor.is_eager:
            Screen(trials, self._explainer, abstractly).run()
        self.settle()
        for name in self._space.sweeps:
            self._swept += Sweeper(trials, self._explainer).sweep(name)

    def settle(self) -> None:
        """Explain all that was tried so far, and count it as planned."""
        self._explainer.explain()
        self._planned = set(self._trials.done)

    def _is_missed(self, clause: str) -> bool:
        """No case was for it, and the check has not said why none might be."""
        is_explained = self._record.counts[clause].skipped or clause in self._judge.job.check.skips
        return clause not in self._trials.reached and not is_explained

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

    def draw(self, label: str) -> None:
        every = sampling.enumerated(self._space) if self._budget.enumerates else []
        drawn = sampling.drawn(self._space, self._budget, self._judge.context.seed, label)
        for point in self._trials.together([*every, *drawn]):
            self._trials.verdict(point)
        self._explainer.explain()

    def record_findings(self, blame: Blame | None) -> None:
        causes = [*filter(None, (self._unblamed(each, blame) for each in self._explainer.causes))]
        causes = with_swept(causes, self._swept)
        shrinker = Shrinker(self._trials)
        for cause, when, example in joined(causes, self._space, shrinker):
            near = contrast(self._trials, shrinker, example, when, cause.passing)
            example = example._replace(finding=replace(example.finding, contrast=near))
            for point, finding in (*cause.planned, *cause.drawn):
                smallest = partial(shrinker.like, example, point, finding)
                where, also_in = self._where(point, finding), cause.planned_dtypes(finding)
                self._record.add(replace(finding, smallest=smallest), when, where, also_in)

    def _where(self, point: Point, finding: Finding) -> dict[str, str]:
        """What a known failure has to include. A draw's shape and values are a matter of chance."""
        where = dict(point.classes)
        if self._judge.context.known.covers:
            where |= {name: at_least(each) for name, each in measures(self._space, point, finding).items()}
        by_chance = (*self._space.having("shape", "values"), *self._space.sweeps) if finding.drawn else ()
        return where | dict.fromkeys(by_chance, DRAWN)

    def _unblamed(self, cause: Explanation, blame: Blame | None) -> Cause | None:
        """The findings that no other clause answers for. The others block their own."""
        refused, met = self._refused_keyword(cause), {finding.clause for _, finding in cause.findings}
        planned, drawn = Found(), Found()
        for point, finding in cause.findings:
            reason, is_refusal = None, finding.fault.is_refusal
            if blame and is_refusal and refused:
                reason = blame.for_keyword(finding, refused, met)
            elif blame:
                reason = blame.for_plainer_call(finding, cause.simplest[0])
            if is_refusal and not (reason or refused):
                reason = self._owner(cause, finding)
            if reason:
                self._record.block(finding.clause, reason)
            else:
                is_drawn, complexity = point.key not in self._planned, self._complexity(point)
                finding = replace(finding, complexity=complexity, drawn=is_drawn, keyword=refused or "")
                (drawn if is_drawn else planned).append((point, finding))
        if not (kept := planned or drawn):
            return None
        simplest = next((each for each in kept if each[0].key == cause.simplest[0].key), kept[0])
        if simplest[1].fault.is_harmless:
            simplest = next((each for each in kept if not each[1].fault.is_harmless), simplest)
        return Cause(self._when(cause), simplest, planned, drawn, cause.passing)

    def _owner(self, cause: Explanation, finding: Finding) -> Blocked | None:
        """An exception belongs to the simplest cases that raise it, and among those to the widest clause."""
        own = self._record.counts[finding.clause].clause
        owners = [*cause.owners]
        if finding.clause in owners:
            wider = (name for name in wider_clauses(own) if name in owners)
            owners = [name for name in wider if is_same_error(cause.owners[name].error, finding.fault.error)]
        for name in owners:
            if (clause := self._record.counts[name].clause).answers_for(own):
                return Blocked(clause.id, RAISES)
        return None

    def _when(self, cause: Explanation) -> When:
        """Where the plainest call fails, its wrong elements tell the values better than a pattern's name."""
        when = self._explainer.when(cause)
        planned = [(point, finding) for point, finding in cause.findings if point.key in self._planned]
        plainest = set(map(self._space.call_of, planner.base_cases(self._space)))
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
        for case in smaller_cases(finding, 1):
            with suppress(Unaffordable):
                verdict = self._judge.verdict(case, finding.dtypes, finding.outcome.device)
                return verdict is not None and finding.judged in verdict.findings
        return False

    def _complexity(self, point: Point) -> int:
        plainest, free = self._space.classes, self._space.having("dtype", "shape")
        return sum(each != plainest[name][0] for name, each in point.classes.items() if name not in free)

    def _refused_keyword(self, cause: Explanation) -> str | None:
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

    def try_device(self, device: Device) -> None:
        """A few points on another device, and all the dtypes if any of those fails."""
        points, most = planner.for_another_device(self._space, self._budget, device.holds_data)
        for point in points:
            if verdict := self._trials.on_another_device(point, device):
                for finding in verdict.findings.values():
                    self._record.add(finding, as_condition(ANOTHER_DEVICE), ANOTHER_DEVICE)
                if not verdict.findings:
                    most -= 1
                elif device.holds_data:
                    most += len(points)
                if most <= 0:
                    return
