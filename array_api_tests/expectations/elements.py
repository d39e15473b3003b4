"""A reproducer's test of one wrong element, as a line of plain Python."""

import math
from collections.abc import Sequence
from typing import Any

from ..inputs.literals import scalar_literal
from .script import Script


def _is(value: Any, tolerance: float, signed: bool) -> str:
    if value != value:
        return "got != got"
    if tolerance and value - value == 0:
        return f"abs(got - {scalar_literal(value)}) <= {scalar_literal(tolerance)}".replace("- -", "+ ")
    if signed and isinstance(value, float) and value == 0:
        return f'str(got) == "{value}"'
    return f"got == {scalar_literal(value)}"


def element_assertion(
    script: Script, of: str, at: str, allowed: Sequence[Any], tolerance: float = 0, signed: bool = False
) -> str:
    """`at` picks a number, such as "item(3).real". If `signed`, the first allowed value gives its sign."""
    test = " or ".join(dict.fromkeys(_is(value, tolerance, signed) for value in allowed))
    if signed and (tolerance or allowed[0] != allowed[0]):
        sign = f"math.copysign(1, got) == {math.copysign(1, allowed[0]):g}"
        test = sign if tolerance == math.inf else f"({test}) and {sign}"
    return f"got = {script.host(of)}.{at}\nassert {test}, got"
