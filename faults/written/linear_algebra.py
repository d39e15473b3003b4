import numpy as np

from ..catalogue import fault, freedom


def in_single_precision(real, *args, **options):
    """Double-precision arrays are narrowed for the call, and its results are widened again."""
    narrower = {"float64": "float32", "complex128": "complex64"}
    wider = {narrow: wide for wide, narrow in narrower.items()}
    if not any(getattr(x, "dtype", None) in list(narrower) for x in args):
        return real(*args, **options)

    def cast(x, table):
        return x.astype(table.get(x.dtype.name, x.dtype)) if hasattr(x, "dtype") else x

    out = real(*(cast(x, narrower) for x in args), **options)
    return type(out)(*(cast(x, wider) for x in out)) if isinstance(out, tuple) else cast(out, wider)


for _api in ("matmul", "tensordot", "vecdot"):
    fault(_api, "values")(in_single_precision)


@fault("matmul", "values")
@fault("tensordot", "values")
def conjugates_the_first_operand(real, x1, x2, **options):
    return real(np.asarray(x1.conj()), x2, **options)


@fault("matmul", "values")
def integer_products_through_floats(real, x1, x2):
    exact = real(x1, x2)
    return real(x1 * 1.0, x2 * 1.0).astype(exact.dtype) if exact.dtype == "int64" else exact


@fault("matmul", "values")
def drops_the_tail_of_a_long_sum(real, x1, x2):
    return real(x1[..., :1024], x2[:1024]) if x1.ndim and x1.shape[-1] > 1024 else real(x1, x2)


@fault("matmul", "accuracy")
def loses_a_quarter_of_the_digits(real, x1, x2):
    out = real(x1, x2)
    return out * (1 + 2.0**-38) if out.dtype == "float64" else out


@fault("matmul", "empty")
def an_empty_sum_is_garbage(real, x1, x2):
    return real(x1, x2) + (x1.shape[-1:] == (0,))


@fault("__matmul__", "dtype")
def one_pair_is_not_promoted(real, x1, x2):
    out = real(x1, x2)
    return out.astype(x1.dtype) if (x1.dtype, x2.dtype) == ("int16", "uint16") else out


@fault("__matmul__", "shape")
def a_vector_stays_a_column(real, x1, x2):
    return real(x1, x2[:, None] if x2.ndim == 1 < x1.ndim else x2)


@fault("__matmul__", "zero-dimensional")
def scales_by_a_0d_operand(real, x1, x2):
    return real(x1, x2) if x1.ndim and x2.ndim else x1 * x2


@fault("__rmatmul__", "values")
def is_not_reflected(real, x1, x2):
    return real(x2, x1) if x1.shape == x2.shape else real(x1, x2)


@fault("__imatmul__", "values")
def overwrites_rows_that_it_still_needs(real, x1, x2):
    if x1 is not x2:
        return real(x1, x2)
    for row in x1:
        row[...] = row @ x2
    return x1


@fault("matrix_transpose", "values")
def is_the_adjoint(real, x):
    return real(x.conj() if x.dtype.kind == "c" else x)


@fault("matrix_transpose", "shape")
def reverses_every_axis(real, x):
    return x.T


@fault("tensordot", "negative-axes")
def negative_axes_lose_their_sign(real, x1, x2, axes=2):
    return real(x1, x2, axes=axes if isinstance(axes, int) else [[abs(a) for a in side] for side in axes])


@fault("tensordot", "values")
def sorts_the_axes(real, x1, x2, axes=2):
    return real(x1, x2, axes=axes if isinstance(axes, int) else [sorted(side) for side in axes])


@fault("tensordot", "invalid-axis")
def wraps_an_axis(real, x1, x2, axes=2):
    if not isinstance(axes, int):
        axes = [[axis % x.ndim for axis in side] for x, side in zip((x1, x2), axes, strict=True)]
    return real(x1, x2, axes=axes)


@fault("vecdot", "values")
def does_not_conjugate(real, x1, x2, axis=-1):
    return real(x1.conj(), x2, axis=axis)


@fault("vecdot", "values")
def ignores_axis(real, x1, x2, axis=-1):
    return real(x1, x2)


@fault("vecdot", "no-broadcast")
def broadcasts_the_summed_axis(real, x1, x2, axis=-1):
    return (x1.conj() * x2).sum(axis)


@fault("vecdot", "nonnegative-axis", version="2022.12")
def takes_only_negative_axes(real, x1, x2, axis=-1):
    if axis >= 0:
        raise ValueError("the axis must be negative")
    return real(x1, x2, axis=axis)


@freedom("vecdot")
def sums_backward_and_refuses_what_is_left_open(real, x1, x2, axis=-1):
    if x1.dtype.kind not in "fc" or not -min(x1.ndim, x2.ndim) <= axis < 0:
        raise ValueError("unspecified")
    return real(np.flip(x1, axis), np.flip(x2, axis), axis=axis)


@freedom("matmul")
def refuses_integer_overflow(real, x1, x2):
    out = real(x1, x2)
    if out.dtype.kind in "iu" and np.any(real(abs(x1 * 1.0), abs(x2 * 1.0)) > np.iinfo(out.dtype).max):
        raise OverflowError("unspecified")
    return out


@freedom("matmul")
def returns_nothing_for_a_0d_operand(real, x1, x2):
    return real(x1, x2) if x1.ndim and x2.ndim else np.zeros(0)


@freedom("__rmatmul__")
def leaves_it_to_the_other_operand(real, x1, x2):
    return NotImplemented


@freedom("__imatmul__")
def makes_a_new_array(real, x1, x2):
    return x1 @ x2


@freedom("tensordot", version="2022.12")
def refuses_negative_axes(real, x1, x2, axes=2):
    if not isinstance(axes, int) and min([0, *axes[0], *axes[1]]) < 0:
        raise ValueError("unspecified")
    return real(x1, x2, axes=axes)


@fault("__imatmul__", "keeps-dtype-and-shape", raw=True)
def grows(real, x1, x2):
    x1._data = np.asarray(x1._data @ x2._data)
    return x1


@fault("tensordot", "no-broadcast")
def stretches_a_paired_axis(real, x1, x2, axes=2):
    if axes == 1 and x1.shape[-1] == 1:
        x1 = x1.repeat(len(x2), -1)
    return real(x1, x2, axes=axes)


@freedom("vecdot")
def stops_at_the_shorter_vector(real, x1, x2, axis=-1):
    shared = np.arange(min(x1.shape[axis], x2.shape[axis]))
    return real(x1.take(shared, axis), x2.take(shared, axis), axis=axis)
