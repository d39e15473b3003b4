"""NumPy with one bad habit each. Every answer that it does give is right, unless the name says otherwise.

Some leave files in the current folder, from which a test can tell what happened.
"""

import atexit
import ctypes
import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from .worsening import sound

_kept = []


def _before(name, action):
    """`action` is given the first argument of each call."""

    def function(x, /, *args, **kwargs):
        action(x)
        return getattr(np, name)(x, *args, **kwargs)

    return sound(**{name: function})


def _log(name, text):
    with Path(name).open("a") as stream:
        print(text, file=stream)


def _abort():
    _log("deaths", "abort")
    os.abort()


def _hang():
    _log("deaths", "hang")
    time.sleep(600)


def roll_hangs():
    return _before("roll", lambda x: _hang())


def flip_crashes():
    return _before("flip", lambda x: _abort())


def roll_crashes_on_negative_axes():
    def roll(x, /, shift, *, axis=None):
        if isinstance(axis, int) and axis < 0:
            _abort()
        return np.roll(x, shift, axis=axis)

    return sound(roll=roll)


def broadcast_to_crashes():
    return _before("broadcast_to", lambda x: _abort())


def concat_crashes():
    return _before("concat", lambda x: _abort())


def flip_crashes_in_float64():
    return _before("flip", lambda x: x.dtype == np.float64 and _abort())


def negative_crashes_on_one_value():
    return _before("negative", lambda x: x.dtype == np.int8 and (x == 127).any() and _abort())


def negative_crashes_and_reuses_a_buffer():
    crashing, buffers = negative_crashes_on_one_value().negative, {}

    def negative(x, /):
        if x.dtype != np.float64 or not x.ndim:
            return crashing(x)
        return np.negative(x.copy(), out=buffers.setdefault(x.shape, np.empty(x.shape)))

    return sound(negative=negative)


def negative_crashes_in_three_ways():
    def is_deadly(x):
        return (
            (x.dtype == np.int8 and (x == 127).any())
            or (x.dtype == np.float32 and not x.size)
            or (x.dtype == np.complex64 and x.ndim > 4)
        )

    return _before("negative", lambda x: is_deadly(x) and _abort())


def negative_crashes_in_three_ways_and_is_wrong():
    crashing = negative_crashes_in_three_ways().negative
    return sound(negative=lambda x, /: x + 0 if x.dtype == np.float64 and x.ndim == 3 else crashing(x))


def _start_children():
    """Two workers, a daemon in a session of its own, and a file that only `atexit` removes."""
    pool = ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("fork"))
    pool.submit(int).result()
    daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
    _kept.extend([pool, daemon])
    for pid in (os.getpid(), daemon.pid, *pool._processes):
        _log("pids", pid)
    spill = Path(f"{os.getpid()}.spill")
    spill.touch()
    atexit.register(spill.unlink)


def keeps_a_pool():
    _start_children()
    return sound()


def keeps_a_pool_and_sleeps():
    _start_children()
    return _before("flip", lambda x: _hang())


def keeps_a_pool_and_holds_the_gil():
    _start_children()
    return _before("flip", lambda x: (_log("deaths", "hang"), ctypes.PyDLL(None).sleep(600)))


def freezes_at_import():
    keeps_a_pool_and_holds_the_gil().flip(None)


def never_exits():
    _start_children()
    atexit.register(time.sleep, 600)
    return sound()


def sin_sets_error_state():
    def sin(x, /):
        _log("states", np.geterr()["over"])
        with np.errstate(all="ignore"):
            out = np.sin(x)
        np.seterr(all="raise")
        return out

    return sound(sin=sin)


def raises_on_underflow():
    np.seterr(under="raise")
    return _before("flip", lambda x: _log("states", np.geterr()["under"]))


def _is_flushing():
    return sys.float_info.min / 2 == 0


def torch_that_flushes():
    import array_api_compat.torch as xp
    import torch

    def exp(x, /):
        _log("states", _is_flushing())
        return real(x)

    torch.set_flush_denormal(True)
    real, xp.exp = xp.exp, exp
    return xp


def interrupts():
    def stop(x):
        raise KeyboardInterrupt

    return _before("flip", stop)


def floods():
    megabytes = iter(range(300))
    return _before("flip", lambda x: next(megabytes, None) is not None and os.write(1, b"x" * 2**20))


def leaks_under_a_cap():
    import resource

    pages = int(Path("/proc/self/statm").read_text().split()[0])
    cap = pages * resource.getpagesize() + 2**30
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    return _before("flip", lambda x: _kept.append(np.empty(2**20)))


def flip_gives_what_concat_refuses():
    class Odd(np.ndarray):
        pass

    def concat(arrays, /, *, axis=0):
        if any(isinstance(x, Odd) for x in arrays):
            raise TypeError("not a plain array")
        return np.concat(arrays, axis=axis)

    return sound(concat=concat, flip=lambda x, /, **options: np.asarray(np.flip(x, **options)).view(Odd))
