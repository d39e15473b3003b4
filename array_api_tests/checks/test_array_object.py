"""An array's attributes and its way back to its namespace."""

from typing import Any

import numpy as np

from ..api import (
    FEW_SHAPES,
    SHAPES,
    Array,
    Call,
    Case,
    Code,
    Declaration,
    Holds,
    Obeys,
    Raises,
    Run,
    arrays,
    check,
    choice,
    exactly,
    one_array,
    over,
)
from ..errors import Blocked
from ..expectations.basic import HasType
from ..spaces import creation
from ..spaces.values import MOVED_VALUES
from ..spec import releases
from ..target.outcome import Unreadable
from .witnesses import made, share_a_device

DISTINCT = MOVED_VALUES.only("distinct")
RANKS = {"T": creation.MATRIX_SHAPES, "mT": creation.STACK_SHAPES}
_LOW_RANKS = choice({"vector": (5,), "0-d": ()}, role="shape")
WRONG_RANKS = {"T": _LOW_RANKS.plus({"rank 3": (2, 3, 4), "rank 5": (2, 3, 2, 1, 3)}), "mT": _LOW_RANKS}


@check(RANKS, clauses=["values", "dtype", "shape"])
@over(x=arrays(shape=lambda run: RANKS[run.api.name], values=MOVED_VALUES))
def test_transpose(run: Run, x: Array) -> Case:
    return Case(Call(run.api.name, x), exactly(x.data.swapaxes(-1, -2)))


@check(RANKS, clauses=["wrong-rank"], implicit=False)
@over(x=arrays(shape=lambda run: WRONG_RANKS[run.api.name], values=DISTINCT, layouts=["plain"]))
def test_transpose_of_another_rank(run: Run, x: Array) -> Case:
    return Case(Call(run.api.name, x), {"wrong-rank": Raises()})


def lists_the_sides(shape: Any, sides: tuple[int, ...]) -> str | None:
    got = [shape[axis] for axis in range(len(shape))]
    if got != list(sides) or list(shape) != got or not all(isinstance(side, int) for side in got):
        return f"the shape is {shape!r}, not {sides}"
    try:
        shape[:] = got
    except Exception:
        return None
    return f"the shape is a {type(shape).__name__}, which can be changed"


@check(["dtype", "ndim", "shape", "size"], clauses=["values", "tuple"])
@over(x=arrays(shape=SHAPES.only(*FEW_SHAPES.fitting({}), "rank 5", "past 2**16"), values=DISTINCT))
def test_attribute(run: Run, x: Array) -> Case:
    others = [other for other in run.dtypes() if other != x.dtype]
    values = {
        "dtype": Holds(" and not ".join(f"out == xp.{name}" for name in (x.dtype, *others[:1]))),
        "ndim": HasType(f"isinstance(out, int) and out == {x.data.ndim}", due=f"the int {x.data.ndim}"),
        "size": HasType(f"isinstance(out, int) and out == {x.data.size}", due=f"the int {x.data.size}"),
        "shape": Obeys(lists_the_sides, raw=True, sides=x.shape),
    }
    expect = {"values": values[run.api.name], "tuple": HasType("isinstance(out, tuple)", "type(out)")}
    return Case(Call(run.api.name, x), expect)


@check(["ndim", "shape", "size"], clauses=["data-dependent"], implicit=False)
def test_attribute_of_a_selection(run: Run) -> None:
    x, mask = Array(np.ones((3, 4), run.dtypes("real")[-1])), Array(np.array([True, False, True]))
    selection = Call("__getitem__", x, mask)
    outcome = run.peek(selection)
    try:
        selected = outcome.error is None and outcome.host().shape == (2, 4)
    except Unreadable:
        selected = False
    if not selected and not run.claims("boolean indexing"):
        run.skip("the library disclaims boolean indexing, and a mask does not select")
        return
    if not selected:
        raise Blocked("__getitem__", "fails for a boolean key")
    known = "all(isinstance(side, int) for side in selected.shape)"
    conditions = {
        "ndim": Holds("out == 2", due="2"),
        "shape": Holds(
            "len(out) == 2 and out[0] in (2, None) and out[1] in (4, None)",
            due="(2, 4), with None for a length that is unknown",
        ),
        "size": Holds(f"out == 8 if {known} else out is None", due="8, or None while a length is unknown"),
    }
    call = Call(run.api.name, selection).written(f"selected = {{0}}\nselected.{run.api.name}")
    run.verify(Case(call, {"data-dependent": conditions[run.api.name]}))


