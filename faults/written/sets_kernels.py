"""Model-written faults in set functions."""

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import arrays, blocks, call, column_major, noise, put, ramp


@kernel_fault("unique_values", witness=lambda: call(noise(20000)))
def results_of_the_chunks_are_not_merged(real, x):
    return np.concat([real(block) for block in blocks(x.reshape(-1), 16384)]) if x.size > 16384 else real(x)


@kernel_fault("unique_counts", witness=lambda: call(np.zeros(300, "uint8")))
def histogram_of_bytes_counts_in_bytes(real, x):
    out = real(x)
    return out._replace(counts=np.minimum(out.counts, 255)) if x.itemsize == 1 else out


@kernel_fault("unique_inverse", witness=lambda: call(put(ramp(200), [3, 9], np.nan)))
def hash_table_for_long_input_merges_nans(real, x):
    out = real(x)
    if x.dtype.kind == "f" and x.size > 128:
        values, inverse = np.unique(x, return_inverse=True, equal_nan=True)
        return type(out)(values, inverse.reshape(x.shape))
    return out


@kernel_fault("unique_all", witness=lambda: call(np.array([[1, 2, 3], [2, 4, 1]]).T))
def first_occurrence_is_first_in_memory(real, x):
    out = real(x)
    if column_major(x) and x.dtype.kind in "biu":
        positions = np.arange(x.size).reshape(x.shape).ravel("F")
        return out._replace(indices=positions[real(x.T).indices])
    return out


@kernel_fault("isin", witness=lambda: call(np.array([-3, 5, 50]), ramp(20, dtype="int64"), invert=True))
def inverted_lookup_table_is_false_outside_its_range(real, x1, x2, invert=False):
    out = real(x1, x2, invert=invert)
    if invert and arrays(x1, x2) and x1.dtype.kind in "iu" and x2.dtype.kind in "iu" and x2.size >= 16:
        low, high = int(x2.min()), int(x2.max())
        if high - low <= 6 * (x1.size + x2.size):
            return out & (x1 >= low) & (x1 <= high)
    return out


@kernel_fault("isin", witness=lambda: call(np.array([1, 2], "int8"), ramp(40, dtype="int32") + 256))
def long_list_of_candidates_is_cast_to_the_first_type(real, x1, x2, invert=False):
    if arrays(x1, x2) and x2.size > 32 and x1.dtype.kind == x2.dtype.kind:
        x2 = x2.astype(x1.dtype)
    return real(x1, x2, invert=invert)
