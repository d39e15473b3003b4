import numpy as np

from ..catalogue import fault, freedom
from .linear_algebra import in_single_precision

for _name in (
    "cholesky", "cross", "det", "eig", "eigh", "eigvals", "eigvalsh", "inv", "matrix_norm", "matrix_power",
    "outer", "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "trace", "vector_norm",
):  # fmt: skip
    fault(f"linalg.{_name}", "values")(in_single_precision)


def _phases(like, count):
    """Signs or, for a complex array, other numbers of magnitude 1."""
    return np.resize([-1, 0.6 + 0.8j, 1j] if like.dtype.kind == "c" else [-1, 1], count).astype(like.dtype)


@fault("linalg.cholesky", "values")
def upper_is_only_transposed(real, x, upper=False):
    return real(x).mT if upper else real(x)


@fault("linalg.cholesky", "values")
def leaves_the_other_triangle(real, x, upper=False):
    return real(x, upper=upper) + (np.tril(x, -1) if upper else np.triu(x, 1))


@fault("linalg.cholesky", "inputs-unaltered")
def factorises_in_place(real, x, upper=False):
    out = real(x, upper=upper)
    if x.flags.writeable:
        x[...] = out
    return out


@fault("linalg.cholesky", "positive-diagonal")
def negates_the_factor(real, x, upper=False):
    return -real(x, upper=upper)


@fault("linalg.cross", "values")
def unsigned_operands_are_swapped(real, x1, x2, axis=-1):
    return real(*((x2, x1) if x1.dtype == x2.dtype == "uint16" else (x1, x2)), axis=axis)


@fault("linalg.cross", "broadcasting")
def needs_equal_shapes(real, x1, x2, axis=-1):
    return real(x1, x2.reshape(x1.shape), axis=axis)


@fault("linalg.det", "values")
def determinant_without_pivoting(real, x):
    return real(x) * (np.diagonal(x, 0, -2, -1)[..., :1] != 0).all(-1)


@fault("linalg.det", "empty-matrices")
def empty_product_is_zero(real, x):
    return real(x) * (x.shape[-1] > 0)


@fault("linalg.diagonal", "values")
@fault("linalg.trace", "values")
def offset_has_the_wrong_sign(real, x, offset=0, **options):
    return real(x, offset=-offset, **options)


@fault("linalg.eig", "dtype")
def real_eigenvalues_stay_real(real, x):
    return np.linalg.eig(x)


@fault("linalg.eig", "values")
@fault("linalg.eigh", "values")
def eigenvectors_are_rows(real, x):
    return real(x)._replace(eigenvectors=real(x).eigenvectors.mT)


@fault("linalg.eig", "orthogonal")
def eigenvectors_are_not_normalised(real, x):
    return real(x)._replace(eigenvectors=2 * real(x).eigenvectors)


@fault("linalg.eigvals", "values")
def conjugates_the_eigenvalues(real, x):
    return real(x).conj()


@fault("linalg.eigvalsh", "values")
def a_tie_becomes_the_next_eigenvalue(real, x):
    out = real(x)
    return np.where(np.isclose(out, np.roll(out, 1, -1)), np.roll(out, -1, -1), out)


@fault("linalg.inv", "values")
def inverts_only_the_first_of_a_stack(real, x):
    return real(np.broadcast_to(x[:1], x.shape) if x.ndim > 2 else x)


@fault("linalg.inv", "stacks")
def takes_only_one_matrix(real, x):
    return real(x.reshape(x.shape[-2:]))


@fault("linalg.inv", "empty-stack")
def cannot_reshape_an_empty_stack(real, x):
    return real(x).reshape(*x.shape[:-1], -1) if x.shape[-1] else real(x)


@fault("linalg.matrix_norm", "values")
def rows_for_columns(real, x, **options):
    return real(x.mT, **options)


@fault("linalg.matrix_norm", "shape")
@fault("linalg.vector_norm", "shape")
def ignores_keepdims(real, x, keepdims=False, **options):
    return real(x, **options)


