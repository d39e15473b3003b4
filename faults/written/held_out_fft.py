"""Model-written faults in Fourier transforms, after bugs that real libraries have had."""

import math

import numpy as np

from ..held_out_parts import counting, expect, expect_near, held_out


def _padded_orthonormal(xp):
    expect_near(xp.fft.rfft(xp.asarray([2.0]), n=4, norm="ortho"), [1, 1, 1])


@held_out("fft.rfft", _padded_orthonormal)
def ortho_scales_by_the_input_length(real, x, n=None, axis=-1, norm="backward"):
    """After numpy/numpy#8444."""
    out = real(x, n, axis, norm)
    if norm == "ortho" and n is not None and x.shape[axis] not in (0, n):
        out *= math.sqrt(n / x.shape[axis])
    return out


def _input_after_three_axes(xp):
    x = xp.ones((2, 2, 3), dtype=xp.complex128)
    xp.fft.irfftn(x)
    expect(x, np.ones((2, 2, 3)))


@held_out("fft.irfftn", _input_after_three_axes)
def three_axes_overwrite_the_input(real, x, s=None, axes=None, norm="backward"):
    """After numpy/numpy#10895."""
    out = real(x, s, axes, norm)
    axes = range(x.ndim) if axes is None else axes
    if len(axes) >= 3 and x.size and x.dtype.kind == "c" and x.flags.writeable:
        x[...] = np.fft.ifftn(x, axes=tuple(axes)[:-1])
    return out


def _padded_hermitian(xp):
    expect_near(xp.fft.hfft(xp.asarray([0, 1j]), n=4), [0, 2, 0, -2])


@held_out("fft.hfft", _padded_hermitian)
def padding_loses_the_last_imaginary_part(real, x, n=None, axis=-1, norm="backward"):
    """After numpy/numpy#25679."""
    if n is not None and x.dtype.kind == "c" and x.size and n // 2 + 1 > x.shape[axis]:
        x = x.copy()
        np.moveaxis(x, axis, 0).imag[-1] = 0
    return real(x, n, axis, norm)


def _sizes_that_look_like_the_shape(xp):
    assert xp.fft.rfftn(xp.ones((5, 2)), s=(5, 2), axes=(1, 0)).shape == (2, 5)


@held_out("fft.rfftn", _sizes_that_look_like_the_shape)
def sizes_equal_to_the_shape_skip_resizing(real, x, s=None, axes=None, norm="backward"):
    """After cupy/cupy#10100."""
    if s is not None and axes is not None and tuple(s) == x.shape:
        s = [*(x.shape[axis] for axis in axes[:-1]), s[-1]]
    return real(x, s, axes, norm)


def _first_axis_alone(xp):
    expect_near(xp.fft.fftn(counting(xp, 2, 2, dtype=xp.complex128), axes=(0,)), [[2, 4], [-2, -2]])


@held_out("fft.fftn", _first_axis_alone)
def axes_are_only_counted(real, x, s=None, axes=None, norm="backward"):
    """After jax-ml/jax#1878."""
    out = real(x, s, axes, norm)
    if s is not None or axes is None or not x.size or len(axes) >= x.ndim:
        return out
    return real(x, None, tuple(range(-len(axes), 0)), norm)
