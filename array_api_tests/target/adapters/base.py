"""What an adapter can supply. Every field is optional."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from ...spaces.planner import Cost
from .compilers import Compiler

GUIDE = "See docs/libraries.md#your-own-adapter."


@dataclass(frozen=True)
class Autodiff:
    """One way to differentiate. Each mode is `mode(f, *inputs)` and returns a flat tuple of derivatives.

    `vjp`, `grad`, `jacrev` and `jacfwd` give one for each input. `jvp` does too, or gives their sum.

    The values of derivatives are judged if `conjugates` is set. Then `vjp` also takes `cotangent=`, and `jvp`
    takes `tangents=`, a list with one for each input, and gives only their sum.
    """

    name: str
    modes: Mapping[str, Callable[..., Any]]
    jacobian: Callable[..., Any] | None = None  # whatever the library calls plain `jacobian`
    abstractly: Callable[..., Any] | None = (
        None  # `abstractly(f, *inputs)`: dtypes and shapes, without computing
    )
    # Found in "ErrorType: message" when the library says that it has no such derivative. None: in any error.
    absent: str | None = None
    conjugates: bool | None = (
        None  # whether `vjp` of `z * w` by z is `cotangent * conj(w)`, not `cotangent * w`
    )
    compiled_vjp: Callable[..., Any] | None = None  # as `vjp`, for use inside a function that is compiled


@dataclass(frozen=True)
class Representation:
    """Another way in which a library can store the same values, such as in chunks. Every check meets it."""

    make: Callable[[Any], Any]  # from an ordinary array of the library
    arrived: Callable[[Any], bool]  # whether what `make` gave for a 4 by 6 matrix is really stored that way
    fits: Callable[[tuple[int, ...]], bool] = lambda shape: bool(shape) and 0 not in shape
    spans_devices: bool = False


@dataclass(frozen=True)
class CudaStreams:
    """What it takes to see whether an export waits for queued work. It needs `Adapter.synchronize` too."""

    new: Callable[[], Any]  # a non-blocking stream, which `with` makes current and whose handle is `.ptr`
    # (NumPy array, device address, handle of a stream): fills the array, and waits for that stream alone.
    copy_to_host: Callable[[Any, int, int], None]


@dataclass(frozen=True)
class Adapter:
    """Reproducers carry the source of an adapter's functions. A built-in one imports inside them."""

    name: str
    to_host: Callable[[Any], Any] | None = None
    put: Callable[[Any, Any], Any] | None = None  # (NumPy array, device or None), if `asarray` fails
    address: Callable[[Any], tuple[int, Any]] | None = None  # see routes.ADDRESSES; 0 if unknown
    use_device: Callable[[Any], Any] | None = None  # a context in which a device is the current one
    release: Callable[[], None] | None = None  # frees the memory that compiled code holds
    devices: Sequence[str] = ()  # as source, for a library with no inspection API
    streams: Sequence[str] = ()  # as source: values for `stream=`
    autodiff: Sequence[Autodiff] = ()
    conjugate: str = "xp.conj({})"  # the spelling that only sets a flag, if there is one
    has_buffers: bool = True  # false if the addresses of its exports mean nothing
    has_views: bool = True
    _: KW_ONLY
    setup: Sequence[str] = ()  # lines that give a reproducer the present configuration
    notes: Sequence[str] = ()  # for the header
    synchronize: Callable[[], None] | None = None  # waits for the devices; raises if one is lost for good
    gpus: Sequence[str] = ()  # model names, for the report
    representations: Mapping[str, Representation] = field(default_factory=dict)
    cost: Cost | None = None  # None is planned as "cheap", with a notice if calls turn out slow
    # `abstractly(f, *inputs)` gives the results of `f` with a dtype and a shape, and computes nothing.
    abstractly: Callable[..., Any] | None = None
    to_host_together: Callable[[list[Any]], list[Any]] | None = None  # `to_host` of each, if that is quicker
    compiler: Callable[[], Compiler] | None = None  # only called in compiled mode
    cpu: str = ""  # the instruction set that it computes with, if it chooses one itself
    cuda_streams: CudaStreams | None = None
