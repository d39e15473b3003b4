"""When a case is skipped: for the library's dtypes, ranks and capabilities, or for the user's limits."""

from collections.abc import Collection, Mapping

from ..errors import Blocked, Inapplicable, describe, plain
from ..expectations.basic import Expectation, Raises
from ..inputs.arrays import Array
from ..inputs.dtypes import HALF_PRECISION
from ..programs.program import Program
from ..results.losses import HIGHEST_RANK
from ..spec.model import Api
from ..target.library import Device
from ..target.outcome import Outcome, Unreadable
from .check import Job
from .context import Context
from .extra import lacks_kernel

Expect = Mapping[str, Expectation]


def capabilities_needed(api: Api, clauses: Collection[str]) -> set[str]:
    """A case needs the capability that its API, or any of its clauses, `needs`."""
    own = (api.clauses[name].facts.get("needs") for name in clauses if name in api.clauses)
    return {needed for needed in (api.needs, *own) if needed}


class SkipConditions:
    def __init__(self, job: Job, context: Context) -> None:
        self.job, self.context = job, context
        self._refusals: dict[frozenset[str], str] = {}  # by dtypes: why the first call was refused, if it was
        rank, self._needs_any = context.target.max_rank, bool(capabilities_needed(job.api, job.api.clauses))
        self._max_rank = rank if rank is not None and rank < HIGHEST_RANK else None
        self.may_excuse = self._needs_any or self._max_rank is not None or job.check.excuses_refusals
        is_limited = self.may_excuse or job.api.dropped or job.check.is_extra or context.max_size is not None
        # With no other limit, a case that has only these dtypes on the run's device needs no closer look.
        self.plain_dtypes = frozenset(() if is_limited else context.device.dtypes) - context.skipped_dtypes

    def supports(self, dtype: str, device: Device) -> bool:
        if dtype in HALF_PRECISION and self.job.check.is_extra:
            return dtype in self.context.extra_dtypes and dtype in self.context.target.extra_dtypes(device)
        if dtype in HALF_PRECISION:
            return dtype in self.context.target.half_precision_dtypes
        return dtype in device.dtypes and dtype not in self.context.skipped_dtypes

    @property
    def refused(self) -> set[str]:
        """The extra dtypes for which the library has no kernel."""
        return {name for names, why in self._refusals.items() if why and len(names) == 1 for name in names}

    def require_job(self) -> None:
        """Raises `Inapplicable` or `Blocked` if no case of the job can be judged."""
        job, context = self.job, self.context
        api, target = job.api, context.target
        if api.extension and api.extension in context.disabled:
            raise Inapplicable(f"the {api.extension} extension is disabled")
        if api.extension and target.ask(f"xp.{api.extension}") is None:
            raise Inapplicable(f"the library has no {api.extension} extension")
        self._refuse_disabled(set.intersection(*(capabilities_needed(api, [c.name]) for c in job.declared)))

    def require_api(self) -> None:
        job, target = self.job, self.context.target
        api = job.api
        may_lack = api.needs and not (
            "info.capabilities" in self.context.spec.apis and self.claims(api.needs)
        )
        if may_lack and not target.has(api):
            raise Inapplicable(f"the library leaves out what needs {api.needs}, as it may")
        if api.name.startswith("info.") and target.ask("xp.__array_namespace_info__()") is None:
            raise Blocked("__array_namespace_info__", "is missing or raises")
        # A convention may hold through another spelling, so its check looks for itself.
        is_extra = job.check.is_extra and self.context.extra_dtypes
        is_direct = is_extra or any(clause.level != "convention" for clause in job.declared)
        judges_presence = any(clause.name == "present" for clause in job.declared)
        if is_direct and not judges_presence and not api.optional and not target.has(api):
            raise Blocked(api.name, "is missing")

    def claims(self, capability: str) -> bool:
        return capability not in self.context.disabled and self.context.target.claims(capability)

    def _refuse_disabled(self, needed: set[str]) -> None:
        if disabled := needed & self.context.disabled:
            raise Inapplicable(f"what needs {min(disabled)} is disabled")

    def require_case(self, program: Program, expect: Expect, device: Device) -> None:
        if self._needs_any:
            self._refuse_disabled(capabilities_needed(self.job.api, expect))
        dropped = self.job.api.dropped
        if not self.job.check.is_for(program) or (dropped and dropped & _first_dtype(program)):
            raise Inapplicable("the proposal asks nothing in these dtypes")
        needed = [(d, device) for e in expect.values() for d in e.dtypes_needed]
        needed += [(dtype, device) for dtype in program.dtypes]
        for array in program.inputs.values():
            if isinstance(array, Array):
                needed.append((array.dtype, array.device or device))
            if self.context.max_size is not None and array.data.size > self.context.max_size:
                raise Inapplicable("its inputs are larger than the size limit")
        if (rank := self._disclaimed_rank(program, expect)) and not self.context.target.holds_rank(
            rank, device
        ):
            raise Inapplicable(f"the library has at most {self._max_rank} dimensions")
        for dtype, where in needed:
            if not self.supports(dtype, where):
                raise Inapplicable(f"{dtype} is not available")
        if self.job.check.is_extra and (refusal := self._refusals.get(_dtypes_of(program))):
            raise Inapplicable(refusal)  # a call that needs no kernel, as on an empty array, earns no pass

    def _disclaimed_rank(self, program: Program, expect: Expect) -> int | None:
        """The highest rank in a case, if the library claims to have fewer dimensions."""
        if self._max_rank is None:
            return None
        ranks = [array.data.ndim for array in program.inputs.values()] + [e.rank for e in expect.values()]
        return max(ranks) if max(ranks) > self._max_rank else None

    def require_answer(self, outcome: Outcome, expect: Expect) -> None:
        """A library may refuse what it disclaims, but an answer that it does give has to be right."""
        if self._disclaimed_rank(outcome.program, expect) and _refusal(outcome) is not None:
            raise Inapplicable(f"the library has at most {self._max_rank} dimensions")
        for capability in sorted(capabilities_needed(self.job.api, expect)):
            error = None if self.context.target.claims(capability) else _refusal(outcome)
            if error is not None and not self._takes_a_valid_call(outcome, expect):
                kind = plain(type(error).__name__)
                raise Inapplicable(f"the library disclaims {capability}, and the call raises {kind}")
        if self.job.check.excuses_refusals:
            error = _refusal(outcome)
            refusal = f"the library has no kernel: {describe(error)}" if error and lacks_kernel(error) else ""
            self._refusals.setdefault(_dtypes_of(outcome.program), refusal)
            if refusal:
                raise Inapplicable(refusal)

    def _takes_a_valid_call(self, outcome: Outcome, expect: Expect) -> bool:
        """Otherwise even an error that is due earns no pass: the library may raise it for every such call."""
        call = next((each.valid for each in expect.values() if isinstance(each, Raises)), None)
        if call is None or outcome.program.compiled:
            return False
        program = Program.of_call(call, self.context.spec.apis)
        return _refusal(Outcome(outcome.target, program, outcome.device)) is None


def _dtypes_of(program: Program) -> frozenset[str]:
    return frozenset([*program.dtypes, *(x.dtype for x in program.inputs.values() if isinstance(x, Array))])


def _first_dtype(program: Program) -> set[str]:
    return {*[x.dtype for x in program.inputs.values() if isinstance(x, Array)][:1]}


def _refusal(outcome: Outcome) -> BaseException | None:
    """What the call raised, at once or when its result is read."""
    if outcome.error is None and outcome.holds_data:
        try:
            for part in outcome.arrays():
                outcome.host(part)
        except Unreadable as error:
            return error.__cause__
    return outcome.error
