"""Conventions of automatic differentiation: tangents and cotangents have the values that calculus gives."""

from collections.abc import Callable
from typing import TypeVar

from ..api import Call, Case, Declaration, Run, check, over
from ..errors import Inapplicable
from ..expectations.derivatives import ModesAgree
from ..inputs import gradients
from ..oracle import differences, limits
from ..oracle.precise_arrays import HERMITIAN
from . import derivative_inputs as space
from .derivative_cases import KINDS, primal_of, value_case
from .derivative_inputs import engine_named, seeded

T = TypeVar("T")
# The chapters whose rules for the two modes are long enough to drift apart.
ADJOINED = ("statistics", "linear-algebra", "linalg", "fft")
# The solvers that have a derivative at singular matrices, by the table of arguments that has those.
AT_SINGULAR = {
    **dict.fromkeys(("linalg.det", "linalg.matrix_power"), "polynomial"),
    **dict.fromkeys(("linalg.eig", "linalg.eigvals", "linalg.matrix_norm"), "spectrum"),
    **dict.fromkeys(("linalg.eigh", "linalg.eigvalsh"), "hermitian spectrum"),
}


def _arguments(run: Run) -> str:
    """Which table of arguments suits the API."""
    api = run.api
    if api.name == "nextafter":
        raise Inapplicable("it has a step at every number")
    if differences.is_elementwise(api):
        return "element-wise"
    if api.chapter == "statistics" or api.name == "linalg.vector_norm":
        return "reduction"
    if api.name in AT_SINGULAR:
        return AT_SINGULAR[api.name]
    if api.chapter == "linalg" and api.facts["accepts"] == ["floating"] and "vecdot" not in api.name:
        return "hermitian" if api.name in HERMITIAN else "matrix"
    return "product" if api.chapter in ADJOINED and space.is_binary(run) else "linear"


def _space(declare: Callable[..., T], *modes: str, moderate: bool = False) -> T:
    return declare(
        space.is_castable,
        space.has_agreed_dtype,
        space.is_worth_judging,
        operands=space.judged_operands,
        dtype=space.judged_dtypes,
        values=lambda run: space.arguments("linear" if moderate else _arguments(run), bool(run.extra_dtypes)),
        mode=space.seeded_ways(*modes),
    )


BOTH_MODES = _space(Declaration, "vjp", "jvp", moderate=True)


def _fails(run: Run, case: Case) -> bool:
    assert isinstance(case.call, Call)
    outcome = run.peek(case.call)
    return any(expectation.judged(outcome) is not None for expectation in case.expect.values())


def _adjoint(
    run: Run,
    operands: space.SampleName,
    dtype: space.OperandDtypes,
    values: gradients.Arguments,
    mode: space.Way,
) -> Case:
    engine, primal = engine_named(run, mode[0]), primal_of(run, operands, dtype, values, with_phase=True)
    call = seeded(engine, primal.call, primal.inputs, primal.cotangent, primal.tangents)
    agree = ModesAgree(engine, len(primal.inputs), limits.half_significand(primal.coarsest))
    case = Case(call, {"cotangent-value": agree})
    alone = (value_case(run, operands, dtype, values, (engine.name, each)) for each in KINDS)
    if _fails(run, case) and any(_fails(run, each) for each in alone):
        raise Inapplicable("one mode is wrong by itself, and its own clause answers for that")
    return case


# Each also declares the clause for dtypes, under which a derivative that raises is filed.
@check(clauses=["cotangent-dtype", "cotangent-value"], implicit=False)
@_space(over, "vjp")
def test_cotangent_values(
    run: Run, operands: space.SampleName, dtype: space.OperandDtypes, values: space.Values, mode: space.Way
) -> Case:
    return value_case(run, operands, dtype, values, mode)


@check(clauses=["tangent-dtype", "tangent-value"], implicit=False)
@_space(over, "jvp")
def test_tangent_values(
    run: Run, operands: space.SampleName, dtype: space.OperandDtypes, values: space.Values, mode: space.Way
) -> Case:
    return value_case(run, operands, dtype, values, mode)


@check(lambda api: api.chapter in ADJOINED, clauses=["cotangent-value"], implicit=False)
def test_adjoint_values(run: Run) -> None:
    run.cover(BOTH_MODES, _adjoint)
