"""A call as a value, and the Python source that makes it.

The suite runs the same text that a reproducer shows, so the two cannot drift apart.
"""

import re
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

from ..spec import Api
from .arrays import Array, HostArray
from .dtypes import is_floating
from .literals import scalar_literal

_NAME = re.compile(r"(?<![\w.'\"])[A-Za-z_]\w*(?![\w='\"])")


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

    def __init__(self, api: str, /, *args: Any, **kwargs: Any) -> None:
        self.api, self.args, self.kwargs = api, args, kwargs
        self.form: str | None = None
        self.helpers: tuple[Callable[..., Any], ...] = ()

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
        call = copy(self)
        call.api = api
        return call

    def with_floats(self, change: Callable[[float], float]) -> "Call | None":
        """The call with its Python floats changed. None if it has none."""
        if float not in map(type, (*self.args, *self.kwargs.values())):
            return None
        call = copy(self)
        call.args = tuple(change(each) if type(each) is float else each for each in self.args)
        call.kwargs = {
            key: change(each) if type(each) is float else each for key, each in self.kwargs.items()
        }
        return call


class Program:
    """The source of a call, which leaves its result in `out`, and what the source refers to."""

    def __init__(self, call: Call, apis: Mapping[str, Api]) -> None:
        self.api, self._apis = apis[call.api].name, apis
        self._arrays: list[Array | HostArray] = []
        self.dtypes: list[str] = []
        self.functions: list[Callable[..., Any]] = []
        *steps, result = self._spell(call).split("\n")
        text = "\n".join([*steps, f"out = {result}"])
        # Arrays are numbered as they are met; a single one is plain `x`.
        single = len(self._arrays) == 1
        self.source = text.replace("\0" + "1", "") if single else text.replace("\0", "")
        self.inputs = {"x" if single else f"x{i}": array for i, array in enumerate(self._arrays, 1)}

    @classmethod
    def of_source(
        cls, api: str, source: str, inputs: Mapping[str, Array | HostArray], *parts: "Program"
    ) -> "Program":
        """Any lines at all. They may use the functions and dtypes that `parts` do."""
        program = cls.__new__(cls)
        program.api, program.source, program.inputs = api, source, dict(inputs)
        program.functions = [function for part in parts for function in part.functions]
        program.dtypes = [dtype for part in parts for dtype in part.dtypes]
        return program

    @property
    def line(self) -> str:
        """The source on one line, for a message."""
        return "; ".join(map(str.strip, self.source.splitlines())).replace(":; ", ": ")

    def renamed(self, names: Mapping[str, str]) -> "Program":
        """The program with other names for some of its inputs and variables."""
        source = _NAME.sub(lambda match: names.get(match[0], match[0]), self.source)
        inputs = {names.get(name, name): array for name, array in self.inputs.items()}
        return Program.of_source(self.api, source, inputs, self)

    def _spell(self, call: Call) -> str:
        api = self._apis[call.api]
        self.functions += call.helpers
        indexing = "[" in api.syntax
        args = [self._index(a) if indexing and i == 1 else self._value(a) for i, a in enumerate(call.args)]
        everything = args + [f"{name}={self._value(value)}" for name, value in call.kwargs.items()]
        reference = f"{args[0]}.{api.name}" if api.on_array else namespace_path(api.name)
        if api.syntax and not (call.form and "{call}" not in call.form):
            usual = api.syntax.format(
                *(f"({arg})" if arg[0] == "-" and not indexing else arg for arg in args)
            )
            usual += f"\n{args[0]}" if api.mutates else ""
        elif api.kind in ("function", "method"):
            usual = f"{reference}({', '.join(everything[api.on_array :])})"
        else:
            usual = reference
        if call.form is None:
            return usual
        rest, whole = ", ".join(everything[1:]), ", ".join(everything)
        floating = ", ".join(
            self._value(a) for a in self._arrays if isinstance(a, Array) and is_floating(a.dtype)
        )
        return call.form.format(*args, rest=rest, args=whole, api=reference, call=usual, floating=floating)

    def _value(self, value: Any) -> str:
        if isinstance(value, Array | HostArray):
            if value not in self._arrays:
                self._arrays.append(value)
            return f"x\0{self._arrays.index(value) + 1}"
        if isinstance(value, DType):
            self.dtypes.append(value.name)
            return f"xp.{value.name}"
        if isinstance(value, tuple):
            return f"({', '.join(map(self._value, value))}{',' * (len(value) == 1)})"
        if isinstance(value, list):
            return f"[{', '.join(map(self._value, value))}]"
        if isinstance(value, Code):
            return value.source
        if isinstance(value, Applied):
            keywords = (f"{name}={self._value(each)}" for name, each in value.kwargs.items())
            return f"{self._value(value.function)}({', '.join([*map(self._value, value.args), *keywords])})"
        if isinstance(value, Call):
            return f"({self._spell(value)})" if self._apis[value.api].syntax else self._spell(value)
        if isinstance(value, FunctionType):
            self.functions.append(value)
            return value.__name__
        return scalar_literal(value.item() if isinstance(value, np.generic) else value)

    def _index(self, key: Any) -> str:
        if isinstance(key, tuple) and key:
            return ", ".join(map(self._index, key)) + "," * (len(key) == 1)
        if isinstance(key, slice):
            parts = ["" if part is None else self._value(part) for part in (key.start, key.stop, key.step)]
            return ":".join(parts).removesuffix(":")
        return "..." if key is ... else self._value(key)


def namespace_path(api: str) -> str:
    """The source of an API that is reached through the namespace."""
    return f"xp.{api}".replace("xp.info.", "xp.__array_namespace_info__().")
