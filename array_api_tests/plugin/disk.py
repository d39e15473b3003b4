"""Ends a run with exit code 4 when pytest or one of its plugins meets a full disk."""

from collections.abc import Generator

import pytest

from ..disk import full_disk_refused, is_disk_full
from ..errors import UsageError


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main() -> Generator[None, object, object]:
    try:
        with full_disk_refused():
            return (yield)
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.hookimpl(tryfirst=True)
def pytest_internalerror(excinfo: pytest.ExceptionInfo[BaseException]) -> None:
    if is_disk_full(excinfo.value):
        raise excinfo.value  # before a traceback is printed
