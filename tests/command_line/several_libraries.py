"""Small reports of related runs: a library with its wrapper, compiled and on a GPU, and some others."""

from dataclasses import replace
from pathlib import Path

from array_api_tests.results.report import Report, write_report

from ..made_reports import failed, failure, result

LONG = "1.0, " * 6000 + "2.0"
DTYPES = {"dtypes": ["int8", "float32"]}


def present(api, outcome="passed", **fields):
    return replace(result(f"{api}/present", outcome, **fields), topic="signature")


def _at_an_edge(call):
    return replace(failure(call), got="out is 0.0, not np.nan", edge=True)


def _sort_of_sparse():
    refused = failure("xp.sort(x, descending=True)", "raises TypeError", keyword="descending")
    unnamed = failure("xp.sort", "wrong result", [], keyword="descending")
    return [
        failed("sort/values", replace(_at_an_edge("xp.sort(x)"), repro=f"x = [{LONG}]")),
        failed("sort/descending", refused),
        failed("sort/signature", unnamed, topic="signature"),
    ]


def several_libraries(folder):
    nan = failed("__complex__/nan", _at_an_edge("complex(x)"), chapter="array-object")
    shared = [result("__complex__/values", chapter="array-object"), nan]
    narrow = failed("take/index-dtypes", failure("xp.take(x, i)", "raises RuntimeError", ["int8"]))
    wrapper = [*shared, narrow, result("sum/values")]
    torch = [*wrapper, present("nonzero"), result("nonzero/values"), present("uint16")]
    compiled = [
        result("take/index-dtypes"),
        failed("sum/values", failure("compiled(f)(x)", mode=["compiled"])),
        *(present("nonzero"), result("nonzero/values", "skipped", reason="it refuses such a shape")),
    ]
    jax = [
        *shared,
        *(result("astype/forced-copy"), result("sum/values")),
        failed("astype/default-copy", failure("xp.astype(x, xp.float32)", "shared memory")),
        failed("astype/signature", failure("xp.astype", "wrong result", []), topic="signature"),
        failed("sum/accuracy", failure("xp.sum(x)"), level="should"),
        present("linalg.svd", "skipped", reason="the linalg extension is disabled"),
    ]
    no_linalg = present("linalg.svd", "skipped", reason="the library has no linalg extension")
    withheld = result("sort/values", "skipped", reason="CUDA is mocked", details={"mocked": True})
    on_gpu = [*shared, narrow, failed("sum/values", failure("xp.sum(x)"))]
    runs = [
        ({"module": "torch"}, torch, {"absent_dtypes": ["uint16"]}),
        ({"module": "torch"}, compiled, {"mode": "compiled"}),
        ({"module": "torch"}, on_gpu, {"device": "cuda:0"}),
        ({"module": "array_api_compat.torch", "wraps": "torch 1.0"}, wrapper, {}),
        ({"module": "jax.numpy"}, jax, {"disabled": ["linalg"]}),
        ({"module": "sparse"}, [*shared, *_sort_of_sparse(), no_linalg], {}),
        ({"module": "mlx.core"}, [result("sum/values")], {"mode": "compiled"}),
        ({"module": "ndonnx"}, [result("take/index-dtypes")], {}),
        ({"module": "cupy"}, [result("sort/dtype"), withheld], {"mock_cuda": True}),
    ]
    paths = [Path(folder, f"{index}.json") for index in range(len(runs))]
    for path, (library, results, options) in zip(paths, runs, strict=True):
        report = Report("2025.12", 0, library | {"version": "1.0"}, options=DTYPES | options, results=results)
        report.environment = {"gpu": "A card"} if "device" in options else {}
        write_report(report, path)
    return paths
