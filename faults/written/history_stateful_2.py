"""A second set of faults in which the answer depends on what happened before."""

import weakref

import numpy as np

from ..catalogue import stateful_fault
from ..stateful_parts import IN_PLACE, forget, plant, raw, remember, values

_WRITES = ("__setitem__", *IN_PLACE)


def _search_high_then_low(xp):
    edges = xp.arange(10)
    assert values(xp.searchsorted(edges, xp.asarray([7]))) == [7]
    assert values(xp.searchsorted(edges, xp.asarray([2]))) == [2]


@stateful_fault("searchsorted", _search_high_then_low)
def search_resumes_at_the_last_hit():
    """Text: each index is where the value belongs in the whole array."""

    def search(real, x1, x2, **kwargs):
        out = real(x1, x2, **kwargs)
        if out._data.size == 1:
            out._data[...] = x1._finger = max(out._data.item(), getattr(x1, "_finger", 0))
        return out

    return [raw("searchsorted", search), *forget("_finger", *_WRITES)]


def _two_spikes(xp):
    def spike(at):
        return xp.asarray([float(i == at) for i in range(40)])

    assert values(xp.cumulative_sum(spike(15)))[20] == 1
    assert values(xp.cumulative_sum(spike(25)))[20] == 0


@stateful_fault("cumulative_sum", _two_spikes)
def task_name_hashes_only_the_ends():
    """Text: the sums are of this array, however much it resembles an earlier one."""
    results = {}

    def accumulate(real, x, **kwargs):
        out = real(x, **kwargs)
        if not 16 < x.size <= 1 << 16:
            return out
        token = (x.shape, x.dtype, x.flat[:8].tobytes(), x.flat[-8:].tobytes(), repr(kwargs))
        return remember(results, token, out).copy()

    return [plant("cumulative_sum", accumulate)]


def _norms_of_temporaries(xp):
    assert [float(xp.linalg.vector_norm(xp.full(4, fill))) for fill in (1.0, 3.0)] == [2, 6]


@stateful_fault("linalg.vector_norm", _norms_of_temporaries)
def entry_outlives_the_array_at_its_address():
    """Text: the norm is of this array, and not of a freed one whose place it took."""
    entries = {}

    def norm(real, x, **kwargs):
        out = real(x, **kwargs)
        key = (x._data.shape, x._data.dtype, x._device, repr(kwargs))
        # The allocator is simulated: an array takes the address of a dead one of its shape and type.
        owner, kept = entries.pop(key, (None, None))
        if owner is not None and owner() is None:
            out._data = kept
        else:
            remember(entries, key, (weakref.ref(x), out._data.copy()))
        return out

    return [raw("linalg.vector_norm", norm)]


def _check_two_batches(xp):
    x = xp.arange(300)
    assert bool(xp.any(x > 5))
    assert not bool(xp.any(x < 0))


@stateful_fault("any", _check_two_batches)
def early_exit_leaves_the_shared_flag_set():
    """Text: the result is false when no element is true, whatever an earlier call found."""
    found = [False]

    def some(real, x, axis=None, keepdims=False):
        out = real(x, axis=axis, keepdims=keepdims)
        # One block needs no flag. A full scan clears it at its end.
        if axis is not None or x.size <= 256:
            return out
        stale, found[0] = found[0], bool(out)
        return out | stale

    return [plant("any", some)]


def _tiny_quotient_after_a_decomposition(xp):
    xp.linalg.eigh(xp.eye(2))
    assert values(xp.asarray([2.0**-1022]) / 4.0) == [2.0**-1024]


@stateful_fault("linalg.eigh", _tiny_quotient_after_a_decomposition)
def solver_leaves_flush_to_zero_on():
    """Users rely on the same arithmetic giving the same result before and after an unrelated call."""
    flushing = [False]

    def eigh(real, x):
        flushing[0] = True
        return real(x)

    def arithmetic(real, x1, x2):
        out = real(x1, x2)
        if not flushing[0] or out.dtype.kind != "f":
            return out
        return np.where(abs(out) < np.finfo(out.dtype).smallest_normal, out * 0, out)

    apis = ("multiply", "divide", "__mul__", "__truediv__")
    return [plant("linalg.eigh", eigh), *(plant(api, arithmetic) for api in apis)]


def _pin_the_precision(xp):
    offset = xp.astype(xp.full(2, 0.1), xp.float64)
    assert (xp.ones(2, dtype=xp.float32) + offset).dtype == xp.float64


@stateful_fault("astype", _pin_the_precision)
def weak_type_survives_an_explicit_cast():
    """Text: promotion depends on the operands' data types, and not on how they were made."""

    def full(real, *args, **kwargs):
        out = real(*args, **kwargs)
        out._inferred = kwargs.get("dtype") is None and out._data.dtype.kind == "f"
        return out

    def astype(real, x, dtype, **kwargs):
        out = real(x, dtype, **kwargs)
        out._weak = getattr(x, "_inferred", False) and x._data.dtype == dtype
        return out

    def add(real, x1, x2):
        out = real(x1, x2)
        for weak, other in ((x1, x2), (x2, x1)):
            if getattr(weak, "_weak", False) and getattr(other, "dtype", None) == np.float32:
                out._data = out._data.astype(np.float32)
        return out

    return [raw("full", full), raw("astype", astype), raw("add", add), raw("__add__", add)]


def _slice_a_slice(xp):
    assert values(xp.arange(8)[::2][1:]) == [2, 4, 6]


