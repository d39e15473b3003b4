"""A program: named input arrays, and steps that leave a result in `out`.

A single call, a sequence, a run of the state machine and a compiled function are all programs.
"""

import textwrap
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from ..spec import Api
from .calls import Call, Helper, Input, gather, spelled

Inputs = Mapping[str, Input]
Names = Mapping[str, str]  # new names, by the old ones
_NAMES = [["x"], *([f"x{n}" for n in range(1, count + 1)] for count in (2, 3))]  # of so many arrays
_PLAIN_SOURCES: dict[Hashable, str] = {}  # half of all calls have only distinct arrays, and are spelled alike


def indented(source: str) -> str:
    return textwrap.indent(source, "    ")


class Invocation(NamedTuple):
    """A call of an API, whose result gets a name."""

    call: Call
    apis: Mapping[str, Api]
    names: Mapping[Input, str]
    result: str = "out"

    def source(self, lead: str = "") -> str:
        """`lead` stands in place of the assignment."""
        steps, newline, value = spelled(self.call, self.apis, self.names).rpartition("\n")
        return f"{steps}{newline}{lead or self.result + ' ='} {value}"

    def renamed(self, names: Names) -> "Invocation":
        arrays = {x: names.get(name, name) for x, name in self.names.items()}
        return Invocation(self.call, self.apis, arrays, names.get(self.result, self.result))


class Statement(NamedTuple):
    """Any other Python. {0}, {1} and so on stand for the operands."""

    template: str
    operands: tuple[str, ...] = ()
    result: str = ""  # if given, the template is an expression

    def source(self, lead: str = "") -> str:
        text = self.template.format(*self.operands)
        return f"{lead or self.result + ' ='} {text}" if self.result else text

    def renamed(self, names: Names) -> "Statement":
        operands = tuple(names.get(name, name) for name in self.operands)
        return Statement(self.template, operands, names.get(self.result, self.result))


@dataclass(frozen=True)
class Attempt:
    """Steps that may raise, taken some times in a row."""

    steps: Sequence["Step"]
    times: int = 1

    def source(self) -> str:
        text = source_of(self.steps)
        if self.times > 1:
            text = f"for _ in range({self.times}):\n{indented(text)}"
        return f"try:\n{indented(text)}\nexcept Exception:\n    pass"

    def renamed(self, names: Names) -> "Attempt":
        return Attempt([step.renamed(names) for step in self.steps], self.times)


@dataclass(frozen=True, eq=False)
class CompiledCall:
    """A program of one step, as a function of its arrays that goes through a compiler.

    A compiled function returns new objects, so with `keeps_identity` it says if its result is its input.
    """

    eager: "Program"
    compile: Callable[[Any], Any]
    keeps_identity: bool = False
    graph: Sequence["CompiledCall"] = ()  # if it is compiled together with others: all of them
    number: int = 0  # its place among those

    def source(self) -> str:
        if self.graph:
            definition, part = graph_source(self.graph, self.number), f"[{self.number}]"
        else:
            definition, part = self.definition("f"), ""
        lines = [definition, f"out = {self.compile.__name__}(f)({', '.join(self._inputs)}){part}"]
        if self.keeps_identity:
            lines.append("out = x if out is None else out")
        return "\n".join(lines)

    def renamed(self, names: Names) -> "CompiledCall":
        return replace(self, eager=self.eager.renamed(names), keeps_identity=False)

    def definition(self, name: str) -> str:
        (step,) = self.eager.steps
        assert isinstance(step, Invocation | Statement)
        ending = "\nreturn None if out is x else out"
        body = step.source() + ending if self.keeps_identity else step.source("return")
        return f"def {name}({', '.join(self.eager.inputs)}):\n{indented(body)}"

    @property
    def _inputs(self) -> Inputs:
        named = _parameters(self.graph or [self], self.number)
        return {name: x for each in named for name, x in each.items()}

    @cached_property
    def program(self) -> "Program":
        parts = [each.eager for each in self.graph or [self]]
        inputs = {**self.eager.inputs, **self._inputs}
        return Program.of(self.eager.api, [self], inputs, parts, [self.compile])

    def among(self, calls: Sequence["CompiledCall"]) -> "CompiledCall":
        return replace(self, graph=calls, number=calls.index(self))

    @property
    def is_large(self) -> bool:
        return any(x.data.size > 2**15 for x in self.eager.inputs.values())

    @cached_property
    def signature(self) -> Hashable:
        """Calls that differ only in their arrays' values share it, and are compiled once."""
        arrays = [(x.data.dtype, x.data.shape, getattr(x, "layout", "")) for x in self.eager.inputs.values()]
        return self.eager.source, self.keeps_identity, *arrays


