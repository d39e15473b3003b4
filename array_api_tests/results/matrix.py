"""A comparison as Markdown."""

from collections.abc import Iterator, Sequence

from .comparison import COUNTS, DENOMINATORS, Column, Comparison, percent
from .disputed import EXPLANATION, Disputed, disputed
from .markup import code, link, table, text
from .scores import ApiScore, Score

_LEGEND = (
    "✓ all that apply hold. ✗ `must` clauses fail on ordinary inputs. ◇ they fail only at the edges. "
    "△ clauses of other levels fail. ⊘ clauses are blocked. Numbers count clauses. "
    "† it belongs to the wrapped array, which the wrapper cannot mend."
)
_COUNTED = ["Work on ordinary inputs", "Conform in full"]


def markdown(comparison: Comparison, preface: Sequence[str] = ()) -> str:
    """`preface` is blocks of Markdown to go under the title."""
    return "\n\n".join(_blocks(comparison, preface)) + "\n"


def _blocks(comparison: Comparison, preface: Sequence[str]) -> Iterator[str]:
    columns, levels = comparison.columns, comparison.levels
    names = [code(column.name) for column in columns]
    yield f"# {text(comparison.title)}"
    yield from preface
    yield from (f"> {text(caution.text)}" for caution in comparison.cautions)
    yield from ("## APIs that work", COUNTS)
    yield table(
        ["Library", "Version", *_COUNTED],
        ([code(c.name), text(c.version), *_apis(c.api_score)] for c in columns),
    )
    yield from _wrappers(columns)
    yield from _disputed(disputed(columns))
    yield from ("## Scores", DENOMINATORS)
    yield table(
        ["Library", *levels],
        ([code(c.name), *(_score(c.score(level), True) for level in levels)] for c in columns),
    )
    for level in levels:
        yield f"### {level}, by chapter"
        chapters = comparison.chapters(level)
        yield table(
            ["Chapter", *names], ([text(n), *(_score(c.score(level, n)) for c in columns)] for n in chapters)
        )
    if comparison.observations:
        yield from ("## Observed behaviour", "These are not verdicts.")
        yield table(
            ["API", "Question", *names],
            (
                [code(api), text(question), *map(text, answers)]
                for api, questions in comparison.observations.items()
                for question, answers in questions.items()
            ),
        )
    yield from ("## APIs", _LEGEND)
    for chapter, apis in comparison.apis.items():
        yield f"### {text(chapter)}"
        yield table(["API", *names], ([code(a), *(_cell(c, a) for c in columns)] for a in apis))
    yield "## Runs"
    yield "\n".join(f"- {code(c.name)} {text(c.version)}: {text(c.conditions)}" for c in columns)


def _apis(score: ApiScore) -> list[str]:
    untested = f"; {score.untested} more not tested" if score.untested else ""
    return [f"{score.ordinary} of {score.total}", f"{score.full} of {score.total}{untested}"]


def _wrappers(columns: Sequence[Column]) -> Iterator[str]:
    rows = []
    for column in columns:
        if score := column.wrapper_score:
            rows.append([code(column.name), "Its own functions", *_apis(score.own)])
            rows.append(["", f"The methods of {code(column.family)}'s array", *_apis(score.wrapped)])
    if rows:
        yield "A wrapper cannot mend the methods, operators and attributes of the array that it wraps:"
        yield table(["Wrapper", "APIs", *_COUNTED], rows)


def _disputed(entries: Sequence[Disputed]) -> Iterator[str]:
    if entries:
        yield from ("## Clauses that nearly every library fails", EXPLANATION)
        yield table(
            ["Clause", "The requirement, in our words", "Libraries that fail", "Those that hold it"],
            (
                [
                    ", ".join(link(code(result.id), result.link) for result in entry.results),
                    f"({entry.result.level}) {text(entry.result.clause)}",
                    f"{len(entry.failing)} of {entry.judged}" + (", at the edges" if entry.edge else ""),
                    ", ".join(map(code, entry.holding)) or "none",
                ]
                for entry in entries
            ),
        )


def _score(score: Score, in_full: bool = False) -> str:
    if not score.applicable:
        return f"{score.skipped} skipped" if score.skipped else "not run"
    rest = f" ({percent(score)}); {score.blocked} blocked, {score.skipped} skipped" if in_full else ""
    return f"{score.passed} of {score.applicable}{rest}"


def _cell(column: Column, api: str) -> str:
    results = column.by_api.get(api, [])
    score = Score.of(results)
    musts = [result.id for result in results if result.is_failure and result.level == "must"]
    edges = len(column.at_edges.intersection(musts))
    counts = {"✗": len(musts) - edges, "◇": edges, "△": score.failed - len(musts), "⊘": score.blocked}
    if marks := " ".join(f"{mark} {count}" for mark, count in counts.items() if count):
        return f"{marks} †" if column.report.is_of_wrapped_array(api) else marks
    if ApiScore.of(results).untested:
        return "not tested"
    return "✓" if score.passed else "skipped" if results else "not run"
