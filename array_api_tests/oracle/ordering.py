"""The answers of sorting and searching, and rules for the cases in which several answers are right.

Reproducers carry the rules, so those use only plain Python, NumPy and each other.
"""

from typing import Any

import numpy as np

from ..inputs.arrays import Data, dtype_name
from ..inputs.data import without_repeats
from ..inputs.lanes import for_each_lane
from .reductions import results

_LONG_LANE = 1000


def first_extremes(name: str, lanes: Data) -> Data:
    """Where each lane first has its "max" or its "min"."""
    length = lanes.shape[1]
    return results("min", np.where(lanes == results(name, lanes)[:, None], np.arange(length), length))


def nonzero_coordinates(x: Data) -> list[Data]:
    rest, coordinates = np.arange(x.size)[x.reshape(-1) != 0], []
    for side in x.shape[:0:-1]:
        rest, last = divmod(rest, side or 1)
        coordinates.append(last)
    return [rest, *coordinates[::-1]]


def sorted_lanes(lanes: Data) -> Data:
    """Each lane in ascending order. A long one is sorted by counting the repeats of its few values."""
    if lanes.shape[1] < _LONG_LANE:
        return for_each_lane(sorted, lanes, dtype_name(lanes)).reshape(lanes.shape)
    found = np.empty_like(lanes)
    for index, lane in enumerate(lanes):
        if not (lane[1:] < lane[:-1]).any() or not (lane[1:] > lane[:-1]).any():
            found[index] = lane if lane[0] <= lane[-1] else lane[::-1]
            continue
        few, places = without_repeats(lane)
        order = np.array(sorted(range(len(few)), key=few.tolist().__getitem__))
        found[index] = few[order].repeat(np.bincount(places, minlength=len(few))[order])
    return found


def insertion_points(table: Data, queries: Data, side: str = "left") -> Data:
    """Bisection for all the queries at once. The dtypes must have a promoted dtype, or be equal."""
    few, places = without_repeats(queries.reshape(-1))
    passed = np.zeros(len(few), "int64")
    for bit in reversed(range(len(table).bit_length())):
        further = passed + 2**bit
        element = table.take(further - 1, mode="clip")
        passed += 2**bit * ((further <= len(table)) & (element < few if side == "left" else element <= few))
    return passed[places].reshape(queries.shape)


def are_members(queries: Data, table: Data) -> Data:
    table = distinct_numbers(table)
    if not len(table):
        return np.zeros(queries.shape, bool)
    return np.asarray(table.take(table.searchsorted(queries), mode="clip") == queries)


def lanes_along(x: Any, axis: int) -> Any:
    return x.swapaxes(axis, -1).reshape(-1, x.shape[axis]) if x.size else x.reshape(0, 0)


def out_of_order(lanes: Any, descending: bool) -> str | None:
    """Only neighbours are compared, and NaN is in order beside anything."""
    a, b = lanes[..., :-1], lanes[..., 1:]
    wrong = a < b if descending else a > b
    return f"{a[wrong][0]} comes before {b[wrong][0]}" if wrong.any() else None


def is_ordered_across_nan(got: Any, x: Any, axis: int, descending: bool) -> str | None:
    """`got` holds sorted values or, if `x` is given, indices into its lanes."""
    lanes = lanes_along(got if x is None else np.take_along_axis(x, got.astype("int64"), axis), axis)
    return next(filter(None, (out_of_order(lane[lane == lane], descending) for lane in lanes)), None)


def zeros_of(lane: Any) -> str:
    return np.where(np.signbit(lane[lane == 0]), b"-", b"+").tobytes().decode()


def keeps_zeros_in_order(got: Any, x: Any, axis: int, descending: bool) -> str | None:
    for after, before in zip(lanes_along(got, axis), lanes_along(x, axis), strict=True):
        # As text, "+" sorts before "-".
        by_sign = "".join(sorted(zeros_of(before), reverse=not descending))
        if zeros_of(after) not in (zeros_of(before), by_sign):
            return f"zeros with the signs {zeros_of(before)[:40]} came out as {zeros_of(after)[:40]}"
    return None


