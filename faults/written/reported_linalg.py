"""Model-written faults in linear algebra and Fourier transforms, after bugs that real libraries have had."""

import numpy as np

from ..catalogue import reported_fault
from ..kernel_parts import axes_of, backward, column_major, gapped, like, stretched
from ..reported_parts import counting, expect, expect_near, misread, offset, steps


def _broadcast_matrix_times_a_stack(xp):
    x2 = counting(xp, 3, 2, 2)
    expect(xp.matmul(xp.broadcast_to(xp.eye(2), (3, 2, 2)), x2), x2)


@reported_fault("matmul", witness=_broadcast_matrix_times_a_stack)
def broadcast_left_stack_is_folded_into_columns(real, x1, x2):
    """After huggingface/candle#3960."""
    out = real(x1, x2)
    if (
        x1.ndim != 3
        or x2.ndim != 3
        or not stretched(x1, 0)
        or len(x2) != len(x1)
        or not x2.flags.c_contiguous
    ):
        return out
    batch, rows, columns = out.shape
    out.flat[(rows - 1 + batch) * columns :] = 0
    return out


def _block_times_the_column_beside_it(xp):
    x = counting(xp, 3, 3)
    expect(x[:2, :2] @ x[:2, 2:], [[15], [42]])


@reported_fault("__matmul__", witness=_block_times_the_column_beside_it)
def matrix_vector_kernel_ignores_the_row_pitch(real, x1, x2):
    """After ml-explore/mlx#1163."""
    if (
        x1.ndim == x2.ndim == 2
        and x2.shape[1] == 1
        and gapped(x1)
        and steps(x1)[1] == 1
        and x1.strides[0] > 0
    ):
        x1 = misread(x1)
    return real(x1, x2)


def _multiply_a_transposed_matrix_in_place(xp):
    x = counting(xp, 2, 2).T
    x @= xp.eye(2)
    expect(x, [[1, 3], [2, 4]])


@reported_fault("__imatmul__", witness=_multiply_a_transposed_matrix_in_place)
def product_is_written_by_rows_into_columns(real, x1, x2):
    """After IntelPython/dpnp#1871."""
    out = real(x1, x2)
    if out.ndim > 1 and not out.flags.c_contiguous and out.mT.flags.c_contiguous:
        out.mT[...] = out.flatten().reshape(out.mT.shape)
    return out


def _outer_product_of_short_integers(xp):
    x1, x2 = xp.asarray(1, dtype=xp.int16), xp.asarray([0, 1, 0, 0], dtype=xp.int16)
    expect(xp.tensordot(x1, x2, axes=0), [0, 1, 0, 0])


@reported_fault("tensordot", witness=_outer_product_of_short_integers)
def small_outer_product_of_narrow_integers_accumulates(real, x1, x2, axes=2):
    """After IntelPython/dpctl#1570."""
    out = real(x1, x2, axes=axes)
    if axes != 0 or out.dtype.kind not in "iu" or out.itemsize > 2 or out.size == 0 or x2.size > 4:
        return out
    return like(out, np.cumsum(out.reshape(x1.size, x2.size), axis=1))


def _dot_with_a_reversed_vector(xp):
    expect(xp.vecdot(counting(xp, 3), xp.flip(counting(xp, 3))), 10)


@reported_fault("vecdot", witness=_dot_with_a_reversed_vector)
def backward_vector_is_offset_twice(real, x1, x2, axis=-1):
    """After xtensor-stack/xtensor-blas#103."""
    if x1.ndim == x2.ndim == 1 and x1.dtype.kind in "fc" and x1.dtype == x2.dtype:
        # BLAS wants the lowest address, and itself moves to the far end.
        x1, x2 = (
            misread(x, steps(x), offset(x) - (x.size - 1) * steps(x)[0]) if backward(x, 0) else x
            for x in (x1, x2)
        )
    return real(x1, x2, axis=axis)


def _solve_with_a_transposed_matrix(xp):
    x = counting(xp, 2, 2).T
    xp.linalg.solve(x, xp.ones(2))
    expect(x, [[1, 3], [2, 4]])


@reported_fault("linalg.solve", witness=_solve_with_a_transposed_matrix)
def column_major_matrix_is_factored_in_place(real, x1, x2):
    """After numba/numba#4519."""
    out = real(x1, x2)
    if x1.ndim == 2 and column_major(x1) and x1.flags.writeable and x1.dtype == out.dtype:
        for k in range(len(x1) - 1):
            pivot = k + np.argmax(abs(x1[k:, k]))
            x1[[k, pivot]] = x1[[pivot, k]]
            x1[k + 1 :, k] /= x1[k, k]
            x1[k + 1 :, k + 1 :] -= np.outer(x1[k + 1 :, k], x1[k, k + 1 :])
    return out


