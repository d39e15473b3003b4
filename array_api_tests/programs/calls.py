"""A call as a value, and the Python source that makes it.

The suite runs the same text that a reproducer shows, so the two cannot drift apart.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

from ..inputs.arrays import Array, HostArray
from ..inputs.dtypes import is_floating
from ..inputs.literals import scalar_literal
from ..spec import Api

Input = Array | HostArray
Helper = Callable[..., Any]  # a self-contained function, which a reproducer carries along


@dataclass(frozen=True)
class Code:
    """An argument given as source. It can use `xp`, `np`, `math` and `operator`."""

    source: str


@dataclass(frozen=True)
class DType:
    name: str


class Applied:
    """An argument that a self-contained function makes of other arguments."""

    def __init__(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        self.function, self.args, self.kwargs = function, args, kwargs


class Call:
    """An API's name and its arguments. For a method or attribute, the array comes first.

    Arguments are `Array`, `HostArray`, `DType`, `Code`, `Applied`, Python scalars, strings, slices, tuples,
    lists, other calls, and self-contained functions, which a reproducer carries along.
    """

    form: str | None = None
    helpers: tuple[Helper, ...] = ()

    def __init__(self, api: str, /, *args: Any, **kwargs: Any) -> None:
        self.api, self.args, self.kwargs = api, args, kwargs

    def written(self, form: str, *helpers: Callable[..., Any]) -> "Call":
        """The call spelled another way: an expression, or lines whose last is one.

        In `form`, {0}, {1}... are the positional arguments, {rest} is all arguments but the first,
        {args} is all of them, {api} is the API itself, {call} is the usual spelling, and {floating}
        names the floating-point arrays among the arguments. It may call `helpers` by name.
        """
        call = Call(self.api, *self.args, **self.kwargs)
        call.form, call.helpers = form, helpers
        return call

    def of(self, api: str) -> "Call":
        return self._like(Call(api, *self.args, **self.kwargs))

    def with_args(self, *args: Any) -> "Call":
        return self._like(Call(self.api, *args, **self.kwargs))

    def with_keywords(self, /, **kwargs: Any) -> "Call":
        return self._like(Call(self.api, *self.args, **kwargs))

    def with_floats(self, change: Callable[[float], float]) -> "Call | None":
        """The call with its Python floats changed. None if it has none."""
        if float not in map(type, (*self.args, *self.kwargs.values())):
            return None
        args = [change(each) if type(each) is float else each for each in self.args]
        kwargs = {key: change(each) if type(each) is float else each for key, each in self.kwargs.items()}
        return self._like(Call(self.api, *args, **kwargs))

    def _like(self, call: "Call") -> "Call":
        return call.written(self.form, *self.helpers) if self.form else call


def gather(values: Iterable[Any], arrays: list[Input], dtypes: list[str], helpers: list[Helper]) -> None:
    """Add what these arguments refer to, in the order in which it is written."""
    for value in values:
        kind = type(value)
        if kind is Array or kind is HostArray:
            if value not in arrays:
                arrays.append(value)
        elif kind is DType:
            dtypes.append(value.name)
        elif kind is Call or kind is Applied:
            helpers += value.helpers if kind is Call else [value.function]
            gather((*value.args, *value.kwargs.values()), arrays, dtypes, helpers)
        elif kind is FunctionType:
            helpers.append(value)
        elif kind is slice:
            gather((value.start, value.stop, value.step), arrays, dtypes, helpers)
        elif isinstance(value, (tuple, list)):
            gather(value, arrays, dtypes, helpers)


def spelled(call: Call, apis: Mapping[str, Api], names: Mapping[Input, str]) -> str:
    """The source of a call whose arrays have these names: an expression, or lines whose last is one."""
    api = apis[call.api]
    args = [names[a] if type(a) is Array else argument_source(a, apis, names) for a in call.args]
    is_indexing = "[" in api.syntax
    if is_indexing and len(args) > 1:
        args[1] = _key_source(call.args[1], apis, names)
    everything = args
    if call.kwargs:
        everything = args + [f"{k}={argument_source(v, apis, names)}" for k, v in call.kwargs.items()]
    on_array = api.on_array
    reference = f"{args[0]}.{api.name}" if on_array else namespace_path(api.name)
    if api.syntax and not (call.form and "{call}" not in call.form):
        usual = api.syntax.format(*[f"({a})" if a[0] == "-" and not is_indexing else a for a in args])
        usual += f"\n{args[0]}" if api.mutates else ""
    elif api.kind in ("function", "method"):
        usual = f"{reference}({', '.join(everything[on_array:])})"
    else:
        usual = reference
    if call.form is None:
        return usual
    rest, whole = ", ".join(everything[1:]), ", ".join(everything)
    floating = ", ".join([name for x, name in names.items() if type(x) is Array and is_floating(x.dtype)])
    return call.form.format(*args, rest=rest, args=whole, api=reference, call=usual, floating=floating)


def argument_source(value: Any, apis: Mapping[str, Api], names: Mapping[Input, str]) -> str:
    kind = type(value)
    if kind is int or kind is bool or kind is str or value is None:
        return repr(value)
    if kind is Array or kind is HostArray:
        return names[value]
    if kind is DType:
        return f"xp.{value.name}"
    if isinstance(value, (tuple, list)):
        items = ", ".join([argument_source(each, apis, names) for each in value])
        return f"[{items}]" if kind is list else f"({items},)" if len(value) == 1 else f"({items})"
    if kind is Code:
        return str(value.source)
    if kind is Applied:
        parts = [argument_source(each, apis, names) for each in value.args]
        parts += [f"{name}={argument_source(each, apis, names)}" for name, each in value.kwargs.items()]
        return f"{value.function.__name__}({', '.join(parts)})"
    if kind is Call:
        return f"({spelled(value, apis, names)})" if apis[value.api].syntax else spelled(value, apis, names)
    if kind is FunctionType:
        return str(value.__name__)
    return scalar_literal(value.item() if isinstance(value, np.generic) else value)


def _key_source(key: Any, apis: Mapping[str, Api], names: Mapping[Input, str]) -> str:
    if isinstance(key, tuple) and key:
        parts = ", ".join([_key_source(each, apis, names) for each in key])
        return f"{parts}," if len(key) == 1 else parts
    if isinstance(key, slice):
        bounds = (key.start, key.stop, key.step)
        return ":".join(["" if b is None else argument_source(b, apis, names) for b in bounds]).removesuffix(
            ":"
        )
    return "..." if key is ... else argument_source(key, apis, names)


def namespace_path(api: str) -> str:
    """The source of an API that is reached through the namespace."""
    return f"xp.{api}".replace("xp.info.", "xp.__array_namespace_info__().")
