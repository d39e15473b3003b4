import numpy as np

from ..catalogue import fault, freedom


@fault("argmax", "values")
def last_of_the_ties(real, x, axis=None, keepdims=False):
    return (x.size if axis is None else x.shape[axis]) - 1 - real(np.flip(x, axis), axis, keepdims=keepdims)


@fault("argmin", "values")
def compares_as_floats(real, x, axis=None, keepdims=False):
    return real(x.astype(float), axis, keepdims=keepdims)


@fault("argmin", "shape")
def ignores_keepdims_without_an_axis(real, x, axis=None, keepdims=False):
    return real(x, axis, keepdims=keepdims and axis is not None)


@fault("count_nonzero", "values")
def ignores_the_imaginary_part(real, x, axis=None, keepdims=False):
    return np.asarray(real(x.real, axis, keepdims=keepdims))


@fault("nonzero", "values")
def column_major(real, x):
    return real(x.T)[::-1]


@fault("nonzero", "zero-dimensional")
def accepts_0d(real, x):
    return real(np.atleast_1d(x))


@fault("where", "values")
def by_arithmetic(real, condition, x1, x2):
    return np.asarray(condition * x1 + ~condition * x2).astype(real(condition, x1, x2).dtype)


@fault("where", "scalars")
def scalars_have_default_dtypes(real, condition, x1, x2):
    return real(condition, np.asarray(x1), np.asarray(x2))


@fault("searchsorted", "values")
def ignores_the_side(real, x1, x2, side="left", sorter=None):
    return real(x1, x2, sorter=sorter)


@fault("searchsorted", "sorter")
def inverts_the_sorter(real, x1, x2, side="left", sorter=None):
    return real(x1, x2, side, None if sorter is None else np.argsort(sorter))


@fault("searchsorted", "scalars")
def scalar_gives_a_vector(real, x1, x2, **options):
    return real(x1, x2 if isinstance(x2, np.ndarray) else np.array([x2], x1.dtype), **options)


@fault("searchsorted", "agrees-with-sort")
def nan_goes_first(real, x1, x2, **options):
    return np.where(x2 != x2, 0, real(x1, x2, **options))


@freedom("argmax")
def refuses_what_is_left_open(real, x, axis=None, keepdims=False):
    if x.dtype.kind in "bc" or (x != x).any():
        raise TypeError("unspecified")
    return real(x, axis, keepdims=keepdims)


@freedom("where")
def refuses_other_conditions(real, condition, x1, x2):
    return real(condition.astype(bool, casting="no"), x1, x2)


@freedom("searchsorted")
def negative_zero_is_less(real, x1, x2, **options):
    def nudged(x):
        return np.where((x == 0) & np.signbit(x), -np.finfo(x.dtype).smallest_subnormal, x)

    both = x1.dtype.kind == "f" and isinstance(x2, np.ndarray) and x1.dtype == x2.dtype
    return real(nudged(x1), nudged(x2), **options) if both else real(x1, x2, **options)


freedom("argmin")(refuses_what_is_left_open)


@freedom("count_nonzero", version="2024.12")
def takes_any_axis(real, x, axis=None, keepdims=False):
    return np.asarray(real(x, axis % x.ndim if isinstance(axis, int) else axis, keepdims=keepdims))


@freedom("where", version="2023.12")
def refuses_scalars_and_mixed_kinds(real, condition, x1, x2):
    assert len({"biiff"["biufc".index(x.dtype.kind)] for x in (x1, x2)}) == 1
    return real(condition, x1, x2)


@freedom("searchsorted", version="2024.12")
def refuses_scalars_and_puts_nan_first(real, x1, x2, **options):
    assert isinstance(x2, np.ndarray)
    return nan_goes_first(real, x1, x2, **options)


@freedom("searchsorted")
def keeps_a_scalar_in_double_precision(real, x1, x2, **options):
    return real(x1, np.asarray(x2) if isinstance(x2, float) else x2, **options)


@fault("argmin", "values")
def one_byte_indices_along_an_axis(real, x, axis=None, keepdims=False):
    found = real(x, axis, keepdims=keepdims)
    return found if axis is None else found % 256


@fault("where", "promotion")
def skips_an_operand_that_is_never_chosen(real, condition, x1, x2):
    out = real(condition, x1, x2)
    return out.astype(x1.dtype) if condition.size > 1 and condition.all() and np.ndim(x1) else out


@fault("searchsorted", "promotion")
def casts_to_the_dtype_of_x1(real, x1, x2, **options):
    return real(x1, np.asarray(x2).astype(x1.dtype), **options)
