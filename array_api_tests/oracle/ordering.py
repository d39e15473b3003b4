"""Rules for sorted and unique elements, where several answers are right.

Reproducers carry these functions, so they use only plain Python and the methods of NumPy arrays.
"""

from typing import Any


def lanes_along(x: Any, axis: int) -> Any:
    return x.swapaxes(axis, -1).reshape(-1, x.shape[axis]).tolist() if x.size else []


def out_of_order(lane: Any, descending: bool) -> str | None:
    """Only neighbours are compared, and NaN is in order beside anything."""
    for i in range(len(lane) - 1):
        a, b = lane[i : i + 2]
        if a < b if descending else a > b:
            return f"{a} comes before {b}"
    return None


def is_ordered_across_nan(got: Any, descending: bool, x: Any) -> str | None:
    """`got` holds sorted values or, if `x` is given, indices into its lanes."""
    lanes = lanes_along(got, -1)
    if x is not None:
        lanes = [[lane[int(i)] for i in order] for order, lane in zip(lanes, lanes_along(x, -1), strict=True)]
    faults = (out_of_order([value for value in lane if value == value], descending) for lane in lanes)
    return next(filter(None, faults), None)


def zeros_of(lane: Any) -> list[str]:
    return [repr(value) for value in lane if value == 0]


def keeps_zeros_in_order(got: Any, x: Any, descending: bool) -> str | None:
    for after, before in zip(lanes_along(got, -1), lanes_along(x, -1), strict=True):
        # As text, "-0.0" sorts before "0.0".
        if zeros_of(after) not in (zeros_of(before), sorted(zeros_of(before), reverse=descending)):
            return f"the zeros {zeros_of(before)} came out as {zeros_of(after)}"
    return None


def sorts_values(got: Any, x: Any, axis: int, descending: bool, stable: bool) -> str | None:
    """NaN may be anywhere, and the zeros in any order. A stable sort keeps their signs."""
    if got.shape != x.shape:
        return f"out has shape {got.shape}, not {x.shape}"
    for after, before in zip(lanes_along(got, axis), lanes_along(x, axis), strict=True):
        if sorted(v for v in after if v == v) != sorted(v for v in before if v == v):
            return f"a lane of x has lost or gained elements: it became {after}"
        if stable and sorted(zeros_of(after)) != sorted(zeros_of(before)):
            return f"the zeros {zeros_of(before)} came out as {zeros_of(after)}"
        if fault := out_of_order(after, descending):
            return fault
    return None


def sorts_indices(got: Any, x: Any, axis: int, descending: bool, stable: bool) -> str | None:
    """NaN may be anywhere, and zeros of different signs in either order."""
    if got.shape != x.shape:
        return f"out has shape {got.shape}, not {x.shape}"
    for indices, lane in zip(lanes_along(got, axis), lanes_along(x, axis), strict=True):
        if sorted(indices) != list(range(len(lane))):
            return f"the indices of a lane are not a permutation: {indices}"
        if fault := out_of_order([lane[int(i)] for i in indices], descending):
            return f"in the order of the indices, {fault}"
        latest: dict[str, int] = {}
        for i in indices if stable else ():
            value = repr(lane[int(i)])
            if value != "nan" and latest.get(value, -1) > i:
                return f"index {latest[value]} comes before {i}, though both hold {value}"
            latest[value] = i
    return None


def lies_between(got: Any, low: Any, high: Any) -> str | None:
    if got.shape == low.shape and ((low <= got) & (got <= high)).all():
        return None
    return f"out is {got.tolist()}, not between {low.tolist()} and {high.tolist()}"


def describes_set(*parts: Any, names: Any, x: Any, excused: str = "", paired: bool = True) -> str | None:
    """`parts` are the arrays that `names` lists. Elements may come in any order.

    How NaNs are grouped is not judged if "nan" is `excused`, nor how zeros are if "zero" is.
    Unless `paired`, the counts need not be in the order of the values.
    """

    def judged(v: Any) -> bool:
        return "nan" not in excused if v != v else not ("zero" in excused and v == 0)

    found = {name: part.reshape(-1).tolist() for name, part in zip(names, parts, strict=True)}
    values, flat = found["values"], x.reshape(-1).tolist()
    places: dict[Any, list[int]] = {}
    for index, v in enumerate(flat):
        places.setdefault(v if v == v else ("NaN", index), []).append(index)
    numbers, nans = [v for v in values if v == v and judged(v)], sum(v != v for v in values)
    if odd := {v for v in values if v == v} ^ {v for v in flat if v == v}:
        return f"{min(odd, key=repr)} is in only one of x and the unique values"
    if len(set(numbers)) != len(numbers):
        return f"the unique values repeat: {values}"
    wanted = sum(v != v for v in flat)
    if nans > wanted or nans < (min(wanted, 1) if "nan" in excused else wanted):
        return f"the unique values hold {nans} NaNs, and x holds {wanted}"
    for name, entries in found.items():
        if len(entries) != len(flat if name == "inverse_indices" else values):
            return f"{name} has {len(entries)} entries for {len(values)} unique values of {len(flat)}"
    return misplaced(found, flat, places, [judged(v) for v in values], paired)


def misplaced(found: Any, flat: Any, places: Any, judged: Any, paired: bool) -> str | None:
    """What is wrong with the indices and counts, given that the unique values are right."""
    values, counts = found["values"], found.get("counts")
    for index, which in enumerate(found.get("inverse_indices", ())):
        v = values[int(which)] if which in range(len(values)) else None
        if v != flat[index] and (v == v or flat[index] == flat[index]):
            return f"inverse index {index} is {which}, which does not lead to {flat[index]}"
    for v, first, exact in zip(values, found.get("indices", ()), judged, strict=False):
        allowed = places[v][: 1 if exact else None] if v == v else [i for i, u in enumerate(flat) if u != u]
        if first not in allowed:
            return f"the index for {v} is {first}, not {allowed[0]}"
    if counts is None:
        return None
    due = [len(places[v]) if v == v else 1 for v in values]
    if all(judged) and sorted(counts) != sorted(due):
        return f"the counts are {counts}, not {due}"
    for v, count, right, exact in zip(values, counts, due, judged, strict=True):
        if paired and exact and count != right:
            return f"the count for {v} is {count}, not {right}"
    return None
