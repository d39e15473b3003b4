"""The clauses that nearly every library fails. The fault may be in the standard's text."""

from collections.abc import Sequence
from dataclasses import dataclass

from .comparison import Column
from .gaps import standard
from .model import Result

FEWEST = 3  # libraries that have to fail a clause
SHARE = 2 / 3  # of those that were judged on it
EXPLANATION = (
    "At least three independent libraries fail each of these, and at least two in three of those that were "
    "judged on it. So the fault may be in the standard's text, or in our reading of it. A library's wrappers "
    "and its compiled and GPU runs count as that one library, which holds a clause if any of them does. "
    "Libraries that compute with NumPy may still share its faults."
)


@dataclass
class Disputed:
    results: list[Result]  # one failed result for a function, and for each of its operators that fares alike
    failing: list[str]
    holding: list[str]
    edge: bool  # no library fails it on ordinary inputs

    @property
    def result(self) -> Result:
        return self.results[0]

    @property
    def judged(self) -> int:
        return len(self.failing) + len(self.holding)


def disputed(columns: Sequence[Column]) -> list[Disputed]:
    """The most widely failed first. A convention is no part of the text, so it is left out."""
    verdicts: dict[str, dict[str, list[Result]]] = {}
    for column in columns:
        for result in column.results:
            if result.is_verdict and result.level != "convention":
                verdicts.setdefault(result.id, {}).setdefault(column.family, []).append(result)
    apis = standard("draft").apis
    found: dict[tuple[str, ...], Disputed] = {}
    for name in sorted(verdicts, key=lambda name: (name.startswith("__"), name)):
        runs = verdicts[name]
        failing = sorted(family for family in runs if all(result.is_failure for result in runs[family]))
        if len(failing) < max(FEWEST, SHARE * len(runs)):
            continue
        result = runs[failing[0]][0]
        edge = all(failure.edge for family in failing for each in runs[family] for failure in each.failures)
        function = apis[result.function].family if result.function in apis else result.function
        entry = Disputed([], failing, sorted(runs.keys() - failing), edge)
        entry = found.setdefault((function, result.clause, *failing, "", *entry.holding), entry)
        entry.results.append(result)
        entry.edge &= edge
    return sorted(found.values(), key=lambda each: (-len(each.failing) / each.judged, -each.judged))
