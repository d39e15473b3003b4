"""What operators add to their functions: Python scalars, which functions later took too, and assignment."""

import numpy as np

from ..api import AllOf, Array, Call, Case, HasDtype, HasShape, Raises, Run, check, grid
from ..cases import dtypes as dt
from ..cases.arrays import Shape
from ..cases.data import cycled
from ..oracle import tables
from .elementwise_cases import LONG, SHORT, Dtypes, Form, arrays_of, by_kind


def scalar_case(
    form: Form, clause: str, dtype: str, scalars: tuple[complex | None, ...], shape: Shape = (SHORT,)
) -> Case | None:
    """None in `scalars` stands for the array."""
    table = tables.with_scalars(form.function, dtype, *scalars)
    if not len(table.binding):
        return None
    rows = np.asarray(cycled(table.binding, shape))
    return form.case(table, rows, arrays_of(table.columns, rows, scalars), clause=clause)


def _placed(scalar: complex, position: int) -> tuple[complex | None, complex | None]:
    return (scalar, None) if position == 0 else (None, scalar)


# A power of two, a float that float32 rounds down, a negative power, and an int that needs 64 bits.
RARER_SCALARS: dict[str, list[float]] = {"int32": [4], "float32": [0.7], "float64": [-2, 2**40]}


def _everyday_scalars(dtype: str) -> list[complex]:
    """0.1 has no exact float32, and libraries have short cuts for small powers."""
    if dtype == "bool":
        return [True, False]
    if dt.is_integer(dtype):
        return [3, -2 if dt.bounds(dtype)[0] else 2, 0, 1]
    return [complex(0.1, -1.3), 2, 0.1, 3.0] if dt.is_complex(dtype) else [0.1, 2, -1.5, 3.0]


@check(lambda api: api.facts.get("operands") == 2, clauses=["scalars", "scalars-extreme", "scalars-complex"])
def test_scalars(run: Run) -> None:
    form = Form.of(run.api)

    def everyday(dtypes: Dtypes, position: int, choice: int = 0, shape: Shape = (SHORT,)) -> Case | None:
        scalars = _everyday_scalars(dtypes[0])
        return scalar_case(
            form, "scalars", dtypes[0], _placed(scalars[choice % len(scalars)], position), shape
        )

    def extreme(dtype: str, position: int, end: int) -> Case | None:
        least, greatest = dt.bounds(dtype)
        scalar = (greatest - 1, least or greatest)[end]
        # The largest shift or power that has a result stands in for a bound that has none.
        return scalar_case(form, "scalars-extreme", dtype, _placed(scalar, position)) or scalar_case(
            form, "scalars-extreme", dtype, _placed(greatest.bit_length() - 1, position)
        )

    def rarer(dtype: str, position: int, scalar: float) -> Case | None:
        return scalar_case(form, "scalars", dtype, _placed(scalar, position), (LONG,))

    def imaginary(dtype: str, position: int) -> Case | None:
        return scalar_case(form, "scalars-complex", dtype, _placed(complex(0.1, -1.3), position))

    dtypes, integers = run.dtypes(), [dtype for dtype in run.dtypes() if dt.is_integer(dtype)]
    if run.lean:
        dtypes = [d for d in dtypes if d in ("bool", "int8", "float32", "complex64")] or dtypes
        integers = integers[-1:]
    for position in form.scalar_positions:
        values = grid(position=[position], choice=range(4 if run.thorough else 2 if run.lean else 3))
        shapes = [] if run.lean else grid(position=[position], shape=[(), (2, 0, 3), (2, 3, 4)])
        for turn, group in enumerate(by_kind(run, [(dtype,) for dtype in dtypes])):
            run.explore(everyday, group, values + shapes if turn == 0 else values)
        for dtype in [] if run.lean else [d for d in dtypes if d in RARER_SCALARS]:
            run.explore(rarer, [dtype], grid(position=[position], scalar=RARER_SCALARS[dtype]))
        if run.has("scalars-extreme"):
            run.explore(extreme, integers, grid(position=[position], end=[0, 1]))
        if run.has("scalars-complex"):
            reals = [dtype for dtype in run.dtypes("real floating") if run.dtypes(dt.complex_of(dtype))]
            run.explore(imaginary, reals[: 1 if run.lean else 2], [{"position": position}])


@check(clauses=["keeps-dtype-and-shape"], implicit=False)
def test_target_keeps_dtype_and_shape(run: Run) -> None:
    """Where arrays are immutable, Python binds the name to a new array, and the target is still unchanged."""

    def case(pair: Dtypes, shape: Shape) -> Case:
        call = Call(run.api.name, Array(np.ones((4, 4), pair[0])), Array(np.ones(shape, pair[1])))
        kept = AllOf(HasDtype(pair[0]), HasShape((4, 4)))
        return Case(
            call.written("target = {0}\n{call}\ntarget"), {"keeps-dtype-and-shape": Raises(unless=kept)}
        )

    widening = [pair for pair in run.dtype_pairs() if run.spec.promote(*pair) != pair[0]]
    run.explore(case, [(dtype, dtype) for dtype in run.dtypes()[-1:]], [{"shape": (3, 4, 4)}])
    run.explore(case, widening[-1:] if run.lean else widening[:1] + widening[-1:], [{"shape": (4, 4)}])
