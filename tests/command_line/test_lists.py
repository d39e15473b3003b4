"""The official suite's ids and lists."""

import pytest

from array_api_tests.official.lists import Resolver, read_list
from array_api_tests.spec import load_spec, releases

from ..harness import suite
from ..running import assert_refused, run

SPEC = load_spec(releases()[-1])
FLIP = "array_api_tests/test_manipulation_functions.py::test_flip"
OPERATIONS = "array_api_tests/test_operators_and_elementwise_functions.py"
SPECIAL = "array_api_tests/test_special_cases.py"
resolve = Resolver(SPEC).resolve


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("array_api_tests/test_has_names.py::test_has_names[linalg-matmul]", "linalg.matmul/present"),
        ("array_api_tests/test_has_names.py::test_has_names[linear_algebra-matmul]", "matmul/present"),
        ("array_api_tests/test_has_names.py::test_has_names[array_attribute-mT]", "mT/present"),
        ("array_api_tests/test_signatures.py::test_extension_func_signature[fft.rfft]", "fft.rfft/signature"),
        ("array_api_tests/test_signatures.py::test_array_method_signature[__add__]", "__add__/signature"),
        ("test_data_type_functions.py::TestResultType::test_with_scalars", "result_type/scalars"),
        ("test_data_type_functions.py::TestBroadcastShapes::test_empty", "broadcast_shapes/no-shapes"),
        (f"{SPECIAL}::test_nan_propagation[max]", "max/nan"),
        (f"{SPECIAL}::test_empty_arrays[prod]", "prod/empty"),
        (f"{SPECIAL}::test_unary[sqrt(x_i is -0) -> -0]", "sqrt/minus-zero"),
        (f"{SPECIAL}::test_unary[round(x_i is +0) -> +0]", "round/plus-zero"),
        (f"{SPECIAL}::test_unary[round(modf(i)[0] == 0.5) -> Decimal(i)]", "round/tie"),
        (f"{SPECIAL}::test_unary[sign((x_i is -0 or x_i == +0)) -> 0]", "sign/zero"),
        (
            f"{SPECIAL}::test_unary[exp(real(x_i) is NaN and imag(x_i) is NaN) -> NaN]",
            "exp/complex-nan-and-nan",
        ),
        (f"{SPECIAL}::test_iop[__iadd__(x1_i is NaN or x2_i is NaN) -> NaN]", "__iadd__/either-nan"),
        (
            f"{SPECIAL}::test_binary[multiply(copysign(1, x1_i) == copysign(1, x2_i)) -> x]",
            "multiply/same-signs",
        ),
        ("flip/values", "flip/values"),
        ("linalg.*vals*/present", "linalg.eigvals/present linalg.eigvalsh/present linalg.svdvals/present"),
    ],
)
def test_an_id_maps_to_exactly_these(text, ids):
    assert resolve(text).ids == set(ids.split())


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        (f"{OPERATIONS}::test_cos", "cos/values cos/dtype", "cosh/values cos/signature cos/plus-zero"),
        (f"{OPERATIONS}::test_add", "add/values __iadd__/scalars", "add/scalars __radd__/values"),
        (f"{OPERATIONS}::test_add[__iadd__(x, s)]", "__iadd__/scalars", "__iadd__/values __add__/scalars"),
        ("array_api_tests/test_add[__iadd__(x1, x2)]", "__iadd__/values", "__iadd__/scalars add/values"),
        (f"{OPERATIONS}::test_binary_with_scalars_real[add]", "add/scalars", "add/values __add__/scalars"),
        ("test_data_type_functions.py::test_astype", "astype/values", "astype/method astype/present"),
        (
            "test_creation_functions.py::test_empty",
            "empty/shape",
            "empty_like/shape broadcast_shapes/no-shapes",
        ),
        (
            "test_manipulation_functions.py::test_expand_dims",
            "expand_dims/values",
            "expand_dims/several-axes",
        ),
        ("test_set_functions.py::TestIsin", "isin/values isin/scalars", "unique_all/values"),
        ("array_api_tests/test_sorting_functions.py", "sort/values argsort/values", "sort/signature"),
        ("test_linalg.py::test_matmul", "matmul/values", "linalg.matmul/values"),
        ("test_array_object.py::test_getitem", "__getitem__/slices", "__getitem__/masks"),
        ("test_set_functions.py::test_unique_", "unique_all/values unique_values/values", "isin/values"),
        (f"{SPECIAL}::test_binary[pow", "pow/one-and-number", "__pow__/one-and-number pow/values"),
        ("array_api_tests/checks/test_astype.py::test_cast[astype]", "astype/values", "astype/present"),
    ],
)
def test_an_id_covers_only_what_its_test_judged(text, inside, outside):
    assert set(inside.split()) <= resolve(text).ids
    assert not set(outside.split()) & resolve(text).ids


def test_an_id_with_a_dtype_covers_only_that_dtype():
    assert resolve("test_data_type_functions.py::test_finfo[float32]").dtypes == {"float32"}
    assert resolve("test_data_type_functions.py::test_iinfo[dtype4]").dtypes == {"uint8"}
    assert resolve("test_array_object.py::test_scalar_casting[__int__(uint8)]").dtypes == {"uint8"}
    assert resolve("test_data_type_functions.py::test_finfo").dtypes is None


