"""Runs the state machine, and records each sequence that Hypothesis shrinks under the clause that it breaks.

The jobs of all APIs share one run, so whichever job a failure belongs to also comes upon it.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

from ..errors import Blocked, Inapplicable
from ..expectations.faults import Fault
from ..programs.operations import Operation
from ..programs.program import Program
from ..results.kinds import INTERMITTENT
from ..spaces import sizes
from ..spaces.declaring import dtype_factor
from ..spaces.layouts import views
from ..spec.model import AFTER
from ..target.library import Device, Target
from ..target.outcome import Outcome
from .case import Case
from .crashes import IN_A_DRAWN_SEQUENCE, Crashed, PendingCall, Purpose, as_condition
from .drawing import Examples, Search, limits
from .interpreter import Interpreter
from .judge import Judge
from .machine import STEPS, ArrayMachine, Pool
from .records import Finding
from .sequencing import InSequence
from .shrinking import shrink

_PURPOSE = Purpose([AFTER], (), IN_A_DRAWN_SEQUENCE)
_MOST_FAILURES = 16


@dataclass
class _Found:
    """What came of all the sequences."""

    held: Counter[str] = field(default_factory=Counter)  # steps, by API
    failing: list[Interpreter] = field(default_factory=list)
    crashes: dict[str, Crashed] = field(default_factory=dict)  # by API, which then takes no more steps


@lru_cache(maxsize=1)
def _runs(target: Target, device: Device) -> dict[tuple[Any, ...], _Found]:
    return {}


def judge_drawn_sequences(judge: Judge, dtypes: list[str]) -> None:
    context, api, counts = judge.context, judge.job.api.name, judge.record.counts
    count = context.profile.examples // (20 if judge.budget.avoids_new_calls else 2)
    if not (count and dtypes and context.device.holds_data):
        raise Inapplicable("no sequences are drawn in this run")
    # Whatever keeps only this job from a sequence shows here, so that the run is the same for all.
    judge.guard.before(PendingCall(judge.job.name, Program.of(api, [], {}), context.device, _PURPOSE, False))
    runs, key = _runs(context.target, context.device), (context.spec.version, context.seed, count, *dtypes)
    found = runs[key] = runs.get(key) or _explored(judge, list(dtype_factor(*dtypes).fitting({})), count)
    counts[AFTER].held += found.held[api]
    if api in found.crashes:
        judge.guard.record(found.crashes[api], as_condition(IN_A_DRAWN_SEQUENCE))
    for each in found.failing:
        if each.failure and each.failure.api == api and each.failure.clause in counts:
            _record(each, judge)


def _pool(judge: Judge, dtypes: list[str]) -> Pool:
    target, device = judge.context.target, judge.context.device
    drawn = views(frozenset(target.usable_layouts(device)) - {"broadcast"})
    layouts: Any = st.just("plain") if drawn is None else st.just("plain") | drawn
    if judge.budget.avoids_new_calls:  # each dtype and shape costs time, so a few serve every sequence
        return Pool(st.sampled_from(dtypes[:3]), st.sampled_from([(4,), (2, 3)]), layouts, target.is_mutable)
    shapes = sizes.shapes(64, (1, 1, 2, 2, 2, 3, 0), empty=False)
    return Pool(st.sampled_from(dtypes), shapes, layouts, target.is_mutable)


def _explored(judge: Judge, dtypes: list[str], count: int) -> _Found:
    """Hypothesis stops at a failure, so it is started again for the examples that are left."""
    context, pool, found = judge.context, _pool(judge, dtypes), _Found()
    examples, settled = Examples(context.examples_folder, "state machine"), set[tuple[str, str]]()
    trial_dtype, interpreters = "" if judge.budget.avoids_new_calls else dtypes[0], list[Interpreter]()

    def before_step(program: Program, is_made: bool) -> None:
        api = program.api or "asarray"
        try:
            if api not in found.crashes:
                return judge.guard.before(
                    PendingCall(judge.job.name, program, context.device, _PURPOSE, is_made)
                )
        except Crashed as crash:
            found.crashes[api] = crash
        raise Blocked(api, "crashed")

    def interpreter() -> Interpreter:
        return Interpreter(context.target, context.device, context.spec, before_step, trial_dtype)

    def count_last() -> None:
        for last in interpreters:
            found.held.update(step.api for step in last.taken[: -1 if last.failure else None])
        interpreters.clear()

    def machine() -> ArrayMachine:
        count_last()
        interpreters.append(interpreter())
        return ArrayMachine(pool, interpreters[0], search, settled)

    while count > 0 and len(settled) < _MOST_FAILURES:
        search, examples.turn = Search[Interpreter](judge.budget.shrinks), len(settled)
        chosen = settings(limits(count, examples), stateful_step_count=STEPS)
        seeded: Any = seed(f"{context.seed} {len(settled)}")(lambda: machine())
        failing = search.run(lambda: run_state_machine_as_test(seeded, settings=chosen))  # noqa: B023
        if not (failing and failing.failure):
            break
        found.failing.append(_without_idle_steps(failing, interpreter))
        settled.add((failing.failure.api, failing.failure.clause))
        count -= search.examples
    count_last()
    return found


def _without_idle_steps(failing: Interpreter, new: Callable[[], Interpreter]) -> Interpreter:
    """Hypothesis leaves a step that later ones are numbered by, though they do not need it."""

    def shorter(each: Interpreter) -> Iterator[list[Operation]]:
        return (each.taken[:n] + each.taken[n + 1 :] for n in reversed(range(len(each.taken) - 1)))

    def fails_alike(steps: list[Operation]) -> Interpreter | None:
        other = new()
        for step in steps:
            other.take(step)
        failure = other.compare()
        return other if failure and failing.failure and failure[:2] == failing.failure[:2] else None

    return shrink(failing, shorter, fails_alike)


def _record(interpreter: Interpreter, judge: Judge) -> None:
    """The reproducer reads the arrays on the way only if the fault needs that."""
    assert interpreter.failure
    (_, clause, dtype, expectation), device = interpreter.failure, judge.context.device
    right = InSequence(expectation)
    for reads in (False, True):
        case = Case(interpreter.program(interpreter.taken, reads), {clause: right}, [dtype])
        verdict = judge.verdict(case, (), device)
        if finding := verdict.findings.get(clause) if verdict else None:
            break
    else:
        outcome = Outcome(judge.context.target, judge.program_of(case.call), device)
        text = "an array was not what it should be after the last step; a second try was right"
        finding = Finding(case, outcome, clause, (dtype,), right, Fault(text, INTERMITTENT), clause)
    judge.record.add(replace(finding, drawn=True), as_condition(IN_A_DRAWN_SEQUENCE), IN_A_DRAWN_SEQUENCE)
