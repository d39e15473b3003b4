from array_api_tests.api import ARRAYS, Call, Case, DType, Holds, check, grid


@check("astype", clauses=["default-no-copy"])
def test_default_is_a_no_op(run):
    def case(dtype, array):
        return Case(Call("astype", array.of(dtype), DType(dtype)), {"default-no-copy": Holds("out is x")})

    run.explore(case, run.dtypes(), grid(array=ARRAYS))
