"""Checks that each fix in old_releases.toml shows as a failure before it and as none after it."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from .runs import ROOT, failing, run_suite

RELEASES = ROOT / "build" / "releases"


def installed(requirement: str) -> str:
    folder = RELEASES / requirement
    if not folder.exists():
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            f"--target={folder}",
            requirement,
        ]
        subprocess.run(pip, check=True, capture_output=True)
    return str(folder)


def report(module: str, requirements: list[str], version: str, api: str) -> dict[str, Any]:
    options = [f"--array-api-version={version}", f"--array-api-function={api}"]
    path = os.pathsep.join(map(installed, requirements))
    run = run_suite(module, *options, report=RELEASES / "report.json", PYTHONPATH=path)
    assert run.report is not None
    return run.report


def mended_between(before: dict[str, Any], after: dict[str, Any]) -> set[str]:
    """A call that always raises fails one clause and blocks the others, so those count once they pass."""
    blocked = {result["id"] for result in before["results"] if result["outcome"] == "blocked"}
    passed = {result["id"] for result in after["results"] if result["outcome"] == "passed"}
    return {key[0] for key in failing(before).keys() - failing(after).keys()} | (blocked & passed)


def main() -> int:
    shown = total = 0
    for module, table in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        for fix in table["fixes"]:
            if sys.argv[1:] and not any(word in fix["result"] for word in sys.argv[1:]):
                continue
            beside = [fix["beside"]] if "beside" in fix else []
            before, after = (
                report(
                    module,
                    [f"{table['package']}=={fix[when]}", *beside],
                    fix["version"],
                    fix["result"].split("/")[0],
                )
                for when in ("before", "after")
            )
            mended = mended_between(before, after)
            seen = fix["result"] in mended
            shown, total = shown + seen, total + 1
            verdict = (
                "shown"
                if seen
                else f"NOT SHOWN; mended: {sorted(mended)}; left: {sorted({k[0] for k in failing(after)})}"
            )
            print(f"{module} {fix['before']} to {fix['after']}, {fix['result']}: {verdict}", flush=True)
    print(f"{shown} of {total} fixes shown")
    return int(shown < total)


if __name__ == "__main__":
    sys.exit(main())
