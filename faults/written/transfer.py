import numpy as np

from ..catalogue import fault, freedom


@fault("to_device", "device", raw=True)
def stays_put(real, x, device, stream=None):
    return x


@fault("to_device", "values")
def goes_through_float32(real, x, device, stream=None):
    return x.astype("float32").astype(x.dtype) if x.dtype == "float64" else x.copy()


@fault("to_device", "values")
def loses_the_sign_of_zero(real, x, device, stream=None):
    return x + 0 if x.dtype.kind == "f" else x.copy()


@fault("to_device", "shape")
def adds_an_axis_to_0d(real, x, device, stream=None):
    return np.atleast_1d(x)


@fault("to_device", "cpu-string")
def cpu_gives_zeros(real, x, device, stream=None):
    return np.zeros_like(x) if device == "cpu" else x.copy()


@freedom("to_device", raw=True)
def returns_itself_and_refuses_cpu(real, x, device, stream=None):
    if device == "cpu":
        raise ValueError("no such device")
    return x if device == x._device else real(x, device)


@fault("__dlpack__", "values")
def ignores_strides(real, x, **kwargs):
    return real(x.T.reshape(x.shape) if x.ndim > 1 and x.flags.f_contiguous else x, **kwargs)


@fault("__dlpack__", "export-error")
def refuses_views_with_another_error(real, x, **kwargs):
    if not x.flags.c_contiguous:
        raise RuntimeError("not contiguous")
    return real(x, **kwargs)


@fault("__dlpack__", "host-export")
def host_export_is_empty(real, x, dl_device=None, **kwargs):
    return real(np.zeros_like(x) if dl_device else x, dl_device=dl_device, **kwargs)


@fault("__dlpack__", "unknown-device")
def ignores_dl_device(real, x, dl_device=None, **kwargs):
    return real(x, **kwargs)


@fault("__dlpack__", "max-version")
def refuses_future_versions(real, x, max_version=None, **kwargs):
    if max_version and max_version > (1, 0):
        raise ValueError("too new")
    return real(x, max_version=max_version, **kwargs)


@fault("__dlpack__", "legacy-capsule")
def always_versioned(real, x, max_version=None, **kwargs):
    return real(x, max_version=(1, 0), **kwargs)


@fault("__dlpack__", "forced-copy")
def export_ignores_copy(real, x, copy=None, **kwargs):
    return real(x, **kwargs)


@fault("__dlpack__", "no-copy")
def export_copies_when_told_not_to(real, x, copy=None, **kwargs):
    return real(x, copy=copy is not None, **kwargs)


@fault("__dlpack__", "reuses-memory")
def export_copies_by_default(real, x, copy=None, **kwargs):
    return real(x, copy=copy is not False, **kwargs)


@fault("__dlpack__", "copied-flag")
def copies_without_the_flag(real, x, copy=None, **kwargs):
    return real(x.copy() if copy else x, **kwargs)


@freedom("__dlpack__")
def only_legacy_capsules_of_contiguous_arrays(real, x, max_version=None, **kwargs):
    if not x.flags.c_contiguous:
        raise BufferError("not contiguous")
    return real(x, **kwargs)


@freedom("__dlpack__")
def only_versioned_capsules(real, x, max_version=None, **kwargs):
    if max_version is None or max_version < (1, 0):
        raise BufferError("the consumer is too old")
    return real(x, max_version=max_version, **kwargs)


@fault("__dlpack_device__", "values")
def claims_cuda(real, x):
    return (2, 0)


@fault("from_dlpack", "values")
def imports_transposed(real, x, **kwargs):
    return real(x, **kwargs).T


@fault("from_dlpack", "device-inferred", raw=True)
def lands_on_the_default_device(real, x, device=None, **kwargs):
    return real(x, device=device or "first", **kwargs)


@fault("from_dlpack", "device", raw=True)
def import_ignores_device(real, x, device=None, **kwargs):
    return real(x, **kwargs)


@fault("from_dlpack", "export-errors-propagate")
def rewraps_errors(real, x, **kwargs):
    try:
        return real(x, **kwargs)
    except BufferError as error:
        raise RuntimeError("export failed") from error


@freedom("from_dlpack", raw=True)
def takes_only_its_own_arrays(real, x, **kwargs):
    if not hasattr(x, "_device"):
        raise BufferError("host memory is not supported")
    return real(x, **kwargs)
