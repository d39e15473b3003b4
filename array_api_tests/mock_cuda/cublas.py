"""The calls that CuPy makes of cuBLAS, played by NumPy. Arguments come in cuBLAS's order."""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from . import lapack
from .handles import ADJOINT, CUDA_DTYPES, PLAIN, enqueue, in_each_dtype, in_stream, play, pointers
from .runtime import DeviceArray, matrix, view
from .tables import Routine

_NAME = "cuBLAS"
_NOT_SUPPORTED = 15
_VERSION = 120901
# Gives those of a, b and c for each product, once device memory can be read.
Addresses = Callable[[], Iterable[Iterable[int]]]


def install() -> None:
    batched = in_each_dtype(_getrf_batched, "getrfBatched") | in_each_dtype(_getri_batched, "getriBatched")
    routines: dict[str, Routine] = {
        "GetVersion": _get_version,
        "GemmEx": _gemm_ex,
        "SgemmEx": _gemm_ex,
        "GemmBatchedEx": _gemm_batched_ex,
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

    def enqueue(self, dtypes: Sequence[str], leading: Sequence[int], addresses: Addresses) -> None:
        """Each argument is for a, b and c."""

        def multiply() -> None:
            for a, b, c in addresses():
                left = _operand(a, dtypes[0], self.op_a, self.m, self.k, leading[0])
                right = _operand(b, dtypes[1], self.op_b, self.k, self.n, leading[1])
                out = matrix(c, dtypes[2], self.m, self.n, leading[2])
                out[...] = np.matmul(left, right, dtype=out.dtype)

        enqueue(self.handle, _NAME, multiply)


def _operand(address: int, dtype: str, operation: int, rows: int, columns: int, leading: int) -> DeviceArray:
    if operation == PLAIN:
        return matrix(address, dtype, rows, columns, leading)
    transposed = matrix(address, dtype, columns, rows, leading).T
    return transposed.conj() if operation == ADJOINT else transposed


def _dtypes(*kinds: int) -> list[str]:
    return [CUDA_DTYPES[kind] for kind in kinds]


def _listed(lists: Sequence[int], count: int) -> Addresses:
    return lambda: zip(*(pointers(each, count) for each in lists), strict=True)


def _strided(starts: Sequence[int], steps: Sequence[int], dtypes: Sequence[str], count: int) -> Addresses:
    sizes = [step * np.dtype(dtype).itemsize for step, dtype in zip(steps, dtypes, strict=True)]
    return lambda: np.outer(range(count), sizes) + starts


def _gemm(dtype: str, *arguments: int) -> None:
    a, lda, b, ldb, _beta, c, ldc = arguments[7:]
    _Product(*arguments[:7]).enqueue([dtype] * 3, (lda, ldb, ldc), lambda: [(a, b, c)])


def _gemm_ex(*arguments: int) -> None:
    a, kind_a, lda, b, kind_b, ldb, _beta, c, kind_c, ldc = arguments[7:17]
    dtypes = _dtypes(kind_a, kind_b, kind_c)
    _Product(*arguments[:7]).enqueue(dtypes, (lda, ldb, ldc), lambda: [(a, b, c)])


def _gemm_batched(dtype: str, *arguments: int) -> None:
    a, lda, b, ldb, _beta, c, ldc, count = arguments[7:]
    _Product(*arguments[:7]).enqueue([dtype] * 3, (lda, ldb, ldc), _listed((a, b, c), count))


def _gemm_batched_ex(*arguments: int) -> None:
    a, kind_a, lda, b, kind_b, ldb, _beta, c, kind_c, ldc, count = arguments[7:18]
    dtypes = _dtypes(kind_a, kind_b, kind_c)
    _Product(*arguments[:7]).enqueue(dtypes, (lda, ldb, ldc), _listed((a, b, c), count))


def _gemm_strided_batched(dtype: str, *arguments: int) -> None:
    a, lda, step_a, b, ldb, step_b, _beta, c, ldc, step_c, count = arguments[7:]
    addresses = _strided((a, b, c), (step_a, step_b, step_c), [dtype] * 3, count)
    _Product(*arguments[:7]).enqueue([dtype] * 3, (lda, ldb, ldc), addresses)


def _gemm_strided_batched_ex(*arguments: int) -> None:
    a, kind_a, lda, step_a, b, kind_b, ldb, step_b, _beta, c, kind_c, ldc, step_c, count = arguments[7:21]
    dtypes = _dtypes(kind_a, kind_b, kind_c)
    addresses = _strided((a, b, c), (step_a, step_b, step_c), dtypes, count)
    _Product(*arguments[:7]).enqueue(dtypes, (lda, ldb, ldc), addresses)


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
