"""Fills the outline of a program with calls that fit each other, and works out its result on the way."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..api import Array, Call, Code, DType, Run, dt
from ..inputs.arrays import Shape
from ..inputs.data import noise
from ..inputs.lanes import with_side
from ..oracle.composition import FOLDS, BallArray, Undefined, assigned, result_of
from ..spaces.values import Pattern
from . import program_inputs as programs
from .program_inputs import Outlined

_MOVES = (
    "flip", "permute_dims", "__getitem__", "roll", "reshape", "concat", "broadcast_to", "tile", "repeat",
    "stack",
)  # fmt: skip
_COMPARISONS = ("less", "greater_equal", "equal", "greater", "less_equal", "not_equal")
# Pairs that undo each other for some values, and that a compiler may take to do so for all.
_PAIRS = (
    ("exp", "log"), ("expm1", "log1p"), ("sqrt", "square"), ("sin", "asin"), ("cos", "acos"),
    ("tan", "atan"), ("sinh", "asinh"), ("cosh", "acosh"), ("tanh", "atanh"), ("add", "subtract"),
    ("multiply", "divide"), ("multiply", "floor_divide"), ("multiply", "remainder"), ("maximum", "minimum"),
    ("bitwise_left_shift", "bitwise_right_shift"), ("abs", "sqrt"), ("bitwise_and", "bitwise_or"),
    ("logical_and", "logical_or"), ("exp", "log2"), ("exp", "log10"), ("sum", "broadcast_to"),
    ("mean", "concat"), ("matmul", "permute_dims"),
)  # fmt: skip
_CONSTANTS = {
    "f": (2.0, 0.5, -1.0, 3.0, 0.0, 1.0, -2.0),
    "i": (2, 3, -2, 4, 1),
    "u": (2, 3, 200, 4, 1),
    "b": (True, False),
}
_WRITE = "__setitem__"
_IN_PLACE = {"add": "+", "subtract": "-", "multiply": "*", "bitwise_or": "|", "bitwise_xor": "^"}
_LARGEST = 2**15  # elements of a step's operand


@dataclass(frozen=True)
class Recipe:
    """All that decides a program."""

    dtype: str
    shape: Shape
    values: Pattern
    steps: Sequence[Outlined]


@dataclass(frozen=True)
class Term:
    """An input, a call or the array that was written to, with what is known of its values."""

    call: Array | Call | Code
    known: BallArray
    args: tuple[Any, ...] = ()  # the call's, with a term for each array


@dataclass(frozen=True)
class Written:
    call: Call
    known: BallArray
    recipe: Recipe  # each step has its API and axis, and so means the same when others are dropped
    calls: Sequence[Term]  # but for the write


def term_of(run: Run, name: str, *args: Any, **options: Any) -> Term:
    def parts(value: Any, part: str) -> Any:
        return (
            [parts(each, part) for each in value] if isinstance(value, list) else getattr(value, part, value)
        )

    known = result_of(run.spec, name, *parts([*args], "known"), **options)
    return Term(Call(name, *parts([*args], "call"), **options), known, args)


def given(array: Array) -> Term:
    return Term(array, BallArray.of(array.data))


def calls_in(term: Term) -> list[Term]:
    """Each once, the earliest first."""
    inner = [each for arg in term.args for each in (arg if isinstance(arg, list) else [arg])]
    earlier = [found for each in inner if isinstance(each, Term) for found in calls_in(each)]
    return list({id(each): each for each in [*earlier, term] if each.args}.values())


def _one_of(options: Sequence[Any], pick: int, question: int) -> Any:
    """One pick answers several questions, each independently of the others."""
    return options[int(noise(8, abs(pick))[question]) % len(options)]


def _regions(side: int) -> list[tuple[Any, Any]]:
    """Pairs of equally long parts of an axis: one that is written and one that is read, either way round."""
    half, gap = side // 2, max(side // 3, 1)
    pairs = [
        (slice(1, None), slice(None, -1)),
        (slice(gap, None), slice(None, -gap)),
        (slice(None, 2 * half, 2), slice(None, half)),
        (slice(1, 2 * half, 2), slice(None, 2 * half, 2)),
        (-1, 0),
    ]
    return [*pairs, *(pair[::-1] for pair in pairs)] if half else [(slice(None), slice(None))]


class _Writer:
    def __init__(self, run: Run, recipe: Recipe) -> None:
        self._run, self._recipe, self._dtype = run, recipe, recipe.dtype
        self._x = given(programs.array(recipe.dtype, recipe.shape, recipe.values, 0))
        self._ys: dict[tuple[str, Shape], Term] = {}
        self._taken: list[Outlined] = []
        self._write: tuple[Term, Any, str, Any] | None = None  # the target, key, operator and value

    def program(self) -> Written | None:
        term = self._x
        for outlined in self._recipe.steps:
            if step := self._resolved(outlined, term.known):
                for each in self._weighted(step) if outlined.axis is None else [step]:
                    term = self._applied(each, term)
                    self._taken.append(each)
            elif outlined.call == "itself":
                return None
            if not 0 < term.known.places.size <= _LARGEST:
                return None
        call, calls = term.call, calls_in(term)
        if self._write:
            target, key, operator, value = self._write
            call = Call(_WRITE, target.call, key, getattr(value, "call", value), call)
            call = call.written(f"t = {{0}}\nt[{{1}}] {operator}= {{2}}\n{{3}}")
            calls = [*calls_in(target), *(calls_in(value) if isinstance(value, Term) else ()), *calls]
        if not isinstance(call, Call):
            return None
        return Written(call, term.known, replace(self._recipe, steps=tuple(self._taken)), calls)

    def _resolved(self, step: Outlined, x: BallArray) -> Outlined | None:
        """The step with an API that takes this array, and an axis. None if there is no such API."""
        run, pick, rank = self._run, step.pick, len(x.shape)
        if step.axis is None and pick >= 0:
            # So that the APIs meet different neighbours and constants in one class of program.
            pick += zlib.crc32(f"{run.api.name} {self._dtype}".encode()) % 997
        names = [name for name in self._names(step) if programs.takes(run, name, x.dtype)]
        if not rank:
            names = [n for n in names if n in ("astype", "where") or "operands" in run.spec.apis[n].facts]
        if _WRITE in names and (self._write or not run.target.is_mutable):
            names.remove(_WRITE)
        if not names:
            return None
        name, axis = names[pick % len(names)], step.axis
        if axis is None:
            # An axis of one leaves a step nothing to do, so it is taken less often.
            axes = [*range(rank), *[a for a in range(rank) if x.shape[a] > 1] * 3] or [0]
            axis = axes[pick // len(names) % len(axes)]  # so the next pick takes the next axis
        return Outlined(name, step.partner, pick, axis % max(rank, 1))

    def _weighted(self, step: Outlined) -> list[Outlined]:
        """Half of all sums are of products, which a compiler gives to its kernels for contractions."""
        is_weighted = step.call in ("sum", "mean", "cumulative_sum") and _one_of([True, False], step.pick, 6)
        return [step._replace(call="multiply"), step] if is_weighted else [step]

    def _names(self, step: Outlined) -> Sequence[str]:
        own, apis = self._run.api.name, self._run.spec.apis
        if step.call == "any" and step.axis is None:  # or else it is the API of that name
            return [name for name in apis if apis[name].chapter == "elementwise"]
        inverses = [pair[1 - pair.index(own)] for pair in _PAIRS if own in pair]
        return {
            "itself": [own],
            "inverse": inverses[: 1 + step.pick] or [own],
            "negation": ["negative", "logical_not"],
            "arithmetic": ("add", "subtract", "multiply", "divide"),
            "cast": ["astype"],
            "move": _MOVES,
            "reduction": FOLDS,
            "selection": ["where"],
            "write": [_WRITE],
        }.get(step.call, [step.call])

    def _y(self, dtype: str, shape: Shape) -> Term:
        if (dtype, shape) not in self._ys:
            self._ys[dtype, shape] = given(programs.array(dtype, shape, self._recipe.values, 1))
        return self._ys[dtype, shape]

    def _partner(self, x: Term, step: Outlined, axis: int) -> Term:
        dtype, shape, first = x.known.dtype, x.known.shape, self._x.known
        if step.partner == "x":
            sides = zip(shape[::-1], first.shape[::-1], strict=False)
            return self._x if first.dtype == dtype and all(a in (1, b) for a, b in sides) else x
        if step.partner == "broadcast":
            return self._y(dtype, _one_of([shape[axis:], with_side(shape, axis, 1), ()], step.pick, 1))
        return x if step.partner == "same" else self._y(dtype, shape)

    def _applied(self, step: Outlined, x: Term) -> Term:
        run, dtype, shape = self._run, x.known.dtype, x.known.shape
        name, partner, pick, axis = step.call, step.partner, step.pick, step.axis or 0
        if name == _WRITE:
            return self._after_write(x, pick, axis)
        other, api = self._partner(x, step, axis), run.spec.apis[name]
        axis -= len(shape) * _one_of([0, 1], pick, 2)
        if api.facts.get("operands") == 2:
            constants = _CONSTANTS[dt.kind(dtype)]
            is_constant = partner == "constant" and "scalars" in api.clauses
            return term_of(run, name, x, constants[pick % len(constants)] if is_constant else other)
        if name == "astype":
            targets = [each for each in run.dtypes(*programs.DTYPES) if each != dtype]
            back = pick < 0 or dtype != self._dtype or not targets
            return term_of(run, name, x, DType(self._dtype if back else targets[pick % len(targets)]))
        if name == "where":
            test = "equal" if dtype == "bool" else _COMPARISONS[pick % len(_COMPARISONS)]
            return term_of(run, name, term_of(run, test, x, other), x, other)
        if name == "matmul":
            return term_of(run, name, x, self._y(dtype, (shape[-1], 3)))
        if name in FOLDS:
            return self._folded(name, x, pick, axis)
        if name in ("concat", "stack"):
            return term_of(run, name, [x, other if other.known.shape == shape else x], axis=axis)
        along = {"axis": axis} if name in ("flip", "repeat", "roll") else {}
        part = (slice(1, None, 2), slice(None, None, -1), slice(-shape[axis] // 2, None)) if shape else ()
        turn = axis % len(shape) or 1 if shape else 0
        arguments = {
            "__getitem__": _key(shape, axis, part[pick // 7 % 3]) if shape else (),
            "broadcast_to": (2, *shape),
            "permute_dims": (*range(turn, len(shape)), *range(turn)),
            "repeat": 2,
            "reshape": shape[::-1] if shape != shape[::-1] else (1, math.prod(shape)),
            "roll": pick % 7 - 9,
            "tile": with_side((1,) * len(shape), axis, 2),
        }
        return term_of(run, name, x, *([arguments[name]] if name in arguments else []), **along)

    def _folded(self, name: str, x: Term, pick: int, axis: int) -> Term:
        dtype, rank, api = x.known.dtype, len(x.known.shape), self._run.spec.apis[name]
        options: dict[str, Any] = {"axis": axis}
        if name != "cumulative_sum":
            several = tuple(sorted({axis % rank, _one_of(range(rank), pick, 3)}))
            options["axis"] = _one_of([*[axis] * 6, several, None], pick, 4)
            options["keepdims"] = _one_of([True, False], pick, 5)
        if "dtype" in api.parameters and (dt.is_integer(dtype) or api.facts.get("widens_floats")):
            options["dtype"] = DType(dtype)
        return term_of(self._run, name, x, **options)

    def _after_write(self, target: Term, pick: int, axis: int) -> Term:
        """Only what holds of views and of copies alike: no other name for the target's memory is used again,
        and the value is no view of it.
        """
        run, dtype, shape = self._run, target.known.dtype, target.known.shape
        if any(step.call in _MOVES for step in self._taken):  # a view may be read-only, or overlap itself
            target = term_of(run, "asarray", target, copy=True)
        t = Term(Code("t"), target.known)
        key, read = (_key(shape, axis, part) for part in _one_of(_regions(shape[axis]), pick, 1))
        part = term_of(run, "__getitem__", t, read)
        value: Any
        source = _one_of(["asarray", "astype", "computed", "y", "constant"], pick, 2)
        if source == "asarray":
            value = term_of(run, source, part, copy=True)
        elif source == "astype":
            value = term_of(run, source, part, DType(dtype), copy=True)
        elif source == "computed":
            combined = "logical_xor" if dtype == "bool" else "add"
            value = term_of(run, combined, part, self._y(dtype, part.known.shape))
        elif source == "y":
            value = self._y(dtype, part.known.shape[-1:])
        else:
            value = _one_of(_CONSTANTS[dt.kind(dtype)], pick, 3)
        new = value.known if isinstance(value, Term) else BallArray.of(np.array(value, dtype))
        in_place = [name for name in _IN_PLACE if programs.takes(run, name, dtype)]
        if name := _one_of([*in_place, *[""] * 2 * len(in_place)], pick, 4):
            new = result_of(run.spec, name, result_of(run.spec, "__getitem__", t.known, key), new)
        self._write = target, key, _IN_PLACE.get(name, ""), value
        self._x = Term(t.call, assigned(t.known, key, new))
        return self._x


def _key(shape: Shape, axis: int, part: Any) -> tuple[Any, ...]:
    return tuple(part if a == axis % len(shape) else slice(None) for a in range(len(shape)))


def written(run: Run, recipe: Recipe) -> Written | None:
    """A step that does not take what the one before gives is left out. None if that is the API's own, or if a
    step may trap.
    """
    try:
        return _Writer(run, recipe).program()
    except Undefined:
        return None
