"""Groups failures by what one change to the library might mend."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .kinds import condition_text, unsized
from .model import Failure, Result, blocked_by
from .terminal import few

Failed = tuple[Result, Failure]

_SHORT = 1500  # characters of a reproducer
# Where these fail too, the fault is not that a dtype is lacking.
_COMMON_DTYPES = {"float32", "int32"}


@dataclass
class Cause:
    title: str
    failures: list[Failed] = field(default_factory=list)
    blocked: list[Result] = field(default_factory=list)

    @property
    def apis(self) -> list[str]:
        return _apis_of(self._results)

    @property
    def failing_apis(self) -> list[str]:
        return _apis_of(result for result, _ in self.failures)

    @property
    def clauses(self) -> int:
        return len({result.id for result in self._results})

    @property
    def _results(self) -> list[Result]:
        return [*(result for result, _ in self.failures), *self.blocked]

    @property
    def example(self) -> Failed:
        """A short reproducer, of the function that has most to gain."""
        clauses = Counter(result.function for result in {r.id: r for r in self._results}.values())

        def rank(pair: Failed) -> tuple[int, ...]:
            api, length = pair[0].function, len(pair[1].repro)
            return length // _SHORT, "__" in api, -clauses[api], length

        return min(self.failures, key=rank)


def causes_of(
    failing: Sequence[Result], results: Sequence[Result], families: Mapping[str, str]
) -> list[Cause]:
    """The causes of the failures that are not known, each with what it blocks. The widest comes first.

    `families` gives, for an operator, the function that it is a form of.
    """
    causes = sorted(_merged(_groups(failing, families)), key=_extent)
    owners = {name: c for c in causes[::-1] for r, _ in c.failures for name in (r.id, r.function)}
    for result, needed in blocked_by(results):
        if cause := owners.get(f"{needed}/present") or owners.get(needed):
            cause.blocked.append(result)
    return sorted(causes, key=_extent)


def _groups(failing: Sequence[Result], families: Mapping[str, str]) -> Iterator[tuple[Cause, bool]]:
    """Failures with one title, across APIs if the title is telling and otherwise within a family."""
    by_api: dict[str, list[Result]] = {}
    for result in failing:
        by_api.setdefault(result.function, []).append(result)
    titled = [
        (families.get(api, api), pair, *title)
        for api, results in by_api.items()
        for pair, title in _titles(results)
    ]
    reach = Counter(title for title, _ in {(title, family) for family, _, title, _ in titled})
    groups: dict[tuple[str, str], list[tuple[str, Failed]]] = {}
    for family, pair, title, is_telling in titled:
        # A condition that no other function shares is more likely one face of this function's fault.
        is_own = not is_telling or (", when " in title and reach[title] == 1)
        key = (_kind(*pair), family) if is_own else (title, "")
        groups.setdefault(key, []).append((title, pair))
    for (kind, family), members in groups.items():
        titles = {title for title, _ in members}
        title = titles.pop() if len(titles) == 1 else kind
        yield Cause(title, [pair for _, pair in members]), not family or title != kind


def _merged(groups: Iterable[tuple[Cause, bool]]) -> Iterator[Cause]:
    """A kind alone says little. Functions share it as a cause only if it fails mostly the same clauses."""
    alike: dict[str, list[tuple[set[str], Cause]]] = {}
    for group, is_telling in groups:
        if is_telling:
            yield group
            continue
        names = {_clause_name(result) for result, _ in group.failures}
        for others, cause in alike.setdefault(group.title, []):
            if 2 * len(names & others) > len(names | others):
                cause.failures += group.failures
                break
        else:
            alike[group.title].append((names, group))
    for kind, each in alike.items():
        for _, cause in each:
            clauses = sorted({_clause_name(result) for result, _ in cause.failures})
            yield Cause(f"{kind} in {few(clauses, 2)}", cause.failures)


def _titles(results: Sequence[Result]) -> Iterator[tuple[Failed, tuple[str, bool]]]:
    """The title of each failure of one API that is not known."""
    pairs = [(result, failure) for result in results for failure in result.failures]
    refused = {_blamed_keyword(*pair) for pair in pairs}
    # An error that the commonest dtypes get too is not about a dtype, though a clause may meet only one.
    general = {f.got for _, f in pairs if f.dtypes and _COMMON_DTYPES.issuperset(f.dtypes)}
    for result in results:
        failures = [failure for failure in result.failures if not failure.expected]
        lacking = _lacking_dtypes(failures)
        # Two checks of a clause may meet one error, and only one of them have the cases to see its condition.
        narrowed = {(f.got, *f.dtypes): f for f in failures if f.when}
        for failure in failures:
            got = failure.got
            like = failure if failure.when else narrowed.get((got, *failure.dtypes), failure)
            yield (result, failure), _title(result, like, () if got in general else lacking, refused)


def _apis_of(results: Iterable[Result]) -> list[str]:
    return sorted({result.function for result in results}, key=lambda api: ("__" in api, api))


def _clause_name(result: Result) -> str:
    return result.id.partition("/")[2]


def _kind(result: Result, failure: Failure) -> str:
    return unsized(failure.kind) or result.outcome


def _extent(cause: Cause) -> tuple[int, int, str]:
    return -len(cause.apis), -cause.clauses, cause.title


def _title(
    result: Result, failure: Failure, lacking: Sequence[str], refused: Collection[str]
) -> tuple[str, bool]:
    """What a failure has in common with others, and whether that is enough to join those of other APIs."""
    clause, kind = _clause_name(result), _kind(result, failure)
    if clause == "present":
        return "the name is missing", True
    given = [name for name in failure.keywords if name in refused and failure.kind == "raises TypeError"]
    if keyword := _blamed_keyword(result, failure) or "".join(given[:1]):
        return f"the keyword {keyword}= is refused", True
    if _always_raises(failure) and (dtype := next((d for d in lacking if d in failure.dtypes), None)):
        return f"the dtype {dtype} is refused", True
    if failure.when and failure.when != {"call": ["as shown"]}:
        # A long list is most classes, and differs between APIs only as their spaces do.
        short = {
            name: [*each[:1], "others"] if len(each) > 3 else each for name, each in failure.when.items()
        }
        return f"{kind}, when {condition_text(short)}", any(len(each) <= 3 for each in failure.when.values())
    return kind, False


def _blamed_keyword(result: Result, failure: Failure) -> str:
    is_signature = result.id.endswith("/signature") and failure.kind == "raises TypeError"
    # That check names one argument at a time.
    return failure.keyword or ("".join([*failure.keywords][-1:]) if is_signature else "")


def _always_raises(failure: Failure) -> bool:
    return failure.kind.startswith("raises ") and not failure.when


def _lacking_dtypes(failures: Sequence[Failure]) -> list[str]:
    """The fewest dtypes, picked greedily, of which each call that always raises has one."""
    left, picked = [set(each.dtypes) for each in failures if _always_raises(each) and each.dtypes], []
    while left:
        counts = Counter(dtype for dtypes in left for dtype in sorted(dtypes))
        alone = [dtype for dtype in counts if {dtype} in left]
        picked.append(max(alone or counts, key=counts.__getitem__))
        left = [dtypes for dtypes in left if picked[-1] not in dtypes]
    return picked if _COMMON_DTYPES.isdisjoint(picked) else []
