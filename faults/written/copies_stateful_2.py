"""A second set of faults in which memory is shared, or not shared, where that is wrong."""

import array
import weakref
from contextlib import suppress

import numpy as np

from ..catalogue import stateful_fault
from ..stateful_parts import IN_PLACE, forget, plant, raw, values


def _reuse_the_indices(xp):
    last = xp.asarray([-1])
    xp.take(xp.arange(3), last)
    assert values(xp.take(xp.arange(5), last)) == [4]


@stateful_fault("take", _reuse_the_indices)
def negative_indices_are_wrapped_in_place():
    """Users rely on a function leaving its index array alone."""

    def take(real, x, indices, axis=None):
        out = real(x, indices, axis=axis)
        if indices.dtype == np.int64 and indices.flags.writeable:
            indices[indices < 0] += x.shape[axis or 0]
        return out

    return [plant("take", take)]


def _number_the_labels_from_one(xp):
    found = xp.unique_all(xp.asarray([3, 5, 8]))
    first, labels = values(found.indices), found.inverse_indices
    labels += 1
    assert values(found.indices) == first


@stateful_fault("unique_all", _number_the_labels_from_one)
def equal_outputs_share_one_buffer():
    """Users rely on the arrays of one result being independent of each other."""

    def unique_all(real, x):
        out = real(x)
        if np.array_equal(out.indices, out.inverse_indices):
            return out._replace(inverse_indices=out.indices.view())
        return out

    return [plant("unique_all", unique_all)]


def _cast_to_what_it_is(xp):
    x = xp.ones(2)
    assert xp.astype(x, x.dtype, copy=False, device=x.device) is x


@stateful_fault("astype", _cast_to_what_it_is)
def naming_the_present_device_forces_a_transfer():
    """Text: with `copy=False` and the same data type, the input array is returned."""

    def astype(real, x, dtype, copy=True, device=None):
        return real(x, dtype, copy=copy or device is not None, device=device)

    return [raw("astype", astype)]


def _write_to_a_protected_buffer(xp):
    memory = bytearray(2)
    x = xp.asarray(memoryview(memory).toreadonly())
    with suppress(ValueError):
        x[0] = 9
    assert memory == bytes(2)


@stateful_fault("asarray", _write_to_a_protected_buffer)
def read_only_buffer_is_wrapped_as_writable():
    """Users rely on a read-only buffer never being written."""

    def asarray(real, obj, **kwargs):
        # Only memory that can safely be written is unlocked, so `bytes` objects stay intact.
        if isinstance(obj, memoryview) and obj.readonly and isinstance(obj.obj, bytearray | array.array):
            whole = memoryview(obj.obj)
            if (whole.shape, whole.strides, whole.format) == (obj.shape, obj.strides, obj.format):
                obj = whole
        return real(obj, **kwargs)

    return [plant("asarray", asarray)]


def _swap_the_columns(xp):
    x = xp.asarray([[1.0, 2.0], [3.0, 4.0]])
    x @= xp.asarray([[0.0, 1.0], [1.0, 0.0]])
    assert values(x) == [[2, 1], [4, 3]]


@stateful_fault("__imatmul__", _swap_the_columns)
def product_is_written_over_its_left_factor():
    """Text: `x1 @= x2` equals `x1[...] = x1 @ x2`."""

    def multiply(real, x, other):
        # The sound call on a copy refuses what must be refused.
        real(x.copy(), other)
        for j in range(x.shape[-1]):
            x[..., j : j + 1] = x @ other[..., j : j + 1]
        return x

    return [plant("__imatmul__", multiply)]


def _symmetrize(xp):
    x = xp.asarray([[1, 2], [3, 4]])
    x += x.mT
    assert values(x) == [[2, 5], [5, 8]]


@stateful_fault("__iadd__", _symmetrize)
def same_address_is_taken_for_the_same_array():
    """Text: `x1 += x2` equals `x1[...] = x1 + x2`, also when `x2` is the transpose of `x1`."""

    def add(real, x, other):
        same = isinstance(other, np.ndarray) and x.ctypes.data == other.ctypes.data
        return real(x, x if same and (x.shape, x.dtype) == (other.shape, other.dtype) else other)

    return [plant("__iadd__", add)]


def _reuse_the_exponents(xp):
    x, n = xp.asarray([2, 3]), xp.asarray([3, 2])
    x **= n
    assert (values(x), values(n)) == ([8, 9], [3, 2])


@stateful_fault("__ipow__", _reuse_the_exponents)
def repeated_squaring_uses_up_the_exponent():
    """Text: `x1 **= x2` equals `x1[...] = x1 ** x2`, which leaves `x2` alone."""

    def power(real, x, other):
        out = real(x, other)
        direct = isinstance(other, np.ndarray) and (other.shape, other.dtype) == (x.shape, x.dtype)
        if direct and x.dtype.kind in "iu" and other.flags.writeable and not np.may_share_memory(x, other):
            other[...] = 0
        return out

    return [plant("__ipow__", power)]


def _two_working_copies(xp):
    x = xp.zeros(2)
    low, high = xp.asarray(x, copy=True), xp.asarray(x, copy=True)
    high += 1.0
    assert values(low) == [0, 0]


