"""Faults in which the answer depends on what happened before."""

import sys
import weakref
from contextlib import suppress

import numpy as np

from ..catalogue import stateful_fault
from ..stateful_parts import IN_PLACE, forget, garbage, plant, raw, remember, values


def _two_norms(xp):
    x = xp.ones(4, dtype=xp.complex128)
    xp.fft.fft(x)
    assert values(xp.fft.fft(x, norm="ortho"))[0] == 2


@stateful_fault("fft.fft", _two_norms)
def plan_key_omits_the_norm():
    """Text: `norm` sets the scale of each call."""
    plans = {}

    def fft(real, x, n=None, axis=-1, norm="backward"):
        return real(x, n=n, axis=axis, norm=remember(plans, (x.shape, x.dtype, n, axis), norm))

    return [plant("fft.fft", fft)]


def _solve_edit_solve(xp):
    a, b = xp.eye(2), xp.ones(2)
    xp.linalg.solve(a, b)
    a[0, 0] = 2.0
    assert values(xp.linalg.solve(a, b)) == [0.5, 1]


@stateful_fault("linalg.solve", _solve_edit_solve)
def factors_outlive_an_assignment():
    """Text: the solution is for the matrix as it is now."""

    def solve(real, a, b):
        if not hasattr(a, "_factors"):
            a._factors = type(a)(a._data.copy(), a._device)
        return real(a._factors, b)

    return [raw("linalg.solve", solve), *forget("_factors", *IN_PLACE)]


def _sort_negate_sort(xp):
    x = xp.sort(xp.asarray([2, 1, 3]))
    x *= -1
    assert values(xp.sort(x)) == [-3, -2, -1]


@stateful_fault("sort", _sort_negate_sort)
def sorted_flag_outlives_an_in_place_operator():
    """Text: the result is in order."""

    def sort(real, x, axis=-1, descending=False, stable=True):
        out = real(x, axis=axis, descending=descending, stable=stable)
        if getattr(x, "_sorted", None) == (axis, descending):
            out._data = x._data.copy()
        out._sorted = (axis, descending)
        return out

    return [raw("sort", sort), *forget("_sorted", "__setitem__")]


def _max_of_a_countdown(xp):
    assert int(xp.max(xp.flip(xp.arange(4)))) == 3


@stateful_fault("flip", _max_of_a_countdown)
def reversed_range_is_still_marked_rising():
    """Text: `max` gives the greatest element, whichever function made the array."""

    def arange(real, *args, **kwargs):
        out = real(*args, **kwargs)
        out._rising = out._data.size > 1 and bool(out._data[0] < out._data[1])
        return out

    def flip(real, x, **kwargs):
        out = real(x, **kwargs)
        out._rising = getattr(x, "_rising", False)
        return out

    def greatest(real, x, **kwargs):
        return real(type(x)(x._data[-1:], x._device) if getattr(x, "_rising", False) else x, **kwargs)

    writes = forget("_rising", "__setitem__", *IN_PLACE)
    return [raw("arange", arange), raw("flip", flip), raw("max", greatest), *writes]


def _two_accumulators(xp):
    total = xp.zeros(40)
    total += 1.0
    del total
    assert not any(values(xp.zeros(40)))


@stateful_fault("zeros", _two_accumulators)
def pooled_block_is_not_cleared():
    """Text: the result is filled with zeros."""
    pool = {}

    def zeros(real, *args, **kwargs):
        out = real(*args, **kwargs)
        key = (out.shape, out.dtype)
        if not 64 <= out.nbytes <= 1 << 16:
            return out
        # Only the pool and this count refer to a block that is free.
        if key in pool and sys.getrefcount(pool[key]) == 2:
            return pool[key]
        pool.pop(key, None)
        return remember(pool, key, out)

    return [plant("zeros", zeros)]


def _scale_an_identity(xp):
    ridge = xp.eye(2)
    ridge *= 0.5
    assert values(xp.eye(2)) == [[1, 0], [0, 1]]


@stateful_fault("eye", _scale_an_identity)
def memoized_result_is_writable():
    """Text: the diagonal holds ones, whatever became of an earlier result."""
    made = {}

    def eye(real, *args, **kwargs):
        out = real(*args, **kwargs)
        return remember(made, (out.shape, out.dtype, kwargs.get("k", 0)), out) if out.size < 4096 else out

    return [plant("eye", eye)]


