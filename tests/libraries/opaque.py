"""A library whose arrays only its own `fetch` can read. `flip` is wrong in float32, and aborts in int8."""

import os
import time

import numpy as np

float32, int8 = np.float32, np.int8


class Array:
    def __init__(self, data):
        self.data, self.dtype, self.shape = data, data.dtype, data.shape

    def __array__(self, *args, **kwargs):
        raise TypeError("call fetch")


def fetch(x):
    return x.data.copy()


def asarray(data, /, *, dtype=None):
    return Array(np.array(data, dtype))


def add(x1, x2, /):
    time.sleep(float(os.environ.get("DELAY", 0)))
    return Array(x1.data + x2.data)


def flip(x, /, *, axis=None):
    if x.dtype == int8:
        os.abort()
    return Array(np.asarray(np.flip(x.data, axis) + np.array(x.dtype == float32, x.dtype)))
