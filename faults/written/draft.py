"""What only the draft has: top_k, and the rules for a library or a device with fewer dtypes."""

from functools import partial

import numpy as np

from ..catalogue import fault, freedom

fault, freedom = partial(fault, version="draft"), partial(freedom, version="draft")


@fault("top_k", "present", replaces=True)
def missing(real):
    return NotImplemented


@fault("top_k", "values")
def smallest_by_negation(real, x, k, axis=-1, mode="largest"):
    out = real(-x if mode == "smallest" else x, k, axis)
    return out._replace(values=np.take_along_axis(x, out.indices, axis))


@fault("top_k", "indices")
def ties_share_an_index(real, x, k, **options):
    out = real(x, k, **options)
    if x.shape != (x.size,) or x.size > 2000 or not k:
        return out
    return out._replace(indices=(x == out.values[:, None]).argmax(1))


@fault("top_k", "dtype")
def widens_small_integers(real, x, k, **options):
    return real(x.astype("int32") if x.dtype == "int8" else x, k, **options)


@fault("top_k", "shape")
def one_drops_the_axis(real, x, k, axis=-1, **options):
    out = real(x, k, axis, **options)
    return out._make(part.squeeze(axis) for part in out) if k == 1 else out


@fault("top_k", "fields")
def plain_tuple(real, x, k, **options):
    return tuple(real(x, k, **options))


@fault("top_k", "flattened")
def flattens_by_default(real, x, k, **options):
    return real(x if "axis" in options else x.reshape(-1), k, **options)


@fault("top_k", "empty")
def none_means_all(real, x, k, axis=-1, **options):
    return real(x, k or x.shape[axis], axis, **options)


@fault("top_k", "invalid-axis")
def axis_wraps_around(real, x, k, axis=-1, **options):
    return real(x, k, axis % x.ndim, **options)


@freedom("top_k")
def last_of_ties_in_reverse_order(real, x, k, axis=-1, **options):
    out = real(np.flip(x, axis), k, axis, **options)
    return out._make(np.flip(part, axis) for part in (out.values, x.shape[axis] - 1 - out.indices))


@fault("info.dtypes", "minimum")
def has_no_integers(real, kind=None):
    return {name: dtype for name, dtype in real(kind=kind).items() if dtype.kind not in "iu"}


@fault("zeros", "unsupported-dtype", raw=True, lacking="float64")
def narrows_in_silence(real, shape, dtype=None, device=None):
    is_lacking = device == "second" and dtype is not None and dtype == "float64"
    return real(shape, dtype=np.dtype("float32") if is_lacking else dtype, device=device)


@fault("astype", "unsupported-dtype", raw=True, lacking="float64")
def casts_to_what_the_device_has(real, x, dtype, **options):
    is_lacking = options.get("device") == "second" and dtype == "float64"
    return real(x, np.dtype("float32") if is_lacking else dtype, **options)
