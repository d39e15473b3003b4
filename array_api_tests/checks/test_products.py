"""Sums of products: `matmul` and its operators, `tensordot`, `vecdot`, `outer` and `cross`."""

import math
from dataclasses import replace
from functools import cache
from typing import Any

from ..api import OMITTED, Array, Call, Case, Obeys, Raises, Run, check, choice, dt, dtypes, filled, over
from ..errors import Inapplicable
from ..inputs import summands
from ..inputs.arrays import Shape
from ..inputs.layouts import AnyLayout, repeats
from ..oracle import products
from ..spaces import contractions as space
from ..spaces import magnitudes, matrices
from ..spaces.declaring import dtype_factor
from ..spaces.factors import Factor
from ..spaces.values import Pattern
from .numerics import GRADED, sums, under

PRODUCTS = {
    **dict.fromkeys(["__matmul__", "__rmatmul__"], "matmul"),
    **{prefix + name: name for name in ("matmul", "tensordot", "vecdot") for prefix in ("", "linalg.")},
    "__imatmul__": "in place",
    "linalg.outer": "outer",
    "linalg.cross": "cross",
}
OWN_CLAUSES = ["negative-axes", "nonnegative-axis", "broadcasting"]
# A reflected method may pass its turn, and Python then asks the other operand.
REFLECTED = "tried = {api}({rest})\n{1} @ {0} if tried is NotImplemented else tried"


def _call(run: Run, x1: Array | Call, x2: Array | Call, options: dict[str, Any]) -> Call:
    if run.api.name == "__rmatmul__":
        return Call(run.api.name, x2, x1).written(REFLECTED)
    return Call(run.api.name, x1, x2, **options)


def _axis_clause(axis: Any, product: str) -> str | None:
    if product == "tensordot":
        return "negative-axes" if isinstance(axis, tuple) and min([0, *axis[0], *axis[1]]) < 0 else None
    return "nonnegative-axis" if axis is not OMITTED and axis >= 0 else None


def _form_clause(form: space.Subscripts) -> str | None:
    return "broadcasting" if form.product == "cross" and form.first != form.second else None


@cache
def _defined(product: str, *clauses: str) -> tuple[Factor, Factor]:
    """The forms and the axes, less those whose clause the version lacks."""
    forms = space.FORMS[product].such_that(lambda form: _form_clause(form) in (None, *clauses))
    return forms, space.AXES[product].such_that(lambda axis: _axis_clause(axis, product) in (None, *clauses))


def _product(
    run: Run, x1: Array, x2: Array, form: space.Subscripts, options: dict[str, Any], clause: str | None = None
) -> Case:
    axis, dtype = next(iter(options.values()), OMITTED), run.spec.promote(x1.dtype, x2.dtype)
    letters, is_cross = space.subscripts(form, axis), form.product == "cross"
    assert dtype and letters
    terms = (
        2
        if is_cross
        else math.prod(n for n, at in zip(x1.shape, letters[0], strict=True) if at not in letters[2])
    )
    a, b = summands.factors(x1.data, x2.data, dtype, terms)
    if is_cross and dtype.startswith("uint") and x1 is not x2:
        a, b = products.right_handed(a, b, letters, terms + x1.data.size + x1.data.itemsize)
        x1, x2 = (Array(x.data) if repeats(x.layout) else x for x in (x1, x2))  # it would undo that
    x1, x2 = (x1.holding(a),) * 2 if x1 is x2 else (x1.holding(a), x2.holding(b))
    a, b = (summands.widened(x.data.astype(dtype)) for x in (x1, x2))
    found = (products.crossed if is_cross else products.contracted)(
        a.conj() if form.product == "vecdot" else a, b, letters
    )
    clause = clause or _axis_clause(axis, form.product) or _form_clause(form)
    expect = under(run, clause or (None if a.size and b.size else "empty"), sums(*found, terms, dtype))
    return Case(_call(run, x1, x2, options), expect, (x1.dtype, x2.dtype))


@check(PRODUCTS, clauses=[*GRADED, "empty", *OWN_CLAUSES])
@over(
    *space.RULES,
    dtype=dtypes(),
    form=lambda run: _defined(PRODUCTS[run.api.name], *filter(run.has, OWN_CLAUSES))[0],
    axis=lambda run: _defined(PRODUCTS[run.api.name], *filter(run.has, OWN_CLAUSES))[1],
    **space.OPERANDS,
)
def test_product(
    run: Run, dtype: str, form: space.Subscripts, sizes: space.Sizes, same: bool, values: Pattern, kind: str,
    layout: AnyLayout, x2_values: Pattern, x2_kind: str, x2_layout: AnyLayout, **options: Any,
) -> Case:  # fmt: skip
    first, second = space.shapes(form, next(iter(options.values()), OMITTED), sizes)
    if dt.is_integer(dtype):  # beside a single 1, the whole range of an operand is within that of the result
        values, x2_values = (
            space.ONE_ONE if magnitudes.is_swept(other) else own
            for own, other in ((values, x2_values), (x2_values, values))
        )
    x1 = space.operand(run, dtype, first, values, kind, layout, 0)
    x2 = (
        x1
        if same and first == second
        else space.operand(run, dtype, second, x2_values, x2_kind, x2_layout, 1)
    )
    return _product(run, x1, x2, form, options)


