"""What the model-written held-out faults share.

A bug of one backend (CUDA, MPS) is planted on both devices: the library stands for that backend.
"""

import numpy as np

from .catalogue import reported_fault
from .reported_parts import expect as expect
from .reported_parts import owner

LARGE = 2**20  # stands for a threshold of many more elements
NAN, INF = float("nan"), float("inf")


def held_out(api, witness, raw=False):
    return reported_fault(api, witness, held_out=True, raw=raw)


def expect_near(out, values):
    out, values = np.asarray(out), np.asarray(values)
    assert out.shape == values.shape
    assert np.allclose(out, values, rtol=1e-4, atol=1e-4)


def counting(xp, *shape, dtype=None):
    return xp.reshape(xp.arange(int(np.prod(shape)), dtype=dtype), shape)


def second_device(xp):
    return xp.__array_namespace_info__().devices()[1]


def as_stored(x):
    """The elements in the order of their addresses, whatever the order of the axes."""
    return x.transpose(np.argsort([-abs(stride) for stride in x.strides], stable=True)).ravel()


def read_without_strides(x):
    """What a kernel sees if it reads on from the first element. Beyond the buffer it sees zeros."""
    whole = owner(x)
    if not whole.flags.forc:
        return x
    memory = whole.ravel("K").view("uint8")
    start = x.ctypes.data - memory.ctypes.data
    found = memory[start : start + x.nbytes]
    out = np.zeros(x.nbytes, "uint8")
    out[: found.size] = found
    return out.view(x.dtype).reshape(x.shape)


def poured(values, out):
    """An array like `out` that begins with these values, and has zeros where they run short."""
    flat, values = np.zeros(out.size, out.dtype), np.ravel(values)[: out.size]
    flat[: values.size] = values
    return flat.reshape(out.shape)
