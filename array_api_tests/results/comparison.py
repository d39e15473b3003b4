"""Several reports side by side: what the Markdown matrix and the page both show."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..errors import UsageError
from ..spec import LEVELS, TOPICS
from .counterparts import with_eager_gaps
from .markup import one_line
from .model import Result
from .report import COMPILED, Report, read_report
from .scores import ApiScore, Score, WrapperScore, only_at_edges

DENOMINATORS = (
    "A score counts the clauses that hold, out of those that apply. A blocked clause (something that it "
    "needs is missing or broken) applies and does not hold. A skipped one is in neither number."
)
COUNTS = (
    "An API works on ordinary inputs if it only fails at the edges: with a NaN or an infinity, in the sign "
    "of a zero, near a limit, or in an invalid call. It conforms in full if all its requirements hold."
)
CPU, GPU, MOCK = "CPU", "GPU", "Mock CUDA"


def is_whole(report: Report) -> bool:
    """Whether every selected check gave its results."""
    return report.complete and not report.suite_errors


def read_finished(path: Path) -> Report:
    report = read_report(path)
    if not is_whole(report):
        cause = "the suite itself had errors" if report.suite_errors else "its run did not finish"
        raise UsageError(f"{path} is not complete ({cause}), so it cannot be compared. Run it again.")
    if not report.results:
        raise UsageError(f"{path} has no results to compare.")
    return report


def _grouped(results: Iterable[Result], key: Callable[[Result], str]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


@dataclass
class Column:
    name: str  # unique in a comparison
    report: Report
    eager: "Column | None" = None  # of a compiled run: the like run without the compiler, if it is compared

    @property
    def version(self) -> str:
        return str(self.report.library["version"])

    @property
    def family(self) -> str:
        """The library underneath: one name for it, its wrappers and all their runs."""
        library = self.report.library
        return one_line(str(library.get("wraps") or library["module"]).partition(" ")[0].partition(".")[0])

    @property
    def is_compiled(self) -> bool:
        return self.report.mode == COMPILED

    @cached_property
    def reported(self) -> dict[str, Result]:
        """The run's own results, by id."""
        return {result.id: result for result in self.report.results}

    @cached_property
    def results(self) -> list[Result]:
        """Those that count for it."""
        own = self.report.results
        return with_eager_gaps(own, self.eager.results) if self.eager else own

    @cached_property
    def at_edges(self) -> set[str]:
        return only_at_edges(self.results)

    @cached_property
    def by_api(self) -> dict[str, list[Result]]:
        return _grouped(self.results, lambda result: result.function)

    @cached_property
    def by_level(self) -> dict[str, list[Result]]:
        return _grouped(self.results, lambda result: result.level)

    def score(self, level: str, chapter: str | None = None) -> Score:
        return Score.of(r for r in self.by_level.get(level, []) if chapter in (None, r.chapter))

    @cached_property
    def api_score(self) -> ApiScore:
        return ApiScore.of(self.results)

    @cached_property
    def wrapper_score(self) -> WrapperScore | None:
        return WrapperScore.of(replace(self.report, results=self.results))

    @property
    def hardware(self) -> str:
        return MOCK if self.report.is_mocked else GPU if is_on_gpu(self.report) else CPU

    @property
    def group(self) -> str:
        return "Compiled" if self.is_compiled and self.hardware == CPU else self.hardware

    @property
    def conditions(self) -> str:
        return run_conditions(self.report)

    @property
    def lacks_checks(self) -> bool:
        """Whether an API that it has results for may have been left some of its checks short."""
        options = self.report.options
        topics = options.get("topics")
        # A report with no mode is from before the later topics.
        every = TOPICS if "mode" in options else TOPICS[: TOPICS.index("history")]
        some_topics = isinstance(topics, list) and any(topic not in topics for topic in every)
        return bool(options.get("shard") or options.get("selection") or some_topics)

    @property
    def is_partial(self) -> bool:
        return bool(self.report.options.get("functions")) or self.lacks_checks


def is_on_gpu(report: Report) -> bool:
    """A library may see a GPU and still be tested on the CPU. Its default device is the first it lists."""
    device, devices = report.options.get("device"), report.options.get("devices")
    if device == "default" and isinstance(devices, list) and devices:
        device = devices[0]
    return bool(report.environment.get("gpu")) and not report.is_mocked and "cpu" not in str(device).lower()


def run_name(report: Report) -> str:
    """It is in links, so it does not depend on what the run is compared with."""
    manner = ("-gpu" if is_on_gpu(report) else "") + (f"-{COMPILED}" if report.mode == COMPILED else "")
    return one_line(report.library["module"]) + ("-mock" if report.is_mocked else "") + manner


