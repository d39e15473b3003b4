"""How a check declares its space, before it is known what dtypes, layouts and devices a library has."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any, Protocol

from ..inputs import dtypes as dt
from ..inputs.arrays import Array, Shape
from ..inputs.lanes import Axis, Fill, from_lanes, lanes_shape
from ..inputs.layouts import AnyLayout, has_room_for, view_of
from ..programs.calls import DType
from ..spec import Spec
from .factors import Factor, Rule, Space, asking
from .keywords import OMITTED
from .layouts import layout_factor, only_layouts
from .shapes import SHAPES
from .values import ANY_VALUES, Pattern, suit_each_other

# Where a class is met only once, the first shows lost precision. Large arrays meet the first few.
_DTYPE_ORDER = (
    "float64", "float32", "int64", "int32", "complex64", "uint8", "bool",
    "complex128", "int8", "uint64", "int16", "uint32", "uint16",
)  # fmt: skip


class Offered(Protocol):
    """What a space may ask of the run that it is used in."""

    spec: Spec

    def dtypes(self, *categories: str) -> list[str]: ...

    @property
    def layouts(self) -> Mapping[str, Callable[[Shape], bool]]: ...


# A function of the run must give the same object for the same classes, or no plan can be shared.
Declared = Factor | Callable[[Any], Factor]


def _resolved(declared: Declared, run: Offered) -> Factor:
    return declared if isinstance(declared, Factor) else declared(run)


@cache
def dtype_factor(*names: str) -> Factor:
    ordered = sorted(names, key=lambda name: (*_DTYPE_ORDER, name).index(name))
    return Factor({name: name for name in ordered}, role="dtype")


def dtypes(*categories: str) -> Declared:
    """The library's dtypes among these categories or names; by default those that the API accepts."""
    return lambda run: dtype_factor(*run.dtypes(*categories))


Test = Callable[[Any, str, str], bool]  # given the run, a first dtype and a second


@cache
def _partner_factor(pairs: tuple[tuple[str, str], ...], name: str | None) -> Factor:
    partners = {a: dtype_factor(*(b for first, b in pairs if first == a)).fitting({}) for a, _ in pairs}
    if name is None:
        return Factor(lambda dtype: partners.get(dtype, {}), role="dtype")
    given = {
        a: {"omitted": OMITTED, **{b: DType(b) for b in found}, "None": None} for a, found in partners.items()
    }
    return Factor(lambda dtype: given.get(dtype, {}), role="dtype", keyword=name)


def partner_dtypes(test: Test, keyword: str | None = None) -> Declared:
    """A second dtype: any of the library's that passes `test(run, dtype, second)`."""

    def factor(run: Offered) -> Factor:
        every = run.dtypes("all")
        return _partner_factor(tuple((a, b) for a in every for b in every if test(run, a, b)), keyword)

    return factor


def dtype_keyword(test: Test) -> Declared:
    """`dtype=`: omitted, None, or any accepted dtype that passes `test(run, dtype, given)`."""
    return partner_dtypes(lambda run, a, b: b in run.dtypes() and test(run, a, b), "dtype")


# The other dtypes that the API accepts and that promote with `dtype`.
PROMOTING = partner_dtypes(
    lambda run, a, b: a != b and b in run.dtypes() and run.spec.promote(a, b) in run.dtypes("all")
)


@cache
def _device_factor(*listed: Any) -> Factor:
    # By number: a device's label may differ between machines.
    return Factor({f"device {index}": device for index, device in enumerate(listed)}, is_device=True)


def devices(*, with_data: bool = True) -> Callable[[Any], Factor]:
    """The devices that the library lists, by default only those that hold data."""
    return lambda run: _device_factor(*(p for p in run.target.devices if p.holds_data or not with_data))


@dataclass(frozen=True, eq=False)
class arrays:
    """An input array, which varies in dtype, shape, layout and values.

    The factors of the first array have those names, and those of a later `x2` are `x2_dtype` and so on.
    In place of a factor, a later array can name an earlier one to share it: `dtype="dtype"`.
    """

    dtype: Declared | str = field(default_factory=dtypes)
    shape: Declared | str = SHAPES
    values: Declared | str = ANY_VALUES
    layouts: Sequence[str] | None = None  # by default all that the library has
    writable: bool = False  # no layout in which elements share memory
    along: Axis | bool = False  # if given, lanes follow the factor `axis`, or this where it is omitted

    def factors(self, prefix: str, run: Offered) -> dict[str, Factor]:
        if self.layouts is None:
            layout = layout_factor(run, writable=self.writable)
        else:
            layout = only_layouts(run, self.layouts, writable=self.writable)
        own = {prefix + role: getattr(self, role) for role in ("dtype", "shape", "values")}
        factors = {name: _resolved(each, run) for name, each in own.items() if not isinstance(each, str)}
        return factors | {f"{prefix}layout": layout}

    def names(self, prefix: str) -> list[str]:
        """The factors that give its dtype, shape, values and layout."""
        own = {role: getattr(self, role) for role in ("dtype", "shape", "values")}
        return [*(e if isinstance(e, str) else prefix + role for role, e in own.items()), f"{prefix}layout"]

    def rules(self, prefix: str, fits: Mapping[str, Callable[[Shape], bool]]) -> list[Rule]:
        dtype, shape, values, layout = self.names(prefix)
        return [
            asking([dtype, values], suit_each_other),
            asking([shape, layout], lambda shape, layout: has_room_for(layout, shape, fits)),
            asking([dtype, layout], lambda dtype, layout: dt.kind(dtype) in view_of(layout).kinds),
        ]