def is_where_new_arrays_go(device: Any, x: Any, xp: Any) -> str | None:
    if not device == x.device or device != x.device:  # noqa: SIM201 - both operators are tested
        return f"{device!r} does not equal itself"
    # Creation functions with no `device=` at all fail clauses of their own.
    if made(xp, device=None) and not share_a_device(made(xp, device=device), [x]):
        return f"arrays made with device={device!r} do not report that device"
    return None


def is_reported_there(device: Any, xp: Any) -> str | None:
    reported = [x.device for x in made(xp, device=device)]
    if reported and not any(each == device and not each != device for each in reported):  # noqa: SIM202
        return f"an array made on {device!r} reports {reported[0]!r}"
    return None


def _device(run: Run, x: Array) -> Case:
    comparable = Obeys(is_where_new_arrays_go, of=["out", "x", "xp"], raw=True)
    values = Holds(f"out == {run.device.reported or 'x.device'}")
    return Case(Call("device", x), {"values": values, "comparable": comparable})


@check("device", clauses=["values", "comparable"])
def test_device_attribute(run: Run) -> None:
    run.cover(Declaration(x=arrays(shape=FEW_SHAPES, values=DISTINCT, layouts=["plain", "strided"])), _device)
    # The object that is listed need not be the one that arrays report, as long as they tell devices apart.
    listed = [place for place in run.target.devices if place.source]
    for place in listed if len(listed) > 1 and run.target.default_device.reported else ():
        # One that `.device` has been seen to report is not in doubt, whatever creation functions make of it.
        if (source := str(place.source)).startswith("devices[") and place.reported is None:
            call = Call("device", Code(source)).written("{0}")
            run.verify(Case(call, {"values": Obeys(is_reported_there, of=["out", "xp"], raw=True)}))


def makes_arrays_like(namespace: Any, x: Any) -> str | None:
    if any(isinstance(x, type(y)) or type(y).__module__ == type(x).__module__ for y in made(namespace)):
        return None
    return f"{namespace!r} does not make arrays like x"


def has_functions(namespace: Any, names: list[str]) -> str | None:
    missing = [name for name in names if not hasattr(namespace, name)]
    return f"the namespace lacks {', '.join(missing)}" if missing else None


@check("__array_namespace__", clauses=["values", "complete", "own-version", "unknown-version"])
def test_array_namespace(run: Run) -> None:
    """Asking for another real version can switch a library to it for good, so only its own is named."""
    belongs = Obeys(makes_arrays_like, of=["out", "x"], raw=True)
    run.cover(Declaration(x=one_array()), lambda run, x: Case(Call(run.api.name, x), {"values": belongs}))
    x = Array(np.ones((4, 6), run.dtypes()[-1]))
    # A function that the library lacks altogether fails under its own name.
    functions = [a.name for a in run.spec.apis.values() if a.kind == "function" and "." not in a.name]
    complete = Obeys(has_functions, raw=True, names=[f for f in functions if hasattr(run.target.xp, f)])
    run.verify(Case(Call(run.api.name, x, api_version=None), {"values": belongs, "complete": complete}))
    for version in ("1999.12", "2021.13", "latest!"):
        run.verify(Case(Call(run.api.name, x, api_version=version), {"unknown-version": Raises()}))
    claimed = run.peek(Call(run.api.name, x).written("{call}.__array_api_version__")).scope.get("out")
    if isinstance(claimed, str) and claimed in releases():
        run.verify(Case(Call(run.api.name, x, api_version=claimed), {"own-version": belongs}))
    else:
        run.skip("the namespace claims no released version", "own-version")
