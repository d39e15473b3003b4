from array_api_tests.api import SMALL_SHAPES, Call, Case, DType, Holds, arrays, check, over


@check("astype", clauses=["default-no-copy"])
@over(x=arrays(shape=SMALL_SHAPES))
def test_default_is_a_no_op(run, x):
    return Case(Call("astype", x, DType(x.dtype)), {"default-no-copy": Holds("out is x")})
