"""The three-valued `copy` of `asarray`, `reshape` and `from_dlpack`.

Whether a copy can be avoided depends on the library, so the library is its own witness: what it does
without a copy for one of False and None is possible, and it is held to that for the other.
"""

import math
from collections.abc import Callable
from typing import Any

from hypothesis import strategies as st

from ..api import (
    AllOf,
    Array,
    Blueprint,
    Call,
    Case,
    DType,
    Equals,
    HostArray,
    Independent,
    Raises,
    Run,
    Shares,
    check,
    grid,
)
from ..cases import strategies
from ..cases.arrays import Data
from ..cases.dlpack import NUMPY_HAS_DLPACK_1
from ..engine.aliasing import is_shared
from ..engine.expectations import Expectation, MayDecline
from ..errors import Blocked
from .sparing import drawn, some_arrays

Copy = dict[str, Any]
CLAUSES = ["forced-copy", "no-copy", "reuses-memory", "copy-error"]
COPY_VALUES: list[Copy] = [{"copy": True}, {"copy": False}, {"copy": None}, {}]
SMALL = Blueprint((3, 4))
# Some libraries only borrow memory that starts on a 64-byte boundary.
OFFSETS = [0, 16]


def _three_valued(
    run: Run,
    call: Callable[..., Call],
    want: Data,
    copy: Copy,
    *errors: type[Exception],
    avoidable: bool = False,
) -> Case | None:
    def shares(value: bool | None) -> bool:
        return avoidable or is_shared(run.peek(call(copy=value)))

    shared = AllOf(Equals(want), Shares())
    expect: dict[str, Expectation]
    if copy.get("copy"):
        expect = {"forced-copy": AllOf(Equals(want), Independent())}
    elif copy.get("copy") is None:
        if not shares(False):
            run.skip("the library never shows that it can avoid the copy", "reuses-memory")
            return None
        expect = {"reuses-memory": shared}
    elif shares(None):
        # Unless it is sure to be avoidable, a mended library may find that it has to raise.
        expect = {"no-copy": shared if avoidable or run.peek(call(**copy)).error else Raises(unless=shared)}
    else:
        expect = {"no-copy": Raises(unless=shared)}
        if run.peek(call(**copy)).error is not None:
            expect["copy-error"] = Raises(*errors, unless=shared)
    return Case(call(**copy), expect)


def _explore(run: Run, case: Callable[..., Case | None]) -> None:
    draw = st.fixed_dictionaries({"array": strategies.arrays(), "copy": strategies.copy_values})
    run.skip("the library never needed a copy", "copy-error")
    run.explore(case, run.dtypes("all"), grid(array=[SMALL], copy=COPY_VALUES), every=not run.lean)
    run.explore(
        case, run.dtypes("all"), grid(array=some_arrays(run)[1:], copy=COPY_VALUES), drawn(run, lambda: draw)
    )


@check("asarray", clauses=CLAUSES)
def test_asarray_of_an_array(run: Run) -> None:
    def case(dtype: str, array: Blueprint, copy: Copy, named: bool = False) -> Case | None:
        x = array.of(dtype)
        keywords = {"dtype": DType(dtype)} if named else {}
        return _three_valued(
            run, lambda **copy: Call("asarray", x, **keywords, **copy), x.data, copy, avoidable=True
        )

    def widened(pair: tuple[str, str], copy: Copy) -> Case:
        x = SMALL.of(pair[0])
        call = Call("asarray", x, dtype=DType(pair[1]), **copy)
        if copy["copy"]:
            return Case(call, {"forced-copy": Independent()})
        return Case(call, {"copy-error": Raises(ValueError)})

    _explore(run, case)
    run.explore(case, run.dtypes("all"), grid(array=[SMALL], copy=COPY_VALUES, named=[True]))
    wider = [(a, b) for a, b in run.dtype_pairs("all") if a != b == run.spec.promote(a, b)]
    run.explore(widened, wider[:: 4 if run.lean else 1], grid(copy=COPY_VALUES[1::-1]))


@check("asarray", clauses=[*CLAUSES, "sequence-copy-error"])
def test_asarray_of_a_buffer(run: Run) -> None:
    def case(dtype: str, form: str, offset: int, copy: Copy) -> Case | None:
        x = HostArray(Blueprint((12,)).of(dtype).data, offset)

        def call(**copy: Any) -> Call:
            return Call("asarray", x, dtype=DType(dtype), **copy).written(f"{{api}}({form}, {{rest}})")

        return None if run.peek(call()).error else _three_valued(run, call, x.data, copy, ValueError)

    def sequence(dtype: str) -> Case:
        call = Call("asarray", SMALL.of(dtype).data[0].tolist(), dtype=DType(dtype), copy=False)
        return Case(call, {"sequence-copy-error": Raises(ValueError)})

    run.skip("the library never needed a copy", "copy-error")
    run.skip("the library takes no buffer")
    sweep = grid(form=["{0}", "memoryview({0})"], offset=OFFSETS, copy=COPY_VALUES)
    run.explore(case, run.dtypes("all"), sweep)
    run.explore(sequence, run.dtypes("bool", "int32", "float32"))


@check("reshape", clauses=CLAUSES)
def test_reshape(run: Run) -> None:
    def case(dtype: str, array: Blueprint, copy: Copy, same_shape: bool = False) -> Case | None:
        x = array.of(dtype)
        shape = x.shape if same_shape else (1, math.prod(x.shape))
        want = x.data.reshape(shape)
        return _three_valued(run, lambda **copy: Call("reshape", x, shape, **copy), want, copy, ValueError)

    _explore(run, case)
    run.explore(
        case, run.dtypes("all"), grid(array=[SMALL, Blueprint(())], copy=COPY_VALUES, same_shape=[True])
    )


@check("from_dlpack", clauses=CLAUSES)
def test_from_dlpack(run: Run) -> None:
    def case(dtype: str, array: Blueprint, copy: Copy, offset: int | None = None) -> Case | None:
        x: Array | HostArray = array.of(dtype) if offset is None else HostArray(array.of(dtype).data, offset)
        if run.peek(Call("from_dlpack", x)).error is not None:
            run.skip("the library declines the exchange whatever copy is")
            return None
        if copy.get("copy") and offset is None:
            # The consumer may pass `copy` on, and then has to let the producer's refusal through.
            calls = Call("__dlpack__", x, max_version=(1, 0), **copy), Call("from_dlpack", x, **copy)
            if all(isinstance(run.peek(call).error, BufferError) for call in calls):
                raise Blocked("__dlpack__", "refuses copy=True")
        found = _three_valued(
            run, lambda **copy: Call("from_dlpack", x, **copy), x.data, copy, BufferError, ValueError
        )
        if found and offset is not None and "forced-copy" in found.expect:
            found.expect = {"forced-copy": MayDecline(BufferError, found.expect["forced-copy"])}
        return found

    _explore(run, case)
    if NUMPY_HAS_DLPACK_1:
        run.explore(case, run.dtypes("all"), grid(array=[SMALL], copy=COPY_VALUES, offset=OFFSETS))
