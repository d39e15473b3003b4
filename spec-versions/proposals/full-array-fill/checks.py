import math

from array_api_tests.api import (
    Call,
    Case,
    DType,
    Equals,
    HasDtype,
    arrays,
    check,
    choice,
    dtypes,
    over,
)


@check("full", clauses=["array-fill", "array-fill-dtype"])
@over(
    fill=arrays(dtypes("all"), choice({"0-d": ()}, role="shape"), layouts=["plain"]),
    sides=choice([(2,), (), (0,), (3, 4)], role="shape"),
    named=choice([False, True]),
)
def test_array_fill(run, fill, sides, named):
    expect = {"array-fill": Equals(fill.data.repeat(math.prod(sides)).reshape(sides))}
    if named:
        return Case(Call("full", sides, fill, dtype=DType(fill.dtype)), expect)
    return Case(Call("full", sides, fill), expect | {"array-fill-dtype": HasDtype(fill.dtype)})
