"""How a run ends, in a terminal or a job summary: each cause once, then one screen."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace

from .causes import Cause, causes_of, own_and_wrapped
from .comparison import is_whole
from .conditions import Condition
from .markup import one_line
from .report import Report
from .scores import WrapperScore
from .terminal import counted, few, score_lines
from .wording import dtype_words

_WIDTH = 110
_ON_SCREEN, _WRAPPED_ON_SCREEN = 10, 3
_MOST_LINES = 700  # of causes with reproducers; those that are left get one line each
_MOST_LISTED = 200
_LONGEST_REPRODUCER = 40


class Overview:
    def __init__(self, report: Report) -> None:
        self._report, results = report, report.results
        self.fatal = [result for result in results if report.is_fatal(result)]
        new = [replace(r, failures=[f for f in r.failures if not f.expected]) for r in self.fatal]
        self._own, self._wrapped = own_and_wrapped(causes_of(new, report.spec_version, results), report)
        self.causes = [*self._own, *self._wrapped]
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
            if number == len(self._own) + 1:
                text = f"{self._wrapped_heading}\n{text}"
            if (room := room - text.count("\n") - 2) < 0:
                rest = list(enumerate(self.causes, 1))[number - 1 :]
                lines = [_in_brief(*each) for each in rest[:_MOST_LISTED]]
                lines += [f"and {len(rest) - _MOST_LISTED} more"] if len(rest) > _MOST_LISTED else []
                return [*blocks, "\n".join(["Lesser causes; -v and `show` have their reproducers:", *lines])]
            blocks.append(text)
        return blocks

    def screen(self) -> Iterator[str]:
        report = self._report
        yield from score_lines(report.results, is_whole(report))
        if is_whole(report) and (parts := WrapperScore.of(report)):
            own = parts.own
            yield f"Of the wrapper's own {own.total}, {own.ordinary} work and {own.full} conform in full."
        if self._own:
            room = _ON_SCREEN - len(self._wrapped[:_WRAPPED_ON_SCREEN])
            yield f"{counted(len(self._own), 'cause')}, those on ordinary inputs first, then by harm:"
            yield from (_in_brief(*each) for each in enumerate(self._own[:room], 1))
        if self._wrapped:
            yield self._wrapped_heading
            shown = self._wrapped[: max(_WRAPPED_ON_SCREEN, _ON_SCREEN - len(self._own))]
            yield from (_in_brief(*each) for each in enumerate(shown, len(self._own) + 1))
        if self._tolerated:
            names = few([f"{result.id} ({result.level})" for result in self._tolerated], 2)
            yield f"Failed, but not so as to fail the run: {names}"
        yield from self._losses()
        if report.suite_errors:
            yield f"Error in the suite itself: {few(report.suite_errors, 3)}"
        if not report.complete:
            yield "The run is incomplete."

    @property
    def _wrapped_heading(self) -> str:
        count, wrapped = counted(len(self._wrapped), "cause"), self._report.library["wraps"]
        return one_line(f"{count} in the array type of {wrapped}, which a wrapper cannot mend:")

    def _losses(self) -> Iterator[str]:
        if self._report.lost:
            yield one_line(f"No longer tested: {', '.join(self._report.lost)}")
        by_reason: dict[str, list[str]] = {}
        for result in self._lost:
            by_reason.setdefault(f"{result.outcome}: {result.reason}", []).append(result.id)
        for reason, ids in sorted(by_reason.items(), key=lambda item: -len(item[1]))[:4]:
            yield one_line(f"Not tested: {few(ids, 2)} ({reason})")
        if len(by_reason) > 4:
            yield f"Not tested, in all: {counted(len(self._lost), 'clause')}"


def _in_brief(number: int, cause: Cause) -> str:
    start = f"{number:>3}. {counted(len(cause.apis), 'API'):>8}  {'edge: ' if cause.edge else ''}"
    return start + textwrap.shorten(cause.title, _WIDTH - len(start), placeholder=" ...")


def _in_full(number: int, cause: Cause) -> str:
    result, failure = cause.example
    apis = few(cause.failing_apis, 30) if len(cause.apis) > 1 else ""
    if others := len(cause.apis) - len(cause.failing_apis):
        apis += f"; it blocks clauses of {counted(others, 'other')}"
    dtypes = dtype_words(each for _, each in cause.failures)
    fields = {"APIs:": apis, "dtypes:": dtypes, "when:": Condition.of(failure).words}
    fields = {label: words for label, words in fields.items() if words not in cause.title}
    lines = [f"{number}. {cause.title}{' (at an edge)' if cause.edge else ''}"]
    for label, text in fields.items():
        lines += textwrap.wrap(text, _WIDTH, initial_indent=f"  {label:<10}", subsequent_indent=" " * 12)
    lines.append(f"  clause:   {result.id} ({result.level}), in our words: {result.clause}")
    if failure.got not in cause.title:
        lines.append(f"  got:      {failure.got}")
    script = [line for line in failure.repro.splitlines() if line.strip() and not line.startswith("#")]
    if len(script) > _LONGEST_REPRODUCER:
        script = [f"# The reproducer is long. It is in -v, and in `array-api-tests show REPORT {result.id}`."]
    return "\n".join([*lines, f"  see:      {result.link}", *(f"    {line}" for line in script)])
