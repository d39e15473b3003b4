"""Whether a call, as it is written, can meet a gap. In doubt it can."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from ..inputs.dtypes import STANDARD
from ..results.conditions import OMITTED
from ..results.gaps import ABOUT, Gap
from ..spec import Api
from .arguments import Argument, Arguments, arguments_of
from .uses import uses_in
from .values import (
    BUFFER,
    COMPUTED,
    EMPTY,
    FRACTION,
    HUGE,
    NUMBERS,
    SEQUENCES,
    TUPLE,
    WHOLE,
    WITH_NEGATIVE,
    ZERO,
)

WITH_SCALARS = ("scalars", "scalars-extreme", "scalars-complex", "complex-scalar")
FIELDS = {"finfo/dtype": "dtype", "iinfo/dtype": "dtype"}  # clauses about one attribute of the result
_INPUTS = {"x": 0, "x1": 0, "x2": 1, "x3": 2}  # as an example names them
_DEFAULT_DTYPES = {"bool", "int32", "int64", "float32", "float64", "complex64", "complex128"}
_DTYPE_PARAMETERS = ("dtype", "type")


class Fit(IntEnum):
    NO = 0
    MAYBE = 1  # that depends on an argument which is computed
    YES = 2


@dataclass
class Pattern:
    """What a gap takes of a call's arguments."""

    gap: Gap
    api: Api | None

    def fit(self, call: Arguments) -> Fit:
        return min(self._fits(call), default=Fit.YES)

    @cached_property
    def clause(self) -> str:
        return self.gap.result.clause_name

    @cached_property
    def examples(self) -> list[Arguments]:
        """The arguments of the failing calls, which a report holds as source."""
        examples = []
        for source in dict.fromkeys(failure.call for failure in self.gap.failures):
            try:
                uses = uses_in(ast.parse(source))
            except (SyntaxError, ValueError, RecursionError):  # a whole program, folded into one line
                continue
            calls = [use for use in uses if use.api == self.gap.result.function and use.call]
            examples += [arguments_of(use, self.api) for use in calls]
        return examples

    def _fits(self, call: Arguments) -> Iterator[Fit]:
        gap = self.gap
        if gap.refused or self.clause == "signature":
            # That check names one more argument at a time.
            for name in [gap.refused] if gap.refused else list(gap.example.keywords)[-1:]:
                given = call.given.get(name)
                yield _if(given.is_named) if given else Fit.MAYBE if call.is_open else Fit.NO
            return
        for name, allowed in self._allowed.items():
            yield self._fit_of(name, allowed, call)
        yield self._fit_of_dtype(call)
        yield from self._fits_of_operands(call)
        yield self._fit_of_source(call)
        if field := FIELDS.get(gap.result.id):
            yield _if(call.attribute == field) if call.attribute else Fit.MAYBE

    def _classes(self, name: str) -> list[str]:
        """A factor may share its name with a keyword that it is not, as `mode` does."""
        classes = self.gap.example.when.get(name, [])
        is_passed = any(name in example.given for example in self.examples)
        return classes if name in self.gap.keywords and (is_passed or OMITTED in classes) else []

    def _seen(self, name: str) -> set[str]:
        each = [
            example.given[name].sorts if name in example.given else {OMITTED} for example in self.examples
        ]
        return set().union(*each)

    @cached_property
    def _allowed(self) -> dict[str, set[str]]:
        """For each parameter that matters, the sorts of argument that fail."""
        about = ABOUT.get(self.clause, []) if self.examples else []
        allowed = {}
        for name in (*self.gap.needs, *about, *filter(self._classes, self.gap.keywords)):
            sorts = self._seen(name) or {COMPUTED}
            if name in about and sorts & {OMITTED, "None"} and self.clause != "explicit-none":
                sorts |= {OMITTED, self._default(name)}
            if HUGE not in sorts and name not in about:
                sorts |= {sort for each in self._classes(name) for sort in _sorts_of_class(name, each)}
            if TUPLE in sorts or (WITH_NEGATIVE in sorts and name not in about):
                sorts |= {TUPLE, WITH_NEGATIVE}
            allowed[name] = sorts
        return allowed

    def _default(self, name: str) -> str:
        """Only None is sure to mean what leaving it out does: a library may have another default."""
        parameter = self.api.parameters.get(name) if self.api else None
        return "None" if parameter and parameter.default is None else OMITTED

    def _fit_of(self, name: str, allowed: set[str], call: Arguments) -> Fit:
        given = call.given.get(name)
        if given is None:
            return Fit.MAYBE if call.is_open else _if(OMITTED in allowed)
        if given.source in self._classes(name):
            return Fit.YES
        if name in _DTYPE_PARAMETERS and allowed & set(STANDARD):
            return _if(given.sorts != {"None"})  # which dtype is judged apart
        if COMPUTED in allowed and not given.sorts & {"None"}:  # such as a device or an array
            return Fit.YES if COMPUTED in given.sorts else Fit.MAYBE
        if COMPUTED in given.sorts:
            return Fit.MAYBE if allowed - {OMITTED} else Fit.NO
        return _among(given.sorts, allowed)

    def _fit_of_dtype(self, call: Arguments) -> Fit:
        name = next((name for name in _DTYPE_PARAMETERS if name in call.given), None)
        if self.gap.in_any_dtype:
            return Fit.YES
        seen = self._seen(name or "dtype")
        is_named = bool(seen) and seen <= set(STANDARD)  # each failing call asks for a dtype
        takes_no_array = self.api and self.api.facts.get("takes_no_array")
        if name is None:
            return _if(not (is_named and takes_no_array) or call.is_open or bool(seen & _DEFAULT_DTYPES))
        asked = call.given[name].sorts
        if not asked <= set(STANDARD):
            return Fit.MAYBE if is_named and not seen & {"float32", "float64"} else Fit.YES
        if is_named:
            return _among(asked, seen)
        if takes_no_array or name == "type":
            return _among(asked, {dtype for failure in self.gap.failures for dtype in failure.dtypes})
        return Fit.NO if self.clause == "dtype" and OMITTED in seen else Fit.YES

    def _fits_of_operands(self, call: Arguments) -> Iterator[Fit]:
        """An operand's source may show its dtype, as that of `x < 0` does, or that it is a Python scalar."""
        gap, example = self.gap, self.gap.example
        has_scalar = any(call.given[name].sorts <= NUMBERS for name in call.given.keys() & {"x1", "x2"})
        is_promotion = self.clause.startswith("promotion")
        if self.clause in WITH_SCALARS and not any(each.sorts <= NUMBERS for each in call.given.values()):
            yield Fit.MAYBE
        if is_promotion and has_scalar:
            yield Fit.NO
        # Other mixes of dtypes are only sampled.
        if gap.in_any_dtype or not self.examples or (len(set(example.dtypes)) > 1 and not is_promotion):
            return
        for name, operand in self.examples[0].given.items():
            place = _INPUTS.get(operand.source)
            if place is not None and name in call.given and (own := call.given[name].dtypes):
                inputs = [(f, f.inputs[place].dtype) for f in gap.failures if place < len(f.inputs)]
                if inputs and all(dtype in failure.dtypes for failure, dtype in inputs):
                    yield _if(any(dtype in own for _, dtype in inputs))

    @cached_property
    def sources(self) -> set[str]:
        """What `asarray` is given in the failing calls."""
        return {_source(example.given["obj"]) for example in self.examples if "obj" in example.given}

    def _fit_of_source(self, call: Arguments) -> Fit:
        """Python's values, buffers and arrays go separate ways. Buffers are too rare to assume."""
        source = _source(call.given["obj"]) if "obj" in call.given else COMPUTED
        if not self.sources or source in self.sources:
            return Fit.YES
        return Fit.MAYBE if source == COMPUTED and self.sources != {BUFFER} else Fit.NO


def _source(given: Argument) -> str:
    if given.sorts <= NUMBERS | SEQUENCES | {"True", "False"}:
        return "Python's values"
    return BUFFER if BUFFER in given.sorts else COMPUTED


def _if(holds: bool) -> Fit:
    return Fit.YES if holds else Fit.NO


def _among(sorts: set[str], allowed: set[str]) -> Fit:
    return Fit.YES if sorts <= allowed else Fit.MAYBE if sorts & allowed else Fit.NO


def _sorts_of_class(parameter: str, name: str) -> set[str]:
    if name in (OMITTED, "None", "True", "False", EMPTY, ZERO):
        return {name}
    if TUPLE in name:
        return {TUPLE}
    if parameter == "axis":  # which is the first or the last depends on the array
        return {ZERO, WHOLE}
    if parameter in ("min", "max"):  # their classes tell how a bound is passed, and not what it is
        return {"None"} if name.startswith("None") else NUMBERS
    return {HUGE} if name in ("inf", "-inf") else {repr(name), WHOLE, FRACTION}
