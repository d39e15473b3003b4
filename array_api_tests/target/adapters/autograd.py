"""Autograd, which traces calls on NumPy arrays."""

from typing import Any

from .base import Autodiff


def wraps(xp: Any) -> bool:
    return any(hasattr(getattr(xp, name, None), "_is_autograd_primitive") for name in ("sin", "add", "exp"))


def vjp(f: Any, *inputs: Any) -> Any:
    import autograd

    pull_back, y = autograd.make_vjp(f, tuple(range(len(inputs))))(*inputs)
    return tuple(pull_back(y))


def grad(f: Any, *inputs: Any) -> Any:
    import autograd

    return tuple(autograd.grad(f, tuple(range(len(inputs))))(*inputs))


def jacrev(f: Any, *inputs: Any) -> Any:
    import autograd

    return tuple(autograd.jacobian(f, i)(*inputs) for i in range(len(inputs)))


def jvp(f: Any, *inputs: Any) -> Any:
    import autograd

    return (autograd.make_jvp(f, tuple(range(len(inputs))))(*inputs)(inputs)[1],)


AUTODIFF = (Autodiff("autograd", {"vjp": vjp, "grad": grad, "jacrev": jacrev, "jvp": jvp}, jacrev),)
