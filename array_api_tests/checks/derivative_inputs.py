"""Calls that differentiate another, and their factors. Those are few: answers are dear, and are shared."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import Any

from hypothesis import strategies as st

from ..api import Run
from ..errors import Inapplicable
from ..inputs.arrays import Array, Shape
from ..inputs.dtypes import is_complex
from ..inputs.gradients import ARGUMENTS, Arguments
from ..programs.calls import Call
from ..programs.differentiable import SCALAR, VECTOR, SampleCall, forms
from ..spaces.declaring import dtype_factor
from ..spaces.factors import Factor
from ..target.adapters.base import Autodiff

OperandDtypes = tuple[str, ...]
SampleName = tuple[str, int]  # the name of a form, and how many arrays it takes
Way = tuple[str, str]  # the name of one of the adapter's engines, and a mode of it
ChainLink = tuple[str, str]  # an operation, and the dtype of its target or other operand

SHAPES = Factor({"0-d": SCALAR, "vector": VECTOR}, role="shape")
# The dtypes most often widened or narrowed by mistake.
_MIXED = [
    ("float32", "float64"), ("float64", "float32"), ("float16", "float32"), ("float32", "bfloat16"),
    ("float32", "complex64"), ("complex64", "float64"),
]  # fmt: skip
_LIKELIEST = [("float32",), ("bfloat16",), ("complex64",), ("float32", "float32"), *_MIXED[1::2], _MIXED[4]]


@cache
def _ways(*found: Way) -> Factor:
    # As values, so that even a small budget tries each on every call.
    return Factor({" ".join(way): way for way in found}, role="values")


def ways(*modes: str) -> Callable[[Any], Factor]:
    """These modes, by default all, in each of the library's engines."""

    def factor(run: Any) -> Factor:
        if not (engines := run.target.adapter.autodiff):
            raise Inapplicable("the library has no automatic differentiation that this suite knows")
        return _ways(*((e.name, mode) for e in engines for mode in e.modes if mode in (modes or e.modes)))

    return factor


def takes_shape(shape: Shape, mode: Way) -> bool:
    return mode[1] != "grad" or shape == SCALAR


def seeded_ways(*modes: str) -> Callable[[Any], Factor]:
    """The first of these modes, in each engine that takes our seeds in all of them."""

    def factor(run: Any) -> Factor:
        ways()(run)
        if not (engines := [e for e in run.target.adapter.autodiff if e.conjugates is not None]):
            raise Inapplicable("the adapter takes no seeds: it does not set Autodiff.conjugates")
        return _ways(*((e.name, modes[0]) for e in engines if set(modes) <= set(e.modes)))

    return factor


def _accepted(run: Any) -> OperandDtypes:
    floating = run.dtypes("floating")
    return tuple(dtype for dtype in run.dtypes() if dtype in floating)


def _floating(run: Any) -> OperandDtypes:
    accepted = _accepted(run)
    return (*accepted, *(run.target.half_precision_dtypes if "float32" in accepted else ()))


def real(run: Any) -> Factor:
    return dtype_factor(*(dtype for dtype in _floating(run) if not is_complex(dtype)))


@cache
def _listed(*choices: OperandDtypes) -> Factor:
    return Factor({" & ".join(each): each for each in choices}, role="dtype")


def casts(run: Any) -> Factor:
    return _listed(
        *((a, b) for a, b in product(_floating(run), repeat=2) if is_complex(b) or not is_complex(a))
    )


def mixed(run: Any) -> Factor:
    """Two different dtypes, or one that meets a Python scalar."""
    floating = _floating(run)
    return _listed(*(pair for pair in _MIXED if set(pair) <= set(floating)), *product(floating))


def forms_of(run: Any) -> dict[str, SampleCall]:
    return forms(run.api, _accepted(run), run.default_dtype("indexing"))


@cache
def _operands(*counted: SampleName, minor: frozenset[str] = frozenset()) -> Factor:
    return Factor({each[0]: each for each in counted}, minor=minor)


def operands(run: Any) -> Factor:
    """The name of each of the API's forms, and how many arrays it takes. Only so can APIs share a plan."""
    return _operands(*((name, len(form.shapes)) for name, form in forms_of(run).items()))


def is_castable(operands: SampleName, dtype: OperandDtypes) -> bool:
    return not (operands[0].startswith("dtype=float") and is_complex(dtype[0]))


@cache
def _operand_dtypes(floating: OperandDtypes) -> Factor:
    by_count = {count: _listed(*product(floating, repeat=count)).fitting({}) for count in (1, 2)}
    minor = frozenset(name for found in by_count.values() for name in found if found[name] not in _LIKELIEST)
    return Factor(lambda operands: by_count[operands[1]], role="dtype", minor=minor)


def operand_dtypes(run: Any) -> Factor:
    return _operand_dtypes(_floating(run))


