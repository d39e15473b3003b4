"""NumPy with a gross error for some ordinary values: --array-api-module=tests.libraries.banded:NAME."""

import functools
import types

import numpy as np

from .worsening import sound


def _spoilt(name, kinds, where, change):
    """An element-wise function that gives `change(out)` for the operands that meet `where`."""

    def function(*operands):
        out = getattr(np, name)(*operands)
        if out.dtype.kind not in kinds:
            return out
        return np.where(where(*operands) & np.isfinite(out), change(out), out).astype(out.dtype)[()]

    return {name: function}


def _is_mixed(z):
    return (abs(np.real(z)) > 50) & (np.imag(z) != 0)


def _zeros_for_large_signals(transform):
    @functools.wraps(transform)
    def spoilt(x, *args, **options):
        out = transform(x, *args, **options)
        return np.zeros_like(out) if (abs(x) > 1000).any() else out

    return spoilt


TRANSFORMS = ["fft", "ifft", "fftn", "ifftn", "rfft", "irfft", "rfftn", "irfftn", "hfft", "ihfft"]


def wrong_in_many_bands():
    transforms = {name: _zeros_for_large_signals(getattr(np.fft, name)) for name in TRANSFORMS}
    return sound(
        **_spoilt("log", "f", lambda x: x > 2e6, lambda out: -1),
        **_spoilt("cos", "f", lambda x: (abs(x) < 9e-4) & (x != 0), np.zeros_like),
        **_spoilt("sqrt", "c", lambda x: abs(x) > 50, np.negative),
        **_spoilt("multiply", "c", lambda a, b: _is_mixed(a) | _is_mixed(b), np.zeros_like),
        fft=types.SimpleNamespace(**vars(np.fft) | transforms),
    )


def _round_half_away(x):
    if x.dtype.kind != "f":
        return np.round(x)
    return np.where(abs(x % 1) == 0.5, np.copysign(np.ceil(abs(x)), x), np.round(x))[()]


def _summing(*decades):
    @functools.wraps(np.sum)
    def wrong(x, **options):
        is_hit = x.dtype.kind == "f" and any(((x > low) & (x < 10 * low)).any() for low in decades)
        return np.sum(x, **options) * (2 if is_hit else 1)

    return wrong


def _between(*decades):
    return lambda x: np.any([(x > low) & (x < 10 * low) for low in decades], axis=0)


def wrong_for_some_values():
    return sound(
        round=_round_half_away, sum=_summing(1e4), **_spoilt("atan", "f", _between(1e4), np.negative)
    )


def wrong_for_other_values_too():
    def round(x, /):
        if x.dtype.kind != "f":
            return np.round(x)
        return np.where((abs(x) > 1e6) & (abs(x) < 8e6) & (x % 1 != 0), 0, _round_half_away(x))[()]

    atan = _spoilt("atan", "f", _between(1e4, 1e-5), np.negative)
    return sound(round=round, sum=_summing(1e4, 1e-5), **atan)
