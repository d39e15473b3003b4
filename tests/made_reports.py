"""Small reports for the tests of the commands that read them."""

import json
from dataclasses import replace

from array_api_tests.results.model import Failure, Observation, Result
from array_api_tests.results.report import Report, write_report
from array_api_tests.results.upgrading import upgrade

HOSTILE = '</script><img src=x onerror="window.hacked=1"> <!-- '
HOSTILE += "**b** [l](http://x) | ``` @you {{ 7*7 }} \x1b[2J\u202e"


def result(name, outcome="passed", dtypes=("float32",), level="must", chapter="elementwise", **fields):
    failures = [
        Failure([dtype], f"got: wrong in {dtype}", f"import numpy as xp\n\nassert not {name!r}, {dtype!r}\n")
        for dtype in (dtypes if outcome in ("failed", "crashed") else ())
    ]
    fields = {
        "clause": f"What {name} requires.",
        "link": "https://example.org/page",
        "failures": failures,
    } | fields
    made = Result(name, name.partition("/")[0], chapter, "values", level, outcome=outcome, **fields)
    upgrade(made)  # so that a test need only give the words
    return made


def saved(path, results, module="alpha", version="1.0", spec_version="2025.12", **fields):
    write_report(
        Report(spec_version, 0, {"module": module, "version": version}, results=results, **fields), path
    )
    return str(path)


def accuracy(**worst):
    rows = {
        d: {"max_ulp": u, "mean_ulp": 0.25, "worst_input": "0.75", "count": 100} for d, u in worst.items()
    }
    return {"accuracy": rows}


def two_libraries(folder):
    alpha = [
        result("sin/values", details=accuracy(float32=0.5, float64=0.75)),
        result("sin/nan", "failed", ["float32", "float64"]),
        result("cos/values"),
        result("cos/accuracy", "failed", level="should"),
        result("linalg.svd/values", "skipped", chapter="linalg", reason="there is no linalg extension"),
        result("sort/stable", "blocked", chapter="sorting", reason="needs sort, which is missing"),
    ]
    beta = [
        result("sin/values", details=accuracy(float32=123456.0, float64="inf")),
        *map(result, ["sin/nan", "cos/values"]),
        result("linalg.svd/values", chapter="linalg"),
    ]
    return [
        saved(folder / "a.json", alpha, observations=[Observation("astype", "copy omitted", "copy")]),
        saved(
            folder / "b.json",
            beta,
            "beta",
            observations=[Observation("astype", "copy omitted", "same object")],
        ),
    ]


def failure(call, kind="wrong value", dtypes=("float32",), got="out is 1.0, not 2.0", keyword="", **when):
    message = f"called:   out = {call}\ngot:      {got}"
    repro = f"import numpy as xp\n\nout = {call}  # {' '.join(dtypes)}\n"
    return Failure(list(dtypes), message, repro, kind=kind, when=when, keyword=keyword)


def failed(name, *failures, topic="values", **fields):
    return replace(result(name, "failed", failures=list(failures), **fields), topic=topic)


def runs_of_sum(folder):
    """One library on a CPU, compiled and on a GPU, and another. Each has gaps of its own in `sum`."""
    nominal = replace(result("sum/present"), topic="signature")
    sound = [nominal, result("sum/values"), result("sum/shape"), result("sum/dtype-keyword")]
    refusal = "raised TypeError: sum() got an unexpected keyword argument 'keepdims'"
    shape = failed("sum/shape", failure("xp.sum(x, keepdims=True)", "raises TypeError", got=refusal))
    values = failed(
        "sum/values",
        *(failure("xp.sum(x, axis=())", dtypes=[d], axis=["empty tuple"]) for d in ("int8", "float64")),
        failure("xp.sum(x)", "raises NotImplementedError", ["uint8"]),
        failure("xp.sum(x)", "wrong shape", ["int64"], axis=["omitted"]),
    )
    cast = failed("sum/dtype-keyword", failure("xp.sum(x, dtype=xp.int8)", dtypes=["float32", "int8"]))
    empty = result("sum/empty", "blocked", reason="needs sum/shape, which fails because keepdims= is refused")
    alpha = [nominal, values, shape, cast, empty, result("sin/values")]
    beta = [
        *sound[:3],
        result("sum/dtype-keyword", "skipped", reason="it cannot"),
        result("sin/values"),
        result("sin/nan", "blocked", reason="needs isnan, which is missing"),
        replace(result("cos/present"), topic="signature"),
        result("cos/values", "skipped", reason="there is nothing to compile"),
    ]
    options = {"dtypes": ["bool", "int8", "int64", "uint8", "float32", "float64"], "device": "default"}
    gpu = {"options": options | {"devices": ["cuda:0"]}, "environment": {"gpu": "A card"}}
    # It sees a GPU, but was run on the CPU.
    lesser = {"devices": ["cpu", "cuda:0"], "dtypes": options["dtypes"][:-1], "absent_dtypes": ["float64"]}
    return [
        saved(folder / "cpu.json", alpha, options=options),
        saved(folder / "compiled.json", sound, options=options | {"mode": "compiled"}),
        saved(folder / "gpu.json", sound, **gpu),
        saved(folder / "beta.json", beta, "beta", **gpu | {"options": options | lesser}),
    ]


def hostile(folder):
    """Every text in it is markup."""
    repro = f"print({HOSTILE!r})\n```\n{HOSTILE}"
    failure = Failure([HOSTILE], HOSTILE, repro, kind=HOSTILE, when={HOSTILE: [HOSTILE]})
    details = {"accuracy": {HOSTILE: {"max_ulp": 1, "worst_input": HOSTILE}, "odd": {"max_ulp": [HOSTILE]}}}
    failed = result(
        "bad/values", "failed", clause=HOSTILE, link="javascript:window.hacked=1", failures=[failure]
    )
    named = Result(f"{HOSTILE}/x", HOSTILE, HOSTILE, HOSTILE, "must", HOSTILE, "", "blocked", reason=HOSTILE)
    path = folder / "hostile.json"
    saved(
        path,
        [failed, named, result("bad/accuracy", details=details)],
        *[HOSTILE] * 3,
        options={"device": HOSTILE, "topics": 3},
        observations=[Observation(HOSTILE, HOSTILE, HOSTILE + "\ud800")],
    )
    return str(path)


def altered(path, **keys):
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))
