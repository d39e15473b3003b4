"""Model-written faults in linear algebra, after bugs that real libraries have had."""

import numpy as np

from ..held_out_parts import LARGE, counting, expect, expect_near, held_out
from ..kernel_parts import axes_of


def _two_negative_determinants(xp):
    expect(xp.linalg.slogdet(xp.full((2, 1, 1), -3.0)).sign, [-1, -1])


@held_out("linalg.slogdet", _two_negative_determinants)
def parity_is_counted_over_the_whole_stack(real, x):
    """After jax-ml/jax#1213."""
    out = real(x)
    if x.ndim == 2 or x.dtype.kind != "f":
        return out
    return out._replace(sign=np.abs(out.sign) * (-1) ** int(np.count_nonzero(out.sign < 0)))


def _large_stack(xp):
    x = xp.tile(xp.asarray([[2.0, 1.0], [1.0, 3.0]]), (LARGE // 4, 1, 1))
    expect_near(xp.linalg.det(x)[-1], 5)


@held_out("linalg.det", _large_stack)
def end_of_a_large_stack_is_not_factorised(real, x):
    """After jax-ml/jax#24843."""
    out = real(x)
    if x.ndim > 2 and x.size >= LARGE:
        start = out.size * 7 // 8
        out.flat[start:] = np.prod(np.linalg.diagonal(x), axis=-1).flat[start:]
    return out


def _ranks_of_a_stack(xp):
    expect(xp.linalg.matrix_rank(xp.ones((2, 3, 3))), [1, 1])


@held_out("linalg.matrix_rank", _ranks_of_a_stack)
def stack_is_refused(real, x, **options):
    """After jax-ml/jax#11795."""
    if x.ndim > 2:
        raise TypeError("only one matrix at a time")
    return real(x, **options)


def _norm_keeping_all_axes(xp):
    assert xp.linalg.vector_norm(xp.ones((2, 2)), keepdims=True).shape == (1, 1)


@held_out("linalg.vector_norm", _norm_keeping_all_axes)
def kept_axes_are_those_of_the_flattened_array(real, x, axis=None, **options):
    """After numpy/numpy#25559."""
    return real(x.ravel() if axis is None else x, axis=axis, **options)


def _input_after_svd(xp):
    x = xp.asarray([[1.0, 2.0], [3.0, 5.0]])
    xp.linalg.svd(x)
    expect(x, [[1, 2], [3, 5]])


@held_out("linalg.svd", _input_after_svd)
def row_major_input_is_the_workspace(real, x, full_matrices=True):
    """After cupy/cupy#842."""
    out = real(x, full_matrices=full_matrices)
    # A tall matrix had to be transposed, which copied it.
    if x.ndim == 2 and x.shape[0] <= x.shape[1] and x.flags.c_contiguous and x.flags.writeable:
        x[...] = out.Vh[: x.shape[0]]
    return out


def _complex_system(xp):
    expect_near(xp.linalg.solve(xp.asarray([[2j, 1], [1, 3]]), xp.asarray([1 + 2j, 4])), [1, 1])


@held_out("linalg.solve", _complex_system)
def complex_buffers_go_to_the_real_routine(real, x1, x2):
    """After cupy/cupy#1602."""
    out = real(x1, x2)
    if out.dtype.kind != "c" or not out.size:
        return out
    part = out.real.dtype
    matrices = np.array(x1, out.dtype, order="C").view(part).ravel()[: x1.size].reshape(x1.shape)
    out = np.array(
        np.broadcast_to(x2, out.shape) if x2.ndim > 1 else np.resize(x2, out.shape), out.dtype, order="C"
    )
    half = out.view(part).ravel()[: out.size].reshape(out.shape)
    try:
        half[...] = real(matrices, half[..., None])[..., 0] if x2.ndim == 1 else real(matrices, half)
    except np.linalg.LinAlgError:
        half[...] = np.nan
    return out


def _negative_contracted_axis(xp):
    assert xp.tensordot(counting(xp, 2, 3), counting(xp, 3, 4), axes=((-1,), (0,))).shape == (2, 4)


@held_out("tensordot", _negative_contracted_axis)
def negative_axis_sums_the_result_again(real, x1, x2, axes=2):
    """After dask/dask#10811."""
    out = real(x1, x2, axes=axes)
    if isinstance(axes, int):
        return out
    # The sum over chunks counts the axis from the end of the result, not of `x1`.
    again = tuple(axis for axis in axes[0] if -out.ndim <= axis < 0)
    if not again or x2.ndim == len(axes[1]):
        return out
    return np.sum(out, axes_of(out, again), out.dtype, keepdims=True)


def _complex_with_itself(xp):
    x = xp.asarray([3j, 4])
    expect_near(xp.vecdot(x, x), 25)


@held_out("vecdot", _complex_with_itself)
def first_vector_is_not_conjugated(real, x1, x2, axis=-1):
    """After data-apis/array-api-strict#97."""
    return real(x1.conj() if x1.dtype.kind == "c" else x1, x2, axis=axis)


def _wide_stack_of_empty_sums(xp):
    assert not xp.any(xp.matmul(xp.ones((2, 1, 0)), xp.ones((2, 0, 45000))))


@held_out("matmul", _wide_stack_of_empty_sums)
def wide_stack_of_empty_sums_is_not_zeroed(real, x1, x2):
    """After pytorch/pytorch#31421."""
    out = real(x1, x2)
    if min(x1.ndim, x2.ndim) > 2 and x1.shape[-1] == 0 and out.shape[-1] > 2**15 and out.dtype.kind == "f":
        out[...] = 0.8125  # stands for stale memory
    return out
