import numpy as np

from ..catalogue import fault, freedom


@fault("astype", "no-op-identity")
def always_copies(real, x, dtype, copy=True):
    return real(x, dtype)


@fault("astype", "no-op-identity")
def no_op_is_a_view(real, x, dtype, copy=True):
    return real(x, dtype, copy=copy).view()


@fault("astype", "no-op-identity")
def no_op_copies_a_strided_array(real, x, dtype, copy=True):
    return real(x, dtype, copy=copy or not x.flags.c_contiguous)


@fault("astype", "default-copy")
def default_is_false(real, x, dtype, copy=False):
    return real(x, dtype, copy=copy)


@fault("astype", "forced-copy")
def copy_is_a_view(real, x, dtype, copy=True):
    return x.view() if copy and dtype == x.dtype else real(x, dtype, copy=copy)


@fault("astype", "forced-copy")
def read_only_view_of_one_0d_dtype(real, x, dtype, copy=True):
    shared = copy and x.ndim == 0 and dtype == x.dtype == "int16"
    return np.broadcast_to(x, ()) if shared else real(x, dtype, copy=copy)


@fault("astype", "cast-copy")
def change_of_sign_is_a_view(real, x, dtype, copy=True):
    return (
        x.view(dtype) if not copy and (x.dtype, dtype) == ("int32", "uint32") else real(x, dtype, copy=copy)
    )


@fault("astype", "cast-copy")
def false_means_never(real, x, dtype, copy=True):
    if not copy and dtype != x.dtype:
        raise ValueError("a copy is needed")
    return real(x, dtype, copy=copy)


@fault("astype", "values")
def integers_through_floats(real, x, dtype, copy=True):
    return real(x.astype(float) if x.dtype.kind == "i" != dtype.kind else x, dtype, copy=copy)


@fault("astype", "complex-to-bool")
def bool_ignores_the_imaginary_part(real, x, dtype, copy=True):
    return real(x.real if dtype == "bool" else x, dtype, copy=copy)


@fault("astype", "dtype")
def one_wrong_pair(real, x, dtype, copy=True):
    return real(x, np.dtype("int32") if (x.dtype, dtype) == ("uint8", "int16") else dtype, copy=copy)


@fault("astype", "shape")
def no_0d_result(real, x, dtype, copy=True):
    return np.atleast_1d(real(x, dtype, copy=copy))


@fault("astype", "inputs-unaltered")
def clears_its_input(real, x, dtype, copy=True):
    result = real(x, dtype, copy=copy)
    if result is not x and x.flags.writeable:
        x[...] = 0
    return result


@fault("astype", "complex-to-real")
def drops_the_imaginary_part(real, x, dtype, copy=True):
    return x.astype(dtype, copy=copy)


@fault("astype", "device-without-copy", raw=True)
def no_op_ignores_device(real, x, dtype, copy=True, device=None):
    return x if not copy and dtype == x.dtype else real(x, dtype, copy=copy, device=device)


@fault("astype", "device-none", raw=True)
def explicit_none_moves(real, x, dtype, **kwargs):
    return real(x, dtype, **(kwargs | {"device": "first"} if kwargs.get("device", 0) is None else kwargs))


@fault("astype", "device", raw=True)
def ignores_device(real, x, dtype, copy=True, device=None):
    return real(x, dtype, copy=copy)


@fault("astype", "other-devices", raw=True)
def wrong_on_the_second_device(real, x, dtype, **kwargs):
    return real(type(x)(np.ones_like(x._data), x._device) if x._device == "second" else x, dtype, **kwargs)


@freedom("astype")
def rounds_to_the_nearest_integer(real, x, dtype, copy=True):
    return real(np.asarray(np.rint(x)) if x.dtype.kind == "f" and dtype.kind in "iu" else x, dtype, copy=copy)


@freedom("astype")
def refuses_what_is_left_open(real, x, dtype, copy=True):
    if copy is None or (dtype.kind in "iu" and not np.isfinite(x).all()):
        raise ValueError("unspecified")
    return real(x, dtype, copy=copy)
