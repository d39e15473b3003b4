"""Which uses of the namespace are found in source, and which gaps each can meet."""

import ast
from dataclasses import replace

import pytest

from array_api_tests.impact.matching import ABOUT, FIELDS, WITH_SCALARS, Fit
from array_api_tests.impact.meeting import Tier, impact_of
from array_api_tests.impact.uses import uses_in
from array_api_tests.inputs.dtypes import STANDARD
from array_api_tests.results.comparison import Column
from array_api_tests.results.model import InputSummary
from array_api_tests.results.report import Report
from array_api_tests.spec import load_spec

from ..made_reports import failed, failure, result

YES, MAYBE, NO = Fit.YES, Fit.MAYBE, Fit.NO


@pytest.mark.parametrize(
    ("source", "apis"),
    [
        ("def f(x, xp): return xp.sum(xp.linalg.svd(x).S)", "sum linalg.svd"),
        ("ns = array_api_compat.array_namespace(x); ns.sum(x)", "sum"),
        ("ns, other, device = get_namespace_and_device(x); ns.sum(x); other.max()", "sum"),
        ("get_namespace(x)[0].sum(x)", "sum"),
        ("x.__array_namespace__().sum(x)", "sum __array_namespace__"),
        ("from a import array_namespace as find\nfind(x).sum(x)", "sum"),
        ("ns = array_namespace(x) if ns is None else ns; ns.sum(x)", "sum"),
        ("if (ns := array_namespace(x)): ns.sum(x)", "sum"),
        ("self.xp.sum(x); other._xp.fft.fft(x)", "sum fft.fft"),
        ("class A:\n def f(self): self.ns.sum(x)\n def __init__(self): self.ns = array_namespace(x)", "sum"),
        ("class A:\n def f(self): self.ns = xp\nclass B:\n def f(self): self.ns.sum(x)", ""),
        ("linalg, fft = xp.linalg, xp.fft; linalg.det(fft.fft(x))", "linalg.det fft.fft"),
        ("def f(): return la.det(x)\nla = xp.linalg", "linalg.det"),
        ("ns = xp\ndef f(ns): ns.sum(x)\nlambda y: ns.max(y)", "max"),
        ("def f(): ns = xp\ndef g(): ns.sum(x)", ""),
        ("ns = xp; ns = frame; ns.sum()", ""),
        ("import array_api_compat.torch as t; t.sum(x)", "sum"),
        ("import array_api_strict; array_api_strict.sum(x)", "sum"),
        ("import array_api_compat.dask.array; array_api_compat.dask.array.sum(x)", "sum"),
        ("import array_api_compat as compat; compat.torch.sum(x); compat.size(x)", "sum"),
        ("from .externals.array_api_compat import numpy as n; n.sum(x)", "sum"),
        ("from array_api_compat.torch import linalg, sum as s; s(linalg.det(x))", "sum linalg.det"),
        ("import numpy as np; np.sum(x); x.sum(); 'xp.sum(x)'  # xp.sum(x)", ""),
        ("xp = np.linspace(0, 1); xp.sum()", ""),
        ("xp = x + h; xp.sum()", ""),
        ("info = xp.__array_namespace_info__(); info.dtypes()", "__array_namespace_info__ info.dtypes"),
        ("map(xp.sum, xs); xp.zeros(3, dtype=xp.uint32)", "sum zeros uint32"),
        ("getattr(xp, 'sum')(x); getattr(xp.fft, name)", "sum fft.*"),
        ("x.mT; f(x).to_device(d); x.T; x.size", "mT to_device"),
        ("import array_api_compat as compat; compat.to_device(x, d)", ""),
        ("async def f(a=xp.pi):\n try: [xp.sum(x) for x in xs]\n except E: f'{xp.max(x)}'", "pi sum max"),
    ],
)
def test_uses_are_found_however_the_namespace_is_got(source, apis):
    assert sorted(use.api for use in uses_in(ast.parse(source))) == sorted(apis.split())


def meetings(source, *results, module="alpha", levels=("must",), **options):
    report = Report("2025.12", 0, {"module": module, "version": "1"}, options=options, results=list(results))
    return impact_of(Column(module, report), uses_in(ast.parse(source)), levels).meetings


def gap(name, call, *args, topic="values", inputs=(), **fields):
    made = failed(name, failure(call, *args, **fields), topic=topic)
    made.failures[0].inputs = [InputSummary(dtype, [2]) for dtype in inputs]
    return made


def refusing(api, call, keyword):
    got = f"raised TypeError: got an unexpected keyword argument '{keyword}'"
    return gap(f"{api}/signature", call, "raises TypeError", (), got, keyword, topic="signature")


def missing(api):
    return gap(f"{api}/present", f"xp.{api}", "raises AttributeError", (), topic="signature")


