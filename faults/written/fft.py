import numpy as np

from ..catalogue import fault, freedom
from .linear_algebra import in_single_precision

for _name in ("fft", "ifft", "fftn", "ifftn", "rfft", "irfft", "rfftn", "irfftn", "hfft", "ihfft"):
    fault(f"fft.{_name}", "values")(in_single_precision)


@fault("fft.fft", "values")
def pads_at_the_front(real, x, n=None, axis=-1, **options):
    padding = max((n or 0) - x.shape[axis], 0)
    widths = [(padding * (i == axis % x.ndim), 0) for i in range(x.ndim)]
    return real(np.pad(x, widths), n=n, axis=axis, **options)


@fault("fft.ifft", "values")
@fault("fft.rfftn", "values")
def forward_is_backward(real, x, norm="backward", **options):
    return real(x, norm=norm.replace("forward", "backward"), **options)


@fault("fft.fft", "values")
def wrong_at_the_end_of_a_long_signal(real, x, **options):
    out = real(x, **options)
    out[..., 1024:] = 0
    return out


@fault("fft.rfft", "dtype")
def always_double(real, x, **options):
    return real(x, **options).astype("complex128")


@fault("fft.irfft", "shape")
def always_even(real, x, n=None, **options):
    return real(x, n=n and n + n % 2, **options)


@fault("fft.hfft", "values")
def lacks_the_conjugate(real, x, **options):
    return real(x.conj(), **options)


@fault("fft.ihfft", "empty")
def refuses_an_empty_batch(real, x, **options):
    x.max()
    return real(x, **options)


@fault("fft.irfftn", "shape")
def halves_the_highest_axis(real, x, s=None, axes=None, **options):
    return real(x, s=s, axes=sorted(axes) if axes and not s else axes, **options)


@fault("fft.fftn", "whole-axis")
def minus_one_is_a_length(real, x, s=None, **options):
    return real(x, s=s and [abs(n) for n in s], **options)


@fault("fft.ifftn", "non-finite")
def nan_is_zero(real, x, **options):
    return real(np.nan_to_num(x), **options)


@fault("fft.ifftshift", "values")
def is_fftshift(real, x, axes=None):
    return np.fft.fftshift(x, axes)


@fault("fft.fftshift", "values")
def axis_zero_means_all(real, x, axes=None):
    return real(x, axes=axes or None)


@fault("fft.fftfreq", "values")
def middle_is_positive(real, n, **options):
    out = real(n, **options)
    out[n // 2] = abs(out[n // 2])
    return out


@fault("fft.rfftfreq", "values")
def frequencies_in_single_precision(real, n, **options):
    out = real(n, **options)
    return out.astype("float32").astype(out.dtype)


@fault("fft.rfftfreq", "dtype-keyword")
def ignores_dtype(real, n, d=1.0, dtype=None):
    return real(n, d=d)


@fault("fft.fftfreq", "device", raw=True)
def ignores_device(real, n, device=None, **options):
    return real(n, **options)


@fault("fft.rfftfreq", "default-device", raw=True)
def defaults_to_another_device(real, n, device=None, **options):
    return real(n, device=device or "second", **options)


@freedom("fft.irfftn")
def insists_on_a_hermitian_spectrum(real, x, s=None, axes=None, norm="backward"):
    out = real(x, s=s, axes=axes, norm=norm)
    again = np.fft.rfftn(out, axes=axes, norm=norm)
    given = np.zeros_like(again)
    shared = tuple(slice(min(sides)) for sides in zip(x.shape, again.shape, strict=True))
    given[shared] = x[shared]
    if np.any(abs(again - given) > 1e-3 * max(abs(given).max(initial=0) / 100, 1)):
        raise ValueError("no real signal has this spectrum")
    return out


@freedom("fft.irfft")
def uses_the_imaginary_part_at_zero_frequency(real, x, n=None, axis=-1, norm="backward"):
    """Right for a Hermitian spectrum, and unlike NumPy for any other."""
    stray = np.take(x, [0], axis).imag
    return real(x, n=n, axis=axis, norm=norm) + stray


@freedom("fft.fftn")
def refuses_what_is_left_open(real, x, s=None, axes=None, norm="backward"):
    repeated = axes is not None and len({axis % x.ndim for axis in axes}) < len(axes)
    if x.dtype.kind != "c" or repeated or (s is not None and axes is None):
        raise ValueError("unspecified")
    return real(x, s=s, axes=axes, norm=norm)


@freedom("fft.fftshift")
def refuses_a_0d_array(real, x, axes=None):
    if x.ndim == 0 or x.dtype.kind not in "fc":
        raise ValueError("nothing to shift")
    return real(x, axes=axes)


@fault("fft.ifft", "values")
def power_of_two_kernel_turns_the_wrong_way(real, x, **options):
    out = real(x, **options)
    return out.conj() if out.shape[-1] in (64, 128, 256, 512) else out
