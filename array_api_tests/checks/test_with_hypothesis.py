"""The four headline properties, each over the whole product of arrays, devices, casts and `copy`.

The engine reads the source of every call back, and Hypothesis shrinks what fails.
"""

from typing import Any

from hypothesis import assume, given
from hypothesis import strategies as st

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    DType,
    Equals,
    HasDtype,
    Holds,
    Independent,
    MayDecline,
    Run,
    check,
)
from ..expectations.derivatives import DerivativesFit
from ..inputs.arrays import Shape
from ..oracle.casts import castable
from ..programs.differentiable import operand
from ..spaces import memory, sizes
from ..spaces.layouts import layout_factor
from ..spaces.strategies import any_of, arrays, devices, dtypes
from ..target.library import Device
from . import derivative_inputs as derivatives
from .test_astype import cast_of, defined_only
from .test_dlpack import test_export_to_another_device
from .test_to_device import moved, test_to_device

COPY = st.sampled_from([{}, {"copy": True}, {"copy": False}, {"copy": None}])


def _targets(run: Run, x: Array, end: Device) -> st.SearchStrategy[str]:
    """The dtypes to which the API can cast x, on its way to a device."""
    held = dtypes(run, x.device, end)
    assume(x.dtype in held)
    if run.api.name == "astype":
        return st.just(x.dtype) | st.sampled_from([each for each in held if castable(x.dtype, each)])
    wider = [each for each in held if run.spec.promote(x.dtype, each) == each and run.api.name == "asarray"]
    return st.sampled_from([x.dtype, *wider])


@check("astype", clauses=["no-op-identity"])
def test_no_op_identity(run: Run) -> None:
    @given(x=arrays(run), names_device=st.booleans())
    def astype_returns_its_input(x: Array, names_device: bool) -> None:
        device = {"device": x.device.argument} if names_device and run.has("device") else {}
        call = Call("astype", x, DType(x.dtype), copy=False, **device)
        run.assert_holds(Case(call, {"no-op-identity": AllOf(Equals(x.data), Holds("out is x"))}))

    run.falsify(astype_returns_its_input)


@check(["asarray", "astype", "from_dlpack", "reshape"], clauses=["forced-copy"])
def test_forced_copy(run: Run) -> None:
    name, ends = run.api.name, st.none() | devices(run) if "device" in run.api.parameters else st.none()

    @given(x=arrays(run), end=ends, data=st.data())
    def a_copy_is_independent(x: Array, end: Device | None, data: st.DataObject) -> None:
        assume(name != "from_dlpack" or memory.is_importable(x.layout, foreign=False))
        target = data.draw(_targets(run, x, end or x.device))
        x, options = defined_only(x, target), dict[str, Any](device=end.argument) if end else {}
        options |= {"dtype": DType(target)} if name == "asarray" and target != x.dtype else {}
        args: dict[str, Any] = {"astype": [DType(target)], "reshape": [x.shape]}
        copied = AllOf(HasDtype(target), cast_of(x, target), Independent())
        # Whether a move, a cast or an exchange may be refused is for their own clauses.
        may_refuse = options or target != x.dtype or name == "from_dlpack"
        call = Call(name, x, *args.get(name, []), **options, copy=True)
        run.assert_holds(Case(call, {"forced-copy": MayDecline(Exception, copied) if may_refuse else copied}))

    run.falsify(a_copy_is_independent)


# By API, the clauses for an array that goes from one device to another.
_TRANSFERS = {
    "to_device": ["values", "dtype", "shape", "device"],
    "__dlpack__": ["host-export"],
    **{name: ["device", "forced-copy"] for name in ("asarray", "astype", "from_dlpack")},
}


@check(
    lambda api: (
        api.name in ("to_device", "__dlpack__") or (api.name in _TRANSFERS and "device" in api.parameters)
    ),
    clauses=lambda clause: clause.name in _TRANSFERS[clause.id.partition("/")[0]],
)
def test_host_transfer(run: Run) -> None:
    @given(x=arrays(run), end=devices(run), copy=COPY, data=st.data())
    def values_arrive(x: Array, end: Device, copy: dict[str, Any], data: st.DataObject) -> None:
        route, target = memory.Route(x.device, end, is_main=True), data.draw(_targets(run, x, end))
        if run.api.name == "to_device":
            run.assert_holds(test_to_device.function(run, x, route, back=data.draw(st.booleans())))
        elif run.api.name == "__dlpack__":
            versioned = data.draw(st.booleans())
            run.assert_holds(test_export_to_another_device.function(run, x, x.device, versioned, **copy))
        else:
            run.assert_holds(moved(run, x, route, target, copy))

    run.falsify(values_arrive)


@check("astype", clauses=["cotangent-dtype"], implicit=False)
def test_cotangent_dtype(run: Run) -> None:
    ways, casts = any_of(derivatives.ways("vjp", "jacrev", "grad")(run)), any_of(derivatives.casts(run))

    @given(
        way=ways, cast=casts, shape=sizes.shapes(16), layout=any_of(layout_factor(run)), copy=st.booleans()
    )
    def it_is_that_of_the_input(
        way: Any, cast: tuple[str, ...], shape: Shape, layout: Any, copy: bool
    ) -> None:
        assume(way[1] != "jacrev" or 0 not in shape)  # a Jacobian with no rows has no cotangent
        x = operand(cast[0], () if way[1] == "grad" else shape).viewed(layout)
        call = Call("astype", x, DType(cast[1]), **({} if copy else {"copy": False}))
        fits = DerivativesFit(derivatives.engine_named(run, way[0]), way[1])
        run.assert_holds(Case(derivatives.differentiated(run, call, *way), {"cotangent-dtype": fits}))

    run.falsify(it_is_that_of_the_input)
