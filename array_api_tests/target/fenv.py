"""The processor's floating-point modes: flush-to-zero and the rounding. This imports nothing heavy."""

import ctypes
import sys

_C = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
_ROOM = 1024  # bytes, which is more than any platform's fenv_t
_LEAST_NORMAL, _NUDGE = sys.float_info.min, 2.0**-60

Modes = object


def current() -> Modes:
    modes = ctypes.create_string_buffer(_ROOM)
    _C.fegetenv(modes)
    return modes


def install(modes: Modes) -> None:
    _C.fesetenv(modes)


def are_usual() -> bool:
    """Subnormal numbers are made and read, and rounding is to nearest. Arithmetic is the fastest test."""
    return _LEAST_NORMAL / 2 > 0 and 1 + _NUDGE == 1 - _NUDGE


# Linux spells FE_DFL_ENV so. Elsewhere the modes are taken to be untouched when this is imported.
USUAL: Modes = ctypes.c_void_p(-1) if sys.platform == "linux" else current()
_configured: list[Modes] = []


def set_aside() -> None:
    """What a conftest.py has set is for the library. The suite's own modules have yet to be imported."""
    if not are_usual():
        _configured[:] = [current()]
        install(USUAL)


def configured() -> Modes | None:
    return _configured[0] if _configured else None
