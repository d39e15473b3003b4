"""The three-valued `copy` of `asarray`, `reshape` and `from_dlpack`.

Whether a copy can be avoided depends on the library, so the library is its own witness: what it does
without a copy for one of False and None is possible, and it is held to that for the other.
"""

import math
from typing import Any

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    DType,
    Equals,
    HostArray,
    IfAccepted,
    Independent,
    MayDecline,
    Raises,
    Run,
    Shares,
    check,
    choice,
    dtypes,
    over,
)
from ..errors import Blocked, Inapplicable
from ..expectations.aliasing import is_shared
from ..inputs import producers
from ..inputs.arrays import Data, Shape
from ..programs.calls import Applied
from ..spaces import memory
from ..target.outcome import Outcome
from .exchange_inputs import or_from_numpy

CLAUSES = ["forced-copy", "no-copy", "reuses-memory"]
NO_COPY_NEEDED = "the library never needed a copy"


class _NothingRaised(Shares):
    """There is no error to judge. If one was due, `no-copy` fails."""

    def fault(self, outcome: Outcome) -> None:
        if super().fault(outcome):
            raise Blocked(f"{outcome.program.api}/no-copy", "fails because the call copies instead")
        raise Inapplicable(NO_COPY_NEEDED)


def _three_valued(run: Run, call: Call, want: Data, *errors: type[Exception]) -> Case | None:
    """With no `errors` to refuse it with, the copy is sure to be avoidable."""

    def shares(copy: bool | None) -> bool:
        other = Call(call.api, *call.args, **call.kwargs | {"copy": copy})
        return not errors or is_shared(run.peek(other.written(call.form or "{call}")))

    copy, shared = call.kwargs.get("copy"), AllOf(Equals(want), Shares())
    if copy:
        return Case(call, {"forced-copy": AllOf(Equals(want), Independent())})
    if copy is None:
        run.skip("the library never shows that it can avoid the copy", "reuses-memory")
        return Case(call, {"reuses-memory": shared}) if shares(False) else None
    run.skip(NO_COPY_NEEDED, "copy-error")
    if errors and run.peek(call).error is None:  # a mended library may find that it has to raise
        return Case(call, {"no-copy": IfAccepted(shared), "copy-error": _NothingRaised()})
    if shares(None):
        return Case(call, {"no-copy": shared})
    return Case(call, {"no-copy": IfAccepted(shared), "copy-error": Raises(*errors, unless=shared)})


@check("asarray", clauses=CLAUSES)
@over(x=memory.COPIED, copy=memory.COPY, given=memory.SAME_DTYPE)
def test_asarray_of_an_array(run: Run, x: Array, **options: Any) -> Case | None:
    return _three_valued(run, Call("asarray", x, **options), x.data)


@check("asarray", clauses=["forced-copy", "copy-error"])
@over(dtype=dtypes(), target=memory.WIDER, copy=memory.COPY.only("False", "True"))
def test_asarray_in_a_wider_dtype(run: Run, dtype: str, target: str, copy: bool) -> Case:
    call = Call("asarray", memory.matrix(dtype), dtype=DType(target), copy=copy)
    return Case(call, {"forced-copy": Independent()} if copy else {"copy-error": Raises(ValueError)})


FORMS = choice({"numpy": "{api}({0}, {rest})", "memoryview": "{api}(memoryview({0}), {rest})"})


@check("asarray", clauses=[*CLAUSES, "copy-error"])
@over(dtype=dtypes(), form=FORMS, offset=memory.OFFSETS.only("unaligned", "aligned"), copy=memory.COPY)
def test_asarray_of_a_buffer(run: Run, dtype: str, form: str, offset: int, **copy: Any) -> Case | None:
    x = HostArray(memory.matrix(dtype).data.ravel(), offset)
    if run.peek(Call("asarray", x, dtype=DType(dtype)).written(form)).error is not None:
        run.skip("the library refuses such a buffer whatever copy is", *CLAUSES, "copy-error")
        return None
    return _three_valued(
        run, Call("asarray", x, dtype=DType(dtype), **copy).written(form), x.data, ValueError
    )


