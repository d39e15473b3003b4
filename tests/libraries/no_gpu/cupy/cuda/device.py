"""Devices, of which one is current. None can reach another's memory."""

import os
from typing import Any

COUNT = int(os.environ.get("STAND_IN_DEVICES", "2"))
current = [0]  # a stack
lost: list[str] = []  # the error that every call raises after an illegal access
queued: list[Any] = []  # arrays that another stream has yet to fill


def require_context() -> None:
    if lost:
        raise RuntimeError(lost[0])


class Device:
    def __init__(self, device: Any = None) -> None:
        self.id = current[-1] if device is None else int(device)

    def __int__(self) -> int:
        return self.id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and self.id == other.id

    def __repr__(self) -> str:
        return f"<CUDA Device {self.id}>"

    def __enter__(self) -> "Device":
        if self.id not in range(COUNT):
            raise RuntimeError("cudaErrorInvalidDevice")
        current.append(self.id)
        return self

    def __exit__(self, *exception: object) -> None:
        current.pop()

    def synchronize(self) -> None:
        require_context()
        queued[:] = [x for x in queued if x.device != self]
