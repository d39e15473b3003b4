"""Tells whether a fault in half precision is only one that the library has in the standard's dtypes too."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any

from ..cases.arrays import Array
from ..cases.calls import DType, Program
from ..cases.dtypes import HALF_PRECISION, worked_in
from ..errors import Blocked, Inapplicable
from ..spaces.factors import DRAWN, Point
from ..target.library import Place
from .case import Case
from .crash import Crashed
from .expectations import Fault
from .judge import Judge
from .trials import Trials

_COARSER = 2**20  # the most by which half precision magnifies an error of float32, with room for luck
_SINGLE = dict.fromkeys(HALF_PRECISION, "float32")


class Controls:
    """`standard` gives the same cases in the standard's dtypes. Nothing that they find is reported."""

    def __init__(self, standard: Callable[[], tuple[Trials, Judge]], place: Place) -> None:
        self._make, self._place = standard, place

    @cached_property
    def _standard(self) -> tuple[Trials, Judge]:
        return self._make()

    def fail_alike(self, point: Point, case: Case, clause: str, fault: Fault) -> bool:
        return self._fails_promoted(case, clause, fault) or any(
            other.fault.kind == fault.kind
            and (name == clause or other.raised)
            and not other.fault.error * _COARSER < min(fault.error, 1)
            for control in self._controls(point)
            if (verdict := self._standard[0].verdict(control, clause))
            for name, other in verdict.findings.items()
        )

    def _fails_promoted(self, case: Case, clause: str, fault: Fault) -> bool:
        """Beside a wider operand the work is done in that one's dtype, and may go wrong without promotion."""
        judge = self._standard[1]
        program = judge.program_of(case.call)
        arrays = {name: x for name, x in program.inputs.items() if isinstance(x, Array)}
        is_promoted = {x.dtype for x in arrays.values()} & {"float32", "float64"} and not program.dtypes
        if not (is_promoted and fault.kind == "wrong value" and clause in case.expect):
            return False
        wider = {name: x.holding(x.data.astype(worked_in(x.dtype))) for name, x in arrays.items()}
        program = Program.of_source(program.api, program.source, program.inputs | wider, program)
        with suppress(Blocked, Inapplicable):
            outcome = judge.execute(program, self._place)
            return outcome.error is None and copy(case.expect[clause]).judged(outcome) == fault
        return False

    def crash_alike(self, point: Point) -> bool:
        """A call that the baseline withholds is known to crash."""
        (trials, judge), control = self._standard, next(self._controls(point), None)
        try:
            if control and (case := trials.case(control)):
                judge.judge_case(case, trials.dtypes(control), self._place, control)
        except Crashed:
            return True
        return judge.guard.has_intervened

    def _controls(self, point: Point) -> Iterator[Point]:
        """The same call, then other values and plain layouts: what shows a fault depends on the dtype."""
        space, dtypes = self._standard[0].space, set(self._standard[0].dtypes(point))
        renamings = [_SINGLE]
        # Two dtypes stay two, if the library has float64.
        if len(narrow := dtypes & {"float32", *HALF_PRECISION}) > 1:
            renamings.insert(0, _SINGLE | {max(narrow): "float64"})
        changes = [{name: each} for name in space.having("values") for each in space.classes[name]]
        plain = {name: "plain" for name in space.having("layout") if point.classes[name] != "plain"}
        for change in ({}, *changes, *(each | plain for each in changes if plain)):
            yield from filter(None, (self._renamed(point, names, change) for names in renamings))

    def _renamed(self, point: Point, names: Mapping[str, str], change: Mapping[str, str]) -> Point | None:
        """It need not be a point of the standard's space, which may have only a few dtypes."""
        space, classes, values = self._standard[0].space, dict[str, str](), dict[str, Any]()
        for name, factor in space.factors.items():
            classes[name] = each = change.get(name) or _with_names(point.classes[name], names)
            if factor.role == "dtype" or each == DRAWN:
                values[name] = _with_names(point.values[name], names)
            elif each in (fitting := factor.fitting(values)):
                values[name] = fitting[each]
            elif fitting and name not in change:  # as for another dtype that has become the same
                classes[name], values[name] = next(iter(fitting.items()))
            else:
                return None
            if not space.permits(name, values):
                return None
        return Point(classes, values)


def _with_names(value: Any, names: Mapping[str, str]) -> Any:
    if type(value) is tuple:
        return tuple(_with_names(each, names) for each in value)
    if isinstance(value, DType):
        return DType(_with_names(value.name, names))
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), value) if type(value) is str else value
