"""`astype`: its casts, its no-op identity, its forced copies and its `device` argument."""

from typing import Any

import numpy as np

from ..api import (
    ANY_VALUES,
    ELEMENT_SHAPES,
    FEW_SHAPES,
    MODERATE_VALUES,
    AllOf,
    Array,
    Call,
    Case,
    Declaration,
    DType,
    Equals,
    HasDtype,
    HasShape,
    Holds,
    Independent,
    Obeys,
    OnDevice,
    Raises,
    Run,
    arrays,
    check,
    devices,
    dt,
    dtypes,
    flag,
    keyword,
    one_array,
    over,
    partner_dtypes,
    swept,
)
from ..expectations.aliasing import relation
from ..expectations.basic import Expectation, arrives_on
from ..oracle.casts import cast_bounds, castable, is_a_neighbour
from ..spaces import magnitudes
from ..spaces.values import THRESHOLDS
from ..target.library import Device

TARGETS = partner_dtypes(lambda run, a, b: castable(a, b))
CAST_VALUES = ANY_VALUES.plus({"thresholds": THRESHOLDS}).only("thresholds", "distinct", "small")
METHOD = "{0}.astype({rest})"


def cast_of(x: Array, target: str) -> Expectation:
    if x.dtype == target:
        return Equals(x.data)
    below, above, _ = cast_bounds(x.data, target)
    return (
        Equals(below)
        if below.tobytes() == above.tobytes()
        else Obeys(is_a_neighbour, below=below, above=above)
    )


def defined_only(x: Array, target: str) -> Array:
    """Replace what the standard leaves open, since a library may raise for it."""
    if x.dtype == target or (defined := cast_bounds(x.data, target)[2]).all():
        return x
    data = x.data.copy()
    data[~defined] = 1
    return x.holding(data)


def _allocation(source: str, target: str, options: dict[str, Any]) -> dict[str, Expectation]:
    """The clause that governs a call's memory, and what it expects."""
    if options.get("copy", True):
        return {"forced-copy" if "copy" in options else "default-copy": Independent()}
    return {"no-op-identity": Holds("out is x")} if source == target else {"cast-copy": Independent()}


def _is_promised(run: Run, options: dict[str, Any]) -> bool:
    """Whether any cast or move succeeds with this `copy`. A proposal may withdraw that for False."""
    return bool(options.get("copy", True)) or run.has("cast-copy")


def _cast(x: Array, target: str, options: dict[str, Any]) -> Case:
    def elements(clause: str, outcome: object) -> Any:
        return (_cast(Array(x.data.flat[i : i + 1]), target, options) for i in range(x.data.size))

    values = "complex-to-bool" if dt.is_complex(x.dtype) and target == "bool" else "values"
    expect = {values: cast_of(x, target), "dtype": HasDtype(target), "shape": HasShape(x.shape)}
    return Case(Call("astype", x, DType(target), **options), expect, smaller=elements)


@check("astype", clauses=["values", "complex-to-bool", "dtype", "shape"])
@over(
    x=arrays(shape=ELEMENT_SHAPES, values=swept(CAST_VALUES, magnitudes.AT_ONCE)), target=TARGETS, copy=flag()
)
def test_cast(run: Run, x: Array, target: str, **options: Any) -> Case | None:
    return _cast(defined_only(x, target), target, options) if _is_promised(run, options) else None


@check("astype", clauses=["no-op-identity", "forced-copy", "default-copy"])
@over(x=arrays(shape=ELEMENT_SHAPES, values=ANY_VALUES.only("distinct")), copy=flag())
def test_same_dtype(run: Run, x: Array, **options: Any) -> Case:
    expect = {
        clause: AllOf(Equals(x.data), each) for clause, each in _allocation(x.dtype, x.dtype, options).items()
    }
    return Case(Call("astype", x, DType(x.dtype), **options), expect, (x.dtype, x.dtype))


