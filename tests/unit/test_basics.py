"""The indexing oracle, and behaviour of the basic checks that one planted fault cannot show."""

import numpy as np
import pytest

from array_api_tests.oracle.indexing import along_axis, picked
from array_api_tests.spaces import keys
from array_api_tests.spaces.factors import Space
from array_api_tests.spaces.planner import PROFILES, Budget, plan
from array_api_tests.spaces.shapes import SMALL_SHAPES
from faults.catalogue import Plant
from faults.reference import planted
from faults.scoring import results_of


def test_oracle_agrees_with_numpy():
    space = Space({"shape": SMALL_SHAPES, "axis": keys.KEY_AXES, "part": keys.PARTS, "others": keys.OTHERS})
    for point in plan(space, Budget(3, (0, 0, 0))):
        shape, numbered = point.values["shape"], np.arange(np.prod(point.values["shape"], dtype=int))
        for key in (keys.basic_key(**point.values, new=new) for new in [(), (1,)]):
            np.testing.assert_array_equal(picked(shape, key), numbered.reshape(shape)[key], strict=True)


def test_oracle_agrees_with_numpy_on_arrays():
    numbered, order = np.arange(24).reshape(2, 3, 4), keys.INDEX_ORDERS.classes["both signs"]
    masks = [numbered % 5 == 0, numbered[..., 0] % 3 > 0, np.array(True), np.zeros((2, 0), bool)]
    for key in [*masks, (keys.indices(order, (2, 1), 2), -1, keys.indices(order, (5,), 4))]:
        np.testing.assert_array_equal(picked(numbered.shape, key), numbered[key], strict=True)


def test_along_axis_agrees_with_numpy():
    numbered, indices = np.arange(8).reshape(2, 1, 4), keys.indices(keys.scattered, (1, 3, 5), 8) - 4
    want = np.take_along_axis(numbered, indices, -1)
    np.testing.assert_array_equal(along_axis(numbered.shape, indices, -1), want, strict=True)


def test_masks_are_skipped_on_request():
    results = results_of(["__getitem__", "shape"], disabled=frozenset(["boolean indexing"]))
    for name in ("__getitem__/masks", "__getitem__/mask-shape", "shape/data-dependent"):
        assert results[name].outcome == "skipped"
        assert "boolean indexing" in results[name].reason
    assert results["__getitem__/integer-arrays"].outcome == "passed"


def test_lazy_conversion_fails_before_the_standard_allowed_it():
    def refuse(real, x):
        raise ValueError("lazy")

    with planted(Plant("__bool__", refuse)):
        assert results_of(["__bool__"], version="2022.12")["__bool__/values"].outcome == "failed"
        assert results_of(["__bool__"], version="2023.12")["__bool__/values"].outcome == "skipped"


@pytest.mark.parametrize("broken", ["zeros", "empty", "asarray"])
def test_a_broken_creation_function_is_not_blamed_on_others(broken):
    def refuse(real, *args, **kwargs):
        raise RuntimeError("broken")

    others = ["int8", "device", "__array_namespace__", "info.devices", "info.default_device", "info.dtypes"]
    with planted(Plant(broken, refuse)):
        results = results_of([*others, "info.default_dtypes", broken], profile=PROFILES["quick"])
    assert {result.function for result in results.values() if result.outcome == "failed"} == {broken}


def test_asking_for_the_namespace_leaves_the_version_alone():
    strict = pytest.importorskip("array_api_strict")
    before = strict.get_array_api_strict_flags()
    results = results_of(["__array_namespace__"], module="array_api_strict", version="2022.12")
    assert results["__array_namespace__/own-version"].outcome == "passed"
    assert strict.get_array_api_strict_flags() == before


@pytest.mark.parametrize("aware", [True, False])
def test_can_cast_has_to_mind_the_device(aware):
    def dtypes(real, device=None, kind=None):
        return {n: dtype for n, dtype in real(kind=kind).items() if (device, n) != ("second", "float64")}

    def can_cast(real, source, to):
        lacking = getattr(source, "device", None) == "second" and to == "float64"
        return real(source, to) and not (aware and lacking)

    with planted(Plant("info.dtypes", dtypes, raw=True)), planted(Plant("can_cast", can_cast, raw=True)):
        result = results_of(["can_cast"])["can_cast/device-aware"]
    assert result.outcome == ("passed" if aware else "failed")
