import numpy as np

from ..catalogue import fault, freedom


@fault("asarray", "forced-copy")
@fault("reshape", "forced-copy")
@fault("from_dlpack", "forced-copy")
def true_is_none(real, *args, copy=None, **kwargs):
    return real(*args, copy=None if copy else copy, **kwargs)


@fault("asarray", "no-copy")
@fault("reshape", "no-copy")
@fault("from_dlpack", "no-copy")
def false_copies(real, *args, copy=None, **kwargs):
    return real(*args, copy=None if copy is None else True, **kwargs)


@fault("asarray", "reuses-memory")
@fault("reshape", "reuses-memory")
@fault("from_dlpack", "reuses-memory")
def none_copies(real, *args, copy=None, **kwargs):
    return real(*args, copy=True if copy is None else copy, **kwargs)


@fault("asarray", "copy-error")
@fault("reshape", "no-copy")
def false_is_none(real, *args, copy=None, **kwargs):
    return real(*args, copy=copy or None, **kwargs)


@fault("reshape", "copy-error")
def refuses_with_another_error(real, *args, **kwargs):
    try:
        return real(*args, **kwargs)
    except ValueError:
        raise RuntimeError("no view") from None


@fault("asarray", "forced-copy")
def borrows_aligned_buffers(real, obj, copy=None, **kwargs):
    aligned = isinstance(obj, memoryview) and np.asarray(obj).ctypes.data % 64 == 0
    return real(obj, copy=None if aligned else copy, **kwargs)


@freedom("reshape")
def never_reshapes_in_place(real, x, shape, copy=None):
    if copy is False:
        raise ValueError("every reshape needs a copy here")
    return real(x, shape, copy=True)


@fault("asarray", "sequence-copy-error")
def copies_a_list_regardless(real, obj, copy=None, **kwargs):
    return real(obj, copy=None if isinstance(obj, list) else copy, **kwargs)


@fault("asarray", "device-inferred", raw=True)
def naming_the_dtype_moves_the_array(real, obj, dtype=None, device=None, **kwargs):
    return real(obj, dtype=dtype, device=device or (None if dtype is None else "first"), **kwargs)


@fault("reshape", "copy-error")
def refuses_what_shares_no_element(real, x, shape, copy=None):
    if copy is False and x.size == 0:
        raise ValueError("the result shares no memory")
    return real(x, shape, copy=copy)
