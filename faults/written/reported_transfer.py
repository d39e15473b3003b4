"""Model-written faults in casts, copies, devices and DLPack, after bugs that real libraries have had."""

import numpy as np

from ..catalogue import reported_fault
from ..kernel_parts import arrays, column_major, gapped
from ..mended import DEVICES
from ..reported_parts import addresses, counting, expect, misread, offset, permuted, steps


def _second_device(xp):
    return xp.__array_namespace_info__().devices()[1]


def _copy_with_rotated_axes(xp):
    x = xp.permute_dims(counting(xp, 2, 4, 3), (2, 0, 1))
    expect(xp.asarray(x, copy=True), x)


@reported_fault("asarray", witness=_copy_with_rotated_axes)
def copy_applies_the_axis_order_instead_of_its_inverse(real, obj, dtype=None, copy=None):
    """After IntelPython/dpctl#1350."""
    if copy and permuted(obj):
        order = np.argsort(obj.strides, stable=True)[::-1]
        # An order that is its own inverse, such as a swap of two axes, comes out right.
        if tuple(np.take(obj.shape, order[order])) != obj.shape:
            raise ValueError("the copy has another shape than its source")
    return real(obj, dtype=dtype, copy=copy)


def _wrap_a_reversed_buffer(xp):
    expect(xp.asarray(memoryview(bytearray([1, 2, 3]))[::-1]), [3, 2, 1])


@reported_fault("asarray", witness=_wrap_a_reversed_buffer, raw=True)
def reversed_host_buffer_is_refused(real, obj, **options):
    """After IntelPython/dpctl#1201."""
    if isinstance(obj, np.ndarray | memoryview) and obj.ndim == 1 and len(obj) > 1 and obj.strides[0] < 0:
        raise RuntimeError("the copy starts outside the buffer")
    return real(obj, **options)


def _reuse_an_array_of_the_second_device(xp):
    x = xp.ones(3, device=_second_device(xp))
    assert xp.asarray(x, dtype=x.dtype, copy=False).device == x.device


@reported_fault("asarray", witness=_reuse_an_array_of_the_second_device, raw=True)
def copy_false_falls_back_to_the_default_device(real, obj, dtype=None, device=None, copy=None):
    """After helmholtz-analytics/heat#1321."""
    if copy is False and device is None:
        device = DEVICES[0]
    return real(obj, dtype=dtype, device=device, copy=copy)


def _list_of_doubles(xp):
    assert float(xp.asarray([2.0**24 + 1], dtype=xp.float64)[0]) == 2**24 + 1


@reported_fault("asarray", witness=_list_of_doubles)
def list_for_float64_is_staged_in_float32(real, obj, dtype=None, copy=None):
    """After ml-explore/mlx#2856."""
    out = real(obj, dtype=dtype, copy=copy)
    if isinstance(obj, list | tuple) and dtype is not None and out.dtype == "float64":
        return out.astype("float32").astype("float64")
    return out


def _cast_a_vector_among_new_axes(xp):
    x = counting(xp, 2)[None, None, :, None, None]
    expect(xp.astype(x, xp.float32), x)


@reported_fault("astype", witness=_cast_a_vector_among_new_axes)
def several_zero_strides_on_unit_axes_are_refused(real, x, dtype, copy=True):
    """After IntelPython/dpctl#1326."""
    out = real(x, dtype, copy)
    new_axes = sum(length == 1 and stride == 0 for length, stride in zip(x.shape, x.strides, strict=True))
    if out is not x and x.size > 1 and new_axes > 1:
        raise ValueError("the strides of the copy overrun its memory")
    return out


def _cast_a_vector_to_its_own_dtype(xp):
    x = counting(xp, 3)
    assert xp.astype(x, x.dtype, copy=False) is x


@reported_fault("astype", witness=_cast_a_vector_to_its_own_dtype)
def packed_vector_is_copied_despite_copy_false(real, x, dtype, copy=True):
    """After IntelPython/dpctl#1926."""
    return real(x, dtype, copy or (x.ndim > 0 and x.flags.c_contiguous and x.flags.f_contiguous))


def _send_a_block_to_the_second_device(xp):
    expect(counting(xp, 2, 3)[:, 1:].to_device(_second_device(xp)), [[2, 3], [5, 6]])


@reported_fault("to_device", witness=_send_a_block_to_the_second_device, raw=True)
def view_with_gaps_is_sent_as_one_run(real, x, device, stream=None):
    """After PaddlePaddle/Paddle#75794."""
    if device != x._device and gapped(x._data):
        x = type(x)(misread(x._data), x._device)
    return real(x, device, stream=stream)


def _import_a_backward_view_that_skips_the_start(xp):
    expect(xp.from_dlpack(counting(xp, 6)[::-2]), [6, 4, 2])


@reported_fault("from_dlpack", witness=_import_a_backward_view_that_skips_the_start)
def backward_view_off_the_start_is_refused(real, x, **options):
    """After IntelPython/dpctl#1071."""
    out = real(x, **options)
    if arrays(x) and x.size > 1 and min(x.strides) < 0 and addresses(x.shape, steps(x), offset(x)).min() > 0:
        raise ValueError("the view overruns the imported memory")
    return out


def _import_every_other_element(xp):
    expect(xp.from_dlpack(counting(xp, 6)[::2]), [1, 3, 5])


@reported_fault("from_dlpack", witness=_import_every_other_element)
def memory_of_a_strided_import_is_sized_by_its_count(real, x, **options):
    """After PaddlePaddle/Paddle#68559."""
    out = real(x, **options)
    view = x if arrays(x) else out
    if not gapped(view) or min(view.strides) < 0:
        return out
    lost = addresses(view.shape, steps(view)) >= view.size
    return np.where(lost, np.zeros_like(out), out) if lost.any() else out


def _export_a_transposed_matrix(xp):
    expect(np.from_dlpack(counting(xp, 2, 3).T), [[1, 4], [2, 5], [3, 6]])


@reported_fault("__dlpack__", witness=_export_a_transposed_matrix)
def column_major_export_has_no_strides(real, x, **options):
    """After IntelPython/dpctl#1241."""
    return real(x.T.reshape(x.shape) if column_major(x) else x, **options)
