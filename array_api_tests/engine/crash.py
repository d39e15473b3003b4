"""The results of a job that a call cut short. Nothing here calls the library, which might crash again."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..cases.arrays import Array, HostArray
from ..cases.literals import preview
from ..errors import plain
from ..results.model import Failure, Result, condition_text
from ..spec import Clause
from ..target.library import Place, Target
from ..target.outcome import Outcome
from ..target.transfer import Placed
from .check import Job
from .findings import blank_result
from .script import Script


class Step(NamedTuple):
    """A call that is about to be made, in a form that can outlive its process."""

    source: str
    inputs: Mapping[str, Array | HostArray]
    functions: Sequence[Callable[..., Any]]
    place: Place | None  # None if there is too little to write a reproducer from
    clauses: Sequence[str]
    dtypes: Sequence[str]


class _Unmade(Outcome):
    """What a `Script` needs to know of a call, had its inputs been made in the usual way."""

    def __init__(self, target: Target, step: Step, place: Place) -> None:
        self.target, self.place, self.readers, self.scope = target, place, [], {}
        self.program: Any = SimpleNamespace(source=step.source, inputs=step.inputs, functions=step.functions)
        self.inputs = {name: self._placed(x) for name, x in step.inputs.items() if isinstance(x, Array)}

    def _placed(self, array: Array) -> Placed:
        transfer, device = self.target.transfer, self.place_of(array).source
        name = array.layout if transfer.has_layout(array) else "plain"
        return Placed(None, array.data, next(transfer.recipes(array, name, device)), name)


def crash_results(job: Job, target: Target, step: Step | None, cause: str, timeout: float) -> list[Result]:
    """The call's clause has crashed, and the job's others are blocked. `step` is None for an unknown call."""
    declared = {clause.name: clause for clause in job.declared}
    clause = next(
        (declared[name] for name in (step.clauses if step else ()) if name in declared), job.declared[0]
    )
    lines = [f"called:   {plain('; '.join(step.source.splitlines())) if step else job.api.name}"]
    for name, array in step.inputs.items() if step else ():
        dtype = array.dtype if isinstance(array, Array) else array.data.dtype
        lines.append(f"          {name} = {preview(array.data)}  ({dtype}, shape {array.data.shape})")
    if step and step.place:
        repro = _reproducer(_Unmade(target, step, step.place), clause, timeout)
    else:
        repro = _rerun(job, target, clause)
    crashed = blank_result(job.api, clause, "crashed")
    kind, when = "hang" if cause.startswith("no answer") else "crash", {"call": ["as shown"]}
    lines = [f"kind:     {kind}", f"when:     {condition_text(when)}", *lines, f"got:      {cause}"]
    crashed.failures = [
        Failure(list(step.dtypes if step else ()), "\n".join(lines), repro, False, kind, when)
    ]
    others = [other for other in job.clauses if other is not clause]
    results = [
        crashed,
        *(blank_result(job.api, other, "blocked", f"needs {clause.id}, which crashed") for other in others),
    ]
    for result in results:
        result.partial = True
    return results


def _reproducer(outcome: Outcome, clause: Clause, timeout: float) -> str:
    """A script that ends cleanly if only the call returns or raises, and its result can be computed."""
    script = Script(outcome)
    read = f"for part in out if isinstance(out, (tuple, list)) else [out]:\n    {script.host('part')}"
    lines = ["import faulthandler", f"faulthandler.dump_traceback_later({timeout:g}, exit=True)"] * bool(
        timeout
    )
    lines += [
        "try:",
        textwrap.indent(f"{outcome.program.source}\n{read}", "    "),
        "except Exception:",
        "    pass",
    ]
    if synchronize := outcome.target.adapter.synchronize:
        lines.append(f"{script.use(synchronize)}()")
    return script.text(clause, "\n".join(lines))


def _rerun(job: Job, target: Target, clause: Clause) -> str:
    words = ["-m", "array_api_tests", "run", f"--array-api-module={target.namespace.name}"]
    words += [f"--array-api-function={job.api.name}", "-k", job.check.name]
    return (
        f"# {clause.id}: the call could not be recorded, so this runs its check again.\n"
        f"import subprocess\nimport sys\n\nsys.exit(subprocess.call([sys.executable, *{words!r}]))\n"
    )
