"""Fills the outline of a program with calls that fit each other, and works out its result on the way."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..api import Array, Call, DType, Run, dt
from ..inputs.data import cycled
from ..oracle.composition import FOLDS, BallArray, Undefined, result_of
from . import program_inputs as programs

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


@dataclass(frozen=True)
class Term:
    """An input or a call, with what is known of its values."""

    call: Array | Call
    known: BallArray
    args: tuple[Any, ...] = ()  # the call's, with a term for each array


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


class _Writer:
    def __init__(self, run: Run, dtype: str) -> None:
        self._run, self._dtype = run, dtype
        self._x, self._y = map(given, programs.inputs(dtype))

    def program(self, steps: Sequence[programs.Outlined]) -> Term | None:
        # So that the APIs meet different neighbours and constants in one class of program.
        term, shift = self._x, zlib.crc32(f"{self._run.api.name} {self._dtype}".encode()) % 997
        for step in steps:
            pick = step.pick + shift * (step.pick >= 0)
            names = [name for name in self._names(step) if programs.takes(self._run, name, term.known.dtype)]
            if not names:
                return None
            term = self._applied(names[pick % len(names)], term, step.partner, pick)
            if not term.known.balls.size:
                return None
        return term if 2 <= len(calls_in(term)) <= programs.MOST_CALLS else None

    def _names(self, step: programs.Outlined) -> Sequence[str]:
        own, apis = self._run.api.name, self._run.spec.apis
        inverses = [pair[1 - pair.index(own)] for pair in _PAIRS if own in pair]
        return {
            "itself": [own],
            "inverse": inverses[: 1 + step.pick] or [own],
            "negation": ["negative", "logical_not"],
            "cast": ["astype"],
            "move": _MOVES,
            "reduction": list(FOLDS),
            "selection": ["where"],
        }.get(step.call) or [name for name in apis if apis[name].chapter == "elementwise"]

    def _partner(self, x: Term, partner: str) -> Term:
        other = {"x": self._x, "same": x}.get(partner, self._y)
        sides = zip(x.known.balls.shape[::-1], other.known.balls.shape[::-1], strict=False)
        return other if other.known.dtype == x.known.dtype and all(a in (1, b) for a, b in sides) else x

    def _applied(self, name: str, x: Term, partner: str, pick: int) -> Term:
        run, dtype, shape = self._run, x.known.dtype, x.known.balls.shape
        other, axis, api = self._partner(x, partner), (-1, 0)[pick % 2], run.spec.apis[name]
        if api.facts.get("operands") == 2:
            constants = _CONSTANTS[dtype[0]]
            is_constant = partner == "constant" and "scalars" in api.clauses
            return term_of(run, name, x, constants[pick % len(constants)] if is_constant else other)
        if name == "astype":
            targets = [each for each in run.dtypes(*programs.DTYPES) if each != dtype]
            back = pick < 0 or self._dtype in targets or not targets
            return term_of(run, name, x, DType(self._dtype if back else targets[pick % len(targets)]))
        if name == "where":
            test = "equal" if dtype == "bool" else _COMPARISONS[pick % len(_COMPARISONS)]
            return term_of(run, name, term_of(run, test, x, other), x, other)
        if name == "matmul":
            fits = self._y.known.balls.shape[0] == shape[-1] and dtype == self._dtype
            columns = Array(cycled(programs.inputs(dtype)[1].data[0], (shape[-1], 3)))
            return term_of(run, name, x, self._y if fits else given(columns))
        if name in FOLDS:
            kept = {} if name == "cumulative_sum" else {"keepdims": True}
            widens = "dtype" in api.parameters and (dt.is_integer(dtype) or api.facts.get("widens_floats"))
            return term_of(run, name, x, axis=axis, **kept, **({"dtype": DType(dtype)} if widens else {}))
        if name in ("concat", "stack"):
            return term_of(run, name, [x, other if other.known.balls.shape == shape else x], axis=axis)
        along = {"axis": axis} if name in ("flip", "repeat", "roll") else {}
        arguments = {
            "__getitem__": (
                ...,
                (slice(1, None, 2), slice(None, None, -1), slice(-shape[-1] // 2, None))[pick // 7 % 3],
            ),
            "broadcast_to": (2, *shape),
            "permute_dims": (*range(1, len(shape)), 0),
            "repeat": 2,
            "reshape": shape[::-1],
            "roll": pick % 7 - 9,
            "tile": (2, 1) if axis == 0 else (2,),
        }
        return term_of(run, name, x, *([arguments[name]] if name in arguments else []), **along)


def written(run: Run, dtype: str, steps: Sequence[programs.Outlined]) -> Term | None:
    """None if some step does not take what the one before gives, or may trap on it."""
    try:
        return _Writer(run, dtype).program(steps)
    except Undefined:
        return None
