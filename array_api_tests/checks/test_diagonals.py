"""`matrix_transpose`, `diagonal` and `trace`."""

import math
from collections.abc import Callable

import numpy as np
from hypothesis import strategies as st

from ..api import AllOf, Array, Blueprint, Call, Case, DType, Equals, Run, check, exactly, grid
from ..cases import dtypes as dt
from ..cases import strategies
from ..cases.arrays import VIEWS, Data, Shape
from ..cases.data import complex_from, scattered
from ..cases.summands import integers_up_to, widened
from ..oracle.products import diagonal_of
from ..spaces.sweeps import Parameters
from .numerics import GRADED, Options, in_turn, limits, near, sum_of, survey, typed
from .sparing import spread

STACK = (2, 3, 4, 5)


def _array(shape: Shape, layout: str = "plain") -> Blueprint:
    return Blueprint(shape, layout, "anything")


CORE: list[Parameters] = [
    {"array": _array(STACK)},
    {"array": _array((4, 3))},
    {"array": _array((0, 3, 4)), "clause": "empty"},
]
WIDER: list[Parameters] = [
    *grid(array=map(_array, [(1, 1), (3, 3), (2, 1, 3, 3, 2), (33, 35), (1031, 2, 2)])),
    *grid(array=[_array((3, 3, 3), layout) for layout in VIEWS]),
]
OFFSETS: list[Options] = [{"offset": 1}, {}, *({"offset": offset} for offset in (-1, 0, 2, -2, 4, -3))]
# No element lies on these diagonals.
BEYOND = [((2, 3, 4), 4), ((3, 4), -3), ((3, 4), 9), ((3, 4), -9), ((2, 0, 3), 0), ((3, 0), -1)]


def _draw() -> st.SearchStrategy[Parameters]:
    shapes = st.sampled_from([(3, 3), (3, 5), (6, 4), (2, 3, 4), (3, 1, 4, 3)])
    return st.fixed_dictionaries(
        {"array": strategies.arrays(shapes), "options": st.sampled_from(OFFSETS[:6])}
    )


def _offset_sweeps(beyond: str) -> tuple[list[Parameters], list[Parameters]]:
    missed: list[Parameters] = [
        {"array": Blueprint(shape), "options": {"offset": offset}, "clause": beyond}
        for shape, offset in BEYOND
    ]
    stacked = grid(array=[_array(STACK)], options=OFFSETS[1:])
    core = [*in_turn(CORE, OFFSETS), *stacked[:2], missed[0]]
    return core, [*in_turn(WIDER, OFFSETS[:4]), *stacked[2:], *missed[1:]]


def _survey_moves(
    run: Run,
    build: Callable[..., Case],
    core: list[Parameters],
    wider: list[Parameters],
    draw: st.SearchStrategy[Parameters] | None = None,
) -> None:
    """Only floating values can be rounded on their way, so those dtypes meet the whole sweep."""
    survey(run, build, spread(run, run.dtypes("floating"), 2), core, wider, draw)
    survey(run, build, spread(run, run.dtypes("bool", "integral"), 2), core[:1], core[1:])


@check(["matrix_transpose", "linalg.matrix_transpose"], clauses=["values", "dtype", "shape", "empty"])
def test_matrix_transpose(run: Run) -> None:
    def case(dtype: str, array: Blueprint) -> Case:
        x = array.of(dtype)
        return Case(Call(run.api.name, x), exactly(x.data.swapaxes(-1, -2)))

    wider = [*WIDER, {"array": _array((2, 0, 3)), "clause": "empty"}]
    _survey_moves(run, case, [{"array": Blueprint(STACK, fill="edges")}, *CORE], wider)


@check("linalg.diagonal", clauses=["values", "dtype", "shape", "empty"])
def test_diagonal(run: Run) -> None:
    def case(dtype: str, array: Blueprint, options: Options) -> Case:
        x = array.of(dtype)
        return Case(Call(run.api.name, x, **options), exactly(diagonal_of(x.data, **options)))

    core, wider = _offset_sweeps("empty")
    # Every edge value, each on a diagonal of its own.
    wider.append({"array": Blueprint((61, 1, 1), fill="edges"), "options": {}})
    _survey_moves(run, case, core, wider, _draw())


