"""How a run ends, in a terminal or a job summary: each cause once, then one screen."""

import textwrap
from collections.abc import Iterator

from ..spec import load_spec
from .causes import Cause, causes_of
from .comparison import is_whole
from .markup import one_line
from .report import Report
from .terminal import dtype_list, few, score_lines

_WIDTH = 110
_ON_SCREEN = 10
_MOST_LINES = 700  # of causes with reproducers; those that are left get one line each
_MOST_LISTED = 200
_LONGEST_REPRODUCER = 40


class Overview:
    def __init__(self, report: Report) -> None:
        self._report, results = report, report.results
        self.fatal = [result for result in results if report.is_fatal(result)]
        self.causes = causes_of(self.fatal, results, _families() if self.fatal else {})
        self._tolerated = [r for r in results if r.is_failure and not r.expected and not report.is_fatal(r)]
        explained = {result.id for cause in self.causes for result in cause.blocked}
        self._lost = [result for result in results if result.lost and result.id not in explained]

    @property
    def first_api(self) -> str | None:
        """The one to look at first."""
        if self.causes:
            return self.causes[0].example[0].function
        return self._lost[0].function if self._lost else None

    def details(self) -> list[str]:
        """A block of text for each cause, as far as there is room."""
        blocks, room = list[str](), _MOST_LINES
        for number, cause in enumerate(self.causes, 1):
            text = _in_full(number, cause)
            if (room := room - text.count("\n") - 2) < 0:
                rest = list(enumerate(self.causes, 1))[number - 1 :]
                lines = [_in_brief(*each) for each in rest[:_MOST_LISTED]]
                lines += [f"and {len(rest) - _MOST_LISTED} more"] if len(rest) > _MOST_LISTED else []
                return [*blocks, "\n".join(["Smaller causes; -v and `show` have their reproducers:", *lines])]
            blocks.append(text)
        return blocks

    def screen(self) -> Iterator[str]:
        report = self._report
        yield from score_lines(report.results, is_whole(report))
        if self.causes:
            yield f"{_count(len(self.causes), 'cause')}, by how much each would fix:"
            yield from (_in_brief(*each) for each in enumerate(self.causes[:_ON_SCREEN], 1))
        if self._tolerated:
            names = few([f"{result.id} ({result.level})" for result in self._tolerated], 2)
            yield f"Failed at levels that do not fail the run: {names}"
        yield from self._losses()
        if report.suite_errors:
            yield f"Error in the suite itself: {few(report.suite_errors, 3)}"
        if not report.complete:
            yield "The run is incomplete."

    def _losses(self) -> Iterator[str]:
        if self._report.lost:
            yield one_line(f"No longer tested: {', '.join(self._report.lost)}")
        by_reason: dict[str, list[str]] = {}
        for result in self._lost:
            by_reason.setdefault(f"{result.outcome}: {result.reason}", []).append(result.id)
        for reason, ids in sorted(by_reason.items(), key=lambda item: -len(item[1]))[:4]:
            yield one_line(f"Not tested: {few(ids, 2)} ({reason})")
        if len(by_reason) > 4:
            yield f"Not tested, in all: {_count(len(self._lost), 'clause')}"


def _families() -> dict[str, str]:
    return {name: api.family for name, api in load_spec("draft").apis.items()}


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _in_brief(number: int, cause: Cause) -> str:
    extent = f"{_count(len(cause.apis), 'API'):>8}, {_count(cause.clauses, 'clause'):<12}"
    title = textwrap.shorten(one_line(cause.title), 62, placeholder=" ...")
    return f"{number:>3}. {extent} {title}: {one_line(few(cause.failing_apis, 1 + (len(title) < 40)))}"


def _in_full(number: int, cause: Cause) -> str:
    result, failure = cause.example
    apis = few(cause.failing_apis, 30) * (len(cause.apis) > 1)
    if others := len(cause.apis) - len(cause.failing_apis):
        apis += f"; it blocks clauses of {_count(others, 'other')}"
    fields = {"APIs:": apis, "dtypes:": dtype_list([each for _, each in cause.failures])}
    lines = [f"{number}. {one_line(cause.title)}"]
    for label, text in fields.items():
        lines += textwrap.wrap(text, _WIDTH, initial_indent=f"  {label:<10}", subsequent_indent=" " * 12)
    lines.append(f"  example:  {result.id} ({result.level}): {result.clause}")
    # The title says how and when it fails, and the script what is called.
    if failure.got:
        lines.append(f"  got:      {failure.got}")
    script = [line for line in failure.repro.splitlines() if line.strip() and not line.startswith("#")]
    if len(script) > _LONGEST_REPRODUCER:
        script = [f"# The reproducer is long. It is in -v, and in `array-api-tests show REPORT {result.id}`."]
    return "\n".join([*lines, f"  see:      {result.link}", *(f"    {line}" for line in script)])
