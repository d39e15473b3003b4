"""How a check is declared and found."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from types import ModuleType
from typing import Any, ClassVar, TypeVar

from ..programs.program import Program
from ..spaces.declaring import Declaration, Declared, arrays
from ..spaces.factors import Rule
from ..spaces.planner import Budget, Subject
from ..spec import IMPLICIT, Api, Clause, Spec
from ..spec.extra import refiled
from ..spec.model import OWN, SEQUENCED, UNALTERED

F = TypeVar("F", bound=Callable[..., Any])
CHECKS_PACKAGE = "array_api_tests.checks"

Apis = str | Iterable[str] | Callable[[Api], bool]
Clauses = Iterable[str] | Callable[[Clause], bool]


@dataclass(frozen=True)
class Check:
    function: Callable[..., Any]
    apis: frozenset[str] | Callable[[Api], bool]
    clauses: frozenset[str] | Callable[[Clause], bool]
    implicit: bool
    skips: Mapping[str, str]
    space: Declaration | None  # if there is one, `function` makes the case for a point of it
    is_extra: ClassVar[bool] = False  # it is for the dtypes outside the standard
    excuses_refusals: ClassVar[bool] = False  # a library may say that it has no kernel for a dtype

    @property
    def name(self) -> str:
        return self.function.__name__

    def fitted(self, budget: Budget) -> Budget:
        return budget

    def stand_in(self) -> Callable[..., Any] | None:
        """What runs its jobs in place of `run_job`, for a check that needs another spec than the run's."""
        return None

    def is_for(self, program: Program) -> bool:
        return True

    def declared(self, api: Api) -> list[Clause]:
        """The clauses of this version that the check must judge, or explain why it could not."""
        if not callable(self.clauses) and self.clauses.isdisjoint(api.clauses):
            return []
        known = api.as_checked
        if not (self.apis(known) if callable(self.apis) else known.name in self.apis):
            return []
        return [
            clause
            for clause in api.clauses.values()
            if (self.clauses(clause) if callable(self.clauses) else clause.name in self.clauses)
            and not clause.untestable
        ]


def check(
    apis: Apis = lambda api: True,
    *,
    clauses: Clauses,
    implicit: bool = True,
    skips: Mapping[str, str] | None = None,
) -> Callable[[Callable[..., Any]], Check]:
    """Declare a check. It runs once for each of `apis` that has any of `clauses` in the tested version.

    Both are names or a predicate. `implicit=False` leaves out the clauses that are judged on all cases.
    `skips` says, for a clause that a library may give no occasion to judge, why that would be.
    """
    names = apis if callable(apis) else frozenset([apis] if isinstance(apis, str) else apis)
    chosen = clauses if callable(clauses) else frozenset(clauses)
    return lambda f: Check(f, names, chosen, implicit, skips or {}, getattr(f, "space", None))


def over(*rules: Rule, **parts: Declared | arrays) -> Callable[[F], F]:
    """Declare what may vary in a check. Its function then makes the case for one point.

    That is given the run, the factors and arrays that its parameters name, and in `**options` the other
    keywords that are not omitted. It returns None for a point that no rule could exclude.
    """

    def declare(function: F) -> F:
        function.space = Declaration(*rules, **parts)  # type: ignore[attr-defined]
        return function

    return declare


@dataclass(frozen=True)
class Job:
    """One check on one API: the unit that is run, and one pytest item."""

    check: Check
    api: Api
    declared: tuple[Clause, ...]

    @property
    def module(self) -> str:
        return self.check.function.__module__.rpartition(".")[2]

    @cached_property
    def name(self) -> str:
        return f"{self.check.name}[{self.api.name}]"

    @property
    def family(self) -> str:
        """Jobs of one family make much the same calls, so a library that compiles wants them together."""
        return self.api.family

    @cached_property
    def subject(self) -> Subject:
        topics = {self.api.clauses.get(clause.name, clause).topic for clause in self.declared}
        if "autodiff" in topics:
            # The plan of a check for one direction leaves draws little to add.
            directions = {clause.name.partition("-")[0] for clause in self.declared}
            return "side" if directions in ({"tangent"}, {"cotangent"}) else "derivatives"
        if "programs" in topics:
            return "programs"
        copies = "copy" in topics and "copy" in self.api.parameters
        if copies or "host-transfer" in topics or self.api.as_checked.name == "astype":
            return "copies"
        if self.api.chapter == "data-types" or self.api.kind == "attribute":
            return "dtypes"
        is_main = "special-cases" in topics or any(clause.name == "values" for clause in self.declared)
        if not is_main and "values" in self.api.clauses:
            return "side"
        return "other" if self.api.family == self.api.name else "operators"

    @cached_property
    def is_sequenced(self) -> bool:
        """Whether its cases are made again in sequences. One that judges a shape has a whole result."""
        is_whole = self.check.implicit or any((c.name, c.level) == ("shape", "must") for c in self.declared)
        return is_whole and not self.check.is_extra

    @cached_property
    def clauses(self) -> list[Clause]:
        """Every clause that the job can give a result for."""
        if self.check.is_extra:
            unaltered = self.api.clauses.get(UNALTERED) if self.check.implicit else None
            return [*self.declared, *filter(None, [unaltered and refiled(unaltered)])]
        names = IMPLICIT if self.check.implicit else (OWN, *SEQUENCED) if self.is_sequenced else ()
        return [*self.declared, *(self.api.clauses[name] for name in names if name in self.api.clauses)]

    @property
    def with_cases(self) -> list[Clause]:
        """The clauses that cases are made for, and that a crash can therefore be recorded under."""
        return [each for each in self.clauses if each in self.declared or each.name in SEQUENCED]


def checks_in(module: ModuleType) -> list[Check]:
    found = [value for value in vars(module).values() if isinstance(value, Check)]
    return [check for check in found if check.function.__module__ == module.__name__]


@cache
def built_in_checks() -> list[Check]:
    names = [module.name for module in pkgutil.iter_modules(importlib.import_module(CHECKS_PACKAGE).__path__)]
    modules = [
        importlib.import_module(f"{CHECKS_PACKAGE}.{n}") for n in sorted(names) if n.startswith("test_")
    ]
    return [check for module in modules for check in checks_in(module)]


def jobs(spec: Spec, checks: Iterable[Check], apis: Iterable[str] | None = None) -> Iterator[Job]:
    chosen = [spec.apis[name] for name in sorted(spec.apis if apis is None else apis)]
    for check in checks:
        for api in chosen:
            if declared := check.declared(api):
                yield Job(check, api, tuple(declared))
