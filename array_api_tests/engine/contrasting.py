"""Finds a call that is nearly a failure's example and lacks its fault, which shows what that needs."""

from collections.abc import Collection, Iterator, Mapping
from difflib import SequenceMatcher

from ..errors import plain
from ..inputs.arrays import Array
from ..inputs.literals import preview
from ..programs.program import Program
from ..results.conditions import either, has_words, layout_words
from ..results.kinds import WRONG_RESULT, WRONG_VALUE, When
from ..results.wording import bare_call
from ..spaces.factors import Factor, Point, Space
from .failures import FEW_ELEMENTS
from .shrinking import Example, Shrinker
from .trials import Trials

_TRIES = 3
_LONGEST = 100  # characters

Passing = Mapping[str, Collection[str]]  # the classes of each factor


def contrast(trials: Trials, shrinker: Shrinker, example: Example, when: When, passing: Passing) -> str:
    """In words. Empty if the condition has words enough of its own, or no such call is found."""
    judge, points = trials.judge, list(_neighbours(trials.space, example.point, when, passing))
    is_needed = points and judge.executor.is_eager and not example.finding.keyword
    if not (is_needed and (failing := trials.quiet_case(example.point))):
        return ""
    own, near = judge.program_of(failing.call), []
    is_of_values = example.finding.fault.kind in (WRONG_VALUE, WRONG_RESULT)
    for factor, point in points:
        other = judge.program_of(case.call) if (case := trials.quiet_case(point)) else own
        # Another shape has other values too, so it tells nothing of a wrong number.
        if (words := _difference(own, other, example.is_shrunk)) and not (
            is_of_values and factor.role == "shape"
        ):
            near.append(((not factor.keyword, _distance(own, other)), point, words))
    near.sort(key=lambda each: each[0])
    return next((words for _, point, words in near[:_TRIES] if shrinker.spares(point, example.finding)), "")


def _neighbours(space: Space, point: Point, when: When, passing: Passing) -> Iterator[tuple[Factor, Point]]:
    """With one factor that has no words in a class that passes."""
    for name, factor in space.factors.items():
        parts = [each for each in (name, *_bounds_of(name)) if each in when]
        if not all(has_words(each, when[each], bool(factor.keyword)) for each in parts):
            classes = (each for each in space.classes[name] if each in passing.get(name, ()))
            varied = (space.varied(point, {name: each}) for each in classes if each not in factor.costly)
            yield from ((factor, each) for each in varied if each)


def _bounds_of(name: str) -> list[str]:
    """What may stand for a factor of shapes in a condition."""
    return [name.removesuffix("shape") + each for each in ("size", "rank")] if name.endswith("shape") else []


def _distance(one: Program, other: Program) -> tuple[bool, float, int]:
    """An empty array has no element to be wrong, so it shows least."""
    own, sizes = ([x.data.size for x in program.inputs.values()] for program in (one, other))
    return 0 in sizes, -SequenceMatcher(None, one.line, other.line).ratio(), abs(sum(sizes) - sum(own))


def _difference(one: Program, other: Program, compares_inputs: bool) -> str:
    """Empty if it is not short, or lies in inputs that are not those of the example that is shown."""
    changes = [f"`{bare_call(plain(other.line))}`"] if one.line != other.line else []
    if not changes and compares_inputs and one.inputs.keys() == other.inputs.keys():
        changes = list(_changed_inputs(one, other))
    words = either(changes, "and")
    return words if len(words) <= _LONGEST else ""


def _changed_inputs(one: Program, other: Program) -> Iterator[str]:
    for name, x in other.inputs.items():
        before = one.inputs[name]
        if x.data.shape != before.data.shape:
            yield f"{name} of shape {x.data.shape}"
        elif isinstance(x, Array) and isinstance(before, Array) and x.layout != before.layout:
            if words := layout_words(str(x.layout)):
                yield f"an {name} that {words}"
        elif x.data.size <= FEW_ELEMENTS and preview(x.data) != preview(before.data):
            yield f"{name} = {preview(x.data)}"