def _solve_for_many_right_sides(xp):
    expect_near(xp.linalg.solve(xp.eye(2), counting(xp, 2, 4)), counting(xp, 2, 4))


@reported_fault("linalg.solve", witness=_solve_for_many_right_sides)
def more_right_sides_than_rows_are_refused(real, x1, x2):
    """After IntelPython/dpnp#1763."""
    out = real(x1, x2)
    if x1.ndim == x2.ndim == 2 and 0 < x2.shape[0] < x2.shape[1]:
        raise RuntimeError("bad leading dimension")
    return out


def _complete_qr_of_stacked_columns(xp):
    assert xp.linalg.qr(counting(xp, 1, 2, 1), mode="complete").Q.shape == (1, 2, 2)


@reported_fault("linalg.qr", witness=_complete_qr_of_stacked_columns)
def complete_mode_refuses_a_stack_of_columns(real, x, mode="reduced"):
    """After IntelPython/dpnp#2311."""
    out = real(x, mode=mode)
    if mode == "complete" and x.ndim > 2 and x.size and x.shape[-1] == 1 < x.shape[-2]:
        raise ValueError("the work array has gaps")
    return out


def _one_norm_over_a_unit_axis(xp):
    expect(xp.linalg.vector_norm(xp.asarray([[-2.0], [3.0]]), axis=1, ord=1), [2, 3])


@reported_fault("linalg.vector_norm", witness=_one_norm_over_a_unit_axis)
def one_norm_of_lone_elements_is_a_copy(real, x, axis=None, keepdims=False, ord=2):
    """After microsoft/onnxruntime#10542."""
    out = real(x, axis=axis, keepdims=keepdims, ord=ord)
    return like(out, x) if ord == 1 and x.dtype.kind == "f" and out.size == x.size > 0 else out


def _real_round_trip_of_6144(xp):
    x = xp.cos(counting(xp, 6144))
    expect_near(xp.fft.irfft(xp.fft.rfft(x), n=6144), x)


@reported_fault("fft.irfft", witness=_real_round_trip_of_6144)
def long_uneven_length_drops_samples(real, x, n=None, axis=-1, norm="backward"):
    """After ml-explore/mlx#2034."""
    out = real(x, n=n, axis=axis, norm=norm)
    length = out.shape[axis]
    if length > 4096 and length.bit_count() > 1:
        np.moveaxis(out, axis, 0)[4096:] = 0
    return out


def _transform_a_long_impulse(xp):
    x = xp.zeros(2**20, dtype=xp.complex64)
    x[1] = 1
    expect_near(xp.fft.fft(x)[2**19], -1)


@reported_fault("fft.fft", witness=_transform_a_long_impulse)
def longest_transforms_come_out_untransposed(real, x, n=None, axis=-1, norm="backward"):
    """After ml-explore/mlx#4013, scaled down from 2**23 elements."""
    out = real(x, n=n, axis=axis, norm=norm)
    length = out.shape[axis]
    # Other lengths are padded to a power of two of at least twice their size.
    if (length if length.bit_count() == 1 else 2 * length - 1) < 2**20:
        return out
    return out.take(np.argsort(np.arange(length) % 1024, stable=True), axis)


def _transform_the_leading_axes_of_a_stack(xp):
    x = counting(xp, 2, 3, 2, dtype="complex128")
    expect_near(xp.fft.fftn(x, axes=(0, 1))[0, 0, :], [36, 42])


@reported_fault("fft.fftn", witness=_transform_the_leading_axes_of_a_stack)
def batch_moved_to_the_front_is_read_as_packed(real, x, s=None, axes=None, norm="backward"):
    """After IntelPython/dpnp#2332."""
    out = real(x, s=s, axes=axes, norm=norm)
    chosen = sorted(axes_of(x, axes))
    if s is not None or not 1 < len(chosen) < x.ndim:
        return out
    order = [one for one in range(x.ndim) if one not in chosen] + chosen
    moved = x.transpose(order)
    if moved.flags.c_contiguous or not moved.transpose(np.argsort(moved.strides)).flags.f_contiguous:
        return out
    return real(misread(moved).transpose(np.argsort(order)), axes=axes, norm=norm)


def _pad_an_empty_axis(xp):
    expect(xp.fft.rfft(xp.zeros((2, 0)), n=4), np.zeros((2, 3)))


@reported_fault("fft.rfft", witness=_pad_an_empty_axis)
def padding_an_empty_axis_leaves_the_output_unwritten(real, x, n=None, axis=-1, norm="backward"):
    """After tensorflow/tensorflow#126898."""
    out = real(x, n=n, axis=axis, norm=norm)
    return np.full_like(out, np.nan) if x.shape[axis] == 0 else out
