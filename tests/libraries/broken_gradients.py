"""PyTorch with derivatives that are wrong, as the variable GRADIENT_FAULT says. Results stay right."""

import os
from types import SimpleNamespace

import array_api_compat.torch as _sound
import torch


def _fault():
    return os.environ.get("GRADIENT_FAULT")


class _Skewed(torch.autograd.Function):
    """The identity, but derivatives pass through `reverse` and `forward`, which also see the value."""

    @staticmethod
    def forward(x, reverse, forward):
        return x.clone()

    @staticmethod
    def setup_context(ctx, inputs, output):
        ctx.x, ctx.reverse, ctx.forward_rule = inputs[0].detach(), *inputs[1:]

    @staticmethod
    def backward(ctx, cotangent):
        return ctx.reverse(cotangent, ctx.x), None, None

    @staticmethod
    def jvp(ctx, tangent, *_):
        return ctx.forward_rule(tangent, ctx.x)


def _kept(derivative, x):
    return derivative.clone()


def skewed(x, reverse=_kept, forward=_kept):
    return _Skewed.apply(x, reverse, forward)


def both(x, rule):
    return skewed(x, rule, rule)


def _raising(error):
    def rule(derivative, x):
        raise error

    return rule


def _fft_without_norm(f, x, **options):
    scale = 3**0.5 if options.get("norm") == "ortho" else 1
    return skewed(f(x, **options), reverse=lambda d, y: d * scale)


def _turning_q(f, x):
    """The tangent of Q gains a turn of the phase, which leaves every magnitude as it is."""
    q, r = f(x)
    return skewed(q, forward=lambda d, q: d + 1j * q if q.is_complex() else d.clone()), r


def _in_single_precision(d):
    return d.to(torch.complex64 if d.is_complex() else torch.float32).to(d.dtype)


def _lost_where(test):
    """A fault: the cotangent is NaN if the input passes this test."""

    def broken(f, x, *args, **options):
        return f(skewed(x, reverse=lambda d, x: d * (torch.nan if test(x) else 1)), *args, **options)

    return broken


def _by_way_of_the_square(f, x):
    """The derivative of log as x / x**2, which is right in float32 for every float16."""
    return f(x.detach()) + skewed(x - x.detach(), reverse=lambda d, _: d * x.detach() / x.detach() ** 2)


def _in_bfloat16_at(low, high):
    def rule(d, x):
        return torch.where((low <= x) & (x < high) & (x.dtype == torch.bfloat16), 2 * d, d)

    return rule


# By name: the API, and what replaces it, given the sound function.
PLANTED = {
    "a thousandth off": ("sin", lambda f, x: both(f(x), lambda d, y: d * 1.001)),
    "single precision": ("exp", lambda f, x: both(f(x), lambda d, y: _in_single_precision(d))),
    "lost when huge": ("log", lambda f, x: f(both(x, lambda d, x: d * (x.abs() < 1e20)))),
    "lost when tiny": ("sqrt", lambda f, x: f(both(x, lambda d, x: d * (x.abs() > 1e-12)))),
    "no conjugate": (
        "square",
        lambda f, x: f(skewed(x, reverse=lambda d, x: d * (x / x.conj()).nan_to_num(1))),
    ),
    "forward only": ("mean", lambda f, x, **k: skewed(f(x, **k), forward=lambda d, y: d * 9 / 8)),
    "nan at a zero": ("prod", lambda f, x, **k: f(skewed(x, reverse=lambda d, x: d * x / x), **k)),
    "two zeros": ("cumulative_prod", _lost_where(lambda x: (x == 0).sum() == 2 and x.abs().max() < 3)),
    "vanishing": ("prod", _lost_where(lambda x: x.ndim and not x.any())),
    "power of zero": ("pow", lambda f, x, y: _lost_where(lambda x: type(y) is int and 0 in x)(f, x, y)),
    "singular": ("linalg.matrix_power", _lost_where(lambda x: torch.linalg.matrix_rank(x) == 2)),
    "rank one": ("linalg.det", _lost_where(lambda x: x.shape == (3, 3) and torch.linalg.matrix_rank(x) == 1)),
    "square on the way": ("log", _by_way_of_the_square),
    "one binade": ("sqrt", lambda f, x: f(skewed(x, reverse=_in_bfloat16_at(2.0**77, 2.0**78)))),
    "not transposed": ("linalg.inv", lambda f, x: f(skewed(x, reverse=lambda d, x: d.mT.clone()))),
    "hermitian input": (
        "linalg.cholesky",
        lambda f, x, **k: f(skewed(x, reverse=lambda d, x: d.tril()), **k),
    ),
    "phase": ("linalg.qr", _turning_q),
    "norm forgotten": ("fft.fft", _fft_without_norm),
    "seed ignored": ("flip", lambda f, x, **k: skewed(f(x, **k), reverse=lambda d, y: y.clone())),
    "raises": ("cos", lambda f, x: skewed(f(x), reverse=_raising(IndexError("out of range")))),
    # These are no faults of a derivative.
    "declines": ("cos", lambda f, x: skewed(f(x), reverse=_raising(NotImplementedError()))),
    "wrong result": ("cos", lambda f, x: f(x) * 2),
    "raising call": ("cos", lambda f, x: _raising(IndexError())(x, x)),
    "other formula": ("sinh", lambda f, x: f(x.detach()) + (x - x.detach()) * torch.cosh(x.detach())),
    "other subgradient": ("abs", lambda f, x: f(x) + ((x - x.detach()) * (x == 0)).real),
    "other triangle": (
        "linalg.cholesky",
        lambda f, x, **k: f(skewed(x, reverse=lambda d, x: d.tril() + d.mH.tril(-1)), **k),
    ),
    "other slope at a cone": ("linalg.vector_norm", _lost_where(lambda x: not x.any())),
    "other signs": ("linalg.qr", lambda f, x: tuple(-part for part in f(x))),
}


def _planted(space, prefix, name):
    sound, (api, broken) = getattr(space, name), PLANTED.get(_fault(), (None, None))
    return (lambda *args, **kwargs: broken(sound, *args, **kwargs)) if api == prefix + name else sound


def __getattr__(name):
    if name not in ("linalg", "fft"):
        return _planted(_sound, "", name)
    space = getattr(_sound, name)
    return SimpleNamespace(**{each: _planted(space, f"{name}.", each) for each in space.__all__})


class _WideTangent(torch.autograd.Function):
    generate_vmap_rule = True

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
    if _fault() == "detaches" and dtype == x.dtype:
        return x.detach() + 0 * x
    if _fault() == "tangent-not-cast" or (_fault() == "only-after-arithmetic" and x.abs().max() > 0.9):
        return _WideTangent.apply(x, dtype)
    return _sound.astype(x, dtype, copy=copy, device=device)
