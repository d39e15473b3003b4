import numpy as np

from ..catalogue import fault, freedom


def _parts(key):
    return key if isinstance(key, tuple) else (key,)


def _is_array(part, kinds):
    return isinstance(part, np.ndarray) and part.dtype.kind in kinds


def _refuse_what_is_left_open(x, key, writing):
    parts = _parts(key)
    indexing = [part for part in parts if part is not None]
    if any(_is_array(part, "b") for part in parts):
        assert not isinstance(key, tuple)
        return
    if any(_is_array(part, "iu") for part in parts):
        assert not writing and all(isinstance(p, int) or p.dtype == "int64" for p in parts)
    ellipses = [i for i, part in enumerate(indexing) if part is ...]
    if len(ellipses) == 1:
        indexing[ellipses[0] : ellipses[0] + 1] = [slice(None)] * (x.ndim - len(indexing) + 1)
    if len(indexing) != x.ndim or len(ellipses) > 1:
        raise IndexError("one index for each axis")
    assert len(indexing) >= len(parts) - len(ellipses) or not writing
    for part, n in zip(indexing, x.shape, strict=True):
        if isinstance(part, slice):
            forward = (part.step or 1) > 0
            assert part.start is None or -n <= part.start <= (n if forward else n - 1)
            low, high = (-n, n) if forward else (-n - 1, max(0, n - 1))
            assert part.stop is None or low <= part.stop <= high


@fault("__getitem__", "integers")
def most_negative_index_is_off(real, x, key):
    return real(x, -1 if type(key) is int and x.ndim and key == -len(x) else key)


@fault("__getitem__", "slices")
def stop_of_zero_means_none(real, x, key):
    return real(x, slice(key.start, key.stop or None, key.step) if isinstance(key, slice) else key)


@fault("__getitem__", "masks")
def masks_go_by_columns(real, x, key):
    return real(x.T, key.T) if _is_array(key, "b") and key.shape == x.shape else real(x, key)


@fault("__getitem__", "integer-arrays")
def repeats_are_dropped(real, x, key):
    return real(
        x, np.array(list(dict.fromkeys(key.tolist())), int) if _is_array(key, "i") and key.ndim == 1 else key
    )


@fault("__getitem__", "dtype")
def one_dtype_is_widened_by_newaxis(real, x, key):
    widen = x.dtype == "int8" and any(part is None for part in _parts(key))
    return real(x.astype("int16") if widen else x, key)


@fault("__getitem__", "two-ellipses")
def second_ellipsis_is_dropped(real, x, key):
    return real(x, ... if [part is ... for part in _parts(key)] == [True, True] else key)


@fault("__getitem__", "iteration")
def has_no_bounds(real, x, key):
    return real(x, key % len(x) if type(key) is int and x.ndim == 1 and len(x) else key)


@fault("__setitem__", "negative-steps")
def values_are_not_reversed(real, x, key, value):
    return real(x, slice(None) if isinstance(key, slice) and key == slice(None, None, -1) else key, value)


@fault("__setitem__", "values-by-mask")
def only_the_first_value_is_used(real, x, key, value):
    return real(x, key, value[0] if _is_array(key, "b") and np.ndim(value) == 1 and len(value) else value)


@fault("__setitem__", "scalars")
def integers_pass_through_floats(real, x, key, value):
    return real(x, key, int(float(value)) if type(value) is int and abs(value) < 2**62 else value)


@fault("__setitem__", "promotion")
def other_dtypes_are_refused(real, x, key, value):
    if getattr(value, "dtype", x.dtype) != x.dtype:
        raise TypeError("the dtypes differ")
    return real(x, key, value)


@fault("__setitem__", "inputs-unaltered")
def clears_the_values(real, x, key, value):
    real(x, key, value)
    if isinstance(value, np.ndarray):
        value[...] = 0


@fault("take", "values")
def negative_axis_counts_forward(real, x, indices, axis=None):
    return real(x, indices, axis=abs(axis) if axis and x.shape == (3, 3, 3) else axis)


