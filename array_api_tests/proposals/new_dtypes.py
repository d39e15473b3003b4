"""What a proposal asks in dtypes that are new to an API, or in a pair with a new promotion.

Each gets one clause. The API's own checks judge it, on only those cases that today's version lacks.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..checks.test_signatures import plainest_calls
from ..engine.case import Case
from ..engine.check import Check, Job, built_in_checks, check, jobs
from ..engine.context import Context
from ..engine.failures import blank_result
from ..engine.run import Run
from ..engine.running import JobResult, run_job
from ..errors import Blocked, describe
from ..expectations.basic import Holds
from ..inputs import dtypes as dt
from ..inputs.arrays import Array
from ..programs.calls import Call, DType
from ..programs.program import Program
from ..results.model import Result, combine
from ..spec import Api, Clause, Spec
from ..spec.extra import conventions
from ..spec.model import SEQUENCED
from .failing_today import alike_in_other_dtypes, set_apart, with_gaps

UNANSWERED = "unanswered"  # in a result's details: why a check could not say what is right
_TOPICS = ("values", "dtype", "shape", "special-cases", "copy", "host-transfer")
# What an oracle raises for a dtype that it was not written for.
_NO_ANSWER = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class NewDtype:
    """One dtype, or a pair of them."""

    dtypes: tuple[str, ...]
    control: str  # the nearest dtype that today's version asks for; of a pair, the promoted one

    @property
    def clause(self) -> str:
        return "-with-".join(self.dtypes) if self.is_pair else f"in-{self.dtypes[0]}"

    @property
    def says(self) -> str:
        if self.is_pair:
            return f"{' and '.join(self.dtypes)} promote to {self.control}."
        return f"It accepts {self.dtypes[0]}, and its other requirements hold there too."

    @property
    def is_pair(self) -> bool:
        return len(self.dtypes) == 2

    @property
    def half(self) -> tuple[str, ...]:
        return tuple(dtype for dtype in self.dtypes if dtype in dt.HALF_PRECISION)

    def is_in(self, program: Program) -> bool:
        arrays = [x.dtype for x in program.inputs.values() if isinstance(x, Array)]
        # A dtype as an argument is no input, but a new dtype or promotion is about those as well.
        named = program.dtypes if self.is_pair or self.half or not arrays else []
        return {*self.dtypes} <= {*arrays, *named}


@dataclass(frozen=True)
class _Narrowed(Check):
    """A built-in check, for some of its cases and only the requirements on a result."""

    new_dtype: NewDtype | None = None
    is_extra = True

    def is_for(self, program: Program) -> bool:
        return self.new_dtype is None or self.new_dtype.is_in(program)

    def declared(self, api: Api) -> list[Clause]:
        required = [c for c in super().declared(api) if c.facts.get("level", "must") == "must"]
        return [clause for clause in required if clause.topic in _TOPICS]


def _narrowed(source: Check, dtypes: tuple[str, ...], new_dtype: NewDtype | None = None) -> _Narrowed:
    space = source.space and source.space.having_any(dtypes)
    return replace(_Narrowed(**vars(source)), implicit=False, space=space, new_dtype=new_dtype)


@check(clauses=lambda clause: "new_dtype" in clause.facts, implicit=False)
def test_dtype_is_accepted(run: Run) -> None:
    """All that can be judged with no oracle: a call that works in an old dtype works in the new one."""
    (clause,) = (each for each in run.api.clauses.values() if "new_dtype" in each.facts)
    new, old = clause.facts["new_dtype"], clause.facts["old_dtype"]

    def recast(value: Any) -> Any:
        if isinstance(value, Array) and value.dtype == new:
            return Array((value.data if dt.is_complex(old) else value.data.real).astype(old))
        return DType(old) if value == DType(new) else [*map(recast, value)] if type(value) is list else value

    calls = list(plainest_calls(run, [new]))
    if any(run.peek(call).error is None for call in calls):
        run.skip("the call works, but no check knows its right result. Add a clause and a check for that")
        return
    for call in calls if run.dtypes(old) else ():
        if run.peek(Call(call.api, *map(recast, call.args))).error is None:
            run.verify(Case(call, {clause.name: Holds("True")}, [new]))
            return


@dataclass(frozen=True, kw_only=True)
class _DerivedCheck(Check):
    """Runs a check on one new dtype of one API, and records all that it finds under that one's clause."""

    source: Check
    new_dtype: NewDtype
    wide: Spec  # with every proposed dtype and promotion
    api: Api  # as it is there

    @property
    def name(self) -> str:
        return f"{self.source.name}_{self.new_dtype.clause.replace('-', '_')}"

    def declared(self, api: Api) -> list[Clause]:
        return [api.clauses[self.new_dtype.clause]] if api.name == self.api.name else []

    def stand_in(self) -> Callable[[Job, Context], JobResult]:
        return self._run

    def _run(self, job: Job, context: Context) -> JobResult:
        blank = blank_result(job.api, job.declared[0], "skipped", "the library lacks a dtype that it needs")
        if context.executor_for:
            return JobResult([replace(blank, reason="new dtypes and promotions are judged in eager mode")])
        for dtype in set(self.new_dtype.half).difference(context.target.extra_dtypes(context.device)):
            return JobResult([blank.blocked(Blocked(dtype, "is missing"))])
        parts = (f"{self.api.name}/{name}" for name in (*self.api.clauses, *conventions()))
        known = context.known.standing_for(blank.id, parts)
        wide = replace(context, spec=self.wide, extra_dtypes=self.new_dtype.half, known=known)
        # In half precision the engine narrows the space itself, and needs the whole of it for its controls.
        required = () if self.new_dtype.half else (" & ".join(self.new_dtype.dtypes),)
        narrowed = _narrowed(self.source, required, self.new_dtype)
        try:
            found = _results(narrowed, self.api, wide)
        except _NO_ANSWER as error:
            why = f"the check {self.source.name} does not know the right result here ({describe(error)})"
            return JobResult([replace(blank, reason=why, details={UNANSWERED: why})])
        if any(result.is_failure for result in found):
            control = _narrowed(self.source, (self.new_dtype.control,))
            today = _results(control, job.api, replace(context, extra_dtypes=()))
            found = [set_apart(result, alike_in_other_dtypes(result, today)) for result in found]
        return JobResult(combine(_refiled(result, blank) for result in found) or [blank])


