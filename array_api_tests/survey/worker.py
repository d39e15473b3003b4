"""Evaluates the expression in one library, in a process of its own: LIBRARY EXPR OUTPUT."""

import io
import math
import operator
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

from ..errors import UsageError, describe, plain
from ..results.report import write_atomically
from ..target.library import Target
from ..target.loading import Namespace, load_namespace
from ..workers import LONGEST_TROUBLE, Library
from .answer import Answer
from .expression import compile_expression
from .parts import parts_of


@contextmanager
def _recording(answer: Answer) -> Iterator[None]:
    printed = io.StringIO()
    with warnings.catch_warnings(record=True) as caught, redirect_stdout(printed), redirect_stderr(printed):
        warnings.simplefilter("always")
        try:
            yield
        except BaseException as error:  # even SystemExit, or a panic in Rust, is an answer
            answer.error = describe(error)
    new = [plain(f"{each.category.__name__}: {each.message}") for each in caught]
    answer.warnings = list(dict.fromkeys(answer.warnings + new))
    answer.printed = plain(f"{answer.printed} {printed.getvalue()}")


def evaluate(source: str, namespace: Namespace, answer: Answer, adapter: str | None = None) -> None:
    statements, expression = compile_expression(source)
    scope = {"xp": namespace.xp, "np": np, "math": math, "operator": operator}
    with _recording(answer):
        exec(statements, scope)
        result = eval(expression, scope)
    # Only now, since its probes would use up the warnings that a library gives once.
    target = Target(namespace, adapter)
    for package, version in target.array_package.items():
        if version != namespace.version:
            answer.version += f" ({package} {version})"
    if not answer.error:
        with _recording(answer):
            answer.parts.extend(parts_of(result, target))


def main(library: Library, source: str, output: Path) -> None:
    warnings.simplefilter("ignore")
    try:
        namespace = load_namespace(library.module)
        answer = Answer(library.module, namespace.version)
        write_atomically(output, answer.to_json())  # the version outlives a crash
        evaluate(source, namespace, answer, library.adapter)
    except UsageError as error:
        answer = Answer(library.module, error=plain(f"cannot start: {error}", LONGEST_TROUBLE))
    answer.is_complete = True
    write_atomically(output, answer.to_json())


if __name__ == "__main__":
    main(Library.from_json(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
    os._exit(0)  # a library's threads must not keep the answer waiting
