import numpy as np

from ..catalogue import fault, freedom


@fault("flip", "values")
def negative_axis(real, x, axis=None):
    return real(x, axis=0 if isinstance(axis, int) and axis < 0 and x.ndim else axis)


@fault("flip", "no-axes")
def no_axes_means_all(real, x, axis=None):
    return real(x, axis=None if axis == () else axis)


@fault("flip", "invalid-axis")
def wraps_the_axis(real, x, axis=None):
    return real(x, axis=axis % x.ndim if isinstance(axis, int) else axis)


@fault("roll", "values")
def backward_for_one_dtype(real, x, shift, axis=None):
    return real(x, np.negative(shift) if x.dtype == "uint16" else shift, axis=axis)


@fault("roll", "inputs-unaltered")
def in_place(real, x, shift, axis=None):
    out = real(x, shift, axis=axis)
    if x.flags.writeable:
        x[...] = out
    return out


@fault("reshape", "values")
def follows_the_memory_order(real, x, shape, copy=None):
    return real(x.T.copy() if copy is None and not x.flags.c_contiguous else x, shape, copy=copy)


@fault("reshape", "one-unknown-side")
def later_unknown_sides_are_one(real, x, shape, copy=None):
    return real(x, tuple(1 if -1 in shape[:i] and n == -1 else n for i, n in enumerate(shape)), copy=copy)


@fault("expand_dims", "several-axes")
def one_axis_after_another(real, x, axis):
    for one in axis if isinstance(axis, tuple) else (axis,):
        x = real(x, one)
    return x


@fault("expand_dims", "index-error", version="2022.12")
def another_error(real, x, axis):
    if not -x.ndim - 1 <= axis <= x.ndim:
        raise ValueError("no such position")
    return real(x, axis)


@fault("permute_dims", "values")
def inverse_permutation_of_equal_shape(real, x, axes):
    return real(x, np.argsort(np.array(axes, int) % max(x.ndim, 1))).reshape(real(x, axes).shape)


@fault("moveaxis", "shape")
def swaps(real, x, source, destination):
    return np.swapaxes(x, source, destination) if isinstance(source, int) else real(x, source, destination)


@fault("squeeze", "not-singleton")
def passes_over_a_longer_axis(real, x, axis):
    return x if isinstance(axis, int) and x.shape[axis] > 1 else real(x, axis)


@fault("tile", "shape")
def no_0d_result(real, x, repetitions):
    return np.atleast_1d(real(x, repetitions))


@fault("repeat", "shape")
def ignores_the_axis(real, x, repeats, axis=None):
    return real(x, repeats)


@fault("repeat", "array-repeats")
def first_count_for_all(real, x, repeats, axis=None):
    return real(x, repeats.max(initial=0) if isinstance(repeats, np.ndarray) else repeats, axis=axis)


@fault("concat", "promotion")
def empty_arrays_do_not_promote(real, arrays, axis=0):
    return real([x for x in arrays if x.size] or arrays, axis=axis)


@fault("stack", "promotion")
def one_wrong_pair(real, arrays, axis=0):
    out = real(arrays, axis=axis)
    return out.astype("int64") if [x.dtype for x in arrays] == ["uint8", "int16"] else out


@fault("unstack", "container")
def gives_a_list(real, x, axis=0):
    return list(real(x, axis=axis))


@fault("broadcast_arrays", "dtype")
def promotes(real, *arrays):
    return tuple(x.astype(np.result_type(*arrays)) for x in real(*arrays))


@fault("broadcast_arrays", "container")
def still_gives_a_list(real, *arrays):
    return list(real(*arrays))


@fault("broadcast_shapes", "values")
def takes_the_larger_side(real, *shapes):
    return tuple(side or 1 for side in real(*shapes))


@fault("broadcast_to", "incompatible")
def broadcasts_both_ways(real, x, shape):
    return real(x, np.broadcast_shapes(x.shape, shape))


