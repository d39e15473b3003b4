"""Special cases of element-wise functions: which apply to given operands, and what they require."""

import numpy as np

from ..spec import Api, Clause
from .conditions import Parts, Rule


def covering(api: Api, operands: tuple[float | complex, ...]) -> list[Clause]:
    """The special-case clauses whose condition these operands meet. They are in the function's order."""
    is_complex = any(isinstance(operand, complex) for operand in operands)
    parts = Parts.of([np.array([x], "complex128" if is_complex else "float64") for x in operands])
    rules = [(c, Rule.of(c.name, c.facts)) for c in api.clauses.values() if "rule" in c.facts]
    return [clause for clause, rule in rules if rule.complex == is_complex and parts.meeting(rule)[0]]
