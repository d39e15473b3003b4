"""A comparison as one HTML page that needs nothing else."""

import base64
import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from .accuracy import BOUNDS, figures, heat_map
from .comparison import DENOMINATORS, Comparison, percent
from .markup import printable, safe_url
from .model import Result
from .terminal import dtype_list

_TEMPLATES = Path(__file__).parent / "templates"


class _Pool:
    """Numbers each distinct value, so that the page holds it once."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}

    def __call__(self, value: Any) -> int:
        return self.numbers.setdefault(value, len(self.numbers))


def _data(comparison: Comparison) -> dict[str, Any]:
    """What page.js reads. Every text is a number in `strings`, and one of several lines is a list of them."""
    string, clauses = _Pool(), _Pool()

    def lines(text: str) -> list[int]:
        return [string(line) for line in text.rstrip().split("\n")]

    def packed(result: Result) -> int | list[Any]:
        words = (
            result.id.removeprefix(f"{result.function}/"),
            result.level,
            result.clause,
            safe_url(result.link),
        )
        clause = clauses(tuple(map(string, words)))
        notes = [result.reason, *(f"{dtype}: {figure.description}" for dtype, figure in figures(result))]
        note = "\n".join(filter(None, notes))
        if result.outcome == "passed" and not note:
            return clause
        entry: list[Any] = [clause, string(result.outcome), lines(note)]
        if result.is_failure:
            shown = min(result.failures, key=lambda failure: len(failure.repro))
            dtypes = dtype_list(result.failures, len(result.failures))
            entry += [string(dtypes), lines(shown.message), lines(shown.repro), int(result.expected)]
        return entry

    apis = [
        [
            printable(api),
            printable(chapter),
            [list(map(packed, c.by_api.get(api, []))) for c in comparison.columns],
        ]
        for chapter, names in comparison.apis.items()
        for api in names
    ]
    return {
        "libraries": [[column.name, printable(column.version)] for column in comparison.columns],
        "apis": apis,
        "clauses": list(clauses.numbers),
        "strings": [printable(text) for text in string.numbers],
    }


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def html(comparison: Comparison) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    return environment.get_template("page.html").render(
        comparison=comparison,
        columns=comparison.columns,
        data=_data(comparison),
        heat_map=heat_map(comparison),
        bounds=BOUNDS,
        denominators=DENOMINATORS,
        percent=percent,
        cell_link=lambda api, column: "#" + urlencode({"api": printable(api), "library": column.name}),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
    )
