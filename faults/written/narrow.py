"""Faults that only a narrow class of inputs shows, in element-wise functions, casts and creation."""

import numpy as np

from ..catalogue import fault


def _last_is_lost(out):
    out = np.array(out, order="C")
    out.flat[-1] = 77
    return out


@fault("square", "dtype")
def widens_one_dtype_at_rank_zero(real, x):
    return real(x).astype("int64") if x.ndim == 0 and x.dtype == "int8" else real(x)


@fault("bitwise_invert", "values")
def reads_one_dtype_in_memory_order(real, x):
    return real(x.ravel("K").reshape(x.shape) if x.dtype == "uint16" else x)


@fault("negative", "values")
def tail_of_one_dtype_past_4096(real, x):
    return _last_is_lost(real(x)) if x.dtype == "int8" and x.size > 4096 else real(x)


@fault("exp", "values")
def whole_blocks_only(real, x):
    return _last_is_lost(real(x)) if x.size > 64 and x.size % 64 == 0 else real(x)


@fault("subtract", "scalars")
def long_array_with_a_scalar(real, x1, x2):
    return real(x2, x1) if np.size(x1) > 256 and isinstance(x2, float) else real(x1, x2)


@fault("reciprocal", "values")
def band_of_magnitudes(real, x):
    return np.where((abs(x) > 1e100) & (abs(x) < 1e150), 0, real(x)) if x.dtype == "float64" else real(x)


@fault("bitwise_right_shift", "values")
def one_count(real, x1, x2):
    return real(x1, np.where(x2 == 47, x2 + 1, x2) if np.ndim(x2) else x2)


@fault("__mul__", "scalars-special-cases")
def short_cut_for_zero(real, x1, x2):
    return np.zeros_like(x1) if type(x2) is int and x2 == 0 else real(x1, x2)


@fault("__add__", "scalars-special-cases")
def scalar_is_rebuilt_from_its_parts(real, x1, x2):
    return real(x1, x2.real + 1j * x2.imag if type(x2) is complex else x2)


@fault("__eq__", "either-nan")
def short_cut_for_one_object(real, x1, x2):
    return np.ones(x1.shape, bool) if x1 is x2 else real(x1, x2)


@fault("__lt__", "scalars")
def scalar_stays_double(real, x1, x2):
    return real(x1.astype("float64") if isinstance(x2, float) else x1, x2)


@fault("clip", "scalars")
def zero_is_no_bound(real, x, min=None, max=None):
    return real(x, min, None if np.isscalar(max) and max == 0 else max)


@fault("astype", "values")
def top_half_of_uint64(real, x, dtype, **keywords):
    return real(x.clip(None, 2.0**63) if x.dtype == "float64" and dtype == "uint64" else x, dtype, **keywords)


@fault("__bool__", "values")
def low_word_only(real, x):
    return real(x.astype("int32") if x.dtype == "int64" and x > 0 else x)


@fault("arange", "shape")
def zero_is_no_stop(real, start, stop=None, step=1, dtype=None):
    return real(start, None if stop == 0.0 and isinstance(stop, float) else stop, step, dtype)


@fault("asarray", "values")
def lists_and_tuples_only(real, obj, **keywords):
    return real([0] * len(obj) if isinstance(obj, range) else obj, **keywords)


@fault("asarray", "from-buffer")
def contiguous_buffers_only(real, obj, **keywords):
    if isinstance(obj, memoryview) and not obj.contiguous:
        raise BufferError("not contiguous")
    return real(obj, **keywords)


@fault("tanh", "values")
def overflows_on_the_way(real, x):
    grown = np.exp(2 * x)
    return np.where(np.isfinite(x) & (x.real > 40), (grown - 1) / (grown + 1), real(x))
