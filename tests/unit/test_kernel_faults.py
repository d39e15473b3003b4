"""Each model-written kernel fault shows on its witness, and keeps quiet on plain calls."""

import copy
import itertools

import numpy as np
import pytest

from array_api_tests.spec import load_spec
from faults.catalogue import collection
from faults.mended import implementation

APIS = load_spec("2025.12").apis
FAULTS = collection("kernels")
SHAPES = [(), (0,), (1,), (3,), (2, 0), (0, 0), (2, 3), (3, 3), (2, 3, 3)]
DTYPES = ["bool", "int8", "uint8", "int64", "uint64", "float32", "float64", "complex128"]


def _leaves(value):
    if isinstance(value, tuple | list):
        return [leaf for item in value for leaf in _leaves(item)]
    return [np.asarray(value)] if isinstance(value, np.ndarray | np.generic) else []


def _outcome(function, args, kwargs):
    """The exception or the aliasing, and the arrays: results, then arguments as they are afterwards."""
    try:
        with np.errstate(all="ignore"):
            results = _leaves(function(*args, **kwargs))
    except Exception as error:
        return type(error), []
    given = _leaves(args)
    return [any(np.shares_memory(result, x) for x in given) for result in results], results + given


def _same(x, y):
    if (x.dtype, x.shape) != (y.dtype, y.shape):
        return False
    return np.allclose(x, y, rtol=1e-3, atol=0, equal_nan=True) if x.dtype.kind in "fc" else (x == y).all()


def _compare(fault, make_call):
    """Whether the call is valid, whether the fault raises on it, and whether it changes the outcome."""
    real = implementation(APIS[fault.plants()[0].api])
    expected, sound = _outcome(real, *make_call())
    found, faulty = _outcome(
        lambda *args, **kwargs: fault.plants()[0].function(real, *args, **kwargs), *make_call()
    )
    differs = expected != found or not all(map(_same, sound, faulty))
    return isinstance(expected, list), not isinstance(found, list), differs


def _plain_arguments(api, x):
    index = np.zeros((1,) * x.ndim, "int64")
    special = {
        "__getitem__": [(x, ...), (x, x != 0), (x, (0,) * x.ndim), (x, (index,) * x.ndim), (x, slice(0, 2))],
        "__setitem__": [(x, ..., 0), (x, x != 0, 1), (x, (), x.copy()), (x, slice(0, 2), 0)],
        "arange": [(x.size,), (1, x.size, 2), (0.5, x.size)],
        "astype": [(x, x.dtype), (x, np.dtype("complex128"))],
        "broadcast_to": [(x, (2, 2, *x.shape))],
        "concat": [([x],), ([x, x],)],
        "eye": [(x.size,), (x.size, x.ndim)],
        "full": [(x.shape, 1), (x.shape, 1j)],
        "linalg.cholesky": [(np.eye(x.size, dtype=x.dtype),)],
        "linspace": [(0, 1, x.size)],
        "moveaxis": [(x, 0, -1), (x, (), ())],
        "permute_dims": [(x, tuple(range(x.ndim))[::-1])],
        "reshape": [(x, (-1,))],
        "stack": [([x],), ([x, x],)],
        "take": [(x, np.array([0, -1])), (x, np.array([], "int64"))],
        "take_along_axis": [(x, index)],
        "tile": [(x, ()), (x, (2, 2))],
        "where": [(x != 0, x, 1), (x != 0, x, x)],
    }
    if api in special:
        return special[api]
    required = [part for part in APIS[api].signature[1:-1].split(",") if part.strip() not in "/*"]
    if len([part for part in required if "=" not in part]) + APIS[api].on_array == 1:
        return [(x,)]
    if api in ("full_like", "linalg.matrix_power", "repeat", "roll"):
        return [(x, 0), (x, 2)]
    if api in ("__matmul__", "linalg.solve", "matmul", "tensordot", "vecdot"):
        return [(x, x.copy())]
    return [(x, x.copy()), (x, 2), (x, True), *([] if APIS[api].on_array else [(2, x)])]


@pytest.mark.parametrize("name", FAULTS)
def test_the_witness_is_valid_and_shows_the_fault(name):
    assert _compare(FAULTS[name], FAULTS[name].witness) == (True, False, True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FAULTS)
def test_plain_calls_are_left_alone(name):
    fault, valid_calls = FAULTS[name], 0
    for shape, dtype in itertools.product(SHAPES, DTYPES):
        x = np.asarray(np.random.default_rng(1).integers(1, 6, shape), dtype)
        for args in _plain_arguments(fault.plants()[0].api, x):
            valid, _, differs = _compare(fault, lambda args=args: (copy.deepcopy(args), {}))
            assert not (valid and differs), args
            valid_calls += valid
    assert valid_calls
