"""Model-written faults in casts, copies, devices and DLPack, after bugs that real libraries have had."""

import array

import numpy as np

from ..held_out_parts import as_stored, counting, expect, held_out, read_without_strides, second_device
from ..kernel_parts import gapped


def _foreign_buffer(obj):
    if isinstance(obj, np.generic):
        return False
    try:
        memoryview(obj)
    except TypeError:
        return False
    return True


def _imaginary_to_bool(xp):
    expect(xp.astype(xp.asarray([2j, 0j]), xp.bool), [True, False])


@held_out("astype", _imaginary_to_bool)
def truth_of_a_complex_is_that_of_its_real_part(real, x, dtype, copy=True):
    """After jax-ml/jax#20644."""
    return real(x.real if x.dtype.kind == "c" and dtype == np.bool else x, dtype, copy)


def _high_bytes_to_float(xp):
    expect(xp.astype(xp.asarray([5, 201], dtype=xp.uint8), xp.float32), [5, 201])


@held_out("astype", _high_bytes_to_float)
def bytes_are_read_as_signed(real, x, dtype, copy=True):
    """After pytorch/pytorch#80009."""
    return real(x.view("int8") if x.dtype == np.uint8 and dtype == np.float32 else x, dtype, copy)


def _write_after_a_cast_to_the_same_type(xp):
    x = xp.zeros((2,))
    xp.astype(x, x.dtype, copy=True)[0] = 1
    expect(x, [0, 0])


@held_out("astype", _write_after_a_cast_to_the_same_type)
def same_type_is_never_copied(real, x, dtype, copy=True):
    """After data-apis/array-api-compat#234."""
    return real(x, dtype, False)


def _column_to_float(xp):
    expect(xp.astype(counting(xp, 3, 2)[:, 1], xp.float32), [1, 3, 5])


@held_out("astype", _column_to_float)
def integer_slice_is_cast_without_its_strides(real, x, dtype, copy=True):
    """After pytorch/pytorch#94980."""
    slips = x.dtype == np.int64 and dtype.kind == "f" and gapped(x) and min(x.strides) > 0
    return real(read_without_strides(x) if slips else x, dtype, copy)


def _top_half_of_uint64(xp):
    assert int(xp.asarray(2**63 + 9, dtype=xp.uint64)) == 2**63 + 9


@held_out("asarray", _top_half_of_uint64)
def python_integers_pass_through_int64(real, obj, dtype=None, copy=None):
    """After Quantco/ndonnx#136."""
    out = real(obj, dtype=dtype, copy=copy)
    if isinstance(obj, int | list | tuple) and out.dtype == np.uint64 and np.any(out >= 2**63):
        raise OverflowError("the integer does not fit in int64")
    return out


def _buffer_with_a_wider_type(xp):
    assert xp.asarray(array.array("f", [1.5]), dtype=xp.float64).dtype == xp.float64


@held_out("asarray", _buffer_with_a_wider_type, raw=True)
def dtype_is_ignored_for_foreign_arrays(real, obj, dtype=None, **options):
    """After dask/dask#11586."""
    return real(obj, dtype=None if _foreign_buffer(obj) else dtype, **options)


def _write_to_the_source_buffer(xp):
    source = array.array("d", [1.0, 2.0])
    x = xp.asarray(source, copy=True)
    source[0] = 9
    expect(x, [1, 2])


@held_out("asarray", _write_to_the_source_buffer, raw=True)
def foreign_memory_is_kept_despite_copy(real, obj, copy=None, **options):
    """After jax-ml/jax#899."""
    return real(obj, copy=None if copy and _foreign_buffer(obj) else copy, **options)


def _array_on_second_device(xp):
    x = xp.ones((2,), device=second_device(xp))
    assert xp.asarray(x).device == x.device


@held_out("asarray", _array_on_second_device, raw=True)
def default_device_beats_that_of_the_input(real, obj, device=None, **options):
    """After data-apis/array-api-compat#299."""
    if device is None and hasattr(obj, "_device"):
        device = obj.__array_namespace__().__array_namespace_info__().default_device()
    return real(obj, device=device, **options)


def _permuted_to_second_device(xp):
    x = xp.permute_dims(counting(xp, 2, 2, 3), (2, 0, 1))
    expect(x.to_device(second_device(xp)), x)


@held_out("to_device", _permuted_to_second_device, raw=True)
def permuted_array_travels_in_memory_order(real, x, device, **options):
    """After pytorch/pytorch#85613."""
    out, data = real(x, device, **options), x._data
    if device != x._device and data.ndim > 1 and 0 not in data.strides:
        out._data = as_stored(data).reshape(data.shape).copy()
    return out


def _export_of_booleans(xp):
    expect(np.from_dlpack(xp.asarray([True, False])), [True, False])


@held_out("__dlpack__", _export_of_booleans)
def booleans_cannot_be_exported(real, x, **options):
    """After pytorch/pytorch#94463."""
    if x.dtype == np.bool:
        raise RuntimeError("no DLPack type code for bool")
    return real(x, **options)


def _import_beside_its_source(xp):
    x = xp.asarray([1, 2])
    assert xp.from_dlpack(x).device == x.device


@held_out("from_dlpack", _import_beside_its_source, raw=True)
def marker_for_no_device_becomes_the_device(real, x, **options):
    """After data-apis/array-api-strict#99."""
    out = real(x, **options)
    return out if "device" in options else type(out)(out._data, "unset")
