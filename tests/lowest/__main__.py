"""Uses the installed suite as a library's maintainer would, in an empty folder."""

import json
import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from packaging.version import Version

from array_api_tests.oracle.functions import precise
from array_api_tests.spec import load_spec

from .pins import ROOT, floors

VERSION = "2025.12"
# What array-api-strict, or the old NumPy under it, really gets wrong (model-labelled).
REAL_FAILURES = {
    "__getitem__/stop-before-first",
    *(
        f"__dlpack__/{name}"
        for name in ("host-export", "host-export-offered", "max-version", "unknown-device")
    ),
    *(f"from_dlpack/{name}" for name in ("copy-error", "device-inferred", "forced-copy")),
    *(f"expm1/complex-minus-inf-and-{name}" for name in ("finite", "nan", "plus-inf")),
    *(f"expm1/complex-plus-inf-and-{name}" for name in ("nan", "plus-inf", "plus-zero")),
    *("expm1/complex-mirrored-zeros", "expm1/complex-nan-and-plus-zero"),
}
# For time, checks that ask nothing more of a dependency.
LEFT_OUT = ["promotion", "scalar", "one_value", "alone", "signature", "mask", "bounds"]
# These pass only if our side of the exchange, and the oracle's sign of zero, are right.
WITNESSES = ["__dlpack__/values", "from_dlpack/export-errors-propagate", "log1p/complex-branch-cut"]


def run(folder: Path, program: str, *args: str, code: int = 0) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ARRAY_API", "PYTEST"))}
    done = subprocess.run(
        [Path(sys.executable).with_name(program), *args],
        cwd=folder,
        env=env | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == code, (
        f"{program} {args[0]} exited {done.returncode}\n{done.stdout}{done.stderr}"
    )


def results(path: Path) -> dict[str, dict]:
    report = json.loads(path.read_text())
    assert not report["suite_errors"], report["suite_errors"]
    return {result["id"]: result for result in report["results"]}


def failed(found: dict[str, dict]) -> set[str]:
    """Only each `must`: how accurate NumPy is depends on the processor."""
    musts = (each for each in found.values() if each["level"] == "must")
    return {each["id"] for each in musts if each["outcome"] in ("failed", "crashed")}


def is_from_gmpy2(name: str) -> bool:
    try:
        return callable(precise(name, "complex128"))
    except AttributeError:
        return False


def judges_rightly(folder: Path) -> None:
    """DLPack, indexing by ndindex, and every function whose answer comes from MPFR or MPC."""
    apis = load_spec(VERSION).apis.values()
    names = [api.name for api in apis if api.chapter == "elementwise" and is_from_gmpy2(api.name)]
    chosen = [
        "--array-api-module=array_api_strict",
        f"--array-api-function={','.join([*names, '__dlpack__', 'from_dlpack', '__getitem__'])}",
        f"--array-api-version={VERSION}",
        "--array-api-profile=quick",
        f"-k=not ({' or '.join(LEFT_OUT)})",
    ]
    run(folder, "array-api-tests", "run", *chosen, "--array-api-report=strict.json", code=1)
    found = results(folder / "strict.json")
    false = {name: found[name]["failures"][0]["message"] for name in failed(found) - REAL_FAILURES}
    assert not false, "\n".join(f"{name}\n{message}" for name, message in false.items())
    for name in [*WITNESSES, *(f"{name}/values" for name in names)]:
        assert found[name]["outcome"] == "passed", found[name]


def draws_and_keeps_a_baseline(folder: Path) -> None:
    chosen = ["--array-api-module=tests.lowest.faulty", "--array-api-function=flip"]
    chosen += [f"--array-api-version={VERSION}", "--max-examples=400"]
    run(folder, "pytest", *chosen, "-n", "1", "--array-api-report=faulty.json", code=1)
    conditions = [each["when"] for each in results(folder / "faulty.json")["flip/values"]["failures"]]
    assert any("drawn" in when.get("shape", ()) for when in conditions), conditions  # and so it was shrunk
    run(folder, "array-api-tests", "baseline", "faulty.json", "-o", "baseline.toml")
    run(folder, "pytest", *chosen, "--array-api-baseline=baseline.toml", "-o", "xfail_strict=true")


def main() -> None:
    for name, floor in floors().items():
        assert Version(version(name)) == Version(floor), f"{name} {version(name)} is installed, not {floor}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        judges_rightly(folder)
        draws_and_keeps_a_baseline(folder)
        run(folder, "array-api-tests", "compare", "strict.json", "faulty.json", "-o", "page.html")
        assert "tests.lowest.faulty" in (folder / "page.html").read_text(encoding="utf-8")
    print("The suite works with", ", ".join(f"{name} {floor}" for name, floor in floors().items()))


main()
