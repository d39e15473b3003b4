"""Runs a script, such as a reproducer, on the mock CUDA."""

import argparse
import runpy
import sys
from pathlib import Path

from ..errors import UsageError
from . import install


def main() -> int:
    parser = argparse.ArgumentParser(f"python -m {__package__}", description=__doc__)
    parser.add_argument("script", type=Path)
    script = parser.parse_args().script
    try:
        if not script.is_file():
            raise UsageError(f"there is no file {script}.")
        install()
    except UsageError as error:
        print(f"ERROR: {error}", file=sys.stderr)
        return 4
    runpy.run_path(str(script), run_name="__main__")
    return 0


if __name__ == "__main__":
    sys.exit(main())
