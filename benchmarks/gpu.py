"""Makes reports/gpu/ on a machine with an NVIDIA GPU. It installs nothing and needs no network.

Each shard of each library is a step. Run it again until it exits 0: a step that is done is not repeated.
"""

import argparse
import os
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from array_api_tests.errors import UsageError
from array_api_tests.results.merging import merge
from array_api_tests.results.report import Report, read_report, write_report

from .publish import REPORTS, RUNS, VERSION, write_archives
from .runs import MOCK_CUDA, ROOT, suite_command

# With its number of shards. Raw CuPy finds most of its kernels in the cache that the first one leaves.
LIBRARIES = {"array_api_compat.cupy": 3, "cupy": 3, "array_api_compat.torch": 2, "torch": 2, "jax.numpy": 6}
VARIABLES = {
    "JAX_ENABLE_X64": "1",
    "JAX_DEFAULT_MATMUL_PRECISION": "highest",  # or float32 products are made in TF32
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # or the first process takes most of the memory
    "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    "JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES": "-1",
    "CUPY_NVRTC_USE_PCH": "1",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}
CACHES = {"CUPY_CACHE_DIR": "cupy-cache", "JAX_COMPILATION_CACHE_DIR": "jax-cache"}
ON_THE_CPU = {"JAX_PLATFORMS": "cpu", "CUDA_VISIBLE_DEVICES": ""}
OUT_OF_TIME = 3  # an exit code
_GRACE = 15  # seconds for a step that is cut off to end its workers


class StepFailed(Exception):
    pass


class OutOfTime(Exception):
    pass


@dataclass
class Steps:
    folder: Path
    options: list[str]
    is_rehearsal: bool
    deadline: float
    finished: int = 0

    def report(self, module: str, count: int) -> None:
        """Runs the shards that are missing, and merges them."""
        paths = [self.folder / f"{module}.{index}-of-{count}.json" for index in range(1, count + 1)]
        for index, path in enumerate(paths, 1):
            if self.read(path) is None:
                self._run(module, f"{index}/{count}", path)
        write_report(merge([(path, read_report(path)) for path in paths]), self.folder / f"{module}.json")

    def read(self, path: Path) -> Report | None:
        """A library that finds no GPU may fall back on the CPU. Neither that nor the mock CUDA counts."""
        try:
            report = read_report(path)
        except UsageError:
            return None
        had_a_gpu = "gpu" in report.environment and not report.is_mocked
        return report if report.complete and had_a_gpu != self.is_rehearsal else None

    def _run(self, module: str, shard: str, path: Path) -> None:
        start, log = time.monotonic(), path.with_suffix(".log")
        if start >= self.deadline:
            raise OutOfTime
        device = ["--array-api-device=cuda:0"] * (module.endswith("torch") and not self.is_rehearsal)
        device += [MOCK_CUDA] if module.endswith("cupy") and self.is_rehearsal else []
        command = suite_command(module, f"--array-api-shard={shard}", *device, *self.options, report=path)
        caches = {variable: str(self.folder / name) for variable, name in CACHES.items()}
        variables = {**caches, **os.environ, **VARIABLES, **(ON_THE_CPU if self.is_rehearsal else {})}
        with log.open("w") as output:
            process = subprocess.Popen(command, cwd=ROOT, env=variables, stdout=output, stderr=output)
        _wait(process, self.deadline - start)
        last_line = "".join(log.read_text(errors="replace").strip().splitlines()[-1:])
        if self.read(path) is None:
            raise StepFailed(f"shard {shard} did not finish, or found no GPU. {log} ends: {last_line}")
        print(f"{module} {shard}, {time.monotonic() - start:.0f} s: {last_line}", flush=True)
        self.finished += 1


def _wait(process: "subprocess.Popen[bytes]", seconds: float) -> None:
    try:
        process.wait(min(seconds, 10**6))
    except subprocess.TimeoutExpired:
        process.terminate()
        try:
            process.wait(_GRACE)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        raise OutOfTime from None


def _parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", help=f"by default all: {', '.join(LIBRARIES)}")
    parser.add_argument("--minutes", type=float, default=9, help="stop after this long; inf is never")
    parser.add_argument("--shards", type=int, help="for each library, if a step takes too long")
    parser.add_argument("--workers", type=int, default=min(15, (os.cpu_count() or 1) - 1))
    parser.add_argument("--runs", type=Path, default=RUNS, help="steps are kept in its gpu/ or rehearsal/")
    parser.add_argument("--output", type=Path, help="for the libraries that are done; by default reports/gpu")
    parser.add_argument(
        "--rehearse",
        nargs="?",
        const="",
        metavar="OPTIONS",
        help="run on the CPU, with CuPy on the mock CUDA and these options for the suite",
    )
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.libraries if name not in LIBRARIES]:
        parser.error(f"unknown library {unknown[0]!r}. Choose from: {', '.join(LIBRARIES)}.")
    if not options.minutes > 0 or options.workers < 0 or (options.shards is not None and options.shards < 1):
        parser.error("--minutes and --shards must be positive, and --workers cannot be negative.")
    options.is_rehearsal = options.rehearse is not None
    if options.is_rehearsal and options.output:
        parser.error("a rehearsal is not published, so it takes no --output.")
    options.runs = (options.runs / ("rehearsal" if options.is_rehearsal else "gpu")).resolve()
    if options.runs.is_relative_to(REPORTS.resolve()):
        parser.error(f"--runs cannot be in {REPORTS}, which holds only what is published.")
    options.output = options.runs if options.is_rehearsal else options.output or REPORTS / "gpu"
    return options


def main(arguments: list[str] | None = None) -> int:
    options = _parse(arguments)
    options.runs.mkdir(parents=True, exist_ok=True)
    passed = [VERSION, f"-n{options.workers}", *["--dist=worksteal"] * (options.workers > 1)]
    passed += shlex.split(options.rehearse or "")
    steps = Steps(options.runs, passed, options.is_rehearsal, time.monotonic() + 60 * options.minutes)
    saved, code = {module: options.runs / f"{module}.json" for module in LIBRARIES}, 0
    for module in options.libraries or LIBRARIES:
        try:
            if steps.read(saved[module]) is None:
                steps.report(module, options.shards or LIBRARIES[module])
        except (StepFailed, UsageError) as error:
            print(f"{module}: {error}", flush=True)  # time on a GPU is dear, so the others still run
            code = 1
        except OutOfTime:
            advice = "" if steps.finished else " No step finished: if that repeats, give more --shards."
            print(f"Out of time. Run the same command again.{advice}")
            code = code or OUT_OF_TIME
            break
    if done := {module: path for module, path in saved.items() if steps.read(path)}:
        write_archives(done, options.output)
    if left := [module for module in saved if module not in done]:
        print(f"Still to run: {' '.join(left)}")
    return code


if __name__ == "__main__":
    raise SystemExit(main())
