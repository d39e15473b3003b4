"""A second reading of the rules' conditions, and operands of its own that meet them."""

from functools import cache, reduce
from itertools import product

import numpy as np

# What a mutant's trigger knows of a number.
CLASSES = {
    "+0": lambda x: (x == 0) & ~np.signbit(x),
    "-0": lambda x: (x == 0) & np.signbit(x),
    "+inf": np.isposinf,
    "-inf": np.isneginf,
    "nan": np.isnan,
    "+x": lambda x: np.isfinite(x) & (x > 0),
    "-x": lambda x: np.isfinite(x) & (x < 0),
}
_WORDS = CLASSES | {
    "any": lambda x: np.ones(x.shape, bool),
    "+nan": lambda x: np.isnan(x) & ~np.signbit(x),
    "-nan": lambda x: np.isnan(x) & np.signbit(x),
    "number": lambda x: ~np.isnan(x),
    "0": lambda x: x == 0,
    "1": lambda x: x == 1,
    "-1": lambda x: x == -1,
    "inf": np.isinf,
    "finite": np.isfinite,
    "ordinary": lambda x: np.isfinite(x) & (x != 0),
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    ">1": lambda x: x > 1,
    "<1": lambda x: x < 1,
    "<-1": lambda x: x < -1,
    "large": lambda x: np.abs(x) > 1,
    "small": lambda x: np.abs(x) < 1,
    "integer": lambda x: np.isfinite(x) & (np.trunc(x) == x),
    "odd": lambda x: np.abs(np.fmod(x, 2)) == 1,
    "tie": lambda x: np.abs(np.modf(x)[0]) == 0.5,
    "minute": lambda x: (x != 0) & (np.abs(x) < 1e6 * np.finfo(x.dtype).tiny),
}
_RELATIONS = {
    "same": lambda x, first: x == first,
    "opposite": lambda x, first: x == -first,
    "same-sign": lambda x, first: np.signbit(x) == np.signbit(first),
    "divisor": lambda x, first: np.fmod(first, x) == 0,
}


def split(operands):
    """The real and the imaginary part of each operand, or the operands themselves."""
    return [part for x in operands for part in ((x.real, x.imag) if x.dtype.kind == "c" else (x,))]


def _holds(word, x, first):
    if word.startswith("!"):
        return ~_holds(word[1:], x, first)
    return _RELATIONS[word](x, first) if word in _RELATIONS else _WORDS[word](x)


def _meets(condition, parts):
    ways = []
    for way in condition.split(";"):
        terms = [(term, x) for text, x in zip(way.split(","), parts, strict=True) for term in text.split()]
        each = [reduce(np.logical_or, (_holds(w, x, parts[0]) for w in term.split("|"))) for term, x in terms]
        ways.append(reduce(np.logical_and, each))
    return reduce(np.logical_or, ways)


def membership(clause, parts):
    """Two masks: the operands that the rule names, and those that it names or reaches by a symmetry."""
    identity, half = clause.facts.get("identity", ""), len(parts) // 2
    if identity == "negation":
        parts = [*parts[:half], *(-x for x in parts[half:])]
    elif identity in ("rotation", "rotated-operand"):
        parts = [-parts[1], parts[0]]
    images = [parts]
    if "conjugate" in clause.facts["symmetries"]:
        images += [[a, -b] for a, b in images]
    if {"odd", "even"} & {*clause.facts["symmetries"]}:
        images += [[-a, -b] for a, b in images]
    masks = [_meets(clause.facts["rule"].partition(" -> ")[0], image) for image in images]
    return masks[0], reduce(np.logical_or, masks)


@cache
def witnesses(dtype, count):
    """Every combination of some values, for `count` operands."""
    real = np.finfo(dtype)
    parts = count * (2 if np.dtype(dtype).kind == "c" else 1)
    sizes = [0.0, np.inf, np.nan, 1.25] + (
        [0.375, 0.5, 1, 5, 6, 7.5, 8.5, 4 * real.tiny] if parts <= 2 else []
    )
    values = [sign for size in sizes for sign in (size, -size)]
    columns = np.array(list(product(values, repeat=parts)), real.dtype).view(dtype)
    return [columns[:, i].copy() for i in range(count)]
