"""Compiles many calls as one function, and runs any one of them on new arrays."""

import re
import shutil
import traceback
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..errors import LIBRARY_ERRORS, Inapplicable, UsageError, describe, plain
from ..inputs.arrays import Array
from ..programs.program import CompiledCall, Program, Statement, graph_source
from .adapters.compilers import Compiler
from .library import Device, Target
from .outcome import InputSource, Outcome
from .state import IN_LIBRARY


class RanEagerly(Exception):
    """The compiler handed back a function that runs as ordinary Python."""


class Graph:
    """While one call gets a case's arrays, the others get those that they were planned with."""

    def __init__(
        self, target: Target, compiler: Compiler, device: Device, calls: Sequence[CompiledCall]
    ) -> None:
        self._target, self._compiler, self._device, self.calls = target, compiler, device, calls
        self._numbers: dict[Hashable, int] = {call.signature: n for n, call in enumerate(calls)}
        self._runs: list[None] = []
        self._scope = target.scope | {f.__name__: f for call in calls for f in call.eager.helpers}
        self._scope |= {"is_translating": compiler.is_translating, "runs": self._runs}
        source = graph_source(calls, 0, "is_translating() or runs.append(None)")
        # Not by way of a cache: a compiler knows a function by its code object.
        exec(compile(target.transfer.respelled(source), "<case>", "exec"), self._scope)
        are_many = len(calls) > 1 and not any(call.is_large for call in calls)
        self._function = ((are_many and compiler.compile_many) or compiler.compile)(self._scope["f"])
        self._resting: dict[int, list[Any]] = {}
        self._is_proved = False

    def _arrays(self, number: int) -> list[Any]:
        call = self.calls[number]
        may_write = "\n" in call.eager.source and self._target.is_mutable
        if may_write or number not in self._resting:
            arrays = [x for x in call.eager.inputs.values() if isinstance(x, Array)]
            self._resting[number] = [self._target.put(x, self._device).value for x in arrays]
        return self._resting[number]

    def passes_screen(self, number: int) -> bool:
        try:
            self._compiler.screen(self._scope[f"call_{number}"], *self._arrays(number))
        except LIBRARY_ERRORS:
            return False
        return True

    def _results(self, given: dict[int, Sequence[Any]]) -> Any:
        each = (given[n] if n in given else self._arrays(n) for n in range(len(self.calls)))
        arguments = [x for arrays in each for x in arrays]
        with IN_LIBRARY:
            return self._function(*arguments)

    def prove(self) -> None:
        """Compile it. Python may run the function to trace it, and MLX sometimes twice, but then no more."""
        for _ in range(3):
            self._runs.clear()
            self._results({})
            if not self._runs:
                self._is_proved = True
                return
        raise RanEagerly

    def untraceable(self) -> int | None:
        """Compile it, or give the number of the call that prevents that. Raises if none is named."""
        try:
            self.prove()
        except LIBRARY_ERRORS as error:
            if named := re.search(r"in call_(\d+)\n", "".join(traceback.format_exception(error))):
                return int(named[1])
            raise
        return None

    def outcome(self, call: CompiledCall, inputs: InputSource) -> Outcome:
        """The call's own source runs, but where it would compile its function it is given the graph's."""
        compiled = {call.compile.__name__: lambda f: partial(self._result, call)}
        outcome = Outcome(self._target, call.program, self._device, inputs, compiled)
        if isinstance(outcome.error, RanEagerly):
            raise Inapplicable("the compiler left the call to eager execution")
        return outcome

    def _result(self, call: CompiledCall, *arrays: Any) -> Any:
        number = self._numbers[call.signature]
        if not self._is_proved:
            self.prove()
        return self._results({number: arrays})[number]


def working_compiler(target: Target, device: Device) -> Compiler:
    """The library's compiler, once it is seen to compile. No case then has to wait for its start."""
    if not target.adapter.compiler:
        raise UsageError(
            f"{target.namespace.name} has no compiler that this suite knows, so it has no compiled mode. "
            "JAX, PyTorch and MLX have one, and an adapter can name another."
        )
    compiler = target.adapter.compiler()
    if compiler.cpp and not shutil.which(compiler.cpp):
        raise UsageError(f"{compiler.name} needs a C++ compiler, and {plain(compiler.cpp)} was not found.")
    x = Array(np.ones(3, "float32"))
    probe = CompiledCall(
        Program.of("", [Statement("{0} * {0} + {0}", ("x",), "out")], {"x": x}), compiler.compile
    )
    try:
        Graph(target, compiler, device, [probe]).prove()
    except RanEagerly:
        raise UsageError(f"{compiler.name} is turned off: a compiled function ran eagerly.") from None
    except LIBRARY_ERRORS as error:
        raise UsageError(f"{compiler.name} cannot compile x * x + x: {describe(error)}") from None
    return compiler
