"""Looks for false alarms and gaps: failures that other seeds or the thorough profile find and the default
run does not. Also runs every reproducer, each of which has to fail."""

import argparse
import os
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from .runs import failing, run_suite


def passes(script: str) -> bool:
    """Whether a reproducer exits 0, or dies of a mistake of its own."""
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(compile(script, "<reproducer>", "exec"), {})
    except (NameError, SyntaxError):
        return True
    except (Exception, SystemExit):
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--profile", default="thorough")
    parser.add_argument("--keep", type=Path, help="a folder to leave the reports in")
    options, rest = parser.parse_known_args()
    os.environ.setdefault("JAX_ENABLE_X64", "1")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        known = failing(
            run_suite(options.module, *rest, report=folder / f"{options.module}-default.json").report
        )
        scripts = {failure["repro"]: key for key, failure in known.items()}
        new = set()
        for seed in range(1, options.seeds + 1):
            arguments = [f"--array-api-profile={options.profile}", f"--array-api-seed={seed}", *rest]
            run = run_suite(options.module, *arguments, report=folder / f"{options.module}-{seed}.json")
            found = failing(run.report)
            new |= found.keys() - known.keys()
            scripts |= {failure["repro"]: key for key, failure in found.items()}
            errors = run.report["suite_errors"] if run.report else []
            print(
                f"seed {seed}: {len(found.keys() - known.keys())} new, {run.seconds:.0f} s",
                *errors,
                flush=True,
            )
    for result_id, count in sorted(Counter(key[0] for key in new).items()):
        print(f"not in the default run: {result_id} ({count} dtype combinations)")
    silent = sorted({key[0] for script, key in scripts.items() if passes(script)})
    for result_id in silent:
        print(f"a reproducer does not fail: {result_id}")
    print(f"{len(known)} failures by default, {len(new)} more here; {len(scripts)} reproducers run")
    return int(bool(new or silent))


if __name__ == "__main__":
    sys.exit(main())
