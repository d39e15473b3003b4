"""Whether a result is an array like any other. What a new array of its values fails too does not count."""

from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import Blocked, Inapplicable
from ..inputs.arrays import Array, Data, dtype_name
from ..inputs.capsules import consume
from ..inputs.data import positions
from ..inputs.layouts import repeats
from ..oracle import movement
from ..oracle.compare import differs
from ..programs.origins import bound
from ..programs.program import Program
from ..target.outcome import Outcome, Unreadable
from ..target.transfer import same_data
from .basic import HOST, Expectation, HasDtype, Holds, Obeys
from .comparisons import Equals
from .faults import Fault
from .script import Script

Uses = Iterator[tuple[str, Expectation]]  # each with the API that it calls
# Gives the id, if there is one, under which an API has raised an error in its own check.
Answering = Callable[[str, BaseException], str | None]
# An API, source that gives it the array {0}, the kinds of dtype and least rank that it needs, its values.
_USES: list[tuple[str, str, str, int, Callable[[Data], Data]]] = [
    ("__getitem__", "{0}[...]", "biufc", 0, lambda data: data),
    ("__getitem__", "{0}[-1, ...]", "biufc", 1, lambda data: data[-1, ...]),
    ("__getitem__", "{0}[..., 1::2]", "biufc", 2, lambda data: data[..., 1::2]),
    ("astype", "xp.astype({0}, {0}.dtype, copy=True)", "biufc", 0, lambda data: data),
    ("astype", "xp.astype({0}, xp.complex128)", "bfc", 0, lambda data: data.astype("complex128")),
    ("astype", "xp.astype({0}, xp.int64)", "bi", 0, lambda data: data.astype("int64")),
    ("reshape", "xp.reshape({0}, (-1,))", "biufc", 2, lambda data: movement.reshape(data, (data.size,))),
    ("concat", "xp.concat([{0}, {0}])", "biufc", 1, lambda data: movement.concat([data, data])),
    ("__neg__", "-{0}", "fc", 0, lambda data: -data),
    ("__invert__", "~{0}", "biu", 0, lambda data: ~data),
]
_EXPORT = "x.__dlpack__()"
SOURCES = [*(source.format("x") for _, source, *_ in _USES), _EXPORT]


def exported(x: Any, otherwise: Any) -> Any:
    """What DLPack makes of an array, which may decline. Reproducers carry this function."""
    for keywords in ({"max_version": (1, 0), "dl_device": (1, 0)}, {}):
        try:
            capsule = x.__dlpack__(**keywords)
        except Exception:
            continue
        return consume(capsule)
    return otherwise


@dataclass
class _Exported(Expectation):
    data: Data
    of: str
    kind = "wrong value"

    def fault(self, outcome: Outcome) -> Fault | None:
        name = f"the capsule of {self.of}"
        outcome.scope[name] = outcome.guarded("exporting it", exported, outcome.value(self.of), self.data)
        fault = Equals(self.data, name).fault(outcome)
        return fault and replace(fault, assertion=self.assertion)

    def assertion(self, script: Script) -> str:
        wrong, want = f"{script.use(differs)}(got, want)", script.literal(self.data)
        got = f"{script.use(exported)}({self.of}, want)"
        return f"want = {want}\ngot = {got}\nassert got.shape == want.shape and not {wrong}.any(), got"


def spreads(x: Any, others: Any, host: Any) -> str | None:
    """What is wrong with a write to the first element. Reproducers carry this function."""
    number = bool if host(x).dtype == bool else int
    x[...] = number(0)  # a lazy `empty` has other values each time that it is read
    before = [host(each).copy() for each in (x, *others)]
    before[0].flat[0] = x[(0,) * before[0].ndim] = number(1)
    after = [host(each) for each in (x, *others)]
    changed = [
        a.tobytes() != b.tobytes() and not np.array_equal(a, b, equal_nan=True)
        for a, b in zip(before, after, strict=True)
    ]
    if any(changed):
        return f"a write to one element {'has another effect' if changed[0] else 'changes another result'}"
    return None


class _TakesAWrite(Obeys):
    kind = "shared memory"

    def fault(self, outcome: Outcome) -> Fault | None:
        """An array that refuses the write is unusable, which is another kind of fault."""
        text = outcome.guarded(f"a write to {self.parts[0]}", self.rule, *self.arguments(outcome))
        return self.failing(f"in {self.parts[0]}, {text}") if text else None


