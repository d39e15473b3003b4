"""The case that judges the value of one derivative: its call, its seeds and its right answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from ..api import Array, Autodiff, Call, Case, Run, dt
from ..errors import Blocked, FailsInFloat32, Inapplicable
from ..expectations.derivatives import DerivativesAre, DerivativesFit
from ..inputs import gradients
from ..inputs.arrays import Data, dtype_name
from ..oracle import differences, limits
from ..oracle.precise_arrays import ANY_ORDER, ANY_PHASE, HERMITIAN, admissible
from ..programs.differentiable import SampleCall
from ..programs.program import Program
from ..target.outcome import Outcome, Unreadable
from . import derivative_inputs as space
from .derivative_inputs import engine_named, for_compiler, seeded

KINDS = {"vjp": "cotangent", "jvp": "tangent"}
LONG = 16  # the reproducer of a longer vector has only a wrong element of it


@dataclass(frozen=True, eq=False)
class Primal:
    """A call that is to be differentiated, what the library gives for it, and seeds that fit."""

    form: SampleCall
    spelling: str | None  # picks an array of the result
    inputs: list[Array]
    result: Data
    tangents: list[Array]
    cotangent: Array
    coarsest: str

    @property
    def call(self) -> Call:
        return _call(self.form, self.spelling, self.inputs)

    def changed(self, change: Callable[[Data], Data]) -> "Primal":
        """With each of its arrays changed alike."""
        inputs, tangents = ([Array(change(x.data)) for x in each] for each in (self.inputs, self.tangents))
        cotangent = Array(change(self.cotangent.data))
        return replace(
            self, inputs=inputs, result=change(self.result), tangents=tangents, cotangent=cotangent
        )


def _call(form: SampleCall, spelling: str | None, inputs: Sequence[Array]) -> Call:
    call = form.call(*inputs)
    return call.written(spelling) if spelling else call


def primal_of(
    run: Run,
    operands: space.SampleName,
    dtype: space.OperandDtypes,
    values: space.Values,
    with_phase: bool = False,
) -> Primal:
    """Of a result that may have any phase, only the magnitudes are taken, unless `with_phase`."""
    form, name = space.forms_of(run)[operands[0]], run.api.name
    if values == space.EVERY_BINADE:
        arguments = gradients.in_every_binade(dtype[0], len(form.shapes))
    else:
        arguments = tuple(map(values, dtype * len(form.shapes), form.shapes, range(2)))
    seeds = [gradients.seed(dtype_name(x), x.shape, which) for which, x in enumerate(arguments)]
    options = form.call(*form.shapes).kwargs
    inputs, tangents = (
        [Array(admissible(name, x, options).astype(x.dtype)) for x in each] for each in (arguments, seeds)
    )
    phased = not with_phase and form.part in ANY_PHASE.get(name, ())
    spelling = f"abs({{call}}{form.suffix})" if phased else form.suffix and f"{{call}}{form.suffix}"
    outcome = run.peek(_call(form, spelling, inputs))
    try:
        result = None if outcome.error else np.array(outcome.host())
    except Unreadable:
        result = None
    if result is None or dtype_name(result) not in run.dtypes("floating"):
        raise Inapplicable("the call fails even when it is not differentiated")
    if run.extra_dtypes and result.dtype.kind == "c":
        raise Inapplicable("no complex dtype has parts in half precision")
    cotangent = Array(gradients.seed(dtype_name(result), result.shape, 2))
    coarsest = min(map(dt.real_of, (*dtype, cotangent.dtype)), key=dt.precision)
    return Primal(form, spelling, inputs, result, tangents, cotangent, coarsest)


def _wants(run: Run, primal: Primal, engine: Autodiff, mode: str) -> list[tuple[Data, Data]]:
    """Each derivative, which is NaN where it is not judged, and its tolerance."""
    jacobian = differences.jacobian(run.api, primal.form, [x.data for x in primal.inputs], primal.coarsest)
    if primal.result.shape != jacobian.value.shape:
        raise Inapplicable("the result is wrong even when it is not differentiated")
    jacobian = jacobian.ordered_as(primal.result) if run.api.name in ANY_ORDER else jacobian
    jacobian = jacobian.where_judged(primal.result, primal.coarsest)
    if mode == "jvp":
        found, likes = [jacobian.tangent([x.data for x in primal.tangents])], [primal.cotangent]
    else:
        found, likes = jacobian.cotangents(primal.cotangent.data, bool(engine.conjugates)), primal.inputs
    if not any((want == want).any() for want, _ in found):
        raise Inapplicable("there is no element at which the function is smooth and its result is right")
    return [
        (
            (want if dt.is_complex(like.dtype) else want.real).astype(dt.worked_in(like.dtype)),
            np.asarray(limits.derivative_tolerance(primal.coarsest, scale)),
        )
        for (want, scale), like in zip(found, likes, strict=True)
    ]


def _seeded(primal: Primal, engine: Autodiff, mode: str) -> Call:
    if mode == "jvp":
        return seeded(engine, primal.call, primal.inputs, tangents=primal.tangents)
    return seeded(engine, primal.call, primal.inputs, primal.cotangent)


def _case(run: Run, primal: Primal, engine: Autodiff, mode: str, are: DerivativesAre) -> Case:
    if run.is_eager:
        call, fit = _seeded(primal, engine, mode), DerivativesFit(engine, mode)
    else:
        call = for_compiler(engine, primal.call, primal.inputs, primal.cotangent)
        names = {x: name for name, x in Program.of_call(call, run.spec.apis).inputs.items()}
        fit = DerivativesFit(engine, mode, [names[x] for x in (primal.cotangent, *primal.inputs)])

    def wrong_element(clause: str, outcome: Outcome) -> Iterator[Case]:
        # An infinity or a NaN shows the harm best.
        harm = np.max([wrong * (1 + (got - got != 0)) for got, wrong in are.compared(outcome)], axis=0)
        own = slice(harm.argmax(), harm.argmax() + 1)
        wants = [(want[own], tolerance[own]) for want, tolerance in are.wants]
        yield _case(run, primal.changed(itemgetter(own)), engine, mode, are.wanting(wants))

    is_long = primal.result.ndim == 1 and primal.result.size > LONG and bool(run.extra_dtypes)
    expect = {f"{KINDS[mode]}-dtype": fit, f"{KINDS[mode]}-value": are}
    return Case(call, expect, smaller=wrong_element if is_long else None, is_controlled=True)


def _beyond_float32(run: Run, primal: Primal, mode: str, are: DerivativesAre) -> DerivativesAre:
    """Without the elements that are also wrong when the same numbers are given in float32.

    Other numbers would not do: a formula that overflows at 1e19 there does so at 256 in float16.
    """

    def wrong(expected: DerivativesAre, given: Primal) -> list[Data]:
        with suppress(Blocked, Inapplicable, Unreadable):
            return [each for _, each in expected.compared(run.peek(_seeded(given, are.engine, mode)))]
        return [np.zeros(want.shape, bool) for want, _ in expected.wants]

    in_half = wrong(are, primal)
    if not any(each.any() for each in in_half):
        return are
    # Stricter, since rounding may be all that takes an error past the tolerance.
    strict = are.wanting([(want, tolerance / 8) for want, tolerance in are.wants])
    known = wrong(strict, primal.changed(lambda x: x.astype(dt.worked_in(dtype_name(x)))))
    if not any((each & ~also).any() for each, also in zip(in_half, known, strict=True)):
        raise FailsInFloat32(run.api.name)
    pairs = zip(are.wants, known, strict=True)
    return are.wanting([(np.where(also, np.nan, want), tolerance) for (want, tolerance), also in pairs])


def value_case(
    run: Run, operands: space.SampleName, dtype: space.OperandDtypes, values: space.Values, mode: space.Way
) -> Case:
    name, engine, kind = run.api.name, engine_named(run, mode[0]), KINDS[mode[1]]
    primal = primal_of(run, operands, dtype, values)
    wants = _wants(run, primal, engine, mode[1])
    are = DerivativesAre(engine, wants, f"{name}/{kind}-dtype", name in HERMITIAN and kind == "cotangent")
    return _case(
        run, primal, engine, mode[1], _beyond_float32(run, primal, mode[1], are) if run.extra_dtypes else are
    )