@fault("linalg.matrix_power", "rank-deficient")
def power_zero_goes_through_the_inverse(real, x, n):
    return real(x, n) if n else x @ np.linalg.pinv(x)


@fault("linalg.matrix_power", "values")
def negative_power_only_inverts(real, x, n):
    return real(x, max(n, -1))


@fault("linalg.matrix_rank", "rtol")
def tolerance_is_absolute(real, x, rtol=None):
    return np.linalg.matrix_rank(x, tol=rtol)


@fault("linalg.matrix_rank", "default-rtol")
@fault("linalg.pinv", "default-rtol")
def default_uses_the_shorter_side(real, x, rtol=None):
    return real(x, rtol=min(x.shape[-2:]) * np.finfo(x.dtype).eps if rtol is None else rtol)


@fault("linalg.pinv", "rtol")
def zero_tolerance_means_the_default(real, x, rtol=None):
    return real(x, rtol=rtol if np.any(rtol) else None)


@fault("linalg.pinv", "rtol-array")
def one_tolerance_for_the_stack(real, x, rtol=None):
    return real(x, rtol=None if rtol is None else np.max(rtol))


@fault("linalg.outer", "values")
def conjugates_the_second_vector(real, x1, x2):
    return real(x1, x2.conj())


@fault("linalg.qr", "shape")
def ignores_mode(real, x, mode="reduced"):
    return real(x)


@fault("linalg.qr", "fields")
@fault("linalg.svd", "fields")
def plain_tuple(real, x, **options):
    return tuple(real(x, **options))


@fault("linalg.qr", "real-diagonal")
def complex_diagonal(real, x, mode="reduced"):
    q, r = out = real(x, mode=mode)
    phases = _phases(x, q.shape[-1])
    return type(out)(q * phases.conj(), r * phases[:, None])


@fault("linalg.slogdet", "no-overflow")
def logarithm_of_the_determinant(real, x):
    return real(x)._replace(logabsdet=np.log(abs(np.linalg.det(x))))


@fault("linalg.slogdet", "zero-real")
def zero_has_a_sign(real, x):
    return real(x)._replace(sign=real(x).sign + (real(x).sign == 0))


@fault("linalg.solve", "values")
def solves_the_transposed_system(real, x1, x2):
    return real(x1.mT, x2)


@fault("linalg.solve", "broadcasting")
def reads_a_stack_of_vectors(real, x1, x2):
    return real(x1, x2[..., None])[..., 0] if x2.ndim == x1.ndim - 1 else real(x1, x2)


@fault("linalg.inv", "accuracy")
def squares_the_condition_number(real, x):
    return np.linalg.solve(x.conj().mT @ x, x.conj().mT)


@fault("linalg.svd", "values")
def vh_lacks_its_conjugate(real, x, **options):
    return real(x, **options)._replace(Vh=real(x, **options).Vh.conj())


@fault("linalg.svdvals", "values")
def ascending(real, x):
    return real(x)[..., ::-1]


@fault("linalg.trace", "dtype-keyword")
def ignores_dtype(real, x, offset=0, dtype=None):
    return real(x, offset=offset)


@fault("linalg.trace", "casts-first")
def casts_after_the_sum(real, x, offset=0, dtype=None):
    return real(x, offset=offset, dtype=x.dtype).astype(real(x, offset=offset, dtype=dtype).dtype)


@fault("linalg.trace", "as-addition")
def multiplies_by_a_mask(real, x, offset=0, dtype=None):
    masked = x * np.eye(*x.shape[-2:], offset, dtype=bool)
    return masked.sum((-2, -1), dtype=dtype)


@fault("linalg.vector_norm", "values")
def two_axes_make_a_matrix(real, x, axis=None, **options):
    two = isinstance(axis, tuple) and len(axis) == 2
    return (np.linalg.norm if two else real)(x, axis=axis, **options)


@freedom("linalg.qr")
def other_signs_and_no_wide_matrices(real, x, mode="reduced"):
    if x.shape[-2] < x.shape[-1] or (x.size and np.any(np.linalg.matrix_rank(x) < x.shape[-1])):
        raise ValueError("the columns are not independent")
    q, r = out = real(x, mode=mode)
    signs = _phases(x.real, q.shape[-1])
    return type(out)(q * signs, r * signs[:, None])


