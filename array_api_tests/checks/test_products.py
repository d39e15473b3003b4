"""Sums of products: `matmul` and its operators, `tensordot`, `vecdot`, `outer` and `cross`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import Array, Call, Case, Obeys, Raises, Run, check
from ..cases import dtypes as dt
from ..cases import strategies
from ..cases.arrays import Data, Shape
from ..cases.data import scattered
from ..cases.summands import factors, widened, with_non_finite, with_zeros
from ..oracle import products
from ..spaces.sweeps import Parameters
from .numerics import GRADED, Options, sum_of, survey
from .sparing import spread

Pair = tuple[str, str]
MATMULS = ["matmul", "linalg.matmul", "__matmul__", "__rmatmul__", "__imatmul__"]
# A reflected method may pass its turn, and Python then asks the other operand.
REFLECTED = "out = {api}({rest})\n{1} @ {0} if out is NotImplemented else out"
FEW_PAIRS = [("int8", "uint8"), ("float32", "float64"), ("complex64", "float64"), ("float64", "float32")]


def shaped(first: Shape, second: Shape, clause: str = "values", **more: Any) -> Parameters:
    """An entry of a sweep. `axis` and `axes` are for the call."""
    options = {name: more.pop(name) for name in ("axis", "axes") if name in more}
    return {"shapes": (first, second), "clause": clause, "options": options, **more}


def _variants(first: Shape, second: Shape) -> list[Parameters]:
    """Other layouts and values, for shapes that the sweep already has."""
    views = [("transposed", "strided"), ("reversed", "transposed"), ("conjugated", "broadcast")]
    return [*(shaped(first, second, layouts=pair) for pair in views), shaped(first, second, alter=with_zeros)]


@dataclass(frozen=True)
class Product:
    terms: Callable[..., Data]
    core: Sequence[Parameters]
    wider: Sequence[Parameters]
    draw: st.SearchStrategy[Parameters]
    refused: Sequence[Parameters] = ()


def _drawn(arrange: Callable[[int, int, int, Shape], Parameters]) -> st.SearchStrategy[Parameters]:
    side, stack = st.integers(1, 6), st.sampled_from([(), (1,), (2,), (3, 2)])
    parts = st.tuples(strategies.seeds, side, side, side, stack)
    return parts.map(lambda drawn: {**arrange(*drawn[1:]), "seed": drawn[0]})


MATMUL = Product(
    products.matmul_terms,
    [
        shaped((2, 3, 4), (2, 4, 4)),
        shaped((4,), (4,)),
        shaped((4,), (2, 4, 4)),
        shaped((2, 3, 4), (4,)),
        shaped((2, 1, 3, 4), (3, 4, 5)),
        shaped((3, 4), (4, 4)),
        shaped((3, 0), (0, 2), "empty"),
        shaped((0, 3, 4), (4, 4), "empty"),
        shaped((2, 1031), (1031, 2)),
    ],
    [
        shaped((4,), (4, 4)),
        shaped((3, 4), (4,)),
        shaped((3, 4), (2, 4, 5)),
        shaped((2, 3, 4), (4, 4)),
        shaped((2, 1, 3, 2, 2), (1, 3, 2, 2)),
        shaped((1, 1), (1, 1)),
        shaped((3, 1), (1, 3)),
        shaped((0,), (0,), "empty"),
        shaped((2, 0), (0, 0), "empty"),
        shaped((1031,), (1031,)),
        shaped((65, 17), (17, 17)),
        shaped((1031, 2), (2, 2)),
        shaped((2, 2), (2, 2)),
        shaped((33, 33), (33, 33)),
        shaped((3, 3, 3), (3, 3, 3)),
        shaped((4, 4), (4, 4), same=True),
        *_variants((2, 3, 4), (2, 4, 4)),
    ],
    _drawn(lambda m, k, n, stack: shaped((*stack, m, k), (*stack[1:], k, k if n % 2 else n))),
    [
        *(shaped(*shapes, "zero-dimensional") for shapes in [((), (1, 1)), ((1, 1), ()), ((), ())]),
        *(shaped(a, b, "size-mismatch") for a in [(3,), (2, 3)] for b in [(4,), (4, 3), (1,), (1, 3)]),
        shaped((2, 1), (3, 1), "size-mismatch"),
    ],
)
TENSORDOT = Product(
    products.tensordot_terms,
    [
        shaped((3, 2, 3), (3, 3, 4), axes=((2, 0), (0, 1))),
        shaped((5, 3, 3), (3, 3, 4)),
        shaped((2, 3), (4,), axes=0),
        shaped((2, 3, 3), (3, 3), axes=1),
        shaped((3, 2, 3), (3, 3, 4), "negative-axes", axes=([-1, 0], [-2, -3])),
        shaped((3, 0), (0, 2), "empty", axes=1),
    ],
    [
        shaped((3, 3), (3, 3), axes=2),
        shaped((2, 2, 2, 3, 2), (2, 3, 2, 1, 2), axes=3),
        shaped((2, 2, 3, 2), (2, 2, 2), axes=((3, 0, 1), (1, 2, 0))),
        shaped((), (), axes=0),
        shaped((), (3,), axes=0),
        shaped((2, 3), (2,), axes=((), ())),
        shaped((3, 3), (3, 3), axes=([0], [1])),
        shaped((3, 3), (3, 3), "negative-axes", axes=((-2,), (-1,))),
        shaped((0, 3, 2), (3, 2), "empty"),
        shaped((1031,), (1031, 2), axes=1),
        shaped((1031, 2), (2,), axes=1),
        shaped((3, 3), (3, 3), same=True),
        *_variants((5, 3, 3), (3, 3, 4)),
    ],
    _drawn(lambda m, k, n, stack: shaped((m, k, *stack), (k, n, m), axes=((1, 0), (0, 2)))),
    [
        shaped((2, 1), (3, 2), "no-broadcast", axes=1),
        shaped((2, 3), (2, 1), "no-broadcast", axes=((1,), (1,))),
        *(
            shaped((3, 3), (3, 3), "invalid-axis", axes=([a], [b]))
            for a, b in [(2, 0), (0, 2), (-3, 0), (0, -3)]
        ),
    ],
)
VECDOT = Product(
    products.vecdot_terms,
    [
        shaped((3, 4, 4), (3, 4, 4), axis=-2),
        shaped((4,), (4,)),
        shaped((2, 1, 4, 3), (3, 4, 1), axis=-2),
        shaped((3, 3, 3), (3, 3, 3), "nonnegative-axis", axis=0),
        shaped((3, 0), (3, 0), "empty"),
        shaped((2, 1031), (1031,)),
    ],
    [
        shaped((4,), (4, 4), axis=-1),
        shaped((3, 3, 3), (3, 3, 3), axis=-3),
        shaped((3, 3, 3), (3, 3, 1), "nonnegative-axis", axis=1),
        shaped((2, 1, 3, 1, 2), (3, 2, 2)),
        shaped((3, 1), (1,)),
        shaped((0, 4), (4,), "empty"),
        shaped((1031, 2), (1031, 2)),
        shaped((3, 4), (3, 4), same=True),
        *_variants((3, 4, 4), (3, 4, 4)),
    ],
    _drawn(lambda m, k, n, stack: shaped((*stack, m, k), (m, k), axis=-1 - n % 2)),
    [
        shaped((2, 3), (2, 4), "size-mismatch"),
        shaped((2, 3), (2, 1), "size-mismatch"),
        shaped((3, 2), (4, 2), "size-mismatch", axis=-2),
        *(shaped(*shapes, "no-broadcast") for shapes in [((2, 1), (2, 3)), ((3,), (1,))]),
        shaped((3, 2), (1, 2), "no-broadcast", axis=-2),
        *(shaped((3, 3), (3, 3), "invalid-axis", axis=axis) for axis in (2, -3)),
    ],
)
OUTER = Product(
    products.outer_terms,
    [shaped((4,), (5,)), shaped((0,), (3,), "empty")],
    [
        shaped((1031,), (2,)),
        shaped((1,), (1,)),
        shaped((3,), (0,), "empty"),
        shaped((2,), (1031,)),
        shaped((4,), (4,), same=True),
        *_variants((4,), (5,)),
    ],
    _drawn(lambda m, k, n, stack: shaped((m,), (n,))),
)
CROSS = Product(
    products.cross_terms,
    [
        shaped((3, 3, 3), (3, 3, 3), axis=-3),
        shaped((3,), (3,)),
        shaped((3, 3, 3), (3, 3, 3)),
        shaped((3, 3, 3), (3, 3, 3), "nonnegative-axis", axis=1),
        shaped((2, 1, 3, 4), (2, 3, 1), "broadcasting", axis=-2),
        shaped((0, 3), (0, 3), "empty"),
    ],
    [
        shaped((3, 2), (3, 2), axis=-2),
        shaped((3, 3), (3, 3), axis=-1),
        shaped((3, 2), (3, 2), "nonnegative-axis", axis=0),
        shaped((3,), (4, 3), "broadcasting"),
        shaped((4, 3), (1, 3), "broadcasting"),
        shaped((2, 1, 3, 2, 3), (2, 1, 3, 2, 3)),
        shaped((1031, 3), (1031, 3)),
        *_variants((3, 3, 3), (3, 3, 3)),
    ],
    _drawn(lambda m, k, n, stack: shaped((*stack, 3, m), (*stack, 3, m), axis=-2)),
    [
        *(shaped((3, a), (3, b), "size-not-three") for a, b in [(2, 2), (4, 4), (3, 2), (2, 3), (3, 1)]),
        *(shaped(*shapes, "no-broadcast") for shapes in [((2, 3), (2, 1)), ((1,), (3,))]),
        *(shaped((3, 3), (3, 3), "invalid-axis", axis=axis) for axis in (2, -3)),
    ],
)
PRODUCTS = {
    **dict.fromkeys(MATMULS, MATMUL),
    **dict.fromkeys(["tensordot", "linalg.tensordot"], TENSORDOT),
    **dict.fromkeys(["vecdot", "linalg.vecdot"], VECDOT),
    "linalg.outer": OUTER,
    "linalg.cross": CROSS,
}


def _call(run: Run, x1: Array, x2: Array, options: Options) -> Call:
    if run.api.name == "__rmatmul__":
        return Call(run.api.name, x2, x1).written(REFLECTED)
    return Call(run.api.name, x1, x2, **options)


def _term_count(product: Product, shapes: tuple[Shape, Shape], options: Options) -> int:
    return int(product.terms(*(np.zeros(shape, "int8") for shape in shapes), **options).shape[-1])


def _right_handed(a: Data, b: Data, axis: int, turn: int) -> list[Data]:
    """Keep such components that no cross product is negative, which an unsigned dtype could not hold."""
    component = np.arange(3).reshape((3,) + (1,) * (a.ndim - 1 - axis % a.ndim))
    return [a * (component == turn % 3), b * (component != (turn + 2) % 3)]


@check(
    PRODUCTS, clauses=[*GRADED, "empty", "non-finite", "negative-axes", "nonnegative-axis", "broadcasting"]
)
def test_product(run: Run) -> None:
    product = PRODUCTS[run.api.name]

    def case(
        pair: Pair,
        shapes: tuple[Shape, Shape],
        options: Options,
        layouts: Pair = ("plain", "plain"),
        seed: int = 0,
        same: bool = False,
        alter: Callable[[Data], Data] = lambda data: data,
    ) -> Case | None:
        dtype = run.spec.promote(*pair)
        assert dtype
        count = _term_count(product, shapes, options) if dt.is_integer(dtype) else 0
        data = factors(pair, shapes, dtype, count, seed)
        if data is None:
            return None
        a, b = data
        if product is CROSS and dtype.startswith("uint"):
            a, b = _right_handed(a, b, options.get("axis", -1), dt.bounds(pair[0])[1].bit_length() + seed)
        x1 = Array(alter(a)).viewed(layouts[0])
        x2 = x1 if same else Array(b).viewed(layouts[1])
        terms = product.terms(*(widened(x.data.astype(dtype)) for x in (x1, x2)), **options)
        if run.api.mutates and (dtype, terms.shape[:-1]) != (x1.dtype, x1.shape):
            return None
        expect = sum_of(terms, dtype)
        # Listed first, `dtype` answers for a call that raises because the operands' dtypes differ.
        expect = expect if pair[0] == pair[1] else {"dtype": expect["dtype"]} | expect
        return Case(_call(run, x1, x2, options), expect)

    first, pairs = product.core[0], run.dtype_pairs()
    floating = [(a, b) for a, b in pairs if a == b and dt.is_floating(a)]
    integral = [(a, b) for a, b in pairs if a == b and dt.is_integer(a)]
    mixed = [pair for pair in pairs if pair[0] != pair[1] and (pair in FEW_PAIRS or not run.lean)]
    core = [*product.core, {**first, "clause": "non-finite", "alter": with_non_finite}]
    # Draws are dear, so by default only one spelling of each product has them.
    draws = run.thorough or not (run.api.on_array or run.api.name.partition(".")[2] in PRODUCTS)
    survey(run, case, floating, core, product.wider, product.draw if draws else None)
    if integral:
        survey(run, case, spread(run, integral, 2), [first], product.core[1:])
        # Here the second operand is the large one, past 2**53 in the widest dtypes.
        survey(run, case, integral[::-4], [{**first, "seed": 1}])
    if mixed:
        survey(run, case, mixed, [first], [{**product.core[1], "seed": 1}])


def is_not_stretched(out: Any, stretched: Any) -> str | None:
    same = out.shape == stretched.shape and (abs(out - stretched) <= abs(stretched).max() / 100).all()
    return "an axis of length 1 was broadcast" if same else None


@check(
    PRODUCTS,
    clauses=["zero-dimensional", "size-mismatch", "size-not-three", "no-broadcast", "invalid-axis"],
    implicit=False,
)
def test_product_refuses(run: Run) -> None:
    product = PRODUCTS[run.api.name]

    def case(dtype: str, shapes: tuple[Shape, Shape], clause: str, options: Options) -> Case:
        a, b = (scattered(dtype, shape, seed) for seed, shape in enumerate(shapes))
        call = _call(run, Array(a), Array(b), options)
        if clause != "no-broadcast":
            return Case(call, {clause: Raises()})
        # Broadcasting is forbidden, but an exception is at most recommended.
        a, b = (a + 0 * b, b + 0 * a) if product is CROSS else (a, b)
        other = Obeys(is_not_stretched, stretched=np.array(product.terms(a, b, **options).sum(-1)))
        return Case(call, {clause: Raises(unless=other)})

    run.explore(case, run.dtypes("real floating")[:1], product.refused)
