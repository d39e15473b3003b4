import numpy as np

from array_api_tests.api import (
    AllOf,
    Array,
    Call,
    Case,
    DType,
    Equals,
    HasDtype,
    Holds,
    Raises,
    check,
    dtypes,
    over,
    partner_dtypes,
)


def is_worth_casting(run, source, target):
    return source == target or (
        source in run.dtypes("bool", "real") and target in run.dtypes("int32", "floating")
    )


def zero_and_one(dtype):
    return np.array([0, 1]).astype(dtype)


def cast(dtype, target, copy):
    return Call("astype", Array(zero_and_one(dtype)), DType(target), copy=copy)


@check("astype", clauses=["never-copy"])
@over(dtype=dtypes(), target=partner_dtypes(is_worth_casting))
def test_false_never_copies(run, dtype, target):
    # Between dtypes of one width, a library might manage without a copy.
    if np.dtype(dtype).itemsize == np.dtype(target).itemsize:
        return None
    return Case(cast(dtype, target, False), {"never-copy": Raises(ValueError)})


@check("astype", clauses=["copy-if-needed"])
@over(dtype=dtypes(), target=partner_dtypes(is_worth_casting))
def test_none_copies_if_needed(run, dtype, target):
    converted = AllOf(HasDtype(target), Equals(zero_and_one(target)))
    return Case(
        cast(dtype, target, None), {"copy-if-needed": Holds("out is x") if dtype == target else converted}
    )
