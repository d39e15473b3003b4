"""Draws and enumerations reach what no class lists."""

from collections import Counter
from itertools import permutations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from array_api_tests.engine.judge import Judge
from array_api_tests.inputs import binades
from array_api_tests.inputs import dtypes as dt
from array_api_tests.inputs.arrays import Array
from array_api_tests.inputs.layouts import LAYOUTS
from array_api_tests.inputs.magnitudes import every_binade
from array_api_tests.spaces import sizes
from array_api_tests.spaces.elements import ELEMENTS, fitted
from array_api_tests.spaces.examples import example
from array_api_tests.spaces.layouts import views
from array_api_tests.spaces.planner import PROFILES
from faults.catalogue import Plant
from faults.reference import planted
from faults.scoring import catches, context_of, results_of

REPEATABLE = settings(max_examples=300, derandomize=True, database=None, deadline=None)
VIEWS = views(frozenset(LAYOUTS))
NUMPY = context_of("numpy")


def made(shape, view):
    x = Array(np.arange(np.prod(shape, dtype=int), dtype="float64").reshape(shape)).viewed(view)
    return x, NUMPY.target.put(x, NUMPY.device)


@REPEATABLE
@given(sizes.shapes(2**10, empty=False), VIEWS)
def test_any_view_shows_the_values_of_its_array(shape, view):
    x, inside = made(shape, view)
    assert inside.layout == x.layout
    assert inside.value.shape == shape and (inside.value == x.data).all()


def test_views_have_every_order_of_axes_and_any_stride_on_an_axis_of_one():
    drawn = [view for number in range(400) for view in example(VIEWS, 0, number)]
    dense = [
        x for view in drawn if (x := made((2, 3, 4), view)[1].value).base is not None and x.base.size == 24
    ]
    plain = (2, 1, 0)
    assert {plain, *(tuple(np.argsort(x.strides)) for x in dense if min(x.strides) > 0)} == {
        *permutations(plain)
    }
    assert {0, 7 * 8} <= {made((3, 1), view)[1].value.strides[1] for view in drawn}
    assert any(made((), view)[1].value.base is not None for view in drawn)


@REPEATABLE
@given(ELEMENTS["any"], st.sampled_from([d for d in dt.STANDARD if not dt.is_complex(d)]))
def test_a_drawn_element_fits_any_dtype_and_is_never_subnormal(element, dtype):
    held = np.array(fitted(element, dtype), dtype).item()
    assert not (dt.is_floating(dtype) and 0 < abs(held) < dt.smallest_normal(dtype))
    assert np.isfinite(held) or not np.isfinite(float(element))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_element_wise_functions_meet_every_binade_with_both_signs(dtype):
    far = [x for n in range(binades.far_arrays(dtype)) for x in binades.far_rows(dtype, 1, n)[0].tolist()]
    met = {(x > 0, int(np.frexp(x)[1])) for x in [*far, *every_binade(dtype)]}
    info = np.finfo(dtype)
    assert met >= {(sign, e) for sign in (True, False) for e in range(info.minexp + 2, info.maxexp + 1)}


def is_permuted(x):
    return isinstance(x, np.ndarray) and not x.flags.forc and x.base is not None and x.base.size == x.size


FAULTS = {
    "one far binade": Plant("abs", lambda real, x: real(x) * (np.frexp(real(x) * 1.0)[1] != 700)),
    "one tuple of axes": Plant("max", lambda real, x, **kw: real(x, **kw) + (kw.get("axis") == (3, -4, 1))),
    "one permutation": Plant("permute_dims", lambda real, x, axes: real(x, axes) * (axes != (2, -4, 3, 1))),
    "a permuted second operand": Plant("add", lambda real, x1, x2: real(x1, x2) + is_permuted(x2)),
    "a length between classes": Plant(
        "flip", lambda real, x, **kw: x if 129 < x.size < 1000 else real(x, **kw)
    ),
    "a 0-d operand beyond the other's range": Plant(
        "less_equal",
        lambda real, x1, x2: real(
            x1,
            x2.astype(x1.dtype)
            if np.ndim(x1) and getattr(x2, "dtype", "") == "int16" and not x2.ndim
            else x2,
        ),
    ),
    "a product with its own transpose": Plant(
        "matmul", lambda real, x1, x2: real(x1, x2) * (x1 is x2 or not np.shares_memory(x1, x2))
    ),
}


@pytest.mark.parametrize("plant", FAULTS.values(), ids=FAULTS)
def test_a_fault_that_no_class_lists_is_caught(plant):
    assert catches(plant)


def test_a_result_of_another_library_fails():
    def leaks(real, x, **options):
        return real(x, **options)._data if options.get("axis") == 0 else real(x, **options)

    with planted(Plant("sum", leaks, raw=True)):
        failures = results_of(["sum"])["sum/own-array"].failures
    assert {failure.kind for failure in failures} == {"foreign array"}


def test_a_result_of_another_library_is_still_tried_in_sequences():
    with planted(Plant("all", lambda real, x, **options: real(x, **options)._data, raw=True)):
        results = results_of(["all"])
    assert (results["all/own-array"].outcome, results["all/result-lasts"].outcome) == ("failed", "passed")


def test_a_fifth_of_the_cases_have_drawn_inputs():
    counts, real = Counter(), Judge.verdict

    def counting(judge, case, dtypes, device, point=None):
        counts[bool(point and "drawn" in point.classes.values())] += 1
        return real(judge, case, dtypes, device, point)

    with patch.object(Judge, "verdict", counting):
        results_of(["sin", "add", "take", "sort", "linalg.inv"], "numpy")
    assert counts[True] > counts.total() / 5


@pytest.mark.parametrize(
    ("cost", "profile"), [("slow", "default"), ("compiles", "default"), ("very slow", "thorough")]
)
def test_a_slow_library_is_asked_abstractly_what_its_plan_leaves_out(cost, profile):
    def narrows(real, x, **options):
        out = real(x, **options)
        return out.astype("int8") if x.dtype == "uint32" and x.ndim == 7 else out

    with planted(Plant("flip", narrows)):
        (failure,) = results_of(["flip"], cost=cost, profile=PROFILES[profile])["flip/dtype"].failures
    assert failure.dtypes == ["uint32"] and "xp.flip(x" in failure.repro and "on_zeros" not in failure.repro


def test_what_only_fails_abstractly_is_no_failure():
    def needs_values(real, x, **options):
        raise TypeError("no values")

    with patch("faults.scoring.on_zeros", needs_values):
        assert not any(result.is_failure for result in results_of(["flip"], cost="compiles").values())
