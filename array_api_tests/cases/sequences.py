"""The sequences of calls that a case is made again in. Each is lines before or after the case's own."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from ..spec.model import AFTER, APART, LASTS, USABLE
from .arrays import Array, HostArray
from .calls import Program
from .layouts import is_repeated

Inputs = Mapping[str, Array | HostArray]


def overwrite(*results: Any) -> None:
    """Write to every array that takes it. Reproducers carry this function."""
    for x in results:
        if isinstance(x, tuple | list):
            overwrite(*x)
            continue
        try:
            x[...] = ~x if "bool" in str(x.dtype).lower() else 77
        except Exception:
            continue


@dataclass
class Lines:
    """`before` has to leave the case's own inputs holding their values. `inputs` are made in their place."""

    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    inputs: Inputs = field(default_factory=dict)
    uses: list[Program] = field(default_factory=list)

    def around(self, program: Program, source: str | None = None) -> Program:
        """With `source` in place of the case's own, if that is given."""
        text = "\n".join([*self.before, program.source if source is None else source, *self.after])
        whole = Program.of_source(program.api, text, {**program.inputs, **self.inputs}, program, *self.uses)
        whole.functions += [overwrite] * ("overwrite(" in text)
        return whole


@dataclass(frozen=True)
class Sequence:
    clause: str
    # From the case's program, and the related one if it asks for any. None if it does not fit the case.
    lines: Callable[..., Lines | None]
    related: Literal["dtype", "shape", "values", "argument", None] = None  # in what a related case differs
    writes: bool = False  # it needs arrays that can be altered
    keeps_target: bool = False  # it does not fit a call that alters its first argument


def _arrays(program: Program) -> Iterator[tuple[str, Array]]:
    return ((name, x) for name, x in program.inputs.items() if isinstance(x, Array) and not x.cast)


def _is_same(one: Array | HostArray, other: Array | HostArray) -> bool:
    return _form(one) == _form(other) and one.data.tobytes() == other.data.tobytes()


def _form(x: Array | HostArray) -> tuple[Any, ...]:
    return type(x), x.data.dtype, x.data.shape, getattr(x, "layout", None), getattr(x, "device", None)


def _aside(other: Program, sharing: Inputs) -> Program:
    """The program under names of its own, but for the inputs that it has in common with `sharing`."""
    names = [*other.inputs, *re.findall(r"^(\w+) = ", other.source, re.MULTILINE)]
    shared = [name for name, x in other.inputs.items() if name in sharing and _is_same(x, sharing[name])]
    return other.renamed({name: f"other_{name}" for name in names if name not in shared})


def _related(program: Program, other: Program, *, after: bool = False, shares: bool = False) -> Lines:
    other = _aside(other, program.inputs if shares else {})
    return Lines(
        [other.source] * (not after), [other.source] * after, {**other.inputs, **program.inputs}, [other]
    )


def _result_written(program: Program) -> Lines:
    return Lines([_aside(program, program.inputs).source, "overwrite(other_out)"])


def _input_written(
    write: Callable[[str, Array], str | None], program: Program, other: Program
) -> Lines | None:
    """The related call is made on the same objects, which are then given the case's values."""
    if {n: _form(x) for n, x in program.inputs.items()} != {n: _form(x) for n, x in other.inputs.items()}:
        return None
    changed = {name: x for name, x in _arrays(program) if not _is_same(x, other.inputs[name])}
    steps = [step for name, x in changed.items() if not is_repeated(x.layout) and (step := write(name, x))]
    if not steps or len(steps) < len(changed):
        return None
    inputs = {name: other.inputs[name] for name in changed}
    inputs |= {f"new_{name}": Array(x.data, device=x.device) for name, x in changed.items()}
    return Lines([_aside(other, other.inputs).source, *steps], inputs=inputs, uses=[other])


def _assigned(name: str, x: Array) -> str:
    return f"{name}[...] = new_{name}"


def _assigned_by_rows(name: str, x: Array) -> str | None:
    key = "i, ..." if len(x.shape) > 1 else "i"
    fits = x.shape and x.shape[0] <= 8
    return f"for i in range({x.shape[0]}):\n    {name}[{key}] = new_{name}[{key}]" if fits else None


def _updated(name: str, x: Array) -> str:
    return (
        f"{name} &= False\n{name} |= new_{name}"
        if x.dtype == "bool"
        else f"{name} *= 0\n{name} += new_{name}"
    )


def _through_a_view(name: str, x: Array) -> str | None:
    return f"{name}[:, ...][...] = new_{name}" if x.shape else None


def _dropped(program: Program) -> Lines | None:
    """The names are bound to equal arrays, which a check may look at."""
    spares = {f"equal_{name}": Array(x.data, device=x.device) for name, x in _arrays(program)}
    steps = [f"{name.removeprefix('equal_')} = {name}" for name in spares]
    # The allocator is likely to hand the freed memory to new arrays of the same size.
    steps += [f"others = [xp.zeros_like({name}) for _ in range(4)]" for name in list(spares)[:1]]
    return Lines(after=steps, inputs=spares) if spares else None


