"""What the page's script reads: for each API and column, what was tested and each gap."""

import base64
import gzip
import hashlib
import json
from typing import Any

from ..inputs.dtypes import STANDARD
from ..spec import Api, Spec
from ..spec.extra import is_extra
from .accuracy import figures
from .comparison import Column, Comparison
from .gaps import LONGEST_REPRODUCER, Gap, gaps_of, is_about, keywords_of, standard
from .kinds import condition_text, unsized
from .markup import printable, safe_url
from .model import Failure, Result
from .report import COMPILED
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
        is_nominal = result.topic == "signature"
        return self.clause(
            (name, result.level, result.clause, safe_url(result.link), is_nominal, is_extra(result.id))
        )

    def result(self, result: Result) -> int | list[Any]:
        """One that passed with nothing to add is only the number of its clause."""
        notes = [result.reason, *(f"{dtype}: {figure.description}" for dtype, figure in figures(result))]
        note = "\n".join(filter(None, notes))
        if result.outcome == "passed" and not note and not result.partial:
            return self.clause_of(result)
        blocker = [result.blocked_by, result.keyword] if result.outcome == "blocked" else []
        return [self.clause_of(result), result.outcome, self.line(note), result.partial, *blocker]

    def example(self, failure: Failure) -> dict[str, Any]:
        repro = self.lines(failure.repro) if len(failure.repro) <= LONGEST_REPRODUCER else None
        return {
            "dtypes": failure.dtypes,
            "seen": self.line(failure.got),
            "message": self.lines(failure.message),
            "repro": repro,
        }

    def gap(self, gap: Gap) -> dict[str, Any]:
        first = gap.example
        singles = {f.dtypes[0]: f for f in gap.failures if len(set(f.dtypes)) == 1 and len(f.repro) <= _SHORT}
        # It is in links, so it depends on nothing but the gap.
        identity = ascii((gap.result.id, unsized(first.kind), condition_text(first.when), gap.needs))
        return {
            "id": hashlib.sha256((identity + gap.symptom[:6]).encode(errors="replace")).hexdigest()[:8],
            "clause": self.clause_of(gap.result),
            "symptom": gap.symptom,
            "condition": gap.condition(),
            "raises": first.raises,
            "needs": gap.needs,
            "without": gap.without,
            "total": gap.is_total,
            "known": all(failure.expected for failure in gap.failures),
            "dtypes": None if gap.in_any_dtype else [failure.dtypes for failure in gap.failures],
            "dtypeWords": "" if gap.in_any_dtype else dtype_words(gap.failures),
            "hasMoreDtypes": not gap.in_any_dtype and len(dtype_names(gap.failures)) > MOST_DTYPES,
            "examples": [self.example(f) for f in (first, *singles.values()) if f is first or f != first],
        }

    def cell(self, name: str, column: Column) -> dict[str, Any]:
        results, spec = column.by_api.get(name, []), standard(column.report.spec_version)
        api = spec.apis.get(name)
        gaps = [gap for result in results for gap in gaps_of(result, spec)]
        return {
            "results": list(map(self.result, results)),
            "gaps": [self.gap(gap) for gap in sorted(gaps, key=lambda gap: (not gap.is_total, gap.rank))],
            "keywords": [keyword for keyword in keywords_of(api) if _was_tested(keyword, results)],
            "accepts": _accepted(api, spec),
            "mocked": [self.clause_of(result) for result in results if result.details.get("mocked")],
            "observed": [f"{o.name}: {o.value}" for o in column.report.observations if o.function == name],
        }


def _was_tested(keyword: str, results: list[Result]) -> bool:
    own = [result for result in results if is_about(result, keyword)]
    return not own or any(result.is_verdict for result in own)


def _accepted(api: Api | None, spec: Spec) -> list[str] | None:
    """The dtypes that the standard defines it for. None if it does not say."""
    if api and "accepts" in api.facts:
        return spec.dtypes(*api.facts["accepts"])
    return spec.dtypes("all") if api and (api.on_array or "x" in api.parameters) else None


def _names(value: object) -> list[str]:
    """`options` is free-form."""
    return list(map(str, value)) if isinstance(value, list) else []


def _library(column: Column) -> dict[str, Any]:
    report = column.report
    return {
        "name": column.name,
        "module": report.library["module"],
        "version": column.version,
        "group": column.group,
        "dtypes": _names(report.options.get("dtypes")),
        "absent": _names(report.options.get("absent_dtypes")),
        # Why a function may not have met every dtype and keyword.
        "sampled": report.mode == COMPILED,
        "partial": column.lacks_checks,
    }


def _api(name: str, chapter: str, comparison: Comparison, packer: _Packer) -> dict[str, Any]:
    versions = (standard(version).apis.get(name) for version in reversed(comparison.spec_versions))
    api = next(filter(None, versions), None)
    return {
        "name": name,
        "chapter": chapter,
        "signature": api.signature if api else "",
        "link": api.link if api else "",
        "keywords": keywords_of(api),
        "cells": [packer.cell(name, column) for column in comparison.columns],
    }


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _printable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [each if type(each) is int else _printable(each) for each in value]
    return printable(value) if isinstance(value, str) else value


def packed(comparison: Comparison) -> str:
    """JSON, gzipped and in base 64. Reproducers share most of their lines, so they are lists of numbers."""
    packer, libraries = _Packer(), list(map(_library, comparison.columns))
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
