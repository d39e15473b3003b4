"""Puts each part of the mock where CuPy will find it, and makes sure that it does."""

import os
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from ..errors import UsageError
from . import cublas, cufft, cusolver, nvrtc, runtime, thrust
from .building import INCLUDE
from .settings import DEVICE_NAME, MockSettings
from .tables import redirect
from .usage import usage

_NOT_SUPPORTED = 801
_PLAYED_LIBRARIES = ("cublas", "cublasLt", "cufft", "cusolver")


def connect(settings: MockSettings) -> None:
    """Raises what CuPy or its bindings raise, if they are not as expected."""
    os.environ["CUPY_ACCELERATORS"] = ""  # CUB comes compiled for a GPU
    os.environ["CUPY_CACHE_IN_MEMORY"] = "1"  # our images must never reach the cache that a GPU would use
    native = runtime.library()
    if not native.mock_has_fma():
        raise UsageError("the mock CUDA needs a processor with fused multiply-add (FMA), as a GPU has.")
    native.mock_set_up(DEVICE_NAME.encode(), settings.devices, settings.has_peer_access)
    for module in ("cuda.bindings.cyruntime", "cuda.bindings.cydriver"):
        redirect(module, lambda name, _: getattr(native, name, None), _NOT_SUPPORTED)
    for library in (cublas, cusolver, cufft):
        library.install()
    pathfinder = import_module("cuda.pathfinder")
    load = pathfinder.load_nvidia_dynamic_lib
    finders = {
        "find_nvidia_header_directory": lambda name: str(INCLUDE),
        "load_nvidia_dynamic_lib": lambda name: None if name in _PLAYED_LIBRARIES else load(name),
    }
    _replace(pathfinder, finders)
    compiler = import_module("cupy_backends.cuda.libs.nvrtc")
    _replace(compiler, nvrtc.functions(compiler.NVRTCError))
    _replace(import_module("cupy.cuda.thrust"), thrust.functions())
    _require_fit()


def _replace(module: ModuleType, functions: Mapping[str, Any]) -> None:
    for name, function in functions.items():
        getattr(module, name)  # one that CuPy has renamed would go on calling the real thing
        setattr(module, name, function)


def _require_fit() -> None:
    """Only through what lies below CuPy's array functions, whose faults are for the checks to find."""
    import cupy

    cuda = cupy.cuda
    name = cuda.runtime.getDeviceProperties(0)["name"].decode()
    if name != DEVICE_NAME:
        raise RuntimeError(f"it has reached {name}, and not the mock")
    cuda.cublas.getVersion(cuda.Device().cublas_handle)
    cuda.cusolver.getProperty(0)
    cuda.cufft.getVersion()
    cupy.RawKernel('extern "C" __global__ void probe() {}', "probe")((1,), (1,), ())
    cuda.runtime.deviceSynchronize()
    if usage.lacking:
        raise RuntimeError(f"it calls {', '.join(sorted(usage.lacking))}")
