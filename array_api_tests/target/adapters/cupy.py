"""CuPy, raw or through array-api-compat. It refuses implicit transfers and has a current device."""

from typing import Any

from .base import Adapter, CudaStreams


def to_host(x: Any) -> Any:
    synchronize()  # `get` only waits for the current stream, and another device may be writing to x
    with x.device:
        return x.get()


def put(data: Any, device: Any) -> Any:
    import cupy

    synchronize()  # the pool may hand out memory that another device's queued work still writes to
    with cupy.cuda.Device() if device is None else device:
        if data.ndim:
            return cupy.asarray(data, blocking=True)
        # CuPy fills a 0-d array, and takes -0.0 for a plain zero when it does.
        return cupy.asarray(data[None], blocking=True).reshape(())


def address(x: Any) -> tuple[int, Any]:
    return x.data.ptr, x  # CUDA's address space is unified, so devices do not collide


def use_device(device: Any) -> Any:
    return device


def synchronize() -> None:
    import cupy

    for index in range(cupy.cuda.runtime.getDeviceCount()):
        cupy.cuda.Device(index).synchronize()


def new_stream() -> Any:
    import cupy

    return cupy.cuda.Stream(non_blocking=True)


def copy_to_host(values: Any, address: int, stream: int) -> None:
    from cupy.cuda import runtime

    runtime.memcpyAsync(values.ctypes.data, address, values.nbytes, runtime.memcpyDeviceToHost, stream)
    runtime.streamSynchronize(stream)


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
        cuda_streams=CudaStreams(new_stream, copy_to_host),
        cost="kernels",
    )