@check("astype", clauses=["cast-copy", "forced-copy", "default-copy"])
@over(
    lambda dtype, target: dtype != target,
    x=arrays(
        shape=FEW_SHAPES, values=MODERATE_VALUES.only("ties"), layouts=["plain", "strided", "transposed"]
    ),
    target=TARGETS,
    copy=flag(),
)
def test_other_dtype_allocates(run: Run, x: Array, target: str, **options: Any) -> Case | None:
    # Zeros and ones: as a view of another dtype of the same width, they could pass for a cast.
    x = x.holding((x.data == x.data.flat[:1].sum()).astype(x.dtype))
    if options.get("copy") is False and run.peek(Call("astype", x, DType(target))).error is not None:
        return None  # that says nothing about copies
    return Case(Call("astype", x, DType(target), **options), _allocation(x.dtype, target, options))


@check("astype", clauses=["complex-to-real"])
@over(x=one_array(dtypes("complex floating")), target=dtypes("real"))
def test_complex_to_real_is_refused(run: Run, x: Array, target: str) -> Case:
    return Case(Call("astype", x, DType(target)), {"complex-to-real": Raises()})


ON_DEVICES: dict[str, Any] = {
    "x": one_array(dtypes("float32", "int32")),
    "target": partner_dtypes(lambda run, a, b: b in (a, "float32")),
    "copy": flag(),
}


@check("astype", clauses=["device", "device-without-copy", "no-op-identity", "forced-copy"], implicit=False)
@over(**ON_DEVICES, start=devices(), end=devices(with_data=False))
def test_device(run: Run, x: Array, target: str, start: Device, end: Device, **options: Any) -> Case | None:
    if not run.has("device"):
        run.skip("astype has no device argument in this version")
        return None
    stays = x.dtype == target and start is end
    if not {x.dtype, target} <= set(end.dtypes) or not (stays or _is_promised(run, options)):
        return None
    clause = "device" if options.get("copy", True) or x.dtype != target else "device-without-copy"
    expect: dict[str, Expectation] = {clause: AllOf(HasDtype(target), arrives_on(end, cast_of(x, target)))}
    if x.dtype == target and options and (stays or options["copy"]) and end.holds_data:
        expect |= _allocation(target, target, options)
    return Case(Call("astype", x.on(start), DType(target), device=end.argument, **options), expect)


@check("astype", clauses=["device-inferred", "device-none"], implicit=False)
@over(**ON_DEVICES, start=devices(with_data=False), device=keyword([None]))
def test_device_is_kept(run: Run, x: Array, target: str, start: Device, **options: Any) -> Case | None:
    call = Call("astype", x.on(start), DType(target), **options)
    clause = "device-none" if "device" in options else "device-inferred"
    return Case(call, {clause: OnDevice("x")}) if _is_promised(run, options) else None


def _no_op(**options: Any) -> Call:
    return Call("astype", Array(np.arange(5).astype("float32")), DType("float32"), **options)


def _next_real(run: Run, a: str, b: str) -> bool:
    real = run.dtypes("real")
    return a == b or (a, b) in zip(real, real[1:] + real[:1], strict=True)


def _method_agrees(run: Run, x: Array, target: str, **options: Any) -> Case | None:
    """The method is held to the function's rules, except where the function breaks them too."""
    x = defined_only(x, target)
    call, expected = Call("astype", x, DType(target), **options), [HasDtype(target), cast_of(x, target)]
    if x.dtype != target or relation(run.peek(call)) != relation(run.peek(call.written(METHOD))):
        expected += _allocation(x.dtype, target, options).values()
    return Case(call.written(METHOD), {"method": AllOf(*expected)}) if _is_promised(run, options) else None


METHOD_SPACE = Declaration(x=one_array(values=CAST_VALUES), target=partner_dtypes(_next_real), copy=flag())


@check("astype", clauses=["method"], implicit=False)
def test_method_agrees(run: Run) -> None:
    has_method = run.peek(_no_op().written("{0}.astype")).error is None
    for name, call in (("copy omitted", _no_op()), ("copy=None", _no_op(copy=None))):
        if run.target.has(run.api):
            run.observe(f"same dtype, {name}", relation(run.peek(call)))
        if has_method:
            run.observe(f"method, same dtype, {name}", relation(run.peek(call.written(METHOD))))
    if has_method:
        run.cover(METHOD_SPACE, _method_agrees)
    run.skip("arrays have no astype method")
