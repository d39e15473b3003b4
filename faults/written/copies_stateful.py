"""Faults in copies, views, in-place operators, assignment and transfers between devices."""

import array
import weakref

import numpy as np

from ..catalogue import stateful_fault
from ..stateful_parts import IN_PLACE, forget, plant, raw, values


def _overlap(x, other):
    return isinstance(other, np.ndarray) and np.may_share_memory(x, other)


def _is_buffer(obj):
    return isinstance(obj, array.array | bytearray | memoryview)


def _copy_a_buffer(xp):
    buffer = array.array("d", [1, 2])
    x = xp.asarray(buffer, copy=True)
    buffer[0] = 9
    assert values(x) == [1, 2]


@stateful_fault("asarray", _copy_a_buffer)
def buffer_is_wrapped_despite_copy():
    """Text: `copy=True` always copies."""

    def asarray(real, obj, dtype=None, copy=None):
        return real(obj, dtype=dtype, copy=None if copy and _is_buffer(obj) else copy)

    return [plant("asarray", asarray)]


def _wrap_a_buffer(xp):
    buffer = array.array("d", [1, 2])
    x = xp.asarray(buffer, dtype=xp.float64, copy=False)
    buffer[0] = 9
    assert values(x) == [9, 2]


@stateful_fault("asarray", _wrap_a_buffer)
def naming_the_dtype_copies_a_buffer():
    """Text: `copy=False` never copies an object with the buffer protocol."""

    def asarray(real, obj, dtype=None, copy=None):
        out = real(obj, dtype=dtype, copy=copy)
        return out.copy() if dtype is not None and _is_buffer(obj) else out

    return [plant("asarray", asarray)]


def _snapshot_then_step(xp):
    x = xp.ones(2)
    before = xp.asarray(x, copy=True)
    x += 1.0
    assert values(before) == [1, 1]


@stateful_fault("asarray", _snapshot_then_step)
def deferred_copy_misses_operators_on_the_source():
    """Text: `copy=True` gives an array that is independent of its source."""

    def asarray(real, obj, **kwargs):
        out = real(obj, **kwargs)
        if kwargs.get("copy") and type(obj) is type(out) and obj._data.dtype == out._data.dtype:
            obj._borrower, out._borrowed = weakref.ref(out), True
        return out

    def detach(x):
        vars(x).pop("_borrowed", None)

    def assign(real, x, key, value):
        detach(x)
        vars(x).pop("_borrower", None)
        return real(x, key, value)

    def operate(real, x, other):
        detach(x)
        out = real(x, other)
        borrower = x._borrower() if hasattr(x, "_borrower") else None
        # The sharing is simulated, so that no other kind of write shows through.
        if hasattr(borrower, "_borrowed"):
            borrower._data[...] = x._data
        return out

    return [raw("asarray", asarray), raw("__setitem__", assign), *(raw(api, operate) for api in IN_PLACE)]


def _edit_an_unsigned_cast(xp):
    x = xp.asarray([1, 2], dtype=xp.int32)
    y = xp.astype(x, xp.uint32)
    y[0] = 9
    assert values(x) == [1, 2]


@stateful_fault("astype", _edit_an_unsigned_cast)
def change_of_sign_reinterprets_the_memory():
    """Text: a cast to another data type gives a newly allocated array."""

    def astype(real, x, dtype, copy=True):
        if {x.dtype.kind, dtype.kind} == {"i", "u"} and x.itemsize == dtype.itemsize:
            return x.view(dtype)
        return real(x, dtype, copy=copy)

    return [plant("astype", astype)]


def _edit_a_copied_broadcast(xp):
    x = xp.astype(xp.broadcast_to(xp.ones(2), (2, 2)), xp.float64, copy=True)
    x += 1.0
    assert values(x) == [[2, 2], [2, 2]]


@stateful_fault("astype", _edit_a_copied_broadcast)
def copy_inherits_the_read_only_flag():
    """Text: after `copy=True` the caller is free to use in-place operations."""

    def astype(real, x, dtype, copy=True):
        out = real(x, dtype, copy=copy)
        if not x.flags.writeable:
            out.flags.writeable = False
        return out

    return [plant("astype", astype)]


