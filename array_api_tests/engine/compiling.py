"""The executor of compiled mode: which jobs and calls go through a compiler, and in which graph."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress

from ..errors import Inapplicable, plain
from ..inputs.arrays import Array
from ..programs.program import CompiledCall, Invocation, Program
from ..spec import Api
from ..target.adapters.compilers import Compiler
from ..target.graphs import Graph
from ..target.library import Device
from ..target.outcome import InputSource, Outcome
from .batching import Batch
from .check import Job
from .context import Context
from .crashes import PendingCall, Purpose
from .executor import Executor
from .skipping import capabilities_needed

SEQUENCES_ARE_EAGER = "sequences of calls are judged in eager mode"
FROM_OUTSIDE = "a compiled function exchanges no data with other devices or libraries"
_CONVERSIONS = ("__bool__", "__complex__", "__float__", "__index__", "__int__")
_NO_ARRAYS = ("__array_namespace__", "broadcast_shapes", "device", "dtype", "ndim", "shape", "size")
_TOPICS = {
    "device": FROM_OUTSIDE,
    "host-transfer": FROM_OUTSIDE,
}


class Unaffordable(Exception):
    """The case is not run now. It may be asked for again, to explain a failure."""


def _why_not(api: Api) -> str | None:
    if api.name in _CONVERSIONS:
        return "a lazy library may refuse conversion to a Python scalar"
    if api.name in ("__dlpack__", "__dlpack_device__", "from_dlpack", "to_device"):
        return FROM_OUTSIDE
    describes = api.chapter in ("constants", "data-types", "inspection") or api.kind == "dtype"
    if api.name in _NO_ARRAYS or (describes and api.name != "astype"):
        return "it gives no array, so there is nothing to compile"
    return None


class CompilingExecutor(Executor):
    """It makes the calls that `batches` has, by signature, and those that the explainer announces.

    A failure that the eager call has too is explained with eager calls, whose batch is None.
    """

    is_eager = False
    affords_all = False  # true for a control, which has no plan

    def __init__(
        self, job: Job, context: Context, compiler: Compiler, batches: Mapping[Hashable, Batch]
    ) -> None:
        super().__init__(job, context)
        self.compiler, self._batches = compiler, dict[Hashable, Batch | None](batches)
        self.budget = context.profile.in_graphs(job.subject, job.api, compiler.budget_share)

    def require_job(self) -> None:
        topics = [_TOPICS.get(clause.topic) for clause in self.job.declared]
        if why := _why_not(self.job.api) or (all(topics) and topics[0]):
            raise Inapplicable(why)

    def compiled_call(self, program: Program) -> CompiledCall:
        step = program.steps[0]
        if len(program.steps) > 1 or not isinstance(step, Invocation):
            raise Inapplicable(SEQUENCES_ARE_EAGER)
        is_foreign = any(not isinstance(x, Array) or x.device for x in program.inputs.values())
        if is_foreign or step.call.kwargs.get("device") is not None:
            raise Inapplicable(FROM_OUTSIDE)
        may_be_itself = "copy" in self.job.api.parameters and self.job.subject != "programs"
        return CompiledCall(program, self.compiler.compile, may_be_itself and "x" in program.inputs)

    def prepared(self, program: Program, purpose: Purpose) -> Program | None:
        call = self.compiled_call(program)
        if call.signature not in self._batches:
            if not self.affords_all:
                raise Unaffordable
            self._batches[call.signature] = Batch("control", [call], self.context, self.compiler)
        return call.program if self._batches[call.signature] else program

    def expect(self, programs: Iterable[Program], is_compiled: bool) -> None:
        calls = {}
        for program in programs:
            with suppress(Inapplicable):
                if not self._batches.get((call := self.compiled_call(program)).signature):
                    calls[call.signature] = call
        batch = Batch(f"{self.job.name} {len(self._batches)}", [*calls.values()], self.context, self.compiler)
        self._batches |= dict.fromkeys(calls, batch if is_compiled else None)

    def graph_of(self, call: CompiledCall) -> Graph | None:
        batch = self._batches.get(call.signature)
        return batch.graph_of(call, self.job, self.context) if batch else None

    def run(
        self, program: Program, device: Device, purpose: Purpose, inputs: InputSource = "fresh"
    ) -> Outcome:
        call = program.compiled
        graph = self.graph_of(call) if call and len(program.steps) == 1 else None
        if not (call and graph):
            return super().run(program, device, purpose, inputs)
        self.guard.before(PendingCall(self.job.name, program, device, purpose))
        return self._through(graph, call, purpose, inputs)

    def announce_alone(self, call: CompiledCall) -> None:
        """Raises `Crashed` if `run_alone` is known to."""
        pending = PendingCall(self.job.name, call.program, self.context.device, Purpose(key=("alone",)))
        self.context.before_call(pending)

    def run_alone(self, call: CompiledCall, purpose: Purpose) -> Outcome:
        """Just as a reproducer would, in a graph that no other case has used."""
        target, device = self.context.target, self.context.device
        self.announce_alone(call)
        if call.graph:
            return Outcome(target, call.program, device)
        return self._through(Graph(target, self.compiler, device, [call]), call, purpose, "fresh")

    def _through(self, graph: Graph, call: CompiledCall, purpose: Purpose, inputs: InputSource) -> Outcome:
        """A compiler may wrap the call's error in one of its own, or only say that it leaves it alone."""
        outcome = graph.outcome(call, inputs)
        if outcome.error is None:
            return outcome
        if (own := Outcome(outcome.target, call.eager, outcome.device).error) is not None:
            outcome.error = own
        elif capabilities_needed(self.job.api, purpose.clauses):
            kind = plain(type(outcome.error).__name__)
            raise Inapplicable(f"a lazy library may refuse a shape that depends on data; it raises {kind}")
        elif self.compiler.declines(outcome.error):
            raise Inapplicable(f"{self.compiler.name} leaves the call to eager execution")
        return outcome
