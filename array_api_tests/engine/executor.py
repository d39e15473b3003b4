"""Runs the programs of a job, eagerly. Another mode is another executor."""

from collections.abc import Iterable

from ..errors import Inapplicable
from ..programs.program import Program
from ..target.library import Device
from ..target.outcome import InputSource, Outcome
from .check import Job
from .context import Context
from .crashes import PendingCall, Purpose
from .guarding import Guard


class Executor:
    is_eager = True

    def __init__(self, job: Job, context: Context) -> None:
        self.job, self.context, self.guard = job, context, Guard(job, context)
        self.budget = job.check.fitted(context.profile.budget(context.target.adapter.cost, job.subject))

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
        return Outcome(self.context.target, program, device, inputs)


def executor_for(job: Job, context: Context) -> Executor:
    executor: Executor = (context.executor_for or Executor)(job, context)
    return executor
