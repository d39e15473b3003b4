"""MLX. It is lazy, so whatever hands back an array computes it first: an error then has a place to go."""

import os
from typing import Any

import numpy as np

from ..routes import capsule_address
from . import compilers
from .base import Adapter, Autodiff


def to_host(x: Any) -> Any:
    import mlx.core as mx

    mx.eval(x)
    return np.asarray(x)


def vjp(f: Any, *inputs: Any, cotangent: Any = None) -> Any:
    import mlx.core as mx

    found = mx.vjp(f, inputs, [f(*inputs) if cotangent is None else cotangent])[1]
    mx.eval(found)
    return tuple(found)


def lazy_vjp(f: Any, *inputs: Any, cotangent: Any) -> Any:
    """Nothing may be computed while a function is compiled."""
    import mlx.core as mx

    return tuple(mx.vjp(f, inputs, [cotangent])[1])


def grad(f: Any, *inputs: Any) -> Any:
    import mlx.core as mx

    return tuple(mx.grad(f, i)(*inputs) for i in range(len(inputs)))


def jvp(f: Any, *inputs: Any, tangents: Any = None) -> Any:
    import mlx.core as mx

    found = mx.jvp(f, inputs, tangents or inputs)[1]
    mx.eval(found)
    return tuple(found)


_ABSENT = "[Nn]ot implemented"
_AUTODIFF = Autodiff(
    "mlx", {"vjp": vjp, "grad": grad, "jvp": jvp}, absent=_ABSENT, conjugates=True, compiled_vjp=lazy_vjp
)


def adapt(xp: Any) -> Adapter:
    import mlx.core as mx

    is_on_gpu = mx.default_device() == mx.gpu
    setup, notes = [], []
    if is_on_gpu and os.environ.get("MLX_ENABLE_TF32") == "0":
        setup = ["import os", "os.environ['MLX_ENABLE_TF32'] = '0'"]
    elif is_on_gpu:
        notes = [
            "On a GPU, MLX may multiply float32 matrices in TF32, which is too coarse for the checks. "
            "Set MLX_ENABLE_TF32=0 for full precision."
        ]
    return Adapter(
        "mlx",
        to_host,
        address=capsule_address,  # unlike the buffer protocol, DLPack has one for bfloat16 too
        autodiff=[_AUTODIFF],
        setup=setup,
        notes=notes,
        gpus=[str(mx.device_info().get("device_name", "GPU"))] if is_on_gpu else [],
        cost="cheap",  # on a GPU too, where one round trip may seem slow
        compiler=compilers.mlx_compiler,
    )
