"""Exports of an array that is still being written, in a library that queues its work in CUDA streams.

On a GPU a missing synchronisation is a race, which these may lose. On the mock CUDA it always shows.
"""

from typing import Any

import numpy as np

from ..api import Array, Call, Case, Equals, MayDecline, Run, check, choice, dtypes, over
from ..errors import Inapplicable
from ..inputs import capsules
from ..inputs.capsules import read_capsule
from ..spaces import memory

PRODUCERS = choice(
    {"a new stream": "{new}()", "the default stream": "__import__('contextlib').nullcontext()"}
)
# What the consumer passes, and the handle of the stream that this means.
CONSUMERS = choice(
    {
        "None": ("None", "1"),
        "the legacy stream": ("1", "1"),
        "the thread's stream": ("2", "2"),
        "a new stream": ("consumer.ptr", "consumer.ptr"),
    }
)


def read_in_stream(capsule: Any, stream: int, copy_to_host: Any) -> Any:
    """What a consumer sees of a contiguous array, if it waits only for its own stream."""
    found = read_capsule(capsule)
    values = np.empty(found["shape"], found["dtype"])
    copy_to_host(values, found["address"], stream)
    return values


def _while_written(run: Run, x: Array, producer: str, export: str, result: str, *helpers: Any) -> Call:
    """Zeros are overwritten with `x` in the producer's stream, and exported at once."""
    adapter = run.target.adapter
    if not (adapter.cuda_streams and adapter.synchronize):
        raise Inapplicable("the suite cannot queue work in a stream of this library")
    new, copy = adapter.cuda_streams.new, adapter.cuda_streams.copy_to_host
    lines = [
        f"{adapter.synchronize.__name__}()",
        f"producer, consumer = {producer.format(new=new.__name__)}, {new.__name__}()",
        "with producer:",
        "    {0}[...] = {1}",
        f"    capsule = {{0}}.__dlpack__({export})",
        result.format(copy=copy.__name__),
    ]
    call = Call("__dlpack__", Array(np.zeros_like(x.data)), x)
    return call.written("\n".join(lines), adapter.synchronize, new, copy, *helpers)


@check("__dlpack__", clauses=["stream-order"], implicit=False)
@over(dtype=dtypes("float32"), producer=PRODUCERS, consumer=CONSUMERS)
def test_consumer_stream_waits(run: Run, dtype: str, producer: str, consumer: tuple[str, str]) -> Case:
    x, (given, handle) = memory.matrix(dtype), consumer
    read = f"read_in_stream(capsule, {handle}, {{copy}})"
    call = _while_written(run, x, producer, f"stream={given}", read, read_in_stream)
    excuse = BufferError if given == "None" else Exception  # to take any other is optional
    return Case(call, {"stream-order": MayDecline(excuse, Equals(x.data))})


@check("__dlpack__", clauses=["host-export-waits"], implicit=False)
@over(dtype=dtypes("float32"), producer=PRODUCERS)
def test_host_export_waits(run: Run, dtype: str, producer: str) -> Case:
    x, export = memory.matrix(dtype), f"dl_device={capsules.CPU}, max_version=(1, 0)"
    call = _while_written(run, x, producer, export, "consume(capsule)", capsules.consume)
    return Case(call, {"host-export-waits": MayDecline(Exception, Equals(x.data))})
