"""The sequences of calls that a case is made again in. Each is lines before or after the case's own."""

import re
import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from ..spec.model import AFTER, APART, LASTS, USABLE
from .arrays import Array, Data, HostArray
from .calls import Program
from .layouts import is_repeated
from .origins import ORIGINS, Origin, assigned, round_trip, updated

Inputs = Mapping[str, Array | HostArray]
# What a case may have that makes a sequence worth its while.
Trait = Literal["anything", "a float", "a zero", "a broadcast", "shared memory"]
Write = Callable[[str, str, Array], str | None]


def overwrite(*results: Any, in_place: bool = False) -> None:
    """Write to every array that takes it. Reproducers carry this function."""
    for x in results:
        if isinstance(x, tuple | list):
            overwrite(*x, in_place=in_place)
            continue
        try:
            is_bool = "bool" in str(x.dtype).lower()
            if not in_place:
                x[...] = ~x if is_bool else 77
            elif is_bool:
                x ^= True
            else:
                x += 77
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
        whole.functions += [each for each in (overwrite, round_trip) if f"{each.__name__}(" in text]
        return whole


@dataclass(frozen=True)
class Sequence:
    clause: str
    # From the case's program, and the related one if it asks for any. None if it does not fit the case.
    lines: Callable[..., Lines | None]
    related: Literal["dtype", "shape", "values", "argument", None] = None  # in what a related case differs
    scalars: Callable[[float], float] | None = None  # or else what becomes of the call's floats in it
    siblings: bool = False  # or else it is the same call of other APIs that take such arguments
    needs: str = ""  # a capability
    writes: bool = False  # it needs arrays that can be altered
    keeps_target: bool = False  # it does not fit a call that alters its first argument
    traits: Collection[Trait] = ()  # any check meets it in cases that have one of these
    meets_arguments: bool = False  # it meets each class of each argument
    new_calls: bool = False  # it makes calls that the plan lacks, which a library may have to compile


def _arrays(program: Program) -> Iterator[tuple[str, Array]]:
    return ((name, x) for name, x in program.inputs.items() if isinstance(x, Array) and not x.cast)


def _is_same(one: Array | HostArray, other: Array | HostArray) -> bool:
    return _form(one) == _form(other) and one.data.tobytes() == other.data.tobytes()


def _form(x: Array | HostArray) -> tuple[Any, ...]:
    return type(x), x.data.dtype, x.data.shape, getattr(x, "layout", None), getattr(x, "device", None)


def _aside(other: Program, sharing: Inputs, prefix: str = "other_") -> Program:
    """The program under names of its own, but for the inputs that it has in common with `sharing`."""
    names = [*other.inputs, *re.findall(r"^(\w+) = ", other.source, re.MULTILINE)]
    shared = [name for name, x in other.inputs.items() if name in sharing and _is_same(x, sharing[name])]
    return other.renamed({name: prefix + name for name in names if name not in shared})


def _tried(source: str) -> str:
    return f"try:\n{textwrap.indent(source, '    ')}\nexcept Exception:\n    pass"


def _changed(program: Program, change: Callable[[Data], Data]) -> Program | None:
    """The same call on other inputs, on which it may well raise. None if they would be the same."""
    inputs = {name: x.holding(change(x.data)) for name, x in _arrays(program)}
    if all(_is_same(x, program.inputs[name]) for name, x in inputs.items()):
        return None
    return Program.of_source(program.api, program.source, {**program.inputs, **inputs}, program)


def _related(
    program: Program, other: Program, *, after: bool = False, shares: bool = False, form: Any = str
) -> Lines:
    other = _aside(other, program.inputs if shares else {})
    lines = [form(other.source)]
    return Lines(lines * (not after), lines * after, {**other.inputs, **program.inputs}, [other])


def _beside(program: Program, *others: Program, after: bool = False) -> Lines:
    lines = [_tried(_aside(other, program.inputs).source) for other in others]
    return Lines(lines * (not after), lines * after, uses=list(others))


def _after_zeros(program: Program) -> Lines | None:
    """An integer zero is left out: what a division by it does is open."""
    other = _changed(program, lambda data: np.zeros_like(data) if data.dtype.kind in "fc" else data)
    return _related(program, other, form=_tried) if other else None


def _looped(source: str) -> str:
    return _tried(f"for _ in range(10):\n{textwrap.indent(source, '    ')}")


def _result_written(program: Program) -> Lines:
    """It is dropped too, so that a pool may hand its memory out again."""
    return Lines([_aside(program, program.inputs).source, "overwrite(other_out)", "del other_out"])


def _input_written(write: Write, program: Program, other: Program | None = None) -> Lines | None:
    """The call is first made on the same objects with other values, by default their own in reverse."""
    other = other or _changed(program, np.flip)
    if not other or [*map(_form, program.inputs.values())] != [*map(_form, other.inputs.values())]:
        return None
    changed = {name: x for name, x in _arrays(program) if not _is_same(x, other.inputs[name])}
    steps = [
        step
        for name, x in changed.items()
        if not is_repeated(x.layout) and (step := write(name, f"new_{name}", x))
    ]
    if not steps or len(steps) < len(changed):
        return None
    inputs = {name: other.inputs[name] for name in changed}
    inputs |= {f"new_{name}": Array(x.data, device=x.device) for name, x in changed.items()}
    return Lines([_tried(_aside(other, other.inputs).source), *steps], inputs=inputs, uses=[other])


