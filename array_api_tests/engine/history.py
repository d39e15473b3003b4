"""A call with the earlier ones that used the same arrays, for a fault that fresh inputs do not show."""

from collections.abc import Iterator

from ..cases.arrays import Array
from ..cases.calls import Program
from ..target.outcome import Outcome
from ..target.spares import identity


def sequels(outcome: Outcome) -> Iterator[Program]:
    """The call, after each of the last few that were given one of its inputs."""
    for name, array in outcome.program.inputs.items():
        if isinstance(array, Array):
            users = outcome.target.spares.users(array, outcome.place_of(array), outcome.inputs[name])
            yield from (_after(earlier, outcome.program) for earlier in reversed(users))


def _after(earlier: Program, program: Program) -> Program:
    own = {identity(array): name for name, array in program.inputs.items() if isinstance(array, Array)}
    names = {
        name: own.get(isinstance(array, Array) and identity(array), f"other_{name}")
        for name, array in earlier.inputs.items()
    }
    first = earlier.renamed(names)
    source, inputs = f"{first.source}\n{program.source}", program.inputs | first.inputs | program.inputs
    return Program.of_source(program.api, source, inputs, first, program)
