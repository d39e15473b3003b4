import math

import numpy as np

from ..catalogue import fault, freedom


@fault("T", "values")
def conjugates(real, x):
    return real(x.conj() if x.dtype.kind == "c" else x)


@fault("mT", "shape")
def reverses_every_axis(real, x):
    return x.T if x.ndim > 2 else real(x)


@fault("mT", "wrong-rank")
def passes_vectors_through(real, x):
    return x if x.ndim == 1 else real(x)


@fault("dtype", "values")
def one_dtype_is_misreported(real, x):
    return np.dtype("int32") if x.dtype == "int16" else real(x)


@fault("ndim", "values")
def no_0d_rank(real, x):
    return max(real(x), 1)


@fault("size", "values")
def empty_sides_count_as_one(real, x):
    return math.prod(side or 1 for side in x.shape)


@fault("shape", "values")
def is_a_list(real, x):
    return list(real(x))


@fault("shape", "data-dependent")
def unknown_side_is_nan(real, x):
    return (math.nan, 4) if x.shape == (2, 4) else real(x)


@fault("device", "values", raw=True)
def always_the_first(real, x):
    return "first"


@fault("__array_namespace__", "values")
def gives_numpy(real, x, api_version=None):
    real(x, api_version)
    return np


@fault("__array_namespace__", "unknown-version")
def version_is_ignored(real, x, api_version=None):
    return real(x)


@fault("__bool__", "nan")
def nan_is_false(real, x):
    return real(x) and bool(x == x)


@fault("__bool__", "complex")
def imaginary_part_is_ignored(real, x):
    return real(np.asarray(x.real))


@fault("__int__", "values")
def passes_through_a_float(real, x):
    return int(float(x)) if x.dtype.kind == "i" else real(x)


@fault("__int__", "finite")
def rounds_down(real, x):
    return real(np.asarray(np.floor(x)) if x.dtype.kind == "f" else x)


@fault("__float__", "values")
def loses_the_sign_of_zero(real, x):
    return real(x) + 0.0


@fault("__float__", "complex")
def takes_the_real_part(real, x):
    return real(np.asarray(x.real))


@fault("__float__", "values")
def always_raises(real, x):
    raise RuntimeError("broken")


@fault("__index__", "floating")
def accepts_floats(real, x):
    return int(x) if x.dtype.kind == "f" and np.isfinite(x) else real(x)


@fault("__complex__", "minus-infinity")
def multiplies_by_one(real, x):
    return real(x) * (1 + 0j) if x.dtype.kind == "f" else real(x)


@freedom("__bool__")
def is_lazy(real, x):
    raise ValueError("the value is not known yet")


@freedom("shape")
def is_a_sequence_of_its_own(real, x):
    sides = real(x)
    return type("Shape", (), {"__len__": lambda _: len(sides), "__getitem__": lambda _, i: sides[i]})()


@freedom("shape")
def unknown_side_is_none(real, x):
    return (None, 4) if x.shape == (2, 4) else real(x)


@freedom("T")
def takes_only_matrices(real, x):
    if x.ndim != 2:
        raise ValueError("not a matrix")
    return real(x)


for _name in ("__complex__", "__float__", "__index__", "__int__"):
    freedom(_name)(is_lazy)


@freedom("__int__")
def has_an_answer_for_nan_and_infinity(real, x):
    return 0 if x.dtype.kind == "f" and not np.isfinite(x) else real(x)


@freedom("__float__")
def refuses_integers_that_it_would_round(real, x):
    assert x.dtype.kind not in "iu" or float(int(x)) == int(x)
    return real(x)


def takes_one_kind(kinds):
    def refuses_other_dtypes(real, x):
        assert x.dtype.kind in kinds
        return real(x)

    return refuses_other_dtypes


for _name, _kinds in {"__bool__": "b", "__float__": "f", "__index__": "iu", "__int__": "iu"}.items():
    freedom(_name, version="2021.12")(takes_one_kind(_kinds))


@freedom("mT")
def copies_and_lets_vectors_through(real, x):
    return real(x).copy() if x.ndim > 1 else x


@freedom("__array_namespace__")
def accepts_any_version(real, x, api_version=None):
    return real(x)