def uses(outcome: Outcome, part: str, data: Data, without: Container[str] = ()) -> Uses:
    for api in ("shape", "ndim", "size"):
        source = f"tuple({part}.shape)" if api == "shape" else f"{part}.{api}"
        yield api, Holds(f"{source} == {getattr(data, api)}", source)
    yield "dtype", HasDtype(dtype_name(data), part)
    for api, source, kinds, rank, right in _USES:
        fits = data.dtype.kind in kinds and data.ndim >= rank and (data.size or not rank)
        if fits and source.format("x") not in without:
            want = np.asarray(right(data))
            if dtype_name(want) in outcome.device.dtypes:
                yield api, Equals(want, source.format(part), signed_zeros=False)
    if _EXPORT not in without:
        yield "__dlpack__", _Exported(data, part)


def writes(outcome: Outcome, part: str, data: Data) -> Uses:
    # NumPy's scalars have a clause of their own, and take no write.
    if data.size and not isinstance(outcome.value(part), np.generic):
        others = [other for other in outcome.arrays() if other != part][:3]
        yield "__setitem__", _TakesAWrite(spreads, [part, f"[{', '.join(others)}]", HOST], raw=True)


def _is_of_a_second_type(outcome: Outcome, part: str) -> bool:
    """Not the library's usual type, but that of some layout, which every API's own checks meet."""
    target, device, kind = outcome.target, outcome.device, type(outcome.value(part))
    samples = [
        Array(positions(dtype, (4, 6))) for dtype in ("float32", "complex64") if dtype in device.dtypes
    ]
    arrays = (x.viewed(layout) for x in samples for layout in target.usable_layouts(device))
    return kind is not target.transfer.array_type and any(
        type(target.put(x, device).value) is kind for x in arrays
    )


@dataclass
class ForEachArray(Expectation):
    """Holds each array of the result to the expectations that follow from its own values.

    A second type of array may lack what the usual one has. The API that it lacks answers for that.
    """

    expectations: Callable[[Outcome, str, Data], Uses]
    answering: Answering
    writes = True

    def fault(self, outcome: Outcome) -> Fault | None:
        # Reading an array may settle what is lazy in it, so the values come from a second result.
        judged, second = False, Outcome(outcome.target, outcome.program, outcome.device)
        blamed = None
        for part in list(outcome.arrays())[:4] if second.error is None else ():
            data = second.host(part).copy()
            # A lazy library may refuse whatever needs an unknown length.
            is_known = all(isinstance(side, int) for side in outcome.value(f"tuple({part}.shape)"))
            if not is_known or dtype_name(data) not in outcome.device.dtypes:
                continue
            for number, (api, expectation) in enumerate(self.expectations(outcome, part, data)):
                fault = expectation.judged(outcome, "unusable result")
                judged |= not fault
                if not (fault and self._holds_if_new(outcome, data, number)):
                    continue
                if (
                    fault.error
                    and _is_of_a_second_type(outcome, part)
                    and (owner := self.answering(api, fault.error))
                ):
                    blamed = blamed or owner
                # Two calls may give different values, as those of `empty` do.
                elif not isinstance(expectation, Equals | _Exported) or same_data(outcome.host(part), data):
                    return fault
        if blamed:
            raise Blocked(blamed, "fails, and the result cannot be given to it")
        if not judged:
            raise Inapplicable("the result holds no array that can be used so")
        return None

    def _holds_if_new(self, outcome: Outcome, data: Data, number: int) -> bool:
        """Also in the layout of each input, which a view inherits with whatever is wrong with it."""
        layouts = {"plain", *(made.layout for made in outcome.inputs.values())}
        with suppress(Blocked, Inapplicable, Unreadable, IndexError):
            for x in (
                Array(data).viewed(layout) for layout in sorted(layouts, key=repr) if not repeats(layout)
            ):
                new = Outcome(outcome.target, Program.of("", [bound("out", "x")], {"x": x}), outcome.device)
                if list(self.expectations(new, "out", data))[number][1].judged(new):
                    return False
            return True
        return False

    def assertion(self, script: Script) -> str:
        return script.host("out")
