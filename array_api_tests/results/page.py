"""A comparison as one HTML page that needs nothing else."""

import base64
import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from .accuracy import BOUNDS, heat_map
from .comparison import DENOMINATORS, Comparison, percent
from .markup import printable
from .page_data import packed

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("data.js", "address.js", "answer.js", "elements.js", "matrix.js", "detail.js", "page.js")


def _read(*names: str) -> str:
    return "\n".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in names)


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
    style, script = _read("page.css"), _read(*_SCRIPTS)
    return environment.get_template("page.html").render(
        comparison=comparison,
        columns=comparison.columns,
        data=packed(comparison),
        heat_map=heat_map(comparison),
        bounds=BOUNDS,
        denominators=DENOMINATORS,
        percent=percent,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
    )
