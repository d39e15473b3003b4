"""Makes reports/ from real runs: a baseline for each library, the Markdown matrix and the page."""

import argparse
from pathlib import Path

from array_api_tests import cli
from array_api_tests.spec import releases

from .runs import ROOT, run_suite

MODULES = [
    "array_api_strict",
    "numpy",
    "array_api_compat.torch",
    "torch",
    "jax.numpy",
    "array_api_compat.dask.array",
    "sparse",
    "ndonnx",
]
RUNS, REPORTS = ROOT / "build" / "reports", ROOT / "reports"
VERSION = f"--array-api-version={releases()[-1]}"  # one for all, so that the columns can be compared


def run_for_report(module: str, report: Path) -> None:
    run = run_suite(module, VERSION, "-n2", report=report)
    print(f"{module}, {run.seconds:.0f} s: {run.last_line}", flush=True)


def write_reports(saved: dict[str, Path], folder: Path) -> None:
    (folder / "baselines").mkdir(parents=True, exist_ok=True)
    commands = [
        ["baseline", str(path), "-o", str(folder / "baselines" / f"{name}.toml")]
        for name, path in saved.items()
    ]
    commands += [
        ["compare", *map(str, saved.values()), "-o", str(folder / name)]
        for name in ("README.md", "index.html")
    ]
    for command in commands:
        if code := cli.main(command):
            raise SystemExit(code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "modules", nargs="*", help=f"run only these again; the rest is read from {RUNS.name}/"
    )
    parser.add_argument("--no-runs", action="store_true", help="only write reports/ from the last runs")
    options = parser.parse_args()
    RUNS.mkdir(parents=True, exist_ok=True)
    saved: dict[str, Path] = {module: RUNS / f"{module}.json" for module in MODULES}
    for module in [] if options.no_runs else options.modules or MODULES:
        run_for_report(module, saved[module])
    write_reports(saved, REPORTS)


if __name__ == "__main__":
    main()
