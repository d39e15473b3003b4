import numpy as np

from ..catalogue import fault, freedom


@fault("argsort", "stable")
def stable_only_when_short(real, x, axis=-1, descending=False, stable=True):
    if x.shape[axis] <= 16 or descending:
        return real(x, axis, descending)
    return np.flip(real(x, axis, True), axis)


@fault("argsort", "descending")
def descending_reverses_the_ties(real, x, axis=-1, descending=False, stable=True):
    return np.flip(real(x, axis), axis) if descending else real(x, axis)


@fault("sort", "descending")
def descending_by_negation(real, x, axis=-1, descending=False, stable=True):
    return -real(-x, axis) if descending else real(x, axis)


@fault("sort", "values")
def ignores_the_axis(real, x, axis=-1, **options):
    return real(x, **options)


@fault("sort", "unordered-values")
def nan_becomes_infinity(real, x, **options):
    return real(np.where(x != x, np.inf, x).astype(x.dtype) if x.dtype.kind == "f" else x, **options)


@fault("sort", "copy")
def returns_a_sorted_input(real, x, **options):
    out = real(x, **options)
    return x if out.tobytes() == x.tobytes() else out


@fault("sort", "inputs-unaltered")
def sorts_in_place(real, x, **options):
    out = real(x, **options)
    if x.flags.writeable:
        x[...] = out
    return out


def _total_order(x, axis, descending):
    """NaN first, and -0 before +0."""
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    keys = np.where(x != x, -2, 2 * ranks - (np.signbit(x) & (x == 0)))
    return np.argsort(-keys if descending else keys, axis, stable=True)


@freedom("argsort")
def another_total_order(real, x, axis=-1, descending=False, stable=True):
    return _total_order(x, axis, descending)


@freedom("sort")
def nan_first_and_zeros_by_sign(real, x, axis=-1, descending=False, stable=True):
    return np.take_along_axis(x, _total_order(x, axis, descending), axis)


@freedom("argsort")
def reverses_ties_when_it_may(real, x, axis=-1, descending=False, stable=True):
    return real(x, axis, descending) if stable else np.flip(real(x, axis, not descending), axis)


def _by_comparison(x, axis, descending):
    """No number gets past a NaN, with which every comparison is false."""
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    stretches = 2 * (x != x).cumsum(axis) - (x != x)
    return np.lexsort((-ranks if descending else ranks, stretches), axis)


@freedom("argsort")
def leaves_nan_in_place(real, x, axis=-1, descending=False, stable=True):
    return _by_comparison(x, axis, descending)


@freedom("sort")
def sorts_only_between_nans(real, x, axis=-1, descending=False, stable=True):
    return np.take_along_axis(x, _by_comparison(x, axis, descending), axis)


@fault("argsort", "order-across-nan")
def stops_at_each_nan(real, x, **options):
    return leaves_nan_in_place(real, x, **options)


@fault("sort", "values")
def blocks_are_not_merged(real, x, **options):
    if x.ndim > 1 or x.size <= 4096:
        return real(x, **options)
    return np.concatenate([real(x[:4096], **options), real(x[4096:], **options)])


@fault("argsort", "stable")
def descending_input_is_only_reversed(real, x, **options):
    falling = x.ndim == 1 and not options and (x[1:] <= x[:-1]).all()
    return np.arange(x.size)[::-1] if falling else real(x, **options)
