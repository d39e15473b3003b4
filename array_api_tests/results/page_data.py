"""What the page's script reads: for each API and column, what was tested and each gap."""

import base64
import gzip
import hashlib
import json
from typing import Any

from ..inputs.dtypes import STANDARD
from ..spec import LEVELS, Api, Spec
from ..spec.extra import is_extra
from .accuracy import figures
from .comparison import CPU, Column, Comparison
from .counterparts import is_shown_by, needs_compiler
from .gaps import Gap, gaps_of, is_about, keywords_of, standard
from .kinds import condition_text, unsized
from .markup import printable, safe_url
from .model import Failure, Result
from .scores import ApiScore
from .wording import MOST_DTYPES, dtype_names, dtype_words

# A gap has its shortest reproducer, and one for each single dtype if that is no longer than this.
_SHORT = 2500


class _Pool:
    """Numbers each distinct value, so that the page holds it once."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}

    def __call__(self, value: Any) -> int:
        return self.numbers.setdefault(value, len(self.numbers))


class _Packer:
    def __init__(self) -> None:
        self.line, self.clause = _Pool(), _Pool()

    def lines(self, text: str) -> list[int]:
        return [self.line(line) for line in text.rstrip().split("\n")]

    def clause_of(self, result: Result) -> int:
        name = result.id.removeprefix(f"{result.function}/")
        return self.clause(
            (name, result.level, result.clause, safe_url(result.link), result.topic, is_extra(result.id))
        )

    def result(self, result: Result, column: Column) -> int | list[Any]:
        """One that passed with nothing to add is only the number of its clause."""
        if result.outcome == "passed" and not result.reason and not result.partial:
            return self.clause_of(result)
        packed = [self.clause_of(result), result.outcome, self.line(result.reason), result.partial]
        if result.outcome == "blocked":
            packed += [result.blocked_by, result.keyword, result.id in column.at_edges]
        return packed

    def example(self, failure: Failure) -> dict[str, Any]:
        return {
            "dtypes": failure.dtypes,
            "seen": self.line(failure.got),
            "message": self.lines(failure.message),
            "repro": self.lines(failure.repro),
        }

    def breach(self, gap: Gap) -> dict[str, Any]:
        """What a gap has for one of its clauses."""
        first = gap.example
        singles = {f.dtypes[0]: f for f in gap.failures if len(set(f.dtypes)) == 1 and len(f.repro) <= _SHORT}
        # It is in links, so it depends on nothing but the gap.
        identity = ascii((gap.result.id, unsized(first.kind), condition_text(first.when), gap.needs))
        return {
            "id": hashlib.sha256((identity + gap.symptom[:6]).encode(errors="replace")).hexdigest()[:8],
            "clause": self.clause_of(gap.result),
            "raises": first.raises,
            "known": all(failure.expected for failure in gap.failures),
            "examples": [self.example(f) for f in (first, *singles.values()) if f is first or f != first],
        }

    def gaps(self, gaps: list[Gap], column: Column, cpu: Column | None) -> list[dict[str, Any]]:
        """Those that read alike are one, with several clauses. It has the level of the strictest."""
        merged: dict[str, dict[str, Any]] = {}
        ranked = sorted(gaps, key=lambda gap: (gap.edge, not gap.is_total, gap.rank))
        for gap in sorted(ranked, key=lambda gap: LEVELS.index(gap.result.level)):
            mixes = {tuple(sorted(set(failure.dtypes))) for failure in gap.failures}
            facts = {
                "symptom": gap.symptom,
                "condition": gap.condition(),
                "needs": gap.needs,
                "without": _left_out(gap, gaps),
                "edge": gap.edge,
                "origin": _origin(gap, column, cpu),
                "dtypes": None if gap.in_any_dtype else sorted(mixes),
                "dtypeWords": "" if gap.in_any_dtype else dtype_words(gap.failures),
                "hasMoreDtypes": not gap.in_any_dtype and len(dtype_names(gap.failures)) > MOST_DTYPES,
            }
            key = gap.refused or repr(facts)
            entry = merged.setdefault(key, facts | {"total": gap.is_total, "breaches": []})
            entry["breaches"].append(self.breach(gap))
        return sorted(merged.values(), key=lambda entry: entry["edge"])

    def cell(self, name: str, column: Column, cpu: Column | None) -> dict[str, Any]:
        results, spec = column.by_api.get(name, []), standard(column.report.spec_version)
        api = spec.apis.get(name)
        return {
            "results": [self.result(result, column) for result in results],
            "gaps": self.gaps([gap for result in results for gap in gaps_of(result, spec)], column, cpu),
            "keywords": [keyword for keyword in keywords_of(api) if _was_tested(keyword, results)],
            "accepts": _accepted(api, spec),
            "lacking": _why_lacking(api, results, column) if api else "",
            "wrapped": column.report.is_of_wrapped_array(name),
            "accuracy": [
                [dtype, self.line(figure.description)]
                for result in results
                for dtype, figure in figures(result)
            ],
            "mocked": [self.clause_of(result) for result in results if result.details.get("mocked")],
            "observed": [f"{o.name}: {o.value}" for o in column.report.observations if o.function == name],
        }


def _left_out(gap: Gap, siblings: list[Gap]) -> list[str]:
    """A signature that is only read shows the wrong default that a call then meets."""
    is_read = gap.result.topic == "signature" and not gap.needs and not gap.example.raises
    return sorted({keyword for each in (siblings if is_read else [gap]) for keyword in each.without})


def _origin(gap: Gap, column: Column, cpu: Column | None) -> str:
    """What it takes to meet it beside the call: "compiler" or "gpu". "eager" if only the eager run met it."""
    name = gap.result.id
    if column.is_compiled:
        eager = column.eager.reported.get(name) if column.eager else None
        if all(needs_compiler(failure, eager) for failure in gap.failures):
            return "compiler"
        if not any(is_shown_by(failure, column.reported[name].failures) for failure in gap.failures):
            return "eager"
    if cpu and name in cpu.reported and not is_shown_by(gap.example, cpu.reported[name].failures):
        return "gpu"
    return ""


def _why_lacking(api: Api, results: list[Result], column: Column) -> str:
    """The reason, if the library or its compiler does without the API and no clause fails for that."""
    present = column.reported.get(f"{api.name}/present")
    if present is None or present.partial or {api.extension, api.needs} & set(_option(column, "disabled")):
        return ""
    if present.outcome == "blocked":
        needed = column.reported.get(f"{present.blocked_by}/present")
        return f"it {present.reason}" if needed and needed.is_failure else ""
    if present.outcome == "skipped":
        return present.reason if api.extension or api.needs else ""
    values = column.reported.get(f"{api.name}/values")
    is_refused = column.is_compiled and api.needs and ApiScore.of(results).untested
    return values.reason if is_refused and values else ""


def _was_tested(keyword: str, results: list[Result]) -> bool:
    own = [result for result in results if is_about(result, keyword)]
    return not own or any(result.is_verdict for result in own)


def _accepted(api: Api | None, spec: Spec) -> list[str] | None:
    """The dtypes that the standard defines it for. None if it does not say."""
    if api and "accepts" in api.facts:
        return spec.dtypes(*api.facts["accepts"])
    return spec.dtypes("all") if api and (api.on_array or "x" in api.parameters) else None


def _option(column: Column, key: str) -> list[str]:
    """A list of names. `options` is free-form."""
    value = column.report.options.get(key)
    return list(map(str, value)) if isinstance(value, list) else []


def _library(column: Column, cpu: Column | None) -> dict[str, Any]:
    report = column.report
    return {
        "name": column.name,
        "module": report.library["module"],
        "version": column.version,
        "standard": report.spec_version,
        "family": column.family,
        "group": column.group,
        "hardware": column.hardware,
        "eager": column.eager.name if column.eager else "",
        "cpu": cpu.name if cpu else "",
        "dtypes": _option(column, "dtypes"),
        "absent": _option(column, "absent_dtypes"),
        # Why a function may not have met every dtype and keyword.
        "sampled": column.is_compiled,
        "partial": column.lacks_checks,
    }


def _on_cpu(column: Column, comparison: Comparison) -> Column | None:
    """What a run on a GPU is compared with."""
    return None if column.hardware == CPU else comparison.eager_run(column, CPU)


def _api(name: str, chapter: str, comparison: Comparison, packer: _Packer) -> dict[str, Any]:
    versions = (standard(version).apis.get(name) for version in reversed(comparison.spec_versions))
    api = next(filter(None, versions), None)
    return {
        "name": name,
        "chapter": chapter,
        "signature": api.signature if api else "",
        "link": api.link if api else "",
        "keywords": keywords_of(api),
        "cells": [packer.cell(name, column, _on_cpu(column, comparison)) for column in comparison.columns],
    }


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _printable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [each if type(each) is int else _printable(each) for each in value]
    return printable(value) if isinstance(value, str) else value


def packed(comparison: Comparison) -> str:
    """JSON, gzipped and in base 64. Reproducers share most of their lines, so they are lists of numbers."""
    packer = _Packer()
    libraries = [_library(column, _on_cpu(column, comparison)) for column in comparison.columns]
    apis = [_api(name, chapter, comparison, packer) for chapter, n in comparison.apis.items() for name in n]
    data = {
        "libraries": libraries,
        "standardDtypes": STANDARD,
        "apis": apis,
        "clauses": list(packer.clause.numbers),
        "lines": list(packer.line.numbers),
    }
    text = json.dumps(_printable(data), separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()
