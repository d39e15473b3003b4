import numpy as np


def _frequencies(function):
    return lambda n, d=1.0, dtype=None: function(n, d).astype(dtype or "float64")


MENDED = {"fft.fftfreq": _frequencies(np.fft.fftfreq), "fft.rfftfreq": _frequencies(np.fft.rfftfreq)}
