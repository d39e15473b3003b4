"""Groups gaps by what one change to the library might mend, and ranks the groups."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..spec import Spec
from ..spec.model import PLAIN_CLAUSES
from .consequences import sources_of
from .gaps import Gap, gaps_of, is_about, standard
from .likeness import alike, family_of
from .model import Failure, Result, blocked_by
from .report import Report
from .terminal import few
from .titles import Title, smallest_call, title_of

Failed = tuple[Result, Failure]

_SHORT = 1500  # characters of a reproducer


@dataclass
class Cause:
    leading: list[Gap]
    following: list[Gap] = field(default_factory=list)  # those that only show one of the others again
    blocked: list[Result] = field(default_factory=list)

    @property
    def gaps(self) -> list[Gap]:
        return [*self.leading, *self.following]

    @cached_property
    def gap(self) -> Gap:
        """The one to show: the most harmful, and of those a plain one of a function."""
        return min(self.leading, key=_fitness_to_show)

    @property
    def example(self) -> Failed:
        return self.gap.result, self.gap.example

    @property
    def failures(self) -> list[Failed]:
        return [(gap.result, failure) for gap in self.gaps for failure in gap.failures]

    @property
    def edge(self) -> bool:
        return self.gap.edge

    @property
    def headline(self) -> Title:
        title = title_of(self.gap)
        others = [api for api in self.failing_apis if api != title.code]
        if self.gap.result.clause_name == "present" and others:
            return title._replace(
                words=f"{title.words}, and so {'are' if others[1:] else 'is'} {few(others, 5)}"
            )
        return title

    @property
    def title(self) -> str:
        return str(self.headline)

    @property
    def failing_apis(self) -> list[str]:
        return _apis_of(gap.result for gap in self.gaps)

    @property
    def apis(self) -> list[str]:
        return _apis_of([*(gap.result for gap in self.gaps), *self.blocked])


def _fitness_to_show(gap: Gap) -> tuple[object, ...]:
    result, failure = gap.result, gap.example
    is_long, is_empty = len(failure.repro) // _SHORT, any(0 in each.shape for each in failure.inputs)
    # Calls are compared but for their names, and by more than a few characters.
    call = len(smallest_call(gap).replace(result.function, "")) // 8
    is_mixed = len({each.dtype for each in failure.inputs}) > 1
    size = is_mixed, is_empty, call, len(failure.when), -len(gap.failures)
    return gap.rank, is_long, "__" in result.function, _distance(gap), size, result.id


def _distance(gap: Gap) -> int:
    """How far the gap's clause is from the one that best names the fault."""
    is_signature = gap.result.clause_name == "signature"
    if gap.refused:
        return 1 if is_signature else 0 if is_about(gap.result, gap.refused) else 2
    return 2 if is_signature or gap.within else 0 if gap.result.clause_name in PLAIN_CLAUSES else 1


def _grouped(gaps: Sequence[Gap], spec: Spec) -> list[Cause]:
    sources = sources_of(gaps)
    causes = [Cause(group) for group in alike([gap for gap in gaps if gap not in sources], spec)]
    owners = {gap: cause for cause in causes for gap in cause.leading}
    for gap, source in sources.items():
        owners[source].following.append(gap)
    return causes


def causes_of(results: Iterable[Result], version: str, everything: Sequence[Result] = ()) -> list[Cause]:
    """Ordinary ones first, then by harm and by extent. Each lists what it blocks of `everything`."""
    spec = standard(version)
    gaps = [gap for result in results for gap in gaps_of(result, spec)]
    causes = _grouped(gaps, spec)
    causes.sort(key=lambda cause: cause.gap.rank)
    owners = {name: c for c in causes[::-1] for g in c.gaps for name in (g.result.id, g.result.function)}
    for result, needed in blocked_by(everything):
        if cause := owners.get(f"{needed}/present") or owners.get(needed):
            cause.blocked.append(result)

    def order(cause: Cause) -> tuple[object, ...]:
        functions = {family_of(api, spec) for api in cause.apis}
        return cause.gap.rank, -len(functions), -len(cause.failures), cause.gap.result.id

    return sorted(causes, key=order)


def own_and_wrapped(causes: Sequence[Cause], report: Report) -> tuple[list[Cause], list[Cause]]:
    """Those that the library can mend, and those that lie wholly in an array type that it only wraps."""
    own, wrapped = list[Cause](), list[Cause]()
    for cause in causes:
        (wrapped if all(map(report.is_of_wrapped_array, cause.failing_apis)) else own).append(cause)
    return own, wrapped


def _apis_of(results: Iterable[Result]) -> list[str]:
    return sorted({result.function for result in results}, key=lambda api: ("__" in api, api))
