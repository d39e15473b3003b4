"""The conventions for dtypes outside the standard. They are no part of a `Spec` until a run asks for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from .loader import read_version, releases
from .model import Api, Clause, Spec, Table


@dataclass(frozen=True)
class Refiled(Clause):
    """A clause that cases still know by its name, but whose results are those of a convention."""

    under: str

    @property
    def id(self) -> str:
        return f"{self.api}/{self.under}"


@cache
def conventions() -> Table:
    """By the name of their clause."""
    tables: Table = read_version(releases()[0])["extra"]
    return tables


def is_extra(result_id: str) -> bool:
    return result_id.rpartition("/")[2] in conventions()


def extra_clauses(api: Api) -> dict[str, Clause]:
    """The conventions as clauses of an API."""
    return {
        name: Clause(api.name, name, table["topic"], table["level"], table["says"], table["link"], "", {})
        for name, table in conventions().items()
        if api.kind not in ("constant", "dtype") and api.name not in table["except"]
    }


def refiled(clause: Clause) -> Refiled | None:
    """None for a clause that is not judged in extra dtypes."""
    for name, table in conventions().items():
        is_required = clause.topic in table["topics"] and clause.level in ("must", "should")
        if is_required or clause.name in (name, table.get("convention")):
            words = {key: table[key] for key in ("topic", "level", "says", "link")}
            return Refiled(**vars(clause) | words, under=name)
    return None


def with_dtypes(spec: Spec, extra: Sequence[str]) -> Spec:
    """Each is a real floating dtype that promotes with itself, and to the standard's real floating ones."""
    extra = [dtype for dtype in extra if dtype not in spec.promotion]  # a proposal may have added it
    categories = {name: [*d, *extra] if "float32" in d else d for name, d in spec.categories.items()}
    promotion = {dtype: dict(row) for dtype, row in spec.promotion.items()}
    for dtype in extra:
        promotion[dtype] = {dtype: dtype}
        for wider in spec.dtypes("real floating"):
            promotion[dtype][wider] = promotion[wider][dtype] = wider
    return replace(spec, categories=categories, promotion=promotion)
