import math

import numpy as np

from . import fault, freedom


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