# For each operand: its rows of one array, and whether they are transposed. BLAS has a routine for some.
_VIEWS = {
    "with its transpose": ((slice(None), False), (slice(None), True)),
    "its transpose with it": ((slice(None), True), (slice(None), False)),
    "with the transpose of other rows": ((slice(1, None), False), (slice(-1), True)),
    "with the transpose of its first rows": ((slice(None), False), (slice(-1), True)),
}


@check(
    [name for name, product in PRODUCTS.items() if product == "matmul" and name != "__rmatmul__"],
    clauses=GRADED,
    implicit=False,
)
@over(dtype=dtypes(), shape=space.MATRIX_SHAPES, operands=choice(_VIEWS))
def test_product_of_views_of_one_array(run: Run, dtype: str, shape: Shape, operands: Any) -> Case:
    if not {"offset", "transposed"} <= run.layouts.keys():
        raise Inapplicable("the library has no views")
    x = filled(dtype, shape, matrices.PLAINEST)
    x = Array(summands.factors(x.data, x.data, dtype, max(shape))[0])
    a, b = (summands.widened(x.data[rows].T if turned else x.data[rows]) for rows, turned in operands)
    expect = sums(*products.contracted(a, b, ("mk", "kn", "mn")), a.shape[1], dtype)
    parts = [x if rows == slice(None) else Call("__getitem__", x, (rows, ...)) for rows, _ in operands]
    x1, x2 = (
        Call("permute_dims", each, (1, 0)) if view[1] else each
        for each, view in zip(parts, operands, strict=True)
    )
    return Case(_call(run, x1, x2, {}), expect, (dtype, dtype))


def _plainest(run: Run, pair: tuple[str, str]) -> tuple[Array, Array, space.Subscripts]:
    form = next(iter(space.FORMS[PRODUCTS[run.api.name]].fitting({}).values()))
    values = space.VALUES.fitting({})["extremes" if all(map(dt.is_integer, pair)) else "distinct"]
    x1, x2 = (filled(pair[i], space.shapes(form, OMITTED, (3, 4, 5))[i], values, seed=i) for i in (0, 1))
    return x1, x2, form


def _promote(run: Run, a: str, b: str) -> bool:
    return a != b and run.spec.promote(a, b) in ([a] if run.api.mutates else run.dtypes())


@check(PRODUCTS, clauses=GRADED)
@over(pair=space.pairs_of_dtypes(_promote), axis=lambda run: space.USUAL_AXES[PRODUCTS[run.api.name]])
def test_product_of_two_dtypes(run: Run, pair: tuple[str, str], **options: Any) -> Case:
    case = _product(run, *_plainest(run, pair), options)
    # Listed first, `dtype` answers for a call that raises because the operands' dtypes differ.
    return replace(case, expect={"dtype": case.expect["dtype"], **case.expect})


@check(PRODUCTS, clauses=["non-finite", "dtype"])
@over(dtype=dtypes("floating"), operand=choice({"first": 0, "second": 1}, role="values"))
def test_product_of_non_finite_values(run: Run, dtype: str, operand: int) -> Case:
    x1, x2, form = _plainest(run, (dtype, dtype))
    x1, x2 = (Array(summands.with_non_finite(x.data)) if i == operand else x for i, x in enumerate((x1, x2)))
    return _product(run, x1, x2, form, {}, "non-finite")


def is_not_stretched(out: Any, stretched: Any) -> str | None:
    same = out.shape == stretched.shape and (abs(out - stretched) <= abs(stretched).max() / 100).all()
    return "an axis of length 1 was broadcast" if same else None


@check(
    PRODUCTS,
    clauses=["zero-dimensional", "size-mismatch", "size-not-three", "no-broadcast", "invalid-axis"],
    implicit=False,
)
@over(
    dtype=lambda run: dtype_factor(*run.dtypes("real floating")[:1]),
    operands=lambda run: space.REFUSED[PRODUCTS[run.api.name]],
)
def test_product_refuses(run: Run, dtype: str, operands: space.Refused) -> Case:
    x1, x2 = (
        filled(dtype, shape, matrices.PLAINEST, seed=seed) for seed, shape in enumerate(operands.shapes)
    )
    call = _call(run, x1, x2, operands.options)
    if not operands.stretched:
        return Case(call, {operands.clause: Raises()})
    # Broadcasting is forbidden, but an exception is at most recommended.
    a, b, letters = x1.data, x2.data, operands.stretched.split(" ")
    found = (
        products.crossed(a + 0 * b, b + 0 * a, letters)
        if "j" in letters[0]
        else products.contracted(a, b, letters)
    )
    return Case(call, {operands.clause: Raises(unless=Obeys(is_not_stretched, stretched=found[0]))})