def _both_zeros(xp):
    x = xp.ones(1)
    assert values(xp.signbit(x * 0.0)) == [False]
    assert values(xp.signbit(x * -0.0)) == [True]


@stateful_fault("__mul__", _both_zeros)
def constant_pool_merges_signed_zeros():
    """Text: the sign of a product follows the signs of its operands."""
    constants = {}

    def multiply(real, x, other):
        return real(x, remember(constants, (other, x.dtype), other) if type(other) is float else other)

    return [plant("__mul__", multiply)]


def _select_then_edit(xp):
    x = xp.asarray([1.0, -2.0])
    y = xp.where(x > 0, x, xp.zeros(2))
    x[0] = 9.0
    assert values(y) == [1, 0]


@stateful_fault("where", _select_then_edit)
def assignment_overtakes_the_queued_kernel():
    """Users rely on a result holding the values that its inputs had at the call."""
    queue = []

    def where(real, *args):
        queue[:] = [(real, args, out := real(*args))]
        return out

    def assign(real, x, key, value):
        real(x, key, value)
        if queue:
            kernel, args, out = queue.pop()
            if any(x is arg for arg in args) and isinstance(out, np.ndarray):
                out[...] = kernel(*args)

    def wait(real, *args, **kwargs):
        queue.clear()
        return real(*args, **kwargs)

    waiting = ("__bool__", "__int__", "__float__", "__complex__", "__dlpack__", "to_device", *IN_PLACE)
    return [plant("where", where), plant("__setitem__", assign), *(plant(api, wait) for api in waiting)]


def _two_products(xp):
    a = xp.eye(2)
    first = xp.matmul(a, a)
    xp.matmul(a, a * 3.0)
    assert values(first) == [[1, 0], [0, 1]]


@stateful_fault("matmul", _two_products)
def result_lives_in_the_workspace():
    """Users rely on a later call leaving an earlier result alone."""
    spaces = {}

    def matmul(real, x1, x2):
        out = real(x1, x2)
        if out.ndim < 2 or out.size > 4096:
            return out
        space = remember(spaces, (x1.shape, x2.shape, out.dtype), out)
        space[...] = out
        return space.view()

    return [plant("matmul", matmul)]


def _long_then_short_signal(xp):
    xp.fft.rfft(xp.ones(6), n=8)
    assert values(xp.fft.rfft(xp.ones(3), n=8))[0] == 3


@stateful_fault("fft.rfft", _long_then_short_signal)
def padding_keeps_the_last_signal():
    """Text: an input shorter than `n` is padded with zeros."""
    stages = {}

    def rfft(real, x, n=None, axis=-1, norm="backward"):
        out = real(x, n=n, axis=axis, norm=norm)
        if n is None or not x.shape[axis] <= n <= 4096:
            return out
        signal = np.moveaxis(x, axis, -1)
        shape = (*signal.shape[:-1], n)
        stage = remember(stages, (shape, x.dtype), np.zeros(shape, x.dtype))
        stage[..., : signal.shape[-1]] = signal
        return real(np.moveaxis(stage, -1, axis), axis=axis, norm=norm)

    return [plant("fft.rfft", rfft)]


def _retry_with_jitter(xp):
    a = xp.zeros((2, 2))
    with suppress(Exception):
        xp.linalg.cholesky(a)
    assert values(xp.linalg.cholesky(a + xp.eye(2))) == [[1, 0], [0, 1]]


@stateful_fault("linalg.cholesky", _retry_with_jitter)
def failure_status_is_left_for_the_next_call():
    """Text: a positive-definite matrix is factored, even after one that was not."""
    failed = []

    def cholesky(real, x, **kwargs):
        try:
            out = real(x, **kwargs)
        except np.linalg.LinAlgError:
            failed[:] = [True]
            raise
        return np.full_like(out, np.nan) if failed and failed.pop() else out

    return [plant("linalg.cholesky", cholesky)]


def _create_after_a_transfer(xp):
    info = xp.__array_namespace_info__()
    xp.ones(2).to_device(info.devices()[1])
    assert xp.ones(2).device == info.default_device()


