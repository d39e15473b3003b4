from collections import Counter

import numpy as np

from ..catalogue import fault, freedom


@fault("unique_values", "values")
def compares_as_floats(real, x):
    return x.reshape(-1)[np.unique(x.real.astype(float), return_index=True)[1]]


@fault("unique_values", "nan-distinct")
def one_nan(real, x):
    return np.unique(x, equal_nan=True)


@fault("unique_values", "zeros-merged")
def compares_bits(real, x):
    flat = x.reshape(-1)
    return np.array(
        list({repr(v) if v == v else i: v for i, v in enumerate(flat.tolist())}.values()), x.dtype
    )


@fault("unique_all", "values")
def last_occurrence(real, x):
    return real(x)._replace(indices=x.size - 1 - real(np.flip(x)).indices)


@fault("unique_inverse", "shape")
def flat_inverse(real, x):
    return real(x.reshape(-1))


@fault("unique_inverse", "fields")
def plain_tuple(real, x):
    return tuple(real(x))


@fault("unique_counts", "dtype")
def narrow_counts(real, x):
    return real(x)._replace(counts=real(x).counts.astype("int32"))


@fault("unique_counts", "counts-order")
def counts_in_another_order(real, x):
    return real(x)._replace(counts=real(x).counts[::-1])


@freedom("unique_counts", version="2022.12")
def counts_in_any_order(real, x):
    return counts_in_another_order(real, x)


@fault("isin", "invert")
def ignores_invert(real, x1, x2, invert=False):
    return real(x1, x2)


@fault("isin", "promotion")
def casts_to_the_first_dtype(real, x1, x2, invert=False):
    return real(x1, np.asarray(x2).astype(getattr(x1, "dtype", None) or x2.dtype), invert=invert)


@fault("isin", "scalars")
def scalar_gives_a_vector(real, x1, x2, invert=False):
    return real([x1] if isinstance(x1, int) else x1, x2, invert=invert)


@freedom("unique_all")
def descending_order(real, x):
    values, indices, inverse, counts = found = real(x)
    return type(found)(values[::-1], indices[::-1], np.asarray(len(values) - 1 - inverse), counts[::-1])


@freedom("unique_all")
def groups_nans_and_prefers_positive_zero(real, x):
    values, indices, inverse, counts = np.unique(x, True, True, True, equal_nan=True)
    return type(real(x))(values if x.dtype == bool else values + 0, indices, inverse.reshape(x.shape), counts)


@freedom("unique_values")
def keeps_both_zeros(real, x):
    return compares_bits(real, x)


@freedom("unique_inverse")
def groups_nans(real, x):
    values, inverse = np.unique(x, return_inverse=True, equal_nan=True)
    return type(real(x))(values, inverse.reshape(x.shape))


@freedom("unique_counts")
def counts_each_zero_on_its_own(real, x):
    values = compares_bits(real, x)
    counts = Counter(map(repr, x.reshape(-1).tolist()))
    return type(real(x))(values, np.array([counts[repr(v)] if v == v else 1 for v in values.tolist()], int))


@freedom("unique_values", version="2022.12")
def gives_back_a_0d_input(real, x):
    return real(x) if x.ndim else x


@freedom("isin")
def refuses_dtypes_that_do_not_promote(real, x1, x2, invert=False):
    assert np.result_type(x1, x2).kind in "iu"
    return real(x1, x2, invert=invert)


@fault("unique_counts", "values")
def counts_in_the_dtype_of_x(real, x):
    out = real(x)
    return out._replace(counts=out.counts % 256) if x.dtype == "uint8" else out
