"""Holds each library to its baseline in reports/: red with a gross fault in a function that already fails,
and green, unchanged, with other seeds."""

import argparse
import builtins
import contextlib
import functools
import io
import os
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from array_api_tests import cli
from array_api_tests.inputs.arrays import Array
from array_api_tests.results.baseline import Entry, read_baseline
from array_api_tests.spec import load_spec, releases
from array_api_tests.target.library import Target
from array_api_tests.target.loading import load_namespace
from array_api_tests.target.outcome import is_array
from array_api_tests.target.transfer import same_data

from .publish import REPORTS
from .runs import run_suite

VERSION = f"--array-api-version={releases()[-1]}"
# The faults pass through the host, which alone would fail the checks of copies, devices and derivatives.
TOPICS = "--array-api-topic=values,special-cases,accuracy,dtype,shape,host-transfer"
# The suite makes its inputs with the first. The others have no values to spoil.
LEFT_OUT = (
    "asarray", "empty", "empty_like", "zeros", "zeros_like", "broadcast_shapes", "can_cast", "finfo", "iinfo",
    "isdtype", "result_type", "__array_namespace_info__",
)  # fmt: skip
SPOILERS: dict[str, Callable[[Any], Any]] = {
    "gives far too much": lambda data: ~data if data.dtype == bool else data * data.dtype.type(100) + 1,
    "gives zeros": np.zeros_like,
}


def spoilt(real: Any, target: Target, spoil: Callable[[Any], Any], changes: list[bool]) -> Any:
    def each(part: Any) -> Any:
        if not is_array(part):
            return part
        data = target.transfer.get(part)[0]
        wrong = np.array(spoil(data), data.dtype)
        changes.append(not same_data(wrong, data))
        return target.put(Array(wrong), target.default_device).value

    @functools.wraps(real)
    def function(*args: Any, **kwargs: Any) -> Any:
        out = real(*args, **kwargs)
        if not isinstance(out, tuple | list):
            return each(out)
        parts = [each(part) for part in out]
        return type(out)(*parts) if hasattr(out, "_make") else type(out)(parts)

    return function


def raising(real: Any, entries: list[Entry], changes: list[bool]) -> Any:
    """The hardest exception to notice is one that the baseline knows from this function."""
    names = [entry.kind.split()[1] for entry in entries if entry.kind.startswith("raises ")]
    error = next((getattr(builtins, name) for name in names if hasattr(builtins, name)), RuntimeError)

    @functools.wraps(real)
    def function(*args: Any, **kwargs: Any) -> Any:
        with contextlib.suppress(Exception):
            changes.append(any(changes) or real(*args, **kwargs) is not None)
        raise error("planted")

    return function


def plants(module: str, baseline: Path, sample: int | None) -> Iterator[tuple[str, str, list[bool]]]:
    """While a fault is in the library: its API, its name, and whether it has changed each call's answer."""
    spec, target = load_spec(releases()[-1]), Target(load_namespace(module))
    failing: dict[str, list[Entry]] = {}
    for entry in read_baseline(baseline).entries:
        failing.setdefault(entry.id.partition("/")[0], []).append(entry)
    functions = [
        name
        for name in sorted(failing)
        if spec.apis[name].kind == "function" and target.has(spec.apis[name])
        if name not in LEFT_OUT and not name.startswith("info.")
    ]
    for name in sorted(random.Random(0).sample(functions, min(sample or len(functions), len(functions)))):
        extension, _, attribute = name.rpartition(".")
        owner = getattr(target.xp, extension) if extension else target.xp
        real = getattr(owner, attribute)
        for fault in [*SPOILERS, "always raises"]:
            changes: list[bool] = []
            if fault in SPOILERS:
                function = spoilt(real, target, SPOILERS[fault], changes)
            else:
                function = raising(real, failing[name], changes)
            with patch.object(owner, attribute, function):
                yield name, fault, changes


def exit_code(module: str, api: str, baseline: Path) -> int:
    options = [
        f"--array-api-module={module}",
        f"--array-api-function={api}",
        f"--array-api-baseline={baseline}",
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        return cli.main(["run", "-n0", "-x", "-p", "no:cacheprovider", VERSION, TOPICS, *options])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["faults", "seeds"])
    parser.add_argument("module")
    parser.add_argument("--baseline", type=Path, help="by default that in reports/baselines")
    parser.add_argument("--sample", type=int, help="faults: only so many functions")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--shards", type=int, default=1, help="seeds: each runs another of so many shards")
    options = parser.parse_args()
    os.environ.setdefault("JAX_ENABLE_X64", "1")
    module, baseline = options.module, options.baseline or REPORTS / "baselines" / f"{options.module}.toml"
    wrong, count = 0, 0
    if options.mode == "faults":
        for api, fault, changes in plants(module, baseline, options.sample):
            code = exit_code(module, api, baseline)
            if not any(changes):
                print(f"{api} {fault}: not counted, as it changes no answer", flush=True)
                continue
            count += 1
            if code != 1:
                wrong += 1
                print(f"{api} {fault}: exit code {code}", flush=True)
    for seed in range(1, options.seeds + 1) if options.mode == "seeds" else ():
        shard = f"--array-api-shard={(seed - 1) % options.shards + 1}/{options.shards}"
        report = Path("build", f"{module}-seed-{seed}.json")
        report.parent.mkdir(exist_ok=True)
        chosen = [VERSION, f"--array-api-seed={seed}", f"--array-api-baseline={baseline}", shard]
        count += 1
        if run_suite(module, *chosen, report=report.resolve()).code:
            wrong += 1
            print(f"seed {seed} is red: array-api-tests summary {report}", flush=True)
    print(f"{module}: {count - wrong} of {count} are {'red' if options.mode == 'faults' else 'green'}")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
