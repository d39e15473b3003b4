"""JAX."""

import os
from typing import Any

from ..routes import through_buffer
from . import compilers
from .base import Adapter, Autodiff, Representation


def put(data: Any, device: Any) -> Any:
    import jax

    return jax.device_put(data, device)


def address(x: Any) -> tuple[int, Any]:
    return x.unsafe_buffer_pointer(), x


def vjp(f: Any, *inputs: Any, cotangent: Any = None) -> Any:
    import jax

    y, pull_back = jax.vjp(f, *inputs)
    return pull_back(y if cotangent is None else cotangent)


def grad(f: Any, *inputs: Any) -> Any:
    import jax

    return jax.grad(f, tuple(range(len(inputs))))(*inputs)


def jacrev(f: Any, *inputs: Any) -> Any:
    import jax

    return jax.jacrev(f, tuple(range(len(inputs))))(*inputs)


def jvp(f: Any, *inputs: Any, tangents: Any = None) -> Any:
    import jax

    return jax.jvp(f, inputs, tuple(tangents or inputs))[1:]


def jacfwd(f: Any, *inputs: Any) -> Any:
    import jax

    return jax.jacfwd(f, tuple(range(len(inputs))))(*inputs)


def jacobian(f: Any, *inputs: Any) -> Any:
    import jax

    return jax.jacobian(f, tuple(range(len(inputs))))(*inputs)


def abstractly(f: Any, *inputs: Any) -> Any:
    import jax

    return jax.eval_shape(f, *inputs)


# `grad` and the Jacobians also refuse what is not real, as they are documented to.
_ABSENT = r"^NotImplementedError|^TypeError: (grad|jacrev|jacfwd) requires real"


def sharded(x: Any) -> Any:
    import jax

    mesh = jax.sharding.Mesh(jax.devices()[:2], ("rows",))
    return jax.device_put(x, jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("rows")))


_SHARDED = Representation(
    sharded,
    lambda x: not x.is_fully_replicated,
    lambda shape: bool(shape) and 0 not in shape and shape[0] % 2 == 0,
    spans_devices=True,
)


def adapt(xp: Any) -> Adapter:
    import jax

    setup, notes = [], []
    if jax.config.jax_enable_x64:
        setup.append("jax.config.update('jax_enable_x64', True)")
    else:
        notes.append(
            "JAX's 64-bit mode is off, so 64-bit dtypes are not tested. Set JAX_ENABLE_X64=1 to turn it on."
        )
    if jax.default_backend() == "cpu" and jax.device_count() > 1:
        setup.append(f"jax.config.update('jax_num_cpu_devices', {jax.device_count()})")
    gpus = [device.device_kind for device in jax.devices() if device.platform == "gpu"]
    if precision := jax.config.jax_default_matmul_precision:
        setup.append(f"jax.config.update('jax_default_matmul_precision', {str(precision)!r})")
    if gpus and precision not in ("highest", "float32"):
        notes.append(
            "On a GPU, JAX may multiply float32 matrices in TF32, which is too coarse for the checks. "
            "Set JAX_DEFAULT_MATMUL_PRECISION=highest for full precision."
        )
    if gpus and os.environ.get("XLA_PYTHON_CLIENT_PREALLOCATE", "").lower() not in ("false", "0"):
        notes.append(
            "Each JAX process takes most of the GPU's memory. "
            "With -n, set XLA_PYTHON_CLIENT_PREALLOCATE=false."
        )
    modes = {"vjp": vjp, "grad": grad, "jacrev": jacrev, "jvp": jvp, "jacfwd": jacfwd}
    return Adapter(
        "jax",
        through_buffer,
        put,
        address,
        autodiff=[Autodiff("jax", modes, jacobian, abstractly, _ABSENT, conjugates=False, compiled_vjp=vjp)],
        release=jax.clear_caches,
        gpus=gpus,
        has_views=False,
        representations={"sharded": _SHARDED} if jax.device_count() > 1 else {},
        cost="compiles",
        abstractly=abstractly,
        setup=["import jax", *setup] if setup else [],
        notes=notes,
        compiler=compilers.jax_compiler,
    )
