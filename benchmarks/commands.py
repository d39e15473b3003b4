"""CPU times of each command, on a small input and a large one. It reads the runs that `publish` leaves."""

import importlib.util
import sys
import tempfile
from pathlib import Path

from .publish import RUNS, VERSION
from .runs import ROOT, measure, run_suite

LARGEST = "torch"  # its report has the most failures
SHARDED = {"small": "--array-api-function=abs,flip,sort,sum", "large": "--array-api-profile=quick"}


def commands(folder: Path) -> dict[str, tuple[list[object], list[object]]]:
    """The arguments for the small input, and for the large one."""
    small, large = folder / "small.json", RUNS / f"{LARGEST}.json"
    other = RUNS / f"array_api_compat.{LARGEST}.json"
    run_suite("numpy", VERSION, "--array-api-function=sort", report=small)
    shards = {}
    for name, options in SHARDED.items():
        shards[name] = [folder / f"{name}-{number}.json" for number in (1, 2)]
        for number, path in enumerate(shards[name], 1):
            run_suite("numpy", VERSION, options, f"--array-api-shard={number}/2", report=path)
    scipy = importlib.util.find_spec("scipy")
    assert scipy and scipy.origin
    three = [part for name in ("numpy", "array_api_compat.torch", "jax.numpy") for part in ("--module", name)]
    baselines = [small, "-o", folder / "small.toml"], [large, "-o", folder / "large.toml"]
    page = ["-o", folder / "page.html"]
    found: dict[str, tuple[list[object], list[object]]] = {
        "baseline": baselines,
        "baseline, an update": baselines,
        "merge": ([*shards["small"], "-o", folder / "a.json"], [*shards["large"], "-o", folder / "b.json"]),
        "summary": ([small], [large]),
        "findings": ([small], [large, "--limit", 1000]),
        "show": ([small, "sort"], ["jax.numpy", "astype"]),
        "diff": ([small, small], [large, other]),
        "compare": ([small, small, *page], [*sorted(RUNS.glob("*.json")), *page]),
        "impact": ([ROOT / "tests" / "libraries", "--library", "numpy"], [Path(scipy.origin).parent]),
        "survey": (["xp.ones(2)", "--module", "numpy"], ["xp.ones(2)", *three]),
        "proposal try": (["top-k", "--module", "numpy"], ["top-k", *three]),
        "spec diff": (["2024.12", "2025.12"], ["2021.12", "draft"]),
        "coverage": (["2025.12", "--function", "astype"], ["draft"]),
    }
    return found


def cpu_seconds(label: str, arguments: list[object]) -> float:
    command = [*label.partition(",")[0].split(), *map(str, arguments)]
    measured = measure([sys.executable, "-m", "array_api_tests", *command])
    if measured.code not in (0, 1):
        raise SystemExit(f"{' '.join(command)} exited {measured.code}: {measured.last_line}")
    return measured.cpu_seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for label, inputs in commands(Path(folder)).items():
            print(f"{label:<22}", *(f"{cpu_seconds(label, each):6.1f} s" for each in inputs), flush=True)


if __name__ == "__main__":
    main()
