"""Takes the steps of a drawn sequence in the library, and holds the live arrays to the model after each."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..errors import Blocked, Inapplicable
from ..expectations.aliasing import Shares
from ..expectations.basic import AllOf, Expectation, HasDtype, Holds, Obeys
from ..expectations.comparisons import Equals
from ..inputs.arrays import Array, Data, dtype_name
from ..inputs.data import positions
from ..oracle.sharing import Model
from ..programs.operations import Operation
from ..programs.origins import bound
from ..programs.program import Program, Statement, Step
from ..spec import Spec
from ..spec.model import AFTER, APART, LASTS, UNALTERED
from ..target.attempts import attempting
from ..target.library import Device, Target
from ..target.outcome import Outcome, Unreadable
from ..target.transfer import same_data

_GREATEST = 120  # every dtype holds it
_FOR_ONE_SHAPE = ("reshape", "broadcast_to", "permute_dims")  # their source spells it out


def is_either(got: Any, old: Any, new: Any) -> str | None:
    if got.shape == old.shape and any((got == each).all() for each in (old, *new)):
        return None
    views = " or ".join(str(each.tolist()) for each in new)
    return f"an array is {got.tolist()}, but a copy would be {old.tolist()} and a view {views}"


class StepFailure(NamedTuple):
    api: str
    clause: str
    dtype: str
    expectation: Expectation


@lru_cache(maxsize=1)
def _survivors(target: Target) -> set[str]:
    return set()


class Interpreter:
    """For one sequence. A step that the library cannot take even on new arrays is left out."""

    def __init__(
        self,
        target: Target,
        device: Device,
        spec: Spec,
        before_step: Callable[[Program, bool], None],
        trial_dtype: str,
    ) -> None:
        """`before_step` is told whether the step will be taken.

        With a `trial_dtype`, each step is first taken on a new array of that.
        """
        self._trial_dtype = trial_dtype
        self._target, self._device, self._spec, self._before_step = target, device, spec, before_step
        others = [other for other in target.others(device) if other.holds_data]
        self._elsewhere = others[0].argument.source if others else None
        self.taken: list[Operation] = []
        self.model, self.is_over = Model(), False
        self.failure: StepFailure | None = None  # of the last step
        self._outcome = Outcome(target, Program.of("", [], {}), device)
        self._reached: dict[str, list[Data]] | None = None  # by the last step, until they are compared

    def program(self, steps: list[Operation], reads: bool = False) -> Program:
        """With `reads`, every live array is read after each step but the last, as the interpreter does."""
        statements, live, reader = list[Step](), list[str](), self._target.transfer.readers[0]
        for step in steps:
            if not step.new:
                statements.append(self._statement(step))
            live = [
                name for name in (*live, step.makes) if name and not (step.drops and name in step.operands)
            ]
            if reads and step is not steps[-1]:
                statements.append(Statement(", ".join(f"{reader.__name__}({{}})" for _ in live), tuple(live)))
        inputs = {step.makes: step.new for step in steps if step.new}
        helpers = [reader] if reads else []
        return Program.of(steps[-1].api, [*statements, bound("out", live[-1])], inputs, helpers=helpers)

    def _statement(self, step: Operation) -> Statement:
        return step.statement(self._elsewhere or "")

    def take(self, step: Operation) -> bool:
        """Whether it was taken, and held."""
        self.compare()
        if self.is_over or not self._applies(step, self.model):
            return False
        allowed = _as_allowed(step, self.model)
        try:
            self._announce([*self.taken, step])
            self.failure = self._take(allowed, self.model, self._outcome)
        except (Blocked, Inapplicable, _Diverged):
            self.is_over = True
            return False
        except _Refused:
            return False
        self.taken.append(step)
        self.is_over = self.failure is not None
        self._reached = None if self.is_over else self.model.take(allowed)
        return not self.is_over

    def compare(self) -> StepFailure | None:
        """Read every live array. Gives the failure that the sequence has ended in, if it has."""
        reached, self._reached = self._reached, None
        for name, each in self.model.live.items() if reached is not None else ():
            assert reached is not None
            views = reached.get(name, [])
            if shown := [data for data in views if _holds(Equals(data, name), self._outcome)]:
                each.data = shown[0]
            elif not _holds(Equals(each.data, name), self._outcome):
                right = Obeys(is_either, name, old=each.data, new=np.array(views)) if views else None
                blamed = _blamed(self.taken[-1], name, self.model)
                self.failure = StepFailure(*blamed, dtype_name(each.data), right or Equals(each.data, name))
                self.is_over = True
                break
        return self.failure

    def _announce(self, steps: list[Operation]) -> None:
        try:
            self._try_alone(steps[-1])
            self._before_step(self.program(steps), True)
        except (Blocked, Inapplicable):  # the step is known to crash
            raise _Refused from None

    def _try_alone(self, step: Operation) -> None:
        """Raises `Blocked` if it dies on a new array too, so that not every job has to find that out."""
        fits_any = self._trial_dtype and "xp." in step.source and step.api not in _FOR_ONE_SHAPE
        if not fits_any or step.source in _survivors(self._target):
            return
        sample = Array(positions(self._trial_dtype, (2, 3)))
        program = Program.of(step.api, [self._statement(step)], dict.fromkeys(step.operands, sample))
        try:
            self._before_step(program, False)
        except (Blocked, Inapplicable):  # in this dtype it is known to crash, which says nothing of others
            return
        with attempting(step.source), suppress(Blocked, Inapplicable, Unreadable):
            Outcome(self._target, program, self._device).host(step.makes)
        _survivors(self._target).add(step.source)

    def _applies(self, step: Operation, model: Model) -> bool:
        api = self._spec.apis.get(step.api)
        if any(name not in model.live for name in step.operands) or (step.drops and len(model.live) < 2):
            return False
        if step.api and (api is None or ("copy=" in step.source and "copy" not in api.parameters)):
            return False
        if "elsewhere" in step.source and not self._elsewhere:
            return False
        if step.writes:
            target, source = model.live[step.operands[0]], model.live[step.operands[-1]]
            if target.may_repeat() or (step.apart and target.may_share(source)):
                return False
        return step.drops or bool(abs(model.values(step)).max() <= _GREATEST)

    def _take(self, step: Operation, model: Model, outcome: Outcome) -> StepFailure | None:
        if step.new:
            outcome.bind(step.makes, self._target.put(step.new, self._device).value)
        else:
            outcome.proceed(self._statement(step).source())
        if step.api and (failed := self._failure(step, model, outcome)):
            if outcome.error is not None and (
                step.may_refuse or (step.writes and self._may_be_a_view(step, model))
            ):
                raise _Refused
            self._require_sound(step, model)
            maker = model.makers[step.operands[0]]
            if outcome.error is not None and step.writes and maker.apart:  # it was promised memory of its own
                return StepFailure(maker.api, maker.apart, dtype_name(model.values(step)), failed[1])
            return StepFailure(step.api, failed[0], dtype_name(model.values(step)), failed[1])
        if step.makes and not self._target.is_on(outcome.value(step.makes), self._device):
            raise _Refused  # that fails other clauses, and would mislead here
        return None

    def _failure(self, step: Operation, model: Model, outcome: Outcome) -> tuple[str, Expectation] | None:
        """The clause that the step's own result breaks, and what that expects."""
        name, want = step.makes or step.operands[0], model.values(step)
        right = AllOf(Equals(want, name), HasDtype(dtype_name(want), name))
        if outcome.error is not None or not _holds(right, outcome):
            return AFTER, right
        same = Holds(f"{name} is {step.operands[0]}", name)
        if step.together == "no-op-identity" and not _holds(same, outcome):
            return step.together, same
        if step.together == "no-copy" and not self._start_together(outcome, name, step.operands[0]):
            if _holds(shares := Shares(step.operands[0], name), outcome):
                raise _Diverged
            return step.together, shares
        return None

    def _start_together(self, outcome: Outcome, one: str, other: str) -> bool:
        found = self._target.ask(
            "address(a), address(b)",
            address=self._target.address,
            a=outcome.value(one),
            b=outcome.value(other),
        )
        return not found or not (found[0][0] and found[1][0]) or bool(found[0][0] == found[1][0])

    def _require_sound(self, step: Operation, model: Model) -> None:
        """A step that fails on new arrays too has nothing to do with their past, and has its own checks."""
        inputs = {name: Array(model.live[name].data) for name in step.operands}
        alone = Outcome(self._target, Program.of(step.api, [self._statement(step)], inputs), self._device)
        if self._failure(step, model, alone):
            raise _Refused if alone.error is not None and not step.writes else _Diverged

    @staticmethod
    def _may_be_a_view(step: Operation, model: Model) -> bool:
        maker = model.makers[step.operands[0]]
        return not maker.apart and not (maker.new and maker.new.layout == "plain")


class _Refused(Exception):
    """The step is left out."""


class _Diverged(Exception):
    """The arrays may no longer be what the model says, so the sequence ends."""


def _as_allowed(step: Operation, model: Model) -> Operation:
    """A computed result that has its operand's values may be a view of that."""
    if step.apart == APART and same_data(model.values(step), model.live[step.operands[0]].data):
        return replace(step, apart="", values=lambda x: x)
    return step


def _holds(expectation: Expectation, outcome: Outcome) -> bool:
    return not expectation.judged(outcome)


def _blamed(step: Operation, name: str, model: Model) -> tuple[str, str]:
    """The API and the clause that answer for an array that a step should not have changed so."""
    way = model.between(step.operands[0], name) if step.writes else None
    if promises := [each for each in way or () if each.apart]:
        broken = min(promises, key=lambda each: each.apart == APART)
        return broken.api, broken.apart
    if way is not None:
        return step.api, AFTER
    if step.api and name in step.operands:
        return step.api, UNALTERED
    return model.makers[name].api or "asarray", LASTS
