"""PyTorch with an `astype` whose derivatives are wrong, as the variable GRADIENT_FAULT says."""

import os

import array_api_compat.torch as _sound
import torch

_FAULT = os.environ.get("GRADIENT_FAULT")


def __getattr__(name):
    return getattr(_sound, name)


class _WideTangent(torch.autograd.Function):
    @staticmethod
    def forward(x, dtype):
        return x.to(dtype, copy=True)

    @staticmethod
    def setup_context(ctx, inputs, output):
        pass

    @staticmethod
    def jvp(ctx, tangent, _):
        return tangent.clone()


def astype(x, dtype, /, *, copy=True, device=None):
    if _FAULT == "detaches" and dtype == x.dtype:
        return x.detach() + 0 * x
    if _FAULT == "tangent-not-cast" or (_FAULT == "only-after-arithmetic" and x.abs().max() > 0.9):
        return _WideTangent.apply(x, dtype)
    return _sound.astype(x, dtype, copy=copy, device=device)
