"""A comparison as Markdown."""

from collections.abc import Iterator, Sequence

from .comparison import DENOMINATORS, Column, Comparison, percent
from .markup import code, table, text
from .model import Result
from .scores import Score

_LEGEND = (
    "✓ all that apply hold. ✗ `must` clauses fail. △ clauses of other levels fail. ⊘ clauses are blocked. "
    "Numbers count clauses."
)


def markdown(comparison: Comparison, preface: Sequence[str] = ()) -> str:
    """`preface` is blocks of Markdown to go under the title."""
    return "\n\n".join(_blocks(comparison, preface)) + "\n"


def _blocks(comparison: Comparison, preface: Sequence[str]) -> Iterator[str]:
    columns, levels = comparison.columns, comparison.levels
    names = [code(column.name) for column in columns]
    yield f"# {text(comparison.title)}"
    yield from preface
    yield from (f"> {text(caution)}" for caution in comparison.cautions)
    yield from ("## Scores", DENOMINATORS)
    yield table(
        ["Library", "Version", "APIs that conform in full", *levels],
        (
            [code(c.name), text(c.version), _apis(c), *(_score(c.score(level), True) for level in levels)]
            for c in columns
        ),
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
        yield table(
            ["API", *names], ([code(a), *(_cell(c.by_api.get(a, [])) for c in columns)] for a in apis)
        )
    yield "## Runs"
    yield "\n".join(f"- {code(c.name)} {text(c.version)}: {text(c.conditions)}" for c in columns)


def _apis(column: Column) -> str:
    return f"{column.api_score.full} of {column.api_score.total}"


def _score(score: Score, in_full: bool = False) -> str:
    if not score.applicable:
        return f"{score.skipped} skipped" if score.skipped else "not run"
    rest = f" ({percent(score)}); {score.blocked} blocked, {score.skipped} skipped" if in_full else ""
    return f"{score.passed} of {score.applicable}{rest}"


def _cell(results: Sequence[Result]) -> str:
    score = Score.of(results)
    must = sum(result.is_failure and result.level == "must" for result in results)
    marks = [
        f"{mark} {n}" for mark, n in (("✗", must), ("△", score.failed - must), ("⊘", score.blocked)) if n
    ]
    return " ".join(marks) or ("✓" if score.passed else "skipped" if results else "not run")
