"""Model-written faults in sorting, searching and sets, after bugs that real libraries have had."""

import numpy as np

from ..held_out_parts import LARGE, as_stored, expect, held_out
from ..kernel_parts import arrays


def _descending_ties(xp):
    expect(xp.argsort(xp.asarray([4, 9, 4]), descending=True), [1, 0, 2])


@held_out("argsort", _descending_ties)
def descending_is_ascending_flipped(real, x, axis=-1, descending=False, stable=True):
    """After numpy/numpy#20778."""
    out = real(x, axis, False, stable)
    return np.flip(out, axis) if descending else out


def _small_integers_of_both_signs(xp):
    expect(xp.sort(xp.asarray([3, -5], dtype=xp.int16)), [-5, 3])


@held_out("sort", _small_integers_of_both_signs)
def sortedness_is_judged_unsigned(real, x, axis=-1, descending=False, stable=True):
    """After numpy/numpy#20567."""
    out = real(x, axis, descending, stable)
    if not stable or x.dtype not in (np.int8, np.int16):
        return out
    keys = x.astype(f"u{x.itemsize}")
    skipped = np.all(keys == np.sort(keys, axis), axis, keepdims=True)
    return np.where(skipped, np.flip(x, axis) if descending else x, out)


def _argmax_of_a_transpose(xp):
    assert int(xp.argmax(xp.asarray([[0, 9, 0], [0, 0, 0]]).T)) == 2


@held_out("argmax", _argmax_of_a_transpose)
def flat_index_follows_memory(real, x, axis=None, keepdims=False):
    """After pytorch/pytorch#165983."""
    if axis is None and x.ndim > 1 and 0 not in x.strides:
        x = as_stored(x).reshape(x.shape)
    return real(x, axis=axis, keepdims=keepdims)


def _argmin_of_a_long_column(xp):
    assert not xp.any(xp.argmin(xp.ones((40000, 1)), axis=1))


@held_out("argmin", _argmin_of_a_long_column)
def thread_offset_leaks_along_an_axis_of_one(real, x, axis=None, keepdims=False):
    """After pytorch/pytorch#40022."""
    out = real(x, axis=axis, keepdims=keepdims)
    if axis is not None and x.size >= 2**15 and x.shape[axis] == 1:
        out.flat[x.size // 2 :] = x.size // 2
    return out


def _late_odd_position(xp):
    x = xp.zeros((LARGE,), dtype=xp.bool)
    x[LARGE - 3] = True
    expect(xp.nonzero(x)[0], [LARGE - 3])


@held_out("nonzero", _late_odd_position)
def large_indices_are_rounded(real, x):
    """After pytorch/pytorch#140570."""
    out = real(x)
    if x.size < LARGE:
        return out
    # As if held in a float that is exact only over the first half.
    return tuple(np.where(one > LARGE // 2, 2 * np.rint(one / 2).astype(one.dtype), one) for one in out)


def _transposed_condition(xp):
    expect(xp.where(xp.ones((2, 2), dtype=xp.bool).T, xp.full((2, 2), 5), 0), [[5, 5], [5, 5]])


@held_out("where", _transposed_condition)
def strided_condition_is_partly_lost(real, condition, x1, x2):
    """After pytorch/pytorch#150967."""
    if condition.ndim > 1 and not condition.flags.c_contiguous:
        condition = condition.copy()
        condition[1:] = False
    return real(condition, x1, x2)


def _narrow_among_wide(xp):
    assert xp.all(xp.isin(xp.full((30,), 20, dtype=xp.int8), xp.asarray([-120, 20])))


@held_out("isin", _narrow_among_wide)
def table_offset_overflows_the_narrow_type(real, x1, x2, invert=False):
    """After numpy/numpy#22877."""
    out = real(x1, x2, invert=invert)
    if not arrays(x1, x2) or not x2.size or not x1.dtype.kind == x2.dtype.kind == "i":
        return out
    low, high, limits = int(x2.min()), int(x2.max()), np.iinfo(x1.dtype)
    tabled = high - low <= 6 * (x1.size + x2.size)
    if not tabled or x1.itemsize >= x2.itemsize or not limits.min <= low <= limits.max:
        return out
    table = np.zeros(high - low + 1, bool)
    table[x2 - low] = True
    inside, found = (x1 >= low) & (x1 <= high), np.zeros(x1.shape, bool)
    found[inside] = table[x1[inside] - low]
    return found ^ invert


def _python_key_among_long_integers(xp):
    x = xp.asarray([2**60 + step for step in range(9)], dtype=xp.uint64)
    assert int(xp.searchsorted(x, 2**60 + 5)) == 5


@held_out("searchsorted", _python_key_among_long_integers)
def uint64_and_python_int_meet_as_doubles(real, x1, x2, side="left", sorter=None):
    """After numpy/numpy#29727."""
    if x1.dtype == np.uint64 and type(x2) is int and x2 < 2**63:
        x1 = x1.astype("float64")
    return real(x1, x2, side, sorter)


def _inverse_of_a_matrix(xp):
    assert xp.unique_inverse(xp.zeros((3, 2))).inverse_indices.shape == (3, 2)


@held_out("unique_inverse", _inverse_of_a_matrix)
def inverse_is_flat(real, x):
    """After numpy/numpy#25552."""
    out = real(x)
    return out._replace(inverse_indices=np.ravel(out.inverse_indices))


def _indices_of_nothing(xp):
    assert xp.unique_all(xp.zeros((0,))).inverse_indices.dtype == xp.int64


@held_out("unique_all", _indices_of_nothing)
def empty_input_gives_boolean_indices(real, x):
    """After numpy/numpy#9918."""
    out = real(x)
    return out if x.size else out._replace(inverse_indices=out.inverse_indices.astype(bool))
