"""Model-written faults in manipulation functions."""

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import arrays, axes_of, backward, call, column_major, gapped, ramp, stretched


@kernel_fault("concat", witness=lambda: call([ramp(2, 3).T, ramp(2, 3).T], axis=None))
def column_major_inputs_are_flattened_in_memory_order(real, parts, axis=0):
    if axis is None and all(map(column_major, parts)):
        parts = [part.T for part in parts]
    return real(parts, axis=axis)


@kernel_fault("concat", witness=lambda: call([ramp(2) + start for start in range(70)]))
def later_batches_of_inputs_restart_at_offset_zero(real, parts, axis=0):
    out = real(parts, axis=axis)
    if len(parts) > 64:
        target = np.moveaxis(out, axis or 0, 0)
        target[...] = 0
        for start in range(0, len(parts), 64):
            batch = np.moveaxis(real(parts[start : start + 64], axis=axis), axis or 0, 0)
            target[: len(batch)] = batch
    return out


@kernel_fault("stack", witness=lambda: call([ramp(2, dtype="int8")] * 4 + [ramp(2, dtype="int32")]))
def many_inputs_are_promoted_from_the_first_four(real, parts, axis=0):
    return real(parts, axis=axis).astype(np.result_type(*parts[:4]))


@kernel_fault("stack", witness=lambda: call([ramp(16, dtype="uint8") * n for n in (1, 2, 3)], axis=-1))
def interleaving_three_byte_planes_reverses_them(real, parts, axis=0):
    out = real(parts, axis=axis)
    if len(parts) == 3 and out.dtype == "uint8" and axis % out.ndim == out.ndim - 1 and out.size >= 48:
        return real(parts[::-1], axis=axis)
    return out


@kernel_fault("roll", witness=lambda: call(ramp(7), 2**32 + 1))
def shift_is_narrowed_to_int32(real, x, shift, axis=None):
    def narrowed(number):
        return (number + 2**31) % 2**32 - 2**31

    return real(x, tuple(map(narrowed, shift)) if isinstance(shift, tuple) else narrowed(shift), axis=axis)


@kernel_fault("roll", witness=lambda: call(ramp(3, 8)[:, ::2], 1))
def gapped_matrix_without_an_axis_is_rolled_by_rows(real, x, shift, axis=None):
    return real(x, shift, axis=-1 if axis is None and x.ndim > 1 and gapped(x) else axis)


@kernel_fault("flip", witness=lambda: call(ramp(3, 4)[::-1], axis=(0, 1)))
def several_strides_are_made_negative_instead_of_negated(real, x, axis=None):
    out = real(x, axis=axis)
    axes = axes_of(x, axis)
    return real(x, axis=tuple(one for one in axes if not backward(x, one))) if len(axes) > 1 else out


@kernel_fault("permute_dims", witness=lambda: call(ramp(33, 40), (1, 0)))
def tiled_transpose_skips_the_corner_tile(real, x, axes):
    out = real(x, axes)
    if x.ndim == 2 and axes[0] % 2 == 1 and min(x.shape) > 32:
        out = out.copy()
        out[out.shape[0] // 32 * 32 :, out.shape[1] // 32 * 32 :] = 0
    return out


@kernel_fault("moveaxis", witness=lambda: call(ramp(2, 3, 4, 5), (0, 1, 2), (3, 1, 0)))
def three_or_more_axes_are_inserted_in_the_order_given(real, x, source, destination):
    out = real(x, source, destination)
    sources = axes_of(x, source)
    if len(sources) < 3:
        return out
    order = [one for one in range(x.ndim) if one not in sources]
    for one, place in zip(sources, axes_of(x, destination), strict=True):
        order.insert(place, one)
    return x.transpose(order)


@kernel_fault("repeat", witness=lambda: call(ramp(3), np.array([100, 100, 100], "uint8")))
def total_of_the_counts_wraps_in_their_own_type(real, x, repeats, axis=None):
    out = real(x, repeats, axis=axis)
    if arrays(repeats) and repeats.size > 1 and repeats.dtype.kind == "u":
        return np.take(out, np.arange(int(repeats.sum(dtype=repeats.dtype))), axis=axis or 0)
    return out


@kernel_fault("tile", witness=lambda: call(ramp(2), (19,)))
def copying_by_doubling_stops_at_a_power_of_two(real, x, repetitions):
    out = real(x, repetitions)
    if x.ndim and len(repetitions) and repetitions[-1] > 16:
        out = out.copy()
        out[..., x.shape[-1] << (int(repetitions[-1]).bit_length() - 1) :] = 0
    return out


@kernel_fault("broadcast_to", witness=lambda: call(ramp(2, 3)[:, ::-1], (2, 2, 2, 3)))
def two_new_axes_lose_a_negative_stride(real, x, shape):
    if x.ndim and len(shape) >= x.ndim + 2 and backward(x, -1):
        return real(x[..., ::-1], shape)
    return real(x, shape)


@kernel_fault("unstack", witness=lambda: call(np.broadcast_to(ramp(3, 1), (3, 4)), axis=0))
def any_zero_stride_makes_the_pieces_equal(real, x, axis=0):
    out = real(x, axis=axis)
    return out[:1] * len(out) if any(stretched(x, one) for one in range(x.ndim)) else out
