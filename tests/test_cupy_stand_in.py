"""Holds the stand-in to the real CuPy, as far as that can be asked without a GPU."""

import inspect
from functools import reduce

import numpy as np
import pytest

from array_api_tests.cases.capsules import consume, read_capsule
from array_api_tests.spec import load_spec, releases

from .libraries.no_gpu import cupy as stand_in
from .libraries.no_gpu.cupy import _kernels, _table

TABLED = [name for names in (_table.SHARED, _table.UFUNCS, *_table.FUNCTIONS) for name in names.split()]


@pytest.fixture(scope="module")
def real():
    return pytest.importorskip("cupy")


@pytest.fixture(params=["stand-in", "real"])
def either(request):
    return stand_in if request.param == "stand-in" else request.getfixturevalue("real")


def find(module, path):
    return reduce(lambda owner, name: getattr(owner, name, ...), path.split("."), module)


def parameters(function):
    try:
        return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]
    except ValueError:
        return "unreadable"


def test_it_has_and_lacks_the_same_names(real):
    standard = [
        f"ndarray.{name}" if api.on_array else name for name, api in load_spec(releases()[-1]).apis.items()
    ]
    paths = [*standard, *TABLED, "array_api"]
    ours, theirs = ({path for path in paths if find(each, path) is not ...} for each in (stand_in, real))
    assert ours == theirs
    assert not ours & {"__array_namespace_info__", "ndarray.to_device", "ndarray.__index__", "vecdot"}


def test_functions_have_the_same_parameters_and_dtypes_are_the_same_objects(real):
    paths = [*_table.UFUNCS.split(), *(name for names in _table.FUNCTIONS for name in names.split())]
    ours, theirs = ({path: parameters(find(each, path)) for path in paths} for each in (stand_in, real))
    assert ours == theirs
    assert not [path for path in _table.SHARED.split() if find(stand_in, path) is not find(real, path)]


def array_of(module):
    """With no GPU, CuPy can still describe memory that it never touches."""
    if module is stand_in:
        return stand_in.ones(2)
    return module.ndarray(
        (2,), memptr=module.cuda.MemoryPointer(module.cuda.UnownedMemory(0, 16, None, 0), 0)
    )


@pytest.mark.parametrize(
    ("source", "error"),
    [
        *(
            (f"xp.{name}(2, device=None)", TypeError)
            for name in ("zeros", "empty", "eye", "arange", "asarray")
        ),
        ("xp.astype(host, 'float32')", TypeError),
        ("xp.from_dlpack(host)", TypeError),
        ("xp.from_dlpack(host, device=(2, 0))", NotImplementedError),
        ("xp.from_dlpack(object())", ValueError),
        ("xp.linalg.cross(x, x[:1])", ValueError),
        ("np.asarray(x)", TypeError),
        ("x.__dlpack__(copy=True)", BufferError),
        ("x.mT", ValueError),
        ("x.shape = (3,)", ValueError),
    ],
)
def test_both_refuse_alike(either, source, error):
    scope = {"xp": either, "np": np, "host": np.ones(2), "x": array_of(either)}
    with pytest.raises(error):
        exec(source, scope)


@pytest.mark.parametrize(
    ("keywords", "error"),
    [
        ({"dl_device": (1, 0), "copy": False}, ValueError),
        ({"dl_device": (7, 0)}, BufferError),
        ({"stream": -2}, ValueError),
    ],
)
def test_exports_that_cupy_refuses_only_after_asking_the_driver(either, keywords, error):
    if either is not stand_in and not either.is_available():
        pytest.skip("this machine has no GPU")
    with pytest.raises(error):
        either.ones(2).__dlpack__(**keywords)


def test_capsules_are_on_the_gpu_unless_the_host_is_asked_for():
    with stand_in.cuda.Device(1):
        x = stand_in.asarray([1.0, 2.0])
    for version in (None, (1, 0)):
        found = read_capsule(x.__dlpack__(max_version=version))
        assert (found["device"], found["address"]) == ((2, 1), x.data.ptr)
    capsule = x.__dlpack__(max_version=(1, 0), dl_device=(1, 0))
    assert read_capsule(capsule)["is_copied"]
    assert consume(capsule).tolist() == [1.0, 2.0]
    assert stand_in.from_dlpack(x).device == x.device


def test_a_kernel_is_counted_for_each_operation_dtypes_rank_and_contiguity(monkeypatch):
    x, y, z = (stand_in.asarray(np.ones(shape)) for shape in (4, 9, (2, 2)))
    single = stand_in.asarray(np.ones(4, "float32"))
    monkeypatch.setattr(_kernels, "compiled", set())
    for each in (x + x, stand_in.add(y, y), x[:0] * x[:0], x[::2], z + z, x + single, -x, -x[::2]):
        assert isinstance(each, stand_in.ndarray)
    assert _kernels.compiled == {
        "add float64[1] float64[1] -> float64",
        "add float64[2] float64[2] -> float64",
        "add float64[1] float32[1] -> float64",
        "negative float64[1] -> float64",
        "negative float64[1, strided] -> float64",
    }
