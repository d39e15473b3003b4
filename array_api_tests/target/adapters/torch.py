"""PyTorch, raw or through array-api-compat."""

from typing import Any

from . import compilers
from .base import Adapter, Autodiff


def to_host(x: Any) -> Any:
    return x.numpy(force=True)  # also resolves the conjugate and negative bits


def put(data: Any, device: Any) -> Any:
    import torch

    return torch.tensor(data, device=device)


def address(x: Any) -> tuple[int, Any]:
    return x.data_ptr(), x


def synchronize() -> None:
    import torch

    for index in range(torch.cuda.device_count()):
        torch.cuda.synchronize(index)


def func_vjp(f: Any, *inputs: Any, cotangent: Any = None) -> Any:
    import torch

    y, pull_back = torch.func.vjp(f, *inputs)
    return pull_back(y if cotangent is None else cotangent)


def func_grad(f: Any, *inputs: Any) -> Any:
    import torch

    return torch.func.grad(f, tuple(range(len(inputs))))(*inputs)


def func_jacrev(f: Any, *inputs: Any) -> Any:
    import torch

    return torch.func.jacrev(f, tuple(range(len(inputs))))(*inputs)


def func_jvp(f: Any, *inputs: Any, tangents: Any = None) -> Any:
    import torch

    return torch.func.jvp(f, inputs, tuple(x.clone() for x in tangents or inputs))[1:]


def func_jacfwd(f: Any, *inputs: Any) -> Any:
    import torch

    return torch.func.jacfwd(f, tuple(range(len(inputs))))(*inputs)


def autograd_vjp(f: Any, *inputs: Any, cotangent: Any = None) -> Any:
    import torch

    leaves = [x.detach().requires_grad_() for x in inputs]
    y = f(*leaves)
    return torch.autograd.grad(
        y, leaves, y.detach() if cotangent is None else cotangent, materialize_grads=True
    )


def autograd_jacobian(f: Any, *inputs: Any) -> Any:
    import torch

    return torch.autograd.functional.jacobian(f, inputs)


def autograd_jvp(f: Any, *inputs: Any, tangents: Any = None) -> Any:
    from torch.autograd import forward_ad

    with forward_ad.dual_level():
        y = f(*(forward_ad.make_dual(x, t.clone()) for x, t in zip(inputs, tangents or inputs, strict=True)))
        return (forward_ad.unpack_dual(y).tangent,)


def autograd_jacfwd(f: Any, *inputs: Any) -> Any:
    import torch

    return torch.autograd.functional.jacobian(f, inputs, strategy="forward-mode", vectorize=True)


_ABSENT = "|".join(
    [
        "^NotImplementedError",
        "derivative for .* is not implemented",
        # `grad` and the Jacobians are documented to take only what is real.
        "Expected all (in|out)puts to be real",
        "only for real scalar outputs",
        "only supports real-valued|not yet support complex",
    ]
)
_AUTODIFF = (
    Autodiff(
        "torch.func",
        {"vjp": func_vjp, "grad": func_grad, "jacrev": func_jacrev, "jvp": func_jvp, "jacfwd": func_jacfwd},
        absent=_ABSENT,
        conjugates=True,
    ),
    Autodiff(
        "torch.autograd",
        {"vjp": autograd_vjp, "jacrev": autograd_jacobian, "jvp": autograd_jvp, "jacfwd": autograd_jacfwd},
        autograd_jacobian,
        absent=_ABSENT,
        conjugates=True,
    ),
)


def adapt(xp: Any) -> Adapter:
    import torch

    indices = range(torch.cuda.device_count() if torch.cuda.is_available() else 0)
    names = ["cpu", *(f"cuda:{index}" for index in indices)]
    devices = [f"__import__('torch').device({name!r})" for name in names]
    default = torch.get_default_dtype()
    setup = [] if default == torch.float32 else ["import torch", f"torch.set_default_dtype({default})"]
    return Adapter(
        "torch",
        to_host,
        put,
        address,
        synchronize=synchronize if indices else None,
        gpus=[torch.cuda.get_device_name(index) for index in indices],
        devices=devices,
        autodiff=_AUTODIFF,
        setup=setup,
        conjugate="{}.conj()",
        compiler=compilers.torch_compiler,
        cpu=torch.backends.cpu.get_cpu_capability(),
    )
