"""The reference library, with troubles that are too violent for faults.written, or that tests must steer.

TROUBLE holds words of the form API:KIND or API:KIND:DTYPE+DTYPE.
"""

import ctypes
import os
import signal
import sys
import time
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from faults import reference


class Panic(BaseException):
    """As PyO3 raises for a panic in Rust."""


def _raise(error):
    raise error


def _recurse():
    _recurse()


def _interrupt():
    os.killpg(0, signal.SIGINT)  # as Ctrl-C does; the tests give the run a process group of its own
    time.sleep(60)


_ACTS = {
    "segfault": lambda: ctypes.string_at(0),
    "abort": os.abort,
    "vanish": lambda: os._exit(0),
    "sleep": lambda: time.sleep(600),
    "freeze": lambda: ctypes.PyDLL(None).sleep(600),  # native code that keeps the interpreter's lock
    "announce-and-freeze": lambda: (Path("called").touch(), _ACTS["freeze"]()),
    "exit": lambda: sys.exit(0),
    "memory": lambda: _raise(MemoryError()),
    "recurse": _recurse,
    "panic": lambda: _raise(Panic("boom")),
    "raise": lambda: _raise(ValueError("``` <b>\x1b[31m\u00e9")),
    "warn": lambda: warnings.warn("harmless", DeprecationWarning, stacklevel=1),
    "interrupt": _interrupt,
}
_WRONGS = {
    "wrong": lambda x, out: x.copy(),
    "minus-zero": lambda x, out: np.where(x == 0, np.zeros_like(out), out),
    "minus-zero-and-nan": lambda x, out: np.where((x == 0) | (x != x), np.zeros_like(out), out),
}


def _plant(api, kind, dtypes=""):
    def function(real, x, *args, **kwargs):
        if dtypes and x.dtype.name not in dtypes.split("+"):
            return real(x, *args, **kwargs)
        if kind in _WRONGS:
            return _WRONGS[kind](x, real(x, *args, **kwargs))
        _ACTS[kind]()
        return real(x, *args, **kwargs)

    context = reference.planted(SimpleNamespace(api=api, function=function, raw=False, replaces=False))
    context.__enter__()
    return context


_kept = []
for _word in os.environ.get("TROUBLE", "").split():
    if _word.startswith("import:"):
        _ACTS[_word.removeprefix("import:")]()
    else:
        _kept.append(_plant(*_word.split(":")))


def __getattr__(name):
    return getattr(reference, name)
