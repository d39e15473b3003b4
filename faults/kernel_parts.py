"""Conditions and witness data that the model-written faults share."""

import math

import numpy as np


def call(*args, **kwargs):
    return args, kwargs


def ramp(*shape, dtype="float64"):
    return np.arange(1, math.prod(shape) + 1).reshape(shape).astype(dtype)


def noise(*shape, dtype="float64"):
    """Repeatable whole numbers from 1 to 99."""
    return np.random.default_rng(0).integers(1, 100, shape).astype(dtype)


def put(x, key, value):
    x[key] = value
    return x


def arrays(*values):
    return all(isinstance(value, np.ndarray) for value in values)


def alike(x1, x2):
    return arrays(x1, x2) and x1.shape == x2.shape and x1.dtype == x2.dtype


def column_major(x):
    return arrays(x) and x.flags.f_contiguous and not x.flags.c_contiguous


def gapped(x):
    return arrays(x) and not x.flags.f_contiguous and not x.flags.c_contiguous


def backward(x, axis):
    return x.size > 0 and x.shape[axis] > 1 and x.strides[axis] < 0


def stretched(x, axis):
    """Whether the axis comes from broadcasting."""
    return x.size > 0 and x.shape[axis] > 1 and x.strides[axis] == 0


def axes_of(x, axis):
    if axis is None:
        return tuple(range(x.ndim))
    return tuple(one % x.ndim for one in (axis if isinstance(axis, tuple | list) else (axis,)) if x.ndim)


def lanes(x, axis):
    """A matrix with one row for each result of a reduction."""
    axes = axes_of(x, axis)
    kept = [one for one in range(x.ndim) if one not in axes]
    shape = [math.prod(x.shape[one] for one in group) for group in (kept, axes)]
    return x.transpose(*kept, *axes).reshape(shape) if x.ndim else x.reshape(1, 1)


def like(out, values):
    return np.asarray(values).astype(out.dtype).reshape(out.shape)


def blocks(x, length):
    return [x[..., start : start + length] for start in range(0, x.shape[-1], length)]
