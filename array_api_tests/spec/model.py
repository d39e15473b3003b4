"""One version of the standard, as values."""

import ast
import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

Table = dict[str, Any]  # of TOML

CHAPTERS = (
    "array-object", "constants", "creation", "data-types", "elementwise", "fft", "indexing", "inspection",
    "linalg", "linear-algebra", "manipulation", "operators", "searching", "sets", "sorting", "statistics",
    "utility",
)  # fmt: skip
KINDS = ("function", "method", "attribute", "constant", "dtype")
LEVELS = ("must", "should", "convention", "proposal")
TOPICS = (
    "signature",
    "dtype",
    "shape",
    "values",
    "special-cases",
    "accuracy",
    "errors",
    "copy",
    "device",
    "host-transfer",
    "autodiff",
    "history",
    "programs",
)
# Judged on every case that passes arrays, without being declared.
UNALTERED, STAYS, ELSEWHERE, OWN = "inputs-unaltered", "stays-on-device", "other-devices", "own-array"
# Judged on some of the cases that held, by making them again in a sequence of calls.
SEQUENCED = AFTER, LASTS, USABLE, APART = (
    "after-other-calls",
    "result-lasts",
    "result-usable",
    "result-independent",
)
IMPLICIT = UNALTERED, STAYS, ELSEWHERE, OWN, *SEQUENCED
PLAIN_CLAUSES = "values", "dtype", "shape"  # those that the plainest call is held to
# The clauses that do not depend on what an API computes.
BARE = "present", "signature", *IMPLICIT


@dataclass(frozen=True)
class Clause:
    """One requirement on one API. Its id is also the id of its result."""

    api: str
    name: str
    topic: str
    level: str
    says: str
    link: str
    untestable: str
    facts: Mapping[str, Any]

    @property
    def id(self) -> str:
        return f"{self.api}/{self.name}"

    def answers_for(self, other: "Clause") -> bool:
        """Whether a fault of both may be charged to this one alone. A `must` never yields to less."""
        return self.id != other.id and self.level in ("must", other.level)


@dataclass(frozen=True)
class Api:
    name: str
    chapter: str
    kind: str  # one of KINDS
    link: str
    signature: str
    syntax: str  # how Python spells a special method, such as "{0} + {1}"
    mutates: bool  # may alter its first argument
    optional: bool  # the name need not exist
    needs: str  # a capability that the library has to claim
    clauses: Mapping[str, Clause]
    facts: Mapping[str, Any]
    # Only a proposal sets the rest.
    like: str = ""  # the API whose checks judge this one
    dropped: frozenset[str] = frozenset()  # the dtypes that its checks may offer, and it does not accept
    has_new_namespace: bool = False  # which a library cannot leave out, as it may an extension

    @property
    def extension(self) -> str | None:
        is_inside = self.name.startswith(f"{self.chapter}.") and not self.has_new_namespace
        return self.chapter if is_inside else None

    @cached_property
    def as_checked(self) -> "Api":
        """The API under the name that the built-in checks know."""
        return replace(self, name=self.like) if self.like else self

    @property
    def family(self) -> str:
        """The function that an operator stands for, or else the API's own name."""
        return str(self.facts.get("function", self.name))

    @cached_property
    def on_array(self) -> bool:
        return self.kind in ("method", "attribute")

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        """The signature's parameters by name, without `self`."""
        return parse_signature(self.signature or "()")


@dataclass(frozen=True)
class Spec:
    version: str
    apis: Mapping[str, Api]
    categories: Mapping[str, list[str]]
    promotion: Mapping[str, Mapping[str, str]]
    facts: Mapping[str, Any]

    def dtypes(self, *categories: str) -> list[str]:
        """The dtypes in any of these categories, in the standard's order. A dtype is its own category."""
        chosen = {dtype for name in categories for dtype in self.categories.get(name, [name])}
        return [dtype for dtype in self.categories["all"] if dtype in chosen]

    def promote(self, *dtypes: str) -> str | None:
        """The promoted dtype, or None where the standard defines none."""
        result: str | None = dtypes[0]
        for dtype in dtypes[1:]:
            result = self.promotion.get(result or "", {}).get(dtype)
        return result

    def clauses(self) -> list[Clause]:
        return [clause for api in self.apis.values() for clause in api.clauses.values()]


def parse_signature(text: str) -> dict[str, inspect.Parameter]:
    """Read "(x, /, *, axis=None)" without running it."""
    function = ast.parse(f"def f{text}: pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    args, kinds = function.args, inspect.Parameter
    positional = [(arg, kinds.POSITIONAL_ONLY) for arg in args.posonlyargs] + [
        (arg, kinds.POSITIONAL_OR_KEYWORD) for arg in args.args
    ]
    defaults = [None] * (len(positional) - len(args.defaults)) + list(args.defaults)
    rows: list[tuple[ast.arg, Any, ast.expr | None]] = [
        (arg, kind, default) for (arg, kind), default in zip(positional, defaults, strict=True)
    ]
    if args.vararg:
        rows.append((args.vararg, kinds.VAR_POSITIONAL, None))
    rows += [(arg, kinds.KEYWORD_ONLY, d) for arg, d in zip(args.kwonlyargs, args.kw_defaults, strict=True)]
    return {
        arg.arg: kinds(arg.arg, kind, default=ast.literal_eval(default) if default else kinds.empty)
        for arg, kind, default in rows
    }
