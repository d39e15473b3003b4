import math

from array_api_tests.api import Blueprint, Call, Case, DType, Equals, HasDtype, check, grid


@check("full", clauses=["array-fill", "array-fill-dtype"])
def test_array_fill(run):
    def case(dtype, shape, named):
        fill = Blueprint(()).of(dtype)
        expect = {"array-fill": Equals(fill.data.repeat(math.prod(shape)).reshape(shape))}
        if named:
            return Case(Call("full", shape, fill, dtype=DType(dtype)), expect)
        return Case(Call("full", shape, fill), expect | {"array-fill-dtype": HasDtype(dtype)})

    run.explore(case, run.dtypes("all"), grid(shape=[(2,), (), (0,), (3, 4)], named=[False, True]))
