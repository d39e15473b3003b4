"""Model-written faults in indexing, after bugs that real libraries have had."""

import numpy as np

from ..held_out_parts import counting, expect, held_out
from ..kernel_parts import arrays


def _parts(key):
    return key if isinstance(key, tuple) else (key,)


def _basic(key):
    return all(part is ... or type(part) in (int, slice) for part in _parts(key))


def _with_slices(key, change):
    parts = tuple(change(part) if isinstance(part, slice) else part for part in _parts(key))
    return parts if isinstance(key, tuple) else parts[0]


def _keeping_axes(key):
    return tuple(slice(part, part + 1 or None) if type(part) is int else part for part in _parts(key))


def _backward_from_zero(xp):
    expect(xp.arange(5)[0::-1], [0])


@held_out("__getitem__", _backward_from_zero)
def backward_start_of_zero_is_dropped(real, x, key):
    """After dask/dask#3579."""

    def change(part):
        return slice(None, part.stop, part.step) if part.start == 0 and (part.step or 1) < 0 else part

    return real(x, _with_slices(key, change))


def _up_to_zero(xp):
    assert xp.arange(5)[:0].shape == (0,)


@held_out("__getitem__", _up_to_zero)
def stop_of_zero_is_dropped(real, x, key):
    """After dask/dask#125."""

    def change(part):
        return slice(part.start, None, part.step) if part.stop == 0 and (part.step or 1) > 0 else part

    return real(x, _with_slices(key, change))


def _plane_of_a_thin_block(xp):
    assert counting(xp, 4, 1, 3)[2, ...].shape == (1, 3)


@held_out("__getitem__", _plane_of_a_thin_block)
def integer_keeps_its_axis_beside_an_axis_of_one(real, x, key):
    """After Blosc/python-blosc2#319."""
    out = real(x, key)
    if x.ndim >= 3 and _basic(key) and 1 in np.shape(out):
        return real(x, _keeping_axes(key))
    return out


def _column_from_a_vector(xp):
    x = xp.zeros((3, 2))
    x[:, 1] = xp.asarray([4.0, 5.0, 6.0])
    expect(x, [[0, 4], [0, 5], [0, 6]])


@held_out("__setitem__", _column_from_a_vector)
def value_is_broadcast_before_integer_axes_go(real, x, key, value):
    """After dask/dask#7033."""
    if arrays(value) and _basic(key):
        np.broadcast_to(value, x[key].shape)  # invalid calls fail as before
        key = _keeping_axes(key)
    return real(x, key, value)


def _narrow_indices_on_a_long_axis(xp):
    expect(xp.take(xp.arange(300), xp.asarray([150], dtype=xp.uint8)), [150])


@held_out("take", _narrow_indices_on_a_long_axis)
def axis_length_is_held_in_the_index_type(real, x, indices, axis=None):
    """After cupy/cupy#3017."""
    out = real(x, indices, axis=axis)
    length = x.size if axis is None else x.shape[axis]
    if length <= np.iinfo(indices.dtype).max:
        return out
    wrapped = int(np.asarray(length).astype(indices.dtype))
    return real(x, indices.astype("int64") % wrapped, axis=axis) if wrapped else np.zeros_like(out)


def _narrow_indices_for_many_rows(xp):
    out = xp.take_along_axis(counting(xp, 200, 2), xp.zeros((200, 1), dtype=xp.uint8), axis=1)
    expect(out[:, 0], np.arange(0, 400, 2))


@held_out("take_along_axis", _narrow_indices_for_many_rows)
def other_axes_are_counted_in_the_index_type(real, x, indices, axis=-1):
    """After jax-ml/jax#5088."""
    out = real(x, indices, axis=axis)
    if indices.itemsize > 2:
        return out
    signed = f"i{indices.itemsize}"
    for other, length in enumerate(x.shape):
        if other != axis % x.ndim and length > np.iinfo(signed).max + 1:
            x = x.take(np.maximum(np.arange(length).astype(signed), 0), other)
    return real(x, indices, axis=axis)