@pytest.mark.parametrize(
    ("failing", "calls"),
    [
        (
            gap("sort/descending", "xp.sort(x, descending=True)"),
            {
                "xp.sort(x, descending=True)": YES,
                "xp.sort(x, descending=False)": NO,
                "xp.sort(x)": NO,
                "xp.sort(*args)": NO,
                "xp.sort(x, descending=flag)": MAYBE,
                "xp.sort(x, descending=True if a else False)": MAYBE,
                "xp.sort(x, **options)": MAYBE,
                "partial(xp.sort, axis=0)": MAYBE,
                "def f(x): up = False; xp.sort(x, descending=up)": NO,
                "def f(x, up): up = False; xp.sort(x, descending=up)": MAYBE,
                "def f(x):\n up = False\n if x: up = True\n xp.sort(x, descending=up)": MAYBE,
            },
        ),
        (
            refusing("clip", "xp.clip(x, min=None)", "min"),
            {"xp.clip(x, min=0)": YES, "xp.clip(x, 0)": NO, "xp.clip(x, max=1)": NO},
        ),
        (
            gap("arange/values", "xp.arange(0, 9, step=2)", step=["two"]),
            {"xp.arange(0, 5, 2)": YES, "xp.arange(0, 5)": NO, "xp.arange(*limits)": MAYBE},
        ),
        (
            gap("sum/values", "xp.sum(x)", axis=["omitted", "None"]),
            {"xp.sum(x)": YES, "xp.sum(x, axis=None)": YES, "xp.sum(x, axis=0)": NO},
        ),
        (
            gap("sum/values", "xp.sum(x, axis=(0, 1))", axis=["tuple of all"]),
            {"xp.sum(x, axis=(-1, a))": YES, "xp.sum(x, axis=-1)": NO, "xp.sum(x, axis=())": NO},
        ),
        (
            gap("sum/no-axes", "xp.sum(x, axis=())"),
            {"xp.sum(x, axis=())": YES, "xp.sum(x, axis=(0, 1))": NO, "xp.sum(x, axis=a)": MAYBE},
        ),
        (
            gap("linalg.qr/values", "xp.linalg.qr(x, mode='complete')", mode=["complete"]),
            {"xp.linalg.qr(x, mode='complete')": YES, "xp.linalg.qr(x, mode='reduced')": NO},
        ),
        (gap("linalg.qr/values", "xp.linalg.qr(x)", mode=["compiled"]), {"xp.linalg.qr(x)": YES}),
        (
            gap("std/fractional-correction", "xp.std(x, correction=0.5)", correction=["half"]),
            {"xp.std(x, correction=1.5)": YES, "xp.std(x, correction=1)": NO},
        ),
        (
            gap("permute_dims/negative-axes", "xp.permute_dims(x, (-1,))"),
            {"xp.permute_dims(x, (0, -1))": YES, "xp.permute_dims(x, (1, 0))": NO},
        ),
        (
            gap("astype/default-copy", "xp.astype(x, xp.float32)"),
            {"xp.astype(x, d)": YES, "xp.astype(x, d, copy=True)": NO, "xp.astype(x, d, copy=c)": NO},
        ),
        (
            gap("astype/values", "xp.astype(x, xp.bool)", dtypes=["complex64", "bool"]),
            {"xp.astype(x, xp.bool)": YES, "xp.astype(x, xp.float64)": NO, "xp.astype(x, d)": MAYBE},
        ),
        (
            gap("ones/values", "xp.ones(2, dtype=xp.uint8)", dtypes=["uint8"]),
            {"xp.ones(3, dtype=xp.uint8)": YES, "xp.ones(3, dtype=xp.int8)": NO, "xp.ones(3)": NO},
        ),
        (
            gap("sum/dtype", "xp.sum(x)", dtypes=["int8"]),
            {"xp.sum(x)": YES, "xp.sum(x, dtype=xp.int64)": NO},
        ),
        (
            gap("ones/device", "xp.ones(2, device=devices[1])"),
            {"xp.ones(3, device=x.device)": YES, "xp.ones(3, device=None)": NO, "xp.ones(3)": NO},
        ),
        (
            gap("any/values", "xp.any(x)", dtypes=["complex64"], inputs=["complex64"]),
            {
                "xp.any(x)": YES,
                "xp.any(xp.asarray(x, dtype=xp.complex64))": YES,
                "xp.any(x < 0)": NO,
                "xp.any(~mask)": NO,
                "bad = xp.isnan(x); xp.any(bad)": NO,
            },
        ),
        (
            gap("take/index-dtypes", "xp.take(x1, x2)", dtypes=["int8"], inputs=["float32", "int8"]),
            {"xp.take(x > 0, i)": YES, "xp.take(x, xp.argsort(x))": NO},
        ),
        (
            gap("pow/promotion", "xp.pow(x1, x2)", dtypes=["int8", "int16"]),
            {"xp.pow(a, b)": YES, "xp.pow(a, 2)": NO},
        ),
        (gap("pow/scalars", "xp.pow(x, 3)"), {"xp.pow(a, 2)": YES, "xp.pow(a, b)": MAYBE}),
        (
            gap("asarray/from-buffer", "xp.asarray(memoryview(x))"),
            {"xp.asarray(memoryview(b))": YES, "xp.asarray(x)": NO},
        ),
        (gap("asarray/from-numpy", "xp.asarray(x)"), {"xp.asarray(x)": YES, "xp.asarray([1.0])": NO}),
        (
            gap("finfo/dtype", "xp.finfo(xp.float32)"),
            {"xp.finfo(d).dtype": YES, "xp.finfo(d).eps": NO, "xp.finfo(xp.float64).dtype": NO},
        ),
        (gap("sum/in-programs", "def f(x): y = x; if; compiled(f)(x)"), {"xp.sum(x)": YES}),
    ],
    ids=lambda value: getattr(value, "id", ""),
)
def test_a_call_meets_a_gap_only_with_the_arguments_that_it_takes(failing, calls):
    fits = {call: [fit for each in meetings(call, failing) for fit in each.places.values()] for call in calls}
    assert fits == {call: [fit] if fit else [] for call, fit in calls.items()}


