"""CPU times of all the processes of this suite, beside those of the official one."""

import argparse
import os
import shutil
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .publish import RUNS, VERSION
from .runs import ROOT, Measured, measure, run_suite

MODULES = "array_api_strict,numpy,array_api_compat.torch,jax.numpy"


def run_official(checkout: Path, module: str) -> Measured:
    """At its defaults, with shrinking off and, on torch, without the dtypes that torch hardly supports."""
    shutil.rmtree(checkout / ".hypothesis", ignore_errors=True)  # its saved examples, so that it starts cold
    options = ["-q", "--tb=no", "--disable-deadline", "-p", "no_shrinking", "-p", "no:cacheprovider"]
    skipped = {"ARRAY_API_TESTS_SKIP_DTYPES": "uint16,uint32,uint64"} if "torch" in module else {}
    command = [sys.executable, "-m", "pytest", "array_api_tests", *options]
    return measure(
        command, checkout, ARRAY_API_TESTS_MODULE=module, PYTHONPATH=str(ROOT / "benchmarks"), **skipped
    )


def row(label: str, runs: list[Measured]) -> float:
    seconds = statistics.median(run.cpu_seconds for run in runs)
    print(f"{label:<52} {seconds:7.1f} s {runs[0].megabytes:6.0f} MB   {runs[0].last_line}", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--official", type=Path, help="path of a checkout of array-api-tests")
    parser.add_argument("--modules", default=MODULES, help="separated by commas")
    parser.add_argument("--repeats", type=int, default=1, help="of this suite's runs; the median is shown")
    parser.add_argument(
        "--scaling", action="store_true", help="instead: profiles, one function and more examples"
    )
    options = parser.parse_args()
    for name in ("JAX_COMPILATION_CACHE_DIR", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)

    RUNS.mkdir(parents=True, exist_ok=True)

    def ours(module: str, *arguments: str, report: Path | None = None) -> float:
        runs = [run_suite(module, VERSION, *arguments, report=report) for _ in range(options.repeats)]
        return row(" ".join([module, *arguments]), runs)

    if options.scaling:
        row("import numpy", [measure([sys.executable, "-c", "import numpy"]) for _ in range(options.repeats)])
        for argument in (
            "--array-api-function=sin",
            "--array-api-function=astype",
            "--array-api-profile=quick",
        ):
            ours("numpy", argument)
        for examples in (0, 50, 1000):
            ours("numpy", f"--max-examples={examples}")
        return
    for module in options.modules.split(","):
        # Both run at once, a core each, because a machine's speed can change from one minute to the next.
        with ThreadPoolExecutor(1) as beside:
            official = options.official and beside.submit(run_official, options.official, module)
            seconds = ours(module, report=RUNS / f"{module}.json")
        if official:
            theirs = row(f"{module}, official suite", [official.result()])
            print(f"{module}: {theirs / seconds:.2f} times as fast", flush=True)


if __name__ == "__main__":
    main()
