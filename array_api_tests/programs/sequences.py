"""The sequences of calls that a case is made again in. Each is steps before or after the case's own."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from ..inputs.arrays import Array, Data
from ..inputs.layouts import repeats
from ..spec.model import AFTER, APART, LASTS, USABLE
from .calls import Helper, Input
from .origins import ORIGINS, Origin, assigned, bound, updated
from .program import Attempt, Inputs, Program, Statement, Step

# What a case may have that makes a sequence worth its while.
Trait = Literal["anything", "a float", "a zero", "a broadcast", "shared memory"]
Write = Callable[[str, str, Array], Statement | None]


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


@dataclass(frozen=True)
class Surrounding:
    """`before` has to leave the case's own inputs holding their values. `inputs` are made in their place."""

    before: Sequence[Step] = ()
    after: Sequence[Step] = ()
    inputs: Inputs = field(default_factory=dict)
    uses: Sequence[Program] = ()  # the programs that its steps come from
    helpers: Sequence[Helper] = ()

    def around(self, program: Program) -> Program:
        steps, inputs = [*self.before, *program.steps, *self.after], {**program.inputs, **self.inputs}
        return Program.of(program.api, steps, inputs, [program, *self.uses], self.helpers)

    def without(self, program: Program) -> Program:
        """The other steps alone, as a control."""
        return self.around(program._replace(steps=[Statement("pass")]))


@dataclass(frozen=True)
class CallSequence:
    clause: str
    # From the case's program, and the related one if it asks for any. None if it does not fit the case.
    surrounding: Callable[..., Surrounding | None]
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


def _is_same(one: Input, other: Input) -> bool:
    return one is other or (_form(one) == _form(other) and one.data.tobytes() == other.data.tobytes())


def _form(x: Input) -> tuple[Any, ...]:
    return type(x), x.data.dtype, x.data.shape, getattr(x, "layout", None), getattr(x, "device", None)


def _aside(other: Program, sharing: Inputs, prefix: str = "other_") -> Program:
    """The program under names of its own, but for the inputs that it has in common with `sharing`."""
    shared = [name for name, x in other.inputs.items() if name in sharing and _is_same(x, sharing[name])]
    return other.renamed({name: prefix + name for name in (*other.inputs, "out") if name not in shared})


def _changed(program: Program, change: Callable[[Data], Data]) -> Program | None:
    """The same call on other inputs, on which it may well raise. None if they would be the same."""
    inputs = {name: x.holding(change(x.data)) for name, x in _arrays(program)}
    return (
        None if all(_is_same(x, program.inputs[name]) for name, x in inputs.items()) else program.on(inputs)
    )


def _beside(steps: Sequence[Step], after: bool, inputs: Inputs, uses: Sequence[Program]) -> Surrounding:
    return Surrounding((), steps, inputs, uses) if after else Surrounding(steps, (), inputs, uses)


def _related(
    program: Program, other: Program, *, after: bool = False, shares: bool = False, tries: int = 0
) -> Surrounding:
    """With `tries`, the other program is run so often, and may raise."""
    other = _aside(other, program.inputs if shares else {})
    steps = [Attempt(other.steps, tries)] if tries else other.steps
    return _beside(steps, after, {**other.inputs, **program.inputs}, [other])


def _siblings(program: Program, *others: Program, after: bool = False) -> Surrounding:
    return _beside([Attempt(_aside(other, program.inputs).steps) for other in others], after, {}, others)


def _after_zeros(program: Program) -> Surrounding | None:
    """An integer zero is left out: what a division by it does is open."""
    other = _changed(program, lambda data: np.zeros_like(data) if data.dtype.kind in "fc" else data)
    return _related(program, other, tries=1) if other else None


def _another_result_overwritten(program: Program) -> list[Step]:
    return [*_aside(program, program.inputs).steps, Statement("overwrite({0})", ("other_out",))]


def _result_written(program: Program) -> Surrounding:
    """It is dropped too, so that a pool may hand its memory out again."""
    return Surrounding(
        [*_another_result_overwritten(program), Statement("del {0}", ("other_out",))], helpers=[overwrite]
    )


def _second_result_written(program: Program) -> Surrounding:
    return Surrounding(after=_another_result_overwritten(program), helpers=[overwrite])


def _input_written(write: Write, program: Program, other: Program | None = None) -> Surrounding | None:
    """The call is first made on the same objects with other values, by default their own in reverse."""
    other = other or _changed(program, np.flip)
    if not other or [*map(_form, program.inputs.values())] != [*map(_form, other.inputs.values())]:
        return None
    changed = {name: x for name, x in _arrays(program) if not _is_same(x, other.inputs[name])}
    steps = [
        step
        for name, x in changed.items()
        if not repeats(x.layout) and (step := write(name, f"new_{name}", x))
    ]
    if not steps or len(steps) < len(changed):
        return None
    inputs = {name: other.inputs[name] for name in changed}
    inputs |= {f"new_{name}": Array(x.data, device=x.device) for name, x in changed.items()}
    return Surrounding([Attempt(_aside(other, other.inputs).steps), *steps], inputs=inputs, uses=[other])