@fault("take", "negative-indices")
def clips_its_indices(real, x, indices, axis=None):
    return real(x, indices, axis=axis, mode="clip")


@fault("take", "index-dtypes")
def indices_are_read_as_signed(real, x, indices, axis=None):
    return real(x, indices.view("int8") if indices.dtype == "uint8" else indices, axis=axis)


@fault("take_along_axis", "values")
def default_axis_is_the_first(real, x, indices, axis=0):
    return real(x, indices, axis=axis)


@fault("take_along_axis", "broadcasting")
def short_indices_cut_x(real, x, indices, axis=-1):
    cut = tuple(slice(None if i == axis % x.ndim else side) for i, side in enumerate(indices.shape))
    return real(x[cut], indices, axis=axis)


@fault("take_along_axis", "invalid-axis")
def axis_wraps_around(real, x, indices, axis=-1):
    return real(x, indices, axis=axis % x.ndim)


@freedom("__getitem__")
def refuses_keys_that_are_left_open(real, x, key):
    _refuse_what_is_left_open(x, key, writing=False)
    return real(x, key).copy()


@freedom("__setitem__")
def refuses_what_is_left_open(real, x, key, value):
    _refuse_what_is_left_open(x, key, writing=True)
    assert np.result_type(x, value) == x.dtype
    return real(x, key, value)


@freedom("take")
def requires_an_axis_and_checks_bounds(real, x, indices, axis=None):
    assert x.ndim == 1 or (x.ndim and axis is not None)
    return real(x, indices, axis=axis, mode="raise")


@fault("__setitem__", "keeps-shape", raw=True)
def grows_to_fit_the_values(real, x, key, value):
    if getattr(value, "ndim", 0) > x.ndim:
        x._data = np.broadcast_to(x._data, np.broadcast_shapes(x.shape, value.shape)).copy()
        key = ...
    return real(x, key, value)


@freedom("__setitem__")
def uses_the_first_of_too_many_values(real, x, key, value):
    return real(x, key, value[0] if np.ndim(value) > x[key].ndim else value)


@freedom("__setitem__", version="2024.12")
def refuses_arrays_of_other_dtypes(real, x, key, value):
    return other_dtypes_are_refused(real, x, key, value)


@freedom("__getitem__", version="2023.12")
def refuses_integer_arrays(real, x, key):
    assert not any(_is_array(part, "iu") for part in _parts(key))
    return real(x, key)


@freedom("__getitem__")
def checks_no_bounds(real, x, key):
    return has_no_bounds(real, x, key)


@freedom("take")
def flattens_and_wraps(real, x, indices, axis=None):
    return real(x, indices, axis=axis, mode="wrap")


@freedom("take", version="2023.12")
def knows_no_negative_indices(real, x, indices, axis=None):
    return clips_its_indices(real, x, indices, axis)


@freedom("take_along_axis", version="2024.12")
def takes_any_axis(real, x, indices, axis=-1):
    return axis_wraps_around(real, x, indices, axis)


@fault("__getitem__", "masks")
def leading_mask_in_column_order(real, x, key):
    if _is_array(key, "b") and key.ndim == 2 < x.ndim and key.shape == x.shape[:2]:
        return real(x.swapaxes(0, 1), key.T)
    return real(x, key)


@fault("__setitem__", "masks")
def blends_by_arithmetic(real, x, key, value):
    if _is_array(key, "b") and key.shape == x.shape and x.dtype.kind == "f" and np.ndim(value) == 0:
        value = x[key] * 0 + value
    return real(x, key, value)


@fault("__setitem__", "broadcasting")
def broadcast_value_ignores_a_negative_step(real, x, key, value):
    last = _parts(key)[-1:]
    if np.ndim(value) == 1 < x.ndim and last == (slice(None, None, -1),):
        value = value[::-1]
    return real(x, key, value)


@fault("take", "values")
def sorted_indices_become_a_slice(real, x, indices, axis=None):
    if len(indices) > 2 and (np.diff(indices) >= 0).all() and indices[-1] - indices[0] == len(indices) - 1:
        indices = indices[0] + np.arange(len(indices))
    return real(x, indices, axis=axis)