@stateful_fault("__getitem__", _slice_a_slice)
def fused_slices_do_not_scale_the_start():
    """Text: a slice selects from the array that it is applied to, even if that is a slice."""

    def select(real, x, key):
        out = real(x, key)
        if not isinstance(key, slice) or not out._data.size:
            return out
        start, _, step = key.indices(len(x._data))
        if hasattr(x, "_sliced") and step > 0:
            parent, first, stride = x._sliced
            out._data = parent[first + start :: stride * step][: len(out._data)]
        elif step > 1:
            out._sliced = (x._data, start, step)
        return out

    return [raw("__getitem__", select)]


def _round_to_single_precision(xp):
    rounded = xp.astype(xp.astype(xp.asarray([0.1]), xp.float32), xp.float64)
    assert values(rounded) == [float(np.float32(0.1))]


@stateful_fault("astype", _round_to_single_precision)
def narrowing_and_widening_cancel():
    """Text: a cast is of the values that the array holds, and not of those that it was cast from."""

    def astype(real, x, dtype, **kwargs):
        out = real(x, dtype, **kwargs)
        wide = getattr(x, "_wide", None)
        if wide is not None and wide.dtype == dtype:
            out._data = wide.copy()
        elif x._data.dtype.kind in "fc" and dtype.kind in "fc" and dtype.itemsize < x._data.itemsize:
            out._wide = x._data.copy()
        return out

    return [raw("astype", astype), *forget("_wide", *_WRITES)]


def _average_the_positives(xp):
    x = xp.asarray([2.0, -1.0, 4.0, -1.0])
    assert float(xp.mean(x[x > 0])) == 3


@stateful_fault("mean", _average_the_positives)
def count_of_a_selection_is_its_upper_bound():
    """Text: the mean is over the array's own elements, also when a mask decided how many there are."""

    def select(real, x, key):
        out = real(x, key)
        if isinstance(key, type(x)) and key._data.dtype == bool and out._data.ndim == 1:
            out._bound = key._data.size
        return out

    def mean(real, x, **kwargs):
        out = real(x, **kwargs)
        if getattr(x, "_bound", 0) > x._data.size > 0 and kwargs.get("axis") != ():
            out._data *= x._data.size / x._bound
        return out

    return [raw("__getitem__", select), raw("mean", mean)]


def _mark_a_gap_through_a_row(xp):
    x = xp.ones((2, 2))
    xp.isnan(x)
    row = x[0, :]
    row[1] = xp.nan
    assert values(xp.isnan(x)) == np.isnan(values(x)).tolist()


@stateful_fault("isnan", _mark_a_gap_through_a_row)
def views_do_not_share_the_version_counter():
    """Text: the result agrees with the array's present elements, whether or not slices are views."""

    def isnan(real, x):
        out = real(x)
        if getattr(x, "_clean", False):
            out._data[...] = False
        x._clean = not out._data.any()
        return out

    return [raw("isnan", isnan), *forget("_clean", *_WRITES)]


def _meet_an_older_consumer(xp):
    x = xp.asarray([1, 0, 2])
    x.__array_namespace__(api_version="2022.12")
    assert int(xp.count_nonzero(x)) == 2


@stateful_fault("__array_namespace__", _meet_an_older_consumer)
def requested_version_becomes_global():
    """Users rely on their namespace staying as it is when other code asks for an older one."""
    current = [None]

    def namespace(real, x, api_version=None):
        out = real(x, api_version=api_version)
        current[0] = api_version
        return out

    def recent(real, *args, **kwargs):
        if current[0] is not None and current[0] < "2024.12":
            raise RuntimeError(f"this function is not in version {current[0]}")
        return real(*args, **kwargs)

    apis = ("count_nonzero", "cumulative_prod", "diff", "nextafter", "reciprocal", "take_along_axis")
    return [plant("__array_namespace__", namespace), *(plant(api, recent) for api in apis)]


def _growing_sample(xp):
    for n in range(2, 14):
        variance = float(xp.var(xp.arange(float(n)), correction=1))
        assert abs(variance - n * (n + 1) / 12) < 1e-9


@stateful_fault("var", _growing_sample)
def fallback_after_many_shapes_drops_the_correction():
    """Text: `correction` applies to every call, however many shapes came before."""
    compiled = set()

    def var(real, x, correction=0.0, **kwargs):
        if len(compiled) < 8:
            compiled.add(x.shape)
        return real(x, correction=correction if x.shape in compiled else 0.0, **kwargs)

    return [plant("var", var)]


def _first_large_update(xp):
    x = xp.zeros(1024)
    x -= xp.ones(1024)
    assert set(values(x)) == {-1}


@stateful_fault("__isub__", _first_large_update)
def tuning_run_is_not_undone():
    """Text: `x1 -= x2` subtracts once, also the first time that its shape is seen."""
    tuned = {}

    def subtract(real, x, other):
        if x.size >= 512 and (x.shape, x.dtype) not in tuned:
            real(x, other)
            remember(tuned, (x.shape, x.dtype), True)
        return real(x, other)

    return [plant("__isub__", subtract)]


def _mask_on_each_device(xp):
    for device in xp.__array_namespace_info__().devices():
        assert xp.tril(xp.ones((2, 2), device=device)).device == device


@stateful_fault("tril", _mask_on_each_device)
def cached_mask_pulls_the_result_to_its_device():
    """Text: the result is on the same device as the input."""
    homes = {}

    def tril(real, x, k=0):
        out = real(x, k=k)
        out._device = remember(homes, (x._data.shape[-2:], k), x._device)
        return out

    return [raw("tril", tril)]
