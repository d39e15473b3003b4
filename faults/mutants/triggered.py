"""Kinds of fault, triggers, and the mutants that crossing them gives."""

import random
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from array_api_tests.spec import Api, Spec

from ..catalogue import Plant
from ..mended import implementation
from .witnesses import Witness, witnesses

Data = Any
_OTHER_DTYPE = {
    "bool": "uint8",
    "int64": "int32",
    "uint64": "int64",
    "float64": "float32",
    "complex128": "complex64",
}
_WIDEST = {"i": "int64", "u": "uint64", "f": "float64", "c": "complex128"}
_SINGLE = {"float64": "float32", "complex128": "complex64"}
_HAS_NO_VALUES = ("empty", "empty_like")


def arrays_in(value: Any) -> list[Data]:
    if isinstance(value, np.ndarray | np.generic):
        return [np.asarray(value)]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else ()
    return [array for item in items for array in arrays_in(item)]


def mapped(value: Any, change: Callable[[Data], Data]) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return change(np.asarray(value))
    if isinstance(value, tuple | list):
        items = [mapped(item, change) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)  # type: ignore[arg-type]
    return value


def _other_dtype(dtype: Any) -> Any:
    return np.dtype(_OTHER_DTYPE.get(dtype.name) or _WIDEST[dtype.kind])


def _last_changed(x: Data) -> Data:
    x = x.copy()
    if x.size:
        last = x.flat[-1]
        x.flat[-1] = (
            ~last if x.dtype == bool else last ^ 1 if x.dtype.kind in "iu" else last * 1.01 if last else 0.01
        )
    return x


# A kind of fault is (real, *args, **kwargs), like those in faults/written.


def wrong_value(real: Any, *args: Any, **kwargs: Any) -> Any:
    result = real(*args, **kwargs)
    if arrays_in(result):
        return mapped(result, _last_changed)
    if isinstance(result, tuple):
        return (*result[:-1], result[-1] + 1) if result else result
    if isinstance(result, np.dtype):
        return _other_dtype(result)
    return not result if isinstance(result, bool) else result + 1


def wrong_dtype(real: Any, *args: Any, **kwargs: Any) -> Any:
    return mapped(real(*args, **kwargs), lambda x: x.astype(_other_dtype(x.dtype)))


def wrong_shape(real: Any, *args: Any, **kwargs: Any) -> Any:
    return mapped(real(*args, **kwargs), lambda x: x[None])


def altered_input(real: Any, *args: Any, **kwargs: Any) -> Any:
    result = mapped(real(*args, **kwargs), np.copy)
    for x in arrays_in(args)[-1:]:
        if x.flags.writeable:
            x[...] = _last_changed(x)
    return result


def aliased_input(real: Any, *args: Any, **kwargs: Any) -> Any:
    return real(*args, **(kwargs | {"copy": None} if kwargs.get("copy") else kwargs))


def lost_precision(real: Any, *args: Any, **kwargs: Any) -> Any:
    return mapped(
        real(*args, **kwargs), lambda x: x.astype(_SINGLE.get(x.dtype.name, x.dtype)).astype(x.dtype)
    )


def _on_inputs(kinds: str, change: Callable[[Data], Data]) -> Callable[..., Any]:
    def fault(real: Any, *args: Any, **kwargs: Any) -> Any:
        changed = mapped(
            args, lambda x: np.asarray(change(x)).astype(x.dtype) if x.dtype.kind in kinds else x
        )
        return real(*changed, **kwargs)

    return fault


def last_of_ties(real: Any, x: Data, **kwargs: Any) -> Any:
    axis = kwargs.get("axis", -1 if real.__name__ not in ("argmax", "argmin") else None)
    return (x.size if axis is None else x.shape[axis]) - 1 - real(np.flip(x, axis), **kwargs)


def _ignoring(keyword: str) -> Callable[..., Any]:
    return lambda real, *args, **kwargs: real(*args, **{k: v for k, v in kwargs.items() if k != keyword})


def wrong_device(real: Any, *args: Any, **kwargs: Any) -> Any:
    result = real(*args, **kwargs)
    return type(result)(result._data, "first")


