"""The fft extension: transforms against the definition of the DFT, sample frequencies and shifts."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..api import AllOf, Array, Blueprint, Call, Case, DType, HasDtype, OnDevice, Run, check, exactly, grid
from ..cases import dtypes as dt
from ..cases import strategies
from ..cases.arrays import VIEWS, Shape
from ..cases.data import scattered
from ..cases.summands import with_non_finite
from ..oracle import fourier
from ..spaces.sweeps import Parameters
from ..target.library import Place
from .numerics import GRADED, Expect, Options, limits, near, survey, typed

BLOCK = (3, 5, 6)
NORMS = ["ortho", "forward", "backward"]


def signal(shape: Shape, clause: str = "values", layout: str = "plain", **options: Any) -> Parameters:
    return {"shape": shape, "clause": clause, "layout": layout, "options": options}


def _drawn(options: st.SearchStrategy[Options]) -> st.SearchStrategy[Parameters]:
    shapes = st.sampled_from([BLOCK, (2, 7, 4), (4, 2, 9), (2, 3, 2, 8)])
    return st.fixed_dictionaries({"shape": shapes, "options": options, "seed": strategies.seeds})


EITHER_CORE = [
    signal(BLOCK),
    *(signal(BLOCK, norm=norm) for norm in NORMS),
    {**signal(BLOCK, "non-finite"), "finite": False},
]
EITHER_WIDER = [
    *(signal(shape) for shape in [(8,), (7,), (2,), (1,), (2, 1, 3, 2, 4), (36, 60)]),
    *(signal(BLOCK, layout=layout) for layout in (*VIEWS, "conjugated")),
]
ONE_AXIS = (
    [
        *EITHER_CORE,
        signal(BLOCK, n=15, axis=1, norm="ortho"),
        signal(BLOCK, n=4, norm="forward"),
        signal((0, 4), "empty"),
    ],
    [
        *EITHER_WIDER,
        *(signal(BLOCK, n=n) for n in (None, 1, 3, 6, 11, 16)),
        signal(BLOCK, axis=0, n=2),
        signal(BLOCK, axis=-3, n=8, norm="forward"),
        signal(BLOCK, axis=2, n=5, norm="ortho"),
        signal(BLOCK, axis=-1),
        signal(BLOCK, axis=-2),
        signal((1031,), n=1031),
        signal((256,), n=256),  # a power of two often has a kernel of its own
        signal((4, 0), "empty", axis=0, n=5),
    ],
    _drawn(
        st.fixed_dictionaries(
            {"n": st.integers(2, 20), "axis": strategies.axes(3), "norm": st.sampled_from(NORMS)}
        )
    ),
)
MANY_AXES = (
    [
        *EITHER_CORE,
        signal(BLOCK, s=(4, 7), axes=(2, 0), norm="ortho"),
        signal(BLOCK, axes=(-2,)),
        signal(BLOCK, "whole-axis", s=(-1, 4), axes=(1, 2)),
        signal((0, 3, 4), "empty", axes=(1, 2)),
    ],
    [
        *EITHER_WIDER,
        signal(BLOCK, s=None, axes=None),
        signal(BLOCK, s=[2, 8, 16], axes=[0, 1, 2], norm="forward"),
        signal(BLOCK, s=(5, 3), axes=(-3, -1)),
        signal(BLOCK, s=(5, 6), axes=(1, 2)),
        signal(BLOCK, s=(1, 11), axes=(0, 2)),
        signal(BLOCK, axes=[-1, 0], norm="ortho"),
        signal(BLOCK, axes=(1, 2, 0)),
        signal(BLOCK, axes=(0,), s=(4,), norm="forward"),
        signal(BLOCK, "whole-axis", s=(4, -1), axes=(0, 1), norm="ortho"),
        signal((1031,)),
        signal((4, 64), s=(4, 64), axes=(0, 1)),
    ],
    _drawn(
        st.fixed_dictionaries(
            {
                "s": st.tuples(st.integers(2, 9), st.integers(2, 9)),
                "axes": st.sampled_from([(0, 1), (-1, 0), (2, 1), (1, -1)]),
                "norm": st.sampled_from(NORMS),
            }
        )
    ),
)


def _lengths(shape: Shape, options: Options, many: bool, halved: bool) -> fourier.Lengths | None:
    """The length of the signal along each transformed axis. None where the standard gives it none."""
    axes = (options.get("axes") or range(len(shape))) if many else [options.get("axis", -1)]
    asked = (options.get("s") or [None] * len(axes)) if many else [options.get("n")]
    lengths = [shape[axis] if n in (None, -1) else n for axis, n in zip(axes, asked, strict=True)]
    if halved and asked[-1] is None:
        lengths[-1] = 2 * (lengths[-1] - 1)
    if min(lengths) < 1 or (halved and asked[-1] == -1):
        return None
    return {axis % len(shape): n for axis, n in zip(axes, lengths, strict=True)}


@check(lambda api: "transform" in api.facts, clauses=[*GRADED, "empty", "whole-axis", "non-finite"])
def test_transform(run: Run) -> None:
    facts, many = run.api.facts["transform"], "axes" in run.api.parameters
    from_half, to_half = facts.get("half") == "input", facts.get("half") == "output"

    def case(
        dtype: str, shape: Shape, options: Options, layout: str = "plain", seed: int = 0, finite: bool = True
    ) -> Case | None:
        lengths = _lengths(shape, options, many, from_half)
        if lengths is None or (from_half and layout == "broadcast"):
            return None
        data = scattered(dtype, shape, seed)
        data = fourier.made_hermitian(data, lengths) if from_half else data
        x = Array(data if finite else with_non_finite(data, infinity=False)).viewed(layout)
        whole = fourier.completed(x.data, lengths) if from_half else x.data
        want = fourier.transform(whole, lengths, facts["inverse"], options.get("norm", "backward"))
        # Rounding errors spread evenly over one transform, so its mean size is their scale.
        scale = (abs(want) ** 2).mean(tuple(lengths), keepdims=True) ** 0.5
        want = fourier.resized(want, fourier.halved(lengths)) if to_half else want.real if from_half else want
        result = dt.real_of(dtype) if from_half else dt.complex_of(dtype)
        expect = near(want, scale, limits(dtype, sum(lengths.values()))) | typed(result, want.shape)
        return Case(Call(run.api.name, x, **options), expect)

    survey(run, case, run.dtypes(), *(MANY_AXES if many else ONE_AXIS))


@check(["fft.fftshift", "fft.ifftshift"], clauses=["values", "dtype", "shape", "empty", "zero-dimensional"])
def test_shift(run: Run) -> None:
    direction = 1 if run.api.name == "fft.fftshift" else -1

    def case(
        dtype: str,
        shape: Shape,
        options: Options,
        layout: str = "plain",
        seed: int = 0,
        fill: str = "scattered",
    ) -> Case:
        x, axes = Blueprint(shape, layout, fill, seed).of(dtype), options.get("axes")
        want = x.data
        for axis in range(len(shape)) if axes is None else [axes] if isinstance(axes, int) else axes:
            n = shape[axis]
            want = want.take((np.arange(n) - direction * (n // 2)) % max(n, 1), axis)
        return Case(Call(run.api.name, x, **options), exactly(want))

    choices = [-2, (2, 0), None, 0, 2, [1], [-1, -2], (0, 1, 2)]
    given = [signal(BLOCK, axes=axes) for axes in choices]
    special = [signal((2, 0, 3), "empty"), signal((), "zero-dimensional")]
    core = [{**signal(BLOCK), "fill": "edges"}, signal(BLOCK), *given[:2], *special]
    wider = [*given[2:], *EITHER_WIDER, signal((1031,))]
    survey(
        run,
        case,
        run.dtypes(),
        core,
        wider,
        _drawn(st.fixed_dictionaries({"axes": st.sampled_from(choices)})),
    )


def _frequencies(run: Run, dtype: str, n: int, d: float = 1.0) -> Expect:
    steps = np.arange(n // 2 + 1 if run.api.name == "fft.rfftfreq" else n)
    want = (steps if run.api.name == "fft.rfftfreq" else steps - n * (2 * steps >= n)) / (d * n)
    return near(want, abs(want), limits(dtype, 1)) | typed(dtype, want.shape)


FREQUENCIES = ["fft.fftfreq", "fft.rfftfreq"]
SPACINGS: list[Options] = [{}, {"d": 0.3}, {"d": 1.0}, {"d": 250.0}, {"d": -0.7}]


@check(FREQUENCIES, clauses=[*GRADED, "dtype-keyword"], implicit=False)
def test_frequencies(run: Run) -> None:
    here = run.target.keywords_for(run.place)

    def case(dtype: str, n: int, options: Options) -> Case:
        return Case(
            Call(run.api.name, n, **options, **here), _frequencies(run, dtype, n, options.get("d", 1.0))
        )

    def given(dtype: str, n: int, options: Options) -> Case:
        expect = _frequencies(run, dtype, n, **options)
        call = Call(run.api.name, n, **options, dtype=DType(dtype), **here)
        return Case(call, {"dtype-keyword": AllOf(expect["dtype"], expect["values"])})

    default = [run.default_dtype("real floating")]
    core, wider = grid(n=[11, 14], options=SPACINGS[:2]), grid(n=[1, 2, 3, 1031], options=SPACINGS[2:])
    draw = st.fixed_dictionaries({"n": st.integers(1, 99), "options": st.sampled_from(SPACINGS)})
    survey(run, case, default, core, wider, draw)
    if run.has("dtype-keyword"):
        run.explore(given, run.dtypes("real floating"), core[1:3])
        call = Call(run.api.name, 11, dtype=None, **here)
        run.verify(Case(call, {"dtype-keyword": HasDtype(default[0])}, default))


@check(FREQUENCIES, clauses=["device", "device-dtype", "default-device"], implicit=False)
def test_frequencies_on_a_device(run: Run) -> None:
    def case(dtype: str, place: Place, given: bool) -> Case | None:
        if dtype not in place.dtypes or not (given or dtype == run.default_dtype("real floating", place)):
            return None
        arrives = [OnDevice(place), *[_frequencies(run, "float32", 11, 0.3)["values"]] * place.holds_data]
        options = {"dtype": DType(dtype)} if given else {}
        call = Call(run.api.name, 11, d=0.3, **options, device=place.argument)
        return Case(call, {"device": AllOf(*arrives), "device-dtype": HasDtype(dtype)})

    # A missing dtype keyword is the fault of its own clause, and says nothing about devices.
    takes_dtype = run.has("dtype-keyword") and run.peek(Call(run.api.name, 11, dtype=None)).error is None
    sweep = grid(place=run.target.places, given=[False, True] if takes_dtype else [False])
    run.explore(case, run.dtypes("real floating"), sweep, every=True)
    if run.place.source and run.target.adapter.use_device:
        run.skip("the chosen device stands in for the default one", "default-device")
        return
    for options in ({}, {"device": None}):
        run.verify(
            Case(Call(run.api.name, 11, **options), {"default-device": OnDevice(run.target.default_place)})
        )
