"""The planner's coverage, as properties over random spaces and for every space of a real check."""

from functools import cache
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from array_api_tests.engine.check import built_in_checks, jobs
from array_api_tests.engine.context import Context
from array_api_tests.engine.judge import Judge
from array_api_tests.engine.run import Run
from array_api_tests.spaces import planner, sampling
from array_api_tests.spaces.factors import Factor, Space, asking, choice
from array_api_tests.spaces.planner import PROFILES, Budget
from array_api_tests.spec import load_spec, releases
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from faults.scoring import REFERENCE

REPEATABLE = settings(max_examples=150, derandomize=True, database=None, deadline=None)
NO_LARGE = (0, 0, 0)


@st.composite
def spaces(draw):
    """A space with random rules and masking classes, and every point that it allows."""
    sizes = dict(zip("abcde", draw(st.lists(st.integers(1, 4), min_size=1, max_size=5)), strict=False))
    factors = {
        name: Factor(
            {str(i): i for i in range(size)},
            role=draw(st.sampled_from(["dtype", "argument", "values"])),
            degenerate=draw(st.frozensets(st.sampled_from(["1", "2"]))),
        )
        for name, size in sizes.items()
    }
    bans = []
    for scope in draw(
        st.lists(st.lists(st.sampled_from(list(sizes)), min_size=1, max_size=3, unique=True), max_size=3)
    ):
        bans.append((scope, draw(st.sets(st.tuples(*(st.integers(0, sizes[name] - 1) for name in scope))))))
    rules = [asking(scope, lambda *values, banned=banned: values not in banned) for scope, banned in bans]
    every = (dict(zip(sizes, values, strict=True)) for values in product(*map(range, sizes.values())))
    allowed = [
        p for p in every if all(tuple(p[name] for name in scope) not in banned for scope, banned in bans)
    ]
    return Space(factors, rules), allowed


def combinations_in(points, strength):
    return {each for point in points for each in combinations(point.items(), min(strength, len(point)))}


@REPEATABLE
@given(spaces(), st.integers(1, 3))
def test_a_plan_is_allowed_and_covers_every_allowed_combination(drawn, strength):
    space, allowed = drawn
    points = [point.values for point in planner.plan(space, Budget(strength, NO_LARGE))]
    assert all(point in allowed for point in points)
    assert combinations_in(points, strength) == combinations_in(allowed, strength)


@REPEATABLE
@given(spaces(), st.data())
def test_a_plan_around_a_condition_covers_all_that_can_be_met_outside_it(drawn, data):
    space, allowed = drawn
    names = data.draw(st.lists(st.sampled_from(space.names), min_size=1, max_size=2, unique=True))
    condition = {name: data.draw(st.sets(st.sampled_from(space.classes[name]), min_size=1)) for name in names}

    def is_outside(values):
        return not all(str(values[name]) in classes for name, classes in condition.items())

    budget = Budget(2, NO_LARGE)
    passed = [point for point in planner.plan(space, budget) if is_outside(point.values)]
    more = planner.plan_around(space, budget, [condition], passed)
    assert all(is_outside(point.values) for point in more)
    met = combinations_in([point.values for point in [*passed, *more]], 2)
    assert met == combinations_in(filter(is_outside, allowed), 2)


@cache
def real_spaces():
    target = Target(load_namespace(REFERENCE))
    context, found = Context(load_spec(releases()[-1]), target, target.default_device), {}
    for job in jobs(context.spec, built_in_checks()):
        if job.check.space and job.declared[0].topic != "autodiff":  # the reference library has none
            found[job.check.space.space(Run(Judge(job, context)))] = job
    return found