def _flatten_a_vector(xp):
    x = xp.arange(3)
    y = xp.reshape(x, (-1,), copy=True)
    y[0] = 9
    assert values(x) == [0, 1, 2]


@stateful_fault("reshape", _flatten_a_vector)
def unchanged_shape_skips_the_copy():
    """Text: `copy=True` always copies."""

    def reshape(real, x, shape, copy=None):
        out = real(x, shape, copy=copy)
        return x.view() if out.shape == x.shape else out

    return [plant("reshape", reshape)]


def _flatten_a_transpose(xp):
    x = xp.zeros((2, 3)).T
    try:
        flat = xp.reshape(x, (6,), copy=False)
    except ValueError:
        return
    flat[0] = 9.0
    assert values(x)[0][0] == 9


@stateful_fault("reshape", _flatten_a_transpose)
def forbidden_copy_is_made_quietly():
    """Text: `copy=False` never copies."""
    return [plant("reshape", lambda real, x, shape, copy=None: real(x, shape, copy=copy or None))]


def _add_the_neighbour(xp):
    x = xp.ones(4)
    x[1:] += x[:-1]
    assert values(x) == [1, 2, 2, 2]


@stateful_fault("__iadd__", _add_the_neighbour)
def shifted_operand_is_read_after_it_is_written():
    """Text: `x1 += x2` equals `x1[...] = x1 + x2`."""

    def add(real, x, other):
        if not (_overlap(x, other) and x.ndim and x.shape == other.shape):
            return real(x, other)
        for i in range(len(x)):
            real(x[i : i + 1], other[i : i + 1])
        return x

    return [plant("__iadd__", add)]


def _subtract_the_first_row(xp):
    x = xp.asarray([[1, 2], [4, 6]])
    x -= x[0, :]
    assert values(x) == [[0, 0], [3, 4]]


@stateful_fault("__isub__", _subtract_the_first_row)
def overlap_check_skips_broadcast_operands():
    """Text: `x1 -= x2` equals `x1[...] = x1 - x2`."""

    def subtract(real, x, other):
        if not (_overlap(x, other) and other.size < x.size):
            return real(x, other)
        spread = np.broadcast_to(other, x.shape)
        for i in range(len(x)):
            real(x[i : i + 1], spread[i : i + 1])
        return x

    return [plant("__isub__", subtract)]


def _square_in_place(xp):
    z = xp.asarray([1 + 2j])
    z *= z
    assert values(z) == [-3 + 4j]


@stateful_fault("__imul__", _square_in_place)
def complex_kernel_assumes_distinct_operands():
    """Text: `x *= x` equals `x[...] = x * x`."""

    def multiply(real, x, other):
        if other is not x or x.dtype.kind != "c":
            return real(x, other)
        old = x.real.copy()
        x.real = old * old - x.imag * x.imag
        x.imag = old * x.imag + x.imag * x.real
        return x

    return [plant("__imul__", multiply)]


def _scale_a_block(xp):
    x = xp.ones((2, 3))
    x[:, :2] /= 2.0
    assert values(x) == [[0.5, 0.5, 1], [0.5, 0.5, 1]]


@stateful_fault("__itruediv__", _scale_a_block)
def packed_temporary_is_not_written_back():
    """Text: `x1 /= x2` equals `x1[...] = x1 / x2`."""

    def divide(real, x, other):
        # One stride is within the kernel's reach; more must be packed first.
        real(x if x.ndim < 2 or x.flags.forc else x.copy(), other)
        return x

    return [plant("__itruediv__", divide)]


def _reverse_in_place(xp):
    x = xp.arange(4)
    x[:] = x[::-1]
    assert values(x) == [3, 2, 1, 0]


@stateful_fault("__setitem__", _reverse_in_place)
def overlap_check_assumes_positive_strides():
    """Text: the selected elements are set to the value, as it was before the assignment."""

    def assign(real, x, key, value):
        if _overlap(x, value) and value.ndim and value.strides[0] < 0:
            target = x[key]
            if _overlap(x, target) and target.shape == value.shape:
                for i in range(len(value)):
                    target[i] = value[i]
                return None
        return real(x, key, value)

    return [plant("__setitem__", assign)]