def keeps_signs_of_zeros(got: Any, x: Any, axis: int) -> str | None:
    for after, before in zip(lanes_along(got, axis), lanes_along(x, axis), strict=True):
        if zeros_of(after).count("-") != zeros_of(before).count("-"):
            return f"zeros with the signs {zeros_of(before)[:40]} came out as {zeros_of(after)[:40]}"
    return None


def sorts_values(got: Any, x: Any, axis: int, descending: bool) -> str | None:
    """NaN may be anywhere, and the zeros in any order."""
    if got.shape != x.shape:
        return f"out has shape {got.shape}, not {x.shape}"
    for after, before in zip(lanes_along(got, axis), lanes_along(x, axis), strict=True):
        if sorted(after[after == after].tolist()) != sorted(before[before == before].tolist()):
            return f"a lane of x has lost or gained elements: it became {after}"
    return out_of_order(lanes_along(got, axis), descending)


def sorts_indices(got: Any, x: Any, axis: int, descending: bool, stable: bool) -> str | None:
    """NaN may be anywhere, and zeros of different signs in either order."""
    if got.shape != x.shape:
        return f"out has shape {got.shape}, not {x.shape}"
    indices, lanes = lanes_along(got, axis), lanes_along(x, axis)
    count, length = lanes.shape
    places, seen = indices.astype("int64") + length * np.arange(count)[:, None], np.zeros(x.size, bool)
    seen[places[(indices >= 0) & (indices < length)]] = True
    if not seen.all():
        return f"a lane lacks the index {seen.argmin() % length}"
    values = lanes.reshape(-1)[places]
    if fault := out_of_order(values, descending):
        return f"in the order of the indices, {fault}"
    if stable:
        minus_zero = (values == 0) & np.signbit(values)
        for kept in (minus_zero, ~minus_zero & (values == values)):
            v, i = values[kept], places[kept]
            if (wrong := (v[:-1] == v[1:]) & (i[:-1] > i[1:])).any():
                k = wrong.argmax()
                return f"index {i[k] % length} comes before {i[k + 1] % length}, though both hold {v[k]}"
    return None


def are_the_top(got: Any, x: Any, k: int, axis: int, largest: bool) -> str | None:
    """They may be in any order. x has no NaN."""
    shape = list(x.shape)
    shape[axis] = k
    if list(got.shape) != shape:
        return f"the values have shape {got.shape}, not {tuple(shape)}"
    if not got.size:
        return None
    found, ascending = np.sort(lanes_along(got, axis)), np.sort(lanes_along(x, axis))
    want = ascending[:, -k:] if largest else ascending[:, :k]
    wrong = (found != want).any(1)
    return f"a lane gave {found[wrong][0]}, not {want[wrong][0]} in some order" if wrong.any() else None


def lead_to_values(indices: Any, values: Any, x: Any, axis: int) -> str | None:
    """No element is taken twice. An index may count from the end."""
    if indices.shape != values.shape:
        return f"the indices have shape {indices.shape}, and the values {values.shape}"
    if not indices.size:
        return None
    length, places = x.shape[axis], lanes_along(indices, axis).astype("int64")
    if (outside := (places < -length) | (places >= length)).any():
        return f"the index {places[outside][0]} is outside a lane of {length}"
    ascending = np.sort(places % length)
    if (twice := ascending[:, 1:] == ascending[:, :-1]).any():
        return f"a lane has the index {ascending[:, 1:][twice][0]} twice"
    led, given = np.take_along_axis(lanes_along(x, axis), places, 1), lanes_along(values, axis)
    if (wrong := led != given).any():
        return f"the index {places[wrong][0]} leads to {led[wrong][0]}, not to {given[wrong][0]}"
    return None


