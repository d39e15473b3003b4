"""The gaps of one report that the uses in a package can meet, and what the report leaves open."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from ..results.comparison import Column
from ..results.gaps import Gap, gaps_of, standard
from ..results.kinds import size_of
from ..results.model import Result
from ..results.report import Report
from ..spec import Api
from .arguments import arguments_of
from .matching import Fit, Pattern
from .uses import MEMBERS, Use
from .values import BUFFER

_USUAL = ("float32", "float64")
_GENERAL = ("values", "dtype", "shape", "fields", "container")  # clauses that any call is held to


class Tier(IntEnum):
    ALWAYS = 0  # the call cannot work as it is written
    ORDINARY = 1
    EDGE = 2


@dataclass
class Meeting:
    """The gaps of one API that the same places can meet."""

    api: str
    tier: Tier
    places: dict[Use, Fit]
    gaps: list[Gap] = field(default_factory=list)  # the likeliest first
    absence: str = ""  # in place of gaps: why the library lacks it, as the standard allows

    @property
    def order(self) -> tuple[object, ...]:
        is_doubtful = Fit.YES not in self.places.values()
        return self.tier, is_doubtful, _order(self.gaps[0]) if self.gaps else (), self.api


@dataclass
class Impact:
    column: Column
    meetings: list[Meeting]
    unjudged: list[str]  # APIs that are used, and of which the report cannot tell whether they work
    unseen: list[str]  # what has ordinary gaps that source does not give away, such as operators

    def places(self, tier: Tier) -> set[Use]:
        return {use for meeting in self.meetings if meeting.tier == tier for use in meeting.places}


def _order(gap: Gap) -> tuple[object, ...]:
    """What takes less of the data comes first, and then what does more harm."""
    is_rare_dtype = not gap.in_any_dtype and not any(
        len(set(failure.dtypes)) == 1 and failure.dtypes[0] in _USUAL for failure in gap.failures
    )
    is_conditional = bool(gap.example.when.keys() - {*gap.keywords, "call", "mode"})
    is_special = gap.result.clause_name not in _GENERAL and not gap.needs and not gap.is_total
    is_slight = bool(size_of(gap.example.kind))
    return gap.edge, 2 * (is_rare_dtype + is_slight) + is_conditional + is_special, gap.rank


def _module(report: Report) -> str:
    return str(report.library.get("name") or report.library["module"])


def impact_of(column: Column, uses: Sequence[Use], levels: Collection[str]) -> Impact:
    report, spec = column.report, standard(column.report.spec_version)
    module = _module(report)
    by_api: dict[str, list[Use]] = {}
    for use in uses:
        if use.reaches(module):
            by_api.setdefault(use.api, []).append(use)

    def patterns(name: str) -> list[Pattern]:
        results = [r for r in column.by_api.get(name, []) if r.level in levels or r.outcome == "crashed"]
        gaps = sorted((gap for result in results for gap in gaps_of(result, spec)), key=_order)
        return [Pattern(gap, spec.apis.get(name)) for gap in gaps]

    meetings, unjudged = [], []
    for name, own in by_api.items():
        api, results = spec.apis.get(name), column.by_api.get(name, [])
        if absence := _absence(name, api, results, column):
            places = {use: Fit.YES for use in own if use.reaches(module, lacks_it=True)}
            meetings += [Meeting(name, Tier.ALWAYS, places, absence=absence)] if places else []
            continue
        meetings += _meetings(name, patterns(name), own, report)
        if api and _is_unjudged(name, [result for result in results if result.level in levels]):
            unjudged.append(name)
    hidden = [name for name, api in spec.apis.items() if api.on_array and name not in MEMBERS]
    hidden.sort(key=lambda name: "function" in spec.apis[name].facts)  # the many operators last
    unseen = [name for name in hidden if not all(each.gap.edge for each in patterns(name))]
    if any(each.sources == {BUFFER} and not each.gap.edge for each in patterns("asarray")):
        unseen.insert(0, "asarray of a buffer")
    return Impact(column, sorted(meetings, key=lambda meeting: meeting.order), sorted(unjudged), unseen)


def _absence(name: str, api: Api | None, results: list[Result], column: Column) -> str:
    """What the standard lets a library leave out is no failure, but stops the code all the same."""
    options = column.report.options
    if isinstance(absent := options.get("absent_dtypes"), list) and name in absent:
        return "is not a dtype of this device"
    is_skipped = any(result.id == f"{name}/present" and result.outcome == "skipped" for result in results)
    if not api or not is_skipped or any(result.is_verdict for result in results):
        return ""
    disabled = options.get("disabled")
    if isinstance(disabled, list) and (api.extension in disabled or api.needs in disabled):
        return ""
    if api.needs and options.get("claims", {}).get(api.needs) is False:
        return f"is left out, with all that needs {api.needs}"
    others = (r for r in column.report.results if r.chapter == api.extension)
    if api.extension and not any(result.is_verdict for result in others):
        return f"is left out, with the whole {api.extension} extension"
    return ""


def _is_unjudged(name: str, results: list[Result]) -> bool:
    """What is blocked by the API's own gap is told with that gap."""
    for result in results:
        if result.outcome == "blocked" and result.blocked_by.partition("/")[0] != name:
            return True
        if result.outcome == "skipped" and result.id == f"{name}/values":
            return True
    return not results