@fault("broadcast_to", "empty")
def refuses_an_empty_result(real, x, shape):
    return real(x, shape) if all(shape) else 1 / 0


@freedom("stack")
def keeps_to_the_stated_range(real, arrays, axis=0):
    if not -arrays[0].ndim <= axis < arrays[0].ndim:
        raise IndexError("outside [-N, N)")
    return real(arrays, axis=axis)


@freedom("concat")
def refuses_mixed_kinds(real, arrays, axis=0):
    if len({"biiff"["biufc".index(x.dtype.kind)] for x in arrays}) > 1:
        raise TypeError("unspecified")
    return real(arrays, axis=axis)


@freedom("expand_dims", version="2024.12")
def one_axis_by_keyword_only(real, x, *, axis=0):
    return real(x, int(axis))


@freedom("permute_dims", version="2024.12")
def refuses_negative_axes(real, x, axes):
    return real(x, np.array(axes, "uint8"))


@freedom("squeeze")
def raises_another_error(real, x, axis):
    try:
        return real(x, axis)
    except ValueError as error:
        raise RuntimeError from error


freedom("stack")(refuses_mixed_kinds)


@freedom("reshape")
def accepts_several_unknown_sides(real, x, shape, copy=None):
    return later_unknown_sides_are_one(real, x, shape, copy)


@freedom("flip", version="2024.12")
def takes_any_axis(real, x, axis=None):
    return wraps_the_axis(real, x, axis)


@freedom("broadcast_to", version="2023.12")
def enlarges_the_shape_to_fit(real, x, shape):
    return broadcasts_both_ways(real, x, shape)


@freedom("expand_dims")
def raises_no_index_error(real, x, axis):
    try:
        return real(x, axis)
    except IndexError as error:
        raise RuntimeError from error


def gives_no_view(real, *args, **options):
    return real(*args, **options).copy("F")


for _name in ("broadcast_to", "moveaxis", "permute_dims"):
    freedom(_name)(gives_no_view)


@freedom("roll")
def gives_back_an_unshifted_input(real, x, shift, axis=None):
    out = real(x, shift, axis=axis)
    return x if shift == 0 else out


@freedom("unstack")
def gives_a_tuple_of_its_own(real, x, axis=0):
    return type("Slices", (tuple,), {})(real(x, axis=axis))


@fault("broadcast_shapes", "unknown-sides")
def unknown_sides_count_as_one(real, *shapes):
    return real(*(tuple(1 if side is None else side for side in shape) for shape in shapes))


@freedom("broadcast_shapes")
def marks_unknown_sides_with_nan(real, *shapes):
    out = real(*(tuple(999 if side is None else side for side in shape) for shape in shapes))
    return tuple(np.nan if side == 999 else side for side in out)


@fault("concat", "flattened")
def flattens_in_memory_order(real, arrays, axis=0):
    return real([x.ravel("K") for x in arrays] if axis is None else arrays, axis=axis)


@fault("stack", "shape")
def at_most_64_arrays(real, arrays, axis=0):
    return real(arrays[:64], axis=axis)


@fault("broadcast_arrays", "dtype")
def third_takes_the_first_dtype(real, *arrays):
    return real(*(x.astype(arrays[0].dtype) if i == 2 else x for i, x in enumerate(arrays)))


@fault("roll", "values")
def one_zero_shift_cancels_all(real, x, shift, axis=None):
    return x.copy() if isinstance(shift, tuple) and 0 in shift else real(x, shift, axis=axis)


@fault("squeeze", "shape")
def drops_every_singleton_axis(real, x, axis):
    return np.squeeze(real(x, axis))


@fault("roll", "values")
def shift_is_cut_to_32_bits(real, x, shift, axis=None):
    return real(x, (shift + 2**31) % 2**32 - 2**31 if isinstance(shift, int) else shift, axis=axis)


@fault("concat", "shape")
def shared_memory_counts_once(real, arrays, axis=0):
    return real(arrays[:1] if len(arrays) == 2 and np.shares_memory(*arrays) else arrays, axis=axis)
