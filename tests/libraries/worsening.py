"""NumPy with one trouble each, as factories: --array-api-module=tests.libraries.worsening:NAME."""

import ctypes
import functools
import itertools
import time
import types

import numpy as np

from faults import reference


def sound(**changes):
    """A copy of NumPy's namespace. A change to None removes the name."""
    kept = ("__array_api_version__", "__array_namespace_info__", "__version__")
    names = {name: value for name, value in vars(np).items() if not name.startswith("__") or name in kept}
    names |= {"linalg": np.linalg, "fft": np.fft} | changes
    return types.SimpleNamespace(**{name: value for name, value in names.items() if value is not None})


def _flip_refusing(is_refused, error=ValueError):
    def flip(x, /, *, axis=None):
        if x.size and isinstance(axis, int) and is_refused(axis):
            raise error("this axis is not supported")
        return np.flip(x, axis=axis)

    return sound(flip=flip)


def flip_refuses_negative_axes():
    return _flip_refusing(lambda axis: axis < 0)


def flip_refuses_the_last_axis():
    return _flip_refusing(lambda axis: axis == -1)


def flip_refuses_any_axis():
    return _flip_refusing(lambda axis: True)


def flip_refuses_with_another_error():
    return _flip_refusing(lambda axis: axis < 0, IndexError)


def roll_refuses_none(spoil=lambda out: out):
    def roll(x, /, shift, *, axis=...):
        if axis is None:
            raise TypeError("axis must be an integer")
        out = np.roll(x, shift, None if axis is ... else axis)
        return spoil(out) if isinstance(axis, int) else out

    return sound(roll=roll)


def roll_gives_zeros():
    return roll_refuses_none(np.zeros_like)


def sqrt_last_digit(spoil=lambda root: np.nextafter(root, 0)):
    def sqrt(x, /):
        root = np.sqrt(x)
        return np.where(np.isfinite(root), spoil(root), root) if x.dtype.kind == "f" else root

    return sound(sqrt=sqrt)


def sqrt_fourth_digit():
    return sqrt_last_digit(lambda root: root * root.dtype.type(1.0003))


def sqrt_halved():
    return sqrt_last_digit(lambda root: root / 2)


def no_extensions():
    return sound(linalg=None, fft=None)


def no_sin():
    return sound(sin=None)


def no_int16():
    class Info(np.__array_namespace_info__):
        def dtypes(self, **options):
            return {name: dtype for name, dtype in super().dtypes(**options).items() if name != "int16"}

    return sound(__array_namespace_info__=Info)


def one_device_of_two():
    class Info:
        def __getattr__(self, name):
            return getattr(reference.__array_namespace_info__(), name)

        def devices(self):
            return reference.__array_namespace_info__().devices()[:1]

    class Namespace:
        __array_namespace_info__ = Info

        def __getattr__(self, name):
            return getattr(reference, name)

    return Namespace()


def stale_sum():
    """Remembers a result by its input alone, whatever the axis."""
    cache = {}

    @functools.wraps(np.sum)
    def total(x, **options):
        return cache.setdefault(id(x), (x, np.sum(x, **options)))[1]

    return sound(sum=total)


def flip_adds_an_axis_to_int8():
    return sound(flip=lambda x, /, *, axis=None: np.flip(x, axis)[None if x.dtype == "int8" else ...])


def flip_has_no_axis():
    return sound(flip=lambda x, /: np.flip(x))


def sum_has_no_dtype(refuses_keepdims=lambda x: False):
    def total(x, /, *, axis=None, keepdims=...):
        if keepdims is not ... and refuses_keepdims(x):
            raise TypeError("keepdims is not supported")
        return np.sum(x, axis=axis, keepdims=keepdims is True)

    return sound(sum=total)


def sum_has_no_dtype_nor_keepdims_for_float32():
    return sum_has_no_dtype(lambda x: x.dtype == "float32")


def racy_add():
    calls = itertools.count(1)

    def add(x1, x2, /):
        out = np.add(x1, x2)
        return np.full_like(out, 77) if next(calls) % 100 == 0 else out

    return sound(add=add)


def exits_quietly():
    """As Fortran's STOP does."""

    def sin(x, /):
        return ctypes.CDLL(None).exit(0) if x.dtype == np.complex64 else np.sin(x)

    return sound(sin=sin)


def flip_dies_on_reversed_views():
    def flip(x, /, *, axis=None):
        return ctypes.string_at(0) if min(x.strides, default=0) < 0 else np.flip(x, axis=axis)

    return sound(flip=flip)


def flip_dies_on_reversed_views_and_ignores_axis():
    dying = flip_dies_on_reversed_views().flip
    return sound(flip=lambda x, /, *, axis=None: dying(x))


def segfaults_at_import():
    ctypes.string_at(0)


def exits_at_import():
    ctypes.CDLL(None).exit(0)


def hangs_at_import():
    time.sleep(600)