@check("asarray", clauses=["sequence-copy-error"])
@over(dtype=dtypes("bool", "int32", "float32"))
def test_asarray_of_a_sequence(run: Run, dtype: str) -> Case:
    call = Call("asarray", memory.matrix(dtype).data[0].tolist(), dtype=DType(dtype), copy=False)
    return Case(call, {"sequence-copy-error": Raises(ValueError)})


def _targets(shape: Shape) -> dict[str, Shape]:
    return {"row": (1, math.prod(shape)), "same": shape, "sides reversed": shape[::-1], "inferred": (-1,)}


@check("reshape", clauses=[*CLAUSES, "copy-error"])
@over(x=memory.COPIED, target=choice(_targets, role="shape"), copy=memory.COPY)
def test_reshape(run: Run, x: Array, target: Shape, **copy: Any) -> Case | None:
    call, want = Call("reshape", x, target, **copy), x.data.reshape(target)
    if copy.get("copy") is not None and run.peek(Call("reshape", x, target)).error is not None:
        run.skip("the library cannot reshape whatever copy is", *CLAUSES, "copy-error")
        return None
    # With no elements no copy can be needed. The text leaves that unsaid, so it is never a `must`.
    is_free = not want.size and run.api.clauses["copy-error"].level != "must"
    if is_free and copy.get("copy") is False and run.peek(call).error is not None:
        return Case(call, {"copy-error": Equals(want)})
    return _three_valued(run, call, want, ValueError)


@check(
    lambda api: api.name in ("asarray", "from_dlpack") and "device" in api.parameters,
    clauses=["forced-copy"],
    implicit=False,
)
@over(dtype=dtypes("float32"), foreign=choice([False, True], role="values"))
def test_copy_with_no_move(run: Run, dtype: str, foreign: bool) -> Case:
    """A library may leave the copy to a move between devices, which it then finds it can skip."""
    name, x = run.api.name, memory.matrix(dtype)
    host = HostArray(x.data) if name == "asarray" else Applied(producers.producer, HostArray(x.data))
    call = Call(name, host if foreign else x, copy=True, device=run.device.argument)
    return or_from_numpy(
        Case(call, {"forced-copy": MayDecline(Exception, AllOf(Equals(x.data), Independent()))})
    )


PRODUCERS = memory.OFFSETS.changed(lambda offsets: {"own": None, **offsets})


@check("from_dlpack", clauses=[*CLAUSES, "copy-error"])
@over(
    lambda layout, offset: memory.is_importable(layout, offset is not None),
    x=memory.COPIED,
    offset=PRODUCERS,
    copy=memory.COPY,
)
def test_from_dlpack(run: Run, x: Array, offset: int | None, **copy: Any) -> Case | None:
    source = x if offset is None else Applied(producers.producer, HostArray(x.data, offset))
    if run.peek(Call("from_dlpack", source)).error is not None:
        run.skip("the library declines the exchange whatever copy is", *CLAUSES, "copy-error")
        return None
    call = Call("from_dlpack", source, **copy)
    if copy.get("copy") and offset is None:
        # The consumer may pass `copy` on, and then has to let the producer's refusal through.
        calls = Call("__dlpack__", x, max_version=(1, 0), **copy), call
        if all(isinstance(run.peek(each).error, BufferError) for each in calls):
            raise Blocked("__dlpack__", "refuses copy=True")
    elif copy.get("copy"):
        copied = MayDecline(BufferError, AllOf(Equals(x.data), Independent()))
        return or_from_numpy(Case(call, {"forced-copy": copied}))
    case = _three_valued(run, call, x.data, BufferError, ValueError)
    return case and or_from_numpy(case)
