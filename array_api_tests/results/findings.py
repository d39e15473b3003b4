"""The most serious findings of one report as Markdown, each fit to be filed with the library."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..spec import Spec
from .causes import Cause, causes_of
from .comparison import is_on_gpu, is_whole, run_conditions
from .gaps import LONGEST_REPRODUCER, Gap, gaps_of, standard
from .harm import Harm, harm_of, rank
from .kinds import CRASH, HANG, ONLY_COMPILED, is_within, overlaps
from .markup import block, code, link, table, text
from .model import Failure, Result
from .report import COMPILED, Report
from .scores import ApiScore
from .terminal import few
from .wording import WHOLE_KINDS, dtype_names, dtype_words

MOST = 12
_FOLLOWING = 20  # that get one line each
_MOST_APIS = 24
_SHORT_TITLE = 110  # characters, as an issue tracker shows them
_FOLDED = 25  # lines of a reproducer, past which it is folded away
# Nearly every API has these, so two failures of one of them need have nothing in common.
_COMMON_CLAUSES = {"values", "dtype", "shape", "accuracy", "empty", "scalars"}
_DEMANDS = {
    "must": "The standard requires",
    "should": "The standard recommends",
    "convention": "A convention outside the standard",
    "proposal": "A proposal would require",
}


@dataclass
class Writeup:
    harm: Harm
    level: str
    cause: Cause

    @property
    def clause(self) -> str:
        return self.cause.example[0].id.partition("/")[2]

    def gap(self, spec: Spec) -> Gap:
        """That of its example."""
        result, failure = self.cause.example
        return next(gap for gap in gaps_of(result, spec) if failure in gap.failures)

    def is_like(self, other: "Writeup") -> bool:
        """Causes are split by condition, but one rule broken in one way is one issue to file."""
        (one, failure), (two, other_failure) = self.cause.example, other.cause.example
        if failure.kind != other_failure.kind or self.clause != other.clause:
            return False
        is_telling = self.clause not in _COMMON_CLAUSES and self.harm is not Harm.MISSING
        return one.id == two.id or (is_telling and one.clause == two.clause)


def findings_of(report: Report, other: Report | None = None) -> list[Writeup]:
    """The most serious first. With `other`, only from the failures that it lacks."""
    known = {result.id: result for result in other.results} if other else {}
    by_compiling = other is not None and report.mode == COMPILED != other.mode
    # Harms are kept apart, so that a sign of zero is not filed, or ranked, with a wrong number.
    parts: dict[tuple[Harm, str], dict[str, Result]] = {}
    for result in report.results:
        for failure in result.failures:
            if _is_new(failure, known.get(result.id), by_compiling):
                part = parts.setdefault((harm_of(result, failure), result.level), {})
                own = part.setdefault(result.id, replace(result, failures=[]))
                own.failures.append(replace(failure, expected=False))  # a baseline excuses nothing here
    families = {name: api.family for name, api in standard(report.spec_version).apis.items()}
    findings: list[Writeup] = []
    for (harm, level), part in parts.items():
        alike: list[Writeup] = []
        for cause in causes_of(list(part.values()), [], families):
            finding = Writeup(harm, level, cause)
            if like := next(filter(finding.is_like, alike), None):
                like.cause.failures += cause.failures
            else:
                alike.append(finding)
        findings += alike

    def order(finding: Writeup) -> tuple[float, int, int, str]:
        cause = finding.cause
        functions = {families.get(api, api) for api in cause.apis}
        return rank(finding.harm, finding.level), -len(functions), -len(cause.failures), cause.example[0].id

    return sorted(findings, key=order)


def _is_new(failure: Failure, known: Result | None, by_compiling: bool) -> bool:
    # A compiled run makes each failing call eagerly too, which tells more than another run's other calls.
    if by_compiling and failure.kind not in (CRASH, HANG):
        return ONLY_COMPILED.items() <= {(name, each) for name, v in failure.when.items() for each in v}
    return not any(
        (failure.dtypes == old.dtypes or failure.kind in (CRASH, HANG))
        and (is_within(failure.kind, old.kind) or not (failure.kind and old.kind))
        and overlaps(failure.when, old.when)
        for old in (known.failures if known else ())
    )


def markdown(report: Report, other: Report | None = None, most: int = MOST) -> str:
    return "\n\n".join(_blocks(report, other, most)) + "\n"


def _blocks(report: Report, other: Report | None, most: int) -> Iterator[str]:
    findings, spec = findings_of(report, other), standard(report.spec_version)
    shown = findings[:most]
    yield f"# Findings in {_library(report)}"
    if is_whole(report):
        apis = ApiScore.of(report.results)
        yield (
            f"Of {apis.total} APIs of the array API standard {text(report.spec_version)}, "
            f"{apis.ordinary} work on ordinary inputs and {apis.full} conform in full."
        )
    elif report.suite_errors:
        yield "> The run did not finish: the suite itself had errors, so there may be more."
    else:
        yield "> The run did not finish, so there may be more."
    if other:
        yield f"This page leaves out what also fails in {_library(other)}."
    if not findings:
        yield "Nothing else fails." if other else "Nothing fails."
        return
    yield (
        f"Here are the most serious findings, {len(shown)} of {len(findings)}. Each joins like symptoms, and "
        "may take more than one fix. They come from an automatic run, so search the library's tracker before "
        "filing one. A reproducer exits with an error while the fault is there."
    )
    total, here = (Counter(finding.harm for finding in each) for each in (findings, shown))
    yield table(
        ["Harm", "Findings", "On this page"],
        ([harm.value, str(total[harm]), str(here[harm])] for harm in Harm if total[harm]),
    )
    versions = f"{_library(report)}; {text(run_conditions(report))}"
    for number, finding in enumerate(shown, 1):
        yield from _finding(number, finding, spec, versions)
    if following := findings[most : most + _FOLLOWING]:
        yield from (
            "## Next in order",
            "A higher `--limit` of `array-api-tests findings` gives these in full.",
        )
        yield "\n".join(f"- {_title(each.gap(spec), each.cause.apis)}" for each in following)


def _library(report: Report) -> str:
    manner = (", compiled" if report.mode == COMPILED else "") + (", on a GPU" if is_on_gpu(report) else "")
    manner += ", on a mock CUDA" if report.is_mocked else ""
    return f"{code(report.library['module'])} {text(report.library['version'])}{manner}"


def _finding(number: int, finding: Writeup, spec: Spec, versions: str) -> Iterator[str]:
    cause = finding.cause
    result, failure = cause.example
    gap = finding.gap(spec)
    clauses = sorted({each.id.partition("/")[2] for each, _ in cause.failures})
    dtypes = "" if gap.in_any_dtype else dtype_words(gap.failures)
    facts = {
        "Harm": finding.harm.value,
        "Condition": text("; ".join(filter(None, [gap.condition(), dtypes and f"in {dtypes}"]))),
        "APIs": few([code(api) for api in cause.apis], _MOST_APIS),
        _DEMANDS[result.level]: f"{text(result.clause)} ({link(code(result.id), result.link)})",
        "Clauses that fail alike": few([code(name) for name in clauses], 6) * (len(clauses) > 1),
        "Versions": versions,
    }
    yield f"## {number}. {_title(gap, cause.apis)}"
    yield "\n".join(f"- **{label}:** {words}" for label, words in facts.items() if words)
    yield block(failure.message, "text")
    if len(failure.repro) > LONGEST_REPRODUCER:
        yield f"The reproducer is long. `array-api-tests show` prints it for {code(result.id)}."
    elif (count := failure.repro.count("\n")) > _FOLDED:
        yield f"<details><summary>Reproducer ({count} lines)</summary>"
        yield from (block(failure.repro, "python"), "</details>")
    else:
        yield block(failure.repro, "python")


def _title(gap: Gap, apis: Sequence[str]) -> str:
    """With the telling part of the condition if that is short, and else with the dtypes."""
    name = gap.result.id.partition("/")[2]
    words = f"{gap.symptom} {gap.condition(3)}".strip()
    if words == gap.symptom or len(words) > _SHORT_TITLE:
        dtypes = [] if gap.in_any_dtype else dtype_names(gap.failures)
        is_few = 0 < len(dtypes) <= 3 and dtypes[0] not in WHOLE_KINDS
        words = f"{gap.symptom} in {', '.join(dtypes)}" if is_few else gap.symptom
    is_plain = name in ("values", "present", "dtype", "shape", "inputs-unaltered") or bool(gap.refused)
    notes = [name.replace("-", " ")] if not is_plain else []
    notes += [f"also {len(apis) - 1} more API{'s' * (len(apis) > 2)}"] if len(apis) > 1 else []
    return f"{code(gap.result.function)} {text(words)}" + (f" ({text('; '.join(notes))})" if notes else "")
