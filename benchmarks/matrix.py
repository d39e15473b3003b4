"""Makes one baseline from runs on several releases of NumPy. Each must be green with it, and stay so after an
update from any one. Other options, such as --array-api-function, go to the runs."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from array_api_tests import cli
from array_api_tests.results.baseline import read_baseline

from .old_releases import installed
from .runs import failing, run_suite


class Matrix:
    def __init__(self, module: str, releases: list[str], options: list[str], folder: Path) -> None:
        self.module, self.releases, self.options, self.folder = module, releases, options, folder

    def report(self, release: str) -> Path:
        """That of the release's last run."""
        return self.folder / f"{release}.json"

    def run(self, release: str, *options: str) -> int:
        path = installed(f"numpy=={release}")
        run = run_suite(self.module, *self.options, *options, report=self.report(release), PYTHONPATH=path)
        assert run.report and run.report["environment"]["numpy"] == release
        print(
            f"NumPy {release}: exit code {run.code}, {len(failing(run.report))} failing combinations",
            flush=True,
        )
        return run.code

    def update(self, baseline: Path, releases: list[str]) -> None:
        if code := cli.main(
            ["baseline", *(str(self.report(each)) for each in releases), "-o", str(baseline)]
        ):
            raise SystemExit(code)

    def count_red(self, baseline: Path) -> int:
        """An entry that is listed as fixed counts too."""
        options = (f"--array-api-baseline={baseline}", "-o", "xfail_strict=true")
        return sum(bool(self.run(release, *options)) for release in self.releases)


def check(matrix: Matrix) -> int:
    """How many runs are red that should not be."""
    whole = matrix.folder / "baseline.toml"
    whole.unlink(missing_ok=True)
    for release in matrix.releases:
        matrix.run(release)
    matrix.update(whole, matrix.releases)
    entries = read_baseline(whole).entries
    print(
        f"{sum(bool(entry.seen_in) for entry in entries)} of {len(entries)} entries are not for all releases"
    )
    red = matrix.count_red(whole)
    for release in matrix.releases:
        updated = Path(shutil.copy(whole, matrix.folder / f"after-{release}.toml"))
        matrix.update(updated, [release])
        if updated.read_bytes() == whole.read_bytes():
            print(f"The update from NumPy {release} changes no byte")
        else:
            red += matrix.count_red(updated)
    return red


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--module", default="array_api_compat.numpy")
    parser.add_argument("--numpy", nargs="+", default=["1.26.4", "2.1.3", "2.4.6"], metavar="RELEASE")
    parser.add_argument("--keep", type=Path, help="a folder to leave the reports and baselines in")
    options, rest = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        red = check(Matrix(options.module, options.numpy, rest, Path(options.keep or scratch).resolve()))
    print(f"{red} runs under the baseline are red")
    return int(bool(red))


if __name__ == "__main__":
    sys.exit(main())