@stateful_fault("to_device", _create_after_a_transfer)
def current_device_is_not_restored():
    """Text: with no `device`, an array is made on the default device."""
    current = [None]

    def to_device(real, x, device, **kwargs):
        out = real(x, device, **kwargs)
        current[0] = device
        return out

    def create(real, *args, device=None, **kwargs):
        return real(*args, device=device or current[0], **kwargs)

    return [raw("to_device", to_device), *(raw(api, create) for api in ("empty", "zeros", "ones", "full"))]


def _filter_the_dtypes(xp):
    del xp.__array_namespace_info__().dtypes(kind="integral")["uint64"]
    assert "uint64" in xp.__array_namespace_info__().dtypes(kind="integral")


@stateful_fault("info.dtypes", _filter_the_dtypes)
def cached_table_is_handed_out():
    """Text: the table holds every supported data type, whatever a caller did with an earlier one."""
    tables = {}
    return [plant("info.dtypes", lambda real, kind=None: remember(tables, kind, real(kind=kind)))]


def _contract_a_conjugate(xp):
    x = xp.asarray([1j, 2j])
    assert complex(xp.tensordot(xp.conj(x), x, axes=1)) == 5


@stateful_fault("tensordot", _contract_a_conjugate)
def conjugate_bit_is_ignored():
    """Text: the contraction is of the operands' values, whichever function made them."""

    def conj(real, x):
        out = real(x)
        out._conjugated = not getattr(x, "_conjugated", False)
        return out

    def stored(x):
        return type(x)(np.asarray(x._data.conj()), x._device) if getattr(x, "_conjugated", False) else x

    def tensordot(real, x1, x2, **kwargs):
        return real(stored(x1), stored(x2), **kwargs)

    writes = forget("_conjugated", "__setitem__", *IN_PLACE)
    return [raw("conj", conj), raw("tensordot", tensordot), *writes]


def _log_a_running_total(xp):
    total = xp.asarray(1.0)
    assert float(total) == 1
    total += 2.0
    assert float(total) == 3


@stateful_fault("__float__", _log_a_running_total)
def host_value_outlives_an_in_place_operator():
    """Text: the conversion gives the array's present value."""

    def convert(real, x):
        return vars(x).setdefault("_on_host", real(x))

    return [raw("__float__", convert), *forget("_on_host", "__setitem__")]


def _narrow_a_mask(xp):
    x = xp.arange(4)
    active = x > 0
    assert values(x[active]) == [1, 2, 3]
    active &= x < 3
    assert values(x[active]) == [1, 2]


@stateful_fault("__getitem__", _narrow_a_mask)
def positions_of_a_mask_are_kept():
    """Text: a boolean index selects the elements at which it is true now."""

    def select(real, x, key):
        if isinstance(key, type(x)) and key._data.dtype == bool:
            key = vars(key).setdefault("_positions", type(key)(key._data.copy(), key._device))
        return real(x, key)

    return [raw("__getitem__", select), *forget("_positions", "__setitem__")]


def _keep_only_the_rows(xp):
    x = xp.asarray([[1, 2], [3, 4]])
    rows = xp.unstack(x)
    del x
    assert values(rows[1]) == [3, 4]


@stateful_fault("unstack", _keep_only_the_rows)
def parts_do_not_keep_their_parent_alive():
    """Users rely on a result staying valid after its input is dropped."""

    def free(parts):
        for part in parts:
            part._data = garbage(part._data)

    def unstack(real, x, **kwargs):
        parts = real(x, **kwargs)
        if x._data.ndim > 1:
            weakref.finalize(x, free, parts).atexit = False
        return parts

    return [raw("unstack", unstack)]


def _shrinking_bound(xp):
    x = xp.asarray([10.0])
    bounds = [6.0, 5.0, 4.0, 3.0, 2.0]
    assert [values(xp.clip(x, max=bound))[0] for bound in bounds] == bounds


@stateful_fault("clip", _shrinking_bound)
def hot_kernel_freezes_its_scalars():
    """Text: each call clamps to its own bounds, also in a loop."""
    hot = {"key": None}

    def clip(real, x, min=None, max=None):
        key = (x.shape, x.dtype, type(min), type(max))
        if hot["key"] != key or np.ndarray in key[2:]:
            hot.update(key=key, calls=0)
        hot["calls"] += 1
        if hot["calls"] <= 3:
            hot["bounds"] = (min, max)
        return real(x, *hot["bounds"])

    return [plant("clip", clip)]
