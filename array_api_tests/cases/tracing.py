"""Calls as functions of their arrays, and the source that has a compiler run those."""

import textwrap
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

from .calls import Program


class Traced(Program):
    """`eager` through a compiler, with its arrays as arguments.

    A compiled function returns new objects, so with `keeps_identity` it says if its result is its input.
    """

    def __init__(self, eager: Program, compile: Callable[[Any], Any], keeps_identity: bool = False) -> None:
        self.eager, self.compile, self.keeps_identity = eager, compile, keeps_identity
        self.api, self.dtypes, self.inputs = eager.api, eager.dtypes, eager.inputs
        self.functions = [compile, *eager.functions]
        self.source = self._through(self.definition("f"), list(self.inputs))

    def _through(self, definitions: str, arguments: Sequence[str], part: str = "") -> str:
        call = f"out = {self.compile.__name__}(f)({', '.join(arguments)}){part}"
        return "\n".join([definitions, call, *["out = x if out is None else out"] * self.keeps_identity])

    def among(self, calls: Sequence["Traced"]) -> Program:
        """One graph of these calls, of which this is one, and gives the result."""
        own = calls.index(self)
        names = [name for each in _parameters(calls, own) for name in each]
        inputs = dict(zip(names, (x for call in calls for x in call.inputs.values()), strict=True))
        source = self._through(graph(calls, own), names, f"[{own}]")
        return Program.of_source(self.api, source, self.inputs | inputs, *calls)

    def definition(self, name: str) -> str:
        steps, _, result = self.eager.source.rpartition("out = ")
        ending = (
            f"out = {result}\nreturn None if out is x else out" if self.keeps_identity else f"return {result}"
        )
        return f"def {name}({', '.join(self.eager.inputs)}):\n{textwrap.indent(steps + ending, '    ')}"

    @property
    def is_large(self) -> bool:
        return any(x.data.size > 2**15 for x in self.inputs.values())

    @cached_property
    def signature(self) -> Hashable:
        """Calls that differ only in their arrays' values share it, and are compiled once."""
        arrays = [(x.data.dtype, x.data.shape, getattr(x, "layout", "")) for x in self.inputs.values()]
        return self.source, *arrays


def _parameters(calls: Sequence[Traced], own: int) -> list[list[str]]:
    return [[name if n == own else f"{name}_{n}" for name in call.inputs] for n, call in enumerate(calls)]


def graph(calls: Sequence[Traced], own: int = 0, *steps: str) -> str:
    """Source that defines `f`, which takes the arrays of all these calls and lists their results.

    Those of the call `own` keep their names. `steps` come before the calls.
    """
    names = _parameters(calls, own)
    results = [f"    call_{n}({', '.join(each)})," for n, each in enumerate(names)]
    body = textwrap.indent("\n".join([*steps, "return [", *results, "]"]), "    ")
    definitions = [call.definition(f"call_{n}") for n, call in enumerate(calls)]
    return "\n".join([*definitions, f"def f({', '.join(name for each in names for name in each)}):", body])
