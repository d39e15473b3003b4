"""Which jobs and cases can go through a compiler, and why the others cannot."""

from ..cases.arrays import Array
from ..cases.calls import Program
from ..cases.tracing import Traced
from ..errors import Blocked, Inapplicable
from ..spaces.factors import Point
from ..spec import Api
from ..spec.model import ELSEWHERE, SEQUENCED
from ..target.adapters.compilers import Compiler
from ..target.library import Place
from .case import Case
from .check import Job
from .context import Context
from .findings import Dtypes
from .judge import Judge, Verdict

_CONVERSIONS = ("__bool__", "__complex__", "__float__", "__index__", "__int__")
_NO_ARRAYS = ("__array_namespace__", "broadcast_shapes", "device", "dtype", "ndim", "shape", "size")
_FROM_OUTSIDE = "a compiled function exchanges no data with other devices or libraries"
_TOPICS = {
    "autodiff": "derivatives are judged in eager mode",
    "device": _FROM_OUTSIDE,
    "host-transfer": _FROM_OUTSIDE,
}


def is_about_names(job: Job) -> bool:
    """Presence and signatures are the same in either mode, and other clauses are blocked by them."""
    return all(clause.topic == "signature" for clause in job.declared)


def _why_not(api: Api) -> str | None:
    if api.name in _CONVERSIONS:
        return "a lazy library may refuse conversion to a Python scalar"
    if api.name in ("__dlpack__", "__dlpack_device__", "from_dlpack", "to_device"):
        return _FROM_OUTSIDE
    describes = api.chapter in ("constants", "data-types", "inspection") or api.kind == "dtype"
    if api.name in _NO_ARRAYS or (describes and api.name != "astype"):
        return "it gives no array, so there is nothing to compile"
    return None


class TracingJudge(Judge):
    """Turns each call into a traced one. `run.peek` stays eager: it only asks what a case may expect."""

    is_eager = False

    def __init__(self, job: Job, context: Context, compiler: Compiler) -> None:
        super().__init__(job, context)
        self.compiler, self.notes_traits = compiler, False
        self.budget = context.profile.in_graphs(job.subject, job.api, compiler.pace)
        self.excuse(Inapplicable("sequences of calls are judged in eager mode"), SEQUENCED)
        self.excuse(Inapplicable(_FROM_OUTSIDE), [ELSEWHERE])

    def require_mode(self) -> None:
        topics = [_TOPICS.get(clause.topic) for clause in self.job.declared]
        if why := _why_not(self.job.api) or (all(topics) and topics[0]):
            raise Inapplicable(why)

    def traced(self, case: Case) -> Traced:
        call = case.call
        if isinstance(call, Program):
            raise Inapplicable("sequences of calls are judged in eager mode")
        program = self.program_of(call)
        is_foreign = any(not isinstance(x, Array) or x.device for x in program.inputs.values())
        if is_foreign or call.kwargs.get("device") is not None:
            raise Inapplicable(_FROM_OUTSIDE)
        may_be_itself = "copy" in self.job.api.parameters and self.job.subject != "programs"
        return Traced(program, self.compiler.compile, may_be_itself and "x" in program.inputs)

    def judge_case(
        self, case: Case, dtypes: Dtypes, place: Place, point: Point | None = None, *, visiting: bool = False
    ) -> Verdict | None:
        expect = self._expectations(case)
        try:
            program = self.traced(case)
            self.admission.require_fit(program, expect, place)
        except (Blocked, Inapplicable) as reason:
            for name in expect:
                self.tallies[name].excuse(reason)
            return None
        return self.judge_traced(case, program, dtypes, point) if expect else None

    def judge_traced(
        self, case: Case, program: Traced, dtypes: Dtypes, point: Point | None
    ) -> Verdict | None:
        raise NotImplementedError
