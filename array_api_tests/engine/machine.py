"""A Hypothesis state machine over live arrays. Each step is taken in the library, and then in a model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    consumes,
    initialize,
    invariant,
    multiple,
    precondition,
    rule,
)

from ..inputs.arrays import Data, Shape
from ..inputs.layouts import AnyLayout
from ..programs.operations import Operation
from ..spaces import steps
from ..spaces.steps import Options
from .drawing import Search
from .interpreter import Interpreter

STEPS = 16


@dataclass(frozen=True)
class Pool:
    """What the arrays may be like in this library."""

    dtypes: st.SearchStrategy[str]
    shapes: st.SearchStrategy[Shape]
    layouts: st.SearchStrategy[AnyLayout]
    can_write: bool


DTYPES = st.runner().flatmap(lambda machine: machine.pool.dtypes)
SHAPES = st.runner().flatmap(lambda machine: machine.pool.shapes)
LAYOUTS = st.runner().flatmap(lambda machine: machine.pool.layouts)
TWO_VALUED = st.sampled_from([{}, {"copy": True}, {"copy": False}])
THREE_VALUED = st.sampled_from([{}, {"copy": True}, {"copy": False}, {"copy": None}])
PICKS = st.integers(0, 59)  # among the steps that suit an array


class ArrayMachine(RuleBasedStateMachine):
    live = Bundle("live")

    def __init__(
        self, pool: Pool, interpreter: Interpreter, search: Search[Interpreter], settled: set[tuple[str, str]]
    ) -> None:
        """A sequence ends quietly at a failure whose API and clause are `settled`."""
        super().__init__()
        search.begin_example()
        self.pool, self._interpreter, self._search, self._settled = pool, interpreter, search, settled

    def _data(self, name: str) -> Data:
        return self._interpreter.model.live[name].data

    def _step(self, step: Operation, *operands: str) -> Any:
        """The name of the array that it makes, if the library takes it and it makes one."""
        makes = "" if step.writes or step is steps.DROP else f"a{len(self._interpreter.taken)}"
        with self._search.trusted():
            is_taken = self._interpreter.take(replace(step, operands=operands, makes=makes))
        return makes if is_taken and makes else multiple()

    def _new(self, dtype: str, shape: Shape, layout: AnyLayout) -> Any:
        return self._step(steps.new(dtype, shape, layout, len(self._interpreter.taken)))

    def _one_of(self, choices: Iterable[Operation], pick: int, x: str) -> Any:
        fitting = list(choices)
        return self._step(fitting[pick % len(fitting)], x)

    @initialize(target=live, dtype=DTYPES, shape=SHAPES, layout=LAYOUTS)
    def first(self, dtype: str, shape: Shape, layout: AnyLayout) -> Any:
        return self._new(dtype, shape, layout)

    @precondition(lambda self: len(self.bundle("live")) < 2)
    @rule(target=live, dtype=DTYPES, shape=SHAPES, layout=LAYOUTS)
    def another(self, dtype: str, shape: Shape, layout: AnyLayout) -> Any:
        return self._new(dtype, shape, layout)

    @rule(target=live, x=live, copy=TWO_VALUED)
    def astype_to_the_same(self, x: str, copy: Options) -> Any:
        return self._step(steps.cast(self._data(x), self._data(x).dtype.name, copy), x)

    @rule(target=live, x=live, dtype=DTYPES, copy=TWO_VALUED)
    def astype(self, x: str, dtype: str, copy: Options) -> Any:
        is_defined = dtype[0] in "cb" or self._data(x).dtype.kind != "c"
        return self._step(steps.cast(self._data(x), dtype, copy), x) if is_defined else multiple()

    @rule(target=live, x=live, copy=THREE_VALUED)
    def asarray(self, x: str, copy: Options) -> Any:
        return self._step(steps.copying("asarray", copy), x)

    @rule(target=live, x=live, flat=st.booleans(), copy=THREE_VALUED)
    def reshape(self, x: str, flat: bool, copy: Options) -> Any:
        data = self._data(x)
        return self._step(steps.copying("reshape", copy, (data.size,) if flat else data.shape[::-1]), x)

    @rule(target=live, x=live, copy=THREE_VALUED)
    def from_dlpack(self, x: str, copy: Options) -> Any:
        return self._step(steps.copying("from_dlpack", copy), x)

    @rule(target=live, x=live, leaves=st.booleans())
    def to_device(self, x: str, leaves: bool) -> Any:
        return self._step(steps.transfer(leaves), x)

    @rule(target=live, x=live, pick=PICKS)
    def view(self, x: str, pick: int) -> Any:
        return self._one_of(steps.views(self._data(x)), pick, x)

    @rule(target=live, x=live, pick=PICKS)
    def compute(self, x: str, pick: int) -> Any:
        return self._one_of(steps.functions(self._data(x)), pick, x)

    @rule(target=live, pick=PICKS)
    def repeat(self, pick: int) -> Any:
        """A step that is taken again, after what happened since, finds what the library remembers."""
        if not (made := [step for step in self._interpreter.taken if step.makes and step.operands]):
            return multiple()
        step = made[-1 - pick % len(made)]
        return self._step(step, *step.operands)

    @precondition(lambda self: self.pool.can_write)
    @rule(x=live, number=st.integers(61, 80), pick=PICKS)
    def assign(self, x: str, number: int, pick: int) -> None:
        self._one_of(steps.assignments(self._data(x), number), pick, x)

    @precondition(lambda self: self.pool.can_write)
    @rule(target=live, x=live)
    def assign_an_array(self, x: str) -> Any:
        source = self._new(self._data(x).dtype.name, self._data(x).shape, "plain")
        if isinstance(source, str):
            self._step(steps.ASSIGNMENT, x, source)
        return source

    @rule(x=live)
    def update(self, x: str) -> None:
        self._step(steps.update(self._data(x)), x)

    @precondition(lambda self: len(self.bundle("live")) > 1)
    @rule(x=consumes(live))
    def drop(self, x: str) -> None:
        self._step(steps.DROP, x)

    @invariant()
    def arrays_match_the_model(self) -> None:
        with self._search.trusted():
            failure = self._interpreter.compare()
        if failure and (failure.api, failure.clause) not in self._settled:
            self._search.fail(self._interpreter)

    def teardown(self) -> None:
        """Shared memory only shows in a write, so each array that is left gets one, the latest first."""
        for number, name in enumerate(reversed([*self._interpreter.model.live]), 81):
            if not self._interpreter.is_over:
                data = self._data(name)
                self._step(
                    next(steps.assignments(data, number)) if self.pool.can_write else steps.update(data), name
                )
                self.arrays_match_the_model()