@pytest.mark.parametrize(
    ("source", "modules"),
    [
        ("xp.sum(x)", "jax.numpy array_api_compat.torch"),
        ("if is_torch_namespace(xp): xp.sum(x)", "array_api_compat.torch"),
        ("if is_torch(xp) or is_numpy(xp): pass\nelse: xp.sum(x)", "jax.numpy"),
        ("0 if not is_jax(xp) else xp.sum(x)", "jax.numpy"),
        ("def f():\n if is_jax(xp): return\n xp.sum(x)", "array_api_compat.torch"),
        ("def f():\n if is_jax(xp) and big: return\n xp.sum(x)", "jax.numpy array_api_compat.torch"),
        ("for x in xs:\n if is_jax(xp): break\nxp.sum(x)", "jax.numpy array_api_compat.torch"),
        ("if hasattr(xp, 'sum'): xp.sum(x)", ""),
        ("getattr(xp, 'sum', None)", ""),
        ("from array_api_compat import torch; torch.sum(x)", "array_api_compat.torch"),
    ],
)
def test_a_call_that_is_kept_from_a_library_does_not_meet_its_gaps(source, modules):
    both = "jax.numpy", "array_api_compat.torch"
    assert [module for module in both if meetings(source, missing("sum"), module=module)] == modules.split()


def test_what_cannot_work_comes_first_and_edges_last():
    edge, rare = gap("sin/nan", "xp.sin(x)"), gap("cos/values", "xp.cos(x)", dtypes=["uint8"])
    edge.failures[0].edge = True
    raising = failed("eye/values", *(failure("xp.eye(4, 6)", "raises ValueError", [d]) for d in STANDARD))
    raising.failures[0].spares_some_calls = True
    found = meetings("xp.sin(xp.cos(xp.eye(3))); xp.tan(x)", edge, rare, raising, missing("tan"))
    assert [(each.api, each.tier) for each in found] == [
        ("tan", Tier.ALWAYS),
        ("eye", Tier.ORDINARY),
        ("cos", Tier.ORDINARY),
        ("sin", Tier.EDGE),
    ]


def test_a_call_that_cannot_work_meets_nothing_else():
    refusal, other = refusing("sum", "xp.sum(x, axis=0)", "axis"), gap("sum/values", "xp.sum(x)")
    found = meetings("xp.sum(x, axis=0)\nxp.sum(x)", refusal, other)
    assert [[use.node.lineno for use in each.places] for each in found] == [[1], [2]]


def test_a_weaker_level_is_listed_on_request_and_a_crash_always():
    weak = replace(gap("sin/accuracy", "xp.sin(x)"), level="should")
    assert not meetings("xp.sin(x)", weak)
    assert meetings("xp.sin(x)", weak, levels=("must", "should"))
    assert meetings("xp.sin(x)", replace(weak, outcome="crashed"))


def test_what_a_library_may_leave_out_still_stops_the_code():
    skipped = [
        result("linalg.det/present", "skipped", chapter="linalg"),
        result("nonzero/present", "skipped"),
    ]
    source = "xp.linalg.det(x); xp.nonzero(x); xp.uint32\nif hasattr(xp, 'linalg'): xp.linalg.det(x)"
    found = meetings(source, *skipped, absent_dtypes=["uint32"], claims={"data-dependent shapes": False})
    assert {each.api: len(each.places) for each in found} == {"linalg.det": 1, "nonzero": 1, "uint32": 1}
    assert not meetings(source, *skipped, disabled=["linalg", "data-dependent shapes"])


def test_the_clauses_that_matching_names_exist():
    spec = load_spec("draft")
    assert {*WITH_SCALARS} <= {clause.name for clause in spec.clauses()}
    assert {*FIELDS} <= {clause.id for clause in spec.clauses()}
    for name, parameters in ABOUT.items():
        assert any(
            name in api.clauses and {*parameters} <= {*api.parameters} for api in spec.apis.values()
        ), name
