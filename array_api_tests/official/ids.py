"""From an id of the official suite to result ids of ours."""

import re
from collections.abc import Callable

from .catalogue import SPECIAL_CASES, CatalogueRow


def translate(text: str, everything: list[CatalogueRow]) -> tuple[frozenset[str], frozenset[str] | None]:
    """Result ids and dtypes (None is all) for a file, class or test, with or without its parameter.

    `text` has lost the package's folder. Text that is no whole id stands for every id that contains it.
    """
    head, bracket, parameter = text.partition("[")
    rows = _named_rows(everything, [part.strip() for part in head.split("::")])
    if rows and rows[0].file == SPECIAL_CASES and (case := re.fullmatch(r" ?(\w+\()(.*)\) ?->.*", parameter)):
        from .conditions import clauses_for  # it needs NumPy, which `baseline` can often do without

        chosen = [row for row in rows if row.parameter == case[1]]
        return frozenset(name for row in chosen for name in clauses_for(row.api, case[2])), None
    if bracket:
        wanted = re.sub(r"^(?!linalg-|fft-)\w+-(?=[A-Za-z_])", "*-", parameter.replace(" ", ""))
        rows = [row for row in rows if f"{row.parameter}]".replace(" ", "") == wanted]
    # A stray mark or a word that all ids have must not excuse everything.
    if not rows and any(word not in "array_api_tests.py" for word in re.findall(r"[a-z0-9]{3,}", text)):
        rows = [row for row in everything if text in _full_id(row)]
    dtypes = {row.dtype for row in rows if row.dtype} if bracket and all(row.dtype for row in rows) else ()
    return frozenset(name for row in rows for name in row.ids), frozenset(dtypes) or None


def _full_id(row: CatalogueRow) -> str:
    closing = "" if row.parameter.endswith("(") else "]"
    return f"{row.file}::{row.path}" + (f"[{row.parameter}{closing}" if row.parameter else "")


def _named_rows(rows: list[CatalogueRow], names: list[str]) -> list[CatalogueRow]:
    """Tests have moved between files and into classes, so those only choose among tests of one name."""
    file = names.pop(0) if names[0].endswith(".py") else None
    if not names or (file and all(row.file != file for row in rows)):
        return [row for row in rows if row.file == file]
    rows = [row for row in rows if names[-1] in row.path.split("::")]
    narrowing: list[Callable[[CatalogueRow], bool]] = [
        lambda row: row.file == file,
        lambda row: row.path == "::".join(names),
    ]
    for fits in narrowing:
        rows = [row for row in rows if fits(row)] or rows
    return rows
