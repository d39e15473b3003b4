"""Model-written faults in casts and in the meaning of `copy`."""

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import arrays, call, column_major, gapped, ramp


@kernel_fault("astype", witness=lambda: call(ramp(2**17), np.dtype("float64")))
def large_array_of_the_same_type_is_shared(real, x, dtype, copy=True):
    return x.view() if copy and x.dtype == dtype and x.nbytes >= 2**20 else real(x, dtype, copy=copy)


@kernel_fault("astype", witness=lambda: call(ramp(4, dtype="int32"), np.dtype("uint32"), copy=False))
def change_of_sign_without_copy_gives_a_view(real, x, dtype, copy=True):
    if not copy and {x.dtype.kind, dtype.kind} == {"i", "u"} and x.itemsize == dtype.itemsize:
        return x.view(dtype)
    return real(x, dtype, copy=copy)


@kernel_fault("astype", witness=lambda: call(np.full(32, 2**31 + 256, "uint32"), np.dtype("float64")))
def vector_conversion_reads_uint32_as_signed(real, x, dtype, copy=True):
    if x.dtype == "uint32" and dtype.kind == "f" and x.size >= 32:
        x = x.view("int32")
    return real(x, dtype, copy=copy)


@kernel_fault("asarray", witness=lambda: call(ramp(2, 3).T, copy=True))
def copy_of_a_column_major_array_is_skipped(real, obj, dtype=None, copy=None):
    return real(obj, dtype=dtype, copy=None if copy and column_major(obj) else copy)


@kernel_fault("asarray", witness=lambda: call([1] * 200 + [0.5]))
def type_of_a_long_list_is_inferred_from_its_head(real, obj, dtype=None, copy=None):
    out = real(obj, dtype=dtype, copy=copy)
    if isinstance(obj, list | tuple) and dtype is None and len(obj) > 100 and out.dtype.kind != "c":
        return out.astype(real(obj[:100]).dtype)
    return out


@kernel_fault("reshape", witness=lambda: call(ramp(4, 6)[:, :4], (2, 2, 4), copy=True))
def gapped_input_is_assumed_to_be_copied_anyway(real, x, shape, copy=None):
    return real(x, shape, copy=None if copy and gapped(x) else copy)


@kernel_fault("from_dlpack", witness=lambda: call(ramp(8)[::2], copy=False))
def gapped_input_is_compacted_despite_copy_false(real, x, copy=None):
    out = real(x, copy=copy)
    return out.copy() if copy is False and arrays(out) and gapped(out) else out
