"""The fft extension: transforms against the definition of the DFT, sample frequencies and shifts."""

from typing import Any

import numpy as np

from ..api import (
    AllOf,
    Array,
    Call,
    Case,
    DType,
    HasDtype,
    OnDevice,
    Run,
    arrays,
    axes,
    check,
    choice,
    devices,
    dt,
    dtypes,
    exactly,
    filled,
    keyword,
    over,
    swept,
)
from ..errors import Inapplicable
from ..inputs import summands
from ..oracle import fourier
from ..spaces import magnitudes, matrices
from ..spaces.values import MOVED_VALUES
from ..target.library import Device
from . import fft_inputs as signals
from .numerics import GRADED, ByClause, limits, near, typed, under

SIGNALS = arrays(shape=signals.SIGNAL_SHAPES, values=swept(signals.SIGNAL_VALUES))
FREQUENCIES = ["fft.fftfreq", "fft.rfftfreq"]


def _transform(run: Run, x: Array, options: dict[str, Any], finite: bool = True) -> Case | None:
    facts = run.api.facts["transform"]
    from_half, to_half = facts.get("half") == "input", facts.get("half") == "output"
    if (lengths := fourier.lengths_of(x.shape, options, "axes" in run.api.parameters, from_half)) is None:
        return None
    data = fourier.made_hermitian(x.data, lengths) if from_half else x.data
    x = x.holding(data if finite else summands.with_non_finite(data, infinity=False))
    if finite and (x.data != data).any():
        return None  # a layout that repeats elements cannot hold this Hermitian sequence
    whole = fourier.completed(x.data, lengths) if from_half else x.data
    want = fourier.transform(whole, lengths, facts["inverse"], options.get("norm", "backward"))
    # Rounding errors spread evenly, even over a batch if signals are paired up, and a peak has its own too.
    sizes = abs(want[want == want])
    scale = (sizes**2).mean() ** 0.5 if sizes.size else 0
    want = fourier.resized(want, fourier.halved(lengths)) if to_half else want.real if from_half else want
    expect = near(want, scale + abs(want), limits(x.dtype, sum(lengths.values())))
    expect |= typed(dt.real_of(x.dtype) if from_half else dt.complex_of(x.dtype), want.shape)
    clause = "empty" if 0 in x.shape else "whole-axis" if -1 in (options.get("s") or ()) else None
    return Case(Call(run.api.name, x, **options), under(run, clause if finite else "non-finite", expect))


@check(lambda api: "transform" in api.facts and "n" in api.parameters, clauses=[*GRADED, "empty"])
@over(
    signals.is_cheap,
    lambda shape, axis: shape[signals.transformed(shape, axis, False)[0]] > 0,
    x=SIGNALS,
    axis=keyword(axes()),
    n=signals.LENGTH,
    norm=signals.NORMS,
)
def test_transform(run: Run, x: Array, **options: Any) -> Case | None:
    return _transform(run, x, options)


@check(
    lambda api: "transform" in api.facts and "s" in api.parameters, clauses=[*GRADED, "empty", "whole-axis"]
)
@over(
    signals.is_cheap,
    lambda shape, axis: all(shape[each] for each in signals.transformed(shape, axis, True)),
    x=SIGNALS,
    axis=signals.MANY_AXES,
    s=signals.MANY_LENGTHS,
    norm=signals.NORMS,
)
def test_transform_of_many_axes(run: Run, x: Array, **options: Any) -> Case | None:
    return _transform(run, x, options)


@check(lambda api: "transform" in api.facts, clauses=["non-finite", "dtype"])
@over(dtype=dtypes())
def test_transform_of_nan(run: Run, dtype: str) -> Case | None:
    return _transform(run, filled(dtype, (3, 5, 6), matrices.PLAINEST), {}, finite=False)


@check(["fft.fftshift", "fft.ifftshift"], clauses=["values", "dtype", "shape", "empty", "zero-dimensional"])
@over(x=arrays(shape=signals.SHIFTED_SHAPES, values=MOVED_VALUES), axis=signals.SHIFTED_AXES)
def test_shift(run: Run, x: Array, **options: Any) -> Case:
    want = fourier.shifted(x.data, 1 if run.api.name == "fft.fftshift" else -1, **options)
    clause = "empty" if 0 in x.shape else None if x.shape else "zero-dimensional"
    return Case(Call(run.api.name, x, **options), under(run, clause, exactly(want)))


def _frequencies(run: Run, dtype: str, n: int, d: float = 1.0) -> ByClause:
    steps = np.arange(n // 2 + 1 if run.api.name == "fft.rfftfreq" else n)
    want = (steps if run.api.name == "fft.rfftfreq" else steps - n * (2 * steps >= n)) / (d * n)
    return near(want, abs(want), limits(dtype, 1)) | typed(dtype, want.shape)


@check(FREQUENCIES, clauses=GRADED, implicit=False)
@over(n=signals.WINDOWS, d=swept(signals.SPACINGS, magnitudes.FLOATS))
def test_frequencies(run: Run, n: int, **options: Any) -> Case:
    dtype, call = (
        run.default_dtype("real floating"),
        Call(run.api.name, n, **options, **run.target.keywords_for(run.device)),
    )
    return Case(call, _frequencies(run, dtype, n, **options), [dtype])


@check(FREQUENCIES, clauses=["dtype-keyword"], implicit=False)
@over(
    dtype=dtypes("real floating"),
    n=signals.WINDOWS.only("odd", "even", "long"),
    given=choice({"a dtype": True, "None": False}),
)
def test_frequencies_in_a_dtype(run: Run, dtype: str, n: int, given: bool) -> Case:
    dtype, here = dtype if given else run.default_dtype("real floating"), run.target.keywords_for(run.device)
    expect, call = (
        _frequencies(run, dtype, n, 0.3),
        Call(run.api.name, n, d=0.3, dtype=DType(dtype) if given else None, **here),
    )
    return Case(call, {"dtype-keyword": AllOf(expect["dtype"], expect["values"])}, [dtype])


@check(FREQUENCIES, clauses=["device", "device-dtype"], implicit=False)
@over(dtype=dtypes("real floating"), place=devices(with_data=False))
def test_frequencies_on_a_device(run: Run, dtype: str, place: Device) -> Case | None:
    given = dtype != run.default_dtype("real floating", place)
    # A missing dtype keyword is the fault of its own clause, and says nothing about devices.
    if dtype not in place.dtypes or (given and not _takes_dtype(run)):
        return None
    values = [_frequencies(run, "float32", 11, 0.3)["values"]] if place.holds_data else []
    call = Call(run.api.name, 11, d=0.3, **({"dtype": DType(dtype)} if given else {}), device=place.argument)
    return Case(call, {"device": AllOf(OnDevice(place), *values), "device-dtype": HasDtype(dtype)})


def _takes_dtype(run: Run) -> bool:
    return run.has("dtype-keyword") and run.peek(Call(run.api.name, 11, dtype=None)).error is None


@check(FREQUENCIES, clauses=["default-device"], implicit=False)
@over(device=keyword([None]))
def test_frequencies_on_the_default_device(run: Run, **options: Any) -> Case:
    if run.device.source and run.target.adapter.use_device:
        raise Inapplicable("the chosen device stands in for the default one")
    return Case(Call(run.api.name, 11, **options), {"default-device": OnDevice(run.target.default_device)})
