"""Finds a proposal's folder and reads its two files."""

import ast
import re
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ..engine.check import Check, checks_in
from ..errors import LIBRARY_ERRORS, UsageError, describe, plain, unknown
from ..files import read_text, read_toml
from ..spec.loader import DATA
from ..spec.model import Table
from ..spec.special import case_name

FORMAT = 1
SHIPPED = DATA / "proposals"
OVERLAY, CHECKS = "proposal.toml", "checks.py"
NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_TABLES = ("api", "clauses", "cases", "promotion")
_KEYS = {"format": int, "title": str, "link": str, **dict.fromkeys(_TABLES, dict)}
_TYPE_WORDS = {int: "a whole number", str: "a string", dict: "a table", bool: "true or false", list: "a list"}
_REMOVED = (
    "api.ARRAYS", "api.Blueprint", "api.grid",
    "run.explore", "run.failures", "run.lean", "run.profile", "run.thorough",
)  # fmt: skip


@dataclass(frozen=True)
class Proposal:
    folder: Path
    title: str
    link: str
    apis: dict[str, Table]
    clauses: dict[str, dict[str, Table]]  # its special cases too
    promotion: dict[str, Table]

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def error(self, where: str, problem: object) -> UsageError:
        return UsageError(f"{self.folder / OVERLAY}: {plain(where)}: {problem}")


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{OVERLAY}"))


def find_folder(name_or_path: str, start: Path) -> Path:
    """A folder of the user's wins over a shipped proposal of the same name."""
    path = start / name_or_path
    try:
        if path.name == OVERLAY and path.is_file():
            return path.parent
        if (path / OVERLAY).is_file():
            return path
        if name_or_path in shipped_names():
            return SHIPPED / name_or_path
        if name_or_path and path.exists():
            raise UsageError(f"{name_or_path} is not a proposal, which is a folder that holds {OVERLAY}.")
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read the proposal {name_or_path!r}: {describe(error)}") from None
    raise UsageError(f"{unknown('proposal', name_or_path, shipped_names())} Or give the path of a folder.")


def read_proposal(folder: Path) -> Proposal:
    path = folder / OVERLAY
    data = read_toml(path)
    if "format" not in data:
        raise UsageError(f"{path}: the key 'format' is missing. Begin the file with: format = {FORMAT}")
    if type(data["format"]) is not int or data["format"] != FORMAT:
        raise UsageError(f"{path} has format {data['format']!r}, and this release reads: format = {FORMAT}")
    require_keys(data, {key: {kind} for key, kind in _KEYS.items()}, f"{path}")
    if not data.get("title", "").strip():
        raise UsageError(f"{path}: the key 'title' is missing or empty.")
    apis, clauses, cases, promotion = (data.get(key, {}) for key in _TABLES)
    proposal = Proposal(folder, data["title"], data.get("link", ""), apis, clauses, promotion)
    for key, depth in zip(_TABLES, (1, 2, 2, 1), strict=True):
        _require_tables(proposal, key, data.get(key, {}), depth)
    for api, domains in cases.items():
        _add_cases(proposal, api, domains)
    if not any(table for part in (apis, clauses, promotion) for table in part.values()):
        raise UsageError(f"{path} proposes nothing: it has no [api.NAME] or [clauses.NAME] table with keys.")
    return proposal


def _require_tables(proposal: Proposal, where: str, table: object, depth: int) -> None:
    if not isinstance(table, dict):
        raise proposal.error(where, f"this must be a table, not {table!r}.")
    for name, inner in table.items() if depth else ():
        _require_tables(proposal, f"{where}.{name}", inner, depth - 1)


def _add_cases(proposal: Proposal, api: str, domains: Table) -> None:
    """A special case is a clause with a rule."""
    for domain, cases in domains.items():
        if domain not in ("real", "complex"):
            remedy = f'write [cases."{api}".real] or [cases."{api}".complex], and quote a name with a dot.'
            raise proposal.error(f"cases.{api}.{domain}", remedy)
        for name, case in cases.items():
            table = case if isinstance(case, dict) else {"rule": case}
            clauses, clause = proposal.clauses.setdefault(api, {}), case_name(domain, name)
            if clause in clauses:
                raise proposal.error(f"cases.{api}.{domain}.{name}", f"it is in clauses.{api} as well.")
            clauses[clause] = table | {"domain": domain}


def require_keys(table: Table, known: dict[str, set[type[Any]]], where: str) -> None:
    for key, value in table.items():
        if key not in known:
            raise UsageError(f"{where}: {unknown('key', key, known)}")
        if type(value) not in known[key]:
            wanted = " or ".join(sorted(_TYPE_WORDS.get(kind, kind.__name__) for kind in known[key]))
            raise UsageError(f"{where}: {key} must be {wanted}, not {value!r}.")
        if key == "link" and not re.fullmatch(r"https?://\S+", value):
            raise UsageError(f"{where}: link must be an http or https address, not {value!r}.")


def load_checks(proposal: Proposal) -> list[Check]:
    """Runs the proposal's Python file, if it has one."""
    path = proposal.folder / CHECKS
    if not path.is_file():
        return []
    source = read_text(path)
    module = ModuleType("proposal_" + re.sub(r"\W", "_", proposal.name))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        _refuse_removed_names(ast.parse(source, module.__file__), path)
        exec(compile(source, module.__file__, "exec"), vars(module))
    except UsageError:
        raise
    except LIBRARY_ERRORS as error:
        raise UsageError(blame(error, path)) from None
    return checks_in(module)


def _refuse_removed_names(tree: ast.Module, path: Path) -> None:
    """Some would only fail once a library is tried, and none with a word on what to do."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module == "array_api_tests.api":
            used = [f"api.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            used = [f"{node.value.id}.{node.attr}"]
        else:
            continue
        for name in filter(_REMOVED.__contains__, used):
            remedy = 'Declare a space with @over: CHANGELOG.md has the steps, under "Upgrading".'
            raise UsageError(f"{path}, line {node.lineno}: {name} has been removed. {remedy}")


def blame(error: BaseException, path: Path) -> str:
    """An error, with the last line of a proposal's Python file that it passed through."""
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    return f"{path}{f', line {lines[-1]}' if lines else ''}: {describe(error)}"
