"""The most serious findings of one report as Markdown, each fit to be filed with the library."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .causes import Cause, causes_of, own_and_wrapped
from .comparison import is_on_gpu, run_conditions
from .gaps import LONGEST_REPRODUCER
from .harm import Harm
from .kinds import CRASH, HANG, ONLY_COMPILED, is_within, overlaps
from .markup import block, code, link, table, text
from .model import Failure, Result
from .report import COMPILED, Report
from .scores import ApiScore, WrapperScore
from .terminal import counted, few
from .wording import dtype_words

MOST = 12
_FOLLOWING = 20  # that get one line each
_MOST_APIS = 24
_FOLDED = 25  # lines of a reproducer, past which it is folded away
_DEMANDS = {
    "must": "The standard requires",
    "should": "The standard recommends",
    "convention": "A convention outside the standard",
    "proposal": "A proposal would require",
}


def findings_of(report: Report, other: Report | None = None) -> list[Cause]:
    """Known failures are among them. With `other`, only the failures that it lacks are."""
    known = {result.id: result for result in other.results} if other else {}
    by_compiling = other is not None and report.mode == COMPILED != other.mode
    results = [
        replace(
            result, failures=[f for f in result.failures if _is_new(f, known.get(result.id), by_compiling)]
        )
        for result in report.results
        if result.failures
    ]
    return causes_of(results, report.spec_version)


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
    findings = findings_of(report, other)
    yield f"# Findings in {_library(report)}"
    yield _counts(report)
    if other:
        yield f"This page leaves out what also fails in {_library(other)}."
    if not findings:
        yield "Nothing else fails." if other else "Nothing fails."
        return
    yield (
        "Faults on ordinary inputs come first, the most harmful at the top. One at an edge needs a "
        "non-finite value, the sign of a zero, a number near a limit or an invalid call. Each finding joins "
        "like symptoms, and may take more than one fix. They come from an automatic run, so search the "
        "library's tracker before filing one. A reproducer exits with an error while the fault is there."
    )
    counts = Counter((cause.gap.harm, cause.edge) for cause in findings)
    rows = ([harm.value, str(counts[harm, False]), str(counts[harm, True])] for harm in Harm)
    yield table(["Findings", "Ordinary", "At edges"], (row for row in rows if row[1:] != ["0", "0"]))
    own, wrapped = own_and_wrapped(findings, report)
    versions = f"{_library(report)}; {text(run_conditions(report))}"
    yield from _section(own, most, versions, first=1)
    if wrapped:
        yield f"# In the array type of {text(report.library['wraps'])}"
        yield "These are in its own methods, operators and attributes, which a wrapper cannot mend."
        yield from _section(wrapped, most, versions, first=len(own[:most]) + 1)


def _counts(report: Report) -> str:
    if report.suite_errors:
        return "> The run did not finish: the suite itself had errors, so there may be more."
    if not report.complete:
        return "> The run did not finish, so there may be more."
    apis = ApiScore.of(report.results)
    words = (
        f"Of {apis.total} APIs of the array API standard {text(report.spec_version)}, "
        f"{apis.ordinary} work on ordinary inputs and {apis.full} conform in full."
    )
    if parts := WrapperScore.of(report):
        words += f" Of the wrapper's own {parts.own.total}, {parts.own.ordinary} and {parts.own.full} do."
    return words


def _section(findings: Sequence[Cause], most: int, versions: str, first: int) -> Iterator[str]:
    for number, finding in enumerate(findings[:most], first):
        yield from _finding(number, finding, versions)
    if following := findings[most : most + _FOLLOWING]:
        yield "## Next in order"
        yield f"A higher `--limit` of `array-api-tests findings` gives all {len(findings)} in full."
        yield "\n".join(f"- {_title(each)}" for each in following)


def _library(report: Report) -> str:
    manner = (", compiled" if report.mode == COMPILED else "") + (", on a GPU" if is_on_gpu(report) else "")
    manner += ", on a mock CUDA" if report.is_mocked else ""
    return f"{code(report.library['module'])} {text(report.library['version'])}{manner}"


def _finding(number: int, cause: Cause, versions: str) -> Iterator[str]:
    gap, (result, failure) = cause.gap, cause.example
    others = sorted({each.result.clause_name for each in cause.gaps} - {result.clause_name})
    dtypes = "" if gap.in_any_dtype else dtype_words(gap.failures)
    if dtypes and failure.in_all_dtypes:
        dtypes = f"all the dtypes that were tried ({dtypes})"
    elif dtypes and not gap.needs_dtypes:
        dtypes += ", though it need not be confined to those"
    is_shared = len(cause.apis) > 1
    requirement = f"{text(result.clause)} ({link(code(result.id), result.link)})"
    facts = {
        "Harm": f"{gap.harm.value}, {'at an edge' if cause.edge else 'on ordinary inputs'}",
        f"Condition for {code(result.function)}" if is_shared else "Condition": text(
            "; ".join(filter(None, [gap.condition(), dtypes and f"seen in {dtypes}"]))
        ),
        "APIs with a like symptom" if is_shared else "APIs": few(
            [code(api) for api in cause.apis], _MOST_APIS
        ),
        f"{_DEMANDS[result.level]}, in our words": requirement,
        "Clauses that fail alike": few([code(name) for name in others], 6),
        "Versions": versions,
    }
    yield f"## {number}. {_title(cause)}"
    yield "\n".join(f"- **{label}:** {words}" for label, words in facts.items() if words)
    yield block(failure.message, "text")
    if len(failure.repro) > LONGEST_REPRODUCER:
        yield f"The reproducer is long. `array-api-tests show` prints it for {code(result.id)}."
    elif (count := failure.repro.count("\n")) > _FOLDED:
        yield f"<details><summary>Reproducer ({count} lines)</summary>"
        yield from (block(failure.repro, "python"), "</details>")
    else:
        yield block(failure.repro, "python")


def _title(cause: Cause) -> str:
    title, others = cause.headline, len(cause.apis) - 1
    words = f"{code(title.code)} {text(title.words)}"
    return (
        f"{words} (also {counted(others, 'other API')})"
        if others and cause.gap.result.clause_name != "present"
        else words
    )
