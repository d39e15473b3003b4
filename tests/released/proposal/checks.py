from array_api_tests.api import AllOf, Blueprint, Call, Case, HasDtype, Holds, Obeys, check, grid

MODES = [{}, {"mode": "largest"}, {"mode": "smallest"}]
ARRAYS = [Blueprint(shape, fill="scattered") for shape in [(5,), (3, 4), (2, 3, 4)]]


def lanes(data, axis):
    return data.swapaxes(axis, -1).reshape(-1, data.shape[axis]).tolist()


def are_the_top(values, data, k, axis, largest):
    shape = list(data.shape)
    shape[axis] = k
    if list(values.shape) != shape:
        return f"the values have shape {values.shape}, not {tuple(shape)}"
    for got, lane in zip(lanes(values, axis), lanes(data, axis), strict=True):
        want = sorted(lane, reverse=largest)[:k]
        if sorted(got) != sorted(want):
            return f"the values are {got}, not {want} in some order"


def point_at_the_values(values, indices, data, axis):
    if indices.shape != values.shape:
        return f"the indices have shape {indices.shape}, and the values {values.shape}"
    for got, where, lane in zip(lanes(values, axis), lanes(indices, axis), lanes(data, axis), strict=True):
        if len(set(where)) < len(where) or [lane[i] for i in where] != got:
            return f"the indices {where} are not the distinct positions of {got} in {lane}"


def rules(data, k, axis, mode):
    return {
        "values": Obeys(
            are_the_top, "out[0]", data=data, k=k, axis=axis, largest=mode.get("mode") != "smallest"
        ),
        "indices": Obeys(point_at_the_values, ["out[0]", "out[1]"], data=data, axis=axis),
    }


@check("top_k", clauses=["values", "indices", "dtype", "fields", "flattened"])
def test_top_k(run):
    def along(dtype, array, k, axis, mode):
        x = array.of(dtype)
        if -x.data.ndim <= axis < x.data.ndim and k <= x.shape[axis]:
            expect = rules(x.data, k, axis, mode) | {
                "dtype": AllOf(HasDtype(dtype, "out[0]"), HasDtype(run.default_dtype("indexing"), "out[1]")),
                "fields": Holds("isinstance(out, tuple) and out.values is out[0] and out.indices is out[1]"),
            }
            return Case(Call("top_k", x, k, axis=axis, **mode), expect)

    def flat(dtype, array, axis, mode):
        x = array.of(dtype)
        expected = AllOf(*rules(x.data.reshape(-1), 2, 0, mode).values())
        return Case(Call("top_k", x, 2, **axis, **mode), {"flattened": expected})

    run.explore(along, run.dtypes(), grid(array=ARRAYS, k=[3, 1], axis=[-1, 0, 1], mode=MODES))
    run.explore(flat, run.dtypes(), grid(array=ARRAYS[:2], axis=[{}, {"axis": None}], mode=MODES))
