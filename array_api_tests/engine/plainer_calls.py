"""Calls that are plainer than a failing one, and whether they have the same fault."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ..errors import Blocked, Inapplicable, describe
from ..expectations.basic import HasShape
from ..expectations.faults import Fault, raised
from ..inputs.arrays import Array
from ..programs.calls import Call
from ..spaces.factors import Point
from ..spaces.planner import base_cases
from .compiling import Unaffordable
from .crashes import Crashed
from .judge import Judge
from .records import Finding
from .shrinking import is_same_fault
from .trials import Trials

_NOT_MADE = Blocked, Inapplicable, Unaffordable, Crashed


def is_same_error(one: BaseException | None, other: BaseException | None) -> bool:
    """But for the numbers in its message."""
    if one is None or other is None:
        return False
    return re.sub(r"[-\d, ]+", "", describe(one)) == re.sub(r"[-\d, ]+", "", describe(other))


def is_repeated(fault: Fault, control: Fault) -> bool:
    """Wrong numbers bear no mark of their cause, so they have to be the very same."""
    if fault.kind != control.kind:
        return False
    if fault.error is not None:
        return is_same_error(fault.error, control.error)
    are_casts = fault.follows_from_dtype and control.follows_from_dtype
    return are_casts or fault.kind == HasShape.kind or fault.text == control.text


def plainest_points(trials: Trials, finding: Finding) -> list[Point]:
    """Those of another check that are in the finding's dtypes."""
    inputs = finding.outcome.program.inputs.values()
    dtypes = {*finding.dtypes} or {x.dtype for x in inputs if isinstance(x, Array)}
    return [
        each for each in base_cases(trials.space) if trials.dtypes(each) and {*trials.dtypes(each)} <= dtypes
    ]


def most_like(trials: Trials, base: Point, model: Point, but: str) -> Point:
    """A plainest point, in as many of the classes of another check's point as it can take, `but` one."""
    space = trials.space
    for name in space.having("shape", "layout", "values", "argument"):
        if name != but and model.classes.get(name) in space.classes[name]:
            base = space.varied(base, {name: model.classes[name]}) or base
    return base


def fails_without(judge: Judge, finding: Finding, keyword: str) -> bool:
    """Whether the call has the same fault if that is left out."""
    call = finding.case.call
    if not (isinstance(call, Call) and keyword in call.kwargs):
        return False
    others = {name: value for name, value in call.kwargs.items() if name != keyword}
    with suppress(*_NOT_MADE):
        found = judge.again(finding, replace(finding.case, call=call.with_keywords(**others)), keyword)
        return found is not None and is_repeated(finding.fault, found.fault)
    return False


def is_ever_taken(trials: Trials, keyword: str) -> bool:
    """Whether the plainest call, in some dtype, works with that at its default."""
    judge = trials.judge
    parameter = judge.job.api.parameters.get(keyword)
    if parameter is None or parameter.default is parameter.empty:
        return False
    for case in map(trials.quiet_case, base_cases(trials.space)):
        if case and isinstance(case.call, Call):
            call = case.call.with_keywords(**case.call.kwargs | {keyword: parameter.default})
            with suppress(*_NOT_MADE):
                if judge.peek(call, judge.context.device).error is None:
                    return True
    return False


def refused_keywords(judge: Judge, finding: Finding) -> Iterator[str]:
    """Those of a call that alone turn it into its TypeError, even at their defaults."""
    call = finding.case.call
    if not (isinstance(call, Call) and call.kwargs and isinstance(finding.outcome.error, TypeError)):
        return
    parameters = judge.job.api.parameters

    def refuses(*args: object, **keywords: object) -> bool:
        plainer = call.with_args(*call.args, *args).with_keywords(**keywords)
        error = judge.peek(plainer, finding.outcome.device).error
        return error is not None and is_same_fault(raised(error), finding.fault)

    named = [parameters[name] for name in parameters if name in call.kwargs]
    required = {each.name: call.kwargs[each.name] for each in named if each.default is each.empty}
    with suppress(*_NOT_MADE):
        if required and refuses(**required):
            yield from () if refuses(*required.values()) else required
        elif not refuses(**required):
            optional = (each for each in named if each.name not in required)
            yield from (each.name for each in optional if refuses(**required, **{each.name: each.default}))
