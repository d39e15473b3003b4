"""The standard's names that CuPy has, and the others that array-api-compat uses, with their parameters."""

# NumPy's own objects.
SHARED = """
    bool bool_ int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128
    e inf nan newaxis pi broadcast_shapes finfo iinfo isdtype dtype intp issubdtype linalg.LinAlgError
    number integer signedinteger unsignedinteger floating complexfloating
"""
# They have no signature to read.
UFUNCS = """
    abs acos acosh add asin asinh atan atan2 atanh bitwise_and bitwise_invert bitwise_left_shift bitwise_or
    bitwise_right_shift bitwise_xor ceil conj copysign cos cosh divide equal exp expm1 floor floor_divide
    greater greater_equal hypot isfinite isinf isnan less less_equal log log10 log1p log2 logaddexp
    logical_and logical_not logical_or logical_xor maximum minimum multiply negative nextafter not_equal
    positive pow reciprocal remainder sign signbit sin sinh sqrt square subtract tan tanh trunc
    arccos arccosh arcsin arcsinh arctan arctan2 arctanh invert left_shift right_shift power
"""
_LIKE = "dtype=None, order='K', subok=None, shape=None"
# Compiled, so only their docstrings give the parameters.
UNREADABLE = {"empty_like", "from_dlpack"}
FUNCTIONS = {
    "all any max min": "a, axis=None, out=None, keepdims=False",
    "argmax argmin mean prod sum": "a, axis=None, dtype=None, out=None, keepdims=False",
    "std var": "a, axis=None, dtype=None, out=None, ddof=0, keepdims=False",
    "count_nonzero flip squeeze": "a, axis=None",
    "cumsum cumprod": "a, axis=None, dtype=None, out=None",
    "cumulative_sum cumulative_prod": "x, /, *, axis=None, dtype=None, out=None, include_initial=False",
    "argsort sort": "a, axis=-1, kind=None, *, descending=False",
    "arange": "start, stop=None, step=1, dtype=None",
    "array": "obj, dtype=None, copy=True, order='K', subok=False, ndmin=0, *, blocking=False",
    "asarray": "a, dtype=None, order=None, *, copy=None, blocking=False",
    "astype": "x, dtype, /, *, copy=True",
    "from_dlpack": "array, *, device=None, copy=None",
    "empty ones zeros": "shape, dtype=float, order='C'",
    "ones_like zeros_like": f"a, {_LIKE}",
    "empty_like": f"prototype, {_LIKE}",
    "full": "shape, fill_value, dtype=None, order='C'",
    "full_like": f"a, fill_value, {_LIKE}",
    "eye": "N, M=None, k=0, dtype=float, order='C'",
    "linspace": "start, stop, num=50, endpoint=True, retstep=False, dtype=None, axis=0",
    "meshgrid": "*xi, **kwargs",
    "tril triu": "m, k=0",
    "broadcast_arrays": "*args",
    "broadcast_to": "array, shape",
    "can_cast": "from_, to, casting='safe'",
    "result_type": "*arrays_and_dtypes",
    "clip": "a, a_min, a_max, out=None",
    "imag real": "val",
    "round": "a, decimals=0, out=None",
    "concat concatenate stack": "tup, axis=0, out=None, *, dtype=None, casting='same_kind'",
    "diff": "a, n=1, axis=-1, prepend=None, append=None",
    "expand_dims": "a, axis",
    "matrix_transpose": "x, /",
    "moveaxis": "a, source, destination",
    "permute_dims transpose": "a, axes=None",
    "repeat": "a, repeats, axis=None",
    "reshape": "a, /, shape=None, order='C', *, newshape=None, copy=None",
    "roll": "a, shift, axis=None",
    "swapaxes": "a, axis1, axis2",
    "tile": "A, reps",
    "isin": "element, test_elements, assume_unique=False, invert=False",
    "searchsorted": "a, v, side='left', sorter=None",
    "take": "a, indices, axis=None, out=None",
    "take_along_axis": "a, indices, axis",
    "unique": "ar, return_index=False, return_inverse=False, return_counts=False, axis=None, *, "
    "equal_nan=True",
    "unique_all unique_counts unique_inverse unique_values": "x",
    "where": "condition, x=None, y=None",
    "cross": "a, b, axisa=-1, axisb=-1, axisc=-1, axis=None",
    "diagonal": "a, offset=0, axis1=0, axis2=1",
    "outer": "a, b, out=None",
    "trace": "a, offset=0, axis1=0, axis2=1, dtype=None, out=None",
    "matmul linalg.matmul": "*args, axes=None, axis=None, keepdims=False, casting='same_kind', dtype=None, "
    "signature=None, order='K', out=None",
    "tensordot linalg.tensordot": "a, b, axes=2",
    "nonzero linalg.cholesky linalg.det linalg.eig linalg.eigvals linalg.inv linalg.matrix_transpose "
    "linalg.slogdet": "a",
    "linalg.cross": "x1, x2, /, *, axis=-1",
    "linalg.eigh linalg.eigvalsh": "a, UPLO='L'",
    "linalg.lstsq": "a, b, rcond=None",
    "linalg.matrix_power": "M, n",
    "linalg.matrix_rank": "M, tol=None",
    "linalg.norm": "x, ord=None, axis=None, keepdims=False",
    "linalg.pinv": "a, rcond=1e-15",
    "linalg.qr": "a, mode='reduced'",
    "linalg.solve": "a, b",
    "linalg.svd": "a, full_matrices=True, compute_uv=True",
    "fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft": "a, n=None, axis=-1, norm=None",
    "fft.fftn fft.ifftn fft.rfftn fft.irfftn": "a, s=None, axes=None, norm=None",
    "fft.fftfreq fft.rfftfreq": "n, d=1.0",
    "fft.fftshift fft.ifftshift": "x, axes=None",
}
