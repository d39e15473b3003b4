"""Makes reports/ from real runs: the matrix, the page, baselines and findings. Packs the runs to ship."""

import argparse
import lzma
from collections.abc import Iterator
from pathlib import Path

from array_api_tests import cli
from array_api_tests.errors import UsageError
from array_api_tests.results import findings, matrix, page, published
from array_api_tests.results.comparison import Column, Comparison
from array_api_tests.results.markup import code
from array_api_tests.results.report import write_atomically
from array_api_tests.spec import releases

from .runs import MOCK_CUDA, ROOT, run_suite

COMPILED, MOCKED = "-compiled", "-mock"
# Each run has the name of its column.
NAMES = [
    "array_api_strict",
    "numpy",
    "array_api_compat.numpy",
    "array_api_compat.torch",
    "torch",
    "jax.numpy",
    "mlx.core",
    "array_api_compat.dask.array",
    "sparse",
    "ndonnx",
    "autograd.numpy",
    "blosc2",
    *(module + MOCKED for module in ("cupy", "array_api_compat.cupy")),
    *(module + COMPILED for module in ("array_api_compat.torch", "jax.numpy", "mlx.core")),
]
RUNS, REPORTS = ROOT / "build" / "reports", ROOT / "reports"
VERSION = f"--array-api-version={releases()[-1]}"  # one for all, so that the columns can be compared


def run_for_report(name: str, report: Path) -> None:
    module, dash, manner = name.partition("-")
    options = {COMPILED: ["--array-api-mode=compiled"], MOCKED: [MOCK_CUDA]}.get(dash + manner, [])
    run = run_suite(module, VERSION, *options, "-n2", report=report)
    print(f"{name}, {run.seconds:.0f} s: {run.last_line}", flush=True)


def unpacked(archives: Path, folder: Path) -> dict[str, Path]:
    """The reports of runs on a GPU, which are kept because most machines cannot make them again."""
    saved = {}
    for archive in sorted(archives.glob("*.json.xz")):
        name = f"{archive.name.removesuffix('.json.xz')}-gpu"
        saved[name] = folder / f"{name}.json"
        try:
            saved[name].write_bytes(lzma.decompress(archive.read_bytes()))
        except lzma.LZMAError as error:
            raise UsageError(f"cannot unpack {archive}: {error}") from None
    return saved


def write_baselines(saved: dict[str, Path], folder: Path) -> None:
    (folder / "baselines").mkdir(parents=True, exist_ok=True)
    for name, path in saved.items():
        baseline = folder / "baselines" / f"{name.removesuffix(COMPILED)}.toml"  # one holds both modes
        if status := cli.main(["baseline", str(path), "-o", str(baseline), "--retire"]):
            raise SystemExit(status)


def write_archives(saved: dict[str, Path], folder: Path) -> None:
    write_baselines(saved, folder)
    for name, path in saved.items():
        (folder / f"{name}.json.xz").write_bytes(lzma.compress(path.read_bytes()))


def write_reports(saved: dict[str, Path], folder: Path, shown_too: dict[str, Path] | None = None) -> None:
    """Those `shown_too` get no baseline here."""
    paths = saved | (shown_too or {})
    comparison = Comparison.of(list(paths.values()))
    write_baselines(saved, folder)
    (folder / "findings").mkdir(exist_ok=True)
    columns = dict(zip(paths, comparison.columns, strict=True))
    links = ", ".join(_write_findings(columns, folder))
    preface = [
        "[index.html](index.html), opened in a browser, tells whether a function can be used with a given "
        "keyword and dtype.",
        f"The most serious findings, with reproducers: {links}.",
    ]
    write_atomically(folder / "README.md", matrix.markdown(comparison, preface))
    addresses = {column.name: f"findings/{name}.md" for name, column in columns.items()}
    write_atomically(folder / "index.html", page.html(comparison, addresses))


def _write_findings(columns: dict[str, Column], folder: Path) -> Iterator[str]:
    """Gives a link to each page. One for a compiled or a GPU run has only what the eager CPU run lacks."""
    plain = {c.report.library["module"]: c.report for c in columns.values() if c.group == "CPU"}
    for name, column in columns.items():
        other = None if column.group == "CPU" else plain.get(column.report.library["module"])
        write_atomically(folder / "findings" / f"{name}.md", findings.markdown(column.report, other))
        yield f"[{code(column.name)}](findings/{name}.md)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"run only these again; the rest is read from {RUNS.name}/")
    parser.add_argument("--no-runs", action="store_true", help="only write reports/ from the last runs")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"unknown run {unknown[0]!r}. Choose from: {', '.join(NAMES)}.")
    RUNS.mkdir(parents=True, exist_ok=True)
    saved = {name: RUNS / f"{name}.json" for name in NAMES}
    for name in [] if options.no_runs else options.names or NAMES:
        run_for_report(name, saved[name])
    try:
        on_gpu = unpacked(REPORTS / "gpu", RUNS)
        write_reports(saved, REPORTS, on_gpu)
        published.ARCHIVE.write_bytes(published.packed(saved | on_gpu))
    except UsageError as error:
        raise SystemExit(f"ERROR: {error}") from None


if __name__ == "__main__":
    main()
