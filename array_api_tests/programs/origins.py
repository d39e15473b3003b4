"""Ways to make an input with other calls, since a library may remember how an array came about."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..inputs.arrays import Array
from .calls import Helper
from .program import Statement, Step

_WIDER = {
    "bool": "int8",
    "int8": "int16",
    "int16": "int32",
    "int32": "int64",
    "float32": "float64",
    "complex64": "complex128",
}


def round_trip(x: Any, xp: Any) -> Any:
    """To another device and back. Reproducers carry this function."""
    away = next(each for each in xp.__array_namespace_info__().devices() if each not in (None, x.device))
    return x.to_device(away).to_device(x.device)


def bound(name: str, value: str) -> Statement:
    return Statement("{0}", (value,), name)


def assigned(name: str, value: str, x: Array) -> Statement:
    return Statement("{0}[...] = {1}", (name, value))


def updated(name: str, value: str, x: Array) -> Statement:
    """A real product keeps the sign of a zero, which a sum does not."""
    steps = {"b": ["&= False", "|= {1}"], "f": ["*= 0", "+= 1", "*= {1}"]}.get(x.dtype[0], ["*= 0", "+= {1}"])
    return Statement("\n".join(f"{{0}} {step}" for step in steps), (name, value))


@dataclass(frozen=True)
class Origin:
    source: str  # {x} is an array of the wanted values
    kinds: str = "biufc"
    rank: int = 0
    # If it gives other values: how the wanted ones are then written.
    write: Callable[[str, str, Array], Statement] | None = None
    may_be_read_only: bool = False
    needs: str = ""  # a capability
    helpers: tuple[Helper, ...] = ()

    def fits(self, x: Array) -> bool:
        return x.dtype[0] in self.kinds and len(x.shape) >= self.rank and x.data.size > 0

    def steps(self, name: str, x: Array) -> list[Step]:
        made = self.source.format(x="{0}", dtype=x.dtype, wider=_WIDER.get(x.dtype, x.dtype), shape=x.shape)
        if self.write:
            return [Statement(made, (name,), "made"), self.write("made", name, x), bound(name, "made")]
        return [Statement(made, (name,), name)]


ORIGINS = {
    "input from a cast": Origin("xp.astype(xp.astype({x}, xp.{wider}), xp.{dtype})"),
    "input from a conjugate": Origin("xp.conj(xp.asarray(xp.conj({x}), copy=True))", "c"),
    "input from a broadcast": Origin(
        "xp.broadcast_to({x}, (2, *{shape}))[1, ...]", rank=1, may_be_read_only=True
    ),
    # A transform of length one changes no value.
    "input from an FFT": Origin("xp.fft.ifft({x}[..., None])[..., 0]", "c", 1),
    "input from a real FFT": Origin("xp.real(xp.fft.ihfft({x}[..., None]))[..., 0]", "f", 1),
    "input from arithmetic": Origin("{x} * 1", "iuf", 1),
    "input from a flip": Origin("xp.flip(xp.asarray(xp.flip({x}), copy=True))", rank=1),
    "input from a mask": Origin(
        "xp.concat([{x}, {x}])[xp.arange(2 * {shape[0]}) < {shape[0]}]", rank=1, needs="boolean indexing"
    ),
    "input from DLPack": Origin("xp.from_dlpack({x})", may_be_read_only=True),
    "input from another device": Origin("round_trip({x}, xp)", helpers=(round_trip,)),
    # What a library knows of such an array is no longer true once it is written to.
    "input assigned over zeros": Origin("xp.zeros_like({x})", write=assigned),
    "input assigned over an FFT": Origin("xp.fft.ifft(xp.real({x}))", "c", 1, assigned),
    "input updated over a sort": Origin("xp.sort({x})", "iuf", 1, updated),
    "input updated over a transfer": Origin(
        "round_trip(xp.zeros_like({x}), xp)", write=updated, helpers=(round_trip,)
    ),
}
