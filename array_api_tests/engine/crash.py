"""A call that killed, hung or poisoned its process, as a failure. Nothing here calls the library."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..cases.arrays import Array
from ..cases.calls import Program
from ..cases.literals import preview
from ..errors import plain
from ..results.kinds import CRASH, HANG, When, condition_text
from ..results.model import Failure, Result
from ..spec import Clause
from ..target.health import witness
from ..target.library import Place, Target
from ..target.outcome import Outcome
from ..target.transfer import Placed
from .callees import apis_in, dtypes_in, functions_in
from .check import Job
from .script import Script

AS_SHOWN, ANOTHER_DEVICE = {"call": "as shown"}, {"device": "another"}
IN_A_SCRIPT, SEQUENCE = {"call": "in a drawn sequence"}, "sequence"  # the second is a factor
NO_ANSWER, UNUSABLE = "no answer within", "the call left the library unusable"
OUT_OF_MEMORY = "the process ran out of memory during this check's calls"


class Setting(NamedTuple):
    """What a call is made for."""

    clauses: Sequence[str] = ()  # none for a look at the library outside any case
    dtypes: Sequence[str] = ()
    classes: Mapping[str, str] = AS_SHOWN
    key: Sequence[str] = ()  # tells it from the job's other calls that have the same source

    @property
    def is_sequence(self) -> bool:
        return SEQUENCE in self.classes or self.classes == IN_A_SCRIPT


class Step(NamedTuple):
    """A call that is about to be made."""

    job: str
    program: Program
    place: Place
    setting: Setting
    is_made: bool = True  # or else it is only asked whether it may be

    @property
    def size(self) -> int:
        """Inputs that are short enough to read count alike."""
        return max(24, sum(array.data.size for array in self.program.inputs.values()))

    @property
    def input_dtypes(self) -> list[str]:
        return list({x.dtype: None for x in self.program.inputs.values() if isinstance(x, Array)})

    def callees(self, version: str) -> list[str]:
        """A script's source has the earlier steps too, each of which was a `Step` of its own."""
        api, source = self.program.api, self.program.source
        if self.setting.classes == IN_A_SCRIPT:
            source = "\n".join(source.splitlines()[-2:])
        return [api, *(apis_in(source, version) if self.setting.is_sequence else functions_in(source))]

    @property
    def dtypes_in_use(self) -> list[str]:
        return list(dict.fromkeys([*self.input_dtypes, *dtypes_in(self.program.source)]))

    @property
    def key(self) -> str:
        """The same in another process."""
        inputs = [(array.data.dtype.char, array.data.shape) for array in self.program.inputs.values()]
        return f"{self.job} {self.place.label} {self.setting.key} {inputs} {self.program.source}"


@dataclass
class Crashed(Exception):
    """Raised in place of a call that an earlier process did not survive."""

    step: Step
    cause: str
    is_total: bool = False  # no call of the API survives, and `step` is the one that showed it


def hang_cause(timeout: float) -> str:
    return f"{NO_ANSWER} {timeout:g} s (--array-api-timeout sets the limit)"


def kind_of(cause: str) -> str:
    return HANG if cause.startswith(NO_ANSWER) else CRASH


def as_condition(classes: Mapping[str, str]) -> When:
    return {factor: [each] for factor, each in classes.items()}


def blamed_clause(job: Job, names: Sequence[str]) -> Clause:
    declared = {clause.name: clause for clause in job.with_cases}
    ranked = sorted(names, key=lambda name: name != "values")
    return next((declared[name] for name in ranked if name in declared), job.declared[0])


class _Unmade(Outcome):
    """What a `Script` needs to know of a call, had its inputs been made in the usual way."""

    def __init__(self, target: Target, program: Program, place: Place) -> None:
        self.target, self.program, self.place, self.readers, self.scope = target, program, place, [], {}
        self.inputs = {name: self._placed(x) for name, x in program.inputs.items() if isinstance(x, Array)}

    def _placed(self, array: Array) -> Placed:
        transfer, device = self.target.transfer, self.place_of(array).source
        name = array.layout if transfer.has_layout(array) else "plain"
        return Placed(None, array.data, next(transfer.recipes(array, name, device)), name)


def crash_failure(
    target: Target, clause: Clause, crash: Crashed, when: When, timeout: float, kind: str = ""
) -> Failure:
    program = crash.step.program
    lines = [f"called:   {plain(program.line)}"]
    for name, array in list(program.inputs.items())[:6]:
        dtype = array.dtype if isinstance(array, Array) else array.data.dtype
        lines.append(f"          {name} = {preview(array.data)}  ({dtype}, shape {array.data.shape})")
    repro = _reproducer(_Unmade(target, program, crash.step.place), clause, crash.cause, timeout)
    return _failure(crash.step.setting.dtypes, lines, crash.cause, when, repro, kind)


def unplaced_failure(job: Job, module: str, call: str, cause: str, when: When, kind: str = "") -> Failure:
    """For a crash in a call that a second run of the job did not come to, or in none."""
    words = ["-P", "-m", "array_api_tests", "run", f"--array-api-module={module}"]
    words += [f"--array-api-function={job.api.name}", "-k", job.check.name]
    repro = (
        f"# The call could not be singled out, so this runs {job.name} again.\n"
        f"import subprocess\nimport sys\n\nsys.exit(subprocess.call([sys.executable, *{words!r}]))\n"
    )
    return _failure((), [f"called:   {plain(call) or job.api.name}"], cause, when, repro, kind)


def _failure(
    dtypes: Sequence[str], call: list[str], cause: str, when: When, repro: str, kind: str
) -> Failure:
    kind = kind or kind_of(cause)
    lines = [f"kind:     {kind}", f"when:     {condition_text(when)}", *call, f"got:      {cause}"]
    condition = {factor: list(classes) for factor, classes in when.items()}
    return Failure(list(dtypes), "\n".join(lines), repro, False, kind, condition)


def with_crashes(result: Result, crashes: Sequence[Failure]) -> Result:
    if not crashes:
        return result
    failures = [*crashes, *result.failures]
    expected = all(failure.expected for failure in failures)
    return replace(result, outcome="crashed", reason="", failures=failures, expected=expected, partial=True)


def _reproducer(outcome: Outcome, clause: Clause, cause: str, timeout: float) -> str:
    """A script that ends cleanly if only the call returns or raises, and its result can be computed."""
    script = Script(outcome)
    read = f"for part in out if isinstance(out, (tuple, list)) else [out]:\n    {script.host('part')}"
    limit = ["import faulthandler", f"faulthandler.dump_traceback_later({timeout:g}, exit=True)"]
    attempt = textwrap.indent(f"{outcome.program.source}\n{read}", "    ")
    lines = [*limit * bool(timeout), "try:", attempt, "except Exception:", "    pass"]
    if synchronize := outcome.target.adapter.synchronize:
        lines.append(f"{script.use(synchronize)}()")
    if cause.startswith(UNUSABLE) and (found := witness(outcome.target)):
        lines.append(f"assert {script.host(found.source)}.tolist() == {found.array.data.tolist()}")
    return script.text(clause, "\n".join(lines))
