"""Model-written faults in Fourier transforms."""

import numpy as np

from ..catalogue import kernel_fault
from ..kernel_parts import call, gapped, noise


def _largest_factor(n):
    factor = 2
    while factor * factor <= n:
        n, factor = (n // factor, factor) if n % factor == 0 else (n, factor + 1)
    return n


@kernel_fault("fft.fft", witness=lambda: call(noise(67, dtype="complex128")))
def chirp_for_a_large_prime_factor_has_the_wrong_sign(real, x, n=None, axis=-1, norm="backward"):
    out = real(x, n=n, axis=axis, norm=norm)
    return np.roll(np.flip(out, axis), 1, axis) if _largest_factor(out.shape[axis]) > 64 else out


@kernel_fault("fft.ifft", witness=lambda: call(noise(1024, dtype="complex64"), norm="ortho"))
def two_pass_transform_is_scaled_in_both_passes(real, x, n=None, axis=-1, norm="backward"):
    out = real(x, n=n, axis=axis, norm=norm)
    length = out.shape[axis]
    return out / length**0.5 if norm == "ortho" and length >= 1024 and length.bit_count() == 1 else out


@kernel_fault("fft.rfft", witness=lambda: call(noise(9, 16)))
def rows_transformed_in_pairs_leave_the_odd_one_out(real, x, n=None, axis=-1, norm="backward"):
    out = real(x, n=n, axis=axis, norm=norm)
    if x.ndim == 2 and axis % 2 == 1 and len(x) > 8 and len(x) % 2:
        out[-1] = 0
    return out


@kernel_fault("fft.irfft", witness=lambda: call(noise(4, 5, dtype="complex128"), n=16))
def padding_holds_the_previous_rows_spectrum(real, x, n=None, axis=-1, norm="backward"):
    out = real(x, n=n, axis=axis, norm=norm)
    if n and x.ndim == 2 and axis % 2 == 1 and x.size and n // 2 + 1 > x.shape[1] >= 4:
        padded = np.zeros((len(x), n // 2 + 1), x.dtype)
        padded[:, : x.shape[1]] = x
        padded[1:, x.shape[1]] = x[:-1, -1]
        return real(padded, n=n, axis=axis, norm=norm)
    return out


@kernel_fault(
    "fft.fftn", witness=lambda: call(noise(3, 3, 3, dtype="complex128"), s=(2, 3, 4), axes=(2, 0, 1))
)
def three_axes_are_sorted_without_their_lengths(real, x, s=None, axes=None, norm="backward"):
    out = real(x, s=s, axes=axes, norm=norm)
    if s is not None and axes is not None and len(axes) >= 3:
        return real(x, s=s, axes=sorted(one % x.ndim for one in axes), norm=norm)
    return out


@kernel_fault("fft.fftshift", witness=lambda: call(noise(10)[::2]))
def strided_path_splits_odd_lengths_on_the_wrong_side(real, x, axes=None):
    return np.fft.ifftshift(x, axes=axes) if gapped(x) else real(x, axes=axes)
