"""DLPack with our own producer: any capsule that a consumer may be sent, and who frees the memory when."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    Code,
    Declaration,
    Equals,
    Holds,
    HostArray,
    Independent,
    MayDecline,
    Obeys,
    Raises,
    Run,
    Shares,
    check,
    choice,
    dtypes,
    exactly,
    filled,
    over,
)
from ..errors import Inapplicable
from ..expectations.basic import Expectation
from ..expectations.faults import Fault
from ..inputs import capsules, producers
from ..inputs.arrays import Data, Shape
from ..inputs.capsules import read_capsule
from ..inputs.literals import array_literal
from ..programs.calls import Applied
from ..spaces import memory
from ..target.outcome import Outcome
from . import exchange_inputs as exchange

Protocol = dict[str, Any]
# The clause under which a producer of each of these protocols has to be served.
SERVED = {
    "no keywords": "old-producers",
    "read-only": "read-only",
    "later minor version": "later-minor-version",
}
ANY_CAPSULE = ["any-capsule", "import-error", "forced-copy", "no-copy", *SERVED.values()]
COPY = {True: memory.COPY, False: memory.COPY.only("omitted")}
HELPERS = producers.producer, producers.deletions, producers.final_deletions, capsules.consume


def _data(dtype: str, shape: Shape) -> Data:
    return filled(dtype, shape, memory.DISTINCT.fitting({})["distinct"]).data


def _import(data: Data, protocol: Protocol, **keywords: Any) -> Call:
    return Call("from_dlpack", Applied(producers.producer, HostArray(data), **protocol), **keywords)


def _require_import(run: Run, data: Data, **keywords: Any) -> None:
    if run.peek(_import(data, {}, **keywords)).error is not None:
        raise Inapplicable("the library declines even a plain capsule in host memory")


def _served(protocol: Protocol) -> list[str]:
    return [clause for name, clause in SERVED.items() if exchange.PROTOCOLS.fitting({})[name] == protocol]


def _capsule_case(
    run: Run, dtype: str, shape: Shape, layout: Shape | None, start: Shape, protocol: Protocol, **copy: Any
) -> Case:
    x = Array(_data(dtype, shape))
    data = x.viewed("broadcast").data if layout and not layout[0] else x.data
    _require_import(run, data, **copy)
    options = {**protocol, **({"byte_offset": start[1]} if start[1] else {})}
    call = _import(data, options if layout is not None else {**options, "has_strides": False}, **copy)
    strides = exchange.row_major(shape) if layout is None else layout
    # A missing deleter only shows when a result is dropped.
    dropped = "{call}\n" if "has_deleter" in protocol else ""
    call = call.written(f"x = laid_out(x, {strides}, {start[0]})\n{dropped}{{call}}", producers.laid_out)
    expect: dict[str, Expectation] = {"any-capsule": MayDecline(Exception, AllOf(*exactly(data).values()))}
    if copy.get("copy") is not False and not _served(protocol):
        expect["import-error"] = Raises(BufferError, unless=Holds("True"))
    if copy.get("copy"):
        expect["forced-copy"] = MayDecline(Exception, Independent())
    elif copy.get("copy") is False:
        expect["no-copy"] = MayDecline(Exception, Shares())
    return exchange.or_from_numpy(Case(call, expect))


def _some_dtype(run: Run) -> str:
    if not (dtypes := run.dtypes("float32") or run.dtypes("all")):
        raise Inapplicable("no dtype is tested")
    return dtypes[0]


def _numpy_case(run: Run, layout: str) -> Case:
    x = np.arange(6).reshape(2, 3).astype(_some_dtype(run))
    call = Call("from_dlpack", Code(layout.format(array_literal(x))))
    return Case(call, {"any-capsule": MayDecline(Exception, Equals(eval(layout.format("x"), {"x": x})))})


def _layout_case(run: Run, layout: Shape | None) -> Case:
    return _capsule_case(run, _some_dtype(run), (4, 6), layout, (0, 0), {})


def _protocol_case(run: Run, protocol: Protocol, **copy: Any) -> Case:
    case = _capsule_case(run, _some_dtype(run), (4, 6), (6, 1), (0, 0), protocol, **copy)
    # An old producer cannot be told whether to copy, and read-only data may need a copy.
    may_refuse = copy.get("copy") is False or (copy.get("copy") and "keywords" in protocol)
    served = {clause: Holds("True") for clause in _served(protocol) if not may_refuse}
    return replace(case, expect={**served, **case.expect})


def _beside_case(run: Run, earlier: str) -> Case:
    data = _data(_some_dtype(run), (4, 4))
    _require_import(run, data)
    call = _import(data, {}).written(f"earlier = {{api}}(producer({earlier}))\n{{call}}")
    return Case(call, {"any-capsule": MayDecline(Exception, Equals(data))})


def _copy(run: Run) -> Any:
    return COPY[run.has("forced-copy")]


LAYOUTS = Declaration(layout=exchange.MATRIX_STRIDES)
PROTOCOLS = Declaration(protocol=exchange.PROTOCOLS, copy=_copy)
# A live import of the same memory, in another form.
BESIDE = Declaration(earlier=choice(["x.T", "x[:2]", "x.reshape(2, 8)"], role="values"))
CAPSULES = Declaration(
    exchange.is_valid,
    dtype=dtypes(),
    shape=exchange.CAPSULE_SHAPES,
    layout=exchange.STRIDES,
    start=exchange.STARTS,
    protocol=exchange.PROTOCOLS,
    copy=_copy,
)


@check("from_dlpack", clauses=ANY_CAPSULE, implicit=False)
def test_any_capsule(run: Run) -> None:
    """The small spaces come first, because each factor of a crashing call costs a process or two."""
    run.cover(Declaration(layout=exchange.NUMPY_VIEWS), _numpy_case)
    run.cover(LAYOUTS, _layout_case)
    run.cover(PROTOCOLS, _protocol_case)
    run.cover(BESIDE, _beside_case)
    run.cover(CAPSULES, _capsule_case)


@check("from_dlpack", clauses=["version-checked"], implicit=False)
@over(dtype=dtypes("float32"))
def test_later_major_version(run: Run, dtype: str) -> Case:
    data = _data(dtype, (4, 6))
    _require_import(run, data)
    call = _import(data, {"version": (99, 0), "exports": Code("exports")})
    unasked = Holds("'versioned' not in repr(exports[-1]['capsule'])", "'a capsule of version 99'")
    return Case(call.written("exports = []\n{call}"), {"version-checked": Raises(unless=unasked)})


# What is kept of an imported array, and the part of the values that it shows.
KEPT = choice({"the result": ("", ...), "a slice of it": ("[1:, ...]", slice(1, None))}, role="values")
ONCE = Holds("max(out, default=0) <= 1")
IMPORTED: dict[str, Any] = {
    "dtype": dtypes("float32", "uint8"),
    "shape": exchange.FEW_SHAPES,
    "protocol": exchange.COUNTED_PROTOCOLS,
    "copy": _copy,
}


def _counted(data: Data, protocol: Protocol, **keywords: Any) -> Call:
    return _import(data, {**protocol, "exports": Code("exports")}, **keywords)


@check("from_dlpack", clauses=["outlives-producer"], implicit=False)
@over(lambda shape, kept: not kept[0] or math.prod(shape) > 1, **IMPORTED, kept=KEPT)
def test_result_outlives_the_producer(
    run: Run, dtype: str, shape: Shape, protocol: Protocol, kept: tuple[str, Any], **copy: Any
) -> Case:
    data = _data(dtype, shape)
    form = f"exports = []\nkept = {{call}}{kept[0]}\ndeletions(exports)\nkept"
    call = _counted(data, protocol, **copy).written(form, *HELPERS[:2])
    return Case(call, {"outlives-producer": MayDecline(Exception, Equals(data[kept[1]]))})


@check("from_dlpack", clauses=["deleter-once"], implicit=False)
@over(**IMPORTED)
def test_deleter(run: Run, dtype: str, shape: Shape, protocol: Protocol, **copy: Any) -> Case:
    call = _counted(_data(dtype, shape), protocol, **copy)
    call = call.written("exports = []\n{call}\ndeletions(exports)", *HELPERS[:2])
    return Case(call, {"deleter-once": MayDecline(Exception, ONCE)})


@check("from_dlpack", clauses=["deleter-once", "releases-memory"], implicit=False)
@over(dtype=dtypes("float32"), protocol=exchange.COUNTED_PROTOCOLS.only("versioned", "legacy"), copy=_copy)
def test_late_deleter(run: Run, dtype: str, protocol: Protocol, **copy: Any) -> Case:
    """Waiting for a deleter that never runs is slow, so this space is small."""
    call = _counted(_data(dtype, (4, 6)), protocol, **copy)
    call = call.written("exports = []\n{call}\nfinal_deletions(exports, xp)", *HELPERS[:3])
    counts = {"deleter-once": ONCE, "releases-memory": Holds("0 not in out")}
    return Case(call, {clause: MayDecline(Exception, right) for clause, right in counts.items()})


def _export_keywords(run: Run) -> Any:
    return KEYWORDS if run.has("max-version") else KEYWORDS.only("none")


KEYWORDS = choice(
    {
        "none": {},
        "max_version": {"max_version": (1, 0)},
        "copy": {"max_version": (1, 0), "copy": True},
        "dl_device": {"max_version": (1, 0), "dl_device": capsules.CPU},
    },
    role="values",
)
EXPORTED = replace(memory.SOME, dtype=dtypes("float32", "uint8"), shape=exchange.FEW_SHAPES)


def _exports(run: Run, x: Array, keywords: dict[str, Any]) -> bool:
    outcome = run.peek(Call("__dlpack__", x, **keywords).written("consume({call})", capsules.consume))
    return outcome.error is None


@check("__dlpack__", clauses=["outlives-array"], implicit=False)
@over(
    lambda layout: memory.is_importable(layout, False),
    x=EXPORTED,
    keywords=_export_keywords,
    between=choice(["nothing", "another export", "an export of another array"], role="values"),
)
def test_capsule_outlives_the_array(run: Run, x: Array, keywords: dict[str, Any], between: str) -> Case:
    other = Array(_data("float32", (3, 5))[::-1].copy())
    if not (_exports(run, x, keywords) and _exports(run, other, keywords)):
        raise Inapplicable("the library exports no such array to the host")
    exported = {"another export": x, "an export of another array": other}.get(between)
    step = "" if exported is None else "consume({1})\n"
    # The allocator is likely to hand the freed memory to the new arrays.
    reuse = f"others = [xp.asarray(np.zeros({x.shape}, {x.dtype!r}), dtype=xp.{x.dtype}) for _ in range(8)]"
    exports = [Call("__dlpack__", each, **keywords) for each in (x, exported) if each is not None]
    form = f"capsule = {{0}}\n{step}del {'x1' if exported is other else 'x'}\n{reuse}\nconsume(capsule)"
    call = Call("__dlpack__", *exports).written(form, capsules.consume)
    return Case(call, {"outlives-array": Equals(x.data)})


@check("__dlpack__", clauses=["outlives-array", "releases-memory"], implicit=False)
@over(dtype=dtypes("float32"), keywords=_export_keywords, used=choice([True, False], role="values"))
def test_capsule_of_imported_memory(run: Run, dtype: str, keywords: dict[str, Any], used: bool) -> Case:
    """Our producer sees when the library lets go of memory that it has borrowed, and spoils it."""
    data = _data(dtype, (4, 6))
    imported = _counted(data, {})
    export = Call("__dlpack__", imported, **keywords)

    def program(call: Call, values: str, counts: str = "final_deletions(exports, xp)") -> Call:
        steps = f"capsule = {{0}}\ndeletions(exports)\nvalues = {values}\ndel capsule"
        return Call("__dlpack__", call).written(f"exports = []\n{steps}\nvalues, {counts}", *HELPERS)

    alone, exported = run.peek(program(imported, "None")), run.peek(program(export, "consume(capsule)", "[]"))
    if alone.error is not None or alone.value("out[1]") != [1] or exported.error is not None:
        raise Inapplicable("the library does not import, export and free host memory")
    expect = {"releases-memory": Holds("0 not in out[1]", "out[1]")}
    if used:
        return Case(program(export, "consume(capsule)"), {"outlives-array": Equals(data, "out[0]"), **expect})
    return Case(program(export, "None"), expect)


def is_read_only(capsule: Any) -> str | None:
    found = read_capsule(capsule)
    return "READ_ONLY is not set" if found.get("is_read_only") is False and not found["is_copied"] else None


class _Flagged(Obeys):
    """A rule about a capsule's flags."""

    def fault(self, outcome: Outcome) -> Fault | None:
        fault = super().fault(outcome)
        if not fault and read_capsule(outcome.value()).get("is_read_only") is None:
            raise Inapplicable("the capsule is of a version that has no flags, or that the suite cannot read")
        return fault


@check("__dlpack__", clauses=["read-only-marked"], implicit=False)
@over(dtype=dtypes("float32"), imported=choice([True, False], role="values"))
def test_export_of_a_read_only_array(run: Run, dtype: str, imported: bool) -> Case:
    data = _data(dtype, (4, 6))
    x = _import(data, {"read_only": True}) if imported else Array(data).viewed("broadcast")
    made, written = (run.peek(Call("__dlpack__", x).written(form)) for form in ("{0}", "{0}[0, 0] = 1\nNone"))
    if not (run.has("max-version") and run.target.is_mutable and made.error is None and written.error):
        raise Inapplicable("the library has no read-only arrays beside others, or no flag for them")
    marked = MayDecline(Exception, _Flagged(is_read_only, raw=True))
    return Case(Call("__dlpack__", x, max_version=(1, 0)), {"read-only-marked": marked})
