"""Calls that differentiate another, and their factors. Those are few: answers are dear, and are shared."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any, Final, Literal

from hypothesis import strategies as st

from ..api import Run
from ..errors import Inapplicable
from ..inputs.arrays import Array, Shape
from ..inputs.dtypes import HALF_PRECISION, is_complex
from ..inputs.gradients import ARGUMENTS, DEGENERATE, Arguments
from ..programs.calls import Call
from ..programs.differentiable import SCALAR, VECTOR, SampleCall, forms
from ..spaces.declaring import dtype_factor
from ..spaces.factors import Factor
from ..target.adapters.base import Autodiff

OperandDtypes = tuple[str, ...]
SampleName = tuple[str, int]  # the name of a form, and how many arrays it takes
Way = tuple[str, str]  # the name of one of the adapter's engines, and a mode of it
Values = Arguments | Literal["every binade"]  # which has shapes of its own
ChainLink = tuple[str, str]  # an operation, and the dtype of its target or other operand

EVERY_BINADE: Final = "every binade"
SHAPES = Factor({"0-d": SCALAR, "vector": VECTOR}, role="shape")
# The dtypes most often widened or narrowed by mistake.
_MIXED = [
    ("float32", "float64"), ("float64", "float32"), ("float16", "float32"), ("float32", "bfloat16"),
    ("float32", "complex64"), ("complex64", "float64"),
]  # fmt: skip
_LIKELIEST = [("float32",), ("bfloat16",), ("complex64",), ("float32", "float32"), *_MIXED[1::2], _MIXED[4]]
_ONLY_VJP = "in compiled mode, only the cotangents of single calls are judged"


@cache
def _ways(*found: Way) -> Factor:
    # As values, so that even a small budget tries each on every call.
    return Factor({" ".join(way): way for way in found}, role="values")


def _engines(run: Any) -> Sequence[Autodiff]:
    engines: Sequence[Autodiff] = run.target.adapter.autodiff
    if not engines:
        raise Inapplicable("the library has no automatic differentiation that this suite knows")
    return engines


def ways(*modes: str) -> Callable[[Any], Factor]:
    """These modes, by default all, in each of the library's engines."""

    def factor(run: Any) -> Factor:
        if not run.is_eager:
            raise Inapplicable(_ONLY_VJP)
        return _ways(
            *((e.name, mode) for e in _engines(run) for mode in e.modes if mode in (modes or e.modes))
        )

    return factor


def takes_shape(shape: Shape, mode: Way) -> bool:
    return mode[1] != "grad" or shape == SCALAR


def seeded_ways(*modes: str) -> Callable[[Any], Factor]:
    """The first of these modes, in each engine that takes our seeds in all of them."""

    def factor(run: Any) -> Factor:
        if not (run.is_eager or modes == ("vjp",)):
            raise Inapplicable(_ONLY_VJP)
        if not (engines := [e for e in _engines(run) if e.conjugates is not None]):
            raise Inapplicable("the adapter takes no seeds: it does not set Autodiff.conjugates")
        if not (engines := [e for e in engines if run.is_eager or e.compiled_vjp]):
            raise Inapplicable("the adapter does not set Autodiff.compiled_vjp")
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


def is_binary(run: Any) -> bool:
    return any(len(form.shapes) > 1 for form in forms_of(run).values())


def has_agreed_dtype(operands: SampleName, dtype: OperandDtypes) -> bool:
    """Libraries do not agree on half precision with a complex dtype, or with the other half precision."""
    halves = {*dtype, operands[0].removeprefix("dtype=")}.intersection(HALF_PRECISION)
    return not halves or (len(halves) == 1 and "complex" not in operands[0])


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
# Those for which a library may have another rule at a zero or a singular matrix.
_AT_ZEROS = ("array and int", "0-d", "include_initial", "ord=3", "2x2", "4x4", "stack", "n=3", "ord=2")
_IN_TWO_DTYPES = (*_PLAIN, "broadcast")
_MAIN = (*_PLAIN, "axis=0", "n=5")


def judged_operands(run: Any) -> Factor:
    """The forms whose derivatives' values are judged."""
    found = [each for each in operands(run).fitting({}).values() if each[0] not in _FOR_DTYPES]
    main = _MAIN if run.is_eager or run.api.name != "astype" else ("dtype=float64",)
    return _operands(*found, minor=frozenset(name for name, _ in found[1:] if name not in main))


@cache
def _judged_dtypes(floating: OperandDtypes, is_eager: bool) -> Factor:
    """One dtype for all arrays, or one for each of two."""
    pairs = [pair for pair in (_MIXED[0], *_MIXED[2:]) if set(pair) <= set(floating)]
    alone, both = (_listed(*product(floating), *more).fitting({}) for more in ((), pairs))
    main = {*floating[:1], "complex64", *HALF_PRECISION}
    # In compiled mode these cases alone judge dtypes, which is where mixed ones go wrong.
    minor = frozenset(both) - (main if is_eager else {*main, "float32 & float64"})
    return Factor(lambda operands: both if operands[1] > 1 else alone, role="dtype", minor=minor)


def judged_dtypes(run: Any) -> Factor:
    return _judged_dtypes(_accepted(run), run.is_eager)


@cache
def arguments(kind: str, in_half_precision: bool) -> Factor:
    """In half precision the oracle can afford every binade, in place of a few large and tiny numbers."""
    classes: Mapping[str, Values] = ARGUMENTS[kind]
    if in_half_precision and kind == "element-wise":
        classes = {name: classes[name] for name in ("moderate", "small", "zeros")} | {
            EVERY_BINADE: EVERY_BINADE
        }
    return Factor(classes, role="values")


_MODERATE = [classes["moderate"] for classes in ARGUMENTS.values()]


def is_worth_judging(operands: SampleName, dtype: OperandDtypes, values: Values) -> bool:
    """Each way to depart from the plainest call is met alone, which keeps the oracle's work small."""
    if len(dtype) > 1:
        return operands[0] in _IN_TWO_DTYPES and values in _MODERATE
    is_special = operands[0] in _AT_ZEROS and values in DEGENERATE
    return operands[0] in _AT_EVERY_SIZE or values in _MODERATE or is_special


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


def for_compiler(engine: Autodiff, call: Call, inputs: Sequence[Array], cotangent: Array) -> Call:
    """The cotangents of the inputs as one expression, so that they are taken inside the compiled function."""
    assert engine.compiled_vjp
    names = ", ".join(f"{{{2 + i}}}" for i in range(len(inputs)))
    form = f"{engine.compiled_vjp.__name__}(lambda {names}: {{0}}, {names}, cotangent={{1}})"
    return Call(call.api, call, cotangent, *inputs).written(form, engine.compiled_vjp)
