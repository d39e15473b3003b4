from contextlib import nullcontext
from types import SimpleNamespace

from .device import COUNT, Device

__all__ = ["Device", "ExternalStream", "Stream", "runtime"]

runtime = SimpleNamespace(
    getDeviceCount=lambda: COUNT, getDeviceProperties=lambda index: {"name": b"Stand-in GPU"}
)


class Stream(nullcontext[None]):
    def __init__(self, null: bool = False, non_blocking: bool = False) -> None:
        super().__init__()
        self.ptr = 0 if null else id(self)


class ExternalStream(Stream):
    def __init__(self, ptr: int) -> None:
        super().__init__()
        self.ptr = ptr
