"""The pass over the extra dtypes: the same checks as jobs of their own, recorded under conventions."""

import importlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..errors import UsageError, describe
from ..spaces.planner import Budget
from ..spec import Api, Clause, Spec
from ..spec.extra import conventions, extra_clauses, refiled
from .check import Check

_SUFFIX = "_in_half_precision"
_REFUSAL = re.compile(
    r"not (yet |currently )?(implemented|supported)|unsupported|(does not|doesn't|only) (support|handle)"
    r"|must (have|promote|be (of|float))|expected .*\btypes?\b",
    re.IGNORECASE,
)
_MISMATCH = re.compile(r"same d?type|but found", re.IGNORECASE)  # operands that were not promoted
_DTYPE = re.compile(r"\bhalf\b|float16|\bb?f16\b|low precision|types? other than", re.IGNORECASE)


@dataclass(frozen=True)
class ExtraCheck(Check):
    """A check, for the cases of its space that have an extra dtype."""

    taking: frozenset[str] = frozenset()  # the APIs that accept real floating arrays
    is_extra = excuses_refusals = True

    @property
    def name(self) -> str:
        return self.function.__name__ + _SUFFIX * (not self.is_own)

    @property
    def is_own(self) -> bool:
        """Whether it declares the conventions themselves, and so has no job in the standard's dtypes."""
        return not callable(self.clauses) and self.clauses <= conventions().keys()

    def fitted(self, budget: Budget) -> Budget:
        # A sum or a derivative goes wrong only for some values, in one dtype and call. Such a space is small.
        taken = (table.get("convention") for table in conventions().values())
        is_small = self.is_own or not (callable(self.clauses) or self.clauses.isdisjoint(taken))
        return replace(budget, crosses_values=True) if is_small else budget

    def declared(self, api: Api) -> list[Clause]:
        if api.name not in self.taking:
            return []
        found = super().declared(replace(api, clauses=extra_clauses(api)) if self.is_own else api)
        return [*filter(None, map(refiled, found))]


def extra_checks(spec: Spec, checks: Iterable[Check]) -> list[Check]:
    """One derived from each check that has a space."""
    accepted = {name: spec.dtypes(*api.facts.get("accepts", ["all"])) for name, api in spec.apis.items()}
    taking = frozenset(n for n, api in spec.apis.items() if "float32" in accepted[n] and extra_clauses(api))
    return [ExtraCheck(**vars(check), taking=taking) for check in checks if check.space]


def prepare_host(dtypes: Iterable[str]) -> None:
    """NumPy knows bfloat16 by name once ml_dtypes is imported, which a run without it is spared."""
    if "bfloat16" not in dtypes:
        return
    try:
        importlib.import_module("ml_dtypes")
    except ImportError as error:
        # Left to itself, pip would rather replace NumPy than take an older ml_dtypes.
        remedy = f"pip install ml_dtypes numpy=={np.__version__}"
        raise UsageError(f"bfloat16 needs ml_dtypes ({describe(error)}). Get it with: {remedy}") from None


def lacks_kernel(error: BaseException | None) -> bool:
    """Whether a library says plainly that the function does not take the dtype."""
    text = describe(error) if error else ""
    refuses = isinstance(error, NotImplementedError) or _REFUSAL.search(text)
    return bool(refuses and _DTYPE.search(text) and not _MISMATCH.search(text))