def _overwritten(program: Program, *, skip: int) -> Lines | None:
    names = [name for name, x in list(_arrays(program))[skip:] if not is_repeated(x.layout)]
    spares = {f"equal_{name}": program.inputs[name] for name in names}
    steps = [f"overwrite({', '.join(names)})", *(f"{name} = equal_{name}" for name in names)]
    return Lines(after=steps, inputs=spares) if names else None


def _twin_written(program: Program) -> Lines:
    return Lines(after=[_aside(program, program.inputs).source, "overwrite(other_out)"])


@dataclass(frozen=True)
class Origin:
    """A way to make an input with other calls. In `source`, {x} is an array of the wanted values."""

    source: str
    kinds: str = "biufc"
    rank: int = 0
    then_written: bool = False  # it gives other values, and the wanted ones are assigned


_WIDER = {
    "int8": "int16",
    "int16": "int32",
    "int32": "int64",
    "float32": "float64",
    "complex64": "complex128",
}


def _made(origin: Origin, program: Program) -> Lines | None:
    fitting = [
        (name, x)
        for name, x in _arrays(program)
        if x.dtype[0] in origin.kinds and len(x.shape) >= origin.rank and x.data.size
    ]
    lines = Lines()
    for name, x in fitting[:3]:
        wider = _WIDER.get(x.dtype, "int8" if x.dtype == "bool" else x.dtype)
        made = origin.source.format(
            x=name, dtype=x.dtype, wider=wider, shape=x.shape, last=x.shape[-1:] and x.shape[-1]
        )
        written = [f"made = {made}", f"made[...] = {name}", f"{name} = made"]
        lines.before += written if origin.then_written else [f"{name} = {made}"]
    return lines if fitting else None


_ORIGINS = {
    "input from a cast": Origin("xp.astype(xp.astype({x}, xp.{wider}), xp.{dtype})"),
    "input from a conjugate": Origin("xp.conj(xp.asarray(xp.conj({x}), copy=True))", "c"),
    "input from a broadcast": Origin("xp.broadcast_to({x}, (2, *{shape}))[1, ...]", rank=1),
    # A transform of length one changes no value.
    "input from an FFT": Origin("xp.fft.ifft({x}[..., None])[..., 0]", "c", 1),
    "input from a real FFT": Origin("xp.real(xp.fft.ihfft({x}[..., None]))[..., 0]", "f", 1),
    "input from arithmetic": Origin("{x} * 1", "iuf", 1),
    "input from a flip": Origin("xp.flip(xp.asarray(xp.flip({x}), copy=True))", rank=1),
    "input from a stack": Origin("xp.stack([{x}, {x}], axis=-1)[..., 1]", rank=1),
    "input from DLPack": Origin("xp.from_dlpack({x})"),
    "input from to_device": Origin("{x}.to_device({x}.device)"),
    # What a library knows of such an array is no longer true once it is written to.
    "input written over zeros": Origin("xp.zeros_like({x})", then_written=True),
    "input written over a sort": Origin("xp.sort({x})", "iuf", 1, then_written=True),
    "input written over an FFT": Origin("xp.fft.ifft(xp.real({x}))", "c", 1, then_written=True),
}
_WRITES = {
    "input assigned": _assigned,
    "input assigned by rows": _assigned_by_rows,
    "input updated in place": _updated,
    "input written through a view": _through_a_view,
}
# Reports hold these names.
SEQUENCES = {
    "after another dtype": Sequence(AFTER, _related, "dtype"),
    "after another shape": Sequence(AFTER, _related, "shape"),
    "after another argument": Sequence(AFTER, partial(_related, shares=True), "argument", keeps_target=True),
    "first result written": Sequence(AFTER, _result_written, keeps_target=True),
    **{name: Sequence(AFTER, partial(_input_written, how), "values", True) for name, how in _WRITES.items()},
    **{
        name: Sequence(
            AFTER, partial(_made, how), None, how.then_written, "broadcast" in name or "DLPack" in name
        )
        for name, how in _ORIGINS.items()
    },
    "read after other values": Sequence(LASTS, partial(_related, after=True), "values"),
    "read after another argument": Sequence(
        LASTS, partial(_related, after=True, shares=True), "argument", keeps_target=True
    ),
    "inputs dropped": Sequence(LASTS, _dropped),
    "result used": Sequence(USABLE, lambda program: Lines()),
    "inputs overwritten": Sequence(APART, partial(_overwritten, skip=0), writes=True, keeps_target=True),
    "operand overwritten": Sequence(APART, partial(_overwritten, skip=1), writes=True),
    "second result written": Sequence(APART, _twin_written, writes=True, keeps_target=True),
    "one element written": Sequence(APART, lambda program: Lines(), writes=True),
}
