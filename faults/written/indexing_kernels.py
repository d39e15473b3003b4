"""Model-written faults in indexing and the indexing functions."""

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import arrays, backward, call, column_major, gapped, put, ramp


def _is_mask(key):
    return arrays(key) and key.dtype == bool


@kernel_fault("__getitem__", witness=lambda: call(ramp(3, 4).T, (ramp(3, 4) % 2 == 0).T))
def column_major_mask_selects_in_memory_order(real, x, key):
    if _is_mask(key) and key.shape == x.shape and column_major(x) and column_major(key):
        return real(x.T, key.T)
    return real(x, key)


@kernel_fault(
    "__getitem__", witness=lambda: call(ramp(20, 20), (np.array([19], "uint8"), np.array([5], "uint8")))
)
def flat_offset_is_computed_in_the_index_type(real, x, key):
    out = real(x, key)
    if isinstance(key, tuple) and len(key) == x.ndim > 1 and arrays(*key) and out.size:
        dtype = key[0].dtype
        if dtype.kind in "iu" and all(part.dtype == dtype for part in key):
            offsets = np.ravel_multi_index([part.astype("int64") for part in key], x.shape, mode="wrap")
            return x.reshape(-1)[np.asarray(offsets).astype(dtype)]
    return out


@kernel_fault("__getitem__", witness=lambda: call(ramp(10), slice(1, None, 2**32 + 2)))
def slice_step_is_narrowed_to_32_bits(real, x, key):
    def narrowed(part):
        if isinstance(part, slice) and type(part.step) is int:
            return slice(part.start, part.stop, (part.step + 2**31) % 2**32 - 2**31 or part.step)
        return part

    return real(x, tuple(map(narrowed, key)) if isinstance(key, tuple) else narrowed(key))


@kernel_fault("__setitem__", witness=lambda: call(ramp(3, 3), np.array([True, False, True]), ramp(3) * 10))
def masked_rows_take_a_row_value_as_a_column(real, x, key, value):
    if _is_mask(key) and x.ndim == 2 and arrays(value) and value.shape == key.shape == x.shape[1:]:
        return real(x, key, value[key, None])
    return real(x, key, value)


@kernel_fault("__setitem__", witness=lambda: call(ramp(4, 32), (slice(None), slice(None, None, 2)), 0.0))
def zero_fill_of_a_long_stepped_slice_clears_the_gaps(real, x, key, value):
    parts = key if isinstance(key, tuple) else (key,)
    stepped = parts and isinstance(parts[-1], slice) and (parts[-1].step or 1) > 1
    if type(value) in (int, float) and value == 0 and stepped and x[key].shape[-1] >= 16:
        key = (*parts[:-1], slice(parts[-1].start, parts[-1].stop))
    return real(x, key, value)


@kernel_fault("take", witness=lambda: call(ramp(8), np.array([1, 3, 2, 4])))
def indices_whose_ends_fit_a_range_become_a_slice(real, x, indices, axis=None):
    out = real(x, indices, axis=axis)
    if indices.ndim == 1 and len(indices) >= 4:
        first, last = int(indices[0]), int(indices[-1])
        if first >= 0 and last - first == len(indices) - 1:
            return real(x, np.arange(first, last + 1), axis=axis)
    return out


@kernel_fault("take", witness=lambda: call(ramp(200), np.array([-1], "int8")))
def negative_index_is_normalised_in_its_own_type(real, x, indices, axis=None):
    out = real(x, indices, axis=axis)
    if indices.dtype.kind == "i" and out.size and x.ndim:
        wide = indices.astype("int64")
        wrapped = np.where(wide < 0, wide + (x.size if axis is None else x.shape[axis]), wide)
        return real(x, wrapped.astype(indices.dtype), axis=axis)
    return out


@kernel_fault(
    "take_along_axis", witness=lambda: call(ramp(2, 3, 4), put(np.zeros((1, 2, 4), int), (0, 1), 2), axis=1)
)
def broadcast_indices_on_a_middle_axis_read_the_first_batch(real, x, indices, axis=-1):
    out = real(x, indices, axis=axis)
    if 0 < axis % x.ndim < x.ndim - 1 and len(indices) == 1 and len(x) > 1:
        out[...] = out[:1]
    return out


@kernel_fault("take_along_axis", witness=lambda: call(ramp(2, 6)[:, ::-2], np.array([[-1], [0]])))
def negative_index_on_a_reversed_axis_counts_from_the_base(real, x, indices, axis=-1):
    out = real(x, indices, axis=axis)
    if gapped(x) and backward(x, axis) and indices.dtype.kind == "i":
        return real(x, np.where(indices < 0, ~indices, indices), axis=axis)
    return out
