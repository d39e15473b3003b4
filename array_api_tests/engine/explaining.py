"""Finds when a failure happens, from the points that were tried and by varying one factor at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from ..expectations.faults import Fault
from ..results.kinds import When
from ..spaces.factors import DRAWN, Point
from ..spaces.planner import Condition, base_cases, is_costly
from .judge import Verdict
from .records import Finding
from .trials import Trials

# The clause, the kind of fault, and whether it needs a compiler. An exception is one symptom under whichever
# clause it is met.
Symptom = tuple[str | None, str, bool]
# Past this many causes of one symptom the fault is erratic, and more variation would only cost time.
_MOST_CAUSES = 6


def symptom_of(finding: Finding) -> Symptom:
    return (
        None if finding.fault.is_refusal else finding.clause,
        finding.fault.kind,
        finding.fault.only_compiled,
    )


@dataclass
class Explanation:
    symptom: Symptom
    simplest: tuple[Point, Finding]
    # For each factor that matters: the classes that were seen to fail, and to pass.
    failing: dict[str, set[str]] = field(default_factory=dict)
    passing: dict[str, set[str]] = field(default_factory=dict)
    passing_dtypes: set[tuple[str, ...]] = field(default_factory=set)
    # The faults of its simplest cases, by clause. Any other clause that it is met under is blocked by these.
    owners: dict[str, Fault] = field(default_factory=dict)
    findings: list[tuple[Point, Finding]] = field(default_factory=list)

    def matches(self, point: Point) -> bool:
        return not any(point.classes[name] in classes for name, classes in self.passing.items())


class Explainer:
    def __init__(self, trials: Trials) -> None:
        self._trials, self._space, self._budget = trials, trials.space, trials.judge.budget
        self._dtypes = self._space.having("dtype")
        self._others = [name for name in self._space.names if name not in self._dtypes]
        self._seen = 0  # how many of the trials have been looked at
        self.causes: list[Explanation] = []

    def explain(self) -> bool:
        """Give every finding so far a cause. True if that took a new one."""
        before = len(self.causes)
        while pending := list(islice(self._trials.done.values(), self._seen, None)):
            self._seen += len(pending)
            failing = [(point, verdict) for point, verdict in pending if verdict and verdict.findings]
            for point, verdict in failing:
                for finding in verdict.findings.values():
                    cause = self.cause_of(point, finding) or self._new_cause(point, finding)
                    cause.findings.append((point, finding))
                    self._doubt(cause, point)
        return len(self.causes) > before

    def cause_of(self, point: Point, finding: Finding) -> Explanation | None:
        symptom, dtypes = symptom_of(finding), self._dtype_classes(point)
        alike = (cause for cause in self.causes if cause.symptom == symptom)
        return next((c for c in alike if c.matches(point) and dtypes not in c.passing_dtypes), None)

    def foresees(self, point: Point, kind: str) -> bool:
        """Whether a cause already says that the point fails in this way."""
        dtypes = self._dtype_classes(point)
        return any(
            cause.symptom[1] == kind and cause.matches(point) and dtypes not in cause.passing_dtypes
            for cause in self.causes
        )

    def _doubt(self, cause: Explanation, point: Point) -> None:
        """A drawn layout or argument meets any condition. If one that should pass fails too, that is news."""
        for name in self._space.having("layout", "argument"):
            if point.classes[name] == DRAWN and name in cause.passing:
                others = (
                    each
                    for each in self._variations(point, name)
                    if each.classes[name] in cause.passing[name]
                )
                self._shows(next(others, None), cause.symptom)

    def when(self, cause: Explanation) -> When:
        """The classes that fail, for each factor but the dtypes that has some that do not."""
        planned = [point for point, _ in cause.findings if DRAWN not in point.classes.values()]
        when = {}
        for name in sorted(cause.failing, key=self._space.names.index):
            failing = cause.failing[name] | {point.classes[name] for point in planned}
            when[name] = [each for each in self._space.classes[name] if each in failing] or [DRAWN]
        return self._described(cause, when)

    def _described(self, cause: Explanation, when: dict[str, list[str]]) -> When:
        """A factor that describes others stands for them, if no point that passed has its failing classes."""
        for name, factor in self._space.factors.items():
            if not (factor.describes and when.keys() & {*factor.needs}):
                continue
            failing = {
                point.classes[name] for point, _ in cause.findings if DRAWN not in point.classes.values()
            }
            dtypes = {self._dtype_classes(point) for point, _ in cause.findings}
            if failing and not any(
                point.classes[name] in failing and self._dtype_classes(point) in dtypes
                for point, verdict in self._trials.done.values()
                if verdict and cause.symptom[0] in verdict.clauses and _shown(verdict, cause.symptom) is False
            ):
                when = {key: each for key, each in when.items() if key not in factor.needs} | {
                    name: sorted(failing)
                }
        return when

    def condition(self, cause: Explanation) -> Condition:
        """What a plan has to keep out of, to go around the cause."""
        avoided = {name: set(self._space.classes[name]) - cause.passing[name] for name in cause.passing}
        for name in self._dtypes if cause.passing_dtypes else ():
            avoided[name] = {point.classes[name] for point, _ in cause.findings}
        return avoided

    def _dtype_classes(self, point: Point) -> tuple[str, ...]:
        return tuple([point.classes[name] for name in self._dtypes])

    def _shows(self, point: Point | None, symptom: Symptom) -> Finding | bool | None:
        """The finding if the point has the symptom, False if it does not, and None if that cannot be told."""
        return _shown(self._trials.verdict(point, symptom[0]), symptom) if point else None

    def _new_cause(self, first: Point, finding: Finding) -> Explanation:
        point, needed = self._simplified(first, finding)
        shown = self._shows(point, symptom_of(finding))
        cause = Explanation(symptom_of(finding), (point, shown if isinstance(shown, Finding) else finding))
        self._try(point, cause)
        if cause.simplest[1].fault.is_harmless:
            self._look_for_harm(point, cause.symptom)
        if sum(other.symptom == cause.symptom for other in self.causes) >= _MOST_CAUSES:
            for name in needed:
                cause.failing[name] = {point.classes[name]}
                cause.passing[name] = set(self._space.classes[name]) - cause.failing[name]
        else:
            self._trials.expect(self._neighbours(point), finding)
            self._find_condition(point, needed, cause)
            self._find_dtypes(point, cause)
        if not cause.matches(first):  # it fails by a route that no single change from the simplest case takes
            for name, classes in cause.passing.items():
                classes.discard(first.classes[name])
        self.causes.append(cause)
        return cause

    def _look_for_harm(self, point: Point, symptom: Symptom) -> None:
        """Try one change at a time until the fault does harm, which makes the better example."""
        for varied in (each for name in self._others for each in self._variations(point, name)):
            found = self._shows(varied, symptom)
            if isinstance(found, Finding) and not found.fault.is_harmless:
                return

    def _simplified(self, point: Point, finding: Finding) -> tuple[Point, list[str]]:
        """The point with each factor as plain as the failure allows, and the factors that are not plain."""
        needed = []
        for name in reversed(self._others):
            # A drawn value gives way to any class, since the plan may know the fault by that.
            for plainer in islice(self._variations(point, name), None if point.classes[name] == DRAWN else 1):
                if self._is_plainer(plainer, point, name):
                    self._trials.expect([plainer], finding)
                    if self._shows(plainer, symptom_of(finding)):
                        point = plainer
                        break
            if point.classes[name] != self._space.classes[name][0]:
                needed.append(name)
        return point, needed[::-1]

    def _is_plainer(self, one: Point, other: Point, name: str) -> bool:
        order = [*self._space.classes[name], DRAWN]
        return order.index(one.classes[name]) < order.index(other.classes[name])

    def _variations(self, point: Point, name: str) -> Iterator[Point]:
        """The point in each class of a factor that fits the rest and is worth its cost."""
        factor, own = self._space.factors[name], point.classes[name]
        for each in self._space.classes[name]:
            too_costly = factor.costly.get(each, -1) > factor.costly.get(own, -1)
            spared = too_costly or (each in factor.minor and each != own and not self._budget.minor)
            if not spared and (varied := self._space.varied(point, {name: each})):
                yield varied

    def _neighbours(self, point: Point) -> Iterator[Point | None]:
        """All that one change of a factor, or of the dtypes, makes of a point."""
        for name in self._others:
            yield from self._variations(point, name)
        for base in base_cases(self._space):
            yield self._space.varied(point, {name: base.classes[name] for name in self._dtypes})

    def _try(self, point: Point | None, cause: Explanation) -> bool | None:
        found = self._shows(point, cause.symptom)
        if isinstance(found, Finding):
            cause.owners.setdefault(found.clause, found.fault)
            return True
        return found

    def _find_condition(self, point: Point, needed: list[str], cause: Explanation) -> None:
        """Vary the factors until no point that passed, in a dtype that fails, meets the condition."""
        done = list(self._trials.done.values())
        failing = {self._dtype_classes(p) for p, verdict in done if _shown(verdict, cause.symptom)}
        passing = [
            p for p, v in done if _shown(v, cause.symptom) is False and self._dtype_classes(p) in failing
        ]
        for name in [*needed, *(other for other in self._others if other not in needed)]:
            if name not in needed and not any(cause.matches(other) for other in passing):
                break
            varied = {each.classes[name]: each for each in self._variations(point, name)}
            found = {key: self._shows(each, cause.symptom) for key, each in varied.items()}
            found[point.classes[name]] = True
            if passes := {key for key, fails in found.items() if fails is False}:
                cause.passing[name] = passes
                for each in found.values():
                    if isinstance(each, Finding):
                        cause.owners.setdefault(each.clause, each.fault)
                if any(self._is_telling(varied[key], cause.symptom) for key in passes):
                    cause.failing[name] = {key for key, fails in found.items() if fails}

    def _is_telling(self, passing: Point, symptom: Symptom) -> bool:
        """It is no news that a class belongs to another clause, or that an empty array has no wrong value."""
        verdict, shapes = self._trials.verdict(passing, symptom[0]), self._space.having("shape")
        is_empty = any(isinstance(shape := passing.values[name], tuple) and 0 in shape for name in shapes)
        is_for_clause = verdict is not None and symptom[0] in (None, *verdict.clauses)
        return is_for_clause and not (is_empty and symptom[1] == "wrong value")

    def _find_dtypes(self, point: Point, cause: Explanation) -> None:
        known = set()
        if self._budget.avoids_new_calls or is_costly(self._space, point):
            done = self._trials.done.values()
            known = {self._dtype_classes(p) for p, v in done if _shown(v, cause.symptom) and cause.matches(p)}
        for base in base_cases(self._space):
            if (dtypes := self._dtype_classes(base)) not in known:
                varied = self._space.varied(point, dict(zip(self._dtypes, dtypes, strict=True)))
                if self._try(varied, cause) is False:
                    cause.passing_dtypes.add(dtypes)


def _shown(verdict: Verdict | None, symptom: Symptom) -> Finding | bool | None:
    if verdict is None:
        return None
    for finding in verdict.findings.values():
        if symptom_of(finding) == symptom:
            return finding
    is_unjudged = bool(verdict.undecided) and all(name in verdict.undecided for name in verdict.clauses)
    raises = any(each.fault.is_refusal for each in verdict.findings.values())
    hidden = is_unjudged or raises or symptom[0] in verdict.undecided
    return None if hidden else False
