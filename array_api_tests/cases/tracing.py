"""Calls as functions of their arrays, and the source that has a compiler run those."""

import textwrap
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

from .calls import Program


class Traced(Program):
    """`eager` through a compiler, with its arrays as arguments. `beside` are other calls in the same graph.

    A compiled function returns new objects, so with `keeps_identity` it says if its result is its input.
    """

    def __init__(
        self,
        eager: Program,
        compile: Callable[[Any], Any],
        keeps_identity: bool = False,
        beside: Sequence["Traced"] = (),
    ) -> None:
        self.eager, self.compile, self.keeps_identity = eager, compile, keeps_identity
        self.beside = beside
        self.api, self.dtypes, self.inputs = eager.api, eager.dtypes, dict(eager.inputs)
        self.functions = [compile, *eager.functions, *(f for other in beside for f in other.eager.functions)]
        if beside:
            for other, names in zip(beside, parameters([self, *beside])[1:], strict=True):
                self.inputs.update(zip(names, other.inputs.values(), strict=True))
            lines = [graph([self, *beside]), f"out = {compile.__name__}(f)({', '.join(self.inputs)})[0]"]
        else:
            lines = [self.definition("f"), f"out = {compile.__name__}(f)({', '.join(self.inputs)})"]
        self.source = "\n".join([*lines, *["out = x if out is None else out"] * keeps_identity])

    def definition(self, name: str) -> str:
        steps, _, result = self.eager.source.rpartition("out = ")
        ending = (
            f"out = {result}\nreturn None if out is x else out" if self.keeps_identity else f"return {result}"
        )
        return f"def {name}({', '.join(self.eager.inputs)}):\n{textwrap.indent(steps + ending, '    ')}"

    @cached_property
    def signature(self) -> Hashable:
        """Calls that differ only in their arrays' values share it, and are compiled once."""
        arrays = [(x.data.dtype, x.data.shape, getattr(x, "layout", "")) for x in self.inputs.values()]
        return self.source, *arrays


def parameters(calls: Sequence[Traced]) -> list[list[str]]:
    """What a graph calls the arrays of each of its calls. Those of the first keep their names."""
    return [[f"{name}_{n}" if n else name for name in call.eager.inputs] for n, call in enumerate(calls)]


def graph(calls: Sequence[Traced], first_line: str = "") -> str:
    """Source that defines `f`, which takes the arrays of all these calls and lists their results."""
    names = parameters(calls)
    results = "".join(f"        call_{n}({', '.join(own)}),\n" for n, own in enumerate(names))
    heading = f"def f({', '.join(name for own in names for name in own)}):\n" + f"    {first_line}\n" * bool(
        first_line
    )
    definitions = [call.definition(f"call_{n}") for n, call in enumerate(calls)]
    return "\n".join([*definitions, f"{heading}    return [\n{results}    ]"])
