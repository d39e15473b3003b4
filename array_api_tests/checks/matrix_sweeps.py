"""What the checks of factorisations, inverses and norms share."""

from ..api import Array, Call, Case, Run
from ..expectations.basic import HasType
from ..inputs.matrices import Kind
from .numerics import GRADED, ByClause, limits, under

MATRIX_CLAUSES = [*GRADED, "stacks", "empty-stack", "empty-matrices", "rank-deficient", "fields"]


def matrix_case(run: Run, call: Call, kind: Kind, expect: ByClause, clause: str | None = None) -> Case:
    """The case under the clause that its first argument calls for, or else under `clause`."""
    shape = call.args[0].shape
    if 0 in shape:
        clause = "empty-stack" if 0 in shape[:-2] else "empty-matrices"
    elif clause != "wide":
        clause = "rank-deficient" if kind.is_singular else "accuracy" if kind.spectrum == "ill" else clause
    # Listed first, `stacks` answers for a library that takes only one matrix.
    stacks = {"stacks": expect["shape"]} if len(shape) > 2 and not clause else {}
    return Case(call, stacks | under(run, clause, expect))


def limits_for(x: Array, kind: Kind, condition: float = 1) -> dict[str, float]:
    # A zero singular value is not well-conditioned: some sound methods find only half of its digits.
    return limits(x.dtype, max(x.shape[-2:]), condition, slack=16 if kind.is_singular else 1)


def named_tuple(run: Run) -> ByClause:
    fields = run.api.facts["fields"]
    tests = [
        f"len(out) == {len(fields)}",
        *(f"getattr(out, {name!r}, None) is out[{i}]" for i, name in enumerate(fields)),
    ]
    return {
        "fields": HasType(
            " and ".join(["isinstance(out, tuple)", *tests]),
            "type(out)",
            f"a named tuple ({', '.join(fields)})",
        )
    }