def _trace_dtype(run: Run, dtype: str) -> str:
    """The default dtype of its kind replaces a narrower one, for the kinds that the version names."""
    kind = next((kind for kind in run.api.facts["widens"] if dtype in run.spec.dtypes(kind)), None)
    if kind is None:
        return dtype
    default = ("u" if dtype.startswith("u") else "") + run.default_dtype(kind)
    return max(dtype, default, key=lambda name: np.dtype(name).itemsize)


def _summable(dtype: str, shape: Shape, seed: int = 0) -> Data:
    """Values whose traces the dtype itself can hold."""
    if dt.is_floating(dtype):
        return scattered(dtype, shape, seed)
    return integers_up_to(dt.bounds(dtype)[1] // max(min(shape[-2:]), 1), dtype, shape, seed)


@check("linalg.trace", clauses=[*GRADED, "empty", "empty-sum"])
def test_trace(run: Run) -> None:
    def case(dtype: str, array: Blueprint, options: Options) -> Case:
        x = Array(_summable(dtype, array.shape, array.seed)).viewed(array.layout)
        expect = sum_of(widened(diagonal_of(x.data, options.get("offset", 0))), dtype)
        shape = array.shape[:-2]
        return Case(Call(run.api.name, x, **options), expect | typed(_trace_dtype(run, dtype), shape))

    core, wider = _offset_sweeps("empty-sum")
    if "dtype" in run.api.parameters:
        wider.append({"array": Blueprint(STACK), "options": {"dtype": None}})
    # Integers come first, so that they visit the other devices, whose default dtypes may differ.
    survey(run, case, spread(run, run.dtypes("integral"), 4), core[:1], core[1:])
    survey(run, case, run.dtypes("floating"), core, wider, _draw())


@check("linalg.trace", clauses=["dtype-keyword", "casts-first"])
def test_trace_in_another_dtype(run: Run) -> None:
    def given(pair: tuple[str, str], options: Options) -> Case:
        narrowest = min(pair, key=lambda name: dt.precision(name) if dt.is_floating(name) else 99)
        data = scattered(pair[0], STACK, low=0 if "uint" in "".join(pair) else -8)
        terms = widened(diagonal_of(data, **options))
        expect = sum_of(terms, narrowest) | typed(pair[1], STACK[:-2])
        call = Call(run.api.name, Array(data), **options, dtype=DType(pair[1]))
        return Case(call, {"dtype-keyword": AllOf(expect["dtype"], expect["values"])})

    def overflowing(pair: tuple[str, str]) -> Case:
        """The dtype of x cannot hold the sums, and the result's can."""
        greatest = dt.bounds(pair[0])[1] if dt.is_integer(pair[0]) else dt.largest(pair[0])
        data = (greatest - scattered("uint8", STACK) * np.float64(greatest // 64 or 1)).astype(pair[0])
        options = {} if pair[1] == _trace_dtype(run, pair[0]) else {"dtype": DType(pair[1])}
        want = widened(diagonal_of(data)).sum(-1)
        expect = (
            Equals(want) if dt.is_integer(pair[1]) else near(want, abs(want), limits(pair[1], 4))["values"]
        )
        return Case(Call(run.api.name, Array(data), **options), {"casts-first": expect})

    def rank(dtype: str) -> int:
        return dt.is_floating(dtype) + dt.is_complex(dtype)

    dtypes = run.dtypes()
    pairs = [(a, b) for a in dtypes for b in dtypes if rank(a) <= rank(b)]
    run.explore(given, spread(run, pairs, 4), grid(options=OFFSETS[:3]))
    widenings = [(a, b) for a, b in pairs if a != b == run.spec.promote(a, b) and a[0] == b[0]]
    run.explore(overflowing, spread(run, widenings, 2))


@check("linalg.trace", clauses=["as-addition"])
def test_trace_of_non_finite_values(run: Run) -> None:
    inf, nan = math.inf, math.nan
    diagonals = np.array([[1, nan, 2], [inf, 1, 2], [1, 2, -inf], [inf, 1, -inf], [inf, inf, 1], [1, 2, 3]])

    def case(dtype: str) -> Case:
        terms = complex_from(diagonals, diagonals[::-1], dtype) if dt.is_complex(dtype) else diagonals
        data = np.zeros((len(terms), 3, 3), dtype)
        data[:, 0, 1], data[:, 2, 0] = nan, inf  # what is off the diagonal plays no part
        data[:, range(3), range(3)] = terms
        return Case(Call(run.api.name, Array(data)), {"as-addition": Equals(terms.sum(-1))})

    run.explore(case, run.dtypes("floating"))
