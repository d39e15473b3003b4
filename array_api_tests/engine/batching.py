"""Puts compiled calls in one graph, apart from those that raise or crash there."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

from ..errors import LIBRARY_ERRORS
from ..programs.program import CompiledCall, Program, Statement
from ..target.adapters.compilers import Compiler
from ..target.graphs import Graph
from .check import Job
from .context import Context
from .crashes import Crashed, PendingCall, Purpose


def in_parts(calls: Sequence[CompiledCall], most: int) -> list[Sequence[CompiledCall]]:
    """As few parts as hold them, of much the same length."""
    count = -(-len(calls) // most)
    return [calls[n * len(calls) // count : (n + 1) * len(calls) // count] for n in range(count)]


class Batch:
    """Calls that are to share a graph. It is compiled when the first of them is made."""

    def __init__(
        self, name: str, calls: Sequence[CompiledCall], context: Context, compiler: Compiler
    ) -> None:
        self._name, self._calls, self._compiler = name, calls, compiler
        self._target, self._device = context.target, context.device
        self._graphs: dict[Hashable, Graph] | None = None

    def graph_of(self, call: CompiledCall, job: Job, context: Context) -> Graph:
        if self._graphs is None:
            self._graphs = self._compiled(list(self._screened(job, context)), self._name, job, context)
        if call.signature not in self._graphs:
            self._graphs[call.signature] = self._graph([call])
        return self._graphs[call.signature]

    def _graph(self, calls: Sequence[CompiledCall]) -> Graph:
        return Graph(self._target, self._compiler, self._device, calls)

    def _screened(self, job: Job, context: Context) -> Iterator[CompiledCall]:
        """The calls that neither raise nor crash when they are not compiled."""
        graph = self._graph(self._calls)
        for number, call in enumerate(self._calls if len(self._calls) > 1 else ()):
            with suppress(Crashed):
                context.before_call(
                    PendingCall(job.name, call.program, self._device, Purpose(key=(self._name, str(number))))
                )
                if graph.passes_screen(number):
                    yield call

    def _compiled(
        self, calls: Sequence[CompiledCall], name: str, job: Job, context: Context
    ) -> dict[Hashable, Graph]:
        """A call that raises or crashes is left out, to do that alone under its own clause."""
        if len(calls) < 2:
            return {}
        whole = Program.of(job.api.name, [Statement(f"# a graph of {len(calls)} calls")], {})
        pending = PendingCall(job.name, whole, self._device, Purpose(key=(name,)))
        try:
            context.before_call(pending)
            while (culprit := (graph := self._graph(calls)).untraceable()) is not None:
                calls = [*calls[culprit + 1 :], *calls[:culprit]]  # those that were traced go last
                context.before_call(pending)  # which is progress, and no hang
            return {call.signature: graph for call in calls}
        except Crashed:  # each crash costs a new process, so there are fewer rounds than by halving
            most = -(-len(calls) // 8)
        except LIBRARY_ERRORS:
            most = -(-len(calls) // 2)
        graphs: dict[Hashable, Graph] = {}
        for number, part in enumerate(in_parts(calls, max(most, 1)), 1):
            graphs |= self._compiled(part, f"{name} {number}", job, context)
        return graphs