def _meetings(name: str, patterns: list[Pattern], uses: list[Use], report: Report) -> list[Meeting]:
    calls = {use: arguments_of(use, standard(report.spec_version).apis.get(name)) for use in uses}
    # A signature that was only inspected names no call. The API's other gaps tell which ones it breaks.
    called = [each for each in patterns if each.clause != "signature" or each.examples or each.gap.refused]
    if not all(each.gap.edge for each in called):
        patterns = called
    meetings: dict[object, Meeting] = {}
    met: dict[Use, list[Gap]] = {use: [] for use in uses}
    stopped: set[Use] = set()  # these get no further, so they meet nothing else
    for pattern in sorted(patterns, key=lambda each: not _stops(each, report)):
        gap, stops = pattern.gap, _stops(pattern, report)
        tiers: dict[Tier, dict[Use, Fit]] = {}
        for use, call in calls.items():
            is_kept_away = pattern.clause == "present" and not use.reaches(_module(report), lacks_it=True)
            if use in stopped or is_kept_away or not (fit := pattern.fit(call)):
                continue
            if not any(_is_repeat(gap, earlier) for earlier in met[use]):
                tier = Tier.EDGE if gap.edge else Tier.ALWAYS if stops and fit is Fit.YES else Tier.ORDINARY
                tiers.setdefault(tier, {})[use] = fit
                met[use] += [gap] if fit is Fit.YES else []
        stopped |= tiers.get(Tier.ALWAYS, {}).keys()
        for tier, places in tiers.items():
            meetings.setdefault((tier, *places.items()), Meeting(name, tier, places)).gaps.append(gap)
    return list(meetings.values())


def _stops(pattern: Pattern, report: Report) -> bool:
    """Whether every call that fits fails."""
    gap, tested = pattern.gap, report.options.get("dtypes")
    if pattern.clause == "present" or gap.refused:
        return True
    accepts = pattern.api.facts.get("accepts", ["all"]) if pattern.api else ["all"]
    accepted = standard(report.spec_version).dtypes(*accepts)
    dtypes = {dtype for dtype in accepted if not isinstance(tested, list) or dtype in tested}
    return gap.is_total and dtypes <= gap.dtypes


def _is_repeat(gap: Gap, earlier: Gap) -> bool:
    """Whether it adds nothing to a gap that has no condition, as the same wrong dtype of an empty array."""
    is_wide = earlier.result.clause_name in _GENERAL and not earlier.example.when
    is_alike = gap.example.got == earlier.example.got and gap.edge >= earlier.edge
    return is_wide and is_alike and gap.dtypes <= earlier.dtypes
