import numpy as np

from array_api_tests.api import AllOf, Array, Call, Case, DType, Equals, HasDtype, Holds, Raises, check


def zero_and_one(dtype):
    return np.array([0, 1]).astype(dtype)


@check("astype", clauses=["never-copy", "copy-if-needed"])
def test_three_values_of_copy(run):
    def cast(pair, copy):
        return Call("astype", Array(zero_and_one(pair[0])), DType(pair[1]), copy=copy)

    def never(pair):
        # Between dtypes of one width, a library might manage without a copy.
        if np.dtype(pair[0]).itemsize != np.dtype(pair[1]).itemsize:
            return Case(cast(pair, False), {"never-copy": Raises(ValueError)})

    def if_needed(pair):
        converted = AllOf(HasDtype(pair[1]), Equals(zero_and_one(pair[1])))
        return Case(
            cast(pair, None), {"copy-if-needed": Holds("out is x") if pair[0] == pair[1] else converted}
        )

    real = run.dtypes("bool", "real")
    pairs = [(a, b) for a in real for b in run.dtypes("int32", "floating") if a != b]
    run.explore(never, pairs)
    run.explore(if_needed, pairs + [(dtype, dtype) for dtype in run.dtypes()])