@dataclass(frozen=True)
class Seen:
    """What a trigger can look at."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    arrays: list[Data]  # the inputs, or for a creation function the result

    @property
    def dtypes(self) -> tuple[str, ...]:
        named = [arg.name for arg in self.args if isinstance(arg, np.dtype)]
        return (*(array.dtype.name for array in self.arrays), *named)


def _has_negative_axis(seen: Seen) -> bool:
    given = [seen.kwargs.get(name) for name in ("axis", "axes")]
    return any(np.min(axis, initial=0) < 0 for axis in given if axis is not None and np.ndim(axis) < 2)


TRIGGERS: dict[str, Callable[[Seen], bool]] = {
    "always": lambda seen: True,
    "0-d": lambda seen: any(x.ndim == 0 for x in seen.arrays[:1]),
    "empty": lambda seen: any(x.size == 0 for x in seen.arrays),
    "rank 3+": lambda seen: any(x.ndim >= 3 for x in seen.arrays),
    "rank 5+": lambda seen: any(x.ndim >= 5 for x in seen.arrays),
    "negative axis": _has_negative_axis,
    "strided": lambda seen: any(not x.flags.c_contiguous for x in seen.arrays),
    "long": lambda seen: any(x.size > 1000 for x in seen.arrays),
    "scalar first": lambda seen: (
        len(seen.args) == 2 and np.isscalar(seen.args[0]) and bool(arrays_in(seen.args))
    ),
    "scalar second": lambda seen: (
        len(seen.args) == 2 and np.isscalar(seen.args[1]) and bool(arrays_in(seen.args))
    ),
}
GENERAL = {
    "wrong value": wrong_value,
    "wrong dtype": wrong_dtype,
    "wrong shape": wrong_shape,
    "altered input": altered_input,
    "aliased input": aliased_input,
    "lost precision": lost_precision,
}
# Faults that carry their own trigger: they do nothing unless such a value is there.
BY_VALUE = {
    "NaN": _on_inputs("f", lambda x: np.where(x != x, 0, x)),
    "infinity": _on_inputs("f", lambda x: np.where(np.isinf(x), 1, x)),
    "signed zero": _on_inputs("f", lambda x: x + 0),
    "negative values": _on_inputs("if", np.abs),
    "huge integers": _on_inputs(
        "iu", lambda x: np.where(abs(x.astype(float)) < 2**62, x.astype(float).astype(x.dtype), x)
    ),
}


AND = " and "


def _fires(trigger: str, seen: Seen) -> bool:
    word, _, rest = trigger.partition(" ")
    if word in ("dtype", "pair"):
        return seen.dtypes[: len(rest.split())] == tuple(rest.split())
    return rest in seen.kwargs if word == "keyword" else TRIGGERS.get(trigger, TRIGGERS["always"])(seen)


@dataclass(frozen=True)
class Mutant:
    api: str
    kind: str
    trigger: str  # one, or several joined by AND

    def __str__(self) -> str:
        return f"{self.api}: {self.kind}, when {self.trigger}"

    def _applies(self, seen: Seen) -> bool:
        return all(_fires(trigger, seen) for trigger in self.trigger.split(AND))

    def __call__(self, real: Any, *args: Any, **kwargs: Any) -> Any:
        if not self._applies(Seen(args, kwargs, arrays_in(args) or arrays_in(real(*args, **kwargs)))):
            return real(*args, **kwargs)
        if self.kind.startswith("ignored "):
            return _ignoring(self.kind.removeprefix("ignored "))(real, *args, **kwargs)
        first = self.trigger.partition(AND)[0]
        fault = last_of_ties if first == "ties" else BY_VALUE.get(first) or GENERAL[self.kind]
        return fault(real, *args, **kwargs)

    def plant(self) -> Plant:
        return (
            Plant(self.api, wrong_device, raw=True) if self.kind == "wrong device" else Plant(self.api, self)
        )


def _fresh(value: Any) -> Any:
    """A copy that keeps an array's strides."""

    def copy(x: Data) -> Data:
        return x.copy(order="K") if x.flags.forc else np.repeat(x, 2, axis=-1)[..., ::2]

    return mapped(value, copy)


def _answer(function: Any, witness: Witness) -> tuple[Any, list[Data], bool]:
    args = _fresh(witness[0])
    result = function(*args, **witness[1])
    shares = any(np.shares_memory(a, b) for a in arrays_in(result) for b in arrays_in(args))
    return result, arrays_in(args), shares


def _differ(api: Api, sound: Any, broken: Any) -> bool:
    left, right = arrays_in(sound), arrays_in(broken)
    if not left or len(left) != len(right):
        return bool(left or right) or bool(sound != broken and sound == sound)
    for a, b in zip(left, right, strict=True):
        if (a.dtype, a.shape) != (b.dtype, b.shape):
            return True
        # The design's limit: half the significand. Signs of zero only count where elements are moved.
        close = a.dtype.kind in "fc" and np.isclose(
            a, b, 1.2 * np.finfo(a.dtype).eps ** 0.5, 0, equal_nan=True
        )
        moved = api.chapter in ("manipulation", "indexing") and a.tobytes() != b.tobytes()
        if api.name not in _HAS_NO_VALUES and (moved or not np.all(close | (a == b))):
            return True
    return False


