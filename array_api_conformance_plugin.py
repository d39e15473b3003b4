"""The pytest entry point. It imports nothing of the suite unless an option or --pyargs asks for that."""

import argparse
from collections.abc import Generator, Iterable

import pytest

from array_api_conformance_command import collision

NAME = "array_api_tests.plugin.hooks"
OPTIONS = {
    f"--array-api-{name}"
    for name in (
        "module", "version", "function", "topic", "device", "profile", "seed", "report", "baseline",
        "fail-on", "proposal", "shard", "timeout", "mode", "extra-dtypes", "mock-cuda", "adapter",
    )
}  # fmt: skip


def expanded(args: Iterable[object]) -> list[str]:
    """The arguments with the lines of each `@file` in its place, as pytest reads them."""
    reader = argparse.ArgumentParser(add_help=False, fromfile_prefix_chars="@")
    return reader.parse_known_args([str(arg) for arg in args])[1]


def declared(parser: pytest.Parser, apart_from: str = "") -> set[str]:
    """The names of the options so far, but for those of one group."""
    groups = [group for group in (parser._anonymous, *parser._groups) if group.name != apart_from]
    return {name for group in groups for option in group.options for name in option.names()}


def is_asked_for(words: list[str], parser: pytest.Parser) -> bool:
    """An option that the project or another plugin has declared is theirs, and asks for nothing."""
    if OPTIONS.intersection(word.partition("=")[0] for word in words) - declared(parser):
        return True
    names_package = any(word.partition(".")[0] == "array_api_tests" for word in words)
    return "--pyargs" in words and names_package and not collision()


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, object, object]:
    result = yield  # first the user's conftest.py, so that the suite can leave its options alone
    if is_asked_for(expanded(args), parser):
        if cause := collision():
            raise pytest.UsageError(cause)
        early_config.pluginmanager.import_plugin(NAME)
    return result