def one_array(dtype: Declared | None = None, values: Factor = ANY_VALUES) -> arrays:
    """A plain matrix of the first class of `values`, for a clause in which only the dtype could matter."""
    plainest = Factor(dict([*values.fitting({}).items()][:1]), role="values")
    return arrays(dtype or dtypes(), _MATRIX, plainest, ["plain"])


_MATRIX = replace(SHAPES.only("matrix"), draw=None)


def filled(
    dtype: str, shape: Shape, values: Pattern, layout: AnyLayout = "plain", axis: Axis = None, seed: int = 0
) -> Array:
    """An array of a pattern, for a check that works out a shape or a dtype itself."""
    build = _filled if math.prod(shape) <= 2048 else _filled.__wrapped__
    return build(dtype, shape, values.fill, axis, seed).viewed(layout)


@lru_cache(maxsize=4096)
def _filled(dtype: str, shape: Shape, fill: Fill, axis: Axis, seed: int) -> Array:
    """Every layout is a view of this."""
    lanes = fill(dtype, lanes_shape(shape, axis), 7 * seed + len(shape))
    if dtype in dt.HALF_PRECISION:  # arithmetic on bfloat16 may widen it
        lanes = lanes.astype(dtype, copy=False)
    data = from_lanes(lanes, shape, axis)
    data.flags.writeable = False
    return Array(data)


def _narrowed(
    factors: dict[str, Factor], rules: list[Rule], required: tuple[str, ...]
) -> tuple[dict[str, Factor], list[Rule]]:
    def has(dtype: str, values: tuple[Any, ...]) -> bool:
        return any(has(dtype, v) if isinstance(v, tuple) else getattr(v, "name", v) == dtype for v in values)

    def has_one(*values: Any) -> bool:
        return any(all(has(dtype, values) for dtype in each.split(" & ")) for each in required)

    names = [name for name, factor in factors.items() if factor.role == "dtype"]
    if len(names) == 1:  # fewer classes are quicker to plan than a rule
        return factors | {names[0]: factors[names[0]].such_that(has_one)}, rules
    return factors, [*rules, asking(names, has_one) if names else asking([*factors][:1], lambda _: False)]


class Declaration:
    """Factors and arrays by name, each after those that it depends on, and rules between the factors."""

    def __init__(self, *rules: Rule, **parts: Declared | arrays) -> None:
        self._rules, self._parts = rules, parts
        inputs = [(name, part) for name, part in parts.items() if isinstance(part, arrays)]
        self._arrays = {name: (part, f"{name}_" if i else "") for i, (name, part) in enumerate(inputs)}
        self._sources = {name: part.names(prefix) for name, (part, prefix) in self._arrays.items()}
        self._spaces: dict[Any, Space] = {}
        self._required: tuple[str, ...] = ()

    def having_any(self, required: tuple[str, ...]) -> "Declaration":
        """Only the points that have one of these dtypes, if any are given. "a & b" asks for both."""
        narrowed = copy(self)
        narrowed._required = required or self._required
        return narrowed

    def space(self, run: Offered) -> Space:
        """The same object for every API that has the same factors, so that they share one plan."""
        factors: dict[str, Factor] = {}
        for name, part in self._parts.items():
            if isinstance(part, arrays):
                factors |= part.factors(self._arrays[name][1], run)
            else:
                factors[name] = _resolved(part, run)
        key = (self._required, *factors.values())
        if key not in self._spaces:
            rules = [
                rule for part, prefix in self._arrays.values() for rule in part.rules(prefix, run.layouts)
            ]
            if self._required:
                factors, rules = _narrowed(factors, rules, self._required)
            self._spaces[key] = Space(factors, [*rules, *self._rules])
        return self._spaces[key]

    def reader(self, name: str) -> Callable[[Mapping[str, Any]], Any]:
        """Given the values of a point, it gives that of this factor, or the array of this name."""
        if name not in self._arrays:
            return itemgetter(name)
        along, seed = self._arrays[name][0].along, list(self._arrays).index(name)
        parts = itemgetter(*self._sources[name])

        def array(values: Mapping[str, Any]) -> Array:
            axis = None if along is False else values.get("axis", OMITTED)
            return filled(*parts(values), along if axis is OMITTED else axis, seed)  # type: ignore[call-arg]

        return array
