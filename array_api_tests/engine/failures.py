"""Failures and results as a report has them. The message of a failure is made last, from its fields."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from ..errors import plain
from ..inputs.arrays import Array, dtype_name
from ..inputs.literals import preview
from ..programs.calls import Input
from ..results.conditions import Condition
from ..results.kinds import ERRATIC, When
from ..results.model import Failure, InputSummary, Result
from ..spec.model import Api, Clause
from ..target.outcome import Outcome

_MOST_INPUTS_SHOWN = 6
FEW_ELEMENTS = 4  # so many fit in a title


def blank_result(api: Api, clause: Clause, outcome: str, reason: str = "") -> Result:
    where = api.name, api.chapter, clause.topic
    return Result(clause.id, *where, clause.level, clause.says, clause.link, outcome, reason=reason)


def failure_of(
    made: Outcome | str,
    dtypes: Sequence[str],
    kind: str,
    when: When,
    got: str,
    repro: str,
    contrast: str = "",
) -> Failure:
    """`made` is the call's outcome or, if the call could not be singled out, what is known of its source."""
    call = plain(made if isinstance(made, str) else made.program.line)
    conditions = {name: list(classes) for name, classes in when.items()}
    failure = Failure(list(dtypes), "", repro, kind=kind, when=conditions, call=call, got=got)
    failure.contrast, described = contrast, []
    if isinstance(made, Outcome):
        inputs = made.program.inputs
        described = [_described(made, name) for name in list(inputs)[:_MOST_INPUTS_SHOWN]]
        failure.keywords = _keywords(made.program.source)
        failure.inputs = [InputSummary(_dtype_of(x), list(x.data.shape)) for x in inputs.values()]
        if sum(x.data.size for x in inputs.values()) <= FEW_ELEMENTS:
            failure.values = {name: preview(x.data) for name, x in inputs.items() if x.data.size}
    words = "not on every try" if kind in ERRATIC else Condition.of(failure).words
    lines = [
        f"kind:     {kind}",
        f"when:     {words or 'no condition was found'}",
        f"called:   {call}",
        *(f"          {line}" for line in described),
        f"got:      {got}",
    ]
    return replace(failure, message="\n".join(lines))


def _dtype_of(x: Input) -> str:
    return x.dtype if isinstance(x, Array) else dtype_name(x.data)


def _described(outcome: Outcome, name: str) -> str:
    x = outcome.program.inputs[name]
    notes = [_dtype_of(x) if isinstance(x, Array) else f"{_dtype_of(x)} NumPy array", f"shape {x.data.shape}"]
    if isinstance(x, Array):
        if (layout := outcome.inputs[name].layout) != "plain":
            notes.append(str(layout))
        if outcome.device_of(x).source:
            notes.append(f"on {outcome.device_of(x).label}")
    return f"{name} = {preview(x.data)}  ({', '.join(notes)})"


def _keywords(source: str) -> dict[str, str]:
    """Of all the calls in it, in the order in which they are written."""
    found = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.keyword) and node.arg]
    found.sort(key=lambda node: (node.lineno, node.col_offset))
    return {str(node.arg): plain(ast.unparse(node.value), 40) for node in found}
