"""The oracle of element-wise functions, against known values and Python's own `math` and `cmath`."""

import cmath
import json
import math
from fractions import Fraction

import numpy as np
import pytest

from array_api_tests.inputs import operands
from array_api_tests.oracle.conditions import Parts
from array_api_tests.oracle.elementwise import function_of, reference
from array_api_tests.oracle.special import Members, special_table
from array_api_tests.spec import load_spec, releases, versions
from array_api_tests.spec.special import parse_rule
from faults.catalogue import Plant, plants
from faults.reference import planted
from faults.scoring import results_of

SPEC = load_spec(releases()[-1])
INF, NAN = math.inf, math.nan


def worked_out(name, dtype, *columns):
    arrays = [np.array(column, dtype, ndmin=1) for column in columns]
    return reference(function_of(SPEC.apis[name]), arrays, dtype, np.ones(len(arrays[0]), bool))


def passes(answers, dtype, *values):
    with np.errstate(all="ignore"):
        return not answers.rejects(np.array(values, dtype)).any()


@pytest.mark.parametrize(
    ("name", "dtype", "given", "right", "wrong"),
    [
        ("add", "float64", (0.1, 0.2), 0.30000000000000004, 0.3),
        ("add", "float32", (1, 2**-24), 1, 1 - 2**-24),
        ("add", "float32", (1, 2**-24), 1 + 2**-23, 1 + 2**-22),
        ("add", "float32", (1, 2**-25), 1, 1 + 2**-23),
        ("add", "float32", (1 + 2**-23, 2**-24), 1 + 2**-22, 1 + 2**-23),
        ("add", "int64", (2**53, 1), 2**53 + 1, 2**53),
        ("multiply", "float32", (3e38, -2), -INF, -3.4e38),
        ("multiply", "float64", (-0.0, 2), -0.0, 0.0),
        ("multiply", "float32", (2**-126, 0.5), 0.0, 1e-30),
        ("sqrt", "float64", (2,), 1.4142135623730951, 1.414213562373095),
        ("remainder", "float64", (-1, 3), 2, -1),
        ("remainder", "float64", (4, -2), -0.0, 0.0),
        ("remainder", "int8", (-7, 3), 2, -1),
        ("floor_divide", "float64", (1, 0.1), 9, 11),
        ("floor_divide", "float64", (1, 0.1), 10, 8),
        ("bitwise_invert", "uint8", (5,), 250, 251),
        ("bitwise_invert", "int8", (5,), -6, -5),
        ("bitwise_invert", "bool", (True,), False, True),
        ("pow", "uint64", (3, 40), 12157665459056928801, 12157665459056928768),
        ("round", "float64", (2.5,), 2, 3),
        ("ceil", "float64", (-0.5,), 0.0, -1),
        ("nextafter", "float32", (1, 0), 1 - 2**-24, 1 - 2**-23),
        ("nextafter", "float64", (-INF, 0), -1.7976931348623157e308, -INF),
        ("exp", "float64", (1,), 2.71828183, 2.7182817),
        ("logaddexp", "float64", (1, 1), 1.6931471805599453, 2),
        ("log", "complex128", (1j,), 1.5707963267948966j, -1.5707963267948966j),
        ("sign", "complex64", (3 - 4j,), 0.6 - 0.8j, 1),
    ],
)
def test_known_value(name, dtype, given, right, wrong):
    found = worked_out(name, dtype, *given)
    assert found.binding.all()
    assert passes(found.required, dtype, right)
    assert not passes(found.required, dtype, wrong)


@pytest.mark.parametrize(
    ("name", "dtype", "given"),
    [
        ("abs", "int8", (-128,)),
        ("add", "uint8", (200, 100)),
        ("floor_divide", "int32", (1, 0)),
        ("remainder", "int8", (-128, -1)),
        ("pow", "int16", (2, -1)),
        ("pow", "float64", (1, NAN)),
        ("bitwise_left_shift", "int8", (1, 7)),
        ("clip", "float32", (0, 2, 1)),
        ("multiply", "complex64", (INF, 1)),
    ],
)
def test_what_the_standard_leaves_open_is_not_defined(name, dtype, given):
    found = worked_out(name, dtype, *given)
    assert not found.defined.any()


def test_an_ill_conditioned_or_extreme_operand_is_only_advised():
    found = worked_out("sin", "float64", [1.0, math.pi, 1e22])
    assert found.binding.tolist() == [True, False, False]
    assert found.recommended.want[1:, 0].tolist() == [1.2246467991473532e-16, -0.8522008497671888]


def test_errors_are_measured_from_the_true_value():
    found = worked_out("divide", "float64", [1, 1, 1], [3, 3, 3])
    third = 1 / 3
    errors = found.errors(np.array([third, math.nextafter(third, 1), NAN]), np.arange(3))
    below = float((Fraction(1, 3) - Fraction(third)) / Fraction(math.ulp(third)))
    assert errors.tolist() == pytest.approx([below, 1 - below, 1e18])


TRANSCENDENTAL = "acos acosh asin asinh atan atanh cos cosh exp log log10 sin sinh sqrt tan tanh".split()  # noqa: SIM905


