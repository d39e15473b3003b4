"""The answers as Markdown, to paste into a discussion."""

import re
from collections.abc import Iterator, Sequence

from ..results import markup
from .answer import Answer, Part

_COLUMNS = ("Library", "Part", "Type", "Value", "Dtype", "Shape", "Warnings", "Printed", "Error")
# Nothing here can end a code span or a cell.
_LITERAL = re.compile(r"[\w .,:+'()\[\]-]+", re.ASCII)


def as_markdown(source: str, answers: Sequence[Answer]) -> str:
    """A column that would be empty is left out."""
    rows = [row for answer in answers for row in _rows(answer)]
    used = [column for column in _COLUMNS if any(row.get(column) for row in rows)]
    table = markup.table(used, ([row.get(column, "") for column in used] for row in rows))
    return f"{markup.block(source.strip(), 'python')}\n\n{table}\n"


def _rows(answer: Answer) -> Iterator[dict[str, str]]:
    first, *rest = answer.parts or [Part("", "")]
    library = f"{markup.code(answer.module)} {markup.text(answer.version)}".strip()
    yield _cells(first) | {
        "Library": f"{markup.text(answer.label)}: {library}" if answer.label else library,
        "Warnings": "<br>".join(map(markup.text, answer.warnings)),
        "Printed": markup.text(answer.printed),
        "Error": markup.text(answer.error or first.error),
    }
    yield from map(_cells, rest)


def _cells(part: Part) -> dict[str, str]:
    return {
        "Part": _literal(part.path),
        "Type": _literal(part.type),
        "Value": _literal(part.value),
        "Dtype": _literal(part.dtype),
        "Shape": _literal(part.shape),
        "Error": markup.text(part.error),
    }


def _literal(text: str) -> str:
    return f"`{text}`" if _LITERAL.fullmatch(text) else markup.text(text)
