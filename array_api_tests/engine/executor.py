"""Runs the programs of a job, eagerly. Another mode is another executor."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from ..errors import Blocked, Inapplicable
from ..programs.calls import Call
from ..programs.program import Invocation, Program, Statement
from ..target.library import Device
from ..target.outcome import InputSource, Outcome, read_together
from .check import Job
from .context import Context
from .crashes import Crashed, PendingCall, Purpose
from .guarding import Guard


class Executor:
    is_eager = True

    def __init__(self, job: Job, context: Context) -> None:
        self.job, self.context, self.guard = job, context, Guard(job, context)
        cost = context.target.adapter.cost or "cheap"
        self.budget = job.check.fitted(context.profile.budget(cost, job.subject))
        self._ahead: dict[Call, Outcome] = {}

    def require_job(self) -> None:
        """Raises `Inapplicable` if the job is not for this mode."""
        if self.job.subject == "programs":
            raise Inapplicable("only a compiler rewrites calls together: give --array-api-mode=compiled")

    def prepared(self, program: Program, purpose: Purpose) -> Program | None:
        """A case's program as this mode runs it. None if it is not run."""
        return program

    def expect(self, programs: Iterable[Program], is_compiled: bool) -> None:
        """These may soon be run, to explain a failure that does or does not need a compiler."""

    def run(
        self, program: Program, device: Device, purpose: Purpose, inputs: InputSource = "fresh"
    ) -> Outcome:
        self.guard.before(PendingCall(self.job.name, program, device, purpose))
        step = program.steps[0] if self._ahead and len(program.steps) == 1 else None
        if isinstance(step, Invocation) and step.call in self._ahead:
            return self._ahead.pop(step.call)
        return Outcome(self.context.target, program, device, inputs)

    def run_ahead(self, calls: Mapping[Call, tuple[Program, Purpose]]) -> None:
        """Make these calls now, and let a lazy library compute all their results in one graph."""
        device, made = self.context.device, {}
        self._ahead = {}
        for call, (program, purpose) in calls.items():
            with suppress(Blocked, Crashed, Inapplicable):  # its own turn will meet that again
                made[call] = self.run(program, device, purpose)
        whole = Program.of(self.job.api.name, [Statement(f"# the results of {len(made)} calls")], {})
        keys = tuple(repr(purpose.key) for _, purpose in calls.values())
        with suppress(Blocked, Crashed, Inapplicable):
            self.context.before_call(PendingCall(self.job.name, whole, device, Purpose(key=keys)))
            read_together(made.values())
            self._ahead = made


def executor_for(job: Job, context: Context) -> Executor:
    executor: Executor = (context.executor_for or Executor)(job, context)
    return executor
