"""A call that killed, hung or poisoned its process, as a failure. Nothing here calls the library."""

import marshal
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..errors import Death
from ..expectations.script import Script
from ..inputs.arrays import Array
from ..programs.callees import apis_in, dtypes_in, functions_in
from ..programs.program import Program, indented, source_of
from ..results.kinds import CRASH, HANG, When
from ..results.model import Failure, Result
from ..spec import Clause
from ..target.health import witness
from ..target.library import Device, Target
from ..target.outcome import Outcome
from ..target.transfer import MadeInput
from .check import Job
from .edges import has_edge_inputs
from .failures import failure_of

AS_SHOWN, ANOTHER_DEVICE = {"call": "as shown"}, {"device": "another"}
IN_A_DRAWN_SEQUENCE, SEQUENCE = {"call": "in a drawn sequence"}, "sequence"  # the second is a factor
OPTIONAL_STEP = {SEQUENCE: "optional step"}


class Purpose(NamedTuple):
    """What a call is made for."""

    clauses: Sequence[str] = ()  # none for a look at the library outside any case
    dtypes: Sequence[str] = ()
    classes: Mapping[str, str] = AS_SHOWN
    key: tuple[str, ...] = ()  # tells it from the job's other calls that have the same source

    @property
    def is_sequence(self) -> bool:
        return SEQUENCE in self.classes or self.classes == IN_A_DRAWN_SEQUENCE


class PendingCall(NamedTuple):
    """A call that is about to be made."""

    job: str
    program: Program
    device: Device
    purpose: Purpose
    is_made: bool = True  # or else it is only asked whether it may be

    @property
    def size(self) -> int:
        """Inputs that are short enough to read count alike."""
        return max(24, sum(array.data.size for array in self.program.inputs.values()))

    @property
    def input_dtypes(self) -> list[str]:
        return list({x.dtype: None for x in self.program.inputs.values() if isinstance(x, Array)})

    def callees(self, version: str) -> list[str]:
        """A drawn sequence has the earlier steps too, each of which was announced in its turn."""
        api, source = self.program.api, self.program.source
        if self.purpose.classes == IN_A_DRAWN_SEQUENCE:
            source = source_of(self.program.steps[-2:])
        return [api, *(apis_in(source, version) if self.purpose.is_sequence else functions_in(source))]

    @property
    def dtypes_in_use(self) -> list[str]:
        return list(dict.fromkeys([*self.input_dtypes, *dtypes_in(self.program.source)]))

    @property
    def key(self) -> int:
        """The same in another process, and never 0."""
        inputs = [(x.data.dtype.char, x.data.shape) for x in self.program.inputs.values()]
        parts = self.job, self.device.label, self.purpose.key, inputs, self.program.source
        return zlib.crc32(marshal.dumps(parts, 2)) + 1  # later versions write equal values in several ways


@dataclass
class Crashed(Exception):
    """Raised in place of a call that an earlier process did not survive."""

    call: PendingCall
    death: Death
    is_total: bool = False  # no call of the API survives, and `call` is the one that showed it


def as_condition(classes: Mapping[str, str]) -> When:
    return {factor: [each] for factor, each in classes.items()}


def blamed_clause(job: Job, names: Sequence[str]) -> Clause:
    declared = {clause.name: clause for clause in job.with_cases}
    ranked = sorted(names, key=lambda name: name != "values")
    return next((declared[name] for name in ranked if name in declared), job.declared[0])


class _Unmade(Outcome):
    """What a `Script` needs to know of a call, had its inputs been made in the usual way."""

    def __init__(self, target: Target, program: Program, device: Device) -> None:
        self.target, self.program, self.device, self.readers, self.scope = target, program, device, [], {}
        self.inputs = {
            name: MadeInput(None, *target.transfer.recipes(x, self.device_of(x).source)[0])
            for name, x in program.inputs.items()
            if isinstance(x, Array)
        }


def kind_of_death(death: Death) -> str:
    return HANG if death.way == HANG else CRASH


def crash_failure(target: Target, clause: Clause, crash: Crashed, when: When, timeout: float) -> Failure:
    call, death = crash.call, crash.death
    outcome = _Unmade(target, call.program, call.device)
    repro = _reproducer(outcome, clause, death, timeout)
    failure = failure_of(outcome, call.purpose.dtypes, kind_of_death(death), when, death.text, repro)
    return replace(failure, edge=clause.topic == "errors" or has_edge_inputs(call.program, failure.dtypes))


def unplaced_failure(job: Job, module: str, source: str, death: Death, when: When) -> Failure:
    """For a crash in a call that a second run of the job did not come to, or in none."""
    words = ["-P", "-m", "array_api_tests", "run", f"--array-api-module={module}"]
    words += [f"--array-api-function={job.api.name}", "-k", job.check.name]
    repro = (
        f"# The call could not be singled out, so this runs {job.name} again.\n"
        f"import subprocess\nimport sys\n\nsys.exit(subprocess.call([sys.executable, *{words!r}]))\n"
    )
    return failure_of(source or job.api.name, (), kind_of_death(death), when, death.text, repro)


def with_crashes(result: Result, crashes: Sequence[Failure]) -> Result:
    if not crashes:
        return result
    failures = [*crashes, *result.failures]
    expected = all(failure.expected for failure in failures)
    return replace(result.ending("crashed"), failures=failures, expected=expected, partial=True)


def _reproducer(outcome: Outcome, clause: Clause, death: Death, timeout: float) -> str:
    """A script that ends cleanly if only the call returns or raises, and its result can be computed."""
    script = Script(outcome)
    read = f"for part in out if isinstance(out, (tuple, list)) else [out]:\n    {script.host('part')}"
    limit = ["import faulthandler", f"faulthandler.dump_traceback_later({timeout:g}, exit=True)"]
    attempt = indented(f"{outcome.program.source}\n{read}")
    lines = [*(limit if timeout else []), "try:", attempt, "except Exception:", "    pass"]
    if synchronize := outcome.target.adapter.synchronize:
        lines.append(f"{script.use(synchronize)}()")
    if death.way == "unusable" and (found := witness(outcome.target)):
        lines.append(f"assert {script.host(found.source)}.tolist() == {found.array.data.tolist()}")
    return script.text(clause, "\n".join(lines))
