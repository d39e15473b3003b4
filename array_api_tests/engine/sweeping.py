"""Makes the plainest call of each dtype again, with an operand in each decade of ordinary values."""

from collections.abc import Iterator
from contextlib import suppress

from ..cases.magnitudes import RANGES, names_of
from ..results.kinds import When
from ..spaces.factors import Point
from ..spaces.planner import openings
from .crash import Crashed
from .culprits import condition_on_values
from .explaining import Explainer, Symptom, symptom_of
from .findings import Finding
from .judge import Judge, Unaffordable
from .trials import Trials

Found = list[tuple[Point, Finding]]


def sweep(trials: Trials, judge: Judge, explainer: Explainer) -> None:
    """No shape, dtype or argument is new, so a library has nothing to compile."""
    for name in trials.space.sweeps:
        by_symptom: dict[Symptom, Found] = {}
        for opening in openings(trials.space):
            for point, finding in _own_findings(trials, judge, explainer, opening, name):
                by_symptom.setdefault(symptom_of(finding), []).append((point, finding))
        for found in by_symptom.values():
            when = condition_on_values([each.fault.culprits for _, each in found]) or _condition(name, found)
            for point, finding in found:
                judge.file(finding, when, point.classes)


def _own_findings(
    trials: Trials, judge: Judge, explainer: Explainer, opening: Point, name: str
) -> Iterator[tuple[Point, Finding]]:
    """What fails in the plainest call and at every magnitude alike is left to the explainer."""
    plain = trials.verdict(opening)
    if not plain or any(finding.raised for finding in plain.findings.values()):
        return
    points = trials.space.swept(opening, name)
    found = [(point, finding) for point in points for finding in _findings(trials, judge, point, name)]
    symptoms = [symptom_of(finding) for _, finding in found]
    everywhere = {symptom for symptom in set(symptoms) if symptoms.count(symptom) == len(points)}
    everywhere &= set(map(symptom_of, plain.findings.values()))
    for point, finding in found:
        if symptom_of(finding) in everywhere and (cause := explainer.cause_of(opening, finding)):
            cause.findings.append((opening, finding))
        else:
            yield point, finding


def _findings(trials: Trials, judge: Judge, point: Point, name: str) -> list[Finding]:
    with suppress(Unaffordable):
        try:
            case = trials.case(point)
            verdict = case and judge.judge_case(case, trials.dtypes(point), judge.context.place, point)
            return list(verdict.findings.values()) if verdict else []
        except Crashed as crash:
            judge.excuse(judge.guard.file(crash, {name: [point.classes[name]]}))
    return []


def _condition(name: str, found: Found) -> When:
    failing = dict.fromkeys(point.classes[name] for point, _ in found)
    ranges = names_of(band for each in failing for band in RANGES.get(each, ()))
    return {name: [*ranges, *(each for each in failing if each not in RANGES)]}
