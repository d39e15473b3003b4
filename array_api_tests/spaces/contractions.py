"""The operands of products: their forms, written as `einsum` subscripts, and the sizes of their axes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ..inputs import dtypes as dt
from ..inputs.arrays import Array, Shape
from ..inputs.layouts import AnyLayout, has_room_for, repeats, view_of
from ..inputs.matrices import structured
from .declaring import Declared, Offered, filled
from .factors import Factor, Rule, asking, choice
from .keywords import OMITTED, keyword
from .layouts import layout_factor
from .magnitudes import swept
from .matrices import STRUCTURES
from .shapes import SHAPES
from .sizes import shapes as any_shapes
from .sizes import shorter_sides
from .values import SUMMAND_VALUES, Pattern, marked, suit_each_other

Sizes = tuple[int, int, int]  # of the axes m, k and n
SIZES = Factor(
    {
        "ordinary": (3, 4, 5),
        "2x2": (2, 2, 2),
        "3x3": (3, 3, 3),
        "4x4": (4, 4, 4),
        "inner size of one": (3, 1, 2),
        "outer sizes of one": (1, 5, 1),
        "past 16": (17, 17, 17),
        "long inner axis": (2, 1031, 2),
        "empty inner axis": (3, 0, 2),
        "empty outer axis": (0, 4, 2),
        "past 64": (67, 65, 66),
        "rows past 2**12": (4099, 2, 3),
        "columns past 2**12": (2, 3, 4099),
        "inner axis past 2**16": (1, 65539, 1),
    },
    any_shapes(2**14, (3,)),
    "shape",
    costly={"past 64": 0, "rows past 2**12": 0, "columns past 2**12": 0, "inner axis past 2**16": 2},
    minor=frozenset(["2x2", "4x4", "inner size of one", "outer sizes of one", "past 16"]),
    degenerate=frozenset(["empty inner axis", "empty outer axis"]),
    roomy=("past 16",),
    smaller=shorter_sides,
)


@dataclass(frozen=True)
class Subscripts:
    """The subscripts of each operand, but for those of the axes that the call works along, and the result's.

    Beside m, k and n there are s and t for stacks, u and v of size 1, and l, which is as long as k.
    """

    first: str
    second: str
    out: str
    product: str = "matmul"

    @property
    def in_place(self) -> bool:
        return "l" in self.second


def _placed(free: str, letters: str, axes: Any) -> str | None:
    rank, rest = len(free) + len(letters), iter(free)
    placed = {axis % rank: letter for axis, letter in zip(axes, letters, strict=True) if -rank <= axis < rank}
    return "".join(placed.get(i) or next(rest) for i in range(rank)) if len(placed) == len(letters) else None


def subscripts(form: Subscripts, axis: Any) -> tuple[str, str, str] | None:
    """Those of the two operands and the result. None if the form lacks the axes."""
    out: str | None = form.out
    if form.product == "matmul":
        letters, axes = "k", ([-1], [-2 if form.second else 0])
    elif form.product in ("tensordot", "outer"):
        axis = 2 * (form.product == "tensordot") if axis is OMITTED else axis
        axes = (list(range(-axis, 0)), list(range(axis))) if isinstance(axis, int) else axis
        letters = "kji"[: len(axes[0])]
    else:
        axis = -1 if axis is OMITTED else axis
        if axis >= 0 and len(form.first) != len(form.second):
            return None
        letters, axes = "j" if form.product == "cross" else "k", ([axis], [axis])
        out = _placed(form.out, "j", [axis]) if form.product == "cross" else out
    first, second = _placed(form.first, letters, axes[0]), _placed(form.second, letters, axes[1])
    return None if first is None or second is None or out is None else (first, second, out)


@lru_cache(maxsize=4096)
def sides(letters: str, sizes: Sizes) -> Shape:
    m, k, n = sizes
    named = {"m": m, "k": k, "l": k, "n": n, "s": 2, "t": 3, "u": 1, "v": 1, "j": 3, "i": 2}
    return tuple(named[letter] for letter in letters)


def _can_share(form: Subscripts, sizes: Sizes, same: bool) -> bool:
    alike = form.first == form.second or len(set(sizes)) == 1
    return not same or (alike and sides(form.first, sizes) == sides(form.second, sizes))


def _operand_rules(prefix: str, free: Callable[[Subscripts], str]) -> list[Rule]:
    """Each asks for few factors, to keep planning quick, so now and then a layout still does not fit."""
    layout = f"{prefix}layout"

    return [
        asking(["dtype", f"{prefix}values"], suit_each_other),
        asking(["dtype", layout], lambda dtype, name: dt.kind(dtype) in view_of(name).kinds),
        asking(["sizes", layout], lambda sizes, name: 0 not in sizes or not view_of(name).rank),
        asking(
            ["form", layout],
            lambda form, name: view_of(name).rank <= len(free(form)) + (form.product != "outer"),
        ),
    ]


RULES: list[Rule] = [
    *_operand_rules("", lambda form: form.first),
    *_operand_rules("x2_", lambda form: form.second),
    _can_share,
    lambda form, axis: subscripts(form, axis) is not None,
    lambda form, sizes: not form.in_place or sizes[1] < 100,
    lambda form, layout: not (form.in_place and repeats(layout)),
    lambda dtype, sizes: dt.is_floating(dtype) or 6 * sizes[1] <= dt.bounds(dtype)[1],
    lambda x2_layout, same: x2_layout == "plain" or not same,
]
VALUES = SUMMAND_VALUES.only("distinct", "extremes", "small", "constant", "mostly zero", "large")
ONE_ONE = Pattern(lambda dtype, size, seed: marked(np.zeros(size, dtype), 1, -1))
_OPERAND = {"values": VALUES, "kind": STRUCTURES, "layout": layout_factor}
OPERANDS: dict[str, Any] = {
    "sizes": SIZES,
    **{prefix + name: factor for prefix in ("", "x2_") for name, factor in _OPERAND.items()},
    "values": swept(VALUES),
    "x2_values": swept(VALUES, name="x2_magnitude"),
    "same": choice({"two arrays": False, "the same object": True}),
}


MATRIX_SHAPES = replace(
    SHAPES.only("matrix", "past 32").such_that(lambda shape: len(shape) == 2),
    draw=any_shapes(2**7, (2,), empty=False),
)


def operand(
    run: Offered, dtype: str, shape: Shape, values: Pattern, kind: str, layout: AnyLayout, seed: int
) -> Array:
    data = structured(filled(dtype, shape, values, seed=seed).data, kind)
    return Array(data).viewed(layout if has_room_for(layout, shape, run.layouts) else "plain")


def shapes(form: Subscripts, axis: Any, sizes: Sizes) -> list[Shape]:
    return [sides(letters, sizes) for letters in (subscripts(form, axis) or ())[:2]]


def _forms(product: str, forms: Mapping[str, str], usual: int) -> Factor:
    made = {name: Subscripts(*text.replace("->", ",").split(","), product) for name, text in forms.items()}  # type: ignore[call-arg]
    return Factor(made, role="shape", minor=frozenset(list(made)[usual:]))


_MATMUL = {
    "matrices": "m,n->mn",
    "vectors": ",->",
    "stacks": "sm,sn->smn",
    "vector and stack": ",sn->sn",
    "stack and vector": "sm,->sm",
    "stacks of rank 5": "sutm,utn->sutmn",
    "broadcast stacks": "sum,tn->stmn",
    "vector and matrix": ",n->n",
    "matrix and vector": "m,->m",
    "matrix and stack": "m,tn->tmn",
    "stack and matrix": "tm,n->tmn",
}
_IN_PLACE = {
    "matrices": "m,l->ml",
    "vector and matrix": ",l->l",
    "stacks": "sm,sl->sml",
    "stack and matrix": "tm,l->tml",
    "broadcast stacks": "stm,ul->stml",
    "stacks of rank 5": "sutm,tl->sutml",
}
_TENSORDOT = {
    "one free axis each": "m,n->mn",
    "no free axes": ",->",
    "free axis first": "m,->m",
    "rank 5 or more": "sutm,n->sutmn",
    "free axis second": ",n->n",
    "two free axes each": "sm,nt->smnt",
}
_VECTORS = {
    "matrices": "m,m->m",
    "vectors": ",->",
    "rank 5": "sumn,sumn->sumn",
    "broadcast both": "mu,vn->mn",
    "rank 3": "mn,mn->mn",
    "vector second": "m,->m",
    "vector first": ",n->n",
    "lower rank second": "sum,tm->stm",
}
FORMS = {
    "matmul": _forms("matmul", _MATMUL, 6),
    "in place": _forms("matmul", _IN_PLACE, 3),
    "tensordot": _forms("tensordot", _TENSORDOT, 4),
    "outer": _forms("outer", {"vectors": "m,n->mn"}, 1),
    "vecdot": _forms("vecdot", _VECTORS, 4),
    "cross": _forms("cross", _VECTORS, 4),
}
_AXIS = {"second last": -2, "negative last": -1, "third last": -3, "first": 0, "second": 1}
_AXES = {"one": 1, "zero": 0, "unordered pairs": ((2, 0), (0, 1)), "negative": ([-1, 0], [-2, -3])}
_MORE_AXES = {
    "two": 2,
    "three": 3,
    "no pairs": ((), ()),
    "first axes": ((0,), (0,)),
    "crossed lists": ([0], [1]),
    "negative last axes": ((-1,), (-1,)),
    "unordered triples": ((2, 0, 1), (1, 2, 0)),
}
AXES = dict.fromkeys(FORMS, keyword({})) | {
    "tensordot": replace(keyword(_AXES | _MORE_AXES, name="axes"), minor=frozenset(_MORE_AXES)),
    **dict.fromkeys(["vecdot", "cross"], keyword(_AXIS)),
}
# The default, left out or spelt out.
USUAL_AXES = {product: axes.only("omitted", "negative last", "two") for product, axes in AXES.items()}


@dataclass(frozen=True)
class Refused:
    """A call that is not defined, and the clause that says so."""

    clause: str
    shapes: tuple[Shape, Shape]
    options: dict[str, Any]
    stretched: str  # the subscripts of a product that wrongly broadcasts


def _refused(clause: str, *shapes: tuple[Shape, Shape], like: str = "", **options: Any) -> dict[str, Refused]:
    suffix = "".join(f", {name}={value}" for name, value in options.items())
    return {f"{clause}: {a} and {b}{suffix}": Refused(clause, (a, b), options, like) for a, b in shapes}


_SQUARE = ((3, 3), (3, 3))
_INVALID_AXIS = _refused("invalid-axis", _SQUARE, axis=2) | _refused("invalid-axis", _SQUARE, axis=-3)
_REFUSED = {
    "matmul": _refused("zero-dimensional", ((), (1, 1)), ((1, 1), ()), ((), ()))
    | _refused("size-mismatch", *((a, b) for a in [(3,), (2, 3)] for b in [(4,), (4, 3), (1,), (1, 3)]))
    | _refused("size-mismatch", ((2, 1), (3, 1))),
    "tensordot": _refused("no-broadcast", ((2, 1), (3, 2)), like="mk kn mn", axes=1)
    | _refused("no-broadcast", ((2, 3), (2, 1)), like="mk nk mn", axes=((1,), (1,)))
    | {
        name: call
        for a, b in [(2, 0), (0, 2), (-3, 0), (0, -3)]
        for name, call in _refused("invalid-axis", _SQUARE, axes=([a], [b])).items()
    },
    "vecdot": _refused("size-mismatch", ((2, 3), (2, 4)), ((2, 3), (2, 1)))
    | _refused("size-mismatch", ((3, 2), (4, 2)), axis=-2)
    | _refused("no-broadcast", ((2, 1), (2, 3)), like="mk mk m")
    | _refused("no-broadcast", ((3,), (1,)), like="k k ")
    | _refused("no-broadcast", ((3, 2), (1, 2)), like="km km m", axis=-2)
    | _INVALID_AXIS,
    "cross": _refused(
        "size-not-three", *(((3, a), (3, b)) for a, b in [(2, 2), (4, 4), (3, 2), (2, 3), (3, 1)])
    )
    | _refused("no-broadcast", ((2, 3), (2, 1)), like="mj mj mj")
    | _refused("no-broadcast", ((1,), (3,)), like="j j j")
    | _INVALID_AXIS,
}
REFUSED = {name: choice(calls) for name, calls in (_REFUSED | {"in place": _REFUSED["matmul"]}).items()}

_USUAL_PAIRS = [("float32", "float64"), ("float64", "float32"), ("int8", "uint8"), ("complex64", "float64")]


@cache
def _pair_factor(*pairs: tuple[str, str]) -> Factor:
    ordered = sorted(pairs, key=lambda pair: [*_USUAL_PAIRS, pair].index(pair))
    classes = {" & ".join(pair): pair for pair in ordered}
    return Factor(classes, role="dtype", minor=frozenset(list(classes)[len(_USUAL_PAIRS) :]))


def pairs_of_dtypes(test: Callable[[Any, str, str], bool]) -> Declared:
    """The accepted dtypes that pass `test(run, a, b)`, as one factor, of which small budgets meet a few."""
    return lambda run: _pair_factor(*((a, b) for a in run.dtypes() for b in run.dtypes() if test(run, a, b)))
