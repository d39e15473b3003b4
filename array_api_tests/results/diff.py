"""What changed between two reports."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..spec.extra import is_extra
from .kinds import CRASH, HANG, ONLY_COMPILED, is_within, meets, overlaps
from .markup import one_line
from .model import Failure, Result
from .report import COMPILED, Report
from .terminal import dtype_list, kind_and_condition
from .tested import unasked_dtypes

REGRESSIONS, FIXES, NEW, LOST = "Regressions", "Fixes", "New checks", "No longer checked"
BY_COMPILING = "Broken only by compilation"


def differences(old: Report, new: Report) -> dict[str, list[str]]:
    if old.mode != new.mode:
        eager, compiled = (new, old) if old.mode == COMPILED else (old, new)
        return {BY_COMPILING: list(_broken_by_compiling(eager, compiled))}
    before, after = (_comparable(report, other) for report, other in ((old, new), (new, old)))
    found: dict[str, list[str]] = {REGRESSIONS: [], FIXES: [], NEW: [], LOST: []}
    for name, result in sorted({**before, **after}.items()):
        for heading, change in _changes(before.get(name), after.get(name)):
            found[heading].append(one_line(f"{name} ({result.level}): {change}"))
    return found


def _broken_by_compiling(eager: Report, compiled: Report) -> Iterator[str]:
    """The two runs make different calls, so the compiled one has made each failing call eagerly too."""
    crashed = {result.id for result in eager.results if result.outcome == "crashed"}
    for result in compiled.results:
        alike: dict[str, list[Failure]] = {}
        for failure in result.failures:
            if ONLY_COMPILED.keys() <= failure.when.keys() or (
                failure.kind in (CRASH, HANG) and result.id not in crashed
            ):
                when = {name: each for name, each in failure.when.items() if name not in ONLY_COMPILED}
                alike.setdefault(kind_and_condition(replace(failure, when=when)), []).append(failure)
        for how, failures in alike.items():
            dtypes = dtype_list(failures)
            yield one_line(f"{result.id} ({result.level}): {how}" + (f" ({dtypes})" if dtypes else ""))


def _comparable(report: Report, other: Report) -> dict[str, Result]:
    """By id. A failure in an extra dtype that the other run was not asked for is no regression, nor a fix."""
    results, unasked = {result.id: result for result in report.results}, unasked_dtypes(other)
    for name in filter(is_extra, results.keys() & {result.id for result in other.results}):
        kept = [failure for failure in results[name].failures if unasked.isdisjoint(failure.dtypes)]
        if kept != results[name].failures:
            results[name] = replace(
                results[name], failures=kept, outcome=results[name].outcome if kept else "passed"
            )
    return results


def _changes(old: Result | None, new: Result | None) -> Iterator[tuple[str, str]]:
    was, now = (result.outcome if result else "absent" for result in (old, new))
    change = f"{was} -> {now}"
    if new is None or now == "skipped":
        if was not in ("absent", "skipped"):
            yield LOST, _with_cause(change, new)
    elif old is None or was == "skipped":
        yield NEW, _with_cause(change, new)
    elif old.is_failure and new.is_failure:
        if worse := _only_in(new.failures, old.failures):
            yield REGRESSIONS, f"now also fails for {dtype_list(worse) or 'a case with no dtype'}"
        elif (was, now) == ("failed", "crashed"):
            yield REGRESSIONS, change
        elif worse := [each for each in new.failures if not any(_is_within(each, f) for f in old.failures)]:
            yield REGRESSIONS, f"now fails in another way: {kind_and_condition(worse[0])}"
        elif dtypes := _new_wrong_dtypes(new.failures, old.failures):
            yield REGRESSIONS, f"now gives another wrong dtype: {', '.join(dtypes)}"
        if better := _only_in(old.failures, new.failures):
            yield FIXES, f"no longer fails for {dtype_list(better) or 'a case with no dtype'}"
    elif was != now:
        # Between blocked and failed, the clause was not seen to hold either time.
        heading = (
            REGRESSIONS
            if was == "passed"
            else FIXES
            if now == "passed"
            else NEW
            if was == "blocked"
            else LOST
        )
        yield heading, _with_cause(change, new)


def _with_cause(change: str, result: Result | None) -> str:
    cause = (dtype_list(result.failures) or result.reason) if result else ""
    return f"{change} ({cause})" if cause else change


def _only_in(these: Sequence[Failure], those: Sequence[Failure]) -> list[Failure]:
    known = {tuple(failure.dtypes) for failure in those}
    return [
        failure
        for failure in these
        if tuple(failure.dtypes) not in known and not any(_is_same_crash(failure, each) for each in those)
    ]


def _new_wrong_dtypes(these: Sequence[Failure], those: Sequence[Failure]) -> list[str]:
    """An older report does not say which dtypes came back."""
    found = set()
    for failure in (each for each in these if each.got_dtypes):
        if known := {name for each in those if _is_within(failure, each) for name in each.got_dtypes}:
            found |= set(failure.got_dtypes) - known
    return sorted(found)


def _is_same_crash(one: Failure, other: Failure) -> bool:
    """A crash has its dtypes in its condition. Those of its example are a matter of chance."""
    return one.kind == other.kind in (CRASH, HANG) and overlaps(one.when, other.when)


def _is_within(failure: Failure, known: Failure) -> bool:
    """Reports of the first release have no kinds, and then the dtypes decide."""
    is_alike = is_within(failure.kind, known.kind) and meets(failure.when, known.when)
    if _is_same_crash(failure, known):
        return is_alike
    return failure.dtypes == known.dtypes and (is_alike or not (failure.kind and known.kind))


def notes(old: Report, new: Report) -> Iterator[str]:
    """Which libraries are compared, and what else differs that could explain a change."""
    yield one_line(" -> ".join(f"{r.library['module']} {r.library['version']}" for r in (old, new)))
    before, after = (
        {"version of the standard": r.spec_version, "mode": r.mode, "seed": r.seed}
        | {"choice of extra dtypes": ", ".join(r.options.get("extra_dtypes") or ["none"])}
        | {"use of the mock CUDA": r.is_mocked}
        | {key: r.options.get(key) for key in ("profile", "device", "proposals")}
        for r in (old, new)
    )
    for key, value in before.items():
        if value != after[key]:
            yield one_line(f"The {key} differs: {value} -> {after[key]}")
