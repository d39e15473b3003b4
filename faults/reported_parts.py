"""Ways of misreading memory, and witness data, that the faults after real reports share."""

import ctypes
import math

import numpy as np
from numpy.lib.array_utils import byte_bounds


def counting(xp, *shape, dtype="float64"):
    """An array of the library that counts from 1."""
    return xp.reshape(xp.arange(1, math.prod(shape) + 1, dtype=getattr(xp, dtype)), shape)


def expect(out, values):
    out, values = np.asarray(out), np.asarray(values)
    assert out.shape == values.shape
    assert np.array_equal(out, values, equal_nan=True)


def expect_near(out, values):
    out, values = np.asarray(out), np.asarray(values)
    assert out.shape == values.shape
    assert np.allclose(out, values, rtol=1e-4, atol=1e-6)


def owner(x):
    while isinstance(x.base, np.ndarray):
        x = x.base
    return x


def offset(x):
    """How many elements into its allocation the array starts."""
    return (x.ctypes.data - byte_bounds(owner(x))[0]) // x.itemsize


def steps(x):
    return tuple(stride // x.itemsize for stride in x.strides)


def packed_steps(shape):
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def addresses(shape, strides, start=0):
    places = np.full(shape, start, "int64")
    for index, stride in zip(np.indices(shape, sparse=True), strides, strict=True):
        places += index * stride
    return places


def fetch(x, places):
    """Elements of the allocation behind `x`. A stray place wraps round, so that no fault can crash."""
    if x.size == 0:
        return np.zeros(places.shape, x.dtype)
    low, high = byte_bounds(owner(x))
    memory = np.frombuffer(
        (ctypes.c_char * (high - low)).from_address(low), x.dtype, (high - low) // x.itemsize
    )
    return np.asarray(memory[places % memory.size])


def misread(x, strides=None, start=None):
    """What a kernel sees if it assumes these strides (by default, packed rows) and this start."""
    strides = packed_steps(x.shape) if strides is None else strides
    return fetch(x, addresses(x.shape, strides, offset(x) if start is None else start))


def permuted(x):
    """Whether the array fills its memory, but neither by rows nor by columns."""
    if not isinstance(x, np.ndarray) or x.flags.c_contiguous or x.flags.f_contiguous:
        return False
    return x.transpose(np.argsort(x.strides)).flags.f_contiguous