@stateful_fault("asarray", _two_working_copies)
def two_copies_are_merged_as_a_common_subexpression():
    """Text: each `copy=True` gives an array that can be changed without side effects."""

    def asarray(real, obj, **kwargs):
        out = real(obj, **kwargs)
        if not kwargs.get("copy") or type(obj) is not type(out):
            return out

        def state(x):
            return x._device, x._data.dtype, x._data.tobytes()

        twin = obj._twin() if hasattr(obj, "_twin") else None
        if twin is not None and state(twin) == state(out):
            out._data = twin._data.view()
        obj._twin = weakref.ref(out)
        return out

    return [raw("asarray", asarray), *forget("_twin", "__setitem__", *IN_PLACE)]


def _fold_a_copy_of_a_slice(xp):
    x = xp.arange(6)
    y = xp.reshape(x[2:], (2, 2), copy=True)
    y[0, 0] = 9
    assert values(x) == [0, 1, 2, 3, 4, 5]


@stateful_fault("reshape", _fold_a_copy_of_a_slice)
def view_of_a_view_passes_for_a_copy():
    """Text: `copy=True` always copies, also when the input is part of another array."""

    def reshape(real, x, shape, copy=None):
        if not copy:
            return real(x, shape, copy=copy)
        out = real(x, shape)
        # A view's base is the owner of the memory, which need not be the input.
        return out.copy() if out.base is x else out

    return [plant("reshape", reshape)]


def _clamp_a_wrapped_buffer(xp):
    buffer = array.array("d", [-1, 2])
    x = xp.asarray(buffer, copy=False)
    x[x < 0] = 0.0
    x[1] = 5.0
    assert buffer.tolist() == [0, 5]


@stateful_fault("__setitem__", _clamp_a_wrapped_buffer)
def masked_assignment_moves_to_new_memory():
    """Users rely on an array made with `copy=False` staying on the buffer that it wraps."""

    def assign(real, x, key, value):
        if isinstance(key, type(x)) and key._data.dtype == bool and x._data.flags.writeable:
            x._data = x._data.copy()
        return real(x, key, value)

    return [raw("__setitem__", assign)]


def _edit_a_gathered_batch(xp):
    x = xp.arange(5)
    batch = x[xp.asarray([1, 2, 3])]
    batch *= 0
    assert values(x) == [0, 1, 2, 3, 4]


@stateful_fault("__getitem__", _edit_a_gathered_batch)
def consecutive_indices_become_a_slice():
    """Users rely on a gather being independent of its source, whichever values the indices have."""

    def select(real, x, key):
        out = real(x, key)
        index = key[0] if isinstance(key, tuple) and len(key) == 1 else key
        if not (isinstance(index, np.ndarray) and index.dtype.kind in "iu" and index.ndim == 1):
            return out
        run = index.tolist()
        if len(run) > 1 and run[0] >= 0 and run == list(range(run[0], run[0] + len(run))):
            return x[run[0] : run[-1] + 1]
        return out

    return [plant("__getitem__", select)]


def _scale_the_head(xp):
    x = xp.ones(8)
    x[:5] *= 2.0
    assert values(x) == [2, 2, 2, 2, 2, 1, 1, 1]


@stateful_fault("__imul__", _scale_the_head)
def last_vector_spills_past_the_slice():
    """Text: an update of a slice leaves the other elements alone."""

    def multiply(real, x, other):
        out, base = real(x, other), x.base
        packed = isinstance(base, np.ndarray) and base.flags.carray and x.flags.c_contiguous
        if packed and base.dtype == x.dtype and x.size > 4 and not np.ndim(other):
            end = (x.ctypes.data - base.ctypes.data) // x.itemsize + x.size
            real(base.reshape(-1)[end : end + -x.size % 4], other)
        return out

    return [plant("__imul__", multiply)]


def _send_a_copy_away(xp):
    home, away = xp.__array_namespace_info__().devices()
    x = xp.ones(2, device=home)
    assert xp.asarray(x, device=away).device == away
    assert x.device == home


@stateful_fault("asarray", _send_a_copy_away)
def transfer_moves_the_source_too():
    """Users rely on an array staying on its device when another is made from it."""

    def asarray(real, obj, **kwargs):
        out = real(obj, **kwargs)
        if type(obj) is type(out) and np.may_share_memory(obj._data, out._data):
            obj._device = out._device
        return out

    return [raw("asarray", asarray)]


def _broadcast_a_row(xp):
    row = xp.ones(3)
    xp.broadcast_arrays(row, xp.ones((2, 3)))
    assert row.shape == (3,)


@stateful_fault("broadcast_arrays", _broadcast_a_row)
def leading_axes_are_added_to_the_input_itself():
    """Users rely on an array keeping its shape when a view of it is made."""

    def broadcast(real, *arrays):
        out = real(*arrays)
        for x, wide in zip(arrays, out, strict=True):
            if missing := wide._data.ndim - x._data.ndim:
                x._data = x._data[(None,) * missing]
        return out

    return [raw("broadcast_arrays", broadcast)]