def lies_between(got: Any, low: Any, high: Any) -> str | None:
    if got.shape == low.shape and ((low <= got) & (got <= high)).all():
        return None
    return f"out is {got.tolist()}, not between {low.tolist()} and {high.tolist()}"


def distinct_numbers(x: Any) -> Any:
    """Ascending, and without NaN."""
    return without_ties(np.sort(x[x == x]))


def without_ties(ascending: Any) -> Any:
    return np.concatenate([ascending[:1], ascending[1:][ascending[1:] != ascending[:-1]]])


def miscounts(values: Any, counts: Any, x: Any, judged: Any = True) -> str | None:
    """Each count belongs to the value in its place."""
    values, counts, numbers = values.reshape(-1), counts.reshape(-1), np.sort(x[x == x])
    wrong = judged & (counts != (due := occurrences(values, numbers)))
    return (
        f"the count for {values[wrong][0]} is {counts[wrong][0]}, not {due[wrong][0]}"
        if wrong.any()
        else None
    )


def occurrences(values: Any, ascending: Any) -> Any:
    return np.where(
        values != values, 1, ascending.searchsorted(values, "right") - ascending.searchsorted(values)
    )


def describes_set(*parts: Any, names: Any, x: Any, excused: str = "", paired: bool = True) -> str | None:
    """`parts` are the arrays that `names` lists. Elements may come in any order.

    How NaNs are grouped is not judged if "nan" is `excused`, nor how zeros are if "zero" is.
    Unless `paired`, the counts need not be in the order of the values.
    """
    found = {name: part.reshape(-1) for name, part in zip(names, parts, strict=True)}
    values, flat = found["values"], x.reshape(-1)
    nan, numbers = values != values, np.sort(flat[flat == flat])
    judged = ~(nan if excused == "nan" else (values == 0) & (excused == "zero"))
    ours, theirs = without_ties(numbers), distinct_numbers(values)
    if len(ours) != len(theirs) or (ours != theirs).any():
        odd = set(ours.tolist()) ^ set(theirs.tolist())
        return f"{min(odd, key=repr)} is in only one of x and the unique values"
    if (judged & ~nan).sum() > len(ours) - (excused == "zero" and 0 in ours):
        return f"the unique values repeat: {values}"
    wanted = len(flat) - len(numbers)
    if not (min(wanted, 1) if excused == "nan" else wanted) <= nan.sum() <= wanted:
        return f"the unique values hold {nan.sum()} NaNs, and x holds {wanted}"
    for name, entries in found.items():
        if len(entries) != len(flat if name == "inverse_indices" else values):
            return f"{name} has {len(entries)} entries for {len(values)} unique values of {len(flat)}"
    for name, start, end in [("inverse_indices", values, flat), ("indices", flat, values)]:
        if name in found and (fault := misleads(found[name], start, end)):
            return f"{name}{fault}"
    if "indices" in found:
        places, first = np.arange(len(flat))[flat == flat], np.full(len(ours), len(flat))
        np.minimum.at(first, ours.searchsorted(flat[places]), places)
        v, indices = values[judged & ~nan], found["indices"][judged & ~nan]
        if (wrong := indices != first[ours.searchsorted(v)]).any():
            return f"the index for {v[wrong][0]} is {indices[wrong][0]}, which is not its first"
    if "counts" in found and paired:
        return miscounts(values, found["counts"], x, judged)
    if "counts" in found and judged.all():
        counts, due = np.sort(found["counts"]), np.sort(occurrences(values, numbers))
        return f"in ascending order the counts are {counts}, not {due}" if (counts != due).any() else None
    return None


def misleads(indices: Any, start: Any, end: Any) -> str | None:
    """`start[indices]` is to be `end`."""
    led = start.take(indices.astype("int64"), mode="clip")
    wrong = (indices < 0) | (indices >= len(start)) | (led != end) & ((led == led) | (end == end))
    if not wrong.any():
        return None
    return f"[{wrong.argmax()}] is {indices[wrong][0]}, which does not lead to {end[wrong][0]}"