def _through_a_view(name: str, value: str, x: Array) -> str | None:
    return f"{name}[:, ...][...] = {value}" if x.shape else None


def _made(origin: Origin, program: Program) -> Lines | None:
    fitting = [(name, x) for name, x in _arrays(program) if origin.fits(x)][:3]
    return Lines([line for name, x in fitting for line in origin.lines(name, x)]) if fitting else None


def _dropped(program: Program) -> Lines | None:
    """The names are bound to equal arrays, which a check may look at."""
    spares = {f"equal_{name}": Array(x.data, device=x.device) for name, x in _arrays(program)}
    steps = [f"{name.removeprefix('equal_')} = {name}" for name in spares]
    # The allocator is likely to hand the freed memory to new arrays of the same size.
    steps += [f"others = [xp.zeros_like({name}) for _ in range(4)]" for name in list(spares)[:1]]
    return Lines(after=steps, inputs=spares) if spares else None


def _overwritten(program: Program, *, skip: int = 0, how: str = "") -> Lines | None:
    names = [name for name, x in list(_arrays(program))[skip:] if not is_repeated(x.layout)]
    spares = {f"equal_{name}": program.inputs[name] for name in names}
    steps = [f"overwrite({', '.join(names)}{how})", *(f"{name} = equal_{name}" for name in names)]
    return Lines(after=steps, inputs=spares) if names else None


def _input_kept(program: Program) -> Lines | None:
    """The first input is judged in place of the result, which is dropped."""
    names = [name for name, x in _arrays(program) if not is_repeated(x.layout)]
    return Lines(after=[f"out = {names[0]}"]) if names else None


def _twin_written(program: Program) -> Lines:
    return Lines(after=[_aside(program, program.inputs).source, "overwrite(other_out)"])


def _longer(axis: int, data: Data) -> Data:
    fits = axis < data.ndim and data.size
    return np.concatenate([data, data.take([0], ~axis)], axis=~axis) if fits else data


def _after_longer(program: Program) -> Lines | None:
    """Along each of the last three axes in turn, since any may be the one that the call works on."""
    lines = Lines()
    for axis in range(3):
        if other := _changed(program, partial(_longer, axis)):
            other = _aside(other, {}, f"longer{axis}_")
            lines = Lines(
                [*lines.before, _tried(other.source)], [], {**lines.inputs, **other.inputs}, [other]
            )
    return lines if lines.before else None


_WRITES: dict[str, Write] = {
    "input assigned": assigned,
    "input updated in place": updated,
    "input written through a view": _through_a_view,
}
_SHARING = partial(_related, shares=True)
_BEFORE, _APART = partial(Sequence, AFTER), partial(Sequence, APART, writes=True)
# Reports hold these names.
SEQUENCES = {
    "after another dtype": _BEFORE(_related, "dtype"),
    "after another shape": _BEFORE(_related, "shape"),
    "after another argument": _BEFORE(_SHARING, "argument", keeps_target=True),
    "after a longer input": _BEFORE(_after_longer, meets_arguments=True, new_calls=True),
    "after zeros": _BEFORE(_after_zeros),
    "after the other zero": _BEFORE(partial(_related, form=_tried), scalars=lambda x: -x, traits=["a zero"]),
    "after a loop": _BEFORE(partial(_related, form=_looped), scalars=lambda x: x / 2 + 1, traits=["a float"]),
    "after like functions": _BEFORE(_beside, siblings=True, keeps_target=True, new_calls=True),
    "first result written": _BEFORE(_result_written, writes=True, keeps_target=True),
    **{name: _BEFORE(partial(_input_written, how), "values", writes=True) for name, how in _WRITES.items()},
    "input reversed in place": _BEFORE(partial(_input_written, updated), writes=True, traits=["anything"]),
    **{
        name: _BEFORE(
            partial(_made, how), writes=bool(how.write), keeps_target=how.may_be_read_only, needs=how.needs
        )
        for name, how in ORIGINS.items()
    },
    "input written afterwards": _BEFORE(_input_kept, writes=True, keeps_target=True),
    "read after other values": Sequence(LASTS, partial(_related, after=True), "values"),
    "read after another argument": Sequence(
        LASTS, partial(_SHARING, after=True), "argument", keeps_target=True
    ),
    "read after like functions": Sequence(
        LASTS, partial(_beside, after=True), siblings=True, keeps_target=True, new_calls=True
    ),
    "inputs dropped": Sequence(LASTS, _dropped),
    "result used": Sequence(USABLE, lambda program: Lines()),
    "inputs overwritten": _APART(_overwritten, keeps_target=True, traits=["shared memory"]),
    "inputs updated": _APART(partial(_overwritten, how=", in_place=True"), keeps_target=True),
    "operand overwritten": _APART(partial(_overwritten, skip=1), traits=["shared memory"]),
    "second result written": _APART(_twin_written, keeps_target=True),
    "one element written": _APART(lambda program: Lines(), traits=["a broadcast", "shared memory"]),
}
