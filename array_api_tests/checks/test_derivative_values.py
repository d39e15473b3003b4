"""Conventions of automatic differentiation: tangents and cotangents have the values that calculus gives."""

from dataclasses import dataclass

import numpy as np

from ..api import Array, Call, Case, Declaration, Run, check, dt
from ..errors import Inapplicable
from ..expectations.derivatives import DerivativesAre, DerivativesFit, ModesAgree
from ..inputs import gradients
from ..inputs.arrays import Data, dtype_name
from ..oracle import differences, limits
from ..oracle.precise_arrays import ANY_ORDER, ANY_PHASE, HERMITIAN, admissible
from ..programs.differentiable import SampleCall
from ..target.outcome import Unreadable
from . import derivative_inputs as space
from .derivative_inputs import engine_named, seeded

KINDS = {"vjp": "cotangent", "jvp": "tangent"}
# The chapters whose rules for the two modes are long enough to drift apart.
ADJOINED = ("statistics", "linear-algebra", "linalg", "fft")


def _arguments(run: Run) -> str:
    """Which table of arguments suits the API."""
    api = run.api
    if api.name == "nextafter":
        raise Inapplicable("it has a step at every number")
    if differences.is_elementwise(api):
        return "element-wise"
    if api.chapter == "statistics" or api.name == "linalg.vector_norm":
        return "reduction"
    is_solver = api.chapter == "linalg" and api.facts["accepts"] == ["floating"] and "vecdot" not in api.name
    return "hermitian" if api.name in HERMITIAN else "matrix" if is_solver else "linear"


def _space(*modes: str, moderate: bool = False) -> Declaration:
    return Declaration(
        space.is_castable,
        space.is_worth_judging,
        operands=space.judged_operands,
        dtype=space.judged_dtypes,
        values=lambda run: space.arguments("linear" if moderate else _arguments(run)),
        mode=space.seeded_ways(*modes),
    )


REVERSE, FORWARD, BOTH_MODES = _space("vjp"), _space("jvp"), _space("vjp", "jvp", moderate=True)


@dataclass(frozen=True, eq=False)
class Primal:
    """A call that is to be differentiated, what the library gives for it, and seeds that fit."""

    form: SampleCall
    call: Call
    inputs: list[Array]
    result: Data
    tangents: list[Array]
    cotangent: Array
    coarsest: str


def _primal(
    run: Run,
    operands: space.SampleName,
    dtype: space.OperandDtypes,
    values: gradients.Arguments,
    with_phase: bool = False,
) -> Primal:
    """Of a result that may have any phase, only the magnitudes are taken, unless `with_phase`."""
    form, name = space.forms_of(run)[operands[0]], run.api.name
    given = list(zip(dtype * len(form.shapes), form.shapes, range(2), strict=False))
    options = form.call(*form.shapes).kwargs
    inputs, tangents = (
        [Array(admissible(name, fill(*each), options)) for each in given] for fill in (values, gradients.seed)
    )
    call = form.call(*inputs)
    if form.suffix:
        phased = not with_phase and form.part in ANY_PHASE.get(name, ())
        call = call.written(f"abs({{call}}{form.suffix})" if phased else f"{{call}}{form.suffix}")
    outcome = run.peek(call)
    try:
        result = None if outcome.error else np.array(outcome.host())
    except Unreadable:
        result = None
    if result is None or dtype_name(result) not in run.dtypes("floating"):
        raise Inapplicable("the call fails even when it is not differentiated")
    cotangent = Array(gradients.seed(dtype_name(result), result.shape, 2))
    coarsest = min(map(dt.real_of, (*dtype, cotangent.dtype)), key=dt.precision)
    return Primal(form, call, inputs, result, tangents, cotangent, coarsest)


def _value(
    run: Run,
    operands: space.SampleName,
    dtype: space.OperandDtypes,
    values: gradients.Arguments,
    mode: space.Way,
) -> Case:
    name, engine, kind = run.api.name, engine_named(run, mode[0]), KINDS[mode[1]]
    primal = _primal(run, operands, dtype, values)
    jacobian = differences.jacobian(run.api, primal.form, [x.data for x in primal.inputs], primal.coarsest)
    if primal.result.shape != jacobian.value.shape:
        raise Inapplicable("the result is wrong even when it is not differentiated")
    jacobian = jacobian.ordered_as(primal.result) if name in ANY_ORDER else jacobian
    jacobian = jacobian.where_judged(primal.result, primal.coarsest)
    if kind == "tangent":
        found, likes = [jacobian.tangent([x.data for x in primal.tangents])], [primal.cotangent]
        call = seeded(engine, primal.call, primal.inputs, tangents=primal.tangents)
    else:
        found, likes = jacobian.cotangents(primal.cotangent.data, bool(engine.conjugates)), primal.inputs
        call = seeded(engine, primal.call, primal.inputs, primal.cotangent)
    if not any((want == want).any() for want, _ in found):
        raise Inapplicable("there is no element at which the function is smooth and its result is right")
    wants = [
        (
            (want if dt.is_complex(like.dtype) else want.real).astype(like.dtype),
            np.asarray(limits.derivative_tolerance(primal.coarsest, scale)),
        )
        for (want, scale), like in zip(found, likes, strict=True)
    ]
    are = DerivativesAre(engine, wants, f"{name}/{kind}-dtype", name in HERMITIAN and kind == "cotangent")
    return Case(call, {f"{kind}-dtype": DerivativesFit(engine, mode[1]), f"{kind}-value": are})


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
    engine, primal = engine_named(run, mode[0]), _primal(run, operands, dtype, values, with_phase=True)
    call = seeded(engine, primal.call, primal.inputs, primal.cotangent, primal.tangents)
    agree = ModesAgree(engine, len(primal.inputs), limits.half_significand(primal.coarsest))
    case = Case(call, {"cotangent-value": agree})
    alone = (_value(run, operands, dtype, values, (engine.name, each)) for each in KINDS)
    if _fails(run, case) and any(_fails(run, each) for each in alone):
        raise Inapplicable("one mode is wrong by itself, and its own clause answers for that")
    return case


# Each also declares the clause for dtypes, under which a derivative that raises is filed.
@check(clauses=["cotangent-dtype", "cotangent-value"], implicit=False)
def test_cotangent_values(run: Run) -> None:
    run.cover(REVERSE, _value)


@check(clauses=["tangent-dtype", "tangent-value"], implicit=False)
def test_tangent_values(run: Run) -> None:
    run.cover(FORWARD, _value)


@check(lambda api: api.chapter in ADJOINED, clauses=["cotangent-value"], implicit=False)
def test_adjoint_values(run: Run) -> None:
    run.cover(BOTH_MODES, _adjoint)