Step = Invocation | Statement | Attempt | CompiledCall


def source_of(steps: Iterable[Step]) -> str:
    return "\n".join([step.source() for step in steps])


def _parameters(calls: Sequence[CompiledCall], own: int) -> list[Inputs]:
    return [
        {name if n == own else f"{name}_{n}": x for name, x in call.eager.inputs.items()}
        for n, call in enumerate(calls)
    ]


def graph_source(calls: Sequence[CompiledCall], own: int = 0, *first: str) -> str:
    """Source that defines `f`, which takes the arrays of all these calls and lists their results.

    Those of the call `own` keep their names. The lines `first` come before the calls.
    """
    names = _parameters(calls, own)
    results = [f"    call_{n}({', '.join(each)})," for n, each in enumerate(names)]
    body = indented("\n".join([*first, "return [", *results, "]"]))
    definitions = [call.definition(f"call_{n}") for n, call in enumerate(calls)]
    return "\n".join([*definitions, f"def f({', '.join(name for each in names for name in each)}):", body])


class Program(NamedTuple):
    api: str  # the one that it is about
    steps: Sequence[Step]
    inputs: Inputs
    source: str
    dtypes: Sequence[str]  # that its calls name as arguments
    helpers: Sequence[Helper]

    @classmethod
    def of(
        cls,
        api: str,
        steps: Sequence[Step],
        inputs: Inputs,
        parts: Sequence["Program"] = (),
        helpers: Sequence[Helper] = (),
    ) -> "Program":
        """The steps may use `helpers`, and the helpers and dtypes of the programs that they come from."""
        dtypes = [dtype for part in parts for dtype in part.dtypes]
        helpers = [*helpers, *(helper for part in parts for helper in part.helpers)]
        return cls(api, steps, inputs, source_of(steps), dtypes, helpers)

    @classmethod
    def of_call(cls, call: Call, apis: Mapping[str, Api]) -> "Program":
        """Its arrays are numbered as they are met. A single one is plain `x`."""
        api = apis[call.api]
        arrays: list[Input] = []
        dtypes: list[str] = []
        helpers = [*call.helpers]
        gather((*call.args, *call.kwargs.values()), arrays, dtypes, helpers)
        count = len(arrays)
        names = _NAMES[count - 1] if 0 < count <= len(_NAMES) else [f"x{n + 1}" for n in range(count)]
        step = Invocation(call, apis, dict(zip(arrays, names)))  # noqa: B905 - `strict` doubles the cost
        if count == len(call.args) and not (call.kwargs or call.form) and tuple(arrays) == call.args:
            key = api.name, api.syntax, api.kind, count
            source = _PLAIN_SOURCES.get(key) or _PLAIN_SOURCES.setdefault(key, step.source())
        else:
            source = step.source()
        return cls(api.name, (step,), dict(zip(names, arrays)), source, dtypes, helpers)  # noqa: B905

    @property
    def compiled(self) -> CompiledCall | None:
        """The step that gives its result, if that goes through a compiler."""
        return self.steps[-1] if self.steps and isinstance(self.steps[-1], CompiledCall) else None

    @property
    def line(self) -> str:
        """The source on one line, for a message."""
        return "; ".join(map(str.strip, self.source.splitlines())).replace(":; ", ": ")

    def on(self, inputs: Inputs) -> "Program":
        """The same steps, with other arrays under some of its names."""
        return self._replace(inputs={**self.inputs, **inputs})

    def renamed(self, names: Names) -> "Program":
        inputs = {names.get(name, name): x for name, x in self.inputs.items()}
        return Program.of(self.api, [step.renamed(names) for step in self.steps], inputs, [self])
