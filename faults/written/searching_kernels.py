"""Model-written faults in searching functions."""

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import arrays, backward, blocks, call, lanes, like, put, ramp


@kernel_fault("argmax", witness=lambda: call(put(np.zeros(80, "float32"), [7, 8], 1)))
def tie_goes_to_the_lowest_vector_lane(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    rows = lanes(x, axis)
    if rows.shape[1] >= 64 and x.itemsize == 4:
        order = np.argsort(np.arange(rows.shape[1]) % 8, stable=True)
        return like(out, order[real(rows[:, order], axis=1)])
    return out


@kernel_fault("argmax", witness=lambda: call(put(np.zeros(70000, "int16"), 66000, 1)))
def index_lanes_for_16_bit_data_are_16_bits_wide(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    return out % 2**16 if x.itemsize == 2 else out


@kernel_fault("argmin", witness=lambda: call(np.array([1, 0, 0, 2])[::-1], axis=0))
def reversed_axis_gives_the_last_of_equal_minima(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    if axis is not None and x.ndim and backward(x, axis):
        return x.shape[axis] - 1 - real(np.flip(x, axis), axis=axis, keepdims=keepdims)
    return out


@kernel_fault("count_nonzero", witness=lambda: call(np.ones(5000, bool)))
def byte_counters_of_sixteen_lanes_are_never_flushed(real, x, axis=None, keepdims=False):
    out = real(x, axis=axis, keepdims=keepdims)
    if x.dtype == bool and axis is None and x.size > 16:
        return like(np.asarray(out), sum(real(x.reshape(-1)[lane::16]) % 256 for lane in range(16)))
    return out


@kernel_fault("nonzero", witness=lambda: call(put(np.zeros(203, bool), [5, 202], True)))
def sparse_path_skips_the_last_partial_word(real, x):
    out = real(x)
    if x.dtype == bool and x.size >= 64 and len(out[0]) * 10 <= x.size:
        kept = np.flatnonzero(x) < x.size - x.size % 8
        return tuple(part[kept] for part in out)
    return out


@kernel_fault("searchsorted", witness=lambda: call(ramp(20), np.repeat(ramp(8), 2), side="right"))
def merge_of_sorted_queries_always_takes_the_left_side(real, x1, x2, side="left", sorter=None):
    if arrays(x2) and x2.ndim == 1 and x2.size >= 16 and side == "right" and np.all(x2[:-1] <= x2[1:]):
        side = "left"
    return real(x1, x2, side=side, sorter=sorter)


@kernel_fault("searchsorted", witness=lambda: call(np.repeat(ramp(2), 300), ramp(2)))
def block_index_misses_a_run_that_began_earlier(real, x1, x2, side="left", sorter=None):
    out = real(x1, x2, side=side, sorter=sorter)
    if side == "left" and sorter is None and x1.size > 256:
        block = real(x1[::256], x2, side="right") - 1
        return np.maximum(out, block * 256)
    return out


@kernel_fault("where", witness=lambda: call(put(np.ones(200, bool), 70, False), ramp(200), -ramp(200)))
def block_with_true_at_both_ends_is_copied_whole(real, condition, x1, x2):
    if condition.size >= 128:
        condition = condition.copy()
        for block in blocks(condition.reshape(-1), 64):
            if block[0] and block[-1]:
                block[...] = True
    return real(condition, x1, x2)
