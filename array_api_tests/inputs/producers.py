"""Our own DLPack producer, which can send whatever real ones do. Reproducers carry these functions."""

from typing import Any

import numpy as np

from .layouts import placed


def laid_out(data: Any, strides: Any, offset: int = 0) -> Any:
    """A copy of `data` with these strides, whose first element is `offset` bytes after a 64-byte boundary."""
    strides = [stride * data.itemsize for stride in strides]
    spans = [max(side - 1, 0) * stride for side, stride in zip(data.shape, strides, strict=True)]
    # With room on both sides, a consumer that misreads the capsule gets wrong values and does not crash.
    room = (sum(map(abs, spans)) + data.nbytes + 319) // 64 * 64
    copy = np.ndarray(data.shape, data.dtype, placed(np.zeros(2 * room, "uint8"), offset), room, strides)
    copy[...] = data
    return copy


def make_capsule(
    x: Any, version: Any, flags: int, byte_offset: int, has_strides: bool, on_deletion: Any
) -> Any:
    """A capsule of a NumPy array. `on_deletion` is a function, True for an idle deleter, or False."""
    import ctypes
    import struct

    shape = (ctypes.c_int64 * x.ndim)(*x.shape)
    strides = (ctypes.c_int64 * x.ndim)(*(stride // x.itemsize for stride in x.strides))
    # A callback in Python swallows a pending exception, so there is one only where it is needed.
    idle = ctypes.cast(ctypes.pythonapi.Py_IsInitialized, ctypes.c_void_p).value or 0
    deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(idle if on_deletion is True else on_deletion or 0)
    data, byte_offset = (x.ctypes.data - byte_offset, byte_offset) if x.size else (0, 0)
    dtype = {"i": 0, "u": 1, "f": 2, "V": 4, "c": 5, "b": 6}[x.dtype.kind], 8 * x.itemsize, 1
    arrays = ctypes.addressof(shape), ctypes.addressof(strides) if has_strides else 0
    tensor = struct.pack("PiiiBBHPPQ", data, 1, 0, x.ndim, *dtype, *arrays, byte_offset)
    owner = struct.pack("PP", 1, ctypes.cast(deleter, ctypes.c_void_p).value or 0)
    fields = (
        struct.pack("II", *version) + owner + struct.pack("Q", flags) + tensor if version else tensor + owner
    )
    managed, name = ctypes.create_string_buffer(fields), b"dltensor_versioned" if version else b"dltensor"
    # A consumer may hold on to these until the process ends.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object((x, shape, strides, deleter, managed, name)))
    new = ctypes.pythonapi["PyCapsule_New"]
    new.restype = ctypes.py_object
    return new(managed, name, ctypes.c_void_p(idle))


def producer(
    x: Any,
    version: Any = (1, 0),
    keywords: bool = True,
    byte_offset: int = 0,
    has_strides: bool = True,
    read_only: bool = False,
    has_deleter: bool = True,
    exports: Any = None,
) -> Any:
    """Exports a NumPy array. With a list of `exports`, each gets memory that its deleter spoils."""

    class Producer:
        def __dlpack__(
            self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: Any = None
        ) -> Any:
            if stream is not None:
                raise ValueError("host memory has no streams")
            if dl_device not in (None, (1, 0)):
                raise BufferError("the data cannot leave the host")
            data = placed(x, 0) if copy or exports is not None else x
            export: Any = {"deleted": 0, "unheld": object()}

            def delete(pointer: Any) -> None:
                export["deleted"] += 1
                data[...] = 0

            given = version if max_version and max_version[0] >= 1 else None
            flags = 2 if copy else int(read_only)
            deleter = has_deleter and (exports is None or delete)
            capsule = make_capsule(data, given, flags, byte_offset, has_strides, deleter)
            if exports is not None:
                export.update(capsule=capsule, delete=delete)
                exports.append(export)
            return capsule

        def __dlpack_device__(self) -> Any:
            return 1, 0

    class OldProducer(Producer):
        def __dlpack__(self, *, stream: Any = None) -> Any:  # type: ignore[override]
            return super().__dlpack__(stream=stream)

    return Producer() if keywords else OldProducer()


def deletions(exports: Any) -> list[int]:
    """How often each deleter has run. This stands in for the destructor of a capsule that nobody holds."""
    import ctypes
    import sys

    destructor = ctypes.pythonapi["PyCapsule_GetDestructor"]
    destructor.restype, destructor.argtypes = ctypes.c_void_p, [ctypes.py_object]
    for export in exports:
        if "capsule" in export and sys.getrefcount(export["capsule"]) == sys.getrefcount(export["unheld"]):
            capsule = export.pop("capsule")
            if "used_" not in repr(capsule) and destructor(capsule):  # a consumer may disarm it either way
                export["delete"](None)
    return [export["deleted"] for export in exports]


def final_deletions(exports: Any, xp: Any) -> list[int]:
    """The same, after a library that frees memory late has had its chance."""
    import gc
    import time

    for pause in (0.01, 0.1):
        if 0 in deletions(exports):
            gc.collect()
            xp.asarray(np.ones(1, "float32"))
            time.sleep(pause)
    return deletions(exports)


def failing_producer(device: Any) -> Any:
    class Producer:
        def __dlpack__(self, *args: Any, **options: Any) -> Any:
            raise BufferError("this array cannot be exported")

        def __dlpack_device__(self) -> Any:
            return device

    return Producer()
