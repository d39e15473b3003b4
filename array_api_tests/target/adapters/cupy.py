"""CuPy, raw or through array-api-compat. It refuses implicit transfers and has a current device."""

from typing import Any

from .base import Adapter


def to_host(x: Any) -> Any:
    with x.device:
        x.device.synchronize()  # `get` only waits for the current stream
        return x.get()


def put(data: Any, device: Any) -> Any:
    import cupy

    with cupy.cuda.Device() if device is None else device:
        return cupy.asarray(data, blocking=True)


def address(x: Any) -> tuple[int, Any]:
    return x.data.ptr, x  # CUDA's address space is unified, so devices do not collide


def use_device(device: Any) -> Any:
    return device


def synchronize() -> None:
    import cupy

    for index in range(cupy.cuda.runtime.getDeviceCount()):
        cupy.cuda.Device(index).synchronize()


def adapt(xp: Any) -> Adapter:
    import cupy

    indices = range(cupy.cuda.runtime.getDeviceCount())
    cuda = "__import__('cupy').cuda"
    return Adapter(
        "cupy",
        to_host,
        put,
        address,
        use_device,
        synchronize=synchronize,
        gpus=[cupy.cuda.runtime.getDeviceProperties(index)["name"].decode() for index in indices],
        devices=[f"{cuda}.Device({index})" for index in indices],
        streams=[f"{cuda}.Stream(non_blocking=True)"],
        cost="kernels",
    )
