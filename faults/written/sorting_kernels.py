"""Model-written faults in sorting functions."""

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import blocks, call, noise, put, ramp


@kernel_fault("sort", witness=lambda: call(noise(300, dtype="int16") - 50))
def radix_sort_puts_negative_numbers_last(real, x, axis=-1, descending=False, stable=True):
    out = real(x, axis, descending, stable)
    if x.dtype.kind == "i" and x.itemsize <= 2 and x.shape[axis] > 256:
        return real(x.view(f"u{x.itemsize}"), axis, descending, stable).view(x.dtype)
    return out


@kernel_fault("sort", witness=lambda: call(put(ramp(40), -1, 0)))
def check_for_sorted_input_misses_the_last_pair(real, x, axis=-1, descending=False, stable=True):
    out = real(x, axis, descending, stable)
    if x.ndim == 1 and x.size > 16 and not descending and np.all(x[:-2] <= x[1:-1]):
        return x.copy()
    return out


@kernel_fault("sort", witness=lambda: call(noise(2500)))
def odd_run_is_left_out_of_the_merge(real, x, axis=-1, descending=False, stable=True):
    out = real(x, axis, descending, stable)
    runs = blocks(np.moveaxis(x, axis, -1), 1024)
    if len(runs) > 1 and len(runs) % 2:
        parts = [real(part, -1, descending, stable) for part in (np.concat(runs[:-1], -1), runs[-1])]
        return np.moveaxis(np.concat(parts, -1), -1, axis)
    return out


@kernel_fault("argsort", witness=lambda: call(np.repeat(ramp(20), 2)[::-1].copy()))
def falling_run_is_reversed_with_its_ties(real, x, axis=-1, descending=False, stable=True):
    out = real(x, axis, descending, stable)
    if x.ndim == 1 and x.size >= 32 and not descending and x[0] > x[-1] and np.all(x[:-1] >= x[1:]):
        return np.arange(x.size)[::-1].copy()
    return out


@kernel_fault("argsort", witness=lambda: call(noise(40, 2, dtype="uint8") % 3, axis=0, descending=True))
def descending_negates_unsigned_keys_on_a_long_outer_axis(real, x, axis=-1, descending=False, stable=True):
    out = real(x, axis, descending, stable)
    if descending and x.dtype.kind == "u" and x.ndim > 1 and axis % x.ndim < x.ndim - 1:
        return real(-x, axis) if x.shape[axis] > 16 else out
    return out
