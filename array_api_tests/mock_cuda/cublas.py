"""The calls that CuPy makes of cuBLAS, played by NumPy. Arguments come in cuBLAS's order."""

import ctypes
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from . import lapack
from .handles import ADJOINT, CUDA_DTYPES, PLAIN, enqueue, in_each_dtype, in_stream, play, pointers
from .runtime import Array, matrix, view
from .tables import Routine

_NAME = "cuBLAS"
_NOT_SUPPORTED = 15
_VERSION = 120901


def install() -> None:
    batched = in_each_dtype(_getrf_batched, "getrfBatched") | in_each_dtype(_getri_batched, "getriBatched")
    routines: dict[str, Routine] = {
        "GetVersion": _get_version,
        "GemmEx": _gemm_ex,
        "SgemmEx": _gemm_ex,
        "GemmStridedBatchedEx": _gemm_strided_batched_ex,
        **in_each_dtype(_gemm, "gemm"),
        **in_each_dtype(_gemm_batched, "gemmBatched"),
        **in_each_dtype(_gemm_strided_batched, "gemmStridedBatched"),
        **in_each_dtype(_getrs_batched, "getrsBatched"),
        **{name: in_stream(_NAME, routine) for name, routine in batched.items()},
    }
    play("cycublas", "cublas", routines, _NOT_SUPPORTED)


def _get_version(handle: int, out: int) -> None:
    ctypes.c_int.from_address(out).value = _VERSION


@dataclass(frozen=True)
class _Product:
    """The first arguments of every gemm. CuPy's products all have alpha 1 and beta 0."""

    handle: int
    op_a: int
    op_b: int
    m: int
    n: int
    k: int
    alpha: int

    def enqueue(
        self, dtype: str, leading: tuple[int, int, int], addresses: Callable[[], Iterable[Iterable[int]]]
    ) -> None:
        """`addresses` gives those of a, b and c for each product, once device memory can be read."""
        lda, ldb, ldc = leading

        def multiply() -> None:
            for a, b, c in addresses():
                left = _operand(a, dtype, self.op_a, self.m, self.k, lda)
                right = _operand(b, dtype, self.op_b, self.k, self.n, ldb)
                matrix(c, dtype, self.m, self.n, ldc)[...] = left @ right

        enqueue(self.handle, _NAME, multiply)


def _operand(address: int, dtype: str, operation: int, rows: int, columns: int, leading: int) -> Array:
    if operation == PLAIN:
        return matrix(address, dtype, rows, columns, leading)
    transposed = matrix(address, dtype, columns, rows, leading).T
    return transposed.conj() if operation == ADJOINT else transposed


def _gemm(dtype: str, *arguments: int) -> None:
    a, lda, b, ldb, _beta, c, ldc = arguments[7:]
    _Product(*arguments[:7]).enqueue(dtype, (lda, ldb, ldc), lambda: [(a, b, c)])


def _gemm_ex(*arguments: int) -> None:
    a, kind, lda, b, _, ldb, beta, c, _, ldc = arguments[7:17]
    _gemm(CUDA_DTYPES[kind], *arguments[:7], a, lda, b, ldb, beta, c, ldc)


def _gemm_batched(dtype: str, *arguments: int) -> None:
    a, lda, b, ldb, _beta, c, ldc, count = arguments[7:]
    _Product(*arguments[:7]).enqueue(
        dtype, (lda, ldb, ldc), lambda: zip(*(pointers(each, count) for each in (a, b, c)), strict=True)
    )


def _gemm_strided_batched_ex(*arguments: int) -> None:
    a, kind, lda, step_a, b, _, ldb, step_b, beta, c, _, ldc, step_c, count = arguments[7:21]
    untyped = a, lda, step_a, b, ldb, step_b, beta, c, ldc, step_c, count
    _gemm_strided_batched(CUDA_DTYPES[kind], *arguments[:7], *untyped)


def _gemm_strided_batched(dtype: str, *arguments: int) -> None:
    a, lda, step_a, b, ldb, step_b, _beta, c, ldc, step_c, count = arguments[7:]
    offsets = np.outer(range(count), [step_a, step_b, step_c]) * np.dtype(dtype).itemsize
    _Product(*arguments[:7]).enqueue(dtype, (lda, ldb, ldc), lambda: offsets + np.array([a, b, c]))


def _getrf_batched(dtype: str, n: int, all_a: int, lda: int, pivots: int, infos: int, count: int) -> None:
    for number, a in enumerate(pointers(all_a, count)):
        info = lapack.getrf(matrix(a, dtype, n, n, lda), view(pivots, "intc", (count, n))[number])
        view(infos, "intc", [count])[number] = info


def _getri_batched(
    dtype: str, n: int, all_a: int, lda: int, pivots: int, all_c: int, ldc: int, infos: int, count: int
) -> None:
    for c in pointers(all_c, count):
        matrix(c, dtype, n, n, ldc)[...] = np.eye(n)
    _solve_each(dtype, PLAIN, n, n, all_a, lda, pivots, all_c, ldc, count)
    view(infos, "intc", [count])[...] = 0


def _getrs_batched(dtype: str, handle: int, *arguments: int) -> None:
    op, n, columns, a, lda, pivots, b, ldb, info, count = arguments
    ctypes.c_int.from_address(info).value = 0  # this one is in host memory
    enqueue(handle, _NAME, lambda: _solve_each(dtype, op, n, columns, a, lda, pivots, b, ldb, count))


def _solve_each(
    dtype: str,
    op: int,
    n: int,
    columns: int,
    all_a: int,
    lda: int,
    pivots: int,
    all_b: int,
    ldb: int,
    count: int,
) -> None:
    systems = zip(
        pointers(all_a, count), view(pivots, "intc", (count, n)), pointers(all_b, count), strict=True
    )
    for a, own_pivots, b in systems:
        lapack.getrs(matrix(a, dtype, n, n, lda), own_pivots, matrix(b, dtype, n, columns, ldb), op != PLAIN)
