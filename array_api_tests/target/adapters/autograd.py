"""Autograd, which traces calls on NumPy arrays."""

from typing import Any

from .base import Autodiff


def wraps(xp: Any) -> bool:
    return any(hasattr(getattr(xp, name, None), "_is_autograd_primitive") for name in ("sin", "add", "exp"))


def vjp(f: Any, *inputs: Any) -> Any:
    import autograd

    # One input at a time: with several at once, autograd sums into arrays of the inputs' dtypes.
    pairs = [autograd.make_vjp(f, i)(*inputs) for i in range(len(inputs))]
    return tuple(pull_back(y) for pull_back, y in pairs)


def grad(f: Any, *inputs: Any) -> Any:
    import autograd

    return tuple(autograd.grad(f, i)(*inputs) for i in range(len(inputs)))


def jacrev(f: Any, *inputs: Any) -> Any:
    import autograd

    return tuple(autograd.jacobian(f, i)(*inputs) for i in range(len(inputs)))


def jvp(f: Any, *inputs: Any) -> Any:
    import autograd

    return tuple(autograd.make_jvp(f, i)(*inputs)(x)[1] for i, x in enumerate(inputs))


AUTODIFF = (Autodiff("autograd", {"vjp": vjp, "grad": grad, "jacrev": jacrev, "jvp": jvp}, jacrev),)
