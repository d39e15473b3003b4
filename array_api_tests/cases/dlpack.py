"""NumPy as the other party in a DLPack exchange. Reproducers carry these functions."""

from typing import Any

import numpy as np

# Versioned capsules, and the keywords that came with them.
NUMPY_HAS_DLPACK_1 = np.lib.NumpyVersion(np.__version__) >= "2.1.0"
CPU = (1, 0)


def consume(capsule: Any) -> Any:
    """The NumPy array that a capsule in host memory describes."""
    from types import SimpleNamespace

    return np.from_dlpack(SimpleNamespace(__dlpack__=lambda **_: capsule, __dlpack_device__=lambda: (1, 0)))


def failing_producer(device: Any) -> Any:
    from types import SimpleNamespace

    def export(*args: Any, **kwargs: Any) -> None:
        raise BufferError("this array cannot be exported")

    return SimpleNamespace(__dlpack__=export, __dlpack_device__=lambda: device)