def _is_witnessed(api: Api, mutant: Mutant, calls: list[tuple[Witness, Seen, Any]]) -> bool:
    real = implementation(api)
    for witness, seen, (sound, before, shared) in calls:
        if not mutant._applies(seen):
            continue
        try:
            broken, after, shares = _answer(lambda *args, **kwargs: mutant(real, *args, **kwargs), witness)
        except Exception:
            return True
        if mutant.kind in ("aliased input", "ignored copy"):
            if witness[1].get("copy") and shares and not shared:
                return True
        elif _differ(api, sound, broken) or _differ(api, before[api.mutates :], after[api.mutates :]):
            return True
    return False


def _candidates(api: Api, seen: list[Seen]) -> Iterator[Mutant]:
    chance = random.Random(api.name)
    keywords = sorted({keyword for one in seen for keyword in one.kwargs})
    dtypes = sorted({one.dtypes[0] for one in seen if one.dtypes})
    pairs = sorted({one.dtypes[:2] for one in seen if len(set(one.dtypes[:2])) == 2})
    for kind in GENERAL:
        only_advised = (
            kind == "wrong dtype" and "dtype" in api.clauses and api.clauses["dtype"].level != "must"
        )
        if only_advised or (kind == "aliased input" and "copy" not in keywords):
            continue
        particular = [f"dtype {dtype}" for dtype in chance.sample(dtypes, min(2, len(dtypes)))]
        particular += [f"pair {a} {b}" for a, b in chance.sample(pairs, min(2, len(pairs)))]
        for trigger in [*TRIGGERS, *particular, *(f"keyword {keyword}" for keyword in keywords)]:
            yield Mutant(api.name, kind, trigger)
    for keyword in keywords:
        for trigger in [
            "always",
            "rank 3+",
            "negative axis",
            *(f"dtype {d}" for d in chance.sample(dtypes, bool(dtypes))),
        ]:
            yield Mutant(api.name, f"ignored {keyword}", trigger)
    ties = ["ties"] if api.name in ("argmax", "argmin", "argsort") else []
    yield from (Mutant(api.name, "wrong value", trigger) for trigger in [*BY_VALUE, *ties])


def _composed(api: Api, singles: list[Mutant], seen: list[Seen], count: int) -> list[Mutant]:
    """Each mutant with more triggers, chosen at random so that each narrows the calls that it applies to."""
    chance = random.Random(f"{api.name} {count}")
    names = sorted({mutant.trigger for mutant in singles} - {"always", "ties", *BY_VALUE})
    calls = {name: {i for i, one in enumerate(seen) if _fires(name, one)} for name in names}
    everything, composed = set(range(len(seen))), []
    for mutant in singles:
        others = [name for name in names if name != mutant.trigger]
        groups = [(mutant.trigger, *more) for more in combinations(others, count - 1)]
        for group in chance.sample(groups, len(groups)) if mutant.trigger != "always" else ():
            sets = [calls.get(name, everything) for name in group]
            common = set.intersection(*sets)
            without = (everything.intersection(*sets[:i], *sets[i + 1 :]) for i in range(count))
            if common and all(
                rest != common or name not in calls for name, rest in zip(group, without, strict=True)
            ):
                composed.append(replace(mutant, trigger=AND.join(group)))
                break
    return composed


def mutants_of(api: Api, spec: Spec, triggers: int = 1) -> list[Mutant]:
    """Those that a witness shows to break a `must`. With more than one trigger, all must fire together."""
    if api.kind not in ("function", "method", "attribute"):
        return []
    with warnings.catch_warnings(action="ignore"):
        calls = []
        for witness in witnesses(api, spec):
            try:
                answer = _answer(implementation(api), witness)
            except (TypeError, ValueError, IndexError, OverflowError):
                continue  # not a valid call after all
            calls.append((witness, Seen(*witness, arrays_in(witness[0]) or arrays_in(answer[0])), answer))
        seen = [one for _, one, _ in calls]
        found = [mutant for mutant in _candidates(api, seen) if _is_witnessed(api, mutant, calls)]
        if triggers > 1:
            return [m for m in _composed(api, found, seen, triggers) if _is_witnessed(api, m, calls)]
    # An input or a `device=` on the second device is the witness, where the text says "must".
    placed = api.name in ("astype", "asarray", "from_dlpack", "to_device") or api.name.endswith("_like")
    return found + [Mutant(api.name, "wrong device", "always")] * placed
