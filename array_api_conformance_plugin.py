"""The pytest entry point. It imports nothing of the suite unless an option or --pyargs asks for that."""

from collections.abc import Generator
from importlib.util import find_spec
from pathlib import Path

import pytest

NAME = "array_api_tests.plugin.hooks"
OPTIONS = {
    f"--array-api-{name}"
    for name in (
        "module", "version", "function", "topic", "device", "profile", "seed", "report", "baseline",
        "fail-on", "proposal", "shard", "timeout", "mode", "extra-dtypes",
    )
}  # fmt: skip


def is_asked_for(args: list[str]) -> bool:
    words = [str(arg) for arg in args]
    if any(word.partition("=")[0] in OPTIONS for word in words):
        return True
    if "--pyargs" not in words or not any(word.partition(".")[0] == "array_api_tests" for word in words):
        return False
    # The official suite has a package of the same name.
    found = find_spec("array_api_tests")
    return bool(found and found.origin and Path(found.origin).with_name("plugin").is_dir())


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, args: list[str]
) -> Generator[None, object, object]:
    result = yield  # first the user's conftest.py, so that the suite can leave its options alone
    if is_asked_for(args):
        early_config.pluginmanager.import_plugin(NAME)
    return result
