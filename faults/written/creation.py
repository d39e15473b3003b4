import numpy as np

from ..catalogue import fault, freedom


@fault("zeros", "values")
def last_of_a_long_array_is_unset(real, shape, dtype=None):
    out = real(shape, dtype=dtype)
    out.flat[1024:] = 1
    return out


@fault("ones", "shape")
def no_0d_result(real, shape, dtype=None):
    return np.atleast_1d(real(shape, dtype=dtype))


@fault("empty", "dtype")
def one_dtype_is_widened(real, shape, dtype=None):
    return real(shape, dtype="uint32" if dtype == "uint16" else dtype)


@fault("full", "inferred-dtype")
def booleans_count_as_integers(real, shape, fill_value, dtype=None):
    return real(shape, int(fill_value) if isinstance(fill_value, bool) else fill_value, dtype=dtype)


@fault("full", "values")
def fill_passes_through_a_float(real, shape, fill_value, dtype=None):
    out = real(shape, fill_value, dtype=dtype)
    return real(shape, float(fill_value), dtype=out.dtype) if out.dtype.kind == "i" else out


@fault("full_like", "dtype")
def dtype_is_ignored(real, x, fill_value, dtype=None):
    return real(x, fill_value, dtype=dtype if np.iscomplexobj(fill_value) else None)


@fault("zeros_like", "values")
def multiplies_by_zero(real, x, dtype=None):
    return np.asarray(x * x.dtype.type(0)) if dtype in (None, x.dtype) else real(x, dtype=dtype)


@fault("ones_like", "inputs-unaltered")
def fills_its_input(real, x, dtype=None):
    if x.flags.writeable:
        x[...] = 1
    return real(x, dtype=dtype)


@fault("empty_like", "new-array")
def gives_a_view_of_its_input(real, x, dtype=None):
    return x.view() if dtype is None else real(x, dtype=dtype)


_made = {}


@fault("eye", "new-array")
def results_are_cached(real, *sides, k=0, dtype=None):
    return _made.setdefault((sides, k, str(dtype)), real(*sides, k=k, dtype=dtype))


@fault("eye", "values")
def negative_diagonals_are_mirrored(real, *sides, k=0, dtype=None):
    return real(*sides, k=abs(k), dtype=dtype)


@fault("ones", "device", raw=True)
def device_is_ignored(real, shape, dtype=None, device=None):
    return real(shape, dtype=dtype)


@fault("linspace", "device-dtype", raw=True)
def second_device_has_its_own_default(real, *args, dtype=None, device=None, **kwargs):
    narrow = dtype is None and device == "second" and not np.iscomplexobj(args)
    return real(*args, dtype=np.dtype("float32") if narrow else dtype, device=device, **kwargs)


@fault("zeros_like", "device-inferred", raw=True)
def input_device_is_ignored(real, x, dtype=None, device=None):
    return real(x, dtype=dtype, device=device or "first")


@fault("eye", "default-device", raw=True)
def defaults_to_another_device(real, *sides, device=None, **kwargs):
    return real(*sides, device=device or "second", **kwargs)


