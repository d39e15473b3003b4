"""The factors of an element-wise call: the forms, layouts and values of its operands."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ..inputs import binades, operands
from ..inputs import dtypes as dt
from ..inputs.arrangements import DISTINCT, ONE_VALUE, SAME, Form
from ..inputs.arrays import Data, Shape
from ..inputs.data import landmarks
from ..inputs.layouts import LAYOUTS, AnyLayout, repeats, view_of
from ..inputs.views import View
from .declaring import Declared, dtype_factor, partner_dtypes
from .elements import ELEMENTS, fitted
from .factors import Classes, Factor, Sweep, Swept, choice
from .keywords import SCALARS, as_scalar, scalar_classes
from .layouts import layout_factor, only_layouts
from .shapes import ELEMENT_SHAPES, SHAPES, SMALL_SHAPES
from .values import Pattern, palettes

_FORMS = {
    "distinct arrays": DISTINCT,
    "same object": SAME,
    **{f"{part} second": Form(others=part) for part in (*ONE_VALUE, "row", "column")},
    **{f"{part} first": Form(first=part) for part in (*ONE_VALUE, "row")},
    "column and row": Form("column", "row"),
}
ARRAY_FORMS = (
    "distinct arrays", "same object", "0-d second", "0-d first", "one element second", "one element first",
    "row second", "row first", "column second", "column and row",
)  # fmt: skip
SCALAR_FORMS = ("scalar second", "scalar first")
# The arrays that a library may treat as it does a scalar.
SINGLE_FORMS = ("0-d second", "0-d first", "one element second", "constant second")
_MINOR_FORMS = frozenset(_FORMS) - {
    *SCALAR_FORMS,
    "distinct arrays",
    "same object",
    "column and row",
    "row second",
}


@cache
def form_factor(*names: str) -> Factor:
    return Factor({name: _FORMS[name] for name in names}, role="shape", minor=_MINOR_FORMS)


def forms_of(run: Any, names: Sequence[str]) -> list[str]:
    """Those of these forms that an API takes. Operators share the loops of functions, so they get fewer."""
    facts, kind = run.api.facts, run.api.facts.get("form")

    def fits(name: str, form: Form) -> bool:
        if facts["operands"] == 1 or form == DISTINCT:
            return form == DISTINCT
        if form.has_scalar:  # an operator is a method of its array
            on_its_side = not run.api.on_array or (form.first == "scalar") == (kind == "reflected")
            return bool(on_its_side and run.has("scalars"))
        if kind == "in-place":
            return name in ("same object", "0-d second", "row second")
        if kind == "reflected":
            return name in ("0-d first", "0-d second", "row second")
        return not run.api.on_array or name in (
            "same object",
            "0-d second",
            "0-d first",
            "column second",
            "column and row",
        )

    return [name for name in names if fits(name, _FORMS[name])]


def layouts(operand: int = 0, *, few: bool = False) -> Declared:
    """An operand's layouts. The plan has fewer for an operator. With `few`, all are writable."""

    def factor(run: Any) -> Factor:
        if operand >= run.api.facts["operands"]:
            return only_layouts(run, ["plain"])
        if run.api.facts.get("form") == "reflected":  # its own array is the second operand
            return only_layouts(run, ["plain", "strided"] if operand else ["plain"])
        rare = set(LAYOUTS) - {"plain", "strided", "transposed", "conjugated"}
        planned = set(run.layouts) - rare if few or run.api.on_array else None
        return layout_factor(run, planned, writable=few or (run.api.mutates and not operand))

    return factor


def _fits(layout: AnyLayout, shape: Shape) -> bool:
    return view_of(layout).fits(shape)


def _suits(layout: AnyLayout, dtype: str) -> bool:
    return dt.kind(dtype) in view_of(layout).kinds


def _suits_one_value(layout: AnyLayout) -> bool:
    return layout == "plain" or isinstance(layout, View)


def has_room(shape: Shape, form: Form) -> bool:
    """A rule: the shape has the axes that set the form apart."""
    parts = {form.first, form.others}
    return len(shape) >= (2 if parts & {"row", "column"} else form.broadcasts and not form.has_scalar)


# Each pattern gives the few values that an operand is made of.
def _pool(values: Callable[[str, int], Data]) -> Pattern:
    return Pattern(lambda dtype, size, operand: values(dtype, operand))


EVERYDAY = _pool(operands.everyday)
# These are told from it by identity. Sharing its fill, they share its table.
WHOLE_RANGE, CONSTANT, EVERY_BINADE = replace(EVERYDAY), replace(EVERYDAY), replace(EVERYDAY)
OPERAND_VALUES = Factor(
    {
        "whole range": WHOLE_RANGE,  # whole rows of operands, which cannot be broadcast
        "everyday": EVERYDAY,
        "small": _pool(operands.small),
        "constant": CONSTANT,  # but for the last element
        "extremes": _pool(lambda dtype, operand: landmarks(dtype)[: 5 if operand else 11]),
    },
    palettes("moderate") | palettes("any"),
    "values",
)


