"""Conventions of automatic differentiation: a cotangent has its input's dtype, a tangent the output's."""

from functools import reduce
from typing import Any

import numpy as np

from ..api import Array, Autodiff, Call, Case, Declaration, DType, Equals, Run, check, dtypes, over
from ..errors import LIBRARY_ERRORS
from ..expectations.derivatives import FORWARD, DerivativesFit
from ..inputs.arrays import Shape
from ..inputs.literals import preview
from ..programs.differentiable import VECTOR, operand
from ..spaces import memory
from . import derivative_inputs as space
from .derivative_inputs import differentiated, engine_named

RULES = ["cotangent-dtype", "tangent-dtype"]


def _case(run: Run, call: Call, way: space.Way, clause: str | None = None, **options: Any) -> Case:
    clause = clause or RULES[way[1] in FORWARD]
    return Case(
        differentiated(run, call, *way, **options),
        {clause: DerivativesFit(engine_named(run, way[0]), way[1])},
    )


def _of_form(run: Run, operands: space.SampleName, dtype: space.OperandDtypes, mode: space.Way) -> Case:
    form = space.forms_of(run)[operands[0]]
    return _case(run, form.call(*map(operand, dtype, form.shapes)), mode, suffix=form.suffix)


# A check for each direction, so that in each of them every form meets every dtype.
REVERSE, FORWARD_MODE = (
    Declaration(space.is_castable, operands=space.operands, dtype=space.operand_dtypes, mode=space.ways(mode))
    for mode in ("vjp", "jvp")
)


@check(lambda api: api.name != "astype", clauses=["cotangent-dtype"], implicit=False)
def test_cotangent_dtypes(run: Run) -> None:
    run.cover(REVERSE, _of_form)


@check(lambda api: api.name != "astype", clauses=["tangent-dtype"], implicit=False)
def test_tangent_dtypes(run: Run) -> None:
    run.cover(FORWARD_MODE, _of_form)


@check("astype", clauses=RULES, implicit=False)
@over(space.takes_shape, dtype=space.casts, shape=space.SHAPES, mode=space.ways())
def test_cast_derivative_dtypes(run: Run, dtype: space.OperandDtypes, shape: Shape, mode: space.Way) -> Case:
    call = Call("astype", operand(dtype[0], shape), DType(dtype[1]))
    return _case(run, call, mode, compute=dtype == ("float32", "float16"))


@check(["multiply", "__mul__"], clauses=RULES, implicit=False)
@over(space.takes_shape, dtype=space.mixed, shape=space.SHAPES, mode=space.ways())
def test_mixed_product_in_every_mode(
    run: Run, dtype: space.OperandDtypes, shape: Shape, mode: space.Way
) -> Case:
    factors = [*(operand(each, shape) for each in dtype), 2.0][:2]
    return _case(run, Call(run.api.name, *factors), mode, compute=dtype == ("float32", "float64"))


def _flows(run: Run, dtype: str, mode: space.Way, **copy: Any) -> Case | None:
    x = operand(dtype, VECTOR)
    probe = differentiated(run, Call("astype", operand("float32"), DType("float32")), *mode)
    if isinstance(run.peek(probe).error, NotImplementedError | AttributeError):
        return None
    # Each mode is seeded with its own input or output, so the identity's derivative is x itself.
    call = differentiated(run, Call("astype", x, DType(dtype), **copy), *mode, compute=True)
    return Case(call, {"gradient-flows": Equals(x.data, of="out[0]")})


NO_OPS = Declaration(
    dtype=dtypes("real floating"), copy=memory.COPY.without("None"), mode=space.ways("vjp", "jvp")
)


@check("astype", clauses=["gradient-flows"], implicit=False)
def test_no_op_keeps_the_gradient(run: Run) -> None:
    run.cover(NO_OPS, _flows)
    run.skip("the library offers no derivative of astype")
    for engine in run.target.adapter.autodiff:
        _observe(run, engine)


def _after(value: Array | Call, step: space.ChainLink) -> Call:
    name, dtype = step
    if name == "astype":
        return Call(name, value, DType(dtype), copy=False)
    return Call("__mul__", value, 2.0) if name == "scale" else Call(name, value, operand(dtype, VECTOR))


@check("astype", clauses=["chain-dtypes"], implicit=False)
@over(dtype=space.real, steps=space.chains, mode=space.ways("vjp", "jvp", "jacrev", "jacfwd"))
def test_chains(run: Run, dtype: str, steps: list[space.ChainLink], mode: space.Way) -> Case | None:
    def fits(call: Call) -> bool:
        outcome = run.peek(differentiated(run, call, *mode))
        return not DerivativesFit(engine_named(run, mode[0]), mode[1]).fault(outcome)

    first: Any = operand(dtype, VECTOR)
    chain = Call("astype", reduce(_after, steps[:-1], first), DType(steps[-1][1]))
    alone = (_after(operand(each, VECTOR), step) for step in steps for each in space.real(run).fitting({}))
    # A step that breaks the rule alone is the fault of its own API.
    run.skip("no chain has only steps that keep the rules")
    return _case(run, chain, mode, "chain-dtypes") if fits(chain) or all(map(fits, alone)) else None


def _observe(run: Run, engine: Autodiff) -> None:
    def seen(call: Call, mode: str, words: Any) -> str:
        outcome = run.peek(differentiated(run, call, engine.name, mode, compute=True))
        try:
            return f"raises {type(outcome.error).__name__}" if outcome.error else str(words(outcome))
        except LIBRARY_ERRORS:
            return "cannot be told"

    def dtype(outcome: Any) -> str:
        return run.target.dtype_name(outcome.value("out[0]").dtype)

    if engine.jacobian and "float16" in run.target.half_precision_dtypes:
        narrowed = Call("astype", operand("float32", VECTOR), DType("float16"))
        modes = {"float32": "reverse mode", "float16": "forward mode"}
        found = seen(narrowed, "jacobian", lambda outcome: modes.get(dtype(outcome), dtype(outcome)))
        run.observe("plain jacobian", found)
    if engine is not run.target.adapter.autodiff[0]:
        return
    if "grad" in engine.modes and run.dtypes("complex64"):
        squared = Call("abs", Array(np.array(3 + 4j, "complex64"))).written("{call} ** 2")
        gradient = seen(squared, "grad", lambda outcome: preview(outcome.host("out[0]").round(3)))
        run.observe("conjugation: grad of abs(z)**2 at 3+4j", gradient)
    way = engine.modes["vjp"]
    form = f"{way.__name__}(lambda x: x * 1.5, {{0}})"
    outcome = run.peek(Call("astype", Array(np.array([1, 2], "int32"))).written(form, way))
    found = f"raises {type(outcome.error).__name__}" if outcome.error else f"gives {dtype(outcome)}"
    run.observe("vjp with an integer input", found)
