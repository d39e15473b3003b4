import numpy as np


def _frequencies(function):
    return lambda n, d=1.0, dtype=None: function(n, d).astype(dtype or "float64")


def _as_complex(x):
    return x.astype(np.result_type(x, "complex64"))


def _eig(x):
    result = np.linalg.eig(x)
    return type(result)(*map(_as_complex, result))


MENDED = {
    "fft.fftfreq": _frequencies(np.fft.fftfreq),
    "fft.rfftfreq": _frequencies(np.fft.rfftfreq),
    "linalg.eig": _eig,
    "linalg.eigvals": lambda x: _as_complex(np.linalg.eigvals(x)),
    "linalg.pinv": lambda x, rtol=None: np.linalg.pinv(x, rtol=rtol),
}
