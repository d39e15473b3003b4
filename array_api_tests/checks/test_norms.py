"""`vector_norm` and `matrix_norm`, of every order."""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import Array, Call, Case, Run, check
from ..cases import dtypes as dt
from ..cases import strategies
from ..cases.arrays import VIEWS, Data, Shape
from ..cases.data import scattered
from ..cases.matrices import Matrices, general
from ..cases.summands import widened, with_non_finite, with_zeros
from ..oracle.products import to_end
from ..spaces.sweeps import Parameters
from .matrix_sweeps import MATRIX_CLAUSES, RECTANGLES, TALL, WIDE, entry, limits_for, survey_matrices
from .numerics import GRADED, Options, limits, near, survey, typed

INF = math.inf


def _norm(sizes: Data, order: float) -> Data:
    """The norm of magnitudes along the last axis."""
    if abs(order) == INF:
        return np.array(sizes.max(-1) if order > 0 else sizes.min(-1))
    return np.array((sizes**order).sum(-1) ** (1 / order) if order else 1.0 * (sizes != 0).sum(-1))


def _vectors(shape: Shape, clause: str = "values", layout: str = "plain", **options: Any) -> Parameters:
    return {"shape": shape, "clause": clause, "layout": layout, "options": options}


BLOCK = (3, 4, 5)
ORDERS = [1, INF, -1, 0, 3, -INF, 0.5, 2, -2, 2.5, -1.5, 1.0]
VECTORS_CORE = [
    _vectors(BLOCK, axis=1),
    _vectors(BLOCK),
    *(_vectors(BLOCK, axis=-1, ord=order) for order in ORDERS[:4]),
    _vectors(BLOCK, keepdims=True),
    # Two axes still make vectors, not matrices.
    _vectors(BLOCK, axis=(2, 0), ord=1, keepdims=True),
    _vectors((3, 0), "empty", axis=1),
    _vectors((3, 4), "no-axes", axis=()),
    {**_vectors(BLOCK, "non-finite", axis=1), "finite": False},
]
VECTORS_WIDER = [
    *(_vectors(BLOCK, axis=0, ord=order, keepdims=False) for order in ORDERS[4:]),
    *(_vectors((4, 5), ord=order) for order in ORDERS[:6]),
    *(_vectors(BLOCK, axis=(1, 2), ord=order) for order in ORDERS[:9]),
    *({**_vectors(BLOCK, axis=0, ord=order), "zeros": True} for order in ORDERS if order < 0),
    _vectors((4, 5), axis=None),
    _vectors((4, 5), axis=(0, 1)),
    _vectors((5,)),
    _vectors((1,), axis=0),
    _vectors(()),
    _vectors((), ord=1, keepdims=True),
    _vectors(BLOCK, axis=-2, keepdims=True, ord=INF),
    _vectors(BLOCK, axis=(-3,)),
    _vectors(BLOCK, axis=(-1, -2), ord=-INF),
    _vectors(BLOCK, axis=(1, -1, 0), keepdims=True),
    _vectors((2, 1, 3, 2, 2), axis=(-1, 0, 2), ord=3),
    _vectors((1031,)),
    _vectors((1031, 2), axis=1, ord=1),
    _vectors((0, 3), "empty", axis=-1, keepdims=True),
    _vectors((0,), "empty", ord=1),
    *(_vectors(BLOCK, layout=layout, axis=(0, 2)) for layout in (*VIEWS, "conjugated")),
    *({**_vectors(BLOCK, "non-finite", axis=1, ord=order), "finite": False} for order in (1, INF, -INF)),
]


@check("linalg.vector_norm", clauses=[*GRADED, "empty", "no-axes", "non-finite"])
def test_vector_norm(run: Run) -> None:
    def case(
        dtype: str,
        shape: Shape,
        options: Options,
        layout: str = "plain",
        seed: int = 0,
        finite: bool = True,
        zeros: bool = False,
    ) -> Case:
        order, axis = options.get("ord", 2), options.get("axis")
        data = scattered(dtype, shape, seed)
        if zeros or (order >= 0 and len(shape) > 1):
            data = with_zeros(data)  # which ord=0 must not count
        if order == 0 and dt.is_complex(dtype):
            data = data - data.real * (data.real > 0)  # but it must count what is purely imaginary
        x = Array(data if finite else with_non_finite(data)).viewed(layout)
        axes = range(len(shape)) if axis is None else [axis] if isinstance(axis, int) else axis
        sizes = abs(to_end(widened(x.data), axes))
        want = _norm(sizes, order)
        if options.get("keepdims"):
            want = want.reshape([1 if {i, i - len(shape)} & set(axes) else n for i, n in enumerate(shape)])
        expect = near(want, want, limits(dtype, sizes.shape[-1])) | typed(dt.real_of(dtype), want.shape)
        return Case(Call(run.api.name, x, **options), expect)

    axes = st.sampled_from([None, 0, -1, 2, (0, 1), (-1, 0), (1, 2, 0)])
    options = st.fixed_dictionaries({"axis": axes, "ord": st.sampled_from(ORDERS), "keepdims": st.booleans()})
    shapes = st.sampled_from([BLOCK, (1, 6, 2), (2, 3, 1, 4)])
    draw = st.fixed_dictionaries({"shape": shapes, "options": options, "seed": strategies.seeds})
    survey(run, case, run.dtypes(), VECTORS_CORE, VECTORS_WIDER, draw)


def _matrix_norm(sizes: Data, singular_values: Data, order: float | str) -> Data:
    if isinstance(order, str):
        return _norm(to_end(sizes, [-2, -1]), 2) if order == "fro" else _norm(singular_values, 1)
    candidates = singular_values if abs(order) == 2 else sizes.sum(-2 if abs(order) == 1 else -1)
    return _norm(candidates, order * INF)


@check("linalg.matrix_norm", clauses=[*MATRIX_CLAUSES, "non-finite"])
def test_matrix_norm(run: Run) -> None:
    def case(dtype: str, matrices: Matrices, options: Options, finite: bool = True) -> Case:
        if 0 in matrices.shape[-2:]:
            options = {**options, "ord": "fro"}  # nothing has no greatest or least element
        known, order = general(matrices, dtype), options.get("ord", "fro")
        x = known.x if finite else Array(with_non_finite(known.x.data))
        want = _matrix_norm(abs(widened(x.data)), known.spectrum, order)
        want = want[..., None, None] if options.get("keepdims") else want
        well_conditioned = order != -2 or matrices.spectrum in ("spread", "tied")
        scale = want if well_conditioned else known.spectrum[..., 0].reshape(want.shape)
        grades = limits_for(matrices, dtype, 4 if order == -2 else 1)
        expect = near(want, scale, grades) | typed(dt.real_of(dtype), want.shape)
        return Case(Call(run.api.name, x, **options), expect)

    orders = [1, 2, INF, "nuc", -1, -2, -INF, "fro"]
    options: list[Options] = [{}, {"keepdims": True}, *({"ord": order} for order in orders)]
    more = [entry(TALL, "non-finite", options={}, finite=False)]
    if not run.lean:
        options.append({"keepdims": False})
        more += [entry(WIDE, options={"ord": order, "keepdims": True}) for order in [*orders, 1.0, -2.0]]
        more += [entry((3, 3), options={"ord": order}) for order in orders[:4]]
        more += [entry(TALL, "non-finite", options={"ord": order}, finite=False) for order in (1, INF)]
    survey_matrices(run, case, RECTANGLES, options, more)