def _through_a_view(name: str, value: str, x: Array) -> Statement | None:
    return Statement("{0}[:, ...][...] = {1}", (name, value)) if x.shape else None


def _made(origin: Origin, program: Program) -> Surrounding | None:
    fitting = [(name, x) for name, x in _arrays(program) if origin.fits(x)][:3]
    steps = [step for name, x in fitting for step in origin.steps(name, x)]
    return Surrounding(steps, helpers=origin.helpers) if steps else None


def _dropped(program: Program) -> Surrounding | None:
    """The names are bound to equal arrays, which a check may look at."""
    equal = {f"equal_{name}": Array(x.data, device=x.device) for name, x in _arrays(program)}
    if not equal:
        return None
    steps = [bound(name, f"equal_{name}") for name, _ in _arrays(program)]
    # The allocator is likely to hand the freed memory to new arrays of the same size.
    steps.append(Statement("[xp.zeros_like({0}) for _ in range(4)]", (next(iter(equal)),), "others"))
    return Surrounding(after=steps, inputs=equal)


def _overwritten(program: Program, *, skip: int = 0, how: str = "") -> Surrounding | None:
    names = [name for name, x in list(_arrays(program))[skip:] if not repeats(x.layout)]
    equal = {f"equal_{name}": program.inputs[name] for name in names}
    write = Statement(f"overwrite({', '.join('{}' for _ in names)}{how})", tuple(names))
    steps = [write, *(bound(name, f"equal_{name}") for name in names)]
    return Surrounding(after=steps, inputs=equal, helpers=[overwrite]) if names else None


def _input_kept(program: Program) -> Surrounding | None:
    """The first input is judged in place of the result, which is dropped."""
    names = [name for name, x in _arrays(program) if not repeats(x.layout)]
    return Surrounding(after=[bound("out", names[0])]) if names else None


def _longer(axis: int, data: Data) -> Data:
    fits = axis < data.ndim and data.size
    return np.concatenate([data, data.take([0], ~axis)], axis=~axis) if fits else data


def _after_longer(program: Program) -> Surrounding | None:
    """Along each of the last three axes in turn, since any may be the one that the call works on."""
    changed = [_changed(program, partial(_longer, axis)) for axis in range(3)]
    others = [_aside(other, {}, f"longer{axis}_") for axis, other in enumerate(changed) if other]
    inputs = {name: x for other in others for name, x in other.inputs.items()}
    return Surrounding([Attempt(other.steps) for other in others], (), inputs) if others else None


def after_another(earlier: Program, program: Program) -> Program:
    """A program after an earlier one, with which it shares the inputs that are alike."""
    own = {x.key: name for name, x in program.inputs.items() if isinstance(x, Array)}
    names = {
        name: own[x.key] if isinstance(x, Array) and x.key in own else f"other_{name}"
        for name, x in earlier.inputs.items()
    }
    first = earlier.renamed(names)
    inputs = {**program.inputs, **first.inputs, **program.inputs}
    return Surrounding(first.steps, (), inputs, [first]).around(program)


_WRITES: dict[str, Write] = {
    "input assigned": assigned,
    "input updated in place": updated,
    "input written through a view": _through_a_view,
}
_SHARING = partial(_related, shares=True)
_BEFORE, _APART = partial(CallSequence, AFTER), partial(CallSequence, APART, writes=True)
# Reports hold these names.
SEQUENCES = {
    "after another dtype": _BEFORE(_related, "dtype"),
    "after another shape": _BEFORE(_related, "shape"),
    "after another argument": _BEFORE(_SHARING, "argument", keeps_target=True),
    "after a longer input": _BEFORE(_after_longer, meets_arguments=True, new_calls=True),
    "after zeros": _BEFORE(_after_zeros),
    "after the other zero": _BEFORE(partial(_related, tries=1), scalars=lambda x: -x, traits=["a zero"]),
    "after a loop": _BEFORE(partial(_related, tries=10), scalars=lambda x: x / 2 + 1, traits=["a float"]),
    "after like functions": _BEFORE(_siblings, siblings=True, keeps_target=True, new_calls=True),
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
    "read after other values": CallSequence(LASTS, partial(_related, after=True), "values"),
    "read after another argument": CallSequence(
        LASTS, partial(_SHARING, after=True), "argument", keeps_target=True
    ),
    "read after like functions": CallSequence(
        LASTS, partial(_siblings, after=True), siblings=True, keeps_target=True, new_calls=True
    ),
    "inputs dropped": CallSequence(LASTS, _dropped),
    "result used": CallSequence(USABLE, lambda program: Surrounding()),
    "inputs overwritten": _APART(_overwritten, keeps_target=True, traits=["shared memory"]),
    "inputs updated": _APART(partial(_overwritten, how=", in_place=True"), keeps_target=True),
    "operand overwritten": _APART(partial(_overwritten, skip=1), traits=["shared memory"]),
    "second result written": _APART(_second_result_written, keeps_target=True),
    "one element written": _APART(lambda program: Surrounding(), traits=["a broadcast", "shared memory"]),
}