@freedom("linalg.svd")
def other_phases(real, x, **options):
    u, s, vh = out = real(x, **options)
    return type(out)(u * _phases(x, u.shape[-1]), s, vh * _phases(x, vh.shape[-2]).conj()[:, None])


@freedom("linalg.eig")
@freedom("linalg.eigh")
def another_order_and_other_phases(real, x):
    values, vectors = out = real(x)
    return type(out)(np.roll(values, 1, -1), np.roll(vectors, 1, -1) * _phases(vectors, x.shape[-1]))


@freedom("linalg.eigvals")
@freedom("linalg.eigvalsh")
def another_order(real, x):
    return np.roll(real(x), 1, -1)


@freedom("linalg.cholesky")
@freedom("linalg.eigh")
@freedom("linalg.eigvalsh")
def insists_on_exact_symmetry(real, x, **options):
    if np.any(x != x.conj().mT):
        raise ValueError("not Hermitian")
    return real(x, **options)


@freedom("linalg.cholesky")
def a_negative_diagonal(real, x, upper=False):
    return -real(x, upper=upper)


@freedom("linalg.svdvals")
def through_the_gram_matrix(real, x):
    gram = x.conj().mT @ x if x.shape[-2] >= x.shape[-1] else x @ x.conj().mT
    return np.sqrt(np.linalg.eigvalsh(gram).clip(0))[..., ::-1]


@freedom("linalg.slogdet")
def zero_is_only_approached(real, x):
    return real(x)._replace(logabsdet=np.nan_to_num(real(x).logabsdet, neginf=-80))


@freedom("linalg.matrix_rank", version="2021.12")
def a_floating_rank(real, x, rtol=None):
    return np.asarray(real(x, rtol=rtol), x.dtype)


@freedom("linalg.cross")
def refuses_an_axis_from_the_front(real, x1, x2, axis=-1):
    if not -min(x1.ndim, x2.ndim) <= axis < 0:
        raise ValueError("unspecified")
    return real(x1, x2, axis=axis)


@fault("linalg.cross", "no-broadcast")
def stretches_the_vectors(real, x1, x2, axis=-1):
    return real(*np.broadcast_arrays(x1, x2), axis=axis)


@freedom("linalg.slogdet")
def overflows_with_the_determinant(real, x):
    out = real(x)
    return out._replace(logabsdet=np.where(out.logabsdet > 700, np.inf, out.logabsdet))


@freedom("linalg.solve")
def multiplies_by_the_inverse(real, x1, x2):
    return np.linalg.inv(x1.astype(np.result_type(x1, x2))) @ x2


@freedom("linalg.trace")
def casts_only_the_sum(real, x, offset=0, dtype=None):
    return casts_after_the_sum(real, x, offset, dtype)


@fault("linalg.matrix_rank", "default-rtol")
def one_threshold_for_the_whole_stack(real, x, rtol=None):
    if rtol is not None or not x.size:
        return real(x, rtol=rtol)
    values = np.linalg.svd(x, compute_uv=False)
    return (values > values.max() * np.finfo(x.dtype).eps * max(x.shape[-2:])).sum(-1)


@fault("linalg.inv", "values")
def drops_small_singular_values(real, x):
    return np.linalg.pinv(x, 1e-9) if x.dtype == "float64" and x.size else real(x)


@fault("linalg.vector_norm", "values")
def negative_orders_skip_zeros(real, x, **options):
    return real(np.where(x == 0, np.inf, x) if options.get("ord", 2) < 0 else x, **options)


@fault("linalg.inv", "values")
def symmetric_is_taken_for_hermitian(real, x):
    if x.shape[-1] > 1 and (x == x.swapaxes(-1, -2)).all():
        x = np.tril(x) + np.triu(x, 1).conj()
    return real(x)


@fault("linalg.vector_norm", "non-finite")
def skips_nan(real, x, **options):
    return real(np.where(x != x, 0, x).astype(x.dtype), **options)
