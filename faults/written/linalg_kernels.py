"""Model-written faults in linear algebra."""

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import call, column_major, noise, put, ramp, stretched


def _dominant(n, dtype="float64"):
    return (noise(n, n) / 100 + n * np.eye(n)).astype(dtype)


def _hermitian(n):
    half = _dominant(n) + 1j * ramp(n, n) / n**2
    return half + half.conj().T


@kernel_fault("matmul", witness=lambda: call(noise(2, 300), noise(300, 2)))
def last_partial_panel_overwrites_the_sum(real, x1, x2):
    out = real(x1, x2)
    inner = x1.shape[-1]
    if out.dtype.kind in "fc" and x1.ndim > 1 and x2.ndim > 1 and inner > 256 and inner % 256:
        return real(x1[..., -(inner % 256) :], x2[..., -(inner % 256) :, :])
    return out


@kernel_fault(
    "matmul", witness=lambda: call(np.full((16, 16), 2**27 + 1), np.eye(16, dtype="int64") * (2**27 + 1))
)
def larger_integer_products_go_through_doubles(real, x1, x2):
    out = real(x1, x2)
    if out.dtype.kind in "iu" and out.itemsize == 8 and out.ndim > 1 and min(*out.shape[-2:]) >= 16:
        return out.astype("float64").astype(out.dtype)
    return out


@kernel_fault("__matmul__", witness=lambda: call(x := ramp(3, 3), x.T))
def product_with_own_transpose_fills_one_triangle(real, x, other):
    out = real(x, other)
    if x.ndim == 2 and x.dtype.kind == "f" and x.T.__array_interface__ == other.__array_interface__:
        return np.triu(out)
    return out


@kernel_fault("vecdot", witness=lambda: call(ramp(40) * 1j, ramp(40) * 1j))
def long_complex_vectors_are_not_conjugated(real, x1, x2, axis=-1):
    out = real(x1, x2, axis=axis)
    return real(x1.conj(), x2, axis=axis) if x1.dtype.kind == "c" and x1.shape[axis] > 32 else out


@kernel_fault("tensordot", witness=lambda: call(ramp(2, 2, 2), noise(2, 2, 2), axes=((0, 1, 2), (2, 0, 1))))
def full_contraction_ignores_the_pairing_of_axes(real, x1, x2, axes=2):
    out = real(x1, x2, axes=axes)
    return real(x1, x2, axes=x1.ndim) if out.ndim == 0 and x1.ndim > 2 and x1.shape == x2.shape else out


@kernel_fault("linalg.det", witness=lambda: call(np.eye(9)[[1, 0, *range(2, 9)]]))
def blocked_factorisation_loses_the_sign_of_row_swaps(real, x):
    out = real(x)
    if x.shape[-1] > 8 and x.size:
        swapped = np.argmax(abs(x[..., 0]), axis=-1) != 0  # the first pivot
        return np.where(swapped, -out, out)
    return out


@kernel_fault("linalg.inv", witness=lambda: call(np.triu(_dominant(4))))
def check_for_a_diagonal_matrix_looks_only_below(real, x):
    out = real(x)
    return np.tril(out) if x.shape[-1] > 3 and not np.tril(x, -1).any() else out


@kernel_fault("linalg.solve", witness=lambda: call(_dominant(3).T, ramp(3, 2)))
def column_major_matrix_is_transposed_for_several_sides(real, x1, x2):
    return real(x1.mT if x1.ndim == 2 and column_major(x1) and x2.ndim > 1 and x2.shape[-1] > 1 else x1, x2)


@kernel_fault("linalg.cholesky", witness=lambda: call(np.stack([_hermitian(3)] * 2), upper=True))
def batched_upper_factor_is_not_conjugated(real, x, upper=False):
    out = real(x, upper=upper)
    return out.conj() if upper and x.ndim > 2 and np.prod(x.shape[:-2]) > 1 else out


@kernel_fault("linalg.eigh", witness=lambda: call(_hermitian(33).real))
def divide_and_conquer_returns_vectors_as_rows(real, x):
    out = real(x)
    return out._replace(eigenvectors=out.eigenvectors.mT) if x.shape[-1] > 25 else out


@kernel_fault("linalg.svd", witness=lambda: call(noise(24, 2), full_matrices=False))
def tall_matrix_path_omits_the_orthogonal_factor(real, x, full_matrices=True):
    out = real(x, full_matrices=full_matrices)
    if not full_matrices and x.size and x.shape[-2] >= 10 * x.shape[-1]:
        small = real(np.linalg.qr(x).R)
        return small._replace(U=put(np.zeros_like(out.U), np.s_[..., : x.shape[-1], :], small.U))
    return out


@kernel_fault("linalg.matrix_power", witness=lambda: call(np.array([[1.0, 1.0], [0.0, 1.0]]), 300))
def squaring_loop_reads_eight_bits_of_the_exponent(real, x, n):
    return real(x, n % 256 if n > 0 else n)


@kernel_fault("linalg.vector_norm", witness=lambda: call(np.broadcast_to(ramp(3, 1), (3, 4)), axis=1, ord=3))
def stretched_axis_is_scaled_as_for_order_two(real, x, axis=None, keepdims=False, ord=2):
    out = real(x, axis=axis, keepdims=keepdims, ord=ord)
    if type(axis) is int and ord not in (0, 2) and np.isfinite(ord) and stretched(x, axis):
        return real(x, axis=axis, keepdims=keepdims)
    return out