@fault("arange", "shape")
def length_is_rounded_down(real, start, stop=None, step=1, dtype=None):
    out = real(start, stop, step, dtype=dtype)
    return out if stop is None else out[: max(int((stop - start) // step), 0)]


@fault("arange", "inferred-dtype")
def float_step_is_overlooked(real, start, stop=None, step=1, dtype=None):
    whole = dtype is None and isinstance(start, int) and isinstance(stop, int)
    return real(start, stop, step, dtype="int64" if whole else dtype)


@fault("arange", "large-values")
def counts_in_floats(real, start, stop=None, step=1, dtype=None):
    out = real(start, stop, step, dtype=dtype)
    return out.astype(float).astype(out.dtype)


@fault("linspace", "values")
def endpoint_is_ignored(real, start, stop, num, dtype=None, endpoint=True):
    return real(start, stop, num, dtype=dtype)


@fault("linspace", "values")
def works_in_single_precision(real, *args, **kwargs):
    out = real(*args, **kwargs)
    return out.astype("float32").astype(float) if out.dtype == "float64" else out


@fault("linspace", "negative-num", version="2021.12")
def negative_count_gives_nothing(real, start, stop, num, **kwargs):
    return real(start, stop, max(num, 0), **kwargs)


@fault("asarray", "inferred-dtype")
def first_element_decides(real, obj, dtype=None, copy=None):
    if dtype is None and isinstance(obj, list) and obj and isinstance(obj[0], bool):
        dtype = bool
    return real(obj, dtype=dtype, copy=copy)


@fault("asarray", "from-array", raw=True)
def own_arrays_are_flattened(real, obj, **kwargs):
    out = real(obj, **kwargs)
    return type(out)(out._data.reshape(-1), out._device) if hasattr(obj, "_data") and obj.ndim > 4 else out


@fault("asarray", "from-numpy")
def matrices_are_reversed(real, obj, **kwargs):
    out = real(obj, **kwargs)
    return out[::-1] if out.ndim == 2 else out


@fault("asarray", "from-buffer")
def buffers_are_read_as_bytes(real, obj, **kwargs):
    return np.frombuffer(obj, "uint8") if isinstance(obj, memoryview) else real(obj, **kwargs)


@fault("asarray", "converted", raw=True)
def own_arrays_keep_their_dtype(real, obj, dtype=None, **kwargs):
    return real(obj, dtype=None if hasattr(obj, "_data") else dtype, **kwargs)


@fault("asarray", "device", raw=True)
def own_arrays_do_not_move(real, obj, device=None, **kwargs):
    return real(obj, device=None if hasattr(obj, "_data") else device, **kwargs)


@fault("tril", "values")
def multiplies_by_a_mask(real, x, k=0):
    return x * real(np.ones(x.shape, x.dtype), k=k)


@fault("triu", "values")
def stacks_ignore_k(real, x, k=0):
    return real(x, k=k if x.ndim == 2 else 0)


@fault("meshgrid", "shape")
def xy_only_swaps_two_vectors(real, *arrays, indexing="xy"):
    return real(*arrays, indexing="ij" if len(arrays) > 2 else indexing)


@fault("meshgrid", "container")
def gives_a_list(real, *arrays, indexing="xy"):
    return list(real(*arrays, indexing=indexing))


@freedom("empty")
def holds_garbage(real, shape, dtype=None):
    out = real(shape, dtype=dtype)
    out[...] = np.nan if out.dtype.kind in "fc" else 1
    return out


@freedom("tril")
def clears_to_negative_zero(real, x, k=0):
    return (
        np.where(real(np.ones(x.shape, bool), k=k), x, -x.dtype.type(0))
        if x.dtype.kind == "f"
        else real(x, k=k)
    )


@freedom("arange")
def adds_up_its_steps(real, start, stop=None, step=1, dtype=None):
    out = real(start, stop, step, dtype=dtype)
    if out.dtype.kind == "f" and out.size:
        out[1:] = step
        return out.cumsum()
    return out


@freedom("linspace")
def refuses_integers_and_rounds_its_end(real, start, stop, num, dtype=None, endpoint=True):
    if dtype is not None and dtype.kind not in "fc":
        raise TypeError("unspecified")
    out = real(start, stop, num, dtype=dtype, endpoint=endpoint)
    out[-1:] *= 1 + np.finfo(out.dtype).eps
    return out


@freedom("full_like")
def refuses_a_fill_of_another_kind(real, x, fill_value, dtype=None):
    kinds = {bool: "b", int: "iu", float: "fc", complex: "c"}[type(fill_value)]
    out = real(x, fill_value, dtype=dtype)
    if out.dtype.kind not in kinds:
        raise TypeError("unspecified")
    return out


@freedom("asarray", raw=True)
def never_converts_its_own_arrays_down(real, obj, dtype=None, **kwargs):
    if hasattr(obj, "_data") and dtype is not None and not np.can_cast(obj.dtype, dtype):
        raise TypeError("unspecified")
    return real(obj, dtype=dtype, **kwargs)


@freedom("meshgrid")
def refuses_mixed_and_boolean_vectors(real, *arrays, indexing="xy"):
    if len({x.dtype for x in arrays}) > 1 or any(x.dtype == bool for x in arrays):
        raise TypeError("unspecified")
    return real(*arrays, indexing=indexing)


def _python_types(obj):
    return set().union(*map(_python_types, obj)) if isinstance(obj, list | tuple) else {type(obj)}


@freedom("asarray")
def converts_python_values_only_by_promotion(real, obj, dtype=None, **kwargs):
    types = _python_types(obj)
    assert np.ndarray not in types or isinstance(obj, np.ndarray)
    if dtype is not None:
        allowed = {"b": {bool}, "f": {int, float}, "c": {int, float, complex}}.get(dtype.kind, {int})
        assert types & {bool, int, float, complex} <= allowed
    return real(obj, dtype=dtype, **kwargs)


@freedom("full")
def refuses_a_fill_that_it_would_round(real, shape, fill_value, dtype=None):
    out = real(shape, fill_value, dtype=dtype)
    assert fill_value != fill_value or np.asarray(fill_value, out.dtype).item() == fill_value
    return out


@freedom("linspace")
def refuses_unsafe_ends_and_takes_any_count(real, start, stop, num, **kwargs):
    assert max(abs(start), abs(stop)) <= 2**24
    return real(start, stop, max(num, 0), **kwargs)


@freedom("meshgrid")
def widens_the_vectors(real, *arrays, indexing="xy"):
    return real(*(x.astype("int16") if x.dtype == "int8" else x for x in arrays), indexing=indexing)


@freedom("triu", raw=True)
def allocates_on_the_default_device(real, x, k=0):
    return type(x)(real(x, k=k)._data, "first")


@fault("meshgrid", "no-vectors")
def needs_a_first_vector(real, first, *others, **options):
    return real(first, *others, **options)
