"""Draws the state machine's sequences, shrinks those that fail, and records each under the clause it breaks.

The jobs of all APIs share the sequences, so whichever job a failure belongs to also comes upon it.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ..errors import Inapplicable
from ..expectations.faults import Fault
from ..programs.operations import Operation, Operations
from ..programs.program import Program
from ..results.kinds import INTERMITTENT
from ..spaces.declaring import dtype_factor
from ..spaces.machine import STEPS, ArrayMachine, Pool
from ..spec.model import AFTER
from ..target.library import Device, Target
from ..target.outcome import Outcome
from .case import Case
from .crashes import IN_A_DRAWN_SEQUENCE, Crashed, PendingCall, Purpose, as_condition
from .drawing import run_machine
from .interpreter import Interpreter, Trace
from .judge import Judge
from .records import Finding
from .sequencing import InSequence
from .shrinking import shrink

_SHRUNK_FOR_EACH_CLAUSE = 3


@lru_cache(maxsize=4)
def _drawn(pool: Pool, count: int, seed: int) -> list[Operations]:
    drawn: list[Operations] = []
    run_machine(lambda: ArrayMachine(pool, drawn.append), count, STEPS, seed)
    return drawn


@lru_cache(maxsize=1)
def _traces(target: Target, device: Device, version: str) -> dict[Operations, Trace]:
    return {}


def judge_drawn_sequences(judge: Judge, dtypes: list[str]) -> None:
    context, api, counts = judge.context, judge.job.api.name, judge.record.counts
    target, device, is_sparing = context.target, context.device, judge.budget.avoids_new_calls
    count = context.profile.examples // (20 if is_sparing else 2)
    if not (count and dtypes and device.holds_data):
        raise Inapplicable("no sequences are drawn in this run")
    # Where each dtype and shape costs time, a few of them serve every sequence.
    dtypes = list(dtype_factor(*dtypes).fitting({}))[: 3 if is_sparing else None]
    pool = Pool(tuple(dtypes), 2 if is_sparing else None, target.is_mutable)

    def before_step(program: Program, is_made: bool) -> None:
        purpose = Purpose([AFTER], (), IN_A_DRAWN_SEQUENCE)
        judge.guard.before(PendingCall(judge.job.name, program, device, purpose, is_made))

    # Whatever keeps only this job from a sequence shows here, so that the traces are the same for all.
    before_step(Program.of(api, [], {}), is_made=False)
    interpreter = Interpreter(target, device, context.spec, before_step, "" if is_sparing else dtypes[0])
    traces = _traces(target, device, context.spec.version)
    failing: dict[str, list[Trace]] = {}
    for operations in _drawn(pool, count, context.seed):
        if not any((step.api or "asarray") == api and not step.drops for step in operations):
            continue
        try:
            trace = traces[operations] = traces.get(operations) or interpreter.run(operations)
            if trace.failure and trace.failure.api == api and trace.failure.clause in counts:
                alike = failing.setdefault(trace.failure.clause, [])
                if len(alike) < _SHRUNK_FOR_EACH_CLAUSE:
                    alike.append(_shrunk(trace, interpreter))
            counts[AFTER].held += any(
                step.api == api for step in trace.taken[: -1 if trace.failure else None]
            )
        except Crashed as crash:
            if (crash.call.program.api or "asarray") == api:
                judge.guard.record(crash, as_condition(IN_A_DRAWN_SEQUENCE))
            break
    for found in failing.values():
        _record(min(found, key=lambda trace: len(trace.taken)), interpreter, judge)


def _shorter(trace: Trace) -> Iterator[list[Operation]]:
    """Without one step and all that needs it, or with its operand in the place of its result."""
    for number, step in reversed(list(enumerate(trace.taken[:-1]))):
        rest = trace.taken[:number] + trace.taken[number + 1 :]
        yield rest
        if step.makes and step.operands and trace.model.is_alike(step.makes, step.operands[0]):
            yield [each.renamed({step.makes: step.operands[0]}) for each in rest]


def _shrunk(trace: Trace, interpreter: Interpreter) -> Trace:
    def fails_alike(steps: list[Operation]) -> Trace | None:
        other = interpreter.run(tuple(steps))
        one, two = trace.failure, other.failure
        return other if one and two and (one.api, one.clause) == (two.api, two.clause) else None

    return shrink(trace, _shorter, fails_alike)


def _record(trace: Trace, interpreter: Interpreter, judge: Judge) -> None:
    """The reproducer reads the arrays on the way only if the fault needs that."""
    assert trace.failure
    (_, clause, dtype, expectation), device = trace.failure, judge.context.device
    right = InSequence(expectation)
    for reads in (False, True):
        case = Case(interpreter.program(trace.taken, reads), {clause: right}, [dtype])
        verdict = judge.verdict(case, (), device)
        if finding := verdict.findings.get(clause) if verdict else None:
            break
    else:
        outcome = Outcome(judge.context.target, judge.program_of(case.call), device)
        text = "an array was not what it should be after the last step; a second try was right"
        finding = Finding(case, outcome, clause, (dtype,), right, Fault(text, INTERMITTENT), clause)
    judge.record.add(replace(finding, drawn=True), as_condition(IN_A_DRAWN_SEQUENCE), IN_A_DRAWN_SEQUENCE)