@dataclass(frozen=True)
class FarBinades:
    """Stands for one of the arrays that it takes to hold every binade that is not ordinary."""

    number: int

    def __call__(self, dtype: str, size: tuple[int, int], operand: int) -> Data:
        return binades.far_rows(dtype, operand + 1, self.number)[operand]


def _every_binade(dtype: str) -> Swept:
    far = [Pattern(FarBinades(number)) for number in range(binades.far_arrays(dtype))]
    return {} if dtype == "bool" else {"mixed": [EVERY_BINADE, *far]}


SWEPT_OPERAND_VALUES = replace(OPERAND_VALUES, sweep=Sweep(_every_binade))


@dataclass(frozen=True)
class OneValue:
    """Everyday values, but for one operand. An infinity stands for what is nearly the end of a dtype."""

    value: float
    operand: int | None

    def __call__(self, dtype: str, size: tuple[int, int], operand: int) -> Data:
        if operand != self.operand:
            return operands.everyday(dtype, operand)
        real = dt.real_of(dtype)
        if math.isfinite(self.value) or dtype == "bool":
            return np.array([fitted(self.value, real)], dtype)
        far = (
            -dt.largest(real) / 16
            if dt.is_floating(dtype)
            else (dt.bounds(dtype)[0] or dt.bounds(dtype)[1]) * 3 // 4
        )
        return np.array([far], dtype)


# A 0-d operand may have any value of its own dtype, which the other operand's need not hold.
VALUES_OF_0D = Factor(
    {"everyday": None, "two": 2},
    ELEMENTS["ordered"],
    "values",
    sweep=Sweep(lambda: {"far from zero": [math.inf]}),
)
# For a space with one layout for all the operands.
LAYOUT_RULES = (
    has_room,
    lambda shape, layout: _fits(layout, shape),
    lambda dtype, layout: _suits(layout, dtype),
)
# For a space of `OPERAND_VALUES`, with `layout` for the first operand and `x2_layout` for the others.
OPERAND_RULES = (
    *LAYOUT_RULES,
    lambda dtype, x2_layout: _suits(x2_layout, dtype),
    lambda shape, x2_layout: _fits(x2_layout, shape),
    lambda form, layout: form.single != 0 or _suits_one_value(layout),
    lambda form, x2_layout: form.single != 1 or _suits_one_value(x2_layout),
    lambda form, x2_layout: form != SAME or x2_layout == "plain",
    lambda form, values: values is not WHOLE_RANGE or not form.broadcasts,
    lambda layout, values: values is not WHOLE_RANGE or not repeats(layout),
    lambda x2_layout, values: values is not WHOLE_RANGE or not repeats(x2_layout),
)


def element_shapes(run: Any) -> Factor:
    """Python gives a reflected method no array, so few libraries have code of their own for one."""
    if run.api.facts.get("form") == "reflected":
        return _REFLECTED_SHAPES
    return OPERATOR_SHAPES if run.api.on_array else _FUNCTION_SHAPES


# Element-wise calls are so cheap that the first large size can meet every class.
_FUNCTION_SHAPES = replace(
    ELEMENT_SHAPES,
    minor=ELEMENT_SHAPES.minor | {"vector", "matrix", "past 2**12"},
    costly={name: size for name, size in ELEMENT_SHAPES.costly.items() if name != "past 2**12"},
)
OPERATOR_SHAPES = _FUNCTION_SHAPES.only(
    "long", "rank 5", "0-d", "empty inner axis", "long rank 3", "past 32", "past 2**16"
)
_REFLECTED_SHAPES = replace(OPERATOR_SHAPES.without("past 32", "past 2**16"), draw=None)
_SHAPES = replace(
    SHAPES.plus({"short": (74,), "square": (33, 33)}),
    draw=None,
    minor=frozenset([*SHAPES.fitting({}), "square"]) - {"0-d", "long"},
)
# Each has room for every special case.
ROOMY_SHAPES = _SHAPES.only("long", "square", "past 2**16")
ALONE = _SHAPES.only("0-d")
PROMOTION_SHAPES = replace(_SHAPES.only("long", "0-d", "past 2**16"), draw=SMALL_SHAPES.draw)
SCALAR_SHAPES = replace(
    _SHAPES.only("short", "0-d", "empty inner axis", "rank 5", "long rank 3", "past 2**12"),
    draw=SMALL_SHAPES.draw,
)
INCOMPATIBLE_SHAPES = Factor(
    {
        "leading axes agree": ((3, 4), (3,)),
        "a multiple": ((4,), (2,)),
        "equal sizes": ((2, 3), (3, 2)),
        "one is empty": ((2,), (0,)),
    },
    role="shape",
    minor=frozenset(["equal sizes", "one is empty"]),
)