@pytest.mark.parametrize("name", TRANSCENDENTAL)
@pytest.mark.parametrize(("module", "dtype"), [(math, "float64"), (cmath, "complex128")])
def test_python_agrees_on_values(name, module, dtype):
    (x,) = operands.spanning((dtype,))
    found = worked_out(name, dtype, x)
    rows = (found.binding & np.isfinite(x)).nonzero()[0]
    assert len(rows) > 20
    got = np.array([getattr(module, name)(value) for value in x[rows].tolist()])
    assert found.errors(got, rows)[got != 0].max() < 8


@pytest.mark.parametrize("name", TRANSCENDENTAL)
def test_cmath_agrees_on_special_cases(name):
    """It raises where C signals an exception, and keeps to C99 where the standard follows a later C."""
    table, compared = special_table(function_of(SPEC.apis[name]), "complex128"), 0
    later_c = {"acosh": "complex-plus-zero-and-nan", "tanh": "complex-plus-zero-and-nan"}
    for rule, images in table.images.items():
        members = Members.joined(images)
        for i, z in enumerate(table.columns[0][members.rows].tolist()):
            try:
                got = getattr(cmath, name)(z)
            except ValueError:
                continue
            compared += 1
            assert (
                passes(members.answers[np.array([i])], "complex128", got) or later_c.get(name) == rule.name
            ), (rule, z)
    assert compared > 50


def test_float_remainder_is_pythons():
    x1, x2 = operands.spanning(("float64", "float64"))
    keep = np.isfinite(x1) & np.isfinite(x2) & (x2 != 0)
    found = worked_out("remainder", "float64", x1[keep], x2[keep])
    assert passes(
        found.required, "float64", *(a % b for a, b in zip(x1[keep].tolist(), x2[keep].tolist(), strict=True))
    )


@pytest.mark.parametrize("version", versions())
def test_every_special_case_has_members(version):
    for api in load_spec(version).apis.values():
        if api.facts.get("has_cases"):
            function = function_of(api)
            for rule in function.rules:
                for dtype in ("complex64", "complex128") if rule.complex else ("float32", "float64"):
                    assert len(special_table(function, dtype).members[rule].rows), (api.name, rule.name)


@pytest.mark.parametrize(
    ("api", "given", "names"),
    [
        ("__ipow__", (-0.0, 3.0), ["minus-zero-and-positive-odd"]),
        ("subtract", (0.0, 0.0), ["as-add-plus-zero-and-minus-zero"]),
        ("acos", (complex(0, -0.0),), ["complex-zero-and-plus-zero"]),
        ("hypot", (NAN, NAN), ["not-inf-and-nan", "nan-and-not-inf"]),
        ("sin", (1.0,), []),
    ],
)
def test_covering(api, given, names):
    is_complex = any(isinstance(operand, complex) for operand in given)
    parts = Parts.of([np.array([x], "complex128" if is_complex else "float64") for x in given])
    rules = [rule for rule in function_of(SPEC.apis[api]).rules if rule.complex == is_complex]
    assert [rule.name for rule in rules if parts.meeting(rule)[0]] == names


def test_a_rule_without_a_result_is_refused():
    with pytest.raises(ValueError, match="no ' -> '"):
        parse_rule("nan, any")


def test_accuracy_figures_are_reported_on_a_pass():
    def worse(real, x):
        return np.where(x == 2, np.nextafter(real(x).real, 9).astype(x.dtype), real(x))

    result = results_of(["sqrt"])["sqrt/accuracy"]
    figures = json.loads(json.dumps(result.details["accuracy"], allow_nan=False))
    assert result.outcome == "passed"
    assert set(figures) == {"float32", "float64", "complex64", "complex128"}
    assert 0.1 < figures["float64"]["mean_ulp"] < figures["float64"]["max_ulp"] <= 0.5
    with planted(Plant("sqrt", worse)):
        figures = results_of(["sqrt"])["sqrt/accuracy"].details["accuracy"]["float64"]
    assert (figures["worst_input"], round(figures["max_ulp"], 1)) == ("2.0", 1.4)


@pytest.mark.parametrize(
    ("plant", "others", "failing"),
    [
        ("tan:loses_the_sign_of_zero", ["tanh"], {"tan/minus-zero"}),
        ("__rsub__:is_not_reflected", ["subtract", "__sub__", "__isub__"], None),
        ("sqrt:always_above_the_cut", ["pow"], {"sqrt/complex-branch-cut"}),
    ],
)
def test_a_fault_stays_under_its_own_name(plant, others, failing):
    api = plants()[plant].api
    with planted(plants()[plant]):
        results = results_of([api, *others])
    failed = {name for name, result in results.items() if result.is_failure}
    assert {name.split("/")[0] for name in failed} == {api}
    assert failing in (None, failed)


def test_a_remainder_made_from_a_subnormal_is_not_judged():
    found = worked_out("remainder", "float32", [-155.6476, 5.5], [3.6168466e-38, 2])
    assert found.defined.tolist() == [False, True]