def poisoned_by_cos(at_once=True):
    """After cos of float64 every function raises, as after an illegal access on a GPU."""
    poisoned = []

    def guard(name, function):
        @functools.wraps(function)
        def guarded(*args, **kwargs):
            is_culprit = name == "cos" and getattr(args[0], "dtype", None) == np.float64
            was_poisoned = bool(poisoned)
            poisoned.extend([name] * is_culprit)
            if was_poisoned or (is_culprit and at_once):
                raise RuntimeError("an illegal memory access was encountered")
            return function(*args, **kwargs)

        return guarded

    names = vars(sound()).items()
    return sound(**{name: guard(name, f) for name, f in names if callable(f) and not isinstance(f, type)})


def silently_poisoned_by_cos():
    return poisoned_by_cos(at_once=False)


def _claiming(capabilities):
    class Info(np.__array_namespace_info__):
        def capabilities(self):
            return super().capabilities() | capabilities

    return Info


def claims_2023():
    return sound(__array_api_version__="2023.12")


def flip_zeros_complex_and_claims_2021():
    def flip(x, /, *, axis=None):
        return np.zeros_like(x) if x.dtype.kind == "c" else np.flip(x, axis=axis)

    return sound(flip=flip, __array_api_version__="2021.12")


def clip_zeros_and_claims_2022():
    return sound(clip=lambda x, /, min=None, max=None: np.zeros_like(x), __array_api_version__="2022.12")


def disclaims_array_repeats_and_claims_2025():
    def repeat(x, repeats, /, *, axis=None):
        if not isinstance(repeats, int):
            raise NotImplementedError
        return np.repeat(x, repeats, axis=axis)

    info = _claiming({"data-dependent shapes": False})
    return sound(repeat=repeat, __array_namespace_info__=info, __array_api_version__="2025.12")


def flip_zeros_from_3d_and_claims_2_dimensions():
    def flip(x, /, *, axis=None):
        return np.zeros_like(x) if x.ndim >= 3 else np.flip(x, axis=axis)

    return sound(flip=flip, __array_namespace_info__=_claiming({"max dimensions": 2}))


def flip_refuses_complex():
    def flip(x, /, *, axis=None):
        if x.dtype.kind == "c":
            raise TypeError("complex is not supported")
        return np.flip(x, axis=axis)

    return sound(flip=flip)


def flip_refuses_six_axes():
    """No class of shapes has six axes, so only a draw finds this."""

    def flip(x, /, *, axis=None):
        if x.ndim == 6:
            raise IndexError("six axes")
        return np.flip(x, axis=axis)

    return sound(flip=flip)


def roll_refuses_uint32(is_wrong=lambda x: False):
    def roll(x, /, shift, *, axis=None):
        if x.dtype == np.uint32:
            raise TypeError("uint32 is not supported")
        return np.zeros_like(x) if is_wrong(x) else np.roll(x, shift, axis=axis)

    return sound(roll=roll)


def roll_refuses_uint32_and_zeros_a_drawn_shape():
    return roll_refuses_uint32(lambda x: 17 in x.shape)


def flip_zeros_on_device_1():
    import array_api_strict as strict

    def flip(x, /, *, axis=None):
        return strict.zeros_like(x) if x.device == strict.Device("device1") else right(x, axis=axis)

    right, strict.flip = strict.flip, flip
    return strict


def sort_reverses_equal_zeros():
    """Only a `should` clause asks for their order."""

    def sort(x, /, *, axis=-1, descending=False, stable=True):
        if descending:
            return np.flip(np.sort(x, axis=axis, stable=True), axis=axis)
        return np.sort(np.flip(x, axis=axis), axis=axis, stable=True)

    return sound(sort=sort)


def sin_off_by(steps):
    def sin(x, /):
        out = np.sin(x)
        for _ in range(steps if x.dtype.kind == "f" else 0):
            out = np.nextafter(out, 0 * out)
        return out

    return sound(sin=sin)


def sin_last_digits():
    return sin_off_by(12)


def sum_without_dtype():
    return sound(sum=lambda x, /, *, axis=None, keepdims=False: np.sum(x, axis=axis, keepdims=keepdims))


def sum_without_dtype_or_keepdims():
    return sound(sum=lambda x, /, *, axis=None: np.sum(x, axis=axis))


def sum_giving(dtype_of):
    """Sums of the narrow signed integers are of another dtype than the default one."""

    def total(x, /, *, axis=None, dtype=None, keepdims=False):
        out = np.sum(x, axis=axis, dtype=dtype, keepdims=keepdims)
        is_narrow = dtype is None and x.dtype.kind == "i" and x.dtype.itemsize < 8
        return out.astype(dtype_of(x)) if is_narrow else out

    return sound(sum=total)


def sum_gives_int32():
    return sum_giving(lambda x: "int32")


def sum_gives_int8_for_matrices():
    return sum_giving(lambda x: "int8" if x.ndim == 2 else "int32")


def sum_keeps_its_dtype():
    return sum_giving(lambda x: x.dtype)