@pytest.mark.parametrize(
    "text",
    [
        "array_api_tests/test_nothing.py::test_flip",
        f"{OPERATIONS}::test_add[__nothing__(x, s)]",
        f"{SPECIAL}::test_unary[sqrt(__import__('os').abort()) -> 0]",
        f"{SPECIAL}::test_unary[sqrt(x_i is 7) -> 0]",
        f"{SPECIAL}::test_unary[sqrt({'(' * 300}) -> 0]",
        "flip/nothing",
        "::",
        "test",
        "/",
        "[",
    ],
)
def test_nonsense_maps_to_nothing(text):
    assert resolve(text) is None


CASE = f"{SPECIAL}::test_unary[sqrt(real(x_i) is -infinity and imag(x_i) is NaN) -> NaN - \\u03c0j]"


@pytest.mark.parametrize(
    "saved",
    [
        lambda line: f"{line}\r\n".encode("utf-8-sig"),
        lambda line: f"# é\r\n{line}\r\n".encode("utf-16"),
        lambda line: line.encode("utf-16-le"),
        lambda line: f"\t {line.replace('::', ' :: ')}\u00a0 \n\n".encode(),
        lambda line: ("C:\\ci\\" + line.replace("/", "\\", 1)).encode(),
        lambda line: f"FAILED {line} - AssertionError: out[0] - 1 is 'wrong' # 2".encode(),
        lambda line: f"2026-01-02T03:04:05.6Z [gw1] [ 12%] \x1b[31mFAILED\x1b[0m ../{line}".encode(),
        lambda line: f"{line} XFAIL (why) [ 12%]".encode(),
        lambda line: f'"{line}"  # why'.encode(),
    ],
)
@pytest.mark.parametrize("line", [FLIP, CASE])
def test_a_list_means_the_same_however_it_was_saved(tmp_path, line, saved):
    (tmp_path / "list.txt").write_bytes(saved(line))
    [cover] = read_list(tmp_path / "list.txt", SPEC).covers
    assert cover.ids == resolve(line).ids


def test_default_lists_are_found_and_unmapped_lines_reported(tmp_path):
    (tmp_path / "xfails.txt").write_bytes(
        f"# why\r\nFAILED {FLIP} - wrong\r\ntest_nothing\r\n".encode("utf-16")
    )
    (tmp_path / "skips.txt").write_text(
        "array_api_tests\\test_manipulation_functions.py::test_roll\n"
        f"{SPECIAL}::test_unary[sin(x_i is -0) -> -0]"
    )
    trouble = "flip:wrong roll:abort sin:minus-zero:float32"
    done = run(
        tmp_path,
        trouble,
        "--array-api-topic=values,special-cases",
        "-k",
        "not error",
        functions="flip,roll,sin",
    )
    assert done.code == 0, done.output
    assert done.results["flip/values"]["expected"]
    assert done.results["roll/values"]["reason"] == "not run, by skips.txt, line 1"
    assert [done.results[f"sin/{name}"]["outcome"] for name in ("minus-zero", "plus-zero")] == [
        "skipped",
        "passed",
    ]
    assert "Unmapped: xfails.txt, line 3: no check of 2025.12 matches test_nothing" in done.output


def test_a_listed_id_that_passes_fails_a_strict_run_unless_it_is_skipped(tmp_path):
    (tmp_path / "mine.txt").write_text(FLIP)
    options = ("--xfails-file", "mine.txt", "-o", "xfail_strict=True")
    strict = run(tmp_path, "", *options)
    assert strict.code == 1
    assert f"Fixed: mine.txt, line 1: {FLIP}" in strict.output
    skipping = run(tmp_path, "", *options, env={"ARRAY_API_TESTS_XFAIL_MARK": "skip"})
    assert (skipping.code, skipping.results["flip/values"]["outcome"]) == (0, "skipped")


def test_a_line_that_asks_more_than_the_standard_is_not_called_fixed(tmp_path):
    # NumPy gives NaN for the first, which the standard allows. The second it has right.
    cases = [
        "x1_i is +infinity and isfinite(x2_i) and x2_i > 0) -> +infinity",
        "x1_i is NaN or x2_i is NaN) -> NaN",
    ]
    path = tmp_path / "list.txt"
    path.write_text("".join(f"{SPECIAL}::test_binary[floor_divide({case}]\n" for case in cases))
    done = suite("numpy", "--array-api-function=floor_divide", "-k", "special", f"--xfails-file={path}")
    assert "Fixed: list.txt, line 2" in done.output
    assert "Fixed: list.txt, line 1" not in done.output
    assert "Not required: 1 listed" in done.output
    assert not resolve("test_data_type_functions.py::TestBroadcastShapes::test_error").is_required


def test_a_missing_list_is_refused(tmp_path):
    assert_refused(run(tmp_path, "", "--skips-file=absent.txt"), "absent.txt")