def _fill_from_another(xp):
    x, y = xp.zeros(2), xp.ones(2)
    x[...] = y
    y += 1.0
    assert values(x) == [1, 1]


@stateful_fault("__setitem__", _fill_from_another)
def whole_assignment_adopts_the_buffer():
    """Users rely on assignment copying values, and not tying two arrays together."""

    def assign(real, x, key, value):
        real(x, key, value)
        whole = key is ... or (isinstance(key, slice) and key == slice(None))
        if whole and isinstance(value, type(x)):
            old, new = x._data, value._data
            if (old.shape, old.dtype) == (new.shape, new.dtype) and old.base is None and new.flags.carray:
                x._data = new.view()

    return [raw("__setitem__", assign)]


def _total_of_one_term(xp):
    x = xp.arange(2)
    total = sum([x])
    total += 5
    assert values(x) == [0, 1]


@stateful_fault("__radd__", _total_of_one_term)
def adding_zero_gives_the_operand():
    """Users rely on the result of arithmetic being theirs to change."""

    def add(real, x, other):
        return x.view() if type(other) is int and other == 0 and x.dtype.kind in "iu" else real(x, other)

    return [plant("__radd__", add)]


def _name_an_intermediate(xp):
    residual = xp.ones(2) - xp.zeros(2)
    xp.exp(residual)
    assert values(residual) == [1, 1]


@stateful_fault("exp", _name_an_intermediate)
def named_intermediate_is_taken_for_a_temporary():
    """Users rely on a function leaving its input alone."""

    def arithmetic(real, x, other):
        out = real(x, other)
        out._temporary = True
        return out

    def exp(real, x):
        out = real(x)
        if vars(x).pop("_temporary", False) and x._data.dtype == out._data.dtype:
            x._data[...] = out._data
            out._data = x._data.view()
        return out

    return [raw("exp", exp), *(raw(api, arithmetic) for api in ("__add__", "__sub__", "__mul__"))]


def _invert_a_transpose(xp):
    a = xp.asarray([[2.0, 1.0], [0.0, 4.0]])
    xp.linalg.inv(a.mT)
    assert values(a) == [[2, 1], [0, 4]]


@stateful_fault("linalg.inv", _invert_a_transpose)
def column_major_input_is_overwritten():
    """Users rely on a function leaving its input alone."""

    def inv(real, x):
        out = real(x)
        if x.mT.flags.carray and not x.flags.c_contiguous:
            x[...] = out
        return out

    return [plant("linalg.inv", inv)]


def _mark_one_cell(xp):
    x = xp.zeros_like(xp.broadcast_to(xp.ones(2), (2, 2)))
    x[0, 0] = 1.0
    assert values(x) == [[1, 0], [0, 0]]


@stateful_fault("zeros_like", _mark_one_cell)
def zero_strides_are_inherited():
    """Users rely on each element of a new array having its own memory."""

    def zeros_like(real, x, **kwargs):
        out = real(x, **kwargs)
        if not x.size or all(x.strides):
            return out
        strides = [new if old else 0 for new, old in zip(out.strides, x.strides, strict=True)]
        return np.lib.stride_tricks.as_strided(out, strides=strides)

    return [plant("zeros_like", zeros_like)]


def _there_and_back(xp):
    home, away = xp.__array_namespace_info__().devices()
    x = xp.ones(2, device=home).to_device(away)
    x *= 3.0
    assert values(x.to_device(home)) == [3, 3]


@stateful_fault("to_device", _there_and_back)
def return_trip_reuses_the_staging_copy():
    """Text: the result has the same data as the array that is moved."""

    def to_device(real, x, device, **kwargs):
        origin = getattr(x, "_origin", None)
        out = real(origin if origin is not None and origin._device == device else x, device, **kwargs)
        if device != x._device:
            out._origin = type(x)(out._data.copy(), x._device)
        return out

    return [raw("to_device", to_device), *forget("_origin", "__setitem__")]
