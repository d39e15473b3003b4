"""The calls that CuPy makes of cuSOLVER, played by NumPy. Arguments come in cuSOLVER's order."""

import ctypes
from collections.abc import Callable

import numpy as np

from . import lapack
from .handles import CUDA_DTYPES, PLAIN, in_each_dtype, in_stream, play, pointers
from .runtime import DeviceArray, matrix, view

_NOT_SUPPORTED = 9
_VERSION = 11, 7, 5
_UPPER = 1  # cublasFillMode_t
_ALL, _SOME, _OVERWRITE = b"ASO"  # which singular vectors are wanted, and where


def install() -> None:
    routines: dict[str, Callable[..., None]] = {
        "Xsyevd": _syevd,
        "Xgeev": _geev,
        **in_each_dtype(_getrf, "getrf"),
        **in_each_dtype(_getrs, "getrs"),
        **in_each_dtype(_potrf, "potrf"),
        **in_each_dtype(_potrf_batched, "potrfBatched"),
        **in_each_dtype(_geqrf, "geqrf"),
        **in_each_dtype(_orgqr, "orgqr", "ungqr"),
        **in_each_dtype(_gesvd, "gesvd"),
        **in_each_dtype(_gesvdj_batched, "gesvdjBatched"),
        **in_each_dtype(_syevj_batched, "syevjBatched", "heevjBatched"),
    }
    queued = {name: in_stream("cuSOLVER", routine) for name, routine in routines.items()}
    play("cycusolverDn", "cusolverDn", queued, _NOT_SUPPORTED)
    play("cycusolver", "cusolver", {"GetProperty": _get_property}, _NOT_SUPPORTED)


def _get_property(part: int, out: int) -> None:
    ctypes.c_int.from_address(out).value = _VERSION[part]


def _report(info: int, *statuses: int) -> None:
    view(info, "intc", [len(statuses)])[...] = statuses


def _stack(address: int, dtype: str, count: int, rows: int, columns: int, leading: int) -> DeviceArray:
    return view(address, dtype, (count, rows, columns), (leading * columns, 1, leading))


def _real(dtype: str) -> str:
    return str(np.finfo(dtype).dtype)


def _getrf(dtype: str, m: int, n: int, a: int, lda: int, _work: int, pivots: int, info: int) -> None:
    _report(info, lapack.getrf(matrix(a, dtype, m, n, lda), view(pivots, "intc", [min(m, n)])))


def _getrs(dtype: str, *arguments: int) -> None:
    op, n, columns, a, lda, pivots, b, ldb, info = arguments
    lu, sides = matrix(a, dtype, n, n, lda), matrix(b, dtype, n, columns, ldb)
    lapack.getrs(lu, view(pivots, "intc", [n]), sides, op != PLAIN)
    _report(info, 0)


def _potrf(dtype: str, fill: int, n: int, a: int, lda: int, _work: int, _size: int, info: int) -> None:
    _report(info, lapack.potrf(matrix(a, dtype, n, n, lda), fill == _UPPER))


def _potrf_batched(dtype: str, fill: int, n: int, all_a: int, lda: int, infos: int, count: int) -> None:
    _report(
        infos, *(lapack.potrf(matrix(a, dtype, n, n, lda), fill == _UPPER) for a in pointers(all_a, count))
    )


def _geqrf(dtype: str, m: int, n: int, a: int, lda: int, tau: int, _work: int, _size: int, info: int) -> None:
    lapack.geqrf(matrix(a, dtype, m, n, lda), view(tau, dtype, [min(m, n)]))
    _report(info, 0)


def _orgqr(dtype: str, *arguments: int) -> None:
    m, n, k, a, lda, tau, _work, _size, info = arguments
    lapack.orgqr(matrix(a, dtype, m, n, lda), view(tau, dtype, [k]))
    _report(info, 0)


def _gesvd(dtype: str, *arguments: int) -> None:
    """cuSOLVER takes only matrices with no more columns than rows."""
    job_u, job_vt, m, n, a, lda, s, u, ldu, vt, ldvt, *_, info = arguments
    left, values, right = lapack.svd(matrix(a, dtype, m, n, lda), job_u == _ALL)
    view(s, _real(dtype), [n])[...] = values
    for job, (rows, columns), vectors, address, leading in (
        (job_u, left.shape, left, u, ldu),
        (job_vt, right.shape, right, vt, ldvt),
    ):
        if job == _OVERWRITE:
            matrix(a, dtype, rows, columns, lda)[...] = vectors
        elif job in (_ALL, _SOME):
            matrix(address, dtype, rows, columns, leading)[...] = vectors
    _report(info, 0)


def _gesvdj_batched(dtype: str, *arguments: int) -> None:
    wants_vectors, m, n, a, lda, s, u, ldu, v, ldv, _work, _size, infos, _, count = arguments
    left, values, right = lapack.svd(_stack(a, dtype, count, m, n, lda), is_full=True)
    view(s, _real(dtype), (count, min(m, n)))[...] = values
    if wants_vectors:
        _stack(u, dtype, count, m, m, ldu)[...] = left
        _stack(v, dtype, count, n, n, ldv)[...] = right.swapaxes(1, 2).conj()
    _report(infos, *[0] * count)


def _syevd(*arguments: int) -> None:
    _, wants_vectors, fill, n, kind, a, lda, kind_of_w, w, *_, info = arguments
    values = view(w, CUDA_DTYPES[kind_of_w], [n])
    lapack.syev(matrix(a, CUDA_DTYPES[kind], n, n, lda), values, fill == _UPPER, bool(wants_vectors))
    _report(info, 0)


def _syevj_batched(dtype: str, *arguments: int) -> None:
    wants_vectors, fill, n, a, lda, w, _work, _size, infos, _, count = arguments
    values = view(w, _real(dtype), (count, n))
    lapack.syev(_stack(a, dtype, count, n, n, lda), values, fill == _UPPER, bool(wants_vectors))
    _report(infos, *[0] * count)


def _geev(*arguments: int) -> None:
    _, _wants_left, wants_right, n, kind, a, lda, kind_of_w, w = arguments[:9]
    kind_of_right, right, ldvr, *_, info = arguments[12:]
    vectors = matrix(right, CUDA_DTYPES[kind_of_right], n, n, ldvr) if wants_right else None
    lapack.geev(matrix(a, CUDA_DTYPES[kind], n, n, lda), view(w, CUDA_DTYPES[kind_of_w], [n]), vectors)
    _report(info, 0)