# The forms that differ from another only in what the dtype of a derivative could depend on.
_FOR_DTYPES = ("0-d and array", "0-d and float", "0-d and int", "float and 0-d")
_PLAIN = ("arrays", "result 0", "result 1", "result 2")
_AT_EVERY_SIZE = (*_PLAIN, "array and float", "float and array", "axis=0")
_IN_TWO_DTYPES = (*_PLAIN, "broadcast")
_MAIN = (*_PLAIN, "axis=0", "n=5")


def judged_operands(run: Any) -> Factor:
    """The forms whose derivatives' values are judged."""
    found = [each for each in operands(run).fitting({}).values() if each[0] not in _FOR_DTYPES]
    return _operands(*found, minor=frozenset(name for name, _ in found[1:] if name not in _MAIN))


@cache
def _judged_dtypes(*floating: str) -> Factor:
    """One dtype for all arrays, or one for each of two."""
    pairs = [pair for pair in (_MIXED[0], *_MIXED[4:]) if set(pair) <= set(floating)]
    alone, both = (_listed(*product(floating), *more).fitting({}) for more in ((), pairs))
    minor = frozenset(both) - {*floating[:1], "complex64"}
    return Factor(lambda operands: both if operands[1] > 1 else alone, role="dtype", minor=minor)


def judged_dtypes(run: Any) -> Factor:
    return _judged_dtypes(*_accepted(run))


@cache
def arguments(kind: str) -> Factor:
    return Factor(ARGUMENTS[kind], role="values")


_MODERATE = [classes["moderate"] for classes in ARGUMENTS.values()]


def is_worth_judging(operands: SampleName, dtype: OperandDtypes, values: Arguments) -> bool:
    """Each way to depart from the plainest call is met alone, which keeps the oracle's work small."""
    if len(dtype) > 1:
        return operands[0] in _IN_TWO_DTYPES and values in _MODERATE
    return operands[0] in _AT_EVERY_SIZE or values in _MODERATE


@cache
def _chains(floating: OperandDtypes) -> Factor:
    if not (reals := [dtype for dtype in floating if not is_complex(dtype)]):
        return Factor({})
    first, last = reals[0], reals[-1]
    classes = {
        "cast and multiply": [("astype", last), ("multiply", first), ("astype", first)],
        "add and scale": [("add", last), ("scale", first), ("astype", first)],
    }
    step = st.tuples(
        st.sampled_from(["astype", "multiply", "add", "divide", "scale"]), st.sampled_from(reals)
    )
    drawn = st.tuples(st.lists(step, min_size=1, max_size=3), st.sampled_from(floating))
    return Factor(classes, drawn.map(lambda each: [*each[0], ("astype", each[1])]))


def chains(run: Any) -> Factor:
    """Casts and arithmetic, ending in a cast."""
    return _chains(_floating(run))


def engine_named(run: Run, name: str) -> Autodiff:
    return next(each for each in run.target.adapter.autodiff if each.name == name)


def differentiated(
    run: Run, call: Call, name: str, mode: str, *, compute: bool = False, suffix: str = ""
) -> Call:
    """`call` as a function `f` of its floating arrays. Leaves `inputs`, the output `y` and derivatives."""
    engine = engine_named(run, name)
    way = engine.jacobian if mode == "jacobian" else engine.modes[mode]
    assert way is not None
    lines = [f"f = lambda {{floating}}: {call.form or '{call}'}{suffix}", "inputs = [{floating}]"]
    if engine.abstractly and not compute:
        both = f"lambda *xs: (f(*xs), {way.__name__}(f, *xs))"
        lines += [f"y, derivatives = {engine.abstractly.__name__}({both}, *inputs)", "derivatives"]
        return call.written("\n".join(lines), way, engine.abstractly)
    return call.written("\n".join([*lines, "y = f(*inputs)", f"{way.__name__}(f, *inputs)"]), way)


def seeded(
    engine: Autodiff,
    call: Call,
    inputs: Sequence[Array],
    cotangent: Array | None = None,
    tangents: Sequence[Array] = (),
) -> Call:
    """As `differentiated`, with these seeds. Gives the cotangents of the inputs, and then the tangent."""
    names = ", ".join(f"{{{3 + i}}}" for i in range(len(inputs)))
    lines, ways = [f"f = lambda {names}: {{0}}", f"inputs = [{names}]"], {}
    if cotangent:
        lines.append("cotangent = {1}")
        ways[engine.modes["vjp"]] = "cotangent"
    if tangents:
        lines.append("tangents = {2}")
        ways[engine.modes["jvp"]] = "tangents"
    taken = [f"{way.__name__}(f, *inputs, {seed}={seed})" for way, seed in ways.items()]
    lines += ["y = f(*inputs)", " + ".join(taken)]
    return Call(call.api, call, cotangent, list(tangents), *inputs).written("\n".join(lines), *ways)
