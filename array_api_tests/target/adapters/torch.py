"""PyTorch, raw or through array-api-compat."""

from collections.abc import Iterator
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
        compiled_vjp=func_vjp,
    ),
    Autodiff(
        "torch.autograd",
        {"vjp": autograd_vjp, "jacrev": autograd_jacobian, "jvp": autograd_jvp, "jacfwd": autograd_jacfwd},
        autograd_jacobian,
        absent=_ABSENT,
        conjugates=True,
    ),
)


def _accelerators() -> dict[str, str]:
    """The model of each, by its name as a device."""
    import torch

    found = {"mps:0": "Apple GPU"} if torch.backends.mps.is_available() else {}
    for kind, module in _with_several_devices().items():
        indices = range(module.device_count() if module.is_available() else 0)
        found |= {f"{kind}:{index}": module.get_device_name(index) for index in indices}
    return found


def _with_several_devices() -> dict[str, Any]:
    import torch

    return {kind: getattr(torch, kind) for kind in ("cuda", "xpu") if hasattr(torch, kind)}


def synchronize() -> None:
    """Only where PyTorch holds memory: to wait for a device takes a context there, which is large."""
    import torch

    for module in _with_several_devices().values():
        for index in range(module.device_count() if module.is_initialized() else 0):
            if module.memory_reserved(index):
                module.synchronize(index)
    if torch.backends.mps.is_available() and torch.mps.driver_allocated_memory():
        torch.mps.synchronize()


def _settings() -> Iterator[tuple[str, str]]:
    """Those that change results and are not the usual: a line for reproducers, and one for the header."""
    import torch

    if (dtype := torch.get_default_dtype()) != torch.float32:
        yield f"torch.set_default_dtype({dtype})", f"PyTorch's default dtype is {dtype}."
    if (device := str(torch.empty(0).device)) != "cpu":
        yield f"torch.set_default_device({device!r})", f"PyTorch's default device is {device}."
    coarse = "PyTorch may multiply float32 matrices in {}, which is too coarse for the checks: {}"
    for backend in ("cuda", "mkldnn"):
        name = f"torch.backends.{backend}.matmul"
        matmul = getattr(getattr(torch.backends, backend), "matmul", None)
        # Before 2.9 there is only the flag, and later it raises if the precision has been set by name.
        if (precision := getattr(matmul, "fp32_precision", None)) in ("tf32", "bf16"):
            line = f"{name}.fp32_precision = {precision!r}"
            yield line, coarse.format(precision.upper(), line)
        elif precision is None and getattr(matmul, "allow_tf32", False):
            line = f"{name}.allow_tf32 = True"
            yield line, coarse.format("TF32", line)


def adapt(xp: Any) -> Adapter:
    import torch

    accelerators, settings = _accelerators(), dict(_settings())
    return Adapter(
        "torch",
        to_host,
        put,
        address,
        synchronize=synchronize if accelerators else None,
        gpus=list(accelerators.values()),
        devices=[f"__import__('torch').device({name!r})" for name in ("cpu", *accelerators)],
        autodiff=_AUTODIFF,
        setup=["import torch", *settings] if settings else [],
        notes=list(settings.values()),
        conjugate="{}.conj()",
        cost="cheap",  # on a GPU too, where one round trip may seem slow
        compiler=compilers.torch_compiler,
        cpu=torch.backends.cpu.get_cpu_capability(),
    )
