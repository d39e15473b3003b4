"""The pytest entry point. It imports nothing of the suite unless one of the suite's options is given."""

from collections.abc import Generator

import pytest

NAME = "array_api_tests.plugin.hooks"
OPTIONS = {
    f"--array-api-{name}"
    for name in (
        "module", "version", "function", "topic", "device", "profile", "seed", "report", "baseline",
        "fail-on", "proposal", "shard", "timeout",
    )
}  # fmt: skip


def is_asked_for(args: list[str]) -> bool:
    return any(str(arg).partition("=")[0] in OPTIONS for arg in args)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, args: list[str]
) -> Generator[None, object, object]:
    result = yield  # first the user's conftest.py, so that the suite can leave its options alone
    if is_asked_for(args):
        early_config.pluginmanager.import_plugin(NAME)
    return result
