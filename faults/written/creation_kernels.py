"""Model-written faults in creation functions."""

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import call, column_major, ramp


@kernel_fault("arange", witness=lambda: call(0, 2**60 + 1, 2**58))
def length_of_an_integer_range_is_found_in_doubles(real, start, stop=None, step=1, dtype=None):
    out = real(start, stop, step, dtype)
    if all(type(number) is int for number in (start, stop, step)) and out.size:
        return out[: max(int(np.ceil((float(stop) - float(start)) / float(step))), 0)]
    return out


@kernel_fault("arange", witness=lambda: call(5, 30000, 3))
def later_blocks_start_as_if_the_step_were_one(real, start, stop=None, step=1, dtype=None):
    out = real(start, stop, step, dtype)
    if out.size > 4096 and step != 1:
        block, within = np.divmod(np.arange(out.size), 4096)
        return out[within] + (block * 4096).astype(out.dtype)
    return out


@kernel_fault("linspace", witness=lambda: call(0, 1j, 200, endpoint=False, dtype=np.dtype("complex64")))
def second_half_is_counted_back_from_an_excluded_end(real, start, stop, num, dtype=None, endpoint=True):
    out = real(start, stop, num, dtype=dtype, endpoint=endpoint)
    if not endpoint and num > 128:
        out[num // 2 :] = real(start, stop, num + 1, dtype=dtype)[num // 2 + 1 :]
    return out


@kernel_fault("eye", witness=lambda: call(9, 2, k=1))
def strided_fill_of_a_tall_matrix_wraps_around(real, n_rows, n_cols=None, k=0, dtype=None):
    out = real(n_rows, n_cols, k, dtype)
    if n_cols and 0 < k < n_cols and n_rows > 4 * n_cols:
        out.flat[k :: n_cols + 1] = 1
    return out


@kernel_fault("full", witness=lambda: call((40, 40), 2j))
def large_fill_with_a_zero_real_part_uses_zeroed_pages(real, shape, fill_value, dtype=None):
    out = real(shape, fill_value, dtype=dtype)
    return (
        np.zeros_like(out) if out.nbytes >= 4096 and out.dtype.kind == "c" and fill_value.real == 0 else out
    )


@kernel_fault("full_like", witness=lambda: call(ramp(64, dtype="int64"), 2**40 + 7))
def vector_fill_repeats_the_low_32_bits(real, x, fill_value, dtype=None):
    out = real(x, fill_value, dtype=dtype)
    if out.dtype.kind in "iu" and out.itemsize == 8 and out.size >= 64:
        return out.astype(f"{out.dtype.kind}4").astype(out.dtype)
    return out


@kernel_fault("tril", witness=lambda: call(ramp(3, 3), k=2**32))
def diagonal_offset_is_narrowed_to_int32(real, x, k=0):
    return real(x, k=(k + 2**31) % 2**32 - 2**31 if 2**31 <= abs(k) < 2**62 else k)


@kernel_fault("triu", witness=lambda: call(ramp(4, 4).T, k=1))
def column_major_path_keeps_the_sign_of_the_offset(real, x, k=0):
    return real(x, k=-k if column_major(x) else k)


@kernel_fault("meshgrid", witness=lambda: call(ramp(2), ramp(2), ramp(2), ramp(2)))
def four_or_more_vectors_are_always_indexed_ij(real, *vectors, indexing="xy"):
    return real(*vectors, indexing="ij" if len(vectors) >= 4 and indexing == "xy" else indexing)
