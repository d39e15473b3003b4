"""Conventions of automatic differentiation: a cotangent has its input's dtype, a tangent the output's."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import Array, Call, Case, DType, Equals, Run, check, grid
from ..cases.arrays import Shape
from ..cases.differentiable import SCALAR, VECTOR, Form, forms, operand
from ..cases.dtypes import is_complex
from ..cases.literals import preview
from ..engine.derivatives import FORWARD, REVERSE, DerivativesFit, differentiated
from ..errors import LIBRARY_ERRORS, Inapplicable
from ..target.adapters.base import Autodiff

RULES = ["cotangent-dtype", "tangent-dtype"]
Way = tuple[Autodiff, str]
_MIXED = [
    ("float32", "float64"), ("float64", "float32"), ("float16", "float32"), ("float32", "bfloat16"),
    ("float32", "complex64"), ("complex64", "float64"),
]  # fmt: skip


def _ways(run: Run, modes: Sequence[str] = (*REVERSE, *FORWARD)) -> list[Way]:
    if not run.target.adapter.autodiff:
        raise Inapplicable("the library has no automatic differentiation that this suite knows")
    return [
        (engine, mode) for engine in run.target.adapter.autodiff for mode in modes if mode in engine.modes
    ]


def _floating(run: Run) -> list[str]:
    accepted = [dtype for dtype in run.dtypes() if dtype in run.dtypes("floating")]
    return accepted + (run.target.half_precision_dtypes if "float32" in accepted else [])


def _case(call: Call, way: Way, clause: str | None = None, **options: Any) -> Case:
    clause = clause or RULES[way[1] in FORWARD]
    return Case(differentiated(call, *way, **options), {clause: DerivativesFit(way[1])})


@check(lambda api: api.name != "astype", clauses=RULES, implicit=False)
def test_derivative_dtypes(run: Run) -> None:
    def case(dtypes: tuple[str, ...], form: Form, way: Way) -> Case:
        arrays = [operand(dtype, shape) for dtype, shape in zip(dtypes, form.shapes, strict=True)]
        return _case(form.call(*arrays), way, suffix=form.suffix)

    ways, floating = _ways(run, ["vjp", "jvp"]), _floating(run)
    # The dtypes most often widened or narrowed by mistake. A failure with these is tried in all.
    likeliest = [("float32",), ("float64",), ("complex64",), *_MIXED[:2]]
    same = [(dtype, dtype) for dtype in floating if not run.lean or dtype == "float32"]
    usual = [*same, *_MIXED, *((dtype,) for dtype in floating)]
    if run.lean:
        likeliest, usual = likeliest[::3], [*same, *_MIXED[1::2], ("float32",), ("bfloat16",), ("complex64",)]
    for turn, form in enumerate(forms(run.api, run.dtypes("real floating"), run.default_dtype("indexing"))):
        every = list(product(floating, repeat=len(form.shapes)))
        try_all = run.thorough or (run.failures > 0 and not run.lean)
        first = [choice for choice in every if try_all or choice in (likeliest if turn else usual)]
        for way in ways:
            before, sweep = run.failures, grid(form=[form], way=[way])
            run.explore(case, first, sweep)
            if run.failures > before:
                run.explore(case, [choice for choice in every if choice not in first], sweep)


@check("astype", clauses=RULES, implicit=False)
def test_cast_derivative_dtypes(run: Run) -> None:
    def case(pair: tuple[str, str], shape: Shape, way: Way) -> Case:
        pinned = pair == ("float32", "float16")
        return _case(Call("astype", operand(pair[0], shape), DType(pair[1])), way, compute=pinned)

    ways, floating = _ways(run), _floating(run)
    pairs = [(a, b) for a in floating for b in floating if is_complex(b) or not is_complex(a)]
    run.explore(case, pairs, grid(shape=[SCALAR, VECTOR], way=ways), every=True)
    for engine in run.target.adapter.autodiff:
        _observe(run, engine)


@check(["multiply", "__mul__"], clauses=RULES, implicit=False)
def test_mixed_product_in_every_mode(run: Run) -> None:
    def case(pair: tuple[str, str], shape: Shape, way: Way) -> Case:
        call = Call(run.api.name, operand(pair[0], shape), operand(pair[1], shape))
        return _case(call, way, compute=pair == ("float32", "float64"))

    def scaled(dtype: str, shape: Shape, way: Way) -> Case:
        return _case(Call(run.api.name, operand(dtype, shape), 2.0), way)

    ways, floating = _ways(run), _floating(run)
    sweep = grid(shape=[SCALAR, VECTOR], way=ways)
    run.explore(case, [pair for pair in _MIXED if set(pair) <= set(floating)], sweep, every=True)
    run.explore(scaled, floating, sweep, every=not run.lean)


@check("astype", clauses=["gradient-flows"], implicit=False)
def test_no_op_keeps_the_gradient(run: Run) -> None:
    def case(dtype: str, copy: dict[str, bool], way: Way) -> Case:
        x = operand(dtype, VECTOR)
        # Each mode is seeded with its own input or output, so the identity's derivative is x itself.
        call = differentiated(Call("astype", x, DType(dtype), **copy), *way, compute=True)
        return Case(call, {"gradient-flows": Equals(x.data, of="out[0]")})

    ways = _ways(run, ["vjp", "jvp"])
    probes = [differentiated(Call("astype", operand("float32"), DType("float32")), *way) for way in ways]
    ways = [way for way, probe in zip(ways, probes, strict=True) if not _is_unimplemented(run, probe)]
    run.skip("the library offers no derivative of astype")
    sweep = grid(copy=[{}, {"copy": True}, {"copy": False}], way=ways)
    run.explore(case, run.dtypes("real floating"), sweep, every=True)


def _is_unimplemented(run: Run, call: Call) -> bool:
    return isinstance(run.peek(call).error, NotImplementedError | AttributeError)


@check("astype", clauses=["chain-dtypes"], implicit=False)
def test_chains(run: Run) -> None:
    ways, floating = _ways(run, ["vjp", "jvp", "jacrev", "jacfwd"]), _floating(run)
    real = [dtype for dtype in floating if not is_complex(dtype)]

    def apply(step: tuple[str, str], value: Array | Call) -> Call:
        name, dtype = step
        if name == "astype":
            return Call(name, value, DType(dtype), copy=False)
        return Call("__mul__", value, 2.0) if name == "scale" else Call(name, value, operand(dtype, VECTOR))

    def is_sound(step: tuple[str, str], way: Way) -> bool:
        """A step that breaks the rule alone is the fault of its own API."""
        for dtype in real:
            outcome = run.peek(differentiated(apply(step, operand(dtype, VECTOR)), *way))
            if outcome.error is not None or DerivativesFit(way[1]).fault(outcome):
                return False
        return True

    def case(dtype: str, steps: list[tuple[str, str]], last: str, way: Way) -> Case | None:
        value: Array | Call = operand(dtype, VECTOR)
        for step in steps:
            value = apply(step, value)
        chain = _case(Call("astype", value, DType(last)), way, "chain-dtypes")
        outcome = run.peek(chain.call)
        failing = outcome.error is None and DerivativesFit(way[1]).fault(outcome)
        return (
            None if failing and not all(is_sound(step, way) for step in [*steps, ("astype", last)]) else chain
        )

    step = st.tuples(st.sampled_from(["astype", "multiply", "add", "divide", "scale"]), st.sampled_from(real))
    parts = {"steps": st.lists(step, min_size=1, max_size=3), "last": st.sampled_from(floating)}
    steps = [[("astype", real[-1]), ("multiply", real[0])], [("add", real[-1]), ("scale", real[0])]]
    run.skip("no chain has only steps that keep the rules")
    run.explore(
        case,
        real,
        grid(steps=steps, last=real[:1], way=ways),
        st.fixed_dictionaries({**parts, "way": st.sampled_from(ways)}),
    )


def _observe(run: Run, engine: Autodiff) -> None:
    def seen(call: Call, mode: str, words: Any) -> str:
        outcome = run.peek(differentiated(call, engine, mode, compute=True))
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
