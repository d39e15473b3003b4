from types import SimpleNamespace

import numpy as np

from ..catalogue import fault, freedom


def _kinds(*operands):
    """How many of the three families of dtype are among some dtypes and arrays."""
    dtypes = [np.result_type(each) for each in operands if isinstance(each, np.ndarray | np.dtype)]
    return len({{"u": "i", "c": "f"}.get(dtype.kind, dtype.kind) for dtype in dtypes})


def _altered(limits, **changes):
    names = ("bits", "eps", "max", "min", "smallest_normal", "dtype")
    return SimpleNamespace(**{n: getattr(limits, n) for n in names if hasattr(limits, n)} | changes)


@fault("uint16", "equality", replaces=True)
def equals_its_signed_twin(dtype):
    def equals(self, other):
        return other is self or other in (dtype, np.dtype("int16"))

    return type("Loose", (), {"dtype": dtype, "__eq__": equals})()


@fault("float32", "supported", replaces=True)
def is_half_precision(dtype):
    return np.dtype("float16")


@fault("can_cast", "values")
def ignores_the_sign(real, source, to):
    return (
        real(source, to) or (source, to) == (np.dtype("uint8"), np.dtype("int8"))
        if not hasattr(source, "dtype")
        else real(source, to)
    )


@fault("can_cast", "from-array")
def judges_0d_arrays_by_value(real, source, to):
    return (isinstance(source, np.ndarray) and source.ndim == 0) or real(source, to)


@fault("result_type", "values")
def third_dtype_is_ignored(real, *operands):
    return real(*operands[:2]) if all(isinstance(each, np.dtype) for each in operands) else real(*operands)


@fault("result_type", "from-array")
def arrays_outrank_0d_arrays(real, *operands):
    return real(*[each for each in operands if getattr(each, "ndim", 0)] or operands)


@fault("result_type", "scalars")
def complex_scalars_are_double(real, *operands):
    return real(*(np.dtype("complex128") if isinstance(each, complex) else each for each in operands))


@fault("isdtype", "named-kind")
def bool_is_numeric(real, dtype, kind):
    return real(dtype, ("numeric", "bool") if isinstance(kind, str) and kind == "numeric" else kind)


@fault("isdtype", "union")
def only_the_first_of_a_tuple(real, dtype, kind):
    return real(dtype, kind[0] if isinstance(kind, tuple) else kind)


@fault("finfo", "values")
def bits_of_both_parts(real, dtype):
    return _altered(real(dtype), bits=8 * np.result_type(dtype).itemsize)


@fault("finfo", "python-scalars")
def gives_numpy_scalars(real, dtype):
    return np.finfo(np.result_type(dtype))


@fault("iinfo", "values")
def limit_passes_through_a_float(real, dtype):
    return _altered(real(dtype), max=int(float(real(dtype).max)))


@fault("iinfo", "from-array")
def refuses_arrays(real, dtype):
    return np.iinfo(dtype)


@fault("pi", "values", replaces=True)
def single_precision(value):
    return float(np.float32(value))


@fault("nan", "python-float", replaces=True)
def numpy_scalar(value):
    return np.float32(value)


@fault("newaxis", "values", replaces=True)
def is_an_ellipsis(value):
    return ...


@fault("__array_api_version__", "values", replaces=True)
def is_a_number(value):
    return float(value)


@freedom("can_cast")
def has_rules_of_its_own(real, source, to):
    return _kinds(source, to) > 1 or real(source, to)


@freedom("result_type")
def refuses_mixed_kinds(real, *operands):
    if _kinds(*operands) != 1:
        raise TypeError("unspecified")
    return real(*operands)


@freedom("result_type", version="2023.12")
def refuses_python_scalars(real, *operands):
    assert all(isinstance(each, np.ndarray | np.dtype) for each in operands)
    return real(*operands)


@freedom("result_type", raw=True)
def refuses_arrays_on_different_devices(real, *operands):
    assert len({each._device for each in operands if hasattr(each, "_device")}) < 2
    return real(*operands)


def has_no_dtype_attribute(real, dtype):
    return _altered(real(dtype), dtype=None)


for _name in ("finfo", "iinfo"):
    freedom(_name, version="2021.12")(has_no_dtype_attribute)
