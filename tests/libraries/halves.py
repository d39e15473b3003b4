"""The reference library with float16 and bfloat16, worked out in single precision and rounded once."""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import ml_dtypes
import numpy as np

from array_api_tests.spec import load_spec, releases
from faults import reference

HALVES = {"float16": np.dtype("float16"), "bfloat16": np.dtype(ml_dtypes.bfloat16)}
_COMPUTING = ("elementwise", "operators", "statistics", "linear-algebra", "linalg")


def is_half(x):
    return isinstance(x, np.ndarray) and x.dtype in HALVES.values()


def in_single(real, *args, **kwargs):
    """`real` on float32 copies of the half-precision arguments, with the result in their dtype."""
    floating = {x.dtype for x in args if isinstance(x, np.ndarray) and x.dtype.kind in "fV"}
    dtype = kwargs.get("dtype")
    if dtype is None:
        dtype = floating.pop() if len(floating) == 1 else np.dtype("float32")
    elif dtype in HALVES.values():
        args, kwargs = [args[0].astype(dtype), *args[1:]], kwargs | {"dtype": np.dtype("float32")}
    return _narrowed(real(*(x.astype("float32") if is_half(x) else x for x in args), **kwargs), dtype)


def _narrowed(result, dtype):
    if isinstance(result, tuple):
        return type(result)(*(_narrowed(part, dtype) for part in result))
    return np.asarray(result).astype(dtype) if result.dtype == "float32" else result


def cast_once(real, x, dtype, **options):
    """Rounding to odd on the way keeps the second rounding from meeting a false tie."""
    if dtype == HALVES["bfloat16"] and x.dtype.name in ("float64", "int32", "int64"):
        near = x.astype("float32")
        pairs = zip(x.reshape(-1).tolist(), near.reshape(-1).tolist(), strict=True)
        steps = np.array([(abs(a) > abs(b)) - (abs(a) < abs(b)) for a, b in pairs], "int32").reshape(x.shape)
        bits = near.view("int32")
        x = np.asarray(bits + steps * (bits % 2 == 0)).view("float32")
    return real(x, dtype, **options)


@contextmanager
def with_halves(**faults):
    """`faults` replace the sound functions. Each is given NumPy's, and then the arguments."""
    apis = load_spec(releases()[-1]).apis.values()
    sound = {api.name: in_single for api in apis if api.chapter in _COMPUTING and not api.mutates}
    functions = {**sound, "astype": cast_once, **faults}
    del functions["nextafter"]
    with ExitStack() as stack:
        for name, dtype in HALVES.items():
            setattr(reference, name, dtype)
            stack.callback(delattr, reference, name)
        for api, function in functions.items():
            plant = SimpleNamespace(api=api, function=function, raw=False, replaces=False)
            stack.enter_context(reference.planted(plant))
        yield
