"""Prints each dependency's floor as a pin. It runs before anything is installed."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def floors() -> dict[str, str]:
    found = {}
    for requirement in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        if not (match := re.fullmatch(r"([\w.-]+)>=([\d.]+)(,.*)?", requirement)):
            raise SystemExit(f"write {requirement!r} as NAME>=VERSION, so that its floor can be tested")
        found[match[1]] = match[2]
    return found


if __name__ == "__main__":
    for name, version in floors().items():
        print(f"{name}=={version}")
