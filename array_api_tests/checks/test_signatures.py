"""Every name exists and takes the arguments that the standard gives it."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..api import Array, Call, Case, DType, Holds, Obeys, Run, check
from ..errors import LIBRARY_ERRORS
from ..spec.model import parse_signature

_MATRIX = np.array([[2, 1, 0], [1, 2, 1], [0, 1, 2]])
_SAMPLE_DTYPES = ("float32", "int32", "bool", "complex64")


def _parameters(run: Run) -> list[inspect.Parameter]:
    return list(parse_signature(run.api.facts.get("required_signature", run.api.signature)).values())


def _named(run: Run) -> Call:
    """The API itself, not called."""
    x = Array(_MATRIX.astype((run.dtypes("float32") or run.dtypes("all"))[-1]))
    return Call(run.api.name, *([x] if run.api.on_array else [])).written("{api}")


@check(clauses=["present"], implicit=False)
def test_name_exists(run: Run) -> None:
    if run.api.kind == "dtype" and run.is_skipped(run.api.name):
        run.skip("this dtype is skipped on request")
    elif run.api.kind == "attribute":  # its value is for other checks to judge
        form = f"hasattr(type({{0}}), {run.api.name!r}) or hasattr({{0}}, {run.api.name!r})"
        run.verify(
            Case(_named(run).written(form), {"present": Holds("out", due="True: arrays lack the attribute")})
        )
    else:
        condition = "callable(out)" if run.api.kind in ("function", "method") else "True"
        run.verify(Case(_named(run), {"present": Holds(condition)}))


def accepts_standard_calls(function: Any, standard: Any) -> str | None:
    """`standard` lists (name, kind, default); a required parameter has the default `...`."""
    import inspect

    signature = inspect.signature(function)
    least = [name for name, kind, default in standard if "POSITIONAL" in kind and default is ...]
    most = [name for name, kind, _ in standard if "POSITIONAL" in kind]
    unnamed = [name for name, kind, _ in standard if kind in ("POSITIONAL_ONLY", "VAR_POSITIONAL")]
    named = {name: name for name, kind, _ in standard if "KEYWORD" in kind}
    keywords = {name: name for name, kind, _ in standard if kind == "KEYWORD_ONLY"}
    needed = {name: name for name, kind, default in standard if kind == "KEYWORD_ONLY" and default is ...}
    more = ["..."] * 2 * any(kind == "VAR_POSITIONAL" for _, kind, _ in standard)
    for args, kwargs in ((least, needed), (most + more, keywords), (unnamed, named)):
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            return f"{signature} refuses a call that the standard allows: {error}"
    kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    by_position = [p for p in signature.parameters.values() if p.kind in kinds]
    for position, (name, kind, default) in enumerate(standard):
        theirs = signature.parameters.get(name)
        if kind == "POSITIONAL_ONLY":
            theirs = by_position[position] if position < len(by_position) else None
        elif (
            kind == "POSITIONAL_OR_KEYWORD" and theirs in by_position[:position] + by_position[position + 1 :]
        ):
            return f"{name} is argument {by_position.index(theirs) + 1} of {signature}, not {position + 1}"
        # None and sentinels may stand for anything, so only two plain values can be seen to disagree.
        plain = {bool, int, float, str}
        if theirs and {type(default), type(theirs.default)} <= plain and theirs.default != default:
            return f"{name} defaults to {theirs.default!r}, not {default!r}"
    return None


def takes_keyword(function: Any, name: str) -> str | None:
    import inspect

    signature = inspect.signature(function)
    try:
        signature.bind_partial(**{name: None})
    except TypeError as error:
        return f"{signature} refuses a call that the standard allows: {error}"
    return None


@check(clauses=["signature"], implicit=False)
def test_signature(run: Run) -> None:
    try:
        theirs = inspect.signature(run.peek(_named(run)).value()).parameters
    except LIBRARY_ERRORS:
        _verify_by_calling(run)
        return
    standard = [(p.name, p.kind.name, ... if p.default is p.empty else p.default) for p in _parameters(run)]
    swallows = any(p.kind is p.VAR_KEYWORD for p in theirs.values())
    # Each missing keyword is a failure of its own, so that one hides neither another nor a wrong default.
    missing = [
        name for name, kind, _ in standard if kind == "KEYWORD_ONLY" and not (swallows or name in theirs)
    ]
    for name in missing:
        run.verify(Case(_named(run), {"signature": Obeys(takes_keyword, raw=True, name=name)}), name)
    rule = Obeys(
        accepts_standard_calls, raw=True, standard=[each for each in standard if each[0] not in missing]
    )
    if run.verify(Case(_named(run), {"signature": rule})) and swallows:
        _verify_by_calling(run, known=set(theirs))


def _verify_by_calling(run: Run, known: frozenset[str] | set[str] = frozenset()) -> None:
    """Find a plain call that works, then name each argument, which must not be refused."""
    parameters = _parameters(run)
    named = [p for p in parameters if "KEYWORD" in p.kind.name and p.name not in known]
    if known and not named:
        return
    plainest = next(
        (call for call in plainest_calls(run, _SAMPLE_DTYPES) if run.peek(call).error is None), None
    )
    if plainest is None:
        run.skip("it has no signature to read, and no sample call works")
        return
    run.verify(Case(plainest, {"signature": Holds("True")}))
    required = [p.name for p in parameters if p.default is p.empty]
    for parameter in named:
        args, value = plainest.args, parameter.default
        if parameter.name in required:
            first = required.index(parameter.name) + run.api.on_array
            by_name = dict(zip(required[::-1], args[first:][::-1], strict=False))
            call = Call(run.api.name, *args[:first], **by_name)
        else:
            call = Call(run.api.name, *args, **{parameter.name: value})
        # A function that swallows keywords may refuse one later, with any error.
        if isinstance(run.peek(call).error, Exception if known else TypeError):
            run.verify(Case(call, {"signature": Holds("True")}), parameter.name)


def plainest_calls(run: Run, dtypes: Sequence[str]) -> Iterator[Call]:
    required = [p.name for p in _parameters(run) if p.default is p.empty]
    # The other checks of an element-wise API start from vectors, so no library has to compile for this one.
    inputs = (_MATRIX, _MATRIX[0], 1, _MATRIX[:1])["operands" in run.api.facts :]
    for dtype in [d for d in dtypes if d in run.dtypes("all")]:
        for x in (Array(np.array(values, dtype)) for values in inputs):
            samples = {
                "arrays": x if run.api.signature.startswith("(*") else [x, x],
                "condition": Array(x.data > 0) if run.dtypes("bool") else x,
                "indices": Array(np.zeros(x.data.shape[:1], "int64" if run.dtypes("int64") else "int32")),
                "device": run.device.argument,
                "key": ...,
                "kind": "bool",
                "axes": tuple(range(x.data.ndim)),
                **dict.fromkeys(["shape", "shapes", "repetitions"], x.shape),
                **dict.fromkeys(["dtype", "type", "from_", "to", "arrays_and_dtypes"], DType(dtype)),
                **dict.fromkeys(["axis", "source", "destination", "start"], 0),
                **dict.fromkeys(["k", "n", "n_rows", "num", "stop", "fill_value", "repeats", "shift"], 2),
            }
            own = [x] if run.api.on_array else []
            yield Call(run.api.name, *own, *(samples.get(name, x) for name in required))
