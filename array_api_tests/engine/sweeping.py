"""Makes the plainest call of each dtype again, with an operand in each decade of ordinary values."""

from collections.abc import Iterator
from dataclasses import replace

from ..expectations.culprits import condition_on_values
from ..inputs.magnitudes import RANGES, names_of
from ..results.kinds import When
from ..spaces.factors import Point
from ..spaces.planner import base_cases
from .causes import Cause, Found
from .compiling import Unaffordable
from .crashes import Crashed
from .explaining import Explainer, Symptom, symptom_of
from .records import Finding
from .trials import Trials


class Sweeper:
    """No shape, dtype or argument is new, so a library has nothing more to compile."""

    def __init__(self, trials: Trials, explainer: Explainer) -> None:
        self._trials, self._space, self._explainer = trials, trials.space, explainer

    def sweep(self, name: str) -> Iterator[Cause]:
        by_symptom: dict[Symptom, Found] = {}
        for base in base_cases(self._space):
            for point, finding in self._unexplained(base, name):
                by_symptom.setdefault(symptom_of(finding), []).append((point, finding))
        for found in by_symptom.values():
            when = condition_on_values([each.fault.culprits for _, each in found]) or _condition(name, found)
            yield Cause(when, found[0], found)

    def _unexplained(self, base: Point, name: str) -> Iterator[tuple[Point, Finding]]:
        """What fails in every decade has no need of one, and joins a cause that the plan has found."""
        plain = self._trials.verdict(base)
        if not plain or any(finding.fault.is_refusal for finding in plain.findings.values()):
            return
        points = self._space.swept(base, name)
        found = [
            (point, finding)
            for point in self._trials.together(points)
            for finding in self._findings(point, name)
        ]
        decades = {point for point in points if point.classes[name] in RANGES} or set(points)
        for symptom in dict.fromkeys(symptom_of(finding) for _, finding in found):
            alike = [(point, finding) for point, finding in found if symptom_of(finding) == symptom]
            is_everywhere = decades <= {point for point, _ in alike}
            if not (is_everywhere and self._join(base, symptom, [finding for _, finding in alike])):
                yield from alike

    def _join(self, base: Point, symptom: Symptom, findings: list[Finding]) -> bool:
        """Whether the same call with other values has the symptom. If so, its cause takes the findings."""
        for cause in (cause for cause in self._explainer.causes if cause.symptom == symptom):
            for point, _ in cause.findings:
                if self._space.call_of(point) == self._space.call_of(base):
                    cause.findings += [(point, finding) for finding in findings]
                    return True
        return False

    def _findings(self, point: Point, name: str) -> list[Finding]:
        try:
            verdict = self._trials.judged(point)
        except Unaffordable:
            return []
        except Crashed as crash:
            self._trials.record_crash(point, crash, {name: [point.classes[name]]})
            return []
        return list(verdict.findings.values()) if verdict else []


def with_swept(causes: list[Cause], swept: list[Cause]) -> list[Cause]:
    """A cause that only needs certain elements takes in a sweep's, which has found more of them."""
    causes = [*causes]
    for more in swept:
        for number, cause in enumerate(causes):
            if not cause.planned or symptom_of(cause.simplest[1]) != symptom_of(more.simplest[1]):
                continue
            found = [*cause.planned, *more.planned]
            when = condition_on_values([finding.fault.culprits for _, finding in found])
            if when and when.keys() == cause.when.keys() == more.when.keys():
                causes[number] = replace(cause, when=when, planned=found)
                break
        else:
            causes.append(more)
    return causes


def _condition(name: str, found: Found) -> When:
    failing = dict.fromkeys(point.classes[name] for point, _ in found)
    ranges = names_of(band for each in failing for band in RANGES.get(each, ()))
    return {name: [*ranges, *(each for each in failing if each not in RANGES)]}
