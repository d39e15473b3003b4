"""Libraries that depart from the standard in their own ways are blamed only for what they do."""

from importlib.util import find_spec

import numpy as np
import pytest

from array_api_tests.errors import Inapplicable
from array_api_tests.spaces.covering import Forbidden, Search
from array_api_tests.spaces.keys import IndexObject, held_in, spelled
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from faults.scoring import results_of

from ..harness import reproduces, suite

MARRAY = "exec('import marray, array_api_strict; xp = marray.masked_namespace(array_api_strict)')"


def run(folder, module, functions, *args, profile="quick", **env):
    options = [f"--array-api-function={functions}", f"--array-api-profile={profile}", *args]
    done = suite(module, *options, report=folder / "report.json", env=env)
    assert done.report["complete"] and not done.report["suite_errors"], done.output
    return done


def outcomes(done, *ids):
    return {done.results[name]["outcome"] for name in ids}


def numpy_with(*changes):
    """NumPy's namespace with no inspection API, after these statements."""
    lines = ["import types, numpy as np", "xp = types.SimpleNamespace(**vars(np))"]
    return f"exec({'; '.join([*lines, 'del xp.__array_namespace_info__', *changes])!r})"


@pytest.fixture(scope="module")
def mlx(tmp_path_factory):
    if not find_spec("mlx"):
        pytest.skip("MLX has no build for this platform")
    functions = "bool,int8,logical_not,all,argmax,take,__dlpack__,zeros_like,__ror__,squeeze"
    return run(tmp_path_factory.mktemp("mlx"), "mlx.core", functions)


def test_a_missing_dtype_name_fails_once(mlx):
    assert outcomes(mlx, "bool/present") == {"failed"}
    assert outcomes(mlx, "logical_not/values", "logical_not/dtype", "all/dtype", "int8/equality") == {
        "passed"
    }


def test_reproducers_do_without_the_missing_name(mlx):
    scripts = [failure["repro"] for name in mlx.failed for failure in mlx.results[name]["failures"]]
    assert all(map(reproduces, scripts))
    script = next(script for script in scripts if "dtype=bool_dtype" in script)
    exec(script.partition("\nout = ")[0], {})  # its inputs can be made


def test_an_unsigned_argmax_does_not_decide_the_index_dtype(mlx):
    assert "uint32, not int32" in mlx.results["argmax/dtype"]["failures"][0]["message"]
    assert outcomes(mlx, "argmax/values", "take/negative-indices") == {"passed"}


def test_a_refused_device_keyword_blocks_nothing_on_the_only_device(mlx):
    assert "zeros_like/device" in mlx.failed
    assert outcomes(mlx, "__dlpack__/host-export") == {"passed"}
    assert not [name for name, result in mlx.results.items() if "needs asarray" in result["reason"]]


def test_an_operator_of_every_class_is_not_taken_for_the_arrays(mlx):
    assert {name for name in mlx.failed if name.startswith("__ror__")} == {"__ror__/present"}
    assert mlx.results["__ror__/values"]["reason"] == "needs __ror__, which is missing"


def test_views_count_wherever_a_library_starts_its_arrays(mlx):
    layouts = mlx.report["options"]["layouts"]
    assert {layouts[name] for name in ("strided", "reversed", "offset", "broadcast")} == {"confirmed"}


def test_a_signature_is_tried_with_an_axis_of_one(mlx):
    assert outcomes(mlx, "squeeze/signature") == {"passed"}


def test_with_no_right_witness_the_wrong_default_still_fails():
    wrong = [f"xp.{f} = lambda *a, **k: np.{f}(*a, **k).astype('uint8')" for f in ("argmax", "argmin")]
    found = results_of(["argmin"], numpy_with(*wrong), clause="dtype", max_size=64)
    assert "uint8, not int64" in found["argmin/dtype"].failures[0].message


def test_any_missing_dtype_name_has_a_stand_in():
    module = numpy_with("del xp.int16", "xp.bitwise_invert = np.positive")
    failures = results_of(["bitwise_invert"], module, max_size=8)["bitwise_invert/values"].failures
    script = next(failure.repro for failure in failures if failure.dtypes == ["int16"])
    assert reproduces(script) and not reproduces(script.replace("xp.bitwise_invert(", "np.invert("))


def test_indices_never_wrap_around():
    with pytest.raises(Inapplicable):
        held_in("uint32", np.array([-1]))


@pytest.mark.parametrize("way_out", [False, True])
def test_the_planner_is_not_lost_among_the_conditions_of_failures(way_out):
    """Its silence would be filed as a hang of the library. The last two factors clash, after 10**12 rows."""
    clashes = [Forbidden({0: 1 if way_out else -1, 12: 1 << a, 13: 1 << b}) for a in (0, 1) for b in (0, 1)]
    rows = Search([2**10 - 1] * 12 + [3, 3], clashes, [], rotate=False).row([None] * 14)
    assert [row[0] > 0 for row in rows] == [True] * way_out


def test_an_array_whose_export_is_refused_is_still_read(tmp_path):
    done = run(tmp_path, MARRAY, "broadcast_to,__dlpack__", "-k", "broadcast_to or export_copy")
    assert outcomes(done, "broadcast_to/values", "broadcast_to/dtype") == {"passed"}
    # One of its devices has no float64, which is no fault of `asarray`.
    assert "asarray" not in done.results["__dlpack__/no-copy"]["reason"]


def test_one_refused_dtype_is_no_refusal_of_arrays(tmp_path):
    done = run(tmp_path, "blosc2", "__rand__", "--array-api-topic=values")
    assert outcomes(done, "__rand__/values") == {"failed"}
    # Its slices are NumPy arrays.
    assert done.report["options"]["layouts"]["strided"] == "cannot be made"


def test_an_index_object_is_an_ordinary_object():
    # Code that looks at `__module__`, as pickling and dispatch do, must find one.
    assert Target(load_namespace("numpy")).ask(f"type({spelled(IndexObject(1)).source}).__module__")


@pytest.mark.parametrize("count", [1, 2])
def test_listed_devices_need_not_equal_what_arrays_report(tmp_path, count):
    functions, topic = "device,zeros_like,ones_like", "--array-api-topic=device"
    done = run(tmp_path, "tests.libraries.queued", functions, topic, profile="default", DEVICES=str(count))
    assert outcomes(done, "device/values", "zeros_like/device", "zeros_like/device-inferred") == {"passed"}
    assert done.failed == ({"ones_like/device"} if count > 1 else set())


def test_an_array_is_not_judged_by_what_was_read_of_a_refused_step(tmp_path):
    """blosc2 refuses steps after they have made an array, whose name a new array then takes."""
    done = run(
        tmp_path, "blosc2", "asarray", "--array-api-version=2025.12", "-k", "stateful", profile="default"
    )
    assert done.results["asarray/after-other-calls"]["outcome"] == "passed"
    assert not done.failed
