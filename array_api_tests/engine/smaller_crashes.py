"""Makes a compiled program that crashes smaller. Each smaller one that crashes costs a new process."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from ..errors import Blocked, Inapplicable
from ..programs.program import CompiledCall
from ..results.kinds import HANG
from .case import Case
from .compiling import CompilingExecutor
from .crashes import Crashed
from .judge import Judge

_ROUNDS, _TRIES_IN_A_ROUND = 2, 8


def smaller_crash(judge: Judge, case: Case, crash: Crashed) -> Crashed:
    """A hang is left as it is: each would cost the time limit."""
    executor, purpose = judge.executor, crash.call.purpose
    if not isinstance(executor, CompilingExecutor):
        return crash

    def forms(crashing: Case) -> Iterator[tuple[Case, CompiledCall]]:
        own = executor.compiled_call(judge.program_of(crashing.call)).signature
        no_outcome: Any = None
        for each in crashing.smaller(purpose.clauses[0], no_outcome) if crashing.smaller else ():
            call = executor.compiled_call(judge.program_of(each.call))
            if call.signature != own:  # plainer values alone are not worth a process
                yield each, call

    for _ in range(_ROUNDS if crash.death.way != HANG else 0):
        smaller = list(islice(forms(case), _TRIES_IN_A_ROUND))
        # One that is known to crash is taken at once, so that a crash that comes and goes keeps to one path.
        known = _first(smaller, executor.announce_alone)
        found = known or _first(smaller, lambda call: executor.run_alone(call, purpose))
        if not found:
            break
        case, crash = found[0], replace(found[1], call=found[1].call._replace(purpose=purpose))
    return crash


def _first(
    forms: list[tuple[Case, CompiledCall]], make: Callable[[CompiledCall], object]
) -> tuple[Case, Crashed] | None:
    for case, call in forms:
        try:
            with suppress(Blocked, Inapplicable):
                make(call)
        except Crashed as crash:
            return case, crash
    return None
