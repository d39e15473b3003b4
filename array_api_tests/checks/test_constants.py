"""The constants, and the version that a namespace claims."""

from typing import Any

from ..api import Call, Case, Holds, Obeys, Run, check
from ..expectations.basic import HasType


@check(["e", "inf", "nan", "pi"], clauses=["values", "python-float"], implicit=False)
def test_number(run: Run) -> None:
    # The text of a float tells it from every other, and makes NaN equal to itself.
    values = Holds(f"repr(float(out)) == '{run.api.facts['value']!r}'")
    python_float = HasType("isinstance(out, float)", "type(out)")
    run.verify(Case(Call(run.api.name), {"values": values, "python-float": python_float}))


@check("newaxis", clauses=["values"], implicit=False)
def test_newaxis(run: Run) -> None:
    run.verify(Case(Call("newaxis"), {"values": Holds("out is None")}))


def is_year_and_month(version: Any) -> str | None:
    import re

    if isinstance(version, str) and re.fullmatch(r"20\d\d\.(0[1-9]|1[0-2])", version):
        return None
    return f"{version!r} is not of the form 'yyyy.mm'"


@check("__array_api_version__", clauses=["values"], implicit=False)
def test_version(run: Run) -> None:
    run.verify(Case(Call("__array_api_version__"), {"values": Obeys(is_year_and_month, raw=True)}))
