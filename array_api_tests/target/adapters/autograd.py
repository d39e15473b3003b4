"""Autograd, which traces calls on NumPy arrays."""

from collections.abc import Callable
from typing import Any

from .base import Autodiff


def wraps(xp: Any) -> bool:
    return any(hasattr(getattr(xp, name, None), "_is_autograd_primitive") for name in ("sin", "add", "exp"))


def vjp(f: Any, *inputs: Any, cotangent: Any = None) -> Any:
    import autograd

    # One input at a time: with several at once, autograd sums into arrays of the inputs' dtypes.
    pairs = [autograd.make_vjp(f, i)(*inputs) for i in range(len(inputs))]
    return tuple(pull_back(y if cotangent is None else cotangent) for pull_back, y in pairs)


def grad(f: Any, *inputs: Any) -> Any:
    import autograd

    return tuple(autograd.grad(f, i)(*inputs) for i in range(len(inputs)))


def jacrev(f: Any, *inputs: Any) -> Any:
    import autograd

    return tuple(autograd.jacobian(f, i)(*inputs) for i in range(len(inputs)))


def jvp(f: Any, *inputs: Any, tangents: Any = None) -> Any:
    import autograd

    parts = tuple(autograd.make_jvp(f, i)(*inputs)(t)[1] for i, t in enumerate(tangents or inputs))
    return (sum(parts[1:], parts[0]),) if tangents else parts


_ABSENT = "^NotImplementedError|^TypeError: Grad only applies to real scalar"
_MODES: dict[str, Callable[..., Any]] = {"vjp": vjp, "grad": grad, "jacrev": jacrev, "jvp": jvp}
AUTODIFF = (Autodiff("autograd", _MODES, jacrev, absent=_ABSENT, conjugates=False),)
