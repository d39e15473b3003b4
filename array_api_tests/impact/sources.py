"""Finds a package's Python files, and reads the uses of the namespace in them."""

import ast
import os
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from ..errors import UsageError, plain
from .uses import Use, uses_in

TESTS = ("tests", "test", "test_*.py", "*_test.py", "conftest.py")
# A copy of array-api-compat calls the raw library, which the results of the wrapper are not about.
NOT_OURS = (".*", "__pycache__", "node_modules", "site-packages", "array_api_compat")


@dataclass
class Package:
    uses: list[Use] = field(default_factory=list)
    files: int = 0  # that were parsed
    unread: list[str] = field(default_factory=list)  # each as "file:line: why"
    left_out: list[Path] = field(default_factory=list)  # the files and folders that were excluded

    def files_under(self, folder: Path, excluded: Sequence[str]) -> Iterator[Path]:
        def is_wanted(path: Path) -> bool:
            if any(fnmatch(path.name, pattern) for pattern in NOT_OURS):
                return False
            if any(path.match(pattern) for pattern in excluded):
                self.left_out.append(path)
                return False
            return True

        def note(error: OSError) -> None:
            self.unread.append(f"{error.filename}: {error.strerror}")

        for parent, folders, names in os.walk(folder, onerror=note):
            folders[:] = [name for name in sorted(folders) if is_wanted(Path(parent, name))]
            yield from filter(is_wanted, (Path(parent, n) for n in sorted(names) if n.endswith(".py")))

    def read(self, path: Path, names: Collection[str]) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):  # such as of an invalid escape in a string
                tree = ast.parse(path.read_bytes())  # as bytes, so that a declared encoding holds
            self.uses += uses_in(tree, str(path), names)
            self.files += 1
        except OSError as error:
            self.unread.append(f"{path}: {error.strerror}")
        except SyntaxError as error:
            self.unread.append(f"{path}:{error.lineno or 1}: {plain(error.msg)}")
        except ValueError as error:
            self.unread.append(f"{path}: {plain(str(error))}")
        except (RecursionError, MemoryError):
            self.unread.append(f"{path}: it is nested too deeply")


def read_package(paths: Sequence[Path], excluded: Sequence[str], names: Collection[str]) -> Package:
    """What is named in `paths` is read, whatever is `excluded`."""
    package = Package()
    files: dict[str, Path] = {}
    for path in paths:
        try:
            path.stat()
        except OSError as error:
            raise UsageError(f"cannot read {path}: {error.strerror}") from None
        if path.suffix == ".ipynb":  # its JSON would parse, as a dictionary
            raise UsageError(f"{path} is a notebook. Export it as a Python file.")
        for file in package.files_under(path, excluded) if path.is_dir() else [path]:
            files.setdefault(os.path.realpath(file), file)
    for file in files.values():
        package.read(file, names)
    if package.unread and not package.files:
        raise UsageError(f"no file could be parsed as Python. {package.unread[0]}")
    if not package.files:
        hint = " Tests and what is excluded are left out; see --tests." if package.left_out else ""
        raise UsageError(f"there is no Python file in {', '.join(map(str, paths))}.{hint}")
    return package