def _scalar_operands(dtype: str) -> Classes:
    """Special values are left to the special cases. A tenth rounds up in float32, and 0.7 down."""
    classes = dict(scalar_classes(dtype))
    if dt.is_complex(dtype):
        return {name: classes[name] for name in ("ordinary", "real", "two", "half", "minus one")}
    if dt.is_floating(dtype):
        special = ("minus zero", "minus infinity", "nan", "greatest")
        return {
            **{name: x for name, x in classes.items() if name not in special},
            "tenth": as_scalar(0.1, dtype),
        }
    return classes


_UNDEFINED = frozenset(["zero", "infinity", "negative", "minus one", "least"])  # for some functions
SCALAR_OPERANDS = replace(SCALARS, classes=_scalar_operands, degenerate=_UNDEFINED)
SINGLE_OPERANDS = replace(SCALAR_OPERANDS, minor=frozenset(["tenth", "large integer", "whole", "negative"]))


def _scalar_bounds(dtype: str) -> Classes:
    """A kind, and two bounds. Zero is false in Python, and a float cannot hold an odd number past 2**53."""
    plain: dict[str, Any] = {"whole": (1, 3), "from zero": (0, 2), "up to zero": (-2, 0), "equal": (2, 2)}
    if dt.is_floating(dtype):
        plain = {
            "fractions": (as_scalar(-0.7, dtype), as_scalar(1.1, dtype)),
            **plain,
            "zeros": (-0.0, 0.0),
            "infinite": (-math.inf, math.inf),
        }
        nan = {"nan min": (math.nan, 1.0), "nan max": (0.0, math.nan), "nan in x": (0.0, 1.0)}
        rare = {name: ("special-cases", *bounds) for name, bounds in nan.items()}
    else:
        least, greatest = dt.bounds(dtype)
        plain["past 2**53"] = 2**53 + 1, 2**53 + 3
        plain = {name: (low, high) for name, (low, high) in plain.items() if least <= low <= high <= greatest}
        rare = {"extreme": ("extreme", least + 1, greatest - 1)}
    return {name: ("", *bounds) for name, bounds in plain.items()} | rare


SCALAR_BOUNDS = choice(_scalar_bounds, role="values")
_SPECIAL = ("0.5", "nan", "0.0", "-0.0", "inf", "-inf", "1.0", "-1.0", "-0.5", "2.0", "3.0")
# The value of the operand that has only one, as text. A short cut for an int may forget the special values.
SPECIAL_OPERANDS = choice(
    lambda form: (
        {"every": ""}
        if form.single is None
        else {text: text for text in (*_SPECIAL, *(("0", "1", "2") if form.has_scalar else ()))}
    ),
    role="values",
)


@cache
def _thinned(factor: Factor) -> Factor:
    return replace(factor, minor=frozenset(["int64", "int16", "uint16", "uint32", "complex128"]))


def some_dtypes(*categories: str) -> Declared:
    """As `dtypes`, for a clause in which the smallest budgets can do without some."""
    return lambda run: _thinned(dtype_factor(*run.dtypes(*categories)))


def one_of_each_kind(run: Any) -> Factor:
    return dtype_factor(
        *(
            d
            for d in run.dtypes()
            if d in ("float32", "int32", "uint64", "complex64", "bool", *dt.HALF_PRECISION)
        )
    )


def last_dtype(run: Any) -> Factor:
    return dtype_factor(*run.dtypes()[-1:])


def widest_integer(run: Any) -> Factor:
    return dtype_factor(*run.dtypes("integral")[-1:])


def _promotes(run: Any, first: str, second: str) -> bool:
    promoted = run.spec.promote(first, second) if first != second and second in run.dtypes() else None
    return promoted == first if run.api.mutates else promoted in run.dtypes("all")


def promoting_dtypes(run: Any) -> Factor:
    """The other dtypes that promote with `dtype`, and in an assignment to it."""
    return _thinned(partner_dtypes(_promotes)(run))  # type: ignore[operator]


def widens(dtype: str, x2_dtype: str, shape: Shape, form: Form) -> bool:
    """A rule: only a 0-d operand that widens the result can show that it was ignored."""
    whole, single = (x2_dtype, dtype) if form.single == 0 else (dtype, x2_dtype)
    return not np.can_cast(single, whole) if shape else form.single == 1


def widening_pairs(run: Any) -> Factor:
    """The last dtype with itself, and the first and last pair whose result is wider than the first dtype."""
    wider = [pair for pair in run.dtype_pairs() if run.spec.promote(*pair) != pair[0]]
    pairs = [(dtype, dtype) for dtype in run.dtypes()[-1:]] + wider[:1] + wider[-1:]
    return Factor({" and ".join(pair): pair for pair in pairs}, role="dtype")
