"""A comparison as one HTML page that needs nothing else."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path

import jinja2
from markupsafe import Markup

from .accuracy import BOUNDS, heat_map
from .comparison import COUNTS, CPU, DENOMINATORS, Comparison, percent
from .disputed import EXPLANATION, disputed
from .markup import printable, safe_url
from .page_data import packed

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("data", "address", "search", "answer", "elements", "matrix", "gaps", "detail", "lists", "page")


def _read(*names: str) -> str:
    return "\n".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in names)


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def html(comparison: Comparison, findings: Mapping[str, str] | None = None) -> str:
    """`findings` has the address of each column's findings, if they are published beside the page."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    style, script = _read("page.css"), _read(*(f"{name}.js" for name in _SCRIPTS))
    return environment.get_template("page.html").render(
        comparison=comparison,
        columns=comparison.columns,
        data=packed(comparison),
        heat_map=heat_map(comparison),
        disputed=disputed(comparison.columns),
        disputed_explanation=EXPLANATION,
        has_gpu=any(column.hardware != CPU for column in comparison.columns),
        findings=findings or {},
        counts=COUNTS,
        safe_url=safe_url,
        bounds=BOUNDS,
        denominators=DENOMINATORS,
        percent=percent,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
    )
