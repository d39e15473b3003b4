import numpy as np

from ..catalogue import fault, freedom


def _in_single_precision(real, x, **options):
    if x.dtype != "float64" or options.get("dtype") is not None:
        return real(x, **options)
    return np.asarray(real(x.astype("float32"), **options), "float64")


for _name in ("cumulative_prod", "cumulative_sum", "max", "mean", "prod", "std", "sum", "var"):
    fault(_name, "values")(_in_single_precision)


@fault("sum", "values")
def drops_the_tail_of_a_long_array(real, x, **options):
    return real(x[:1024] if x.ndim == 1 else x, **options)


@fault("sum", "dtype")
def no_wider_accumulator(real, x, dtype=None, **options):
    return real(x, dtype=dtype or x.dtype, **options)


@fault("sum", "dtype")
def still_widens_single_precision(real, x, **options):
    return real(x.astype("float64") if x.dtype == "float32" else x, **options)


@fault("sum", "cast-first")
def casts_afterward(real, x, dtype=None, **options):
    return (
        real(x, **options).astype(dtype) if dtype and x.dtype.kind == "f" else real(x, dtype=dtype, **options)
    )


@fault("sum", "as-successive-operations")
def compensation_turns_infinity_to_nan(real, x, **options):
    out = real(x, **options)
    return out + (out - out)


@fault("prod", "dtype-keyword")
def ignores_dtype(real, x, dtype=None, **options):
    return real(x, **options)


@fault("prod", "empty")
def empty_product_is_zero(real, x, **options):
    return real(x, **options) * bool(x.size)


@fault("cumulative_prod", "values")
def starts_from_zero(real, x, axis=None, include_initial=False, **options):
    out = real(x, axis=axis, include_initial=include_initial, **options)
    np.moveaxis(out, axis or 0, 0)[:include_initial] = 0
    return out


@fault("cumulative_sum", "axis-required")
def flattens(real, x, axis=None, **options):
    return real(x.reshape(-1) if axis is None else x, axis=axis, **options)


@fault("min", "nan")
def skips_nan(real, x, **options):
    return np.fmin.reduce(x, **{"axis": None} | options)


@fault("max", "values")
def starts_from_nothing_below_zero(real, x, **options):
    return real(x, initial=0, **options)


@fault("mean", "values")
def conjugates(real, x, **options):
    return real(x.conj(), **options)


@fault("mean", "imaginary-part-nan")
def skips_an_imaginary_nan(real, x, **options):
    return real(np.where(np.isnan(x.imag), x.real, x), **options)


@fault("mean", "infinite-input")
def clips_infinities(real, x, **options):
    return real(np.where(np.isinf(x), 1, x), **options)


@fault("mean", "integer-input")
def truncates_for_integers(real, x, **options):
    return real(x, **options).astype(x.dtype)


@fault("std", "values")
def ignores_the_correction(real, x, correction=0.0, **options):
    return real(x, **options)


@fault("var", "no-degrees-of-freedom")
def divides_by_zero(real, x, **options):
    return np.var(x, **options)


def _one_pass(x, axis=None, correction=0.0, keepdims=False):
    x = x if x.dtype.kind == "f" else x.astype(float)
    count = np.ones_like(x).sum(axis, keepdims=keepdims)
    squares = (x * x).sum(axis, keepdims=keepdims) - x.sum(axis, keepdims=keepdims) ** 2 / count
    return np.where(count > correction, squares / (count - correction), np.nan)


@fault("var", "accuracy")
def cancels_on_offset_data(real, x, **options):
    return _one_pass(x, **options)


@freedom("var")
def one_pass(real, x, **options):
    return _one_pass(x, **options)


@freedom("sum")
def adds_backward_one_by_one(real, x, axis=None, dtype=None, keepdims=False):
    out = real(x, axis=axis, dtype=dtype, keepdims=keepdims)
    return (
        x.reshape(-1)[::-1].cumsum(dtype=out.dtype)[-1].reshape(out.shape) if out.size == 1 <= x.size else out
    )


@freedom("prod")
def multiplies_backward(real, x, **options):
    return real(np.flip(x, options.get("axis")), **options)


@freedom("cumulative_sum")
def refuses_0d(real, x, **options):
    return real(x[:], **options)


@freedom("max")
def empty_gives_a_sentinel_and_zero_either_sign(real, x, **options):
    out = real(x, initial=-np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min, **options)
    return np.where(out == 0, -out, out)


@freedom("mean")
def refuses_integers_and_spreads_nan(real, x, **options):
    if x.dtype.kind not in "fc":
        raise TypeError("only floating dtypes")
    return np.mean(x, **options)


def computes_before_it_casts(real, x, dtype=None, **options):
    out = real(x, **options)
    return out if dtype is None else out.astype(dtype)


def refuses_integers(real, x, **options):
    assert x.dtype.kind == "f"
    return real(x, **options)


def flattens_without_an_axis(real, x, **options):
    return flattens(real, x, **options)


for _name in ("cumulative_prod", "cumulative_sum", "prod", "sum"):
    freedom(_name)(computes_before_it_casts)
for _name in ("std", "var"):
    freedom(_name)(refuses_integers)
for _name in ("cumulative_prod", "cumulative_sum"):
    freedom(_name)(flattens_without_an_axis)
freedom("mean", version="2023.12")(refuses_integers)


@freedom("sum")
def accumulates_in_double_precision(real, x, dtype=None, **options):
    if x.dtype != "float32" or dtype is not None:
        return real(x, dtype=dtype, **options)
    return real(x, dtype="float64", **options).astype(x.dtype)


@freedom("std")
def scales_by_the_largest_element(real, x, **options):
    scale = abs(x[np.isfinite(x)]).max(initial=1) if x.dtype.kind == "f" else 1
    return real(x / scale, **options) * scale


@freedom("min")
def refuses_complex_and_prefers_negative_zero(real, x, **options):
    assert x.dtype.kind in "iuf"
    out = real(x, **options)
    return np.where(out == 0, -abs(out), out)


@freedom("mean", version="2024.12")
def gives_a_real_nan_for_any_nan(real, x, **options):
    out = real(x, **options)
    return np.where(out != out, np.nan, out)


@fault("sum", "values")
def adds_bytes_in_sixteen_bits(real, x, **options):
    out = real(x, **options)
    return out.astype("int16").astype(out.dtype) if x.dtype == "int8" else out


@fault("max", "nan")
def loses_a_leading_nan(real, x, **options):
    return real(x[1:] if x.ndim == 1 and x.size > 1 and x[0] != x[0] else x, **options)


@fault("sum", "values")
def three_axes_must_be_adjacent(real, x, axis=None, **options):
    if isinstance(axis, tuple) and len(axis) == 3 < x.ndim:
        x = x.swapaxes(0, 1).reshape(x.shape)
    return real(x, axis=axis, **options)


@fault("cumulative_sum", "nan")
def steps_over_a_nan(real, x, **options):
    return real(np.where(x != x, 0, x).astype(x.dtype), **options)


@fault("cumulative_prod", "as-successive-operations")
def stays_zero_once_it_is(real, x, **options):
    out = real(x, **options)
    return np.where(out != out, 0, out).astype(out.dtype) if np.isinf(x).any() else out
