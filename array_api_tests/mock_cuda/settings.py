"""The variables that shape the mock's machine."""

import os
from dataclasses import dataclass

from ..errors import unknown

DEVICES, PEERS = "ARRAY_API_TESTS_MOCK_DEVICES", "ARRAY_API_TESTS_MOCK_PEER_ACCESS"
DEVICE_NAME = "Mock CUDA device"


@dataclass(frozen=True)
class MockSettings:
    devices: int
    has_peer_access: bool

    @classmethod
    def read(cls) -> "MockSettings":
        return cls(_number(DEVICES, range(1, 9), default=2), bool(_number(PEERS, range(2), default=1)))


def given_variables() -> list[str]:
    """As a shell takes them, for a command that repeats the run. Call it once they have been read."""
    return [f"{name}={text}" for name in (DEVICES, PEERS) if (text := os.environ.get(name, "").strip())]


def _number(name: str, allowed: range, default: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if text not in map(str, allowed):
        raise unknown(f"value of {name}", text, map(str, allowed))
    return int(text)
