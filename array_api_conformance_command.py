"""The entry point of `array-api-tests`. It is outside the package, which another of its name may hide."""

import sys
from importlib.util import find_spec
from pathlib import Path


def collision() -> str | None:
    """Why the suite cannot be imported, if the official suite's package is found in its place."""
    found = find_spec("array_api_tests")
    folders = list(found.submodule_search_locations or [found.origin or ""]) if found else []
    if not folders or Path(folders[0], "plugin", "hooks.py").is_file():
        return None
    return (
        f"{folders[0]} hides the package of array-api-conformance, which is called array_api_tests too. "
        "Use the command `array-api-tests` (`array-api-tests run` in place of `pytest`), "
        "with that other package neither installed nor on PYTHONPATH."
    )


def main() -> int:
    if cause := collision():
        print(f"ERROR: {cause}", file=sys.stderr)
        return 4
    from array_api_tests import cli

    return cli.main()
