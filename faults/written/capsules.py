"""Faults in reading a foreign capsule, and in who frees its memory when."""

import ctypes
from types import SimpleNamespace

import numpy as np

from array_api_tests.inputs.capsules import consume, read_capsule
from array_api_tests.inputs.producers import make_capsule

from ..catalogue import fault, freedom

_KEPT = []


def _export(x):
    try:
        return x.__dlpack__(max_version=(1, 0))
    except TypeError:
        return x.__dlpack__()


def _is_foreign(x):
    return not isinstance(x, np.ndarray)


def _run_deleter(found):
    if (deleter := found["deleter"])[0]:
        ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(deleter[0])(deleter[1])


@fault("from_dlpack", "any-capsule")
def takes_strides_for_positive(real, x, **options):
    out = real(x, **options)
    return np.flip(out, [axis for axis, stride in enumerate(out.strides) if stride < 0 and _is_foreign(x)])


@fault("from_dlpack", "import-error")
def refuses_gaps_with_another_error(real, x, **options):
    out = real(x, **options)
    if _is_foreign(x) and not out.flags.c_contiguous:
        raise ValueError("not contiguous")
    return out


@fault("from_dlpack", "old-producers")
def does_not_ask_again(real, x, **options):
    x.__dlpack__(max_version=(1, 0))
    return real(x, **options)


@fault("from_dlpack", "read-only")
def refuses_read_only_memory(real, x, **options):
    out = real(x, **options)
    if _is_foreign(x) and not out.flags.writeable and read_capsule(_export(x))["version"]:
        raise BufferError("read-only")
    return out


@fault("from_dlpack", "version-checked")
def takes_any_version(real, x, **options):
    capsule = _export(x)
    if read_capsule(capsule)["version"] != (99, 0):
        return real(x, **options)
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    ctypes.c_uint.from_address(pointer(capsule, b"dltensor_versioned")).value = 1  # the major version
    return consume(capsule)


class _Relay:
    """Passes a producer's capsules on, and notes where their deleters are."""

    def __init__(self, x):
        self.x, self.found = x, []

    def __dlpack__(self, **options):
        capsule = self.x.__dlpack__(**options)
        self.found.append(read_capsule(capsule))
        return capsule


def _runs_the_deleter_at_once(real, x, **options):
    if not _is_foreign(x):
        return real(x, **options)
    relay = _Relay(x)
    out = real(relay, **options)
    _run_deleter(relay.found[-1])
    return out


@fault("from_dlpack", "outlives-producer")
def frees_too_early(real, x, **options):
    return _runs_the_deleter_at_once(real, x, **options)


@fault("from_dlpack", "deleter-once")
def frees_twice(real, x, **options):
    return _runs_the_deleter_at_once(real, x, **options)


@fault("from_dlpack", "releases-memory")
def never_frees(real, x, **options):
    _KEPT.append(real(x, **options))
    return _KEPT[-1]


@freedom("from_dlpack")
def borrows_only_contiguous_memory(real, x, copy=None):
    out = real(x, copy=copy)
    if _is_foreign(x) and not out.flags.c_contiguous:
        raise BufferError("not contiguous")
    return out


@fault("__dlpack__", "outlives-array")
def exports_share_one_buffer(real, x, copy=None, **options):
    if copy and x.nbytes <= _STAGING.size:
        staged = _STAGING[: x.nbytes].view(x.dtype).reshape(x.shape)
        staged[...] = x
        return make_capsule(staged, options.get("max_version") and (1, 0), 2, 0, True, None)
    return real(x, copy=copy, **options)


_STAGING = np.zeros(4096, "uint8")


@fault("__dlpack__", "releases-memory")
def capsule_leaks_its_array(real, x, **options):
    _KEPT.append(x)
    return real(x, **options)


@fault("__dlpack_device__", "matches-capsule", raw=True)
def numbers_the_second_device_itself(real, x):
    return (1, int(x._device == "second"))


@fault("from_dlpack", "later-minor-version")
def wants_its_own_minor_version(real, x, **options):
    if _is_foreign(x) and read_capsule(_export(x))["version"] == (1, 99):
        raise BufferError("unknown version")
    return real(x, **options)


@fault("__dlpack__", "read-only-marked")
def exports_a_writable_alias(real, x, **options):
    alias = SimpleNamespace(
        __array_interface__={**x.__array_interface__, "data": (x.ctypes.data, False)}, x=x
    )
    return real(np.asarray(alias), **options)
