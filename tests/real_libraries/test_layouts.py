"""Layouts and representations really arrive in real libraries, or the run says that they cannot."""

import pytest

from ..harness import python, suite


def layouts(module, report, function="pi", *chosen, **options):
    done = suite(
        module, f"--array-api-function={function}", *chosen, report=report / "report.json", **options
    )
    return done, done.report["options"]["layouts"]


def test_numpy_has_every_view(tmp_path):
    done, found = layouts("numpy", tmp_path)
    assert {name for name, word in found.items() if word != "confirmed"} == {"conjugated", "negated"}
    assert "cannot be made" not in done.output


def test_torch_has_no_negative_strides_and_the_header_says_so(tmp_path):
    done, found = layouts("array_api_compat.torch", tmp_path)
    assert {name for name, word in found.items() if word == "cannot be made"} == {"reversed", "all reversed"}
    assert "are not tested: reversed, all reversed." in done.output


def test_a_view_that_comes_as_a_copy_does_not_count(tmp_path):
    copying = "import numpy, types; xp = types.SimpleNamespace(**vars(numpy)); "
    copying += "xp.permute_dims = lambda x, a: x.T.copy()"
    assert layouts(f"exec({copying!r})", tmp_path)[1]["transposed"] == "cannot be made"


def test_jax_is_given_sharded_arrays_where_it_has_two_devices(tmp_path):
    done, found = layouts(
        "jax.numpy", tmp_path, "positive", "-k", "test_elementwise", env={"JAX_NUM_CPU_DEVICES": "2"}
    )
    assert (found, done.code) == ({"sharded": "confirmed"}, 0)


@pytest.mark.parametrize(
    ("module", "result", "representation"),
    [
        ("array_api_compat.dask.array", "cumulative_prod/as-successive-operations", "chunks of two"),
        ("sparse", "tril/values", "fill value of one"),
    ],
)
def test_a_representation_finds_a_real_bug(tmp_path, module, result, representation):
    chosen = "-k", "test_statistics_special or test_triangle"
    done, found = layouts(module, tmp_path, result.partition("/")[0], *chosen)
    assert set(found.values()) == {"confirmed"}
    failures = done.results[result]["failures"]
    failure = next(f for f in failures if any(representation in classes for classes in f["when"].values()))
    finished = python("-c", failure["repro"])
    assert finished.code != 0 and "NameError" not in finished.output
