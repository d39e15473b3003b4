"""The real CuPy, with the fault that BROKEN names. It runs on the mock CUDA."""

import os
from functools import wraps

import cupy as xp

_export = xp.ndarray.__dlpack__


def _after(name, change):
    sound = getattr(xp, name)
    setattr(xp, name, wraps(sound)(lambda x, *args, **options: change(sound(x, *args, **options), x)))


def nothing():
    pass


def astype_gives_a_view():
    _after("astype", lambda out, x: x[...] if out.dtype == x.dtype and out is not x else out)


def astype_works_in_another_stream():
    """No fault of the library's: a reader has to wait for the device."""

    def copied_later(out, x):
        out.device.synchronize()
        with xp.cuda.Stream(non_blocking=True):
            late = xp.empty_like(out)
            late[...] = out
        kept.append(out)
        return out if out is x else late

    kept = []  # else the pool would hand their memory out while it is still to be read
    _after("astype", copied_later)


def flip_ignores_strides():
    _after("flip", lambda out, x: out if x.flags.c_contiguous else xp.zeros_like(out))


def flip_reads_misaligned_memory():
    read = xp.RawKernel('extern "C" __global__ void peek(char* p) { *p = *(int*)(p + 1) > 0; }', "peek")

    def launch(out, x):
        if x.dtype == "bool":
            read((1,), (1,), (xp.zeros(8, "int8"),))
        return out

    _after("flip", launch)


def export_ignores_the_stream():
    def export(x, *, stream=None, **options):
        return _export(x, stream=-1, **options)

    xp.ndarray.__dlpack__ = export


def host_export_does_not_wait():
    def export(x, *, dl_device=None, **options):
        if dl_device != (1, 0):
            return _export(x, dl_device=dl_device, **options)
        with xp.cuda.Stream(non_blocking=True):
            return _export(x, dl_device=dl_device, **options)

    xp.ndarray.__dlpack__ = export


def sort_takes_the_last_axis():
    sound = xp.sort
    xp.sort = wraps(sound)(lambda x, axis=-1, **options: sound(x, **options))


def flip_needs_managed_memory():
    _after("flip", lambda out, x: xp.cuda.malloc_managed(8) and out)


def flip_needs_a_texture():
    read = xp.RawKernel('extern "C" __global__ void sample() { tex1D<float>(0, 0); }', "sample")
    _after("flip", lambda out, x: read((1,), (1,), ()) or out)


globals()[os.environ["BROKEN"]]()