def test_no_pair_of_classes_can_be_added_to_the_default_plan_of_a_real_check():
    """Found without the planner's search: by changing one or two factors of planned points."""
    checked = 0
    for space, job in real_spaces().items():
        points = planner.plan(space, PROFILES["default"].budget("cheap", job.subject))
        met = combinations_in([point.classes for point in points], 2)
        cheap = [
            (n, c)
            for n, classes in space.classes.items()
            for c in classes
            if c not in space.factors[n].costly
        ]
        bases = [point for point in points[:: len(points) // 4 + 1] if not planner.is_costly(space, point)]
        for pair in combinations(cheap, 2):
            if pair[0][0] != pair[1][0] and pair not in met:
                assert not any(space.varied(point, dict(pair)) for point in bases), (job.name, pair)
        checked += len(met)
    assert checked > 50_000


@pytest.mark.parametrize(("cost", "subject", "strength"), [("cheap", "other", 2), ("cheap", "copies", 3)])
def test_copies_get_triples(cost, subject, strength):
    budget = PROFILES["default"].budget(cost, subject)
    assert (budget.strength, budget.examples) == (strength, 200)


@pytest.mark.parametrize("cost", ["cheap", "slow", "compiles", "very slow"])
def test_every_dtype_meets_the_ends_of_its_range_whatever_a_call_costs(cost):
    (space,) = [space for space, job in real_spaces().items() if job.check.name == "test_extreme"]
    points = planner.plan(space, PROFILES["default"].budget(cost, "other"))
    met = {point.classes["dtype"] for point in points if point.classes["values"] == "extremes"}
    assert met == set(space.classes["dtype"])


def test_the_smallest_plan_does_not_meet_one_masking_class_only_beside_another():
    factor = Factor({"plain": 0, "degenerate": 1}, degenerate=frozenset(["degenerate"]))
    points = planner.plan(Space({"a": factor, "b": factor}, []), Budget(1, NO_LARGE))
    assert {(0, 1), (1, 0)} <= {(point.values["a"], point.values["b"]) for point in points}


def test_a_library_that_compiles_gets_few_calls_and_all_the_values():
    (space,) = [space for space, job in real_spaces().items() if job.check.name == "test_extreme"]
    cheap, compiling = (
        planner.plan(space, PROFILES["default"].budget(c, "other")) for c in ("cheap", "compiles")
    )
    calls = {tuple(each for name, each in p.classes.items() if name != "values") for p in compiling}
    assert len(calls) < len(cheap) / 8
    poured = {(point.classes["dtype"], point.classes["values"]) for point in compiling}
    assert poured == {(point.classes["dtype"], point.classes["values"]) for point in cheap}


def test_each_dtype_meets_each_class_of_values_where_there_is_room_for_vector_code():
    (space,) = [space for space, job in real_spaces().items() if job.check.name == "test_extreme"]
    points = [point.classes for point in planner.plan(space, PROFILES["default"].budget("cheap", "other"))]
    roomy = {(point["dtype"], point["values"]) for point in points if point["shape"] == "past 32"}
    assert roomy == {(point["dtype"], point["values"]) for point in points}


@pytest.mark.parametrize("cost", ["cheap", "slow", "compiles", "very slow"])
@pytest.mark.parametrize("check", ["test_extreme", "test_scalars", "test_move_to_the_host"])
def test_the_thorough_profile_makes_every_call_of_the_default(cost, check):
    def keys(profile):
        space, budget = space_of(check), PROFILES[profile].budget(cost, "other")
        return {point.key for point in (*planner.plan(space, budget), *sampling.drawn(space, budget, 0, ""))}

    assert keys("default") < keys("thorough")


def test_a_transfer_meets_the_whole_product_of_routes_copy_casts_and_layouts():
    spaces = [space for space, job in real_spaces().items() if job.name == "test_move_to_the_host[astype]"]
    points = planner.plan(spaces[0], PROFILES["default"].budget("cheap", "copies"))
    names = "route", "copy", "cast", "layout"
    met = {tuple(point.classes[name] for name in names) for point in points}
    assert met == set(product(*(spaces[0].classes[name] for name in names)))
    assert len(spaces[0].classes["cast"]) == 3


def test_the_rows_of_a_plan_for_pairs_meet_more_triples_of_what_chooses_a_kernel():
    def planned(role):
        sides = {"a": (12, "values"), "b": (12, role), "c": (6, role), "d": (2, role)}
        space = Space({name: choice(range(n), role=each) for name, (n, each) in sides.items()})
        points = planner.plan(space, Budget(2, (0, 0, 0)))
        return len(points), len({tuple(point.values[name] for name in "bcd") for point in points})

    (calls, triples), (plain_calls, plain_triples) = planned("argument"), planned("values")
    assert calls <= 1.05 * plain_calls and triples > 1.1 * plain_triples


def test_every_large_size_is_met_by_few_points():
    (space,) = [space for space, job in real_spaces().items() if job.check.name == "test_extreme"]
    shapes = [
        point.classes["shape"] for point in planner.plan(space, PROFILES["default"].budget("cheap", "other"))
    ]
    assert all(1 <= shapes.count(name) <= 3 for name in space.factors["shape"].costly)


def space_of(check):
    return next(space for space, job in real_spaces().items() if job.check.name == check)


@pytest.mark.parametrize("subject", ["other", "copies", "side", "dtypes"])
@pytest.mark.parametrize("profile", ["default", "thorough"])
def test_a_library_of_kernels_gets_the_full_plan(profile, subject):
    assert PROFILES[profile].budget("kernels", subject) == PROFILES[profile].budget("cheap", subject)


@pytest.mark.parametrize("cost", ["slow", "compiles", "very slow"])
@pytest.mark.parametrize(
    ("check", "name"), [("test_export_to_another_device", "start"), ("test_to_device", "route")]
)
def test_each_device_of_a_transfer_meets_every_dtype_layout_and_copy(cost, check, name):
    space = space_of(check)
    cheap, small = (planner.plan(space, PROFILES["default"].budget(c, "copies")) for c in ("cheap", cost))
    assert len(space.classes[name]) > 1
    for partner in {"dtype", "layout", "copy"} & {*space.names}:
        ours, every = (
            {(p.classes[name], p.classes[partner]) for p in plan if 0 not in p.values["shape"]}
            for plan in (small, cheap)
        )
        assert ours == every, partner