def run_conditions(report: Report) -> str:
    """How the run was made."""
    facts = {"standard": report.spec_version, "seed": report.seed}
    facts |= {key: report.options.get(key) for key in ("profile", "device", "proposals", "shard")}
    facts |= {"mode": COMPILED} if report.mode == COMPILED else {}
    facts |= report.environment
    return ", ".join(f"{key} {_spelled(value)}" for key, value in facts.items() if value or value == 0)


def _spelled(value: object) -> str:
    return " and ".join(map(str, value)) if isinstance(value, list) else str(value)


@dataclass
class Caution:
    lead: str
    names: dict[int, str]  # by the position of each column that it is about
    is_of_versions: bool = False  # it holds only among columns that differ in their version of the standard

    @property
    def text(self) -> str:
        return f"{self.lead} {', '.join(self.names.values())}."


_CAUTIONS: dict[str, Callable[[Column], bool]] = {
    "Compiled runs try fewer calls, so they keep the eager gaps:": lambda c: c.eager is not None,
    "Compiled runs with no eager run beside them miss gaps:": lambda c: c.is_compiled and not c.eager,
    "CUDA was mocked, so what only a GPU can judge is skipped:": lambda c: c.report.is_mocked,
    "Only part of the suite was run on": lambda c: c.is_partial,
}


@dataclass
class Comparison:
    columns: list[Column]

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "Comparison":
        reports = [read_finished(path) for path in paths]
        names = list(map(run_name, reports))
        # Two like runs of one library are told apart by their files' names, or else by their places.
        for suffixes in ([one_line(path.stem) for path in paths], range(1, len(paths) + 1)):
            count = Counter(names)
            names = [f"{n} ({s})" if count[n] > 1 else n for n, s in zip(names, suffixes, strict=True)]
        comparison = cls([Column(name, report) for name, report in zip(names, reports, strict=True)])
        for column in comparison.columns:
            if column.is_compiled:
                column.eager = comparison.eager_run(column, column.hardware)
        return comparison

    def eager_run(self, like: Column, hardware: str) -> Column | None:
        """Of the same release of the library, held to the same version of the standard."""

        def subject(column: Column) -> tuple[object, ...]:
            library = column.report.library
            return library["module"], library["version"], library.get("wraps"), column.report.spec_version

        eager = [column for column in self.columns if not column.is_compiled and column.hardware == hardware]
        return next((column for column in eager if subject(column) == subject(like)), None)

    @property
    def title(self) -> str:
        return f"Conformance to the array API standard, {' and '.join(self.spec_versions)}"

    @property
    def spec_versions(self) -> list[str]:
        return sorted({column.report.spec_version for column in self.columns})

    @property
    def cautions(self) -> list[Caution]:
        """Reasons why the scores are not like for like."""
        held = {i: f"{c.name} to {c.report.spec_version}" for i, c in enumerate(self.columns)}
        versions = [Caution("The libraries were held to different versions of the standard:", held, True)]
        cautions = [
            Caution(lead, {i: column.name for i, column in enumerate(self.columns) if applies(column)})
            for lead, applies in _CAUTIONS.items()
        ]
        return (versions if len(self.spec_versions) > 1 else []) + [each for each in cautions if each.names]

    @cached_property
    def levels(self) -> list[str]:
        return [level for level in LEVELS if any(level in column.by_level for column in self.columns)]

    def chapters(self, level: str) -> list[str]:
        return sorted({r.chapter for column in self.columns for r in column.by_level.get(level, [])})

    @cached_property
    def apis(self) -> dict[str, list[str]]:
        """The names in each chapter."""
        homes = {api: results[0].chapter for column in self.columns for api, results in column.by_api.items()}
        chapters: dict[str, list[str]] = {}
        for api in sorted(homes, key=lambda name: (homes[name], name.startswith("__"), name.lower())):
            chapters.setdefault(homes[api], []).append(api)
        return chapters

    @cached_property
    def observations(self) -> dict[str, dict[str, list[str]]]:
        """For each API and question, every column's answer; an empty one where it has none."""
        rows: dict[str, dict[str, list[str]]] = {}
        for index, column in enumerate(self.columns):
            for seen in column.report.observations:
                row = rows.setdefault(seen.function, {}).setdefault(seen.name, [""] * len(self.columns))
                row[index] = f"{row[index]}; {seen.value}" if row[index] else seen.value
        return {api: dict(sorted(questions.items())) for api, questions in sorted(rows.items())}


def percent(score: Score) -> str:
    """Rounded down, so that only a full score reads 100%."""
    tenths = 1000 * score.passed // score.applicable
    return "100%" if tenths == 1000 else f"{tenths / 10:.1f}%"
