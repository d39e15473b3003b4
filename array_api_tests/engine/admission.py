"""Whether a case applies: to the library's dtypes, ranks and capabilities, and within the user's limits."""

from collections.abc import Collection, Mapping

from ..cases.arrays import Array
from ..cases.calls import Program
from ..cases.dtypes import HALF_PRECISION
from ..errors import Inapplicable, describe, plain
from ..results.losses import HIGHEST_RANK
from ..target.library import Place
from ..target.outcome import Outcome, Unreadable
from .check import Job
from .context import Context
from .expectations import Expectation
from .extra import lacks_kernel


class Admission:
    """A case needs the capability that its API, or any of its clauses, `needs`."""

    def __init__(self, job: Job, context: Context) -> None:
        self.job, self.context = job, context
        needs = {name: clause.facts.get("needs") for name, clause in job.api.clauses.items()}
        self._needs = [(name, needed) for name, needed in {"": job.api.needs, **needs}.items() if needed]
        self._refusals: dict[frozenset[str], str] = {}  # by dtypes: why the first call was refused, if it was

    def supports(self, dtype: str, place: Place) -> bool:
        if dtype in HALF_PRECISION and self.job.check.is_extra:
            return dtype in self.context.extra_dtypes and dtype in self.context.target.extra_dtypes(place)
        if dtype in HALF_PRECISION:
            return dtype in self.context.target.half_precision_dtypes
        return dtype in place.dtypes and dtype not in self.context.skipped_dtypes

    @property
    def refused(self) -> set[str]:
        """The extra dtypes for which the library has no kernel."""
        return {name for names, why in self._refusals.items() if why and len(names) == 1 for name in names}

    def require_enabled(self) -> None:
        """Leave out the whole job if each of its clauses needs what the user turned off."""
        self._refuse_disabled(set.intersection(*(self.needed_by([c.name]) for c in self.job.declared)))

    def needed_by(self, clauses: Collection[str]) -> set[str]:
        return {needed for name, needed in self._needs if not name or name in clauses}

    def _refuse_disabled(self, needed: set[str]) -> None:
        if disabled := needed & self.context.disabled:
            raise Inapplicable(f"what needs {min(disabled)} is disabled")

    def require_fit(self, program: Program, expect: dict[str, Expectation], place: Place) -> None:
        self._refuse_disabled(self.needed_by(expect))
        dropped = self.job.api.dropped
        if not self.job.check.is_for(program) or (dropped and dropped & _first_dtype(program)):
            raise Inapplicable("the proposal asks nothing in these dtypes")
        needed = [(d, place) for e in expect.values() for d in e.dtypes_needed()]
        needed += [(dtype, place) for dtype in program.dtypes]
        for array in program.inputs.values():
            if isinstance(array, Array):
                needed.append((array.dtype, array.device or place))
            if self.context.max_size is not None and array.data.size > self.context.max_size:
                raise Inapplicable("its inputs are larger than the size limit")
        target = self.context.target
        if (rank := self._disclaimed_rank(program, expect)) and not target.holds_rank(rank, place):
            raise Inapplicable(f"the library has at most {target.max_rank} dimensions")
        for dtype, where in needed:
            if not self.supports(dtype, where):
                raise Inapplicable(f"{dtype} is not available")
        if self.job.check.is_extra and (refusal := self._refusals.get(_dtypes_of(program))):
            raise Inapplicable(refusal)  # a call that needs no kernel, as on an empty array, earns no pass

    def _disclaimed_rank(self, program: Program, expect: Mapping[str, Expectation]) -> int | None:
        """The highest rank in a case, if the library claims to have fewer dimensions."""
        limit = self.context.target.max_rank
        if limit is None or limit >= HIGHEST_RANK:
            return None
        ranks = [array.data.ndim for array in program.inputs.values()] + [e.rank for e in expect.values()]
        return max(ranks) if max(ranks) > limit else None

    def excuse_refusal(self, outcome: Outcome, expect: Mapping[str, Expectation]) -> None:
        """A library may refuse what it disclaims, but an answer that it does give has to be right."""
        if self._disclaimed_rank(outcome.program, expect) and _refusal(outcome) is not None:
            raise Inapplicable(f"the library has at most {self.context.target.max_rank} dimensions")
        for capability in sorted(self.needed_by(expect)):
            # Even an error that is due earns no pass: the library may raise it for every such call.
            if not self.context.target.claims(capability) and (error := _refusal(outcome)) is not None:
                kind = plain(type(error).__name__)
                raise Inapplicable(f"the library disclaims {capability}, and the call raises {kind}")
        if self.job.check.excuses_refusals:
            error = _refusal(outcome)
            refusal = f"the library has no kernel: {describe(error)}" if error and lacks_kernel(error) else ""
            self._refusals.setdefault(_dtypes_of(outcome.program), refusal)
            if refusal:
                raise Inapplicable(refusal)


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
