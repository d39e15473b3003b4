"""NumPy as the other party in a DLPack exchange. Reproducers carry these functions."""

from typing import Any

import numpy as np

# Versioned capsules, and the keywords that came with them.
NUMPY_HAS_DLPACK_1 = np.lib.NumpyVersion(np.__version__) >= "2.1.0"
CPU = (1, 0)


def consume(capsule: Any) -> Any:
    """The NumPy array that a capsule in host memory describes."""

    class Producer:  # older NumPy looks for the methods on the type
        def __dlpack__(self, **options: Any) -> Any:
            return capsule

        def __dlpack_device__(self) -> Any:
            return 1, 0

    return np.from_dlpack(Producer())


def failing_producer(device: Any) -> Any:
    class Producer:
        def __dlpack__(self, *args: Any, **options: Any) -> Any:
            raise BufferError("this array cannot be exported")

        def __dlpack_device__(self) -> Any:
            return device

    return Producer()