def _results(narrowed: Check, api: Api, context: Context) -> list[Result]:
    declared = tuple(narrowed.declared(api))
    if not declared:
        return []
    done = run_job(Job(narrowed, api, declared), context, consults_others=False)
    # In half precision the engine has left out what fails in float32 too.
    hidden = done.failing_in_float32
    plainly = [
        r.blocked(Blocked(r.id, "fails today")) if r.id in hidden and r.blocked_by == api.name else r
        for r in done.results
    ]
    return [with_gaps(result, hidden & {result.id}) for result in plainly]


def _refiled(result: Result, blank: Result) -> Result:
    line = f"clause:   {result.id}\n" if result.id != blank.id else ""
    failures = [replace(failure, message=line + failure.message) for failure in result.failures]
    kept = ("outcome", "reason", "blocked_by", "keyword", "details", "partial", "expected")
    return replace(blank, failures=failures, **{key: getattr(result, key) for key in kept})


def new_dtypes(before: Collection[str], after: Iterable[str]) -> Iterator[NewDtype]:
    for dtype in after:
        if dtype not in before:
            akin = [each for each in before if dt.kind(each) == dt.kind(dtype)]
            yield NewDtype((dtype,), next(iter([*akin, *before]), dtype))


def checks_for(
    api: Api, wide: Spec, new_dtype: NewDtype, old: Collection[str]
) -> tuple[Clause, list[Check]] | None:
    """The clause and its checks. None if no check of the API meets it. `old` are today's dtypes."""
    whole = wide.apis[api.name]
    sources = [job.check for job in jobs(wide, built_in_checks(), [api.name]) if _meets(job, new_dtype, old)]
    facts: Mapping[str, str] = {}
    if not (new_dtype.is_pair or new_dtype.half):
        facts = {"new_dtype": new_dtype.dtypes[0], "old_dtype": new_dtype.control}
        sources.append(test_dtype_is_accepted)
    clause = Clause(api.name, new_dtype.clause, "dtype", "must", new_dtype.says, api.link, "", facts)
    whole = replace(whole, clauses={**whole.clauses, clause.name: clause})
    plain: dict[str, Any] = {"implicit": False, "space": None}
    derived = [
        _DerivedCheck(**vars(each) | plain, source=each, new_dtype=new_dtype, wide=wide, api=whole)
        for each in sources
    ]
    return (clause, [*derived]) if derived else None


def _meets(job: Job, new_dtype: NewDtype, old: Collection[str]) -> bool:
    clauses = _narrowed(job.check, ()).declared(job.api)
    if any(clause.name in SEQUENCED for clause in job.declared):  # it draws its own dtypes
        return False
    if new_dtype.half and (not job.check.space or job.api.as_checked.name in _unfit_for_half_precision()):
        return False
    if new_dtype.is_pair:
        # The dtype of an element-wise result is called promoted, but mixed operands have their own clauses.
        mixed = [c for c in clauses if not (c.name == "dtype" and "operands" in job.api.facts)]
        return any("promot" in f"{clause.name} {clause.says}" for clause in mixed)
    # Its clauses do not say how complex numbers are ordered, or what the sine of an integer is.
    (new,) = new_dtype.dtypes
    if dt.is_complex(new):
        return bool(clauses) and ("formula" in job.api.facts or any(map(dt.is_complex, old)))
    return bool(clauses) and (dt.is_floating(new) or not all(map(dt.is_floating, old)))


def _unfit_for_half_precision() -> list[str]:
    return [name for table in conventions().values() for name in table["except"]]
