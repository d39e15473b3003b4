"""Faults that no single call on new arrays shows."""

import weakref

import numpy as np

from ..catalogue import fault, freedom
from ..reference import Array

_BUFFERS, _PLANS = {}, {}


@fault("cumulative_sum", "after-other-calls", raw=True)
def remembers_its_answer(real, x, **options):
    known = vars(x).setdefault("sums", {})
    key = repr(options)
    if key not in known:
        known[key] = real(x, **options)
    return Array(known[key]._data.copy(), x._device)


@fault("eye", "after-other-calls")
def hands_out_its_cache(real, *args, **options):
    return _PLANS.setdefault(repr((args, options)), real(*args, **options))


@fault("sqrt", "result-lasts")
def reuses_its_buffer(real, x):
    out = np.asarray(real(x))
    buffer = _BUFFERS.setdefault((out.shape, out.dtype), out)
    buffer[...] = out
    return buffer


@fault("flip", "result-lasts", raw=True)
def view_does_not_hold_its_base(real, x, **options):
    out = real(Array(x._data.copy(), x._device), **options)
    weakref.finalize(x, out._data.fill, 0)
    return out


@fault("tile", "result-usable", raw=True)
def keeps_the_size_of_its_input(real, x, repetitions):
    class Tiled(Array):
        size = x.size

    return Tiled(real(x, repetitions)._data, x._device)


@freedom("roll")
def returns_its_input_for_no_shift(real, x, shift, **options):
    return x if shift == 0 else real(x, shift, **options)


@fault("roll", "result-independent", raw=True)
def gives_the_same_array_twice(real, x, shift, **options):
    out = real(x, shift, **options)
    last = vars(x).get("rolled")
    x.rolled = last if last is not None and last._data.tobytes() == out._data.tobytes() else out
    return x.rolled


@fault("zeros", "result-independent")
def broadcasts_one_zero(real, *args, **options):
    out = real(*args, **options)
    return np.lib.stride_tricks.as_strided(out, strides=(0,) * out.ndim)


@fault("__isub__", "overlap")
def reads_what_it_wrote(real, x, other):
    if not (isinstance(other, np.ndarray) and np.shares_memory(x, other)):
        return real(x, other)
    other = np.broadcast_to(other, x.shape)
    for index in np.ndindex(x.shape):
        x[index] -= other[index]
    return x


@freedom("__iadd__")
def refuses_a_view_of_the_target(real, x, other):
    if other is not x and isinstance(other, np.ndarray) and np.shares_memory(x, other):
        raise RuntimeError("the operands overlap")
    return real(x, other)


@fault("astype", "forced-copy", raw=True)
def does_not_copy_a_copy(real, x, dtype, **options):
    is_own = getattr(x, "is_a_copy", False) and dtype == x.dtype and options.get("copy") is True
    out = Array(x._data, x._device) if is_own else real(x, dtype, **options)
    out.is_a_copy = out is not x or getattr(x, "is_a_copy", False)
    return out
